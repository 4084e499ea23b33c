// PTX's types. A value of any of them is passed around as its bits, in a uint64_t.
#ifndef SRC_SIMULATOR_TYPES_H
#define SRC_SIMULATOR_TYPES_H

#include <stdbool.h>
#include <stdint.h>

// clang-format off
typedef enum __attribute__((packed)) {
    NO_TYPE, PRED,
    B8, B16, B32, B64,
    U8, U16, U32, U64,
    S8, S16, S32, S64,
    F16, BF16, TF32, F32, F64,
    F16X2, BF16X2, U16X2, S16X2, // two halves in 32 bits
    TYPE_COUNT
} sim_type;

static inline int bits_of(sim_type type)
{
    static const uint8_t bits[TYPE_COUNT] = {
        0, 1,
        8, 16, 32, 64,
        8, 16, 32, 64,
        8, 16, 32, 64,
        16, 16, 32, 32, 64,
        32, 32, 32, 32};
    return bits[type];
}
// clang-format on

static inline int bytes_of(sim_type type)
{
    return bits_of(type) / 8;
}

static inline bool is_signed(sim_type type)
{
    return type >= S8 && type <= S64;
}

static inline bool is_float(sim_type type)
{
    return type >= F16 && type <= F64;
}

static inline uint64_t low_bits(int count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t sign_bit(sim_type type)
{
    return low_bits(bits_of(type)) ^ low_bits(bits_of(type)) >> 1;
}

// Cuts a value to its type, and widens it again to 64 bits, with its sign if the type has one.
static inline uint64_t extend(sim_type type, uint64_t value)
{
    uint64_t sign = is_signed(type) ? sign_bit(type) : 0;
    return ((value & low_bits(bits_of(type))) ^ sign) - sign;
}

#endif
