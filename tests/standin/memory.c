// Device memory, pinned memory, and copies.
#include "tests/standin/standin.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { LARGEST_SCRAMBLED = 16 << 20 };

typedef struct {
    object base;
    CUdeviceptr address; // the simulator's, or the host's for pinned memory
    size_t size;
} allocation;

size_t standin_memory_bytes(void)
{
    return (size_t)standin_setting("STANDIN_MEGABYTES", 65536) << 20;
}

static size_t free_bytes(void)
{
    size_t left = standin_memory_bytes();
    for (allocation *a = standin_next(DEVICE_MEMORY, NULL); a; a = standin_next(DEVICE_MEMORY, a))
        left -= a->size;
    return left;
}

static bool holds(const allocation *a, CUdeviceptr start, size_t bytes)
{
    return start >= a->address && bytes <= a->size && start - a->address <= a->size - bytes;
}

static bool is_device_range(CUdeviceptr start, size_t bytes)
{
    for (allocation *a = standin_next(DEVICE_MEMORY, NULL); a; a = standin_next(DEVICE_MEMORY, a))
        if (holds(a, start, bytes))
            return true;
    return false;
}

bool standin_is_of_another_gpu(CUdeviceptr address)
{
    for (allocation *a = NULL; (a = standin_next_elsewhere(DEVICE_MEMORY, a));)
        if (holds(a, address, 1))
            return true;
    return false;
}

static void add_allocation(object_kind kind, CUdeviceptr address, void *bytes, size_t size)
{
    // New memory is not zero on a GPU. A large allocation is left untouched, so that it is free.
    if (size <= LARGEST_SCRAMBLED)
        memset(bytes, 0xcd, size);
    allocation *made = standin_create(kind, sizeof *made);
    made->address = address;
    made->size = size;
}

static CUresult release(const char *function, object_kind kind, CUdeviceptr address)
{
    CUresult result = standin_enter(function);
    allocation *found = standin_next(kind, NULL);
    while (found && found->address != address)
        found = standin_next(kind, found);
    if (!found)
        standin_violation(function,
                          "this is not the start of an allocation of the current context");
    if (!standin_is_idle())
        standin_violation(function, "queued work may still use the memory");
    if (kind == PINNED_MEMORY)
        munmap((void *)(uintptr_t)address, found->size);
    else
        be_sim_release(standin_simulator(), address, NULL);
    standin_destroy(found);
    return result;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    TRY(standin_enter(__func__));
    *free = free_bytes();
    *total = standin_memory_bytes();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    TRY(standin_enter(__func__));
    REQUIRE(bytesize > 0, "the size is 0");
    be_sim *sim = standin_simulator();
    CUdeviceptr address = bytesize <= free_bytes() ? be_sim_allocate(sim, bytesize, NULL) : 0;
    if (!address)
        return CUDA_ERROR_OUT_OF_MEMORY;
    add_allocation(DEVICE_MEMORY, address, be_sim_bytes(sim, address, bytesize, NULL), bytesize);
    *dptr = address;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return release(__func__, DEVICE_MEMORY, dptr);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags)
{
    TRY(standin_enter(__func__));
    REQUIRE(bytesize > 0 && Flags == 0, "the size is 0, or the stand-in does not know the flags");
    void *bytes = mmap(NULL, bytesize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    add_allocation(PINNED_MEMORY, (uintptr_t)bytes, bytes, bytesize);
    *pp = bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    return release(__func__, PINNED_MEMORY, (uintptr_t)p);
}

static void require_device_range(const char *function, CUdeviceptr start, size_t bytes)
{
    if (bytes == 0 || !is_device_range(start, bytes))
        standin_violation(function,
                          "the range is not within one allocation of the current context");
}

static bool is_host_range(const void *pointer, size_t bytes)
{
    uintptr_t start = (uintptr_t)pointer;
    for (allocation *a = standin_next(PINNED_MEMORY, NULL); a; a = standin_next(PINNED_MEMORY, a))
        if (holds(a, start, 1))
            return holds(a, start, bytes);
    return pointer && !is_device_range(start, 1);
}

static size_t transfer(const work *job)
{
    be_sim *sim = standin_simulator();
    be_error error = {0};
    if (job->host_from)
        be_sim_write(sim, job->to, job->host_from, job->bytes, &error);
    else if (job->host_to)
        be_sim_read(sim, job->host_to, job->from, job->bytes, &error);
    else if (job->from)
        be_sim_copy(sim, job->to, job->from, job->bytes, &error);
    else
        be_sim_fill(sim, job->to, job->value, job->bytes, &error);
    REQUIRE(error.status == BE_OK, error.message);
    return job->bytes;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    TRY(standin_enter(__func__));
    REQUIRE(is_host_range(srcHost, ByteCount), "the source is not host memory of this size");
    require_device_range(__func__, dstDevice, ByteCount);
    standin_queue(__func__, hStream,
                  (work){transfer, .to = dstDevice, .host_from = srcHost, .bytes = ByteCount});
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    TRY(standin_enter(__func__));
    REQUIRE(is_host_range(dstHost, ByteCount), "the destination is not host memory of this size");
    require_device_range(__func__, srcDevice, ByteCount);
    standin_queue(__func__, hStream,
                  (work){transfer, .from = srcDevice, .host_to = dstHost, .bytes = ByteCount});
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    TRY(standin_enter(__func__));
    require_device_range(__func__, dstDevice, ByteCount);
    require_device_range(__func__, srcDevice, ByteCount);
    REQUIRE(dstDevice + ByteCount <= srcDevice || srcDevice + ByteCount <= dstDevice,
            "the ranges overlap");
    standin_queue(__func__, hStream,
                  (work){transfer, .to = dstDevice, .from = srcDevice, .bytes = ByteCount});
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    TRY(standin_enter(__func__));
    require_device_range(__func__, dstDevice, N);
    standin_queue(__func__, hStream, (work){transfer, .to = dstDevice, .bytes = N, .value = uc});
    return CUDA_SUCCESS;
}
