// The fused right-hand side on the host. The loops are in fused_loops.h.
#include "labs/15_gather/system.h"

#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
    AHEAD = 128
}; // entries: the gathers leave the CPU too busy to run ahead of memory by itself

typedef struct {
    size_t k[GATHER_TERMS];
} entry_indices;

// The loop is held back by the number of its loads, so four narrow indices come in one.
static ALWAYS_INLINE entry_indices indices_of(const void *indices, size_t entry, bool narrow)
{
    if (narrow && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        uint64_t four;
        memcpy(&four, (const uint16_t *)indices + entry * GATHER_TERMS, sizeof four);
        uint32_t low = (uint32_t)four, high = (uint32_t)(four >> 32);
        return (entry_indices){{low & 0xFFFF, low >> 16, high & 0xFFFF, high >> 16}};
    }
    entry_indices at;
    for (size_t k = 0; k < GATHER_TERMS; k++)
        at.k[k] = gather_index(indices, entry * GATHER_TERMS + k, narrow);
    return at;
}

// {x, x, x, x, y, y, y, y}. Written like that, GCC builds it in memory and stalls on reading it, so
// this repeats the pair as one 64-bit word, and shuffles.
typedef float two_floats __attribute__((vector_size(8)));
typedef double four_pairs __attribute__((vector_size(32)));
typedef int eight_lanes __attribute__((vector_size(32)));
#ifdef __clang__
#define FOUR_OF_EACH(x, y) ((terms_f32){x, x, x, x, y, y, y, y})
#else
#define FOUR_OF_EACH(x, y)                                                                         \
    __builtin_shuffle((terms_f32)(four_pairs){PAIR(x, y), PAIR(x, y), PAIR(x, y), PAIR(x, y)},     \
                      (eight_lanes){0, 0, 0, 0, 5, 5, 5, 5})
#define PAIR(x, y)                                                                                 \
    ((union {                                                                                      \
        two_floats floats;                                                                         \
        double word;                                                                               \
    }){{x, y}})                                                                                    \
        .word
#endif

#define BE_TEMPLATE "labs/15_gather/fused_loops.h"
#include "src/support/each_real.h"

void gather_on_host(const gather_rows *rows, const void *u, void *du, int threads)
{
    if (rows->real == BE_F32)
        fused_f32(rows, u, du, threads);
    else
        fused_f64(rows, u, du, threads);
}
