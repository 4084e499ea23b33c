// Correct kernels whose threads wait for each other. cases.py explains the notation.
#include <cooperative_groups.h>

__device__ int block_sum(int value)
{
    __shared__ int sum;
    __syncthreads();
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, value);
    __syncthreads();
    return sum;
}

// <<<37, 64>>> y=1; y[i] == sum(x)
__global__ void last_block_adds_the_parts(int *y, const int *x, int *unset, unsigned *done)
{
    __shared__ bool is_last;
    int sum = block_sum(x[blockIdx.x * 64 + threadIdx.x]);
    if (threadIdx.x == 0) {
        unset[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last)
        return;
    sum = block_sum(threadIdx.x < gridDim.x ? unset[threadIdx.x] : 0);
    if (threadIdx.x == 0) {
        y[0] = sum;
        *done = 0;
    }
}

// <<<5, 64>>> y[i] == x[319 - i]
__global__ void every_thread_fences_and_one_signals(int *y, const int *x, int *unset, int *done)
{
    int i = blockIdx.x * 64 + threadIdx.x;
    unset[i] = x[i];
    __threadfence();
    __syncthreads();
    if (__syncthreads_or(threadIdx.x == 0 && atomicAdd(done, 1) == gridDim.x - 1))
        for (int k = threadIdx.x; k < 320; k += 64)
            y[k] = unset[319 - k];
}

__device__ void take(int *lock)
{
    while (atomicCAS(lock, 0, 1) != 0)
        continue;
    __threadfence();
}

__device__ void give_back(int *lock)
{
    __threadfence();
    atomicExch(lock, 0);
}

// <<<3, 40>>> y=1; y[i] == sum(x)
__global__ void every_lane_takes_one_lock(int *y, const int *x, int *lock)
{
    take(lock);
    y[0] += x[blockIdx.x * 40 + threadIdx.x];
    give_back(lock);
}

// <<<50, 32>>> y=32; y[i] == sum(x[i::32])
__global__ void one_thread_locks_for_its_block(int *y, const int *x, int *lock)
{
    if (threadIdx.x == 0)
        take(lock);
    __syncthreads();
    y[threadIdx.x] += x[blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0)
        give_back(lock);
}

// <<<3, 40>>> y=7; y[i] == sum(v for v in x if v % 7 == i)
__global__ void a_lock_for_each_bucket(int *y, const int *x, int *locks)
{
    int value = x[blockIdx.x * 40 + threadIdx.x], bucket = value % 7;
    for (bool is_done = false; !is_done;)
        if (atomicExch(&locks[bucket], 1) == 0) {
            __threadfence();
            y[bucket] += value;
            give_back(&locks[bucket]);
            is_done = true;
        }
}

// <<<2, 70>>> y=2; y[i] == sum(x[70 * i : 70 * i + 70])
__global__ void lock_in_shared_memory(int *y, const int *x)
{
    __shared__ int lock, sum;
    if (threadIdx.x == 0)
        lock = sum = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0)
        continue;
    __threadfence_block();
    sum += x[blockIdx.x * 70 + threadIdx.x];
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    y[blockIdx.x] = sum;
}

// <<<2, 40>>> y=1; y[i] == sum(x)
__global__ void ticket_lock(int *y, const int *x, int *next, volatile int *served)
{
    int ticket = atomicAdd(next, 1);
    while (*served != ticket)
        continue;
    __threadfence();
    y[0] += x[blockIdx.x * 40 + threadIdx.x];
    __threadfence();
    *served = ticket + 1;
}

// The first lane waits for the last, through all the others.
// <<<1, 64>>> y[i] == sum(x[i:])
__global__ void chain_of_lanes(int *y, const int *x)
{
    __shared__ volatile int turn;
    int t = threadIdx.x;
    if (t == 0)
        turn = 63;
    __syncthreads();
    while (turn != t)
        continue;
    __threadfence_block();
    y[t] = x[t] + (t < 63 ? y[t + 1] : 0);
    __threadfence_block();
    turn = t - 1;
}

// <<<6, 1>>> y[i] == sum(x[i:])
__global__ void chain_of_blocks(int *y, const int *x, int *ready)
{
    int b = blockIdx.x;
    while (b < 5 && !atomicOr(&ready[b + 1], 0))
        __nanosleep(100);
    __threadfence();
    for (int later = b; later < 6; later++)
        y[b] += later == b ? x[b] : y[later] - (later < 5 ? y[later + 1] : 0);
    __threadfence();
    atomicExch(&ready[b], 1);
}

// <<<2, 1>>> n=30; y[i] == x[i]
__global__ void producer_and_consumer(int *y, const int *x, int *ring, volatile int *counts, int n)
{
    enum { WRITTEN, READ, PLACES = 4 };
    for (int k = 0; k < n; k++) {
        bool is_producer = blockIdx.x == 1;
        while (is_producer ? k - counts[READ] == PLACES : counts[WRITTEN] == k)
            continue;
        __threadfence();
        if (is_producer)
            ring[k % PLACES] = x[k];
        else
            y[k] = ring[k % PLACES];
        __threadfence();
        counts[is_producer ? WRITTEN : READ] = k + 1;
    }
}

// A whole warp looks back at once, and votes on what it sees.
// <<<70, 32>>> y[i] == sum(x[: i + 1])
__global__ void look_back_scan(int *y, const int *x, int *next, volatile int *states, int *parts,
                               int *prefixes)
{
    enum { WAITING, HAS_PART, HAS_PREFIX };
    const unsigned all = 0xffffffff;
    int lane = threadIdx.x, tile = __shfl_sync(all, lane ? 0 : atomicAdd(next, 1), 0);
    int sum = x[tile * 32 + lane], before = 0;
    for (int step = 1; step < 32; step *= 2) {
        int left = __shfl_up_sync(all, sum, step);
        sum += lane >= step ? left : 0;
    }
    if (lane == 31) {
        parts[tile] = sum;
        __threadfence();
        states[tile] = HAS_PART;
    }
    for (int seen = tile - 1 - lane, ends = 0; !ends; seen -= 32) {
        int state;
        do
            state = seen < 0 ? HAS_PREFIX : states[seen];
        while (__any_sync(all, state == WAITING));
        __threadfence();
        ends = __ballot_sync(all, state == HAS_PREFIX);
        bool counts = seen >= 0 && (!ends || lane < __ffs(ends));
        int part = counts ? (state == HAS_PREFIX ? prefixes : parts)[seen] : 0;
        for (int step = 16; step > 0; step /= 2)
            part += __shfl_xor_sync(all, part, step);
        before += part;
    }
    if (lane == 31) {
        prefixes[tile] = before + sum;
        __threadfence();
        states[tile] = HAS_PREFIX;
    }
    y[tile * 32 + lane] = before + sum;
}

// The value and its flag share a word, so no fence is needed.
// <<<45, 1>>> y[i] == sum(x[: i + 1])
__global__ void flag_beside_the_value(int *y, const int *x, int *next, volatile int *prefixes)
{
    int tile = atomicAdd(next, 1), word = 1;
    while (tile > 0 && !(word = prefixes[tile - 1]))
        continue;
    prefixes[tile] = word + 2 * x[tile];
    y[tile] = word / 2 + x[tile];
}

__device__ void wait_for_the_grid(int *arrived, int round)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrived, 1);
        while (*(volatile int *)arrived < round * gridDim.x)
            continue;
        __threadfence();
    }
    __syncthreads();
}

// <<<7, 40>>> y[i] == x[(i + 3 * 47) % 280]
__global__ void grid_barrier_by_hand(int *y, int *x, int *arrived)
{
    int i = blockIdx.x * 40 + threadIdx.x;
    for (int round = 0; round < 3; round++) {
        y[i] = x[(i + 47) % 280];
        wait_for_the_grid(arrived, 2 * round + 1);
        x[i] = y[i];
        wait_for_the_grid(arrived, 2 * round + 2);
    }
}

// <<<7, 40>>> cooperative=1; y[i] == x[(i + 3 * 47) % 280]
__global__ void grid_barrier_of_cooperative_groups(int *y, int *x)
{
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank();
    for (int round = 0; round < 3; round++) {
        y[i] = x[(i + 47) % 280];
        grid.sync();
        x[i] = y[i];
        grid.sync();
    }
}

// The first read is only a guess, which the swap tests. NVIDIA's manual writes it so.
// <<<3, 40>>> y=1; y[i] == sum(x)
__global__ void atomic_built_from_a_swap(float *y, const float *x)
{
    int *bits = (int *)y, seen = *bits, expected;
    do {
        expected = seen;
        float sum = __int_as_float(expected) + x[blockIdx.x * 40 + threadIdx.x];
        seen = atomicCAS(bits, expected, __float_as_int(sum));
    } while (seen != expected);
}
