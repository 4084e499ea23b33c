// The little of C's library that a kernel may call, besides the maths.
#pragma once

#include "keywords.h"

// The simulator supplies these. clang turns printf into a call of vprintf.
extern "C" {
__device__ int printf(const char *format, ...);
__device__ void *malloc(size_t bytes);
__device__ void free(void *memory);
__device__ void __assertfail(const char *condition, const char *file, unsigned line,
                             const char *function, size_t char_size);
}

// clang-format off
BE_INLINE void *memcpy(void *to, const void *from, size_t bytes)
{ return __builtin_memcpy(to, from, bytes); }
BE_INLINE void *memset(void *to, int value, size_t bytes)
{ return __builtin_memset(to, value, bytes); }

BE_INLINE long long clock64()
{
    long long ticks;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(ticks));
    return ticks;
}
BE_INLINE long clock() { return clock64(); }
BE_INLINE void __nanosleep(unsigned time) { asm volatile("nanosleep.u32 %0;" : : "r"(time)); }
BE_INLINE void __trap() { asm volatile("trap;"); }
BE_INLINE void __brkpt() { asm volatile("brkpt;"); }
// clang-format on
