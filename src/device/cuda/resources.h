// What a kernel takes of an SM, as NVIDIA's assembler reports it. Needs NVRTC, but no GPU.
#ifndef SRC_DEVICE_CUDA_RESOURCES_H
#define SRC_DEVICE_CUDA_RESOURCES_H

#include <breakeven/device.h>

typedef struct {
    int registers;     // for each thread
    int shared_bytes;  // for each block
    int spilled_bytes; // stored plus loaded, for want of registers
} be_resources;

// Compiles the CUDA C in `text` for an architecture (75 for sm_75), and reports on one kernel.
// For a shipped file, `text` is be_embedded(path). The error is BE_UNSUPPORTED when there is no
// NVRTC, or none that knows the architecture.
bool be_kernel_resources(const char *path, const char *text, const char *kernel, be_type real,
                         int architecture, be_resources *resources, be_error *error);

#endif
