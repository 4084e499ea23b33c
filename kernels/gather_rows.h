// What lab 15's kernels share. A team of neighbouring threads takes each row of the matrix.
#include "reduce_block.h"

__device__ size_t team_row(unsigned team)
{
    return (size_t)blockIdx.x * (blockDim.x / team) + threadIdx.x / team;
}

// Every thread of the block calls this, and the first of each team gets its team's sum.
__device__ real team_sum(real value, BE_SHARED real *scratch, unsigned team)
{
#ifdef BE_CUDA
    if (team == blockDim.x)
        return reduce_block(value, scratch);
    if (team <= 32) {
        for (unsigned gap = team / 2; gap > 0; gap /= 2)
            value += __shfl_down_sync(0xffffffff, value, gap);
        return value;
    }
#endif
    return reduce_tree(value, scratch, team, 1);
}

// Indices are 16 bits wide when `narrow`, else 32. Every thread takes the same branch.
__device__ unsigned index_at(BE_GLOBAL const void *indices, size_t at, bool narrow)
{
    return narrow ? ((BE_GLOBAL const uint16_t *)indices)[at]
                  : ((BE_GLOBAL const uint32_t *)indices)[at];
}
