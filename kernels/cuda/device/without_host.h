// For text that is all device code, as NVRTC compiles it with -default-device. It has none of the
// system's headers, which would take three times as long to read as the rest.
#pragma once

#include "c_library.h"

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)                                                                          \
    ((condition) ? (void)0 : __assertfail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#endif

// clang-format off
BE_INLINE void *operator new(size_t bytes) { return malloc(bytes); }
BE_INLINE void *operator new[](size_t bytes) { return malloc(bytes); }
BE_INLINE void *operator new(size_t, void *place) noexcept { return place; }
BE_INLINE void operator delete(void *memory) noexcept { free(memory); }
BE_INLINE void operator delete[](void *memory) noexcept { free(memory); }
BE_INLINE void operator delete(void *memory, size_t) noexcept { free(memory); }
BE_INLINE void operator delete[](void *memory, size_t) noexcept { free(memory); }
// clang-format on

typedef long clock_t;

namespace std
{
using ::ptrdiff_t;
using ::size_t;
} // namespace std

// This stays in force to the end of the text.
#pragma clang force_cuda_host_device begin
