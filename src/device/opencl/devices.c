// Numbers the devices of all OpenCL platforms in one list, and describes them.
#include "src/device/backend.h"

#ifdef BE_HAVE_OPENCL

#include "src/device/opencl/opencl.h"
#include "src/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, MOST_TEXT = 1024, INTEL_VENDOR = 0x8086 };

static cl_uint at_most(cl_uint value, cl_uint limit)
{
    return value < limit ? value : limit;
}

static bool is_pocl(cl_platform_id platform)
{
    char name[MOST_TEXT] = "";
    be_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    return strcmp(name, "Portable Computing Language") == 0;
}

static int find_devices(cl_device_id devices[MOST_DEVICES], be_error *why)
{
    if (!be_opencl_load(why))
        return 0;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (be_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS ||
        platform_count == 0) {
        be_set_error(why, BE_UNSUPPORTED, "no OpenCL driver is installed%s",
                     getenv("OCL_ICD_VENDORS") ? " where OCL_ICD_VENDORS points" : "");
        return 0;
    }

    cl_uint count = 0;
    for (cl_uint i = 0; i < at_most(platform_count, MOST_PLATFORMS) && count < MOST_DEVICES; i++) {
        cl_uint found = 0;
        if (be_cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count,
                                 devices + count, &found) == CL_SUCCESS)
            count = at_most(count + found, MOST_DEVICES);
    }
    for (cl_uint i = 0; i < at_most(platform_count, MOST_PLATFORMS) && count == 0; i++)
        if (is_pocl(platforms[i]))
            be_set_error(why, BE_UNSUPPORTED, BE_POCL_HAS_NO_DEVICE);
    if (count == 0)
        be_set_error(why, BE_UNSUPPORTED, "the installed OpenCL drivers find no device");
    return (int)count;
}

int be_opencl_count(be_error *why)
{
    cl_device_id devices[MOST_DEVICES];
    return find_devices(devices, why);
}

cl_device_id be_opencl_device(int index, be_error *error)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    if (index >= 0 && index < find_devices(devices, error))
        return devices[index];
    be_set_error(error, BE_UNSUPPORTED, "there is no device opencl:%d", index);
    return NULL;
}

cl_platform_id be_opencl_platform(cl_device_id id)
{
    cl_platform_id platform = NULL;
    be_cl.clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    return platform;
}

// These three give 0 for a question that the driver does not know.
static cl_uint ask_uint(cl_device_id id, cl_device_info question)
{
    cl_uint answer = 0;
    be_cl.clGetDeviceInfo(id, question, sizeof answer, &answer, NULL);
    return answer;
}

static cl_ulong ask_ulong(cl_device_id id, cl_device_info question)
{
    cl_ulong answer = 0;
    be_cl.clGetDeviceInfo(id, question, sizeof answer, &answer, NULL);
    return answer;
}

static size_t ask_size(cl_device_id id, cl_device_info question)
{
    size_t answer = 0;
    be_cl.clGetDeviceInfo(id, question, sizeof answer, &answer, NULL);
    return answer;
}

static bool describe_names(cl_device_id id, be_device_info *info, be_error *error)
{
    char name[MOST_TEXT] = "";
    cl_int code = be_cl.clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    if (!be_opencl_check(code, "name a device", error))
        return false;
    be_format(info->name, sizeof info->name, "%s", name + strspn(name, " "));

    char platform_name[MOST_TEXT] = "";
    char driver[MOST_TEXT] = "";
    char language[MOST_TEXT] = "";
    be_cl.clGetPlatformInfo(be_opencl_platform(id), CL_PLATFORM_NAME, MOST_TEXT, platform_name,
                            NULL);
    be_cl.clGetDeviceInfo(id, CL_DRIVER_VERSION, MOST_TEXT, driver, NULL);
    be_cl.clGetDeviceInfo(id, CL_DEVICE_OPENCL_C_VERSION, MOST_TEXT, language, NULL);
    be_format(info->driver, sizeof info->driver, "%s, driver %s, %s", platform_name, driver,
              language);
    return true;
}

static void describe_kind(cl_device_id id, be_device_info *info)
{
    // Oclgrind is a simulator that claims to be every type of device at once.
    cl_device_type type = ask_ulong(id, CL_DEVICE_TYPE);
    bool is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    info->checks_accesses = strstr(info->name, "Oclgrind") != NULL;
    info->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !is_cpu && !info->checks_accesses;
    info->shares_host_memory = is_cpu || ask_uint(id, CL_DEVICE_HOST_UNIFIED_MEMORY);
    info->has_f64 = ask_ulong(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
}

static void describe_limits(cl_device_id id, be_device_info *info)
{
    info->multiprocessors = (int)ask_uint(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->max_block = ask_size(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    be_cl.clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof info->max_threads,
                          info->max_threads, NULL);
    // OpenCL sets no limit on the grid, but a kernel must be able to keep blockIdx in an int.
    for (int axis = 0; axis < 3; axis++)
        info->max_blocks[axis] = INT32_MAX;
    info->shared_bytes = ask_ulong(id, CL_DEVICE_LOCAL_MEM_SIZE);
    // OpenCL does not say which cache this is. AMD's and NVIDIA's GPUs give their smallest, by
    // which a true time from L2 would look impossible, and a flush would flush nothing.
    if (!info->is_gpu || ask_uint(id, CL_DEVICE_VENDOR_ID) == INTEL_VENDOR)
        info->cache_bytes = ask_ulong(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    info->memory_bytes = ask_ulong(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = ask_ulong(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->view_alignment = ask_uint(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8; // given in bits
}

// What only the vendors' extensions tell.
static void describe_gpu(cl_device_id id, be_device_info *info)
{
    // Most GPU drivers stop a kernel that seems to hang, and only NVIDIA's says whether it does.
    cl_bool has_watchdog = CL_TRUE;
#ifdef CL_DEVICE_WARP_SIZE_NV
    be_cl.clGetDeviceInfo(id, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, sizeof has_watchdog, &has_watchdog,
                          NULL);
    info->warp = (int)ask_uint(id, CL_DEVICE_WARP_SIZE_NV);
#endif
#ifdef CL_DEVICE_WAVEFRONT_WIDTH_AMD
    if (info->warp == 0)
        info->warp = (int)ask_uint(id, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
#endif
    (void)id; // Apple's headers have neither extension
    info->has_watchdog = has_watchdog;
}

bool be_opencl_describe(int index, be_device_info *info, be_error *error)
{
    *info = (be_device_info){.backend = "opencl", .index = index};
    cl_device_id id = be_opencl_device(index, error);
    if (!id || !describe_names(id, info, error))
        return false;
    describe_kind(id, info);
    describe_limits(id, info);
    if (info->is_gpu)
        describe_gpu(id, info);
    return true;
}

#endif
