// Moves, conversions, comparisons and choices.
#include "src/simulator/address.h"
#include "src/simulator/arithmetic/arithmetic.h"

#include <math.h>

void be_sim_compute(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    if (!(op->flags & HALVES)) {
        op->compute(op, in, out);
        return;
    }
    uint64_t results[2][MOST_OUTPUTS] = {{0}};
    for (int half = 0; half < 2; half++) {
        uint64_t parts[MOST_INPUTS] = {0};
        for (int i = 0; i < op->inputs; i++)
            parts[i] = op->in[i].type == PRED
                           ? in[i]
                           : extend(op->from ? op->from : op->type, in[i] >> 16 * half);
        op->compute(op, parts, results[half]);
    }
    bool are_predicates = op->out[0].type == PRED;
    out[0] = are_predicates ? results[0][0] : (results[0][0] & 0xffff) | results[1][0] << 16;
    out[1] = results[1][0];
}

void be_sim_move(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, in[0]);
}

void be_sim_pack(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = 0;
    for (int i = 0; i < op->inputs; i++)
        out[0] |= in[i] << i * bits_of(op->in[i].type);
}

void be_sim_unpack(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    for (int i = 0; i < op->outputs; i++)
        out[i] = in[0] >> i * bits_of(op->out[i].type);
}

void be_sim_shared_to_generic(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = widen_shared(extend(op->type, in[0]));
}

static double round_to_integer(double value, sim_rounding rounding)
{
    return rounding == TO_ZERO    ? trunc(value)
           : rounding == DOWNWARD ? floor(value)
           : rounding == UPWARD   ? ceil(value)
                                  : nearbyint(value);
}

static uint64_t largest_of(sim_type type)
{
    return low_bits(bits_of(type) - is_signed(type));
}

static uint64_t smallest_of(sim_type type)
{
    return is_signed(type) ? ~largest_of(type) : 0;
}

// What does not fit gives the nearest integer that does. A NaN gives 0, or the top bit alone if
// either type has 64 bits.
static uint64_t float_to_integer(const sim_instruction *op, double value)
{
    if (isnan(value))
        return op->from == F64 || bits_of(op->type) == 64 ? sign_bit(op->type) : 0;
    if (value >= (double)largest_of(op->type))
        return largest_of(op->type);
    if (value <= (double)(int64_t)smallest_of(op->type))
        return smallest_of(op->type);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t convert_integer(const sim_instruction *op, uint64_t value)
{
    bool is_negative = is_signed(op->from) && (int64_t)value < 0;
    if (is_float(op->type)) {
        uint64_t magnitude = is_negative ? -value : value;
        if (op->flags & SAT)
            return be_sim_round(op->type, false, !is_negative && magnitude, 0, op->rounding);
        return be_sim_round(op->type, is_negative, magnitude, 0, op->rounding);
    }
    if (!(op->flags & SAT))
        return value;
    if (is_negative)
        return (int64_t)value < (int64_t)smallest_of(op->type) ? smallest_of(op->type) : value;
    return value > largest_of(op->type) ? largest_of(op->type) : value;
}

// In a conversion, .ftz applies to f32 alone.
static uint32_t flags_for(const sim_instruction *op, sim_type type)
{
    return type == F32 ? op->flags : op->flags & ~(uint32_t)FTZ;
}

void be_sim_convert(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    if (!is_float(op->from)) {
        out[0] = convert_integer(op, in[0]);
        return;
    }
    double value = be_sim_to_double(op->from, in[0], flags_for(op, op->from));
    if (op->flags & TO_INTEGER)
        value = round_to_integer(value, op->rounding);
    out[0] = is_float(op->type)
                 ? be_sim_from_double(op->type, value, op->rounding, flags_for(op, op->type))
                 : float_to_integer(op, value);
}

// Two floats to two halves. The first goes on top.
void be_sim_convert_pair(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t high = 0;
    be_sim_convert(op, &in[0], &high);
    be_sim_convert(op, &in[1], out);
    out[0] |= high << 16;
}

static bool holds(const sim_instruction *op, sim_type type, const uint64_t *in)
{
    int outcome = 0;
    if (is_float(type)) {
        double a = be_sim_to_double(type, in[0], op->flags);
        double b = be_sim_to_double(type, in[1], op->flags);
        outcome = a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED;
    } else {
        bool is_less = is_signed(type) ? (int64_t)in[0] < (int64_t)in[1] : in[0] < in[1];
        outcome = in[0] == in[1] ? EQUAL : is_less ? LESS : GREATER;
    }
    // .lo and .hi, which elsewhere choose half of a product, here mean lower and higher.
    return outcome & (op->flags & LOW ? LESS : op->flags & HIGH ? GREATER : op->relation);
}

static bool combine(sim_mode mode, bool a, bool b)
{
    return mode == MODE_AND ? a && b : mode == MODE_OR ? a || b : mode == MODE_XOR ? a != b : a;
}

void be_sim_set_predicate(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    bool is_true = holds(op, op->type, in);
    out[0] = combine(op->mode, is_true, in[2]);
    out[1] = combine(op->mode, !is_true, in[2]);
}

void be_sim_set(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    uint64_t yes =
        is_float(op->type) ? be_sim_round(op->type, false, 1, 0, TO_NEAREST) : UINT64_MAX;
    out[0] = combine(op->mode, holds(op, op->from, in), in[2]) ? yes : 0;
}

void be_sim_select(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    out[0] = extend(op->type, in[2] ? in[0] : in[1]);
}

void be_sim_select_by_sign(const sim_instruction *op, const uint64_t *in, uint64_t *out)
{
    bool takes_first =
        op->from == F32 ? be_sim_to_double(F32, in[2], op->flags) >= 0 : (int64_t)in[2] >= 0;
    out[0] = takes_first ? in[0] : in[1];
}
