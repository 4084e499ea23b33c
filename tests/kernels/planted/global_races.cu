// Races in global memory. cases.py explains the notation.
#define BUG(faulty, mended) faulty

// <<<3, 1>>> y=1; y[i] == sum(x)
__global__ void blocks_add_without_atomics(int *y, const int *x)
{
    BUG(y[0] += x[blockIdx.x], atomicAdd(y, x[blockIdx.x])); // A race: y[0], block
}

// Each thread reads 0 and writes 1, so the values that are written are equal.
// <<<1, 32>>> y=1; y[i] == 32
__global__ void lanes_count_without_atomics(int *y)
{
    BUG(y[0]++, atomicAdd(y, 1)); // A race: y[0]
}

// <<<1, 64>>> y[i] == x[(i + 1) % 64]
__global__ void rotate_in_place(int *y, int *x)
{
    int next = x[(threadIdx.x + 1) % 64]; // A
    BUG(, __syncthreads());
    x[threadIdx.x] = next; // A race: x[0..63]
    y[threadIdx.x] = next;
}

// <<<2, 32>>> y[i] == x[i]
__global__ void block_index_forgotten(int *y, const int *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[BUG(threadIdx.x, i)] = x[i]; // A race: y[0..31], block 0, block 1
}

// <<<2, 32>>> n=200; y[i] == x[i]
__global__ void stride_of_a_block_in_a_grid(int *y, const int *x, int n)
{
    int stride = BUG(blockDim.x, blockDim.x * gridDim.x);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        y[i] += x[i]; // A race: y[32..199]
}

// <<<2, 32>>> y[i] == 2 * x[63 - i]
__global__ void block_barrier_between_blocks(int *y, const int *x, int *doubled)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    doubled[BUG(i, 63 - i)] = 2 * x[BUG(i, 63 - i)]; // A
    __syncthreads();
    y[i] = doubled[63 - i]; // A race: doubled[0..63], block 0, block 1
}

// The twin leaves the clearing to the host.
// <<<2, 32>>> y=1; y[i] == sum(x)
__global__ void total_cleared_by_the_first_block(int *y, const int *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        BUG(y[0] = 0, (void)0); // A
    __syncthreads();
    atomicAdd(y, x[i]); // A race: y[0], block 0, block 1
}

// <<<2, 32>>> y=1; y[i] == max(x)
__global__ void test_then_exchange(int *y, const int *x)
{
    int value = x[blockIdx.x * blockDim.x + threadIdx.x];
    if (BUG(value > y[0], true))                  // A
        BUG(atomicExch, atomicMax)(&y[0], value); // A race: y[0]
}

// <<<4, 32>>> y[i] == x[i] - x[127]
__global__ void every_block_reads_what_one_changes(int *y, int *x)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int last = x[127]; // A
    __syncthreads();
    BUG(x, y)[i] = x[i] - last; // A race: x[127], block 3
}

// <<<1, 64>>> y=2; y[i] == sum(v % 2 << k for k, v in enumerate(x[32 * i : 32 * i + 32]))
__global__ void bits_of_one_word(unsigned *y, const unsigned *x)
{
    unsigned t = threadIdx.x, bit = x[t] % 2 << t % 32;
    BUG(y[t / 32] |= bit, atomicOr(&y[t / 32], bit)); // A race: y[0..1]
}

// The blocks meet in the middle of a word.
// <<<2, 32>>> n=10; y[i] == 1 + i // 5
__global__ void chunks_of_bytes_overlap(unsigned char *y)
{
    if (threadIdx.x < BUG(6 - blockIdx.x, 5))
        y[5 * blockIdx.x + threadIdx.x] = 1 + blockIdx.x; // A race: y[5], thread 5, thread 0
}

// <<<1, (8, 8)>>> y[i] == x[i % 8 * 8 + i // 8]
__global__ void transpose_in_place(float *y, float *x)
{
    int row = threadIdx.y, column = threadIdx.x;
    BUG(x, y)[row * 8 + column] = x[column * 8 + row]; // A race: x[1..62]
}

#ifndef BE_OPENCL

__device__ int next_free;

// <<<2, 32>>> sorted(y) == sorted(x)
__global__ void queue_without_atomics(int *y, const int *x)
{
    int place = BUG(next_free++, atomicAdd(&next_free, 1)); // A race: next_free
    atomicExch(&y[place % 64], x[blockIdx.x * blockDim.x + threadIdx.x]);
}

// <<<1, 32>>> n=128 y=32; y[i] == (4 * i + 6) % 128
__global__ void vector_written_and_number_read(int *y, int *table)
{
    int t = threadIdx.x;
    ((int4 *)table)[t] = make_int4(4 * t, 4 * t + 1, 4 * t + 2, 4 * t + 3); // A
    BUG(, __syncwarp());
    y[t] = table[(4 * t + 6) % 128]; // A race: table[2..126]
}

#endif
