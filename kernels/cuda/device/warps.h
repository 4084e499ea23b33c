// What the threads of a warp or a block do together.
#pragma once

#include "keywords.h"

// clang-format off
// clang has barriers built in, but version 14 moves loads of __shared__ variables across them.
BE_INLINE void __be_syncthreads() { asm volatile("bar.sync 0;" : : : "memory"); }
#define __syncthreads __be_syncthreads
BE_INLINE void __syncwarp(unsigned mask = 0xffffffff)
{ asm volatile("bar.warp.sync %0;" : : "r"(mask) : "memory"); }

#define BE_BARRIER_VOTE(name, instructions) \
    BE_INLINE int name(int vote) \
    { \
        int result; \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; " instructions " }" \
                     : "=r"(result) : "r"(vote) : "memory"); \
        return result; \
    }
BE_BARRIER_VOTE(__syncthreads_count, "bar.red.popc.u32 %0, 0, p;")
BE_BARRIER_VOTE(__syncthreads_and, "bar.red.and.pred p, 0, p; selp.u32 %0, 1, 0, p;")
BE_BARRIER_VOTE(__syncthreads_or, "bar.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p;")
#undef BE_BARRIER_VOTE

BE_INLINE unsigned __activemask()
{
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

BE_INLINE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
BE_INLINE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
BE_INLINE int __uni_sync(unsigned mask, int vote) { return __nvvm_vote_uni_sync(mask, vote); }
BE_INLINE unsigned __ballot_sync(unsigned mask, int vote)
{ return __nvvm_vote_ballot_sync(mask, vote); }

// The instruction's last operand packs two things: the bits of a lane's number that choose its
// segment of `width` lanes, and the lane of a segment beyond which nothing is fetched.
#define BE_SHUFFLE_WORD(name, mode, Lane, edge, T) \
    BE_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) \
    { \
        return __builtin_bit_cast(T, __nvvm_shfl_sync_##mode##_i32( \
            mask, __builtin_bit_cast(int, value), lane, (32 - width) << 8 | edge)); \
    }
#define BE_SHUFFLE_PAIR(name, Lane, T) \
    BE_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) \
    { \
        auto bits = __builtin_bit_cast(unsigned long long, value); \
        unsigned long long low = name(mask, (unsigned)bits, lane, width); \
        unsigned long long high = name(mask, (unsigned)(bits >> 32), lane, width); \
        return __builtin_bit_cast(T, high << 32 | low); \
    }
#define BE_SHUFFLE(name, mode, Lane, edge) \
    BE_SHUFFLE_WORD(name, mode, Lane, edge, int) BE_SHUFFLE_WORD(name, mode, Lane, edge, unsigned) \
    BE_SHUFFLE_WORD(name, mode, Lane, edge, float) BE_SHUFFLE_PAIR(name, Lane, double) \
    BE_SHUFFLE_PAIR(name, Lane, long) BE_SHUFFLE_PAIR(name, Lane, unsigned long) \
    BE_SHUFFLE_PAIR(name, Lane, long long) BE_SHUFFLE_PAIR(name, Lane, unsigned long long)
BE_SHUFFLE(__shfl_sync, idx, int, 31)
BE_SHUFFLE(__shfl_up_sync, up, unsigned, 0)
BE_SHUFFLE(__shfl_down_sync, down, unsigned, 31)
BE_SHUFFLE(__shfl_xor_sync, bfly, int, 31)
#undef BE_SHUFFLE
#undef BE_SHUFFLE_PAIR
#undef BE_SHUFFLE_WORD

#define BE_MATCH(T, type, kind) \
    BE_INLINE unsigned __match_any_sync(unsigned mask, T value) \
    { \
        unsigned peers; \
        asm volatile("match.any.sync" type " %0, %1, %2;" : "=r"(peers) : kind(value), "r"(mask)); \
        return peers; \
    } \
    BE_INLINE unsigned __match_all_sync(unsigned mask, T value, int *all_agree) \
    { \
        unsigned peers; \
        asm volatile("match.all.sync" type " %0, %1, %2;" : "=r"(peers) : kind(value), "r"(mask)); \
        *all_agree = peers != 0; \
        return peers; \
    }
BE_MATCH(int, ".b32", "r") BE_MATCH(unsigned, ".b32", "r") BE_MATCH(float, ".b32", "f")
BE_MATCH(long, ".b64", "l") BE_MATCH(unsigned long, ".b64", "l") BE_MATCH(double, ".b64", "d")
BE_MATCH(long long, ".b64", "l") BE_MATCH(unsigned long long, ".b64", "l")
#undef BE_MATCH

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define BE_REDUCE(operation, T, type) \
    BE_INLINE T __reduce_##operation##_sync(unsigned mask, T value) \
    { \
        T all; \
        asm volatile("redux.sync." #operation type " %0, %1, %2;" : "=r"(all) \
                     : "r"(value), "r"(mask)); \
        return all; \
    }
BE_REDUCE(add, int, ".s32") BE_REDUCE(min, int, ".s32") BE_REDUCE(max, int, ".s32")
BE_REDUCE(add, unsigned, ".u32") BE_REDUCE(min, unsigned, ".u32") BE_REDUCE(max, unsigned, ".u32")
BE_REDUCE(and, unsigned, ".b32") BE_REDUCE(or, unsigned, ".b32") BE_REDUCE(xor, unsigned, ".b32")
#undef BE_REDUCE
#endif
    // clang-format on
