// What gather_values, of kernels/gather_stored.cu, would do, so that lab 15's cuSPARSE stage can be
// verified against a mock of the library.
#include "tests/standin/modules.h"

#include <stdint.h>

enum { TERMS = 4 };

// An element of a device array. A stray or misaligned access faults, and is given a spare place.
static void *element(CUdeviceptr array, size_t index, size_t bytes, size_t alignment)
{
    static double spare;
    void *found = standin_resolve(array + index * bytes, bytes);
    if (found && array % alignment == 0)
        return found;
    standin_fault(found ? CUDA_ERROR_MISALIGNED_ADDRESS : CUDA_ERROR_ILLEGAL_ADDRESS);
    return &spare;
}

static double load(const work *job, CUdeviceptr array, size_t index, size_t alignment)
{
    size_t bytes = job->gather.element_bytes;
    const void *at = element(array, index, bytes, alignment);
    return bytes == sizeof(double) ? *(const double *)at : *(const float *)at;
}

static void store(const work *job, CUdeviceptr array, size_t index, double value)
{
    size_t bytes = job->gather.element_bytes;
    void *at = element(array, index, bytes, bytes);
    if (bytes == sizeof(double))
        *(double *)at = value;
    else
        *(float *)at = (float)value;
}

// The kernel loads an entry's indices, and its coefficients, as vectors.
static double entry_of_r(const work *job, size_t entry)
{
    size_t bytes = job->gather.index_bytes;
    double sum = 0;
    for (size_t k = TERMS * entry; k < TERMS * (entry + 1); k++) {
        const void *at = element(job->gather.indices, k, bytes, TERMS * bytes);
        size_t index = bytes == sizeof(uint16_t) ? *(const uint16_t *)at : *(const uint32_t *)at;
        sum += load(job, job->gather.coefficients, k, 16) *
               load(job, job->gather.u, index, job->gather.element_bytes);
    }
    return sum;
}

static size_t run_gather_values(const work *job)
{
    size_t bytes = job->gather.element_bytes;
    for (size_t i = 0; i < job->gather.threads; i++) {
        if (i < job->gather.entries)
            store(job, job->gather.r, i, entry_of_r(job, i));
        if (i < job->gather.n)
            store(job, job->gather.du, i,
                  load(job, job->gather.diagonal, i, bytes) * load(job, job->gather.u, i, bytes) +
                      load(job, job->gather.constants, i, bytes));
    }
    return job->gather.entries * TERMS * (bytes + job->gather.index_bytes);
}

work standin_plan_gather_values(CUfunction kernel, size_t threads, const uint64_t *arguments)
{
    REQUIRE(kernel->parameter_count == 10, "gather_values has changed its parameters");
    return (work){
        .run = run_gather_values,
        .gather = {.r = arguments[0],
                   .entries = arguments[1],
                   .du = arguments[2],
                   .n = arguments[3],
                   .u = arguments[4],
                   .coefficients = arguments[5],
                   .indices = arguments[6],
                   .index_bytes = arguments[7] ? sizeof(uint16_t) : sizeof(uint32_t),
                   .diagonal = arguments[8],
                   .constants = arguments[9],
                   .threads = threads,
                   .element_bytes = kernel->has_doubles ? sizeof(double) : sizeof(float)}};
}
