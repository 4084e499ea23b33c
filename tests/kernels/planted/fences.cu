// Faulty signals between blocks. cases.py explains the notation.
#define BUG(faulty, mended) faulty

// OpenCL promises no order between work-groups, so Oclgrind takes every twin here for a race.
#ifndef BE_OPENCL
#include <cooperative_groups.h>

// <<<4, 1>>> y=1; y[i] == sum(x)
__global__ void last_block_without_a_fence(int *y, const int *x, int *parts, int *done)
{
    parts[blockIdx.x] = x[blockIdx.x]; // A
    BUG(, __threadfence());
    if (atomicAdd(done, 1) == gridDim.x - 1)
        for (int block = 0; block < gridDim.x; block++)
            y[0] += parts[block]; // A race: parts[0..3], __threadfence
}

// <<<4, 1>>> y=1; y[i] == sum(x)
__global__ void fence_for_the_block_alone(int *y, const int *x, int *parts, int *done)
{
    parts[blockIdx.x] = x[blockIdx.x]; // A
    BUG(__threadfence_block(), __threadfence());
    if (atomicAdd(done, 1) == gridDim.x - 1)
        for (int block = 0; block < gridDim.x; block++)
            y[0] += parts[block]; // A race: parts[0..3], __threadfence
}

// <<<4, 1>>> y=1; y[i] == sum(x)
__global__ void fence_before_the_write(int *y, const int *x, int *parts, int *done)
{
    BUG(__threadfence(), );
    parts[blockIdx.x] = x[blockIdx.x]; // A
    BUG(, __threadfence());
    if (atomicAdd(done, 1) == gridDim.x - 1)
        for (int block = 0; block < gridDim.x; block++)
            y[0] += parts[block]; // A race: parts[0..3]
}

// <<<3, 64>>> y=1; y[i] == sum(x)
__global__ void one_thread_signals_for_all(int *y, const int *x, int *parts, int *done)
{
    int i = blockIdx.x * 64 + threadIdx.x;
    parts[i] = x[i]; // A
    BUG(, __syncthreads());
    if (threadIdx.x > 0)
        return;
    __threadfence();
    if (atomicAdd(done, 1) == gridDim.x - 1)
        for (int k = 0; k < 192; k++)
            y[0] += parts[k]; // A race: parts[1..191]
}

// <<<2, 64>>> y=64; y[i] == x[0]
__global__ void one_thread_waits_for_all(int *y, const int *x, int *message, int *ready)
{
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        *message = x[0]; // A
        __threadfence();
        atomicExch(ready, 1);
    } else if (blockIdx.x == 1) {
        while (threadIdx.x == 0 && !atomicAdd(ready, 0))
            continue;
        BUG(, __syncthreads());
        y[threadIdx.x] = *message; // A race: message[0]
    }
}

// <<<2, 1>>> y=1; y[i] == x[0]
__global__ void flag_without_a_fence(int *y, const int *x, int *message, volatile int *ready)
{
    if (blockIdx.x == 1) {
        *message = x[0]; // A
        BUG(, __threadfence());
        *ready = 1;
    } else {
        while (!*ready)
            continue;
        __threadfence();
        y[0] = *message; // A race: message[0], block 0, block 1
    }
}

// An optimiser would read this flag once, and then loop for ever.
// <<<2, 1>>> y=1; y[i] == 1
__global__ void flag_that_is_not_volatile(int *y, int *ready)
{
    if (blockIdx.x == 1)
        atomicExch(ready, 1);                                   // A
    while (blockIdx.x == 0 && !*(BUG(, volatile) int *)ready) { // A race: ready[0]
    }
    y[0] = 1;
}

// <<<3, 1>>> y=1; y[i] == x[0]
__global__ void waits_for_the_wrong_flag(int *y, const int *x, int *parts, int *ready)
{
    if (blockIdx.x < 2) {
        parts[blockIdx.x] = x[blockIdx.x]; // A
        __threadfence();
        atomicExch(&ready[blockIdx.x], 1);
    } else {
        while (!atomicAdd(&ready[BUG(1, 0)], 0))
            continue;
        __threadfence();
        y[0] = parts[0]; // A race: parts[0], block 0, block 2
    }
}

// <<<4, 1>>> y=1; y[i] == sum(x)
__global__ void lock_without_a_fence(int *y, const int *x, int *lock)
{
    while (atomicCAS(lock, 0, 1))
        continue;
    BUG(, __threadfence());
    y[0] += x[blockIdx.x]; // A race: y[0], __threadfence
    BUG(, __threadfence());
    atomicExch(lock, 0);
}

// <<<4, 1>>> y=1; y[i] == sum(x)
__global__ void a_lock_for_each_block(int *y, const int *x, int *locks)
{
    int *lock = &locks[BUG(blockIdx.x, 0)];
    while (atomicCAS(lock, 0, 1))
        continue;
    __threadfence();
    y[0] += x[blockIdx.x]; // A race: y[0]
    __threadfence();
    atomicExch(lock, 0);
}

// <<<1, 32>>> y=1; y[i] == sum(x)
__global__ void lock_given_back_too_soon(int *y, const int *x, int *lock)
{
    while (atomicCAS(lock, 0, 1))
        continue;
    __threadfence();
    BUG(atomicExch(lock, 0), );
    y[0] += x[threadIdx.x]; // A race: y[0]
    __threadfence();
    BUG(, atomicExch(lock, 0));
}

// <<<2, 32>>> y=1; y[i] == sum(x)
__global__ void atomic_for_the_block_alone(int *y, const int *x)
{
    int value = x[blockIdx.x * 32 + threadIdx.x];
    BUG(atomicAdd_block, atomicAdd)(y, value); // A race: y[0], block 0, block 1
}

// <<<3, 32>>> cooperative=1; y[i] == 2 * x[95 - i]
__global__ void grid_barrier_forgotten(int *y, const int *x, int *doubled)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    doubled[i] = 2 * x[i]; // A
    BUG(__syncthreads(), cooperative_groups::this_grid().sync());
    y[i] = doubled[95 - i]; // A race: doubled[0..95]
}

#endif
