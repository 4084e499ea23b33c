// Loads and stores with a hint for the caches, and questions about addresses.
#pragma once

#include "../vector_types.h"

namespace __be
{
// The types that one instruction can move. cuda_fp16.h and cuda_bf16.h add theirs.
template <class T> struct if_loadable : only_if<__is_arithmetic(T), T> {
};

// clang-format off
#define BE_LOADABLE(T) template <> struct if_loadable<T> { using type = T; };
BE_LOADABLE(char2) BE_LOADABLE(uchar2) BE_LOADABLE(char4) BE_LOADABLE(uchar4)
BE_LOADABLE(short2) BE_LOADABLE(ushort2) BE_LOADABLE(short4) BE_LOADABLE(ushort4)
BE_LOADABLE(int2) BE_LOADABLE(uint2) BE_LOADABLE(int4) BE_LOADABLE(uint4)
BE_LOADABLE(longlong2) BE_LOADABLE(ulonglong2)
BE_LOADABLE(float2) BE_LOADABLE(float4) BE_LOADABLE(double2)

template <class T> using loadable = typename if_loadable<T>::type;
} // namespace __be

BE_PTX(size_t, "l", __cvta_generic_to_global, (const void *p), "cvta.to.global.u64 %0, %1", "l"(p))
BE_PTX(size_t, "l", __cvta_generic_to_shared, (const void *p), "cvta.to.shared.u64 %0, %1", "l"(p))
BE_PTX(size_t, "l", __cvta_generic_to_constant, (const void *p), "cvta.to.const.u64 %0, %1", "l"(p))
BE_PTX(size_t, "l", __cvta_generic_to_local, (const void *p), "cvta.to.local.u64 %0, %1", "l"(p))
BE_PTX(void *, "l", __cvta_global_to_generic, (size_t at), "cvta.global.u64 %0, %1", "l"(at))
BE_PTX(void *, "l", __cvta_shared_to_generic, (size_t at), "cvta.shared.u64 %0, %1", "l"(at))
BE_PTX(void *, "l", __cvta_constant_to_generic, (size_t at), "cvta.const.u64 %0, %1", "l"(at))
BE_PTX(void *, "l", __cvta_local_to_generic, (size_t at), "cvta.local.u64 %0, %1", "l"(at))
BE_INLINE unsigned __isGlobal(const void *p) { return __nvvm_isspacep_global(p); }
BE_INLINE unsigned __isShared(const void *p) { return __nvvm_isspacep_shared(p); }
BE_INLINE unsigned __isConstant(const void *p) { return __nvvm_isspacep_const(p); }
BE_INLINE unsigned __isLocal(const void *p) { return __nvvm_isspacep_local(p); }

// A value of any type travels as unsigned words. A byte has no register of its own.
#define BE_LOAD(name, instruction) \
    template <class T> BE_INLINE __be::loadable<T> name(const T *p) \
    { \
        size_t at = __cvta_generic_to_global(p); \
        if constexpr (sizeof(T) == 1) { \
            unsigned short v; \
            asm volatile(instruction ".u8 %0, [%1];" : "=h"(v) : "l"(at) : "memory"); \
            return (T)v; \
        } else if constexpr (sizeof(T) == 2) { \
            unsigned short v; \
            asm volatile(instruction ".u16 %0, [%1];" : "=h"(v) : "l"(at) : "memory"); \
            return __be::bits_as<T>(v); \
        } else if constexpr (sizeof(T) == 4) { \
            unsigned v; \
            asm volatile(instruction ".u32 %0, [%1];" : "=r"(v) : "l"(at) : "memory"); \
            return __be::bits_as<T>(v); \
        } else if constexpr (sizeof(T) == 8) { \
            unsigned long long v; \
            asm volatile(instruction ".u64 %0, [%1];" : "=l"(v) : "l"(at) : "memory"); \
            return __be::bits_as<T>(v); \
        } else { \
            uint4 v; \
            asm volatile(instruction ".v4.u32 {%0, %1, %2, %3}, [%4];" \
                         : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(at) : "memory"); \
            return __be::bits_as<T>(v); \
        } \
    }
BE_LOAD(__ldg, "ld.global.nc") BE_LOAD(__ldca, "ld.global.ca") BE_LOAD(__ldcg, "ld.global.cg")
BE_LOAD(__ldcs, "ld.global.cs") BE_LOAD(__ldlu, "ld.global.lu") BE_LOAD(__ldcv, "ld.global.cv")
#undef BE_LOAD

#define BE_STORE(name, instruction) \
    template <class T> BE_INLINE void name(T *p, __be::loadable<T> value) \
    { \
        size_t at = __cvta_generic_to_global(p); \
        if constexpr (sizeof(T) == 1) { \
            unsigned short v = (unsigned char)value; \
            asm volatile(instruction ".u8 [%0], %1;" : : "l"(at), "h"(v) : "memory"); \
        } else if constexpr (sizeof(T) == 2) { \
            auto v = __be::bits_as<unsigned short>(value); \
            asm volatile(instruction ".u16 [%0], %1;" : : "l"(at), "h"(v) : "memory"); \
        } else if constexpr (sizeof(T) == 4) { \
            auto v = __be::bits_as<unsigned>(value); \
            asm volatile(instruction ".u32 [%0], %1;" : : "l"(at), "r"(v) : "memory"); \
        } else if constexpr (sizeof(T) == 8) { \
            auto v = __be::bits_as<unsigned long long>(value); \
            asm volatile(instruction ".u64 [%0], %1;" : : "l"(at), "l"(v) : "memory"); \
        } else { \
            auto v = __be::bits_as<uint4>(value); \
            asm volatile(instruction ".v4.u32 [%0], {%1, %2, %3, %4};" \
                         : : "l"(at), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w) : "memory"); \
        } \
    }
BE_STORE(__stwb, "st.global.wb") BE_STORE(__stcg, "st.global.cg")
BE_STORE(__stcs, "st.global.cs") BE_STORE(__stwt, "st.global.wt")
#undef BE_STORE
    // clang-format on
