// An open CUDA device, shared by the files that make up the back end.
#ifndef SRC_DEVICE_CUDA_CONTEXT_H
#define SRC_DEVICE_CUDA_CONTEXT_H

#include "src/device/backend.h"
#include "src/device/cuda/driver.h"
#include "src/device/cuda/nvrtc_compiler.h"

typedef struct {
    const be_cuda_driver *driver;
    const be_nvrtc *nvrtc;
    be_device_info info;
    CUdevice device;
    CUcontext context;

    CUstream streams[BE_STREAMS]; // each is created when it is first used
    bool busy[BE_STREAMS];        // it has been current since the last wait
    int current;
    CUevent marker;      // orders one stream after another
    CUevent start, stop; // the timer
    bool timing;
} be_cuda_context;

// Makes the device current in this thread. Every operation starts here, since another device, a
// vendor library or the calling program may have changed the thread's context in the meantime.
static inline bool be_cuda_enter(const be_cuda_context *gpu, be_error *error)
{
    return be_cuda_check(gpu->driver->cuCtxSetCurrent(gpu->context), "select the GPU", error);
}

// devices.c
int be_cuda_count(be_error *why);
bool be_cuda_describe(int index, be_device_info *info, be_error *error);

// streams.c
bool be_cuda_open_streams(be_cuda_context *gpu, be_error *error);
void be_cuda_close_streams(be_cuda_context *gpu);
bool be_cuda_use_stream(void *context, int stream, be_error *error);
bool be_cuda_follow_stream(void *context, int other, be_error *error);
void *be_cuda_native_stream(void *context);
bool be_cuda_wait(void *context, be_error *error);
bool be_cuda_start_timer(void *context, be_error *error);
bool be_cuda_stop_timer(void *context, double *seconds, be_error *error);

// kernels.c
void *be_cuda_compile(void *context, const char *path, const char *text, be_error *error);
void be_cuda_release_module(void *context, void *module);
void *be_cuda_find_kernel(void *context, void *module, const char *name, be_error *error);
void be_cuda_release_kernel(void *context, void *kernel);
bool be_cuda_describe_kernel(void *context, void *kernel, be_kernel_info *info, be_error *error);
double be_cuda_occupancy(void *context, void *kernel, size_t block);
bool be_cuda_launch(void *context, void *kernel, const be_geometry *geometry, int count,
                    const be_raw_argument *arguments, be_error *error);

#endif
