// du = (D + R(u)) u + c, with each entry of R made in registers and never stored.
#include "gather_rows.h"

// One entry of R. Its four indices come in one load and its coefficients in one or two, and
// neighbouring threads take neighbouring entries, so a warp reads whole cache lines. Only the reads
// of u are scattered, and u is small enough to stay in cache.
__device__ real entry_of_r(BE_GLOBAL const real *coefficients, BE_GLOBAL const void *indices,
                           bool narrow, size_t entry, BE_GLOBAL const real *u)
{
    unsigned i0, i1, i2, i3;
    if (narrow) {
        ushort4 at = ((BE_GLOBAL const ushort4 *)indices)[entry];
        i0 = at.x, i1 = at.y, i2 = at.z, i3 = at.w;
    } else {
        uint4 at = ((BE_GLOBAL const uint4 *)indices)[entry];
        i0 = at.x, i1 = at.y, i2 = at.z, i3 = at.w;
    }
#if BE_REAL_IS_DOUBLE
    double2 low = ((BE_GLOBAL const double2 *)coefficients)[2 * entry];
    double2 high = ((BE_GLOBAL const double2 *)coefficients)[2 * entry + 1];
    return low.x * u[i0] + low.y * u[i1] + high.x * u[i2] + high.y * u[i3];
#else
    float4 four = ((BE_GLOBAL const float4 *)coefficients)[entry];
    return four.x * u[i0] + four.y * u[i1] + four.z * u[i2] + four.w * u[i3];
#endif
}

// Rows [first, first + count) of the system go to du[at] onwards.
__global__ void gather_fused(real *du, size_t at, const real *__restrict__ u, size_t n,
                             size_t first, size_t count, unsigned team,
                             const real *__restrict__ coefficients,
                             const void *__restrict__ indices, bool narrow, const real *diagonal,
                             const real *constants)
{
    __shared__ real scratch[MOST_THREADS];
    size_t row = team_row(team);
    unsigned rank = threadIdx.x & (team - 1), end = row < count ? (unsigned)n : 0;
    real sum = 0;
#pragma unroll 4
    for (unsigned j = rank; j < end; j += team)
        sum += entry_of_r(coefficients, indices, narrow, row * n + j, u) * u[j];
    sum = team_sum(sum, scratch, team);
    if (rank == 0 && row < count)
        du[at + row] = diagonal[row] * u[first + row] + sum + constants[row];
}

// The same over the entries that are not zero, in compressed sparse rows.
__global__ void gather_sparse(real *du, size_t at, const real *__restrict__ u, size_t first,
                              size_t count, unsigned team, const uint64_t *starts,
                              const void *__restrict__ columns,
                              const real *__restrict__ coefficients,
                              const void *__restrict__ indices, bool narrow, const real *diagonal,
                              const real *constants)
{
    __shared__ real scratch[MOST_THREADS];
    size_t row = team_row(team);
    size_t begin = row < count ? starts[row] : 0;
    unsigned rank = threadIdx.x & (team - 1);
    unsigned length = row < count ? (unsigned)(starts[row + 1] - begin) : 0;
    real sum = 0;
#pragma unroll 2
    for (unsigned e = rank; e < length; e += team)
        sum += entry_of_r(coefficients, indices, narrow, begin + e, u) *
               u[index_at(columns, begin + e, narrow)];
    sum = team_sum(sum, scratch, team);
    if (rank == 0 && row < count)
        du[at + row] = diagonal[row] * u[first + row] + sum + constants[row];
}
