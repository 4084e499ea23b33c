// Correct kernels whose results depend on the order of threads. cases.py explains the notation.

// <<<40, 96>>> sorted(y) == list(range(len(y)))
__global__ void tickets(int *y, int *next)
{
    y[blockIdx.x * 96 + threadIdx.x] = atomicAdd(next, 1);
}

// <<<1, 256>>> sorted(y) == list(range(len(y)))
__global__ void tickets_in_one_block(int *y, int *next)
{
    y[threadIdx.x] = atomicAdd(next, 1);
}

// <<<600, 64>>> y=1; abs(y[0] / sum(1 / v for v in x) - 1) < 1e-4
__global__ void sum_of_floats(float *y, const float *x)
{
    atomicAdd(y, 1 / x[blockIdx.x * 64 + threadIdx.x]);
}

// <<<600, 64>>> y[i] == 1
__global__ void greetings(int *y)
{
    if (threadIdx.x % 32 == 0)
        printf("%d %d\n", blockIdx.x, threadIdx.x / 32);
    y[blockIdx.x * 64 + threadIdx.x] = 1;
}

// Enough work to be shared among the host's threads.
// <<<1201, 96>>> n=115201; y[i] == 3 * x[i]
__global__ void independent_blocks(int *y, const int *x, int n)
{
    int i = blockIdx.x * 96 + threadIdx.x;
    if (i < n)
        y[i] = 3 * x[i];
}

// <<<1200, 64>>> y=5; y == [sum(v % 5 == bin for v in x) for bin in range(5)]
__global__ void histogram(int *y, const int *x)
{
    atomicAdd(&y[x[blockIdx.x * 64 + threadIdx.x] % 5], 1);
}
