// C++ and CUDA's keywords. test_cuda_programs.py explains TEST.

template <class T, int N> struct Row {
    T at[N];
    __device__ T sum() const
    {
        T total = 0;
        for (T each : at)
            total += each;
        return total;
    }
};

template <int N> __device__ constexpr int triangle()
{
    if constexpr (N == 0)
        return 0;
    else
        return N + triangle<N - 1>();
}

template <class... T> __device__ auto add_all(T... values)
{
    return (values + ...);
}

TEST(templates)
{
    assert((Row<short, 3>{{1, (short)t, 3}}.sum() == t + 4));
    assert((Row<double, 2>{{0.5, (double)t}}.sum() == t + 0.5));
    assert(add_all(t, 1LL << 40, triangle<4>()) == t + 1099511627786);
}

struct Mixed {
    char letter;
    double weight;
    short parts[3];
    bool is_set;
    unsigned low : 3, high : 9;
};

__device__ __noinline__ Mixed changed(Mixed copy, signed char step, float3 point)
{
    copy.letter += step;
    copy.weight *= point.z;
    copy.parts[copy.low % 3] = step;
    copy.is_set = !copy.is_set;
    copy.high += 500;
    return copy;
}

TEST(structs_by_value)
{
    Mixed before = {'c', t + 0.5, {1, 2, 3}, t % 2 == 0, t % 8U, 20};
    Mixed after = changed(before, -2, make_float3(0, 0, 4));
    assert(before.letter == 'c' && before.parts[t % 8 % 3] == t % 8 % 3 + 1);
    assert(after.letter == 'a' && after.weight == 4 * t + 2 && after.parts[t % 8 % 3] == -2);
    assert(after.is_set == t % 2 && after.low == t % 8 && after.high == 8);
}

__device__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ bool is_odd(int n, int *depth);

__device__ __noinline__ bool is_even(int n, int *depth)
{
    int below = 0;
    bool answer = n == 0 || is_odd(n - 1, &below);
    *depth = below + 1;
    return answer;
}

__device__ __noinline__ bool is_odd(int n, int *depth)
{
    return n != 0 && is_even(n - 1, depth);
}

TEST(recursion)
{
    const int known[] = {0, 1, 1, 2, 3, 5, 8, 13, 21};
    assert(fibonacci(t % 9) == known[t % 9]);
    int depth = 0;
    assert(is_even(t % 11, &depth) == (t % 11 % 2 == 0) && depth == t % 11 / 2 + 1);
}

__device__ int twice(int x)
{
    return 2 * x;
}

__device__ int negated(int x)
{
    return -x;
}

__device__ int (*steps[])(int) = {twice, negated, nullptr};

TEST(function_pointers)
{
    assert(steps[t % 2](t) == (t % 2 ? -t : 2 * t));
    int (*volatile chosen)(int) = t % 3 ? fibonacci : twice;
    assert(chosen(6) == (t % 3 ? 8 : 12));
    assert((steps[t % 3] == twice) == (t % 3 == 0) && !steps[t % 3] == (t % 3 == 2));
}

struct Shape {
    int *ended;
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape()
    {
        *ended += 1;
    }
};

struct Named {
    __device__ virtual char initial() const
    {
        return '?';
    }
};

struct Square : Shape, Named {
    int side;
    __device__ Square(int side) : side(side)
    {
    }
    __device__ int area() const override
    {
        return side * side;
    }
    __device__ char initial() const override
    {
        return 'a' + side % 26;
    }
    __device__ ~Square() override
    {
        *ended += 10;
    }
};

struct Strip : Shape {
    __device__ int area() const override
    {
        return 7;
    }
};

TEST(virtual_calls)
{
    int ended = 0;
    Shape *shape = t % 3 ? (Shape *)new Square(t) : new Strip;
    shape->ended = &ended;
    int (Shape::*volatile method)() const = &Shape::area;
    assert(shape->area() == (t % 3 ? t * t : 7) && (shape->*method)() == shape->area());
    if (t % 3) {
        Named *volatile named = static_cast<Square *>(shape);
        assert(named->initial() == 'a' + t % 26);
    }
    delete shape;
    assert(ended == (t % 3 ? 11 : 1));
}

// clang-format off
__device__ __noinline__ int dispatch(int choice, int x)
{
    switch (choice) {
    case 0: return x + 1;
    case 1: x *= 3; // and on to the next
    case 2: return x - 5;
    case 3: return fibonacci(x % 3);
    case 4: return x << 4;
    case 5: return x / 7;
    case 6: return x ^ 9;
    case 7: return x * x;
    case 9: return ~x;
    default: return -1;
    }
}

__device__ __noinline__ const char *name_of(int choice)
{
    switch (choice) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    case 4: return "four";
    default: return "many";
    }
}
// clang-format on

TEST(switches)
{
    int known[] = {t + 1, 3 * t - 5, t - 5, t % 3 > 0, 16 * t, t / 7, t ^ 9, t * t, -1, ~t, -1};
    assert(dispatch(t % 11, t) == known[t % 11]);
    assert(name_of(t % 7)[1] == "enwhoaa"[t % 7]);
}

template <class Function> __device__ __noinline__ int repeat(int times, Function step)
{
    int last = 0;
    for (int i = 0; i < times; i++)
        last = step(i);
    return last;
}

TEST(lambdas)
{
    int total = 0;
    repeat(t % 5, [&](int i) { return total += i + 1; });
    assert(total == t % 5 * (t % 5 + 1) / 2);
    assert(repeat(3, [=](int i) mutable { return t += i; }) == t + 3);
}

__constant__ float weights[] = {0.5f, 2, -1};
struct Record {
    int count;
    const char *word;
};
__device__ Record record = {7, "seven"};
__device__ int *place_of_count = &record.count;
__device__ __managed__ long long managed = -5;

TEST(variables_in_each_space)
{
    __shared__ __align__(16) char fixed[48];
    extern __shared__ double given[];
    int own = t;
    assert(weights[t % 3] * 2 == (t % 3 == 0 ? 1 : t % 3 == 1 ? 4 : -2));
    assert(*place_of_count == 7 && record.word[t % 2] == "se"[t % 2] && managed == -5);
    assert((size_t)fixed % 16 == 0 && __isShared(fixed) && !__isGlobal(fixed));
    assert(__isLocal(&own) && __isGlobal(&record) && __isConstant(weights) && !__isShared(&own));
    assert(__cvta_shared_to_generic(__cvta_generic_to_shared(fixed + 3)) == fixed + 3);
    given[t] = t;
    __syncthreads();
    assert(given[THREADS - 1 - t] == THREADS - 1 - t);
}

TEST(coordinates)
{
    dim3 shape = blockDim, rest(5);
    uint3 place = threadIdx;
    assert(shape.x == 8 && shape.y == 5 && shape.z == 2 && rest.x * rest.y * rest.z == 5);
    assert(place.x == t % 8 && place.y == t / 8 % 5 && place.z == t / 40 && warpSize == 32);
    assert(gridDim.x == 1 && gridDim.y == 3 && gridDim.z == 1 && blockIdx.y < 3);
}

#define LAID_OUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment)
LAID_OUT(char2, 2, 2);
LAID_OUT(uchar3, 3, 1);
LAID_OUT(char4, 4, 4);
LAID_OUT(short3, 6, 2);
LAID_OUT(ushort4, 8, 8);
LAID_OUT(int2, 8, 8);
LAID_OUT(float3, 12, 4);
LAID_OUT(float4, 16, 16);
LAID_OUT(longlong2, 16, 16);
LAID_OUT(double3, 24, 8);
LAID_OUT(double4, 32, 16);

__device__ float4 fours[BLOCKS * THREADS];
__device__ const signed char bytes[] = {-3, 100};
__device__ const double2 pairs[] = {{1, 2}, {3, 4}};

TEST(vectors_and_cache_hints)
{
    float4 *mine = &fours[blockIdx.y * THREADS + t];
    __stcg(mine, make_float4(t, 1, 2, 3));
    assert(((float *)mine)[0] == t && __ldcv(mine).w == 3 && __ldca((float2 *)mine + 1).x == 2);
    __stwt((uchar2 *)mine, make_uchar2(t, 200));
    __stcs((char *)mine + 2, (char)5);
    __stwb((unsigned char *)mine + 3, (unsigned char)255);
    assert(__ldcg((unsigned *)mine) == 0xff05c800 + t && __ldlu((short *)mine + 1) == -251);
    assert(__ldg(&bytes[t % 2]) == (t % 2 ? 100 : -3) && __ldg(&pairs[t % 2]).y == t % 2 * 2 + 2);
}

TEST(heap_and_bytes)
{
    char *from = (char *)malloc(t + 2), *to = new char[t + 2];
    memset(from, t, t + 2);
    from[t + 1] = -1;
    memcpy(to, from, t + 2);
    free(from);
    assert(to[0] == t && to[t] == t && to[t + 1] == (char)-1);
    delete[] to;
    void *volatile too_large = malloc(1ULL << 40);
    assert(!too_large);
}

TEST(time_passes)
{
    long long before = clock64();
    __nanosleep(100);
    assert(clock64() > before);
}
