// Integer arithmetic. An instruction with .cc has the carry as its second output, and addc, subc
// and madc have it as their last input. An input that an instruction lacks is 0.
#include "src/simulator/arithmetic/arithmetic.h"

typedef unsigned __int128 twice_as_wide;

static uint64_t saturate(const sim_instruction *op, uint64_t value)
{
    int64_t number = (int64_t)value;
    if (!(op->flags & SAT))
        return value;
    return (uint64_t)(number > INT32_MAX ? INT32_MAX : number < INT32_MIN ? INT32_MIN : number);
}

static void add_with_carry(const sim_instruction *op, uint64_t a, uint64_t b, uint64_t carry,
                           uint64_t *out)
{
    uint64_t all = low_bits(bits_of(op->type));
    out[0] = saturate(op, a + b + carry);
    out[1] = (twice_as_wide)(a & all) + (b & all) + carry > all;
}

void be_sim_add(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    add_with_carry(op, in[0], in[1], in[2], out);
}

void be_sim_subtract(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t all = low_bits(bits_of(op->type));
    out[0] = saturate(op, in[0] - in[1] - in[2]);
    out[1] = (in[0] & all) < (twice_as_wide)(in[1] & all) + in[2];
}

static twice_as_wide widen(sim_type type, uint64_t value)
{
    return is_signed(type) ? (twice_as_wide)(int64_t)value : value;
}

// mul, mad and madc.
void be_sim_multiply(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    twice_as_wide product = widen(op->type, in[0]) * widen(op->type, in[1]);
    uint64_t part = (uint64_t)(op->flags & HIGH ? product >> bits_of(op->type) : product);
    add_with_carry(op, part, in[2], in[3], out);
}

static uint64_t field(uint64_t value, int first, int bits, bool has_sign)
{
    uint64_t sign = has_sign ? UINT64_C(1) << (bits - 1) : 0;
    return ((value >> first & low_bits(bits)) ^ sign) - sign;
}

// mul24 and mad24.
void be_sim_multiply_24(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    bool has_sign = is_signed(op->type);
    uint64_t product = field(in[0], 0, 24, has_sign) * field(in[1], 0, 24, has_sign);
    out[0] = saturate(op, field(product, op->flags & HIGH ? 16 : 0, 32, has_sign) + in[2]);
}

// PTX leaves the result of dividing by 0 open, but it must not stop the kernel.
void be_sim_divide(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    if (in[1] == 0)
        out[0] = UINT64_MAX;
    else if (!is_signed(op->type))
        out[0] = in[0] / in[1];
    else
        out[0] = (int64_t)in[1] == -1 ? -in[0] : (uint64_t)((int64_t)in[0] / (int64_t)in[1]);
}

void be_sim_remainder(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    be_sim_divide(op, in, out);
    if (in[1] != 0)
        out[0] = in[0] - out[0] * in[1];
}

void be_sim_absolute(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = in[0] & sign_bit(op->type) ? -in[0] : in[0];
}

void be_sim_negate(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, -in[0]);
}

static bool is_less(const sim_instruction *op, uint64_t a, uint64_t b)
{
    return is_signed(op->type) ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t rectify(const sim_instruction *op, uint64_t value)
{
    return (op->flags & RELU) && (int64_t)value < 0 ? 0 : value;
}

void be_sim_minimum(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = rectify(op, is_less(op, in[0], in[1]) ? in[0] : in[1]);
}

void be_sim_maximum(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = rectify(op, is_less(op, in[0], in[1]) ? in[1] : in[0]);
}

void be_sim_sum_of_difference(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = in[2] + (is_less(op, in[0], in[1]) ? in[1] - in[0] : in[0] - in[1]);
}

// dp4a, and dp2a, which is the one with .lo or .hi.
void be_sim_dot_product(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    int bits = op->flags & (LOW | HIGH) ? 16 : 8;
    int skipped = op->flags & HIGH ? 16 : 0;
    out[0] = in[2];
    for (int i = 0; i < 32 / bits; i++)
        out[0] += field(in[0], i * bits, bits, is_signed(op->type)) *
                  field(in[1], skipped + i * 8, 8, is_signed(op->from));
}

// The new value, from the old one and the operands. The fourth input is FTZ or 0.
void be_sim_atomic(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t old = in[0];
    uint64_t value = in[1];
    uint32_t flags = (uint32_t)in[3];
    switch (op->mode) {
    case MODE_AND:
        out[0] = old & value;
        break;
    case MODE_OR:
        out[0] = old | value;
        break;
    case MODE_XOR:
        out[0] = old ^ value;
        break;
    case MODE_MIN:
        be_sim_minimum(op, in, out);
        break;
    case MODE_MAX:
        be_sim_maximum(op, in, out);
        break;
    case MODE_INC:
        out[0] = old >= value ? 0 : old + 1;
        break;
    case MODE_DEC:
        out[0] = old == 0 || old > value ? value : old - 1;
        break;
    case MODE_EXCH:
        out[0] = value;
        break;
    case MODE_CAS:
        out[0] = old == value ? in[2] : old;
        break;
    default:
        out[0] = !is_float(op->type)
                     ? old + value
                     : be_sim_from_double(op->type,
                                          be_sim_to_double(op->type, old, flags) +
                                              be_sim_to_double(op->type, value, flags),
                                          TO_NEAREST, flags);
    }
}
