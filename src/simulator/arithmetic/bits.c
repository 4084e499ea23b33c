// Logic, shifts and bit fields.
#include "src/simulator/arithmetic/arithmetic.h"

#define NOT_FOUND UINT32_MAX

void be_sim_and(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, in[0] & in[1]);
}

void be_sim_or(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, in[0] | in[1]);
}

void be_sim_xor(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, in[0] ^ in[1]);
}

void be_sim_not(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, ~in[0]);
}

void be_sim_logical_not(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, in[0]) == 0;
}

// lop3: the fourth input lists the result for each of the eight settings of three bits.
void be_sim_truth_table(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t result = 0;
    for (int row = 0; row < 8; row++)
        if (in[3] >> row & 1)
            result |= (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) &
                      (row & 1 ? in[2] : ~in[2]);
    out[0] = extend(op->type, result);
}

void be_sim_shift_left(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = in[1] < (uint64_t)bits_of(op->type) ? in[0] << in[1] : 0;
}

void be_sim_shift_right(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    if (is_signed(op->type))
        out[0] = (uint64_t)((int64_t)in[0] >> (in[1] < 63 ? in[1] : 63));
    else
        out[0] = in[1] < 64 ? in[0] >> in[1] : 0;
}

// A count of bits, which .clamp limits to 32 and .wrap takes modulo 32.
static int limited(const sim_instruction *op, uint64_t count)
{
    return (int)((op->flags & CLAMP) && count > 31 ? 32 : count & 31);
}

void be_sim_funnel_shift(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t both = in[1] << 32 | in[0];
    out[0] = op->flags & LEFT ? both << limited(op, in[2]) >> 32 : both >> limited(op, in[2]);
}

void be_sim_count_ones(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = (uint64_t)__builtin_popcountll(extend(op->type, in[0]));
}

static int length_of(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

void be_sim_count_zeros(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = (uint64_t)(bits_of(op->type) - length_of(in[0]));
}

// bfind: the highest bit that differs from the sign.
void be_sim_find_highest(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    int length = length_of(is_signed(op->type) && (int64_t)in[0] < 0 ? ~in[0] : in[0]);
    int found = op->flags & SHIFT_AMOUNT ? bits_of(op->type) - length : length - 1;
    out[0] = length ? (uint64_t)found : NOT_FOUND;
}

// fns: the nth bit that is set, counting up or down from a given one.
void be_sim_find_nth(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    int64_t nth = (int32_t)in[2];
    int64_t step = nth < 0 ? -1 : 1;
    int64_t remaining = nth * step;
    out[0] = NOT_FOUND;
    for (int64_t at = (int64_t)in[1]; at >= 0 && at < bits_of(op->type); at += step) {
        if ((in[0] >> at & 1) && --remaining <= 0)
            out[0] = (uint64_t)at;
        if (remaining <= 0)
            return;
    }
}

void be_sim_reverse(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = 0;
    for (int bit = 0; bit < bits_of(op->type); bit++)
        out[0] = out[0] << 1 | (in[0] >> bit & 1);
}

// bfe. A signed field is extended with its last bit, or with the value's sign if it runs past that.
void be_sim_extract(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    int bits = bits_of(op->type);
    int first = (int)(in[1] & 255);
    int length = (int)(in[2] & 255);
    int end = first + length < bits ? first + length : bits;
    uint64_t inside = low_bits(end > first ? end - first : 0);
    bool is_negative = is_signed(op->type) && length > 0 && (in[0] >> (end - 1) & 1);
    out[0] = (first < bits ? in[0] >> first & inside : 0) | (is_negative ? ~inside : 0);
}

void be_sim_insert(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    int first = (int)(in[2] & 255);
    out[0] = in[1];
    if (first < bits_of(op->type)) {
        uint64_t field = low_bits((int)(in[3] & 255)) << first;
        out[0] = (in[1] & ~field) | (in[0] << first & field);
    }
}

void be_sim_bit_mask(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = low_bits(limited(op, in[1])) << limited(op, in[0]);
}

// szext
void be_sim_extend_field(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t field = low_bits(limited(op, in[1]));
    uint64_t sign = is_signed(op->type) ? field ^ field >> 1 : 0;
    out[0] = ((in[0] & field) ^ sign) - sign;
}

// Which of the eight input bytes goes to a place. Adding 8 asks for copies of its sign instead.
static unsigned chosen_byte(sim_mode mode, unsigned selector, unsigned place)
{
    unsigned low = selector & 3;
    switch (mode) {
    case MODE_F4E:
        return low + place;
    case MODE_B4E:
        return (low - place) & 7;
    case MODE_RC8:
        return low;
    case MODE_ECL:
        return place > low ? place : low;
    case MODE_ECR:
        return place < low ? place : low;
    case MODE_RC16:
        return (low & 1) * 2 + (place & 1);
    default:
        return selector >> 4 * place & 15;
    }
}

void be_sim_permute(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t both = in[1] << 32 | in[0];
    out[0] = 0;
    for (unsigned place = 0; place < 4; place++) {
        unsigned chosen = chosen_byte(op->mode, (unsigned)in[2], place);
        uint64_t byte = both >> 8 * (chosen & 7) & 255;
        out[0] |= (chosen & 8 ? (byte >> 7) * 255 : byte) << 8 * place;
    }
}
