// The fused right-hand side on the host. The loops are in fused_loops.h.
#include "labs/15_gather/system.h"

#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

typedef struct {
    size_t k[GATHER_TERMS];
} entry_indices;

static ALWAYS_INLINE entry_indices indices_of(const void *indices, size_t entry, bool narrow)
{
    entry_indices at;
    for (size_t k = 0; k < GATHER_TERMS; k++)
        at.k[k] = gather_index(indices, entry * GATHER_TERMS + k, narrow);
    return at;
}

#define BE_TEMPLATE "labs/15_gather/fused_loops.h"
#include "src/support/each_real.h"

void gather_on_host(const gather_rows *rows, const void *u, void *du, int threads)
{
    if (rows->real == BE_F32)
        fused_f32(rows, u, du, threads);
    else
        fused_f64(rows, u, du, threads);
}
