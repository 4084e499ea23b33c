// One small interface over CUDA, OpenCL and a simulated GPU.
//
// A device keeps its first error, as a FILE does, and does nothing more once it has one. So
// launch code reads straight down, and checks be_device_error() once at the end.
// Use a device from one thread at a time.
#ifndef BREAKEVEN_DEVICE_H
#define BREAKEVEN_DEVICE_H

#include <breakeven/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    BE_F32,
    BE_F64,
    BE_I32,
    BE_U32,
    BE_I64,
    BE_U64,
    BE_I16,
    BE_U16,
    BE_I8,
    BE_U8,
} be_type;

size_t be_type_size(be_type type);

typedef struct be_device be_device;
typedef struct be_buffer be_buffer;

// `choice` is "auto", "cuda[:INDEX]", "opencl[:INDEX]", "sim[:CARD]" or "none". NULL with no error
// means that there is no device: it was "none", or "auto" found nothing. "auto" never simulates.
be_device *be_device_open(const char *choice, be_error *error);
// Also frees the buffers that are left.
void be_device_close(be_device *gpu);
// The first error, or NULL.
const be_error *be_device_error(const be_device *gpu);
// What the simulator has warned of since the last call, one "file:line: message" to a line, for
// the caller to free. NULL if there is nothing, as on any other device.
char *be_take_warnings(be_device *gpu);

// A buffer knows its type and length, so a copy needs no size and a launch can be checked.
be_buffer *be_allocate(be_device *gpu, be_type type, size_t count);
void be_free(be_device *gpu, be_buffer *buffer);
// These copy the whole buffer, and return when the copy is complete.
void be_upload(be_device *gpu, be_buffer *to, const void *from);
void be_download(be_device *gpu, void *to, const be_buffer *from);

// Makes the kernels in `text`, which is CUDA C, available to be_launch(). They hide earlier
// kernels of the same names. `path` labels compile errors. A kernel is compiled when it is first
// launched, with the type `real` standing for float or double as its arguments require.
void be_add_kernels(be_device *gpu, const char *path, const char *text);

// What CUDA writes as <<<blocks, threads>>>, in x, y and z.
typedef struct {
    size_t blocks[3];
    size_t threads[3];
} be_geometry;

be_geometry be_grid(size_t blocks, size_t threads);
// The fewest blocks of `threads` that give each of `count` elements a thread.
be_geometry be_cover(size_t count, size_t threads);

// be_launch(gpu, "name", geometry, arguments...) queues a kernel and returns at once. Its 1 to 16
// arguments are buffers and numbers, and must match the kernel's parameters in type.
#define be_launch(gpu, kernel, geometry, ...)                                                      \
    be_launch_with(gpu, kernel, geometry, BE_COUNT_(__VA_ARGS__),                                  \
                   (const be_argument[]){BE_EACH_(BE_COUNT_(__VA_ARGS__), __VA_ARGS__)})

// Returns when everything queued has finished.
void be_wait(be_device *gpu);

// The function beneath be_launch(), for C++ and for argument lists made at run time.
typedef struct {
    bool is_buffer;
    be_type type; // of a number
    union {
        const be_buffer *buffer;
        double real;      // BE_F32 and BE_F64
        int64_t integer;  // the signed types
        uint64_t natural; // the unsigned types
    } as;
} be_argument;

void be_launch_with(be_device *gpu, const char *kernel, be_geometry geometry, int count,
                    const be_argument *arguments);

#ifdef __cplusplus
}
#endif

#include <breakeven/launch_macros.h>

#endif
