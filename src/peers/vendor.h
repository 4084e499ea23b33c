// Loads one of NVIDIA's libraries when it is first needed, so that programs start without it.
// Only for builds with CUDA.
#ifndef SRC_PEERS_VENDOR_H
#define SRC_PEERS_VENDOR_H

#include "src/device/cuda/driver.h"

#include <breakeven/device.h>

typedef struct {
    const char *name;
    size_t offset;    // of the pointer that receives it, in the caller's struct
    bool is_optional; // it is left NULL in a copy that lacks it
} be_vendor_symbol;

// For a struct whose members were declared with BE_SYMBOL_MEMBER.
#define BE_VENDOR_SYMBOL(type, function)                                                           \
    {BE_SYMBOL_NAME(function), offsetof(type, function), false},

typedef struct {
    const char *files[2];            // its name in CUDA 12, and in CUDA 13
    const be_vendor_symbol *symbols; // ends with an empty one
    // Makes a handle with the functions just found. On failure it leaves nothing to free, and the
    // next copy of the library is tried.
    bool (*start)(void *peer);
} be_vendor_library;

// Fills in `peer`'s functions from the first copy that starts on this CUDA device.
bool be_start_vendor_library(be_device *gpu, const be_vendor_library *library, void *peer);

#endif
