// The OpenCL back end: opening a device, and the table of functions.
#include "src/device/backend.h"
#include "src/support/error.h"

#ifdef BE_HAVE_OPENCL

#include "src/device/opencl/opencl.h"

#include <stdlib.h>

static void close_device(void *context)
{
    be_opencl *device = context;
    be_opencl_release_streams(device);
    if (device->context)
        be_cl.clReleaseContext(device->context);
    free(device);
}

static bool connect_to(be_opencl *device, int index, be_error *error)
{
    device->id = be_opencl_device(index, error);
    if (!device->id || !be_opencl_describe(index, &device->info, error))
        return false;
    // Left unnamed, the platform is the implementation's choice, and need not be the device's.
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)be_opencl_platform(device->id), 0};
    cl_int code = CL_SUCCESS;
    device->context = be_cl.clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    return be_opencl_check(code, "open the device", error) &&
           be_opencl_use_stream(device, 0, error) && be_opencl_check_clock(device, error);
}

static void *open_device(int index, be_error *error)
{
    be_opencl *device = calloc(1, sizeof *device);
    if (!device) {
        be_set_error(error, BE_FAILED, "out of memory while opening a device");
        return NULL;
    }
    if (!connect_to(device, index, error)) {
        close_device(device);
        return NULL;
    }
    return device;
}

const be_backend be_opencl_backend = {
    .name = "opencl",
    .dialect = BE_DIALECT_OPENCL,
    .count = be_opencl_count,
    .describe = be_opencl_describe,
    .open = open_device,
    .close = close_device,
    .free_bytes = be_opencl_free_bytes,
    .allocate = be_opencl_allocate,
    .release = be_opencl_release,
    .view = be_opencl_view,
    .release_view = be_opencl_release_view,
    .allocate_pinned = be_opencl_allocate_pinned,
    .release_pinned = be_opencl_release_pinned,
    .use_stream = be_opencl_use_stream,
    .follow_stream = be_opencl_follow_stream,
    .native_stream = be_opencl_native_stream,
    .upload = be_opencl_upload,
    .download = be_opencl_download,
    .copy = be_opencl_copy,
    .fill = be_opencl_fill,
    .wait = be_opencl_wait,
    .start_timer = be_opencl_start_timer,
    .stop_timer = be_opencl_stop_timer,
    .compile = be_opencl_compile,
    .release_module = be_opencl_release_module,
    .find_kernel = be_opencl_find_kernel,
    .release_kernel = be_opencl_release_kernel,
    .describe_kernel = be_opencl_describe_kernel,
    .occupancy = be_opencl_occupancy,
    .launch = be_opencl_launch,
};

#else

static int count_none(be_error *why)
{
    be_set_error(why, BE_UNSUPPORTED, "OpenCL was left out of this build");
    return 0;
}

const be_backend be_opencl_backend = {
    .name = "opencl",
    .dialect = BE_DIALECT_OPENCL,
    .count = count_none,
};

#endif
