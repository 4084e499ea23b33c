// The right-hand side in steps that store R and read it back: first its entries, then a product.
#include "gather_rows.h"

// One of four passes over a dense R. Term k's coefficients and indices lie together, so that a
// pass reads nothing that it does not use.
__global__ void gather_pass(real *r, size_t entries, unsigned k, const real *__restrict__ u,
                            const real *__restrict__ coefficients, const void *__restrict__ indices,
                            bool narrow)
{
    size_t step = (size_t)gridDim.x * blockDim.x, plane = k * entries;
#pragma unroll 4
    for (size_t e = (size_t)blockIdx.x * blockDim.x + threadIdx.x; e < entries; e += step)
        r[e] = (k ? r[e] : 0) + coefficients[plane + e] * u[index_at(indices, plane + e, narrow)];
}

__global__ void gather_dense_product(real *du, size_t n, unsigned team, const real *__restrict__ r,
                                     const real *__restrict__ u, const real *diagonal,
                                     const real *constants)
{
    __shared__ real scratch[MOST_THREADS];
    size_t row = team_row(team);
    unsigned rank = threadIdx.x & (team - 1), end = row < n ? (unsigned)n : 0;
    real sum = 0;
#pragma unroll 4
    for (unsigned j = rank; j < end; j += team)
        sum += r[row * n + j] * u[j];
    sum = team_sum(sum, scratch, team);
    if (rank == 0 && row < n)
        du[row] = diagonal[row] * u[row] + sum + constants[row];
}

// The entries of a sparse R, and du = D u + c, which leaves a library's product to add R u.
__global__ void gather_values(real *r, size_t entries, real *du, size_t n,
                              const real *__restrict__ u, const real *__restrict__ coefficients,
                              const void *__restrict__ indices, bool narrow, const real *diagonal,
                              const real *constants)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < entries)
        r[i] = entry_of_r(coefficients, indices, narrow, i, u);
    if (i < n)
        du[i] = diagonal[i] * u[i] + constants[i];
}

// du += R u, from the same arrays that cuSPARSE is given.
__global__ void gather_sparse_product(real *du, size_t n, unsigned team, const int *starts,
                                      const int *__restrict__ columns, const real *__restrict__ r,
                                      const real *__restrict__ u)
{
    __shared__ real scratch[MOST_THREADS];
    size_t row = team_row(team);
    unsigned rank = threadIdx.x & (team - 1);
    unsigned begin = row < n ? starts[row] : 0, end = row < n ? starts[row + 1] : 0;
    real sum = 0;
#pragma unroll 4
    for (unsigned e = begin + rank; e < end; e += team)
        sum += r[e] * u[columns[e]];
    sum = team_sum(sum, scratch, team);
    if (rank == 0 && row < n)
        du[row] += sum;
}
