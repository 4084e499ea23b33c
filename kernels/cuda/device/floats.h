// Floating-point intrinsics: arithmetic and conversions with a chosen rounding, and the fast,
// approximate functions.
#pragma once

#include "keywords.h"

// clang-format off
// To nearest, toward zero, up and down: CUDA's suffix, and PTX's.
#define BE_EACH_ROUNDING(DEFINE) \
    DEFINE(rn, ".rn") DEFINE(rz, ".rz") DEFINE(ru, ".rp") DEFINE(rd, ".rm")

// An instruction that names its rounding is never fused with its neighbour.
#define BE_ONE(T, kind, name, instruction) \
    BE_PTX(T, kind, name, (T x), instruction " %0, %1", kind(x))
#define BE_TWO(T, kind, name, instruction) \
    BE_PTX(T, kind, name, (T x, T y), instruction " %0, %1, %2", kind(x), kind(y))
#define BE_THREE(T, kind, name, instruction) \
    BE_PTX(T, kind, name, (T x, T y, T z), instruction " %0, %1, %2, %3", kind(x), kind(y), kind(z))
#define BE_ARITHMETIC(r, mode) \
    BE_TWO(float, "f", __fadd_##r, "add" mode ".f32") \
    BE_TWO(float, "f", __fsub_##r, "sub" mode ".f32") \
    BE_TWO(float, "f", __fmul_##r, "mul" mode ".f32") \
    BE_TWO(float, "f", __fdiv_##r, "div" mode ".f32") \
    BE_ONE(float, "f", __frcp_##r, "rcp" mode ".f32") \
    BE_ONE(float, "f", __fsqrt_##r, "sqrt" mode ".f32") \
    BE_THREE(float, "f", __fmaf_##r, "fma" mode ".f32") \
    BE_THREE(float, "f", __fmaf_ieee_##r, "fma" mode ".f32") \
    BE_TWO(double, "d", __dadd_##r, "add" mode ".f64") \
    BE_TWO(double, "d", __dsub_##r, "sub" mode ".f64") \
    BE_TWO(double, "d", __dmul_##r, "mul" mode ".f64") \
    BE_TWO(double, "d", __ddiv_##r, "div" mode ".f64") \
    BE_ONE(double, "d", __drcp_##r, "rcp" mode ".f64") \
    BE_ONE(double, "d", __dsqrt_##r, "sqrt" mode ".f64") \
    BE_THREE(double, "d", __fma_##r, "fma" mode ".f64")
BE_EACH_ROUNDING(BE_ARITHMETIC)
#undef BE_ARITHMETIC

#define BE_CONVERT(name, To, to_kind, From, from_kind, how) \
    BE_PTX(To, to_kind, name, (From x), "cvt" how " %0, %1", from_kind(x))
#define BE_CONVERT_INTEGER(r, mode, name, T, kind, type) \
    BE_CONVERT(__float2##name##_##r, T, kind, float, "f", mode "i" type ".f32") \
    BE_CONVERT(__double2##name##_##r, T, kind, double, "d", mode "i" type ".f64") \
    BE_CONVERT(__##name##2float_##r, float, "f", T, kind, mode ".f32" type)
#define BE_CONVERSIONS(r, mode) \
    BE_CONVERT_INTEGER(r, mode, int, int, "r", ".s32") \
    BE_CONVERT_INTEGER(r, mode, uint, unsigned, "r", ".u32") \
    BE_CONVERT_INTEGER(r, mode, ll, long long, "l", ".s64") \
    BE_CONVERT_INTEGER(r, mode, ull, unsigned long long, "l", ".u64") \
    BE_CONVERT(__ll2double_##r, double, "d", long long, "l", mode ".f64.s64") \
    BE_CONVERT(__ull2double_##r, double, "d", unsigned long long, "l", mode ".f64.u64") \
    BE_CONVERT(__double2float_##r, float, "f", double, "d", mode ".f32.f64")
BE_EACH_ROUNDING(BE_CONVERSIONS)
#undef BE_CONVERSIONS
#undef BE_CONVERT_INTEGER
BE_INLINE double __int2double_rn(int x) { return x; }
BE_INLINE double __uint2double_rn(unsigned x) { return x; }

BE_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
BE_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
BE_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
BE_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
BE_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
BE_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
BE_INLINE int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
BE_INLINE int __double2loint(double x) { return (int)__double_as_longlong(x); }
BE_INLINE double __hiloint2double(int high, int low)
{ return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low); }

BE_ONE(float, "f", __saturatef, "cvt.sat.f32.f32")
BE_TWO(float, "f", __fdividef, "div.approx.f32")
BE_ONE(float, "f", __sinf, "sin.approx.f32")
BE_ONE(float, "f", __cosf, "cos.approx.f32")
BE_ONE(float, "f", __tanhf, "tanh.approx.f32")
BE_ONE(float, "f", __log2f, "lg2.approx.f32")
BE_ONE(float, "f", __be_fast_exp2, "ex2.approx.f32")
BE_INLINE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
BE_INLINE void __sincosf(float x, float *sine, float *cosine)
{ *sine = __sinf(x), *cosine = __cosf(x); }
BE_INLINE float __logf(float x) { return __log2f(x) * 0.693147181f; }
BE_INLINE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
BE_INLINE float __expf(float x) { return __be_fast_exp2(x * 1.44269504f); }
BE_INLINE float __exp10f(float x) { return __be_fast_exp2(x * 3.32192809f); }
BE_INLINE float __powf(float x, float y) { return __be_fast_exp2(y * __log2f(x)); }
__device__ float __frsqrt_rn(float x) __asm__("__be_rsqrtf");
// clang-format on
