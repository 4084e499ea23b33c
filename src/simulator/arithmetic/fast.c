// The common instructions again, as loops over a whole warp that the compiler turns into vector
// code. They give the same results as the general functions. They also run on idle lanes, which
// hold any bits at all, so none may trap or be undefined in C.
#include "src/simulator/address.h"
#include "src/simulator/arithmetic/arithmetic.h"
#include "src/support/error.h"

#include <math.h>
#include <string.h>

// A GPU has one NaN for floats.
static inline uint32_t tidy(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? INT32_MAX : bits;
}

// The quotient of two 32-bit numbers is never so near an integer that a double rounds it to one.
static inline uint32_t signed_quotient(int32_t a, int32_t b)
{
    return b == 0 ? UINT32_MAX : b == -1 ? -(uint32_t)a : (uint32_t)(int32_t)((double)a / b);
}

static inline uint32_t unsigned_quotient(uint32_t a, uint32_t b)
{
    return b == 0 ? UINT32_MAX : (uint32_t)((double)a / b);
}

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // a few of them have no vector form
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define A(type) a->type[lane]
#define B(type) b->type[lane]
#define C(type) c->type[lane]

// clang-format off
// A name, the spellings that it serves, the type of its result, and the result in one lane.
#define ARITHMETIC(X) \
    X(move_32, "mov.b32 mov.u32 mov.s32 mov.f32 mov.b16 mov.u16 mov.s16", u32, A(u32)) \
    X(move_64, "mov.b64 mov.u64 mov.s64 mov.f64 cvta.global.u64 cvta.to.global.u64 " \
               "cvta.local.u64 cvta.to.local.u64 cvta.const.u64 cvta.to.shared.u64", u64, A(u64)) \
    X(widen, "cvta.shared.u64", u64, widen_shared(A(u64))) \
    X(add_32, "add.s32 add.u32", u32, A(u32) + B(u32)) \
    X(add_64, "add.s64 add.u64", u64, A(u64) + B(u64)) \
    X(sub_32, "sub.s32 sub.u32", u32, A(u32) - B(u32)) \
    X(sub_64, "sub.s64 sub.u64", u64, A(u64) - B(u64)) \
    X(neg_32, "neg.s32", u32, -A(u32)) \
    X(neg_64, "neg.s64", u64, -A(u64)) \
    X(mul_32, "mul.lo.s32 mul.lo.u32", u32, A(u32) * B(u32)) \
    X(mul_64, "mul.lo.s64 mul.lo.u64", u64, A(u64) * B(u64)) \
    X(mad_32, "mad.lo.s32 mad.lo.u32", u32, A(u32) * B(u32) + C(u32)) \
    X(mad_64, "mad.lo.s64 mad.lo.u64", u64, A(u64) * B(u64) + C(u64)) \
    X(mul_high, "mul.hi.u32", u32, (uint32_t)((uint64_t)A(u32) * B(u32) >> 32)) \
    X(mul_high_signed, "mul.hi.s32", s32, (int32_t)((int64_t)A(s32) * B(s32) >> 32)) \
    X(mul_wide, "mul.wide.u32", u64, (uint64_t)A(u32) * B(u32)) \
    X(mul_wide_signed, "mul.wide.s32", s64, (int64_t)A(s32) * B(s32)) \
    X(div_s32, "div.s32", u32, signed_quotient(A(s32), B(s32))) \
    X(div_u32, "div.u32", u32, unsigned_quotient(A(u32), B(u32))) \
    X(rem_s32, "rem.s32", u32, \
      B(u32) ? A(u32) - signed_quotient(A(s32), B(s32)) * B(u32) : UINT32_MAX) \
    X(rem_u32, "rem.u32", u32, \
      B(u32) ? A(u32) - unsigned_quotient(A(u32), B(u32)) * B(u32) : UINT32_MAX) \
    X(min_s32, "min.s32", s32, A(s32) < B(s32) ? A(s32) : B(s32)) \
    X(max_s32, "max.s32", s32, A(s32) > B(s32) ? A(s32) : B(s32)) \
    X(min_u32, "min.u32", u32, A(u32) < B(u32) ? A(u32) : B(u32)) \
    X(max_u32, "max.u32", u32, A(u32) > B(u32) ? A(u32) : B(u32)) \
    X(min_u64, "min.u64", u64, A(u64) < B(u64) ? A(u64) : B(u64)) \
    X(and_32, "and.b32 and.b16", u32, A(u32) & B(u32)) \
    X(and_64, "and.b64", u64, A(u64) & B(u64)) \
    X(or_32, "or.b32 or.b16", u32, A(u32) | B(u32)) \
    X(or_64, "or.b64", u64, A(u64) | B(u64)) \
    X(xor_32, "xor.b32 xor.b16", u32, A(u32) ^ B(u32)) \
    X(xor_64, "xor.b64", u64, A(u64) ^ B(u64)) \
    X(not_32, "not.b32", u32, ~A(u32)) \
    X(not_64, "not.b64", u64, ~A(u64)) \
    X(shl_32, "shl.b32", u32, A(u32) << (B(u32) & 31) & -(uint32_t)(B(u32) < 32)) \
    X(shl_64, "shl.b64", u64, A(u64) << (uint64_t)(B(u32) & 63) & -(uint64_t)(B(u32) < 64)) \
    X(shr_32, "shr.u32 shr.b32", u32, A(u32) >> (B(u32) & 31) & -(uint32_t)(B(u32) < 32)) \
    X(shr_64, "shr.u64 shr.b64", u64, \
      A(u64) >> (uint64_t)(B(u32) & 63) & -(uint64_t)(B(u32) < 64)) \
    X(shr_s32, "shr.s32", s32, A(s32) >> (B(u32) < 31 ? B(u32) : 31)) \
    X(shr_s64, "shr.s64", s64, A(s64) >> (B(u32) < 63 ? B(u32) : 63)) \
    X(select_32, "selp.b32 selp.u32 selp.s32 selp.f32 selp.b16 selp.u16", u32, \
      B(u32) ^ ((A(u32) ^ B(u32)) & -(uint32_t)((c->predicate & LANE_BIT[lane]) != 0))) \
    X(select_64, "selp.b64 selp.u64 selp.s64 selp.f64", u64, \
      B(u64) ^ ((A(u64) ^ B(u64)) & -(uint64_t)((c->predicate & LANE_BIT[lane]) != 0))) \
    X(u64_from_u32, "cvt.u64.u32 cvt.s64.u32", u64, A(u32)) \
    X(s64_from_s32, "cvt.s64.s32 cvt.u64.s32", s64, A(s32)) \
    X(u32_from_u64, "cvt.u32.u64 cvt.s32.s64", u32, (uint32_t)A(u64)) \
    X(f32_from_s32, "cvt.f32.s32", f32, (float)A(s32)) \
    X(f32_from_u32, "cvt.f32.u32", f32, (float)A(u32)) \
    X(f32_from_f64, "cvt.f32.f64", u32, tidy((float)A(f64))) \
    X(f64_from_s32, "cvt.f64.s32", f64, A(s32)) \
    X(f64_from_u32, "cvt.f64.u32", f64, A(u32)) \
    X(f64_from_u64, "cvt.f64.u64", f64, (double)A(u64)) \
    X(f64_from_f32, "cvt.f64.f32", f64, A(f32)) \
    X(add_f32, "add.f32", u32, tidy(A(f32) + B(f32))) \
    X(sub_f32, "sub.f32", u32, tidy(A(f32) - B(f32))) \
    X(mul_f32, "mul.f32", u32, tidy(A(f32) * B(f32))) \
    X(div_f32, "div.f32", u32, tidy(A(f32) / B(f32))) \
    X(fma_f32, "fma.f32", u32, tidy(fmaf(A(f32), B(f32), C(f32)))) \
    X(sqrt_f32, "sqrt.f32", u32, tidy(sqrtf(A(f32)))) \
    X(neg_f32, "neg.f32", f32, -A(f32)) \
    X(abs_f32, "abs.f32", f32, fabsf(A(f32))) \
    X(add_f64, "add.f64", f64, A(f64) + B(f64)) \
    X(sub_f64, "sub.f64", f64, A(f64) - B(f64)) \
    X(mul_f64, "mul.f64", f64, A(f64) * B(f64)) \
    X(div_f64, "div.f64", f64, A(f64) / B(f64)) \
    X(fma_f64, "fma.f64", f64, fma(A(f64), B(f64), C(f64))) \
    X(sqrt_f64, "sqrt.f64", f64, sqrt(A(f64))) \
    X(neg_f64, "neg.f64", f64, -A(f64)) \
    X(abs_f64, "abs.f64", f64, fabs(A(f64)))

#define ORDERINGS(X, type) \
    X(lt_##type, "setp.lt." #type, A(type) < B(type)) \
    X(le_##type, "setp.le." #type, A(type) <= B(type)) \
    X(gt_##type, "setp.gt." #type, A(type) > B(type)) \
    X(ge_##type, "setp.ge." #type, A(type) >= B(type))

#define FLOAT_COMPARISONS(X, type) \
    ORDERINGS(X, type) \
    X(eq_##type, "setp.eq." #type, A(type) == B(type)) \
    X(neu_##type, "setp.neu." #type, A(type) != B(type)) \
    X(ltu_##type, "setp.ltu." #type, !(A(type) >= B(type))) \
    X(leu_##type, "setp.leu." #type, !(A(type) > B(type))) \
    X(gtu_##type, "setp.gtu." #type, !(A(type) <= B(type))) \
    X(geu_##type, "setp.geu." #type, !(A(type) < B(type)))

#define COMPARISONS(X) \
    X(eq_32, "setp.eq.s32 setp.eq.u32 setp.eq.b32", A(u32) == B(u32)) \
    X(ne_32, "setp.ne.s32 setp.ne.u32 setp.ne.b32", A(u32) != B(u32)) \
    X(eq_64, "setp.eq.s64 setp.eq.u64 setp.eq.b64", A(u64) == B(u64)) \
    X(ne_64, "setp.ne.s64 setp.ne.u64 setp.ne.b64", A(u64) != B(u64)) \
    X(eq_16, "setp.eq.s16 setp.eq.u16 setp.eq.b16", ((A(u32) ^ B(u32)) & 0xffff) == 0) \
    X(ne_16, "setp.ne.s16 setp.ne.u16 setp.ne.b16", ((A(u32) ^ B(u32)) & 0xffff) != 0) \
    ORDERINGS(X, s32) ORDERINGS(X, u32) ORDERINGS(X, s64) ORDERINGS(X, u64) \
    FLOAT_COMPARISONS(X, f32) FLOAT_COMPARISONS(X, f64)

#define LOGIC(X) \
    X(move_predicate, "mov.pred", a->predicate) \
    X(not_predicate, "not.pred", ~a->predicate) \
    X(and_predicates, "and.pred", a->predicate & b->predicate) \
    X(or_predicates, "or.pred", a->predicate | b->predicate) \
    X(xor_predicates, "xor.pred", a->predicate ^ b->predicate)

#define FUNCTION(name) \
    static void name(sim_cell *to, const sim_cell *a, __attribute__((unused)) const sim_cell *b, \
                     __attribute__((unused)) const sim_cell *c)

// `to` may be an input, but then they are of one width, so no lane disturbs another.
#define DEFINE_ARITHMETIC(name, spellings, type, value) \
    FUNCTION(name) \
    { \
        INDEPENDENT EVERY_LANE (lane) \
            to->type[lane] = (value); \
    }

#define DEFINE_COMPARISON(name, spellings, condition) \
    FUNCTION(name) \
    { \
        uint32_t lanes = 0; \
        EVERY_LANE (lane) \
            lanes |= lane_if(lane, (condition)); \
        to->predicate = lanes; \
    }

#define DEFINE_LOGIC(name, spellings, lanes) \
    FUNCTION(name) \
    { \
        to->predicate = (lanes); \
    }

ARITHMETIC(DEFINE_ARITHMETIC)
COMPARISONS(DEFINE_COMPARISON)
LOGIC(DEFINE_LOGIC)

#define ENTRY(name, spellings, ...) {" " spellings " ", name},

static const struct {
    const char *spellings;
    sim_fast *function;
} FAST[] = {ARITHMETIC(ENTRY) COMPARISONS(ENTRY) LOGIC(ENTRY)};
// clang-format on

sim_fast *be_sim_find_fast(const char *spelling)
{
    size_t length = strlen(spelling);
    for (size_t i = 0; i < BE_LENGTH(FAST); i++)
        for (const char *at = FAST[i].spellings; (at = strstr(at + 1, spelling));)
            if (at[-1] == ' ' && at[length] == ' ')
                return FAST[i].function;
    return NULL;
}
