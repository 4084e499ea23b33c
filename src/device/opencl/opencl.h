// What the files of the OpenCL back end share. Include it only under BE_HAVE_OPENCL.
#ifndef SRC_DEVICE_OPENCL_OPENCL_H
#define SRC_DEVICE_OPENCL_OPENCL_H

#include "src/device/backend.h"
#include "src/support/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#include <CL/cl_ext.h>
#endif

// clang-format off
#define BE_OPENCL_FUNCTIONS(X)                                                                     \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                  \
    X(clCreateContext) X(clReleaseContext)                                                         \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clFinish)                        \
    X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)                                 \
    X(clGetEventProfilingInfo) X(clReleaseEvent)                                                   \
    X(clCreateBuffer) X(clCreateSubBuffer) X(clGetMemObjectInfo) X(clReleaseMemObject)             \
    X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clEnqueueFillBuffer)                        \
    X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueCopyBuffer)                          \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram)    \
    X(clCreateKernel) X(clGetKernelWorkGroupInfo) X(clSetKernelArg) X(clReleaseKernel)             \
    X(clEnqueueNDRangeKernel)
// clang-format on

// The library is loaded at run time, so that programs start on a machine without it.
typedef struct {
#define BE_OPENCL_POINTER(name) __typeof__(name) *(name);
    BE_OPENCL_FUNCTIONS(BE_OPENCL_POINTER)
#undef BE_OPENCL_POINTER
} be_opencl_library;

extern be_opencl_library be_cl;

typedef struct {
    cl_command_queue queue; // NULL until it is first used
    cl_event first, last;   // of the commands since the timer started
} be_opencl_stream;

typedef struct be_opencl_pinned be_opencl_pinned;

typedef struct {
    cl_device_id id;
    cl_context context;
    be_device_info info;
    be_opencl_stream streams[BE_STREAMS];
    be_opencl_stream *current;
    bool is_timing;
    double seconds_per_tick; // of the events' clock
    size_t allocated_bytes;
    be_opencl_pinned *pinned;
} be_opencl;

// library.c
bool be_opencl_load(be_error *why);
// True for CL_SUCCESS. `action` completes "OpenCL could not ...".
bool be_opencl_check(cl_int code, const char *action, be_error *error);

// devices.c
int be_opencl_count(be_error *why);
cl_device_id be_opencl_device(int index, be_error *error);
cl_platform_id be_opencl_platform(cl_device_id id);
bool be_opencl_describe(int index, be_device_info *info, be_error *error);

// streams.c
bool be_opencl_use_stream(void *context, int stream, be_error *error);
bool be_opencl_follow_stream(void *context, int other, be_error *error);
void *be_opencl_native_stream(void *context);
bool be_opencl_wait(void *context, be_error *error);
void be_opencl_release_streams(be_opencl *device);
// Every command is queued with this as its event, and its result goes to be_opencl_submit().
cl_event *be_opencl_event(be_opencl *device);
bool be_opencl_submit(be_opencl *device, cl_int code, const char *action, be_error *error);
bool be_opencl_check_clock(be_opencl *device, be_error *error);
bool be_opencl_start_timer(void *context, be_error *error);
bool be_opencl_stop_timer(void *context, double *seconds, be_error *error);

// memory.c
size_t be_opencl_free_bytes(void *context);
void *be_opencl_allocate(void *context, size_t bytes, be_error *error);
void be_opencl_release(void *context, void *memory);
void *be_opencl_view(void *context, be_address start, size_t bytes, be_error *error);
void be_opencl_release_view(void *context, void *view);
void *be_opencl_allocate_pinned(void *context, size_t bytes, be_error *error);
void be_opencl_release_pinned(void *context, void *memory);
bool be_opencl_upload(void *context, be_address to, const void *from, size_t bytes,
                      be_error *error);
bool be_opencl_download(void *context, void *to, be_address from, size_t bytes, be_error *error);
bool be_opencl_copy(void *context, be_address to, be_address from, size_t bytes, be_error *error);
bool be_opencl_fill(void *context, be_address to, unsigned char value, size_t bytes,
                    be_error *error);

// kernels.c
void *be_opencl_compile(void *context, const char *path, const char *text, be_error *error);
void be_opencl_release_module(void *context, void *module);
void *be_opencl_find_kernel(void *context, void *module, const char *name, be_error *error);
void be_opencl_release_kernel(void *context, void *kernel);
bool be_opencl_describe_kernel(void *context, void *kernel, be_kernel_info *info, be_error *error);
double be_opencl_occupancy(void *context, void *kernel, size_t block);
bool be_opencl_launch(void *context, void *kernel, const be_geometry *geometry, int count,
                      const be_raw_argument *arguments, be_error *error);

#endif
