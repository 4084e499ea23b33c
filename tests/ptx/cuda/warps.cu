// Atomics, and what warps and blocks do together. test_cuda_programs.py explains TEST.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// The block's last warp has 16 lanes.
#define LANES (t < 64 ? 32 : 16)
#define MASK (t < 64 ? 0xffffffff : 0xffff)

template <class T> __device__ void shuffle(int t, T scale)
{
    auto of = [=](int thread) { return (T)(scale * (T)thread); };
    assert(__shfl_sync(MASK, of(t), 5) == of(t / 32 * 32 + 5));
    assert(__shfl_sync(MASK, of(t), t + 9, 8) == of(t / 8 * 8 + (t + 1) % 8));
    assert(__shfl_up_sync(MASK, of(t), 3) == of(t % 32 < 3 ? t : t - 3));
    assert(__shfl_up_sync(MASK, of(t), 1, 4) == of(t % 4 < 1 ? t : t - 1));
    assert(__shfl_down_sync(MASK, of(t), 3, 16) == of(t % 16 < 13 ? t + 3 : t));
    assert(__shfl_xor_sync(MASK, of(t), 11) == of(t ^ 11));
    assert(__shfl_xor_sync(MASK, of(t), 8, 8) == of(t & ~8)); // only earlier segments are read
}

TEST(shuffles)
{
    shuffle(t, -3);
    shuffle(t, 0.5f);
    shuffle(t, 0.1);
    shuffle(t, 0x100000003ULL);
    shuffle(t, -0x100000003L);
    shuffle(t, half(2));
    half2 pair = __shfl_xor_sync(MASK, __floats2half2_rn(t, -t), 1);
    assert((int)pair.x == (t ^ 1) && (int)pair.y == -(t ^ 1));
}

TEST(votes_and_matches)
{
    assert(__ballot_sync(MASK, t % 4 == 1 ? 256 : 0) == (0x22222222 & MASK));
    assert(__any_sync(MASK, t == 40) == (t / 32 == 1) && __all_sync(MASK, t - 40) == (t / 32 != 1));
    assert(!!__uni_sync(MASK, t < 40) == (t / 32 != 1));
    assert(__match_any_sync(MASK, t % 4) == (0x11111111U << t % 4 & MASK));
    assert(__match_any_sync(MASK, (long long)t / 8 << 40) == 0xffU << t % 32 / 8 * 8);
    assert(__match_any_sync(MASK, t / 2 * 0.5f) == 3U << t % 32 / 2 * 2);
    int agree = -1;
    assert(__match_all_sync(MASK, t < 40 ? 1.0 : 2.0, &agree) == (t / 32 == 1 ? 0 : MASK));
    assert(agree == (t / 32 != 1));
}

TEST(barriers)
{
    __shared__ int posted[THREADS];
    posted[t] = t;
    __syncwarp(MASK);
    assert(posted[t ^ 7] == (t ^ 7));
    assert(__syncthreads_count(t % 3) == 53 && posted[THREADS - 1 - t] == THREADS - 1 - t);
    assert(__syncthreads_and(t + 1) && !__syncthreads_and(t - 70));
    assert(__syncthreads_or(t == 70) && !__syncthreads_or(t < 0));
}

#if __CUDA_ARCH__ >= 800
TEST(warp_reductions)
{
    int first = t / 32 * 32;
    assert(__reduce_add_sync(MASK, -t) == -(2 * first + LANES - 1) * LANES / 2);
    assert(__reduce_min_sync(MASK, t - 5) == first - 5);
    assert(__reduce_max_sync(MASK, t - 5U) == (first ? first + LANES - 6 : ~0U));
    assert(__reduce_or_sync(MASK, 1U << t % 32) == MASK && __reduce_and_sync(MASK, t) == first);
    assert(__reduce_xor_sync(MASK, t % 32 < 3 ? 6U : 0U) == 6);
}
#endif

// Every thread of the block makes `update` to a cell, in shared and then in global memory.
#define UPDATES(T, start, update, end)                                                             \
    {                                                                                              \
        __shared__ T near;                                                                         \
        for (int far = 0; far < 2; far++) {                                                        \
            T *at = far ? (T *)&cells[blockIdx.y] : &near;                                         \
            if (t == 0)                                                                            \
                *at = start;                                                                       \
            __syncthreads();                                                                       \
            update;                                                                                \
            __syncthreads();                                                                       \
            assert(*at == (T)(end));                                                               \
            __syncthreads();                                                                       \
        }                                                                                          \
    }

typedef unsigned long long u64;
__device__ u64 cells[BLOCKS];

TEST(atomics)
{
    UPDATES(int, 5, atomicAdd(at, -t), 5 - 3160)
    UPDATES(unsigned, 5, atomicSub(at, t), 5 - 3160)
    UPDATES(u64, 1, atomicAdd(at, (u64)t << 30), 1 + (3160ULL << 30))
    UPDATES(float, 0.5f, atomicAdd(at, t), 3160.5f)
    UPDATES(double, 1e10, atomicAdd_block(at, t * 0.25), 1e10 + 790)
    UPDATES(half, 1, atomicAdd(at, half(t % 2)), 41)
    UPDATES(int, 0, atomicMin(at, 9 - t), -70)
    UPDATES(unsigned, 99, atomicMin_system(at, t - 9), 0)
    UPDATES(long long, -99, atomicMax(at, 9LL - t), 9)
    UPDATES(u64, 0, atomicMax(at, 9ULL - t), ~0ULL)
    UPDATES(unsigned, 0, atomicInc(at, 6), 80 % 7)
    UPDATES(unsigned, 0, atomicDec(at, 6), 7 - 80 % 7)
    UPDATES(int, -1, atomicAnd(at, ~(1 << t % 8)), -256)
    UPDATES(u64, 0, atomicOr(at, 1ULL << t % 40), (1ULL << 40) - 1)
    UPDATES(unsigned, 1, atomicXor(at, t + 1), 81)
#if __CUDA_ARCH__ >= 800
    UPDATES(nv_bfloat16, 1, atomicAdd(at, nv_bfloat16(t % 2)), 41)
#endif
}

TEST(atomics_give_the_old_value)
{
    __shared__ unsigned tickets;
    __shared__ int taken[THREADS];
    __shared__ half2 pair;
    taken[t] = tickets = 0;
    pair = __floats2half2_rn(0, 0);
    __syncthreads();
    taken[atomicAdd(&tickets, 1)]++;
    atomicAdd(&pair, __floats2half2_rn(1, -2));
    __syncthreads();
    assert(taken[t] == 1 && (int)pair.x == 80 && (int)pair.y == -160);
    UPDATES(float, 1, assert(__syncthreads_count(atomicExch(at, 2) == 1) == 1), 2)
    UPDATES(u64, 1, assert(__syncthreads_count(atomicCAS(at, 1, 1ULL << 40) == 1) == 1), 1ULL << 40)
    UPDATES(int, 1, assert(atomicCAS(at, 2, t) == 1), 1)
    UPDATES(unsigned short, 1, atomicCAS(at, (unsigned short)1, (unsigned short)65000), 65000)
}
