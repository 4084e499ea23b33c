// Correct kernels that a careless check would take for races, stray accesses or unset values.
// cases.py explains the notation.

// <<<3, 64>>> y=1; y[i] == 1
__global__ void many_threads_raise_one_flag(int *y, const int *x)
{
    __shared__ bool is_found;
    if (threadIdx.x == 0)
        is_found = false;
    __syncthreads();
    if (x[blockIdx.x * 64 + threadIdx.x] > 20)
        is_found = true;
    __syncthreads();
    if (is_found)
        y[0] = 1;
}

// <<<2, 64>>> y[i] == x[i // 64]
__global__ void every_thread_loads_the_same_value(int *y, const int *x)
{
    __shared__ int common;
    common = x[blockIdx.x];
    __syncthreads();
    y[blockIdx.x * 64 + threadIdx.x] = common;
}

// <<<3, 33>>> y[i] == x[i]
__global__ void neighbours_write_bytes_of_one_word(unsigned char *y, const unsigned char *x)
{
    int i = blockIdx.x * 33 + threadIdx.x;
    y[i] = 1;
    y[i] += x[i] - 1;
}

// <<<1, 64>>> y[i] == x[i] + x[i ^ 1]
__global__ void neighbours_write_halves_of_one_word(int *y, const int *x)
{
    __shared__ short halves[64];
    halves[threadIdx.x] = x[threadIdx.x];
    int own = halves[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = own + halves[threadIdx.x ^ 1];
}

// <<<1, 64>>> n=37; y[i] == sum(x[: i + 1])
__global__ void scan_with_an_unset_tail(int *y, const int *x, int n)
{
    __shared__ int sums[2][64];
    int t = threadIdx.x, from = 0;
    if (t < n)
        sums[0][t] = x[t];
    for (int step = 1; step < 64; step *= 2, from ^= 1) {
        __syncthreads();
        sums[from ^ 1][t] = sums[from][t] + (t >= step ? sums[from][t - step] : 0);
    }
    if (t < n)
        y[t] = sums[from][t];
}

// <<<1, 32>>> n=20; y[i] == sum(x[: i + 1])
__global__ void warp_scan_with_an_unset_tail(int *y, const int *x, int n)
{
    int t = threadIdx.x, sum;
    if (t < n)
        sum = x[t];
    for (int step = 1; step < 32; step *= 2) {
        int before = __shfl_up_sync(0xffffffff, sum, step);
        if (t >= step)
            sum += before;
    }
    if (t < n)
        y[t] = sum;
}

// <<<1, 32>>> n=20 y=32; y[i] == (x[i] if i < 20 else -1)
__global__ void unset_value_loaded_but_not_chosen(int *y, const int *x, int n)
{
    __shared__ int tile[32];
    int t = threadIdx.x;
    if (t < n)
        tile[t] = x[t];
    int loaded = tile[t];
    y[t] = t < n ? loaded : -1;
}

struct padded {
    char letter;
    double weight;
    short count;
};

__device__ __noinline__ padded doubled(padded item)
{
    item.count *= 2;
    return item;
}

// <<<1, 32>>> n=192 y=32; y[i] == 4 * x[31 - i]
__global__ void structs_with_padding(int *y, const int *x, int *unset)
{
    __shared__ padded staged[32];
    padded *stored = (padded *)unset, item;
    int t = threadIdx.x;
    item.letter = x[t];
    item.weight = x[t];
    item.count = x[t];
    staged[t] = doubled(item);
    __syncthreads();
    stored[t] = staged[31 - t];
    padded copy = stored[t];
    y[t] = copy.letter + (int)copy.weight + copy.count;
}

struct small_padded {
    char letter;
    short count;
    int total;
};

// <<<1, 32>>> n=64 y=32; y[i] == 3 * x[i]
__global__ void padding_inside_a_word(int *y, const int *x, int *unset)
{
    small_padded *stored = (small_padded *)unset, item;
    int t = threadIdx.x;
    item.letter = item.count = item.total = x[t];
    stored[t] = item;
    __syncthreads();
    small_padded copy = stored[t];
    y[t] = copy.letter + copy.count + copy.total;
}

struct fields {
    unsigned low : 3, middle : 7, unused : 22;
};

// <<<1, 32>>> y[i] == i % 8 + x[i]
__global__ void bit_fields(int *y, const int *x)
{
    fields packed;
    packed.low = threadIdx.x % 8;
    packed.middle = x[threadIdx.x];
    y[threadIdx.x] = packed.low + packed.middle;
}

// <<<1, 32>>> n=128 y=32; y[i] == 2 * x[i]
__global__ void vector_with_a_part_unset(float *y, const float *x, float *unset)
{
    int t = threadIdx.x;
    unset[4 * t] = unset[4 * t + 2] = x[t];
    float4 four = ((float4 *)unset)[t];
    y[t] = four.x + four.z;
}

// <<<2, 32>>> y[i] == x[i]
__global__ void exchange_into_new_memory(int *y, const int *x, int *unset)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    atomicExch(&unset[i], x[i]);
    y[i] = unset[i];
}

// <<<1, 32>>> y[i] == sum(x)
__global__ void pointers_outside_their_array(int *y, const int *x)
{
    __shared__ int tile[4][8];
    int *from_one = &tile[0][0] - 1, sum = 0;
    from_one[threadIdx.x + 1] = x[threadIdx.x];
    __syncthreads();
    for (int row = 0; row < 4; row++)
        for (const int *at = tile[row]; at != &tile[row][8]; at++)
            sum += *at;
    y[threadIdx.x] = sum;
}

// <<<1, 33, 400>>> y[i] == 3 * x[32 - i]
__global__ void dynamic_memory_in_three_parts(int *y, const int *x)
{
    extern __shared__ double wide[];
    short *middle = (short *)&wide[33];
    char *narrow = (char *)&middle[33];
    int t = threadIdx.x;
    wide[t] = middle[t] = narrow[t] = x[t];
    __syncthreads();
    y[t] = (int)wide[32 - t] + middle[32 - t] + narrow[32 - t];
}

// <<<2, 64>>> y[i] == sum(x[i // 64 * 64 + (i + k) % 64] for k in range(1, 6))
__global__ void two_tiles_need_one_barrier(int *y, const int *x)
{
    __shared__ int tiles[2][64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t, value = x[i];
    for (int round = 0; round < 5; round++) {
        tiles[round % 2][t] = value;
        __syncthreads();
        value = tiles[round % 2][(t + 1) % 64];
        y[i] += value;
    }
}

// More barriers than a small counter could number.
// <<<1, 34>>> y[i] == x[(i + 2100) % 34]
__global__ void thousands_of_barriers(int *y, int *x)
{
    int t = threadIdx.x, value;
    for (int round = 0; round < 2100; round++) {
        value = x[(t + 1) % 34];
        __syncthreads();
        x[t] = value;
        __syncthreads();
    }
    y[t] = value;
}

// <<<2, 32>>> y[i] == x[i] + 1
__global__ void memory_from_malloc_used_again(int *y, const int *x)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    for (int round = 0; round < 2; round++) {
        int *copy = (int *)malloc(sizeof(int));
        *copy = x[i] + round;
        y[i] = *copy;
        free(copy);
    }
}
