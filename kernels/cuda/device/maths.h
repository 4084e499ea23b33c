// The maths library. Each function comes as sin(double), sinf(float) and sin(float).
#pragma once

#include "floats.h"
#include "integers.h"

// clang-format off
// A function that is no single instruction is a call of __be_NAME, which src/simulator/maths.c
// answers. `parameters` is a macro, which makes the list for one precision.
#define BE_SUPPLIED_AS(name, symbol, Double, Float, parameters) \
    __device__ __attribute__((const)) Double name parameters(double) __asm__("__be_" symbol); \
    __device__ __attribute__((const)) Float name parameters(float) __asm__("__be_" symbol "f"); \
    __device__ __attribute__((const)) Float name##f parameters(float) __asm__("__be_" symbol "f");
#define BE_SUPPLIED(name, parameters) BE_SUPPLIED_AS(name, #name, double, float, parameters)
#define BE_X(T) (T)
#define BE_XY(T) (T, T)
#define BE_XYZ(T) (T, T, T)
#define BE_XYZW(T) (T, T, T, T)
#define BE_NX(T) (int, T)
#define BE_XN(T) (T, int)

// Those that C has too, for other headers to go through.
#define BE_SUPPLIED_OF_ONE(F) \
    F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atanh) F(cbrt) F(cos) F(cosh) F(erf) F(erfc) \
    F(exp) F(exp2) F(expm1) F(lgamma) F(log) F(log10) F(log1p) F(log2) F(logb) F(sin) F(sinh) \
    F(tan) F(tanh) F(tgamma)
#define BE_SUPPLIED_OF_TWO(F) F(atan2) F(fdim) F(fmod) F(hypot) F(nextafter) F(pow) F(remainder)
#define BE_NATIVE_OF_ONE(F) F(ceil) F(fabs) F(floor) F(nearbyint) F(rint) F(sqrt) F(trunc)
#define BE_NATIVE_OF_TWO(F) F(copysign) F(fmax) F(fmin)

#define BE_OF_ONE(name) BE_SUPPLIED(name, BE_X)
#define BE_OF_TWO(name) BE_SUPPLIED(name, BE_XY)
BE_SUPPLIED_OF_ONE(BE_OF_ONE)
BE_SUPPLIED_OF_TWO(BE_OF_TWO)
BE_OF_ONE(cospi) BE_OF_ONE(sinpi) BE_OF_ONE(exp10) BE_OF_ONE(rcbrt) BE_OF_TWO(rhypot)
BE_OF_ONE(erfcinv) BE_OF_ONE(erfcx) BE_OF_ONE(erfinv) BE_OF_ONE(normcdf) BE_OF_ONE(normcdfinv)
BE_OF_ONE(j0) BE_OF_ONE(j1) BE_OF_ONE(y0) BE_OF_ONE(y1) BE_SUPPLIED(jn, BE_NX)
BE_SUPPLIED(yn, BE_NX) BE_OF_ONE(cyl_bessel_i0) BE_OF_ONE(cyl_bessel_i1)
BE_SUPPLIED(norm3d, BE_XYZ) BE_SUPPLIED(rnorm3d, BE_XYZ)
BE_SUPPLIED(norm4d, BE_XYZW) BE_SUPPLIED(rnorm4d, BE_XYZW)
BE_SUPPLIED(ldexp, BE_XN) BE_SUPPLIED_AS(scalbn, "ldexp", double, float, BE_XN)
BE_SUPPLIED_AS(ilogb, "ilogb", int, int, BE_X)
// The simulator's functions take no pointers, so one with two results is two of them.
BE_SUPPLIED_AS(__be_fraction_of, "fraction", double, float, BE_X)
BE_SUPPLIED_AS(__be_exponent_of, "exponent", int, int, BE_X)
BE_SUPPLIED_AS(__be_quotient_of, "quotient", int, int, BE_XY)
#undef BE_OF_ONE
#undef BE_OF_TWO

__device__ __attribute__((const)) double rsqrt(double) __asm__("__be_rsqrt");
BE_ONE(float, "f", rsqrtf, "rsqrt.approx.f32")
BE_INLINE float rsqrt(float x) { return rsqrtf(x); }

#define BE_OF_ONE(name) \
    BE_INLINE double name(double x) { return __builtin_##name(x); } \
    BE_INLINE float name(float x) { return __builtin_##name##f(x); } \
    BE_INLINE float name##f(float x) { return __builtin_##name##f(x); }
#define BE_OF_TWO(name) \
    BE_INLINE double name(double x, double y) { return __builtin_##name(x, y); } \
    BE_INLINE float name(float x, float y) { return __builtin_##name##f(x, y); } \
    BE_INLINE float name##f(float x, float y) { return __builtin_##name##f(x, y); }
BE_NATIVE_OF_ONE(BE_OF_ONE)
BE_NATIVE_OF_TWO(BE_OF_TWO)
#undef BE_OF_ONE
#undef BE_OF_TWO
BE_INLINE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
BE_INLINE float fma(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
BE_INLINE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
BE_INLINE float fdividef(float x, float y) { return x / y; }
BE_INLINE double nan(const char *) { return __builtin_nan(""); }
BE_INLINE float nanf(const char *) { return __builtin_nanf(""); }

// Those that are made of others. `f` is the suffix of their names, or nothing.
#define BE_COMPOSED(T, f) \
    BE_INLINE T round##f(T x) \
    { T whole = trunc(x); return fabs(x - whole) >= (T)0.5 ? whole + copysign((T)1, x) : whole; } \
    BE_INLINE long long llrint##f(T x) { return __##T##2ll_rn(x); } \
    BE_INLINE long long llround##f(T x) { return __##T##2ll_rz(round##f(x)); } \
    BE_INLINE long lrint##f(T x) { return llrint##f(x); } \
    BE_INLINE long lround##f(T x) { return llround##f(x); } \
    BE_INLINE T scalbln##f(T x, long n) { return ldexp(x, (int)max(-9999L, min(n, 9999L))); } \
    BE_INLINE T frexp##f(T x, int *exponent) \
    { *exponent = __be_exponent_of(x); return __be_fraction_of(x); } \
    BE_INLINE T modf##f(T x, T *whole) \
    { *whole = trunc(x); return copysign(__builtin_isinf(x) ? 0 : x - trunc(x), x); } \
    BE_INLINE T remquo##f(T x, T y, int *quotient) \
    { *quotient = __be_quotient_of(x, y); return remainder(x, y); } \
    BE_INLINE void sincos##f(T x, T *sine, T *cosine) { *sine = sin(x), *cosine = cos(x); } \
    BE_INLINE void sincospi##f(T x, T *sine, T *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
BE_COMPOSED(double, ) BE_COMPOSED(float, ) BE_COMPOSED(float, f)
#undef BE_COMPOSED

#define BE_LENGTHS(T, f) \
    BE_INLINE T norm##f(int count, const T *x) \
    { \
        double length = 0; \
        for (int i = 0; i < count; i++) \
            length = hypot(length, (double)x[i]); \
        return (T)length; \
    } \
    BE_INLINE T rnorm##f(int count, const T *x) { return 1 / norm##f(count, x); }
BE_LENGTHS(double, ) BE_LENGTHS(float, f)
#undef BE_LENGTHS

#define BE_OVERLOADS(T) \
    BE_INLINE T abs(T x) { return fabs(x); } \
    BE_INLINE bool isnan(T x) { return __builtin_isnan(x); } \
    BE_INLINE bool isinf(T x) { return __builtin_isinf(x); } \
    BE_INLINE bool isfinite(T x) { return __builtin_isfinite(x); } \
    BE_INLINE bool signbit(T x) { return __builtin_signbit(x); } \
    BE_INLINE T pow(T x, int n) { return (T)pow((double)x, (double)n); }
BE_OVERLOADS(float) BE_OVERLOADS(double)
#undef BE_OVERLOADS

#define BE_EXTREMES(Result, X, Y) \
    BE_INLINE Result min(X x, Y y) { return fmin((Result)x, (Result)y); } \
    BE_INLINE Result max(X x, Y y) { return fmax((Result)x, (Result)y); }
BE_EXTREMES(float, float, float) BE_EXTREMES(double, double, double)
BE_EXTREMES(double, float, double) BE_EXTREMES(double, double, float)
#undef BE_EXTREMES
    // clang-format on
