// Each function is worked out in double precision, mostly by the host's maths library. Its float
// version rounds that answer, which leaves almost no trace of which library it was.
#ifndef _REENTRANT
#define _REENTRANT // for lgamma_r() on macOS
#endif
#include "src/simulator/maths.h"

#include "src/simulator/arithmetic/arithmetic.h"
#include "src/simulator/special_functions.h"
#include "src/support/error.h"

#include <limits.h>
#include <math.h>
#include <string.h>

static uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t float_bits(double value)
{
    float rounded = (float)value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits;
}

// lgamma() writes a global variable, and blocks may run on several threads.
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static double fraction(double x)
{
    int exponent;
    return frexp(x, &exponent);
}

static int exponent_of(double x)
{
    int exponent = 0;
    frexp(x, &exponent);
    return isfinite(x) ? exponent : 0;
}

static int quotient(double x, double y)
{
    int low_bits = 0;
    remquo(x, y, &low_bits);
    return low_bits % 8;
}

// clang-format off
// CUDA's name, and its value in terms of the arguments X, Y, Z and W, or I and J where they are ints.
#define REAL_FUNCTIONS(F) \
    F(acos, acos(X)) F(acosh, acosh(X)) F(asin, asin(X)) F(asinh, asinh(X)) \
    F(atan, atan(X)) F(atanh, atanh(X)) F(atan2, atan2(X, Y)) \
    F(cos, cos(X)) F(cosh, cosh(X)) F(cospi, be_cospi(X)) \
    F(sin, sin(X)) F(sinh, sinh(X)) F(sinpi, be_sinpi(X)) F(tan, tan(X)) F(tanh, tanh(X)) \
    F(exp, exp(X)) F(exp2, exp2(X)) F(exp10, pow(10, X)) F(expm1, expm1(X)) F(pow, pow(X, Y)) \
    F(log, log(X)) F(log2, log2(X)) F(log10, log10(X)) F(log1p, log1p(X)) F(logb, logb(X)) \
    F(cbrt, cbrt(X)) F(rcbrt, 1 / cbrt(X)) F(rsqrt, 1 / sqrt(X)) \
    F(hypot, hypot(X, Y)) F(rhypot, 1 / hypot(X, Y)) \
    F(norm3d, hypot(hypot(X, Y), Z)) F(rnorm3d, 1 / hypot(hypot(X, Y), Z)) \
    F(norm4d, hypot(hypot(X, Y), hypot(Z, W))) F(rnorm4d, 1 / hypot(hypot(X, Y), hypot(Z, W))) \
    F(erf, erf(X)) F(erfc, erfc(X)) F(erfcx, be_erfcx(X)) \
    F(erfinv, be_erfinv(X)) F(erfcinv, be_erfcinv(X)) \
    F(normcdf, be_normcdf(X)) F(normcdfinv, be_normcdfinv(X)) \
    F(lgamma, log_gamma(X)) F(tgamma, tgamma(X)) \
    F(j0, j0(X)) F(j1, j1(X)) F(jn, I < 0 ? NAN : jn(I, Y)) \
    F(y0, y0(X)) F(y1, y1(X)) F(yn, I < 0 ? NAN : yn(I, Y)) \
    F(cyl_bessel_i0, be_cyl_bessel_i0(X)) F(cyl_bessel_i1, be_cyl_bessel_i1(X)) \
    F(fmod, fmod(X, Y)) F(remainder, remainder(X, Y)) F(fdim, fdim(X, Y)) \
    F(ldexp, ldexp(X, J)) F(fraction, fraction(X))

#define INT_FUNCTIONS(F) \
    F(ilogb, X == 0 || isnan(X) ? INT_MIN : ilogb(X)) \
    F(exponent, exponent_of(X)) F(quotient, quotient(X, Y))

#define X READ(arguments[0])
#define Y READ(arguments[1])
#define Z READ(arguments[2])
#define W READ(arguments[3])
#define I ((int32_t)arguments[0])
#define J ((int32_t)arguments[1])
#define DEFINE(name, bits) static uint64_t name(const uint64_t *arguments) { return bits; }

#define READ(bits) be_sim_to_double(F64, bits, 0)
#define REAL_OF_DOUBLES(name, value) DEFINE(double_##name, double_bits(value))
#define INT_OF_DOUBLES(name, value) DEFINE(double_##name, (uint32_t)(value))
REAL_FUNCTIONS(REAL_OF_DOUBLES)
INT_FUNCTIONS(INT_OF_DOUBLES)
REAL_OF_DOUBLES(nextafter, nextafter(X, Y))
#undef READ

#define READ(bits) be_sim_to_double(F32, bits, 0)
#define REAL_OF_FLOATS(name, value) DEFINE(float_##name, float_bits(value))
#define INT_OF_FLOATS(name, value) DEFINE(float_##name, (uint32_t)(value))
REAL_FUNCTIONS(REAL_OF_FLOATS)
INT_FUNCTIONS(INT_OF_FLOATS)
REAL_OF_FLOATS(nextafter, nextafterf((float)X, (float)Y))

#define ENTRIES(name, value) {"__be_" #name, double_##name}, {"__be_" #name "f", float_##name},
static const struct {
    const char *name;
    be_sim_maths *function;
} functions[] = {REAL_FUNCTIONS(ENTRIES) INT_FUNCTIONS(ENTRIES) ENTRIES(nextafter, )};
// clang-format on

be_sim_maths *be_sim_find_maths(const char *name)
{
    for (size_t i = 0; i < BE_LENGTH(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].function;
    return NULL;
}
