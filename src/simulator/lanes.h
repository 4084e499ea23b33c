// A warp is 32 threads, called its lanes. A set of lanes is a number with one bit for each.
#ifndef SRC_SIMULATOR_LANES_H
#define SRC_SIMULATOR_LANES_H

#include <stdbool.h>
#include <stdint.h>

enum { LANES = 32 };
#define ALL_LANES UINT32_MAX

// One register of a warp. A predicate is a set of lanes, and other registers narrower than 32 bits
// take 32.
typedef union {
    _Alignas(64) uint32_t u32[LANES];
    int32_t s32[LANES];
    float f32[LANES];
    uint64_t u64[LANES];
    int64_t s64[LANES];
    double f64[LANES];
    uint32_t predicate;
} sim_cell;

static inline int first_lane(uint32_t lanes)
{
    return lanes ? __builtin_ctz(lanes) : 0;
}

static inline int count_lanes(uint32_t lanes)
{
    return __builtin_popcount(lanes);
}

static inline bool has_lane(uint32_t lanes, int lane)
{
    return lanes >> lane & 1;
}

// Compilers make vector code of a loop that reads this table, but not of one that shifts.
static const uint32_t LANE_BIT[LANES] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
    1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
    1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
    1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};

static inline uint32_t lane_if(int lane, bool condition)
{
    return LANE_BIT[lane] & -(uint32_t)condition;
}

// gcc would unroll a loop over 32 lanes before it looks for vector code, and then find none.
#if defined(__GNUC__) && !defined(__clang__)
#define AS_VECTORS _Pragma("GCC unroll 4")
#else
#define AS_VECTORS
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is the name of a new variable
#define EVERY_LANE(lane) AS_VECTORS for (int lane = 0; (lane) < LANES; (lane)++)

#define EACH_LANE(lane, lanes)                                                                     \
    for (int lane = first_lane(lanes), lane##_rest = (int)(lanes); lane##_rest;                    \
         lane##_rest = (int)((uint32_t)lane##_rest & ((uint32_t)lane##_rest - 1)),                 \
             (lane) = first_lane((uint32_t)lane##_rest))
// NOLINTEND(bugprone-macro-parentheses)

// Copies some lanes' words, and leaves the others.
static inline void blend_words(uint32_t *restrict to, const uint32_t *restrict from, uint32_t lanes)
{
    EVERY_LANE (lane) {
        uint32_t chosen = -(uint32_t)((lanes & LANE_BIT[lane]) != 0);
        to[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
    }
}

// The same for a register of 8 or 4 bytes, or of 0 for a predicate.
static inline void blend(sim_cell *restrict to, const sim_cell *restrict from, int bytes,
                         uint32_t lanes)
{
    if (bytes == 0) {
        to->predicate = (to->predicate & ~lanes) | (from->predicate & lanes);
    } else if (bytes == 4) {
        blend_words(to->u32, from->u32, lanes);
    } else {
        EVERY_LANE (lane) {
            uint64_t chosen = -(uint64_t)((lanes & LANE_BIT[lane]) != 0);
            to->u64[lane] = (from->u64[lane] & chosen) | (to->u64[lane] & ~chosen);
        }
    }
}

#endif
