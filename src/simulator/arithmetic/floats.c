// Floating-point arithmetic.
//
// Each operation is done on doubles, and then rounded to the instruction's type. For a sum,
// product, quotient or root, a double is so much longer than a float that rounding twice gives the
// same result as rounding once. An approximate instruction gets the correctly rounded result,
// which lies within the error that a GPU is allowed.
#include "src/simulator/arithmetic/arithmetic.h"

#include <fenv.h>
#include <math.h>

static double input(const sim_instruction *op, uint64_t bits)
{
    return be_sim_to_double(op->type, bits, op->flags);
}

static uint64_t result(const sim_instruction *op, double value)
{
    return be_sim_from_double(op->type, value, op->rounding, op->flags);
}

typedef enum { SUM, PRODUCT, QUOTIENT, ROOT, FUSED } operation;

// `volatile` keeps the compiler from moving the work past the changes of the rounding mode.
static uint64_t calculate(const sim_instruction *op, operation which, volatile double a,
                          volatile double b, volatile double c)
{
    static const int modes[] = {
        [TO_ZERO] = FE_TOWARDZERO, [DOWNWARD] = FE_DOWNWARD, [UPWARD] = FE_UPWARD};
    if (op->rounding != TO_NEAREST)
        fesetround(modes[op->rounding]);
    volatile double value = which == SUM        ? a + b
                            : which == PRODUCT  ? a * b
                            : which == QUOTIENT ? a / b
                            : which == ROOT     ? sqrt(a)
                                                : fma(a, b, c);
    if (op->rounding != TO_NEAREST)
        fesetround(FE_TONEAREST);
    return result(op, value);
}

void be_sim_float_add(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = calculate(op, SUM, input(op, in[0]), input(op, in[1]), 0);
}

void be_sim_float_subtract(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = calculate(op, SUM, input(op, in[0]), -input(op, in[1]), 0);
}

void be_sim_float_multiply(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = calculate(op, PRODUCT, input(op, in[0]), input(op, in[1]), 0);
}

// An inexact sum gets an odd last bit, so that it cannot look like a tie when it is rounded again.
static double add_to_odd(double a, double b)
{
    double sum = a + b;
    double from_b = sum - a;
    double error = (a - (sum - from_b)) + (b - from_b);
    bool is_even = !(be_sim_from_double(F64, sum, TO_NEAREST, 0) & 1);
    return isfinite(sum) && error != 0 && is_even ? nextafter(sum, error * INFINITY) : sum;
}

void be_sim_fused(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    double a = input(op, in[0]);
    double b = input(op, in[1]);
    double c = input(op, in[2]);
    if (op->type == F64 || op->rounding != TO_NEAREST)
        out[0] = calculate(op, FUSED, a, b, c);
    else
        out[0] = result(op, add_to_odd(a * b, c)); // the product is exact
}

void be_sim_float_divide(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    double divisor = input(op, in[1]);
    // div.approx multiplies by the reciprocal, and takes that of a huge number for 0.
    if ((op->flags & APPROX) && fabs(divisor) > 0x1p126)
        divisor *= INFINITY;
    out[0] = calculate(op, QUOTIENT, input(op, in[0]), divisor, 0);
}

// The first guesses for doubles, rcp.approx.ftz and rsqrt.approx.ftz, use the top 32 bits alone.
static uint64_t coarse(const sim_instruction *op, uint64_t bits)
{
    return op->type == F64 && (op->flags & APPROX) && (op->flags & FTZ) ? bits >> 32 << 32 : bits;
}

void be_sim_reciprocal(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = coarse(op, calculate(op, QUOTIENT, 1, input(op, coarse(op, in[0])), 0));
}

void be_sim_reciprocal_root(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = coarse(op, result(op, 1 / sqrt(input(op, coarse(op, in[0])))));
}

void be_sim_root(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = calculate(op, ROOT, input(op, in[0]), 0, 0);
}

void be_sim_sine(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = result(op, sin(input(op, in[0])));
}

void be_sim_cosine(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = result(op, cos(input(op, in[0])));
}

void be_sim_log2(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = result(op, log2(input(op, in[0])));
}

void be_sim_exp2(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = result(op, exp2(input(op, in[0])));
}

void be_sim_tanh(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = result(op, tanh(input(op, in[0])));
}

static uint64_t flushed(const sim_instruction *op, uint64_t bits)
{
    return (op->flags & FTZ) && be_sim_is_subnormal(op->type, bits) ? bits & sign_bit(op->type)
                                                                    : bits;
}

void be_sim_float_absolute(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = flushed(op, in[0]) & ~sign_bit(op->type);
}

void be_sim_float_negate(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = flushed(op, in[0]) ^ sign_bit(op->type);
}

// The sign comes from the first operand: the other way round from C.
void be_sim_copy_sign(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = (in[0] & sign_bit(op->type)) | (in[1] & ~sign_bit(op->type));
}

// A number beats a NaN, and -0 is less than +0.
static uint64_t choose(const sim_instruction *op, const uint64_t *in, bool wants_less)
{
    double a = input(op, in[0]);
    double b = input(op, in[1]);
    if (op->flags & XORSIGN) {
        a = fabs(a);
        b = fabs(b);
    }
    if ((op->flags & KEEPS_NAN) && (isnan(a) || isnan(b)))
        return result(op, NAN);
    bool is_less = a < b || (a == b && signbit(a));
    double chosen = isnan(a) ? b : isnan(b) || is_less == wants_less ? a : b;
    bool is_flipped = (op->flags & XORSIGN) && ((in[0] ^ in[1]) & sign_bit(op->type));
    return result(op, is_flipped ? -chosen : chosen);
}

void be_sim_float_minimum(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = choose(op, in, true);
}

void be_sim_float_maximum(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = choose(op, in, false);
}

void be_sim_classify(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    double value = input(op, in[0]);
    bool is_subnormal = be_sim_is_subnormal(op->type, in[0]);
    out[0] = op->mode == MODE_FINITE       ? isfinite(value) != 0
             : op->mode == MODE_INFINITE   ? isinf(value) != 0
             : op->mode == MODE_NUMBER     ? !isnan(value)
             : op->mode == MODE_NOTANUMBER ? isnan(value) != 0
             : op->mode == MODE_NORMAL     ? isfinite(value) && !is_subnormal // 0 counts as normal
                                           : is_subnormal;
}
