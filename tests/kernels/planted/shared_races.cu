// Races in shared memory. cases.py explains the notation.
#define BUG(faulty, mended) faulty

// <<<1, 64>>> y[i] == x[63 - i]
__global__ void reverse_without_barrier(int *y, const int *x)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = x[threadIdx.x]; // A
    BUG(, __syncthreads());
    y[threadIdx.x] = tile[63 - threadIdx.x]; // A race: tile[0..63]
}

// <<<1, 64>>> y[i] == (x[5] if i == 40 else 0)
__global__ void one_writer_and_one_reader(int *y, const int *x)
{
    __shared__ int slots[8];
    if (threadIdx.x == 5)
        slots[3] = x[5]; // A
    BUG(, __syncthreads());
    if (threadIdx.x == 40)
        y[40] = slots[3]; // A race: slots[3], thread 5, thread 40
}

// <<<2, 128>>> y=2; y[i] == sum(x[128 * i : 128 * i + 128])
__global__ void tree_with_barrier_outside_the_loop(int *y, const int *x)
{
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = x[blockIdx.x * 128 + t];
    __syncthreads();
    for (int half = 64; half > 0; half /= 2) {
        if (t < half)
            sums[t] += sums[t + half]; // A race: sums[1..63]
        BUG(, __syncthreads());
    }
    __syncthreads();
    if (t == 0)
        y[blockIdx.x] = sums[0];
}

// <<<(2, 2), (8, 8)>>> y[i] == sum(x[i // 16 * 16 + k] * x[k * 16 + i % 16] for k in range(16))
__global__ void next_tile_loaded_too_soon(float *y, const float *x)
{
    __shared__ float a[8][8], b[8][8];
    int across = threadIdx.x, down = threadIdx.y;
    int row = blockIdx.y * 8 + down, column = blockIdx.x * 8 + across;
    float sum = 0;
    for (int start = 0; start < 16; start += 8) {
        a[down][across] = x[row * 16 + start + across];    // A
        b[down][across] = x[(start + down) * 16 + column]; // B
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            float left = a[down][k];    // A race: a[0..63]
            sum += left * b[k][across]; // B race: b[0..63]
        }
        BUG(, __syncthreads());
    }
    y[row * 16 + column] = sum;
}

// <<<1, 64>>> y[i] == sum(x[: i + 1])
__global__ void scan_in_place(int *y, const int *x)
{
    __shared__ int sums[64];
    int t = threadIdx.x;
    sums[t] = x[t];
    for (int step = 1; step < 64; step *= 2) {
        __syncthreads();
        int before = t >= step ? sums[t - step] : 0; // A
        BUG(, __syncthreads());
        sums[t] += before; // A race: sums[0..62]
    }
    y[t] = sums[t];
}

// <<<1, 64>>> y=8; y[i] == sum(v % 8 == i for v in x)
__global__ void histogram_without_atomics(int *y, const int *x)
{
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    int bin = x[threadIdx.x] % 8;
    BUG(bins[bin]++, atomicAdd(&bins[bin], 1)); // A race: bins[0..7]
    __syncthreads();
    if (threadIdx.x < 8)
        y[threadIdx.x] = bins[threadIdx.x];
}

// <<<1, 64>>> y=8; y[i] == sum(v % 8 == i for v in x)
__global__ void histogram_filled_while_cleared(int *y, const int *x)
{
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0; // A
    BUG(, __syncthreads());
    atomicAdd(&bins[x[threadIdx.x] % 8], 1); // A race: bins[0..7]
    __syncthreads();
    if (threadIdx.x < 8)
        y[threadIdx.x] = bins[threadIdx.x];
}

// <<<1, 64>>> y=8; y[i] == sum(v % 8 == i for v in x)
__global__ void histogram_read_while_filled(int *y, const int *x)
{
    __shared__ int bins[8];
    if (threadIdx.x < 8)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[x[threadIdx.x] % 8], 1); // A
    BUG(, __syncthreads());
    if (threadIdx.x < 8)
        y[threadIdx.x] = bins[threadIdx.x]; // A race: bins[0..7]
}

// The writer is also the last reader, so a record of the last reader alone would miss this.
// <<<1, 96>>> y[i] == x[0] + x[1]
__global__ void many_readers_then_one_writer(int *y, const int *x)
{
    __shared__ int pivot;
    if (threadIdx.x == 0)
        pivot = x[0];
    __syncthreads();
    int first = pivot; // A
    BUG(, __syncthreads());
    if (threadIdx.x == 95)
        pivot = x[1]; // A race: pivot, thread 95
    __syncthreads();
    y[threadIdx.x] = first + pivot;
}

// <<<1, 64>>> y[i] == x[0]
__global__ void every_thread_writes_its_own_value(int *y, const int *x)
{
    __shared__ int chosen;
    if (BUG(true, threadIdx.x == 0))
        chosen = x[threadIdx.x]; // A race: chosen
    __syncthreads();
    y[threadIdx.x] = chosen;
}

// In the twin, four threads still write to each word.
// <<<1, 64>>> y[i] == x[i]
__global__ void two_threads_for_one_byte(unsigned char *y, const unsigned char *x)
{
    __shared__ unsigned char letters[64];
    int t = threadIdx.x;
    letters[t] = x[t]; // A
    if (t == 33)
        letters[BUG(34, 33)] = x[t]; // A race: letters[34], thread 33, thread 34
    __syncthreads();
    y[t] = letters[t];
}

// <<<2, 64>>> n=130 y=128; y[i] == sum(x[i : i + 3])
__global__ void halo_loaded_after_the_barrier(int *y, const int *x)
{
    __shared__ int tile[66];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    tile[t] = x[i];
    BUG(__syncthreads(), );
    if (t < 2)
        tile[64 + t] = x[i + 64]; // A
    BUG(, __syncthreads());
    y[i] = tile[t] + tile[t + 1] + tile[t + 2]; // A race: tile[64..65]
}

// <<<1, 64>>> y[i] == x[63 - i]
__global__ void fence_in_place_of_a_barrier(int *y, const int *x)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = x[threadIdx.x]; // A
    BUG(__threadfence_block(), __syncthreads());
    y[threadIdx.x] = tile[63 - threadIdx.x]; // A race: tile[0..63]
}

#ifndef BE_OPENCL

// <<<1, 32>>> y[i] == x[(i + 1) % 32]
__global__ void lanes_taken_to_run_in_step(int *y, const int *x)
{
    __shared__ int ring[32];
    ring[threadIdx.x] = x[threadIdx.x]; // A
    BUG(, __syncwarp());
    y[threadIdx.x] = ring[(threadIdx.x + 1) % 32]; // A race: ring[0..31], __syncwarp
}

// <<<1, 64>>> y=1; y[i] == sum(x)
__global__ void volatile_last_warp(int *y, const int *x)
{
    __shared__ int sums[64];
    int t = threadIdx.x;
    sums[t] = x[t];
    __syncthreads();
    volatile int *fresh = sums;
    for (int half = 32; half > 0 && t < 32; half /= 2) {
        int sum = fresh[t] + fresh[t + half]; // A
        BUG(, __syncwarp());
        fresh[t] = sum; // A race: sums[1..31]
        BUG(, __syncwarp());
    }
    if (t == 0)
        y[0] = sums[0];
}

// <<<1, 64>>> y[i] == x[(i + 1) % 64]
__global__ void warp_barrier_between_warps(int *y, const int *x)
{
    __shared__ int ring[64];
    ring[threadIdx.x] = x[threadIdx.x]; // A
    BUG(__syncwarp(), __syncthreads());
    y[threadIdx.x] = ring[(threadIdx.x + 1) % 64]; // A race: ring[0..32], __syncthreads
}

// <<<1, 32>>> y[i] == x[31 - i]
__global__ void each_half_warp_waits_for_itself(int *y, const int *x)
{
    __shared__ int tile[32];
    tile[threadIdx.x] = x[threadIdx.x]; // A
    __syncwarp(BUG(threadIdx.x < 16 ? 0xffff : 0xffff0000, 0xffffffff));
    y[threadIdx.x] = tile[31 - threadIdx.x]; // A race: tile[0..31]
}

// <<<1, 32>>> y[i] == x[31 - i] + x[0]
__global__ void shuffle_in_place_of_a_barrier(int *y, const int *x)
{
    __shared__ int tile[32];
    tile[threadIdx.x] = x[threadIdx.x]; // A
    int first = __shfl_sync(0xffffffff, x[threadIdx.x], 0);
    BUG(, __syncwarp());
    y[threadIdx.x] = tile[31 - threadIdx.x] + first; // A race: tile[0..31]
}

// Every extern array starts at the same address.
// <<<1, 64, 512>>> y[i] == x[i] - x[63 - i]
__global__ void two_dynamic_arrays(int *y, const int *x)
{
    extern __shared__ int first[], second[];
    int t = threadIdx.x;
    first[t] = x[t];                  // A
    second[BUG(63, 127) - t] = -x[t]; // A race
    __syncthreads();
    y[t] = first[t] + second[BUG(0, 64) + t];
}

__device__ int block_sum(int value)
{
    __shared__ int of_warp[4];
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_down_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = value; // A
    __syncthreads();
    return of_warp[0] + of_warp[1] + of_warp[2] + of_warp[3]; // A race: of_warp[0..3]
}

// <<<1, 128>>> y[i] == sum(v + v * v for v in x)
__global__ void helper_called_twice(int *y, const int *x)
{
    int value = x[threadIdx.x], sum = block_sum(value);
    BUG(, __syncthreads());
    y[threadIdx.x] = sum + block_sum(value * value);
}

#endif
