// Checks launches, and works out what the add_* kernels would do with the grid that they are given.
#include "tests/standin/modules.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Which indices a kernel uses to share out the elements. Threads that differ only in the others
// add the same elements again.
static const struct {
    const char *name;
    bool by_thread, by_block;
    bool loops; // else a thread adds one element
    bool in_packs;
} emulated[] = {
    {.name = "add_single_thread", .loops = true},
    {.name = "add_strided", .by_thread = true, .loops = true},
    {.name = "add_chunked", .by_thread = true, .loops = true},
    {.name = "add_multi_block", .by_thread = true, .by_block = true},
    {.name = "add_tuned", .by_thread = true, .by_block = true, .loops = true, .in_packs = true},
};

enum { PIECE_BYTES = 1 << 20, SMALLEST_PAGE = 4096, SPARSE_FROM = 1 << 30 };

// Whether these bytes were never written, and so are zeros that need no adding.
static bool is_untouched(const unsigned char *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (uintptr_t)start % page;
    unsigned char resident[PIECE_BYTES / SMALLEST_PAGE + 1];
    if (mincore((void *)(start - lead), lead + bytes, resident) != 0)
        return false;
    for (size_t i = 0; i * page < lead + bytes; i++)
        if (resident[i] & 1)
            return false;
    return true;
}

static void add_piece(void *y, const void *x, size_t bytes, size_t element_bytes)
{
    if (element_bytes == sizeof(double))
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            ((double *)y)[i] += ((const double *)x)[i];
    else
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)y)[i] += ((const float *)x)[i];
}

static size_t fault(CUresult code)
{
    standin_fault(code);
    return 0;
}

static size_t run_add(const work *job)
{
    if (job->add.count > SIZE_MAX / job->add.element_bytes)
        return fault(CUDA_ERROR_ILLEGAL_ADDRESS);
    size_t bytes = job->add.count * job->add.element_bytes;
    if (bytes == 0)
        return 0;
    unsigned char *y = standin_resolve(job->add.y, bytes), *x = standin_resolve(job->add.x, bytes);
    if (!y || !x)
        return fault(CUDA_ERROR_ILLEGAL_ADDRESS);
    if ((job->add.y | job->add.x) % job->add.alignment)
        return fault(CUDA_ERROR_MISALIGNED_ADDRESS);
    for (size_t done = 0; done < bytes; done += PIECE_BYTES) {
        size_t piece = bytes - done < PIECE_BYTES ? bytes - done : PIECE_BYTES;
        if (bytes >= SPARSE_FROM && is_untouched(x + done, piece))
            continue;
        // Twice is as wrong as any other outcome of a race.
        for (int pass = 0; pass <= job->add.is_repeated; pass++)
            add_piece(y + done, x + done, piece, job->add.element_bytes);
    }
    return 3 * bytes;
}

static size_t run_nothing(const work *job)
{
    (void)job;
    return 0;
}

static work plan(CUfunction kernel, const size_t blocks[3], const size_t threads[3],
                 const uint64_t *values)
{
    if (strcmp(kernel->name, "gather_values") == 0)
        return standin_plan_gather_values(kernel, blocks[0] * threads[0], values);
    for (size_t i = 0; i < sizeof emulated / sizeof emulated[0]; i++) {
        if (strcmp(kernel->name, emulated[i].name) != 0 || kernel->parameter_count != 3)
            continue;
        work job = {.run = run_add, .add = {.y = values[0], .x = values[1], .count = values[2]}};
        job.add.element_bytes = kernel->has_doubles ? sizeof(double) : sizeof(float);
        bool has_packs = emulated[i].in_packs && job.add.count >= 16 / job.add.element_bytes;
        job.add.alignment = has_packs ? 16 : job.add.element_bytes;
        if (!emulated[i].loops && blocks[0] * threads[0] < job.add.count)
            job.add.count = blocks[0] * threads[0];
        job.add.is_repeated = blocks[1] * blocks[2] * threads[1] * threads[2] > 1 ||
                              (!emulated[i].by_thread && threads[0] > 1) ||
                              (!emulated[i].by_block && blocks[0] > 1);
        return job;
    }
    return (work){.run = run_nothing};
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, f);
    const size_t blocks[] = {gridDimX, gridDimY, gridDimZ},
                 threads[] = {blockDimX, blockDimY, blockDimZ};
    const size_t most_blocks[] = {INT_MAX, 65535, 65535},
                 most_threads[] = {MAX_BLOCK, MAX_BLOCK, 64};
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(blocks[axis] && blocks[axis] <= most_blocks[axis],
                "the grid is empty or too large");
        REQUIRE(threads[axis] && threads[axis] <= most_threads[axis],
                "the block is empty or too large");
    }
    REQUIRE(threads[0] * threads[1] * threads[2] <= MAX_BLOCK, "the block has too many threads");
    REQUIRE(!sharedMemBytes && !extra,
            "the stand-in knows neither dynamic shared memory nor `extra`");
    // The values are read now, as the driver reads them: the caller may reuse their memory at once.
    uint64_t values[MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < f->parameter_count; i++) {
        REQUIRE(kernelParams && kernelParams[i], "an argument is missing");
        memcpy(&values[i], kernelParams[i], f->parameter_sizes[i]);
    }
    standin_queue(__func__, hStream, plan(f, blocks, threads, values));
    return CUDA_SUCCESS;
}
