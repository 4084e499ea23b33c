// Correct kernels whose warps divide and meet again. cases.py explains the notation.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace groups = cooperative_groups;

// <<<1, 40>>> y[i] == (0xffffffff if i < 32 else 0xff) & (0xaaaaaaaa if i % 2 else 0x55555555)
__global__ void active_inside_an_if(unsigned *y, unsigned *other)
{
    if (threadIdx.x % 2)
        y[threadIdx.x] = __activemask();
    else
        y[threadIdx.x] = atomicAdd(&other[threadIdx.x], 0) + __activemask();
}

// <<<1, 40>>> y[i] == (0xffffffff if i < 32 else 0xff)
__global__ void active_after_an_if(unsigned *y, int *x)
{
    if (x[threadIdx.x] % 2)
        x[threadIdx.x] = 0;
    else if (x[threadIdx.x] % 3)
        x[threadIdx.x] /= threadIdx.x + 1;
    y[threadIdx.x] = __activemask();
}

// <<<1, 32>>> y[i] == 0xffffffff << i & 0xffffffff
__global__ void active_inside_a_loop(unsigned *y, const int *zeros)
{
#pragma unroll 1
    for (int k = zeros[0]; k <= threadIdx.x; k++)
        y[threadIdx.x] = __activemask();
}

// <<<1, 32>>> y[i] == 0xffffffff
__global__ void active_after_a_loop(unsigned *y, int *x)
{
    int t = threadIdx.x;
    while (x[t] != 1) {
        if (x[t] == 40)
            break;
        if (x[t] % 2 == 0) {
            x[t] /= 2;
            continue;
        }
        x[t] = 3 * x[t] + 1;
    }
    y[t] = __activemask();
}

__device__ __noinline__ int fibonacci(int k)
{
    if (k < 2)
        return k;
    return fibonacci(k - 1) + fibonacci(k - 2);
}

// <<<1, 32>>> y[i] == 0xffffffff - [0, 1, 1, 2, 3, 5, 8][i % 7]
__global__ void active_after_a_call(unsigned *y)
{
    int number = fibonacci(threadIdx.x % 7);
    y[threadIdx.x] = __activemask() - number;
}

__device__ __noinline__ unsigned active_lanes()
{
    return __activemask();
}

__device__ __noinline__ unsigned idle_lanes()
{
    return ~__activemask();
}

// <<<1, 32>>> y[i] == 0x3ff
__global__ void active_in_and_after_an_indirect_call(unsigned *y)
{
    unsigned (*const choices[])() = {idle_lanes, active_lanes};
    unsigned lanes = choices[threadIdx.x < 10]();
    y[threadIdx.x] = lanes & ~(__activemask() + 1);
}

// <<<1, 32>>> y[i] == (0xfffff if i < 20 else 0)
__global__ void active_after_some_return(unsigned *y, int *x)
{
    if (threadIdx.x >= 20)
        return;
    if (x[threadIdx.x] % 2)
        x[threadIdx.x] = 0;
    y[threadIdx.x] = __activemask();
}

// A return inside a branch must not keep the other lanes apart.
// <<<1, 32>>> y[i] == (0xfffffffd if i != 1 else 0)
__global__ void active_after_a_return_inside_a_branch(unsigned *y, int *x)
{
    int t = threadIdx.x;
    if (t % 2) {
        if (x[t] == x[1])
            return;
        atomicAdd(&y[t], 0);
    }
    y[t] = __activemask();
}

// <<<3, 50>>> sorted(v for v in y if v) == sorted(v for v in x if v % 3)
__global__ void one_atomic_for_the_active_lanes(int *y, const int *x, int *count)
{
    int value = x[blockIdx.x * 50 + threadIdx.x], lane = threadIdx.x % 32, first;
    if (value % 3 == 0)
        return;
    unsigned active = __activemask();
    int leader = __ffs(active) - 1;
    if (lane == leader)
        first = atomicAdd(count, __popc(active));
    first = __shfl_sync(active, first, leader);
    y[first + __popc(active & ((1u << lane) - 1))] = value;
}

// <<<3, 50>>> sorted(v for v in y if v) == sorted(v for v in x if v % 3)
__global__ void one_atomic_for_a_coalesced_group(int *y, const int *x, int *count)
{
    int value = x[blockIdx.x * 50 + threadIdx.x], first;
    if (value % 3) {
        auto active = groups::coalesced_threads();
        if (active.thread_rank() == 0)
            first = atomicAdd(count, active.size());
        y[active.shfl(first, 0) + active.thread_rank()] = value;
    }
}

// <<<2, 64>>> y=5; y[i] == sum(v % 5 == i for v in x)
__global__ void one_atomic_for_equal_keys(int *y, const int *x)
{
    int key = x[blockIdx.x * 64 + threadIdx.x] % 5;
    unsigned peers = __match_any_sync(0xffffffff, key);
    if (threadIdx.x % 32 == __ffs(peers) - 1)
        atomicAdd(&y[key], __popc(peers));
}

// Each tile of eight lanes goes round its loop a different number of times.
// <<<1, 64>>> y[i] == x[i // 8 * 8 + (i + i // 8) % 8]
__global__ void tiles_with_their_own_masks(int *y, const int *x)
{
    __shared__ int ring[64];
    int t = threadIdx.x, first = t / 8 * 8, value = x[t];
    unsigned mask = 0xffu << first % 32;
    for (int round = 0; round < t / 8; round++) {
        ring[t] = value;
        __syncwarp(mask);
        value = ring[first + (t + 1) % 8];
        __syncwarp(mask);
    }
    y[t] = value;
}

// <<<1, 48>>> y[i] == (sum if i // 4 % 2 else max)(x[i // 4 * 4 : i // 4 * 4 + 4])
__global__ void tiles_in_different_branches(int *y, const int *x)
{
    auto tile = groups::tiled_partition<4>(groups::this_thread_block());
    int t = threadIdx.x;
    if (tile.meta_group_rank() % 2)
        y[t] = groups::reduce(tile, x[t], groups::plus<int>());
    else
        y[t] = groups::reduce(tile, x[t], groups::greater<int>());
}

// Lane 0 hears of lane 2's write only through lane 1.
// <<<1, 3>>> y=1; y[i] == x[2]
__global__ void order_passes_from_mask_to_mask(int *y, const int *x)
{
    __shared__ int message;
    int t = threadIdx.x;
    if (t == 2)
        message = x[2];
    if (t >= 1)
        __syncwarp(6);
    if (t <= 1)
        __syncwarp(3);
    if (t == 0)
        y[0] = message;
}

// Since Volta, the lanes of a mask may meet at different instructions of one kind.
// <<<1, 32>>> y[i] == x[i ^ 1] + 2 * x[i ^ 1]
__global__ void lanes_meet_from_two_branches(int *y, const int *x)
{
    __shared__ int tile[32];
    int t = threadIdx.x;
    if (t % 2) {
        tile[t] = x[t];
        __syncwarp();
        y[t] = __shfl_xor_sync(0xffffffff, 2 * x[t], 1) + tile[t - 1];
    } else {
        atomicExch(&tile[t], x[t]);
        __syncwarp();
        atomicAdd(&y[t], tile[t + 1] + __shfl_xor_sync(0xffffffff, 2 * x[t], 1));
    }
}

// Lanes read from beyond the mask, and then ignore what they got.
// <<<1, 32>>> n=21 y=1; y[i] == sum(x)
__global__ void shuffle_from_absent_lanes_unused(int *y, const int *x, int n)
{
    int t = threadIdx.x;
    unsigned mask = __ballot_sync(0xffffffff, t < n);
    if (t >= n)
        return;
    int sum = x[t];
    for (int step = 16; step > 0; step /= 2) {
        int right = __shfl_down_sync(mask, sum, step);
        if (t + step < n)
            sum += right;
    }
    if (t == 0)
        y[0] = sum;
}

// Lanes that have ended, or never began, need not come to a vote or a warp's barrier.
// <<<1, 45>>> n=40; y[i] == (32 if i < 32 else 8)
__global__ void full_mask_after_some_return(int *y, int n)
{
    if (threadIdx.x >= n)
        return;
    __syncwarp();
    y[threadIdx.x] = __popc(__ballot_sync(0xffffffff, 1));
}

// <<<2, 96>>> y[i] == x[i // 96 * 96 + 95 - i % 96]
__global__ void barrier_after_a_divergent_loop_and_call(int *y, const int *x)
{
    __shared__ int tile[96];
    int t = threadIdx.x, i = blockIdx.x * 96 + t;
    tile[t] = x[i] - fibonacci(t % 5);
    for (int k = 0; k < fibonacci(t % 5); k++)
        tile[t]++;
    if (blockIdx.x == 0)
        __syncthreads();
    else
        __syncthreads_count(t);
    y[i] = tile[95 - t];
}

// An optimiser may copy the barrier into both branches.
// <<<1, 64>>> y[i] == (x[i + 1] if i % 2 == 0 else 0)
__global__ void barrier_between_two_tests_of_one_condition(int *y, const int *x)
{
    __shared__ int tile[64];
    int t = threadIdx.x;
    if (t % 2)
        tile[t] = x[t];
    __syncthreads();
    if (t % 2 == 0)
        y[t] = tile[t + 1];
}
