// threadIdx and its kin. A `property` looks like a field and calls a function, so threadIdx.x reads
// a special register. Macros would not do: programs name their own variables blockDim and gridDim.
#pragma once

#include "../vector_types.h"

// clang-format off
#define BE_AXIS(special, axis) \
    static BE_INLINE unsigned read_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); } \
    __declspec(property(get = read_##axis)) unsigned axis;
#define BE_COORDINATES(name, special) \
    struct __be_##name { \
        BE_AXIS(special, x) BE_AXIS(special, y) BE_AXIS(special, z) \
        BE_INLINE operator uint3() const { return {x, y, z}; } \
        BE_INLINE operator dim3() const { return {x, y, z}; } \
    }; \
    static __device__ const __be_##name name = {};
BE_COORDINATES(threadIdx, tid)
BE_COORDINATES(blockIdx, ctaid)
BE_COORDINATES(blockDim, ntid)
BE_COORDINATES(gridDim, nctaid)
#undef BE_COORDINATES
#undef BE_AXIS
// clang-format on

static __device__ const int warpSize = 32;
