// Integer intrinsics. Those that are one PTX instruction say so, and leave clang no other choice.
#pragma once

#include "../vector_types.h"

// clang-format off
BE_PTX(int, "r", __clz, (int x), "clz.b32 %0, %1", "r"(x))
BE_PTX(int, "r", __clzll, (long long x), "clz.b64 %0, %1", "l"(x))
BE_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
BE_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
BE_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
BE_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
BE_INLINE int __ffs(int x) { return 32 - __clz(x & (0U - x)); }
BE_INLINE int __ffsll(long long x) { return 64 - __clzll(x & (0ULL - x)); }
BE_PTX(unsigned, "r", __fns, (unsigned mask, unsigned base, int offset),
       "fns.b32 %0, %1, %2, %3", "r"(mask), "r"(base), "r"(offset))
BE_PTX(unsigned, "r", __byte_perm, (unsigned x, unsigned y, unsigned choice),
       "prmt.b32 %0, %1, %2, %3", "r"(x), "r"(y), "r"(choice & 0x7777))

#define BE_FUNNEL(name, instruction) \
    BE_PTX(unsigned, "r", name, (unsigned low, unsigned high, unsigned shift), \
           instruction ".b32 %0, %1, %2, %3", "r"(low), "r"(high), "r"(shift))
BE_FUNNEL(__funnelshift_l, "shf.l.wrap") BE_FUNNEL(__funnelshift_lc, "shf.l.clamp")
BE_FUNNEL(__funnelshift_r, "shf.r.wrap") BE_FUNNEL(__funnelshift_rc, "shf.r.clamp")
#undef BE_FUNNEL

#define BE_PRODUCT(T, kind, name, instruction) \
    BE_PTX(T, kind, name, (T x, T y), instruction " %0, %1, %2", kind(x), kind(y))
BE_PRODUCT(int, "r", __mul24, "mul24.lo.s32") BE_PRODUCT(unsigned, "r", __umul24, "mul24.lo.u32")
BE_PRODUCT(int, "r", __mulhi, "mul.hi.s32") BE_PRODUCT(unsigned, "r", __umulhi, "mul.hi.u32")
BE_PRODUCT(long long, "l", __mul64hi, "mul.hi.s64")
BE_PRODUCT(unsigned long long, "l", __umul64hi, "mul.hi.u64")
#undef BE_PRODUCT

// Means that cannot overflow, rounded down or (with r) up.
BE_INLINE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
BE_INLINE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
BE_INLINE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
BE_INLINE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

#define BE_SUM(Result, T, name, instruction) \
    BE_PTX(Result, "r", name, (T x, T y, Result sum), instruction " %0, %1, %2, %3", \
           "r"(x), "r"(y), "r"(sum))
BE_SUM(unsigned, int, __sad, "sad.s32") BE_SUM(unsigned, unsigned, __usad, "sad.u32")
#define BE_DOT(name, instruction, Signed, Unsigned) \
    BE_SUM(int, int, name, instruction ".s32.s32") \
    BE_SUM(unsigned, unsigned, name, instruction ".u32.u32") \
    BE_INLINE int name(Signed x, char4 y, int sum) \
    { return name(__be::bits_as<int>(x), __be::bits_as<int>(y), sum); } \
    BE_INLINE unsigned name(Unsigned x, uchar4 y, unsigned sum) \
    { return name(__be::bits_as<unsigned>(x), __be::bits_as<unsigned>(y), sum); }
BE_DOT(__dp4a, "dp4a", char4, uchar4)
BE_DOT(__dp2a_lo, "dp2a.lo", short2, ushort2) BE_DOT(__dp2a_hi, "dp2a.hi", short2, ushort2)
#undef BE_DOT
#undef BE_SUM

// A signed number and an unsigned one of the same width are compared as unsigned.
#define BE_EXTREMES(lesser, greater, Result, X, Y) \
    BE_INLINE Result lesser(X x, Y y) { return __builtin_elementwise_min((Result)x, (Result)y); } \
    BE_INLINE Result greater(X x, Y y) { return __builtin_elementwise_max((Result)x, (Result)y); }
#define BE_INTEGER(T) \
    BE_EXTREMES(min, max, T, T, T) BE_EXTREMES(min, max, unsigned T, unsigned T, unsigned T) \
    BE_EXTREMES(min, max, unsigned T, T, unsigned T) \
    BE_EXTREMES(min, max, unsigned T, unsigned T, T) \
    BE_INLINE T abs(T x) { return __builtin_elementwise_abs(x); }
BE_INTEGER(int) BE_INTEGER(long) BE_INTEGER(long long)
BE_EXTREMES(umin, umax, unsigned, unsigned, unsigned)
BE_EXTREMES(llmin, llmax, long long, long long, long long)
BE_EXTREMES(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
BE_INLINE long labs(long x) { return abs(x); }
BE_INLINE long long llabs(long long x) { return abs(x); }
#undef BE_INTEGER
#undef BE_EXTREMES
// clang-format on
