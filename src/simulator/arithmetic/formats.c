// The floating-point formats, and rounding to them.
#include "src/simulator/arithmetic/arithmetic.h"

#include <math.h>
#include <string.h>

// A float is a sign bit, an exponent and a fraction. A tf32 is an f32 whose last 13 bits are 0.
static int fraction_bits(sim_type type)
{
    return type == F64 ? 52 : type == F16 ? 10 : type == BF16 ? 7 : 23;
}

static uint64_t infinity_of(sim_type type)
{
    return (sign_bit(type) - 1) & ~low_bits(fraction_bits(type));
}

// The exponent of the smallest subnormal number.
static int least_exponent(sim_type type)
{
    int bias = (int)(infinity_of(type) >> fraction_bits(type) >> 1);
    return 1 - bias - fraction_bits(type);
}

bool be_sim_is_subnormal(sim_type type, uint64_t bits)
{
    return !(bits & infinity_of(type)) && (bits & low_bits(fraction_bits(type)));
}

double be_sim_to_double(sim_type type, uint64_t bits, uint32_t flags)
{
    if ((flags & FTZ) && be_sim_is_subnormal(type, bits))
        bits &= sign_bit(type);
    if (type == F64) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type != F16) {
        uint32_t word = (uint32_t)(type == BF16 ? bits << 16 : bits);
        float value = 0;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction != 0 ? NAN : INFINITY)
                  : exponent     ? (1024 + fraction) * (1 << exponent) * 0x1p-25
                                 : fraction * 0x1p-24;
    return bits & sign_bit(F16) ? -size : size;
}

// Whether to add one to what is kept, given the first bit that is dropped and the rest.
static bool rounds_away(sim_rounding rounding, bool is_negative, bool is_odd, bool half, bool rest)
{
    switch (rounding) {
    case TO_NEAREST:
        return half && (rest || is_odd);
    case TIES_AWAY:
        return half;
    case TO_ZERO:
        return false;
    default:
        return (half || rest) && is_negative == (rounding == DOWNWARD);
    }
}

uint64_t be_sim_round(sim_type type, bool is_negative, uint64_t magnitude, int exponent,
                      sim_rounding rounding)
{
    uint64_t sign = is_negative ? sign_bit(type) : 0;
    if (magnitude == 0)
        return sign;
    int unused = type == TF32 ? 13 : 0;
    int precision = fraction_bits(type) - unused;
    int least = least_exponent(type) + unused;

    // `last` is the exponent of the last bit that is kept.
    int last = exponent + 63 - __builtin_clzll(magnitude) - precision;
    last = last < least ? least : last;
    int dropped = last - exponent;
    uint64_t kept = dropped <= 0 ? magnitude << -dropped : dropped < 64 ? magnitude >> dropped : 0;
    if (dropped > 0) {
        bool half = dropped <= 64 && (magnitude >> (dropped - 1) & 1);
        bool rest = magnitude & low_bits(dropped - 1);
        kept += rounds_away(rounding, is_negative, kept & 1, half, rest);
    }

    // The leading bit of a normal number, and any carry out of it, add to the exponent's field.
    uint64_t bits = (((uint64_t)(last - least) << precision) + kept) << unused;
    if (bits >= infinity_of(type))
        bits = infinity_of(type) -
               (rounds_away(rounding, is_negative, true, true, true) ? 0 : 1U << unused);
    return sign | bits;
}

static uint64_t round_double(sim_type type, double value, sim_rounding rounding)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (type == F64)
        return bits;
    bool is_negative = bits >> 63;
    if (isinf(value))
        return (is_negative ? sign_bit(type) : 0) | infinity_of(type);
    int field = (int)(bits >> 52 & 2047);
    uint64_t magnitude = (bits & low_bits(52)) | (uint64_t)(field != 0) << 52;
    return be_sim_round(type, is_negative, magnitude, (field ? field : 1) - 1075, rounding);
}

uint64_t be_sim_from_double(sim_type type, double value, sim_rounding rounding, uint32_t flags)
{
    if (flags & SAT)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    if ((flags & RELU) && value <= 0)
        value = 0;
    if (isnan(value) && type != F64) // only a double keeps the bits that tell NaNs apart
        return sign_bit(type) - 1;
    uint64_t bits = round_double(type, value, rounding);
    if ((flags & SATFINITE) && (bits & ~sign_bit(type)) == infinity_of(type))
        bits -= type == TF32 ? 1 << 13 : 1;
    return (flags & FTZ) && be_sim_is_subnormal(type, bits) ? bits & sign_bit(type) : bits;
}
