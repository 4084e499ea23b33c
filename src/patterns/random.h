// Arrays of random numbers from Philox (kernels/philox.h), on the host or on a device. Block i of
// stream 0 becomes bytes 16 i to 16 i + 15 of the array, whoever computes it.
#ifndef SRC_PATTERNS_RANDOM_H
#define SRC_PATTERNS_RANDOM_H

#include <breakeven/device.h>

enum { BE_RANDOM_BLOCK_BYTES = 16 };

typedef enum { BE_UNIFORM, BE_NORMAL } be_distribution;

typedef struct {
    be_distribution distribution;
    be_type type; // BE_F32 or BE_F64; BE_I32 and BE_U32 take the bits as they are
    uint64_t seed;
    uint64_t first_block; // where in the stream the array starts
} be_random;

// Vectorised. The numbers are the same, to the last bit, for any count of threads.
void be_random_fill(void *out, size_t n, be_random source, int threads);
// Queues a kernel that fills the buffer, with `block` threads in a block.
void be_random_launch(be_device *gpu, be_buffer *out, be_random source, size_t block);
const char *be_random_kernel(be_random source); // the one that it launches

#endif
