// Faulty barriers and warp masks, failed asserts and hangs. cases.py explains the notation.
#define BUG(faulty, mended) faulty

// <<<1, 64>>> y[i] == 1 + i % 2
__global__ void a_barrier_in_each_branch(int *y)
{
    if (threadIdx.x % 2 == 0) {
        y[threadIdx.x] = 1;
        BUG(__syncthreads(), ); // A
    } else {
        y[threadIdx.x] = 2;
        BUG(__syncthreads(), ); // A barrier
    }
    BUG(, __syncthreads());
}

// <<<1, 32>>> y[i] == 1
__global__ void barrier_inside_the_guard(int *y)
{
    if (threadIdx.x < 20) {
        BUG(__syncthreads(), ); // A
    }
    __syncthreads(); // A barrier
    y[threadIdx.x] = 1;
}

// <<<1, 32>>> n=50; y[i] == x[i]
__global__ void barrier_in_a_loop_of_unequal_length(int *y, const int *x, int n)
{
    for (int i = threadIdx.x; i < BUG(n, 64); i += 32) {
        if (i < n)
            y[i] = x[i];
        __syncthreads(); // A
    }
    __syncthreads(); // A barrier
}

// <<<1, 64>>> n=50; y[i] == x[49 - i]
__global__ void return_before_a_barrier(int *y, const int *x, int n)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    if (BUG(t >= n, false))
        return;
    tile[t] = t < n ? x[t] : 0;
    __syncthreads(); // A barrier warning
    if (t < n)
        y[t] = tile[n - 1 - t];
}

// <<<1, 64>>> y[i] == x[63 - i]
__global__ void whole_warps_at_different_barriers(int *y, const int *x)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = x[threadIdx.x];
    if (BUG(threadIdx.x < 32, true))
        __syncthreads(); // A
    else
        __syncthreads(); // A barrier warning
    y[threadIdx.x] = tile[63 - threadIdx.x];
}

#ifndef BE_OPENCL

__device__ void wait_for_the_block()
{
    __syncthreads(); // A barrier
}

// One instruction, reached by two ways.
// <<<1, 32>>> y[i] == 1
__global__ void one_barrier_called_from_two_branches(int *y)
{
    if (BUG(threadIdx.x % 2, true)) {
        y[threadIdx.x] = 1;
        wait_for_the_block();
    } else {
        wait_for_the_block();
        y[threadIdx.x] = 1;
    }
}

// <<<1, 32>>> y[i] == x[0]
__global__ void lane_missing_from_its_own_mask(int *y, const int *x)
{
    unsigned mask = BUG(0xffff, 0xffffffff);
    y[threadIdx.x] = __shfl_sync(mask, x[threadIdx.x], 0); // A barrier: 0x0000ffff
}

// <<<1, 32>>> y[i] == (x[0] if i < 20 else 0)
__global__ void full_mask_inside_a_branch(int *y, const int *x)
{
    if (threadIdx.x < 20)
        y[threadIdx.x] = __shfl_sync(BUG(0xffffffff, 0xfffff), x[threadIdx.x], 0); // A
    __syncthreads();                                                               // A barrier
}

// <<<1, 32>>> n=20 y=1; y[i] == sum(x)
__global__ void shuffle_from_lanes_that_returned(int *y, const int *x, int n)
{
    if (BUG(threadIdx.x >= n, false))
        return;
    int value = threadIdx.x < n ? x[threadIdx.x] : 0;
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_down_sync(0xffffffff, value, step); // A barrier
    if (threadIdx.x == 0)
        y[0] = value;
}

// <<<1, 48>>> y=1; y[i] == sum(x)
__global__ void shuffle_in_half_a_warp(int *y, const int *x)
{
    int value = x[threadIdx.x];
    bool is_whole = BUG(true, threadIdx.x < 32);
    for (int step = is_whole ? 16 : 8; step > 0; step /= 2)
        value += __shfl_xor_sync(is_whole ? 0xffffffff : 0xffff, value, step); // A barrier
    if (threadIdx.x % 32 == 0)
        atomicAdd(y, value);
}

// <<<1, 32>>> y[i] == (x[i ^ 8] if i < 16 else 0)
__global__ void shuffle_from_outside_the_mask(int *y, const int *x)
{
    int value = x[threadIdx.x];
    if (threadIdx.x < 16)
        y[threadIdx.x] = __shfl_xor_sync(0xffff, value, BUG(16, 8)); // A barrier
    __syncwarp();
}

// <<<1, 32>>> y[i] == 1
__global__ void masks_that_disagree(int *y)
{
    unsigned mask = BUG(threadIdx.x < 16 ? 0xffffffff : 0xffff0000, 0xffffffff);
    y[threadIdx.x] = __any_sync(mask, threadIdx.x == 31); // A barrier
    __syncthreads();                                      // A
}

// <<<1, 32>>> y[i] == 1
__global__ void vote_in_one_branch_and_shuffle_in_the_other(int *y)
{
    if (threadIdx.x < 16)
        y[threadIdx.x] = __all_sync(BUG(0xffffffff, 0xffff), 1); // A
    else
        y[threadIdx.x] = __shfl_sync(BUG(0xffffffff, 0xffff0000), 1, 16); // A barrier
}

// <<<2, 32>>> n=63; y[i] == 1
__global__ void failed_assert(int *y, int n)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    if (BUG(i > n, i >= n))
        return;
    assert(i < n); // A assert: i < n, thread 31, block 1
    y[i] = 1;
}

// Each of the next two loops has one line, so that it hangs on that line with any compiler.
// <<<1, 32>>> y[i] == sum(x[: i + 1])
__global__ void unsigned_counts_down_for_ever(int *y, const int *x)
{
    // clang-format off
    for (BUG(unsigned, int) k = threadIdx.x; k >= 0; k--) y[threadIdx.x] += x[k % 32]; // A hang
    // clang-format on
}

// <<<1, 32>>> y[i] == 5
__global__ void step_that_doubles_from_zero(int *y)
{
    int step = BUG(0, 1);
    // clang-format off
    do y[threadIdx.x]++; while ((step *= 2) < 32); // A hang
    // clang-format on
}

// <<<2, 1>>> y=1; y[i] == sum(x)
__global__ void lock_never_given_back(int *y, const int *x, int *lock)
{
    while (atomicCAS(lock, 0, 1)) { // A hang
    }
    atomicAdd(y, x[blockIdx.x]);
    BUG(, atomicExch(lock, 0));
}

// <<<1, 64>>> y[i] == 1
__global__ void flag_set_after_the_barrier(int *y, volatile int *ready)
{
    if (BUG(false, threadIdx.x == 63))
        *ready = 1;
    while (threadIdx.x == 0 && !*ready) { // A hang
    }
    __syncthreads();
    if (threadIdx.x == 63)
        *ready = 1;
    y[threadIdx.x] = 1;
}

// The card of the tests holds 32 blocks at once, and the others cannot start until one ends.
// <<<40, 1>>> y[i] == 1
__global__ void waits_for_more_blocks_than_fit(int *y, int *arrived)
{
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < BUG(40, 32)) { // A hang
    }
    y[blockIdx.x] = 1;
}

#endif
