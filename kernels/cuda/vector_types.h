// float4 and its kin. As in CUDA, they are plain structs with no operators.
#pragma once

#include "device/keywords.h"

// A pair is aligned to its size, and so is a four, up to the 16 bytes of the widest load.
// clang-format off
#define BE_VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    BE_INLINE_ANYWHERE name##1 make_##name##1(T x) { return {x}; } \
    BE_INLINE_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; } \
    BE_INLINE_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    BE_INLINE_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
BE_VECTORS(char, signed char) BE_VECTORS(uchar, unsigned char)
BE_VECTORS(short, short) BE_VECTORS(ushort, unsigned short)
BE_VECTORS(int, int) BE_VECTORS(uint, unsigned)
BE_VECTORS(long, long) BE_VECTORS(ulong, unsigned long)
BE_VECTORS(longlong, long long) BE_VECTORS(ulonglong, unsigned long long)
BE_VECTORS(float, float) BE_VECTORS(double, double)
#undef BE_VECTORS

struct dim3 {
    unsigned x, y, z;
    BE_INLINE_ANYWHERE constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
        : x(x), y(y), z(z) {}
    BE_INLINE_ANYWHERE constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    BE_INLINE_ANYWHERE constexpr operator uint3() const { return {x, y, z}; }
};
// clang-format on
