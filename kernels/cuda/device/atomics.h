// Atomics and fences. CUDA's atomics order no other access, where clang's own may bring fences
// that would hide a race, so these are written as PTX.
#pragma once

#include "keywords.h"

// clang-format off
#define BE_ATOMIC(name, instruction, T, kind) \
    BE_INLINE T name(T *at, T value) \
    { \
        T old; \
        asm volatile(instruction " %0, [%1], %2;" : "=" kind(old) : "l"(at), kind(value) \
                     : "memory"); \
        return old; \
    }
#define BE_SWAP(name, instruction, T, kind) \
    BE_INLINE T name(T *at, T expected, T value) \
    { \
        T old; \
        asm volatile(instruction " %0, [%1], %2, %3;" : "=" kind(old) \
                     : "l"(at), kind(expected), kind(value) : "memory"); \
        return old; \
    }
#define BE_ON_WORDS(DEFINE, name, instruction) \
    DEFINE(name, instruction ".b32", int, "r") DEFINE(name, instruction ".b32", unsigned, "r") \
    DEFINE(name, instruction ".b64", unsigned long long, "l")
#define BE_BITWISE(name, instruction) \
    BE_ON_WORDS(BE_ATOMIC, name, instruction) BE_ATOMIC(name, instruction ".b64", long long, "l")
#define BE_ORDERED(name, instruction) \
    BE_ATOMIC(name, instruction ".s32", int, "r") \
    BE_ATOMIC(name, instruction ".u32", unsigned, "r") \
    BE_ATOMIC(name, instruction ".s64", long long, "l") \
    BE_ATOMIC(name, instruction ".u64", unsigned long long, "l")

#define BE_ATOMICS(scope, atom) \
    BE_ATOMIC(atomicAdd##scope, atom ".add.s32", int, "r") \
    BE_ATOMIC(atomicAdd##scope, atom ".add.u32", unsigned, "r") \
    BE_ATOMIC(atomicAdd##scope, atom ".add.u64", unsigned long long, "l") \
    BE_ATOMIC(atomicAdd##scope, atom ".add.f32", float, "f") \
    BE_ATOMIC(atomicAdd##scope, atom ".add.f64", double, "d") \
    BE_INLINE int atomicSub##scope(int *at, int value) \
    { return atomicAdd##scope(at, (int)(0U - value)); } \
    BE_INLINE unsigned atomicSub##scope(unsigned *at, unsigned value) \
    { return atomicAdd##scope(at, 0U - value); } \
    BE_ATOMIC(atomicInc##scope, atom ".inc.u32", unsigned, "r") \
    BE_ATOMIC(atomicDec##scope, atom ".dec.u32", unsigned, "r") \
    BE_ORDERED(atomicMin##scope, atom ".min") BE_ORDERED(atomicMax##scope, atom ".max") \
    BE_BITWISE(atomicAnd##scope, atom ".and") BE_BITWISE(atomicOr##scope, atom ".or") \
    BE_BITWISE(atomicXor##scope, atom ".xor") \
    BE_ON_WORDS(BE_ATOMIC, atomicExch##scope, atom ".exch") \
    BE_ATOMIC(atomicExch##scope, atom ".exch.b32", float, "f") \
    BE_ON_WORDS(BE_SWAP, atomicCAS##scope, atom ".cas")
BE_ATOMICS(, "atom") BE_ATOMICS(_block, "atom.cta") BE_ATOMICS(_system, "atom.sys")
BE_SWAP(atomicCAS, "atom.cas.b16", unsigned short, "h")
#undef BE_ATOMICS
#undef BE_ORDERED
#undef BE_BITWISE
#undef BE_ON_WORDS
#undef BE_SWAP

BE_INLINE void __threadfence_block() { asm volatile("membar.cta;" : : : "memory"); }
BE_INLINE void __threadfence() { asm volatile("membar.gl;" : : : "memory"); }
BE_INLINE void __threadfence_system() { asm volatile("membar.sys;" : : : "memory"); }
// clang-format on
