// Values that were never set. cases.py explains the notation.
#define BUG(faulty, mended) faulty
#ifndef BE_OPENCL
#define BE_SHARED
#endif

// <<<1, 32>>> y[i] == x[i]
__global__ void adds_to_new_memory(int *y, const int *x, int *unset)
{
    unset[threadIdx.x] BUG(+=, =) x[threadIdx.x]; // A uninitialised: unset[0..31]
    y[threadIdx.x] = x[threadIdx.x];
}

// <<<1, 32>>> y[i] == 2 * x[i]
__global__ void input_never_uploaded(float *y, const float *x, const float *unset)
{
    float value = BUG(unset, x)[threadIdx.x]; // A
    value *= 2;
    y[threadIdx.x] = value; // A uninitialised: unset[0..31]
}

// <<<1, 32>>> y=1; y[i] == sum(x)
__global__ void atomic_on_new_memory(int *y, const int *x, int *unset)
{
    atomicAdd(BUG(unset, y), x[threadIdx.x]); // A uninitialised: unset[0]
}

// <<<1, 64>>> n=50 y=1; y[i] == sum(x)
__global__ void tail_of_a_tile_left_unset(int *y, const int *x, int n)
{
    __shared__ int sums[64];
    int t = threadIdx.x;
    if (BUG(t < n, true))
        sums[t] = t < n ? x[t] : 0;
    for (int half = 32; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            sums[t] += sums[t + half]; // A
    }
    if (t == 0)
        y[0] = sums[0]; // A uninitialised: sums[50..63]
}

// <<<1, 64>>> y=8; y[i] == sum(v % 8 == i for v in x)
__global__ void shared_bins_never_cleared(int *y, const int *x)
{
    __shared__ int bins[8];
    if (BUG(false, threadIdx.x < 8))
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[x[threadIdx.x] % 8], 1); // A
    __syncthreads();
    if (threadIdx.x < 8)
        y[threadIdx.x] = bins[threadIdx.x]; // A uninitialised: bins[0..7]
}

// The second block must not inherit the first one's shared memory.
// <<<2, 32>>> y[i] == x[0]
__global__ void only_the_first_block_sets_it(int *y, const int *x)
{
    __shared__ int scale;
    int i = blockIdx.x * 32 + threadIdx.x;
    if (BUG(i, threadIdx.x) == 0)
        scale = x[0];
    __syncthreads();
    y[i] = scale; // A uninitialised: scale, block 1
}

// <<<1, 32>>> y[i] == sum(x[:4])
__global__ void sum_starts_from_nothing(float *y, const float *x)
{
    float sum BUG(, = 0);
    for (int k = 0; k < 4; k++)
        sum += x[k];      // A
    y[threadIdx.x] = sum; // A uninitialised
}

// <<<1, 32>>> y[i] == (x[i] if i != 20 else 0)
__global__ void set_on_one_path_only(int *y, const int *x)
{
    int value BUG(, = 0);
    if (threadIdx.x != 20)
        value = x[threadIdx.x];
    y[threadIdx.x] = value; // A uninitialised: thread 20
}

// <<<1, 32>>> y[i] == x[i] * 3 * (i % 4 < 3)
__global__ void local_array_partly_set(int *y, const int *x)
{
    int parts[4];
    for (int k = 0; k < BUG(3, 4); k++)
        parts[k] = k < 3 ? 3 * x[threadIdx.x] : 0;
    y[threadIdx.x] = parts[threadIdx.x % 4]; // A uninitialised
}

// <<<1, 32>>> y[i] == 1
__global__ void branch_on_an_unset_flag(int *y)
{
    __shared__ int has_failed;
    if (BUG(false, threadIdx.x == 0))
        has_failed = 0;
    __syncthreads();
    if (!has_failed) // A uninitialised: has_failed
        y[threadIdx.x] = 1;
}

// <<<1, 32>>> y[i] == x[31 - i]
__global__ void index_from_an_unset_table(int *y, const int *x)
{
    __shared__ unsigned order[32];
    if (threadIdx.x < BUG(31, 32))
        order[threadIdx.x] = 31 - threadIdx.x;
    unsigned from = order[threadIdx.x] % 32; // A
    y[threadIdx.x] = x[from];                // A uninitialised: order[31]
}

// <<<1, 1>>> n=4 y=1; y[i] == int.from_bytes(bytes(x), "little") + 1
__global__ void one_byte_of_a_word_unset(int *y, const unsigned char *x)
{
    __shared__ int word;
    for (int k = 0; k < BUG(3, 4); k++)
        ((BE_SHARED unsigned char *)&word)[k] = x[k];
    y[0] = word + 1; // A uninitialised: word
}

#ifndef BE_OPENCL

// <<<1, 32>>> n=20 y=1; y[i] == sum(x)
__global__ void unset_value_travels_by_shuffle(int *y, const int *x, int n)
{
    int value BUG(, = 0);
    if (threadIdx.x < n)
        value = x[threadIdx.x];
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_down_sync(0xffffffff, value, step); // A
    if (threadIdx.x == 0)
        y[0] = value; // A uninitialised
}

// <<<1, 32>>> y[i] == 12
__global__ void unset_value_travels_through_maths(float *y, const float *unset)
{
    float square = BUG(unset[threadIdx.x], 144.0f);    // A
    y[threadIdx.x] = roundf(hypotf(sqrtf(square), 0)); // A uninitialised: unset[0..31]
}

struct range {
    int least, most;
};

__device__ range around(int middle)
{
    range made;
    made.least = middle - 1;
    BUG(, made.most = middle + 1);
    return made; // A
}

// <<<1, 32>>> y[i] == 2 * x[i]
__global__ void field_of_a_struct_unset(int *y, const int *x)
{
    range near = around(x[threadIdx.x]);
    y[threadIdx.x] = near.least + near.most; // A uninitialised
}

// <<<1, 1>>> y[i] == 0
__global__ void prints_an_unset_value(int *y, const int *unset)
{
    printf("%d\n", BUG(unset, y)[0]); // A uninitialised: unset[0]
}

#endif
