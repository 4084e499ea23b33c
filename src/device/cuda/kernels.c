// Loading compiled kernels, asking about them, and launching them.
#include "src/device/backend.h"
#include "src/support/text.h"

#ifdef BE_HAVE_CUDA
#include "src/device/cuda/context.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    CUfunction function;
    char name[BE_MAX_NAME];
    size_t confirmed_sizes[BE_MAX_PARAMETERS]; // 0 until the driver has been asked
} cuda_kernel;

static bool check(CUresult result, const char *verb, const char *name, be_error *error)
{
    if (result == CUDA_SUCCESS)
        return true;
    char action[512];
    be_format(action, sizeof action, "%s %s", verb, name);
    return be_cuda_check(result, action, error);
}

// Machine code loads at once, even under a driver somewhat older than NVRTC. PTX is for a GPU
// that NVRTC does not know, or a driver that turns the machine code down.
void *be_cuda_compile(void *context, const char *path, const char *text, be_error *error)
{
    be_cuda_context *gpu = context;
    int capability = gpu->info.capability;
    be_nvrtc_target target = {.architecture = be_nvrtc_architecture(gpu->nvrtc, capability)};
    // Machine code runs on later GPUs of its own major version, and on no others.
    target.is_ptx = target.architecture / 10 != capability / 10;
    if (!be_cuda_enter(gpu, error))
        return NULL;
    for (;;) {
        char *code = be_nvrtc_compile(gpu->nvrtc, target, path, text, error);
        if (!code)
            return NULL;
        CUmodule module = NULL;
        CUresult result = gpu->driver->cuModuleLoadData(&module, code);
        free(code);
        bool declined =
            result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_INVALID_IMAGE;
        if (target.is_ptx || !declined)
            return check(result, "load", path, error) ? module : NULL;
        target.is_ptx = true;
    }
}

void be_cuda_release_module(void *context, void *module)
{
    be_cuda_context *gpu = context;
    be_cuda_wait(gpu, NULL); // one of its kernels may still be queued
    gpu->driver->cuModuleUnload(module);
}

void *be_cuda_find_kernel(void *context, void *module, const char *name, be_error *error)
{
    be_cuda_context *gpu = context;
    CUfunction function = NULL;
    if (!be_cuda_enter(gpu, error) ||
        !check(gpu->driver->cuModuleGetFunction(&function, module, name), "find the kernel", name,
               error))
        return NULL;
    cuda_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        be_set_error(error, BE_FAILED, "out of memory for the kernel %s", name);
        return NULL;
    }
    kernel->function = function;
    be_format(kernel->name, sizeof kernel->name, "%s", name);
    return kernel;
}

void be_cuda_release_kernel(void *context, void *kernel)
{
    (void)context; // the function itself belongs to its module
    free(kernel);
}

bool be_cuda_describe_kernel(void *context, void *kernel, be_kernel_info *info, be_error *error)
{
    be_cuda_context *gpu = context;
    const be_cuda_driver *driver = gpu->driver;
    const cuda_kernel *k = kernel;
    if (!be_cuda_enter(gpu, error))
        return false;
    int largest = 0, registers = 0, grid = 0, block = 0;
    CUresult result =
        driver->cuFuncGetAttribute(&largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, k->function);
    if (result == CUDA_SUCCESS)
        result = driver->cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, k->function);
    if (result == CUDA_SUCCESS)
        result = driver->cuOccupancyMaxPotentialBlockSize(&grid, &block, k->function, NULL, 0, 0);
    *info = (be_kernel_info){.max_block = (size_t)largest,
                             .best_block = (size_t)block,
                             .full_grid = (size_t)grid,
                             .registers = registers};
    return check(result, "describe the kernel", k->name, error);
}

double be_cuda_occupancy(void *context, void *kernel, size_t block)
{
    be_cuda_context *gpu = context;
    const cuda_kernel *k = kernel;
    int blocks = 0;
    if (block == 0 || block > gpu->info.max_block || !be_cuda_enter(gpu, NULL) ||
        gpu->driver->cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, k->function, (int)block,
                                                                 0) != CUDA_SUCCESS)
        return NAN;
    return (double)blocks * (double)block / gpu->info.threads_per_multiprocessor;
}

// cuLaunchKernel reads as many bytes as the kernel expects, whatever it is given. So the size
// that was read from the source is compared with the compiled one, once, where the driver can tell.
static bool confirm_size(const be_cuda_context *gpu, cuda_kernel *kernel, int index, size_t size,
                         be_error *error)
{
#if CUDA_VERSION >= 12040
    size_t offset = 0, expected = 0;
    if (gpu->driver->cuFuncGetParamInfo) {
        CUresult result =
            gpu->driver->cuFuncGetParamInfo(kernel->function, (size_t)index, &offset, &expected);
        if (result == CUDA_ERROR_INVALID_VALUE)
            return be_fail(error, BE_BAD_INPUT, "%s has no parameter %d", kernel->name, index + 1);
        if (result == CUDA_SUCCESS && expected != size)
            return be_fail(error, BE_BAD_INPUT, "parameter %d of %s takes %zu bytes, not %zu",
                           index + 1, kernel->name, expected, size);
    }
#else
    (void)gpu;
    (void)error;
#endif
    kernel->confirmed_sizes[index] = size;
    return true;
}

bool be_cuda_launch(void *context, void *kernel, const be_geometry *geometry, int count,
                    const be_raw_argument *arguments, be_error *error)
{
    be_cuda_context *gpu = context;
    cuda_kernel *k = kernel;
    if (!be_cuda_enter(gpu, error))
        return false;
    // The driver takes the address of each value, even of one that is itself a pointer.
    void *addresses[BE_MAX_PARAMETERS] = {0};
    for (int i = 0; i < count; i++) {
        const be_raw_argument *argument = &arguments[i];
        size_t size = argument->is_buffer ? sizeof(CUdeviceptr) : argument->size;
        if (size != k->confirmed_sizes[i] && !confirm_size(gpu, k, i, size, error))
            return false;
        addresses[i] = argument->is_buffer ? (void *)&argument->memory : (void *)argument->bytes;
    }
    const size_t *blocks = geometry->blocks, *threads = geometry->threads;
    CUresult result = gpu->driver->cuLaunchKernel(
        k->function, (unsigned)blocks[0], (unsigned)blocks[1], (unsigned)blocks[2],
        (unsigned)threads[0], (unsigned)threads[1], (unsigned)threads[2], 0,
        gpu->streams[gpu->current], addresses, NULL);
    return check(result, "launch", k->name, error);
}
#endif
