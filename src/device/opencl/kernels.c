// Compiles, describes and launches kernels on OpenCL.
#include "src/device/backend.h"

#ifdef BE_HAVE_OPENCL

#include "src/device/opencl/opencl.h"
#include "src/support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The compiler's messages, for the caller to free; NULL if there are none.
static char *build_log(const be_opencl *device, cl_program program)
{
    size_t length = 0;
    be_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = length > 1 ? calloc(length + 1, 1) : NULL;
    if (!log)
        return NULL;
    be_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    while (length > 0 && (!log[length - 1] || isspace((unsigned char)log[length - 1])))
        log[--length] = '\0';
    return log;
}

// Adds the "file:line" that the #line directives in `text` give to one of its lines.
static void add_place(be_text *out, const char *text, long line)
{
    const char *file = "";
    long number = 1;
    for (; line > 1 && strchr(text, '\n'); line--, text = strchr(text, '\n') + 1) {
        number++;
        if (strncmp(text, "#line ", strlen("#line ")) != 0)
            continue;
        char *rest = NULL;
        number = strtol(text + strlen("#line "), &rest, 10);
        if (strncmp(rest, " \"", 2) == 0)
            file = rest + 2;
    }
    be_text_print(out, "%.*s:%ld", (int)strcspn(file, "\"\n"), file, number);
}

// Oclgrind's compiler ignores #line, and places its messages in a file that it calls input.cl.
static char *with_true_places(const char *log, const char *text, be_error *error)
{
    static const char prefix[] = "input.cl:";
    be_text out = {0};
    for (const char *found = strstr(log, prefix); found; found = strstr(log, prefix)) {
        be_text_add(&out, log, (size_t)(found - log));
        char *rest = NULL;
        add_place(&out, text, strtol(found + strlen(prefix), &rest, 10));
        log = rest;
    }
    be_text_print(&out, "%s", log);
    return be_text_finish(&out, error);
}

static void report_build(const be_opencl *device, cl_program program, const char *path,
                         const char *text, be_error *error)
{
    char *log = build_log(device, program);
    char *placed = log && device->info.checks_accesses ? with_true_places(log, text, error) : NULL;
    if (log)
        be_set_error(error, BE_FAILED, "%s does not compile for OpenCL:\n%s", path,
                     placed ? placed : log);
    free(placed);
    free(log);
}

void *be_opencl_compile(void *context, const char *path, const char *text, be_error *error)
{
    const be_opencl *device = context;
    cl_int code = CL_SUCCESS;
    cl_program program = be_cl.clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (!be_opencl_check(code, "take a kernel's source", error))
        return NULL;

    // Without -w, PoCL prints a count of warnings on stderr. Under Oclgrind, optimisation hides
    // some stray reads and invents others.
    const char *options = device->info.checks_accesses ? "-w -cl-opt-disable" : "-w";
    code = be_cl.clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return program;

    if (code == CL_BUILD_PROGRAM_FAILURE)
        report_build(device, program, path, text, error);
    be_opencl_check(code, "compile a kernel", error);
    be_cl.clReleaseProgram(program);
    return NULL;
}

void be_opencl_release_module(void *context, void *module)
{
    (void)context;
    be_cl.clReleaseProgram(module);
}

static cl_int ask_kernel(const be_opencl *device, cl_kernel kernel,
                         cl_kernel_work_group_info question, size_t size, void *answer)
{
    return be_cl.clGetKernelWorkGroupInfo(kernel, device->id, question, size, answer, NULL);
}

// A driver may accept a kernel with too much shared memory, and crash when it runs.
static bool check_shared_memory(const be_opencl *device, cl_kernel kernel, const char *name,
                                be_error *error)
{
    cl_ulong bytes = 0;
    ask_kernel(device, kernel, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes);
    if (bytes <= device->info.shared_bytes)
        return true;
    return be_fail(error, BE_UNSUPPORTED,
                   "kernel %s needs %zu bytes of shared memory, but %s has %zu", name,
                   (size_t)bytes, device->info.name, device->info.shared_bytes);
}

void *be_opencl_find_kernel(void *context, void *module, const char *name, be_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = be_cl.clCreateKernel(module, name, &code);
    if (code == CL_INVALID_KERNEL_NAME)
        be_set_error(error, BE_BAD_INPUT, "kernel %s is not in the compiled code", name);
    if (!be_opencl_check(code, "load a kernel", error))
        return NULL;
    if (!check_shared_memory(context, kernel, name, error)) {
        be_cl.clReleaseKernel(kernel);
        return NULL;
    }
    return kernel;
}

void be_opencl_release_kernel(void *context, void *kernel)
{
    (void)context;
    be_cl.clReleaseKernel(kernel);
}

// A CPU core runs one block at a time. OpenCL does not say how many threads a GPU's compute unit
// holds, so this assumes 2048, as on NVIDIA's largest: too many blocks cost less than too few.
static size_t blocks_to_fill(const be_device_info *device, size_t block)
{
    size_t in_each_unit = device->is_gpu ? (2048 + block - 1) / block : 1;
    return (size_t)device->multiprocessors * in_each_unit;
}

bool be_opencl_describe_kernel(void *context, void *kernel, be_kernel_info *info, be_error *error)
{
    const be_opencl *device = context;
    size_t largest = 1;
    size_t multiple = 1;
    cl_int code = ask_kernel(device, kernel, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest);
    if (code == CL_SUCCESS)
        code = ask_kernel(device, kernel, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                          sizeof multiple, &multiple);
    if (!be_opencl_check(code, "describe a kernel", error))
        return false;

    size_t widest = device->info.max_threads[0];
    size_t best = widest > 0 && widest < largest ? widest : largest;
    if (multiple > 0 && best > multiple)
        best -= best % multiple;
    *info = (be_kernel_info){
        .max_block = largest, .best_block = best, .full_grid = blocks_to_fill(&device->info, best)};
    return true;
}

double be_opencl_occupancy(void *context, void *kernel, size_t block)
{
    (void)context, (void)kernel, (void)block;
    return NAN; // OpenCL has no such query
}

bool be_opencl_launch(void *context, void *kernel, const be_geometry *geometry, int count,
                      const be_raw_argument *arguments, be_error *error)
{
    be_opencl *device = context;
    for (int i = 0; i < count; i++) {
        const be_raw_argument *argument = &arguments[i];
        cl_mem memory = argument->memory;
        cl_int code =
            argument->is_buffer
                ? be_cl.clSetKernelArg(kernel, (cl_uint)i, sizeof(cl_mem), (const void *)&memory)
                : be_cl.clSetKernelArg(kernel, (cl_uint)i, argument->size, argument->bytes);
        if (!be_opencl_check(code, "set a kernel's argument", error))
            return false;
    }

    // Where CUDA counts the grid in blocks, OpenCL counts it in threads.
    size_t threads[3];
    for (int axis = 0; axis < 3; axis++)
        threads[axis] = geometry->blocks[axis] * geometry->threads[axis];
    cl_int code = be_cl.clEnqueueNDRangeKernel(device->current->queue, kernel, 3, NULL, threads,
                                               geometry->threads, 0, NULL, be_opencl_event(device));
    return be_opencl_submit(device, code, "launch a kernel", error);
}

#endif
