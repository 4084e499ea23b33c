// A launch: its geometry, its checks and its record. This runs inside the timed region, so once
// a kernel is compiled it allocates nothing and calls the back end once.
#include "src/device/state.h"

#include <math.h>

be_geometry be_grid(size_t blocks, size_t threads)
{
    return (be_geometry){{blocks, 1, 1}, {threads, 1, 1}};
}

be_geometry be_cover(size_t count, size_t threads)
{
    // A block of no threads is left for the launch to refuse.
    return be_grid(threads ? count / threads + (count % threads != 0) : 0, threads);
}

size_t be_fitting_block(be_device *gpu, const char *kernel, be_type type, size_t most)
{
    size_t allowed = be_describe_kernel(gpu, kernel, type == BE_F64 ? BE_F64 : BE_F32).max_block;
    size_t block = 1;
    while (2 * block <= allowed && 2 * block <= most)
        block *= 2;
    return block;
}

static bool exceeds(size_t value, size_t limit)
{
    return limit > 0 && value > limit;
}

// In floating point, where it cannot wrap round.
static double volume(const size_t extent[3])
{
    return (double)extent[0] * (double)extent[1] * (double)extent[2];
}

static bool check_axis(be_device *gpu, const char *kernel, const be_geometry *geometry, int axis)
{
    const be_device_info *info = &gpu->info;
    char name = "xyz"[axis];
    if (geometry->threads[axis] == 0)
        return be_fail(&gpu->error, BE_BAD_INPUT,
                       "kernel %s: a block needs at least 1 thread in %c, but has 0", kernel, name);
    if (exceeds(geometry->threads[axis], info->max_threads[axis]))
        return be_fail(&gpu->error, BE_UNSUPPORTED,
                       "kernel %s: the block has %zu threads in %c, but %s allows %zu", kernel,
                       geometry->threads[axis], name, info->name, info->max_threads[axis]);
    if (exceeds(geometry->blocks[axis], info->max_blocks[axis]))
        return be_fail(&gpu->error, BE_UNSUPPORTED,
                       "kernel %s: the grid has %zu blocks in %c, but %s allows %zu", kernel,
                       geometry->blocks[axis], name, info->name, info->max_blocks[axis]);
    return true;
}

static bool check_geometry(be_device *gpu, const char *kernel, const be_geometry *geometry,
                           size_t max_block)
{
    for (int axis = 0; axis < 3; axis++)
        if (!check_axis(gpu, kernel, geometry, axis))
            return false;
    double block = volume(geometry->threads);
    if (block > (double)max_block)
        return be_fail(&gpu->error, BE_UNSUPPORTED,
                       "kernel %s: the block has %.0f threads, but %s allows this kernel %zu",
                       kernel, block, gpu->info.name, max_block);
    double threads = block * volume(geometry->blocks);
    if (threads >= (double)SIZE_MAX)
        return be_fail(&gpu->error, BE_UNSUPPORTED,
                       "kernel %s: the grid has %.0f threads, but a size_t counts only to %zu",
                       kernel, threads, (size_t)SIZE_MAX);
    return true;
}

void be_launch_with(be_device *gpu, const char *kernel, be_geometry geometry, int count,
                    const be_argument *arguments)
{
    be_kernel *found = be_is_working(gpu) ? be_find_kernel(gpu, kernel) : NULL;
    be_raw_argument raw[BE_MAX_PARAMETERS];
    be_type real = BE_F32;
    if (!found || !be_convert_arguments(gpu, found->signature, count, arguments, raw, &real))
        return;
    const be_compiled_kernel *compiled = be_compile_kernel(gpu, found, real);
    if (!compiled || !check_geometry(gpu, kernel, &geometry, compiled->info.max_block))
        return;
    if (volume(geometry.blocks) == 0)
        return;
    if (!gpu->backend->launch(gpu->context, compiled->handle, &geometry, count, raw, &gpu->error))
        return;

    found->was_launched = true;
    gpu->last_handle = compiled->handle;
    gpu->last_launch.count++;
    gpu->last_launch.kernel = found->signature->name;
    gpu->last_launch.geometry = geometry;
}

be_launch_record be_last_launch(be_device *gpu)
{
    be_launch_record record = gpu ? gpu->last_launch : (be_launch_record){0};
    record.occupancy = NAN;
    if (be_is_working(gpu) && record.count > 0)
        record.occupancy = gpu->backend->occupancy(gpu->context, gpu->last_handle,
                                                   (size_t)volume(record.geometry.threads));
    return record;
}
