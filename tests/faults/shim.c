// Preloaded into a program, this makes one of its allocations or device calls fail. Only calls
// from our own code and from cJSON count, since a driver's are not ours to mend. It needs glibc.
//
// A site is a function and the calls that led to it, written as offsets that addr2line can read:
// "malloc,1f2e3,1f4a0". It reads these variables:
//
//   FAULT_PROGRAM=PATH   the program to act in; others that it starts are left alone
//   FAULT_DEPTH=N        how many callers tell two sites apart
//   FAULT_LOG=PATH       gets a line for each site that is reached, or only for the one that failed
//   FAULT_SITE=SITE      fails, the first time that it is reached
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own names
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum { MOST_FRAMES = 32, MOST_SITES = 1 << 16 };

typedef struct {
    uintptr_t base, end;
} range;

static range program, json;
static const char *chosen, *log_path;
static long depth;

static bool holds(range code, const void *address)
{
    return (uintptr_t)address >= code.base && (uintptr_t)address < code.end;
}

static int find_ranges(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    range *code = !program.end ? &program : strstr(object->dlpi_name, "libcjson") ? &json : NULL;
    for (int i = 0; code && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD)
            *code =
                (range){object->dlpi_addr, object->dlpi_addr + segment->p_vaddr + segment->p_memsz};
    }
    return 0;
}

__attribute__((constructor)) static void start(void)
{
    char self[PATH_MAX];
    const char *wanted = getenv("FAULT_PROGRAM"), *callers = getenv("FAULT_DEPTH");
    if (!wanted || !callers || !realpath("/proc/self/exe", self) || strcmp(self, wanted) != 0)
        return;
    depth = strtol(callers, NULL, 10);
    chosen = getenv("FAULT_SITE");
    log_path = getenv("FAULT_LOG");
    backtrace((void *[1]){0}, 1); // the first call loads a library
    dl_iterate_phdr(find_ranges, NULL);
}

static bool is_new(const char *site)
{
    static uint64_t seen[MOST_SITES];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uint64_t hash = 1;
    for (; *site; site++)
        hash = (hash ^ (unsigned char)*site) * 0x100000001B3U;
    pthread_mutex_lock(&lock);
    size_t slot = hash % MOST_SITES;
    while (seen[slot] && seen[slot] != hash)
        slot = (slot + 1) % MOST_SITES;
    bool was_empty = !seen[slot];
    seen[slot] = hash;
    pthread_mutex_unlock(&lock);
    return was_empty;
}

static bool must_fail(const char *function, const void *caller)
{
    if (!holds(program, caller) && !holds(json, caller))
        return false;
    if (chosen && strncmp(chosen, function, strlen(function)) != 0)
        return false;
    void *frames[MOST_FRAMES];
    char site[64 + 20 * MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), length = sprintf(site, "%s", function);
    for (int i = 0, kept = 0; i < count && kept < depth; i++) {
        if (holds(program, frames[i])) {
            length += sprintf(site + length, ",%zx", (uintptr_t)frames[i] - program.base - 1);
            kept++;
        }
    }
    if ((chosen && strcmp(site, chosen) != 0) || !is_new(site))
        return false;
    int log = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    site[length] = '\n';
    if (write(log, site, (size_t)length + 1) < 0)
        abort();
    close(log);
    if (chosen)
        errno = ENOMEM;
    return chosen != NULL;
}

#define MUST_FAIL must_fail(__func__, __builtin_return_address(0))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t bytes)
{
    return MUST_FAIL ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    return MUST_FAIL ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes)
{
    return MUST_FAIL ? NULL : __libc_realloc(memory, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return MUST_FAIL ? NULL : __libc_memalign(alignment, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    void *found = MUST_FAIL ? NULL : __libc_memalign(alignment, bytes);
    if (found)
        *memory = found;
    return found ? 0 : ENOMEM;
}

char *strdup(const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = MUST_FAIL ? NULL : __libc_malloc(bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

int vasprintf(char **text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    *text = length < 0 || MUST_FAIL ? NULL : __libc_malloc((size_t)length + 1);
    return *text ? vsnprintf(*text, (size_t)length + 1, format, arguments) : -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Each device function, the code that it fails with, and for one that returns a handle, which
// argument (from 1) receives that code. The codes mean "out of memory" or "out of resources".
// clang-format off
#define DEVICE_FUNCTIONS(X)                                                                        \
    X(clCreateContext, -6, 6) X(clCreateCommandQueue, -6, 4) X(clCreateBuffer, -4, 5)              \
    X(clCreateSubBuffer, -4, 5) X(clEnqueueMapBuffer, -12, 10) X(clEnqueueFillBuffer, -5, 0)       \
    X(clEnqueueWriteBuffer, -5, 0) X(clEnqueueReadBuffer, -5, 0) X(clEnqueueCopyBuffer, -5, 0)     \
    X(clCreateProgramWithSource, -6, 5) X(clBuildProgram, -6, 0) X(clCreateKernel, -6, 3)          \
    X(clSetKernelArg, -5, 0) X(clEnqueueNDRangeKernel, -5, 0) X(clGetEventProfilingInfo, -5, 0)    \
    X(clEnqueueMarkerWithWaitList, -5, 0) X(clEnqueueBarrierWithWaitList, -5, 0)                   \
    X(nvrtcCreateProgram, 1, 0) X(nvrtcCompileProgram, 1, 0) X(nvrtcGetCUBIN, 1, 0)                \
    X(cuDevicePrimaryCtxRetain, 2, 0) X(cuStreamCreate, 2, 0) X(cuEventCreate, 2, 0)               \
    X(cuMemAlloc_v2, 2, 0) X(cuMemHostAlloc, 2, 0) X(cuMemsetD8Async, 2, 0)                        \
    X(cuMemcpyHtoDAsync_v2, 2, 0) X(cuMemcpyDtoHAsync_v2, 2, 0) X(cuMemcpyDtoDAsync_v2, 2, 0)      \
    X(cuModuleLoadData, 2, 0) X(cuModuleGetFunction, 2, 0) X(cuLaunchKernel, 701, 0)               \
    X(cuEventRecord, 2, 0)
// clang-format on

// They all take at most 11 integers or pointers, and on 64-bit Linux it does no harm to pass more.
// So one type serves, and no vendor's header is needed.
typedef void *word;
typedef intptr_t device_function(word, word, word, word, word, word, word, word, word, word, word);

#define WRAP(name, code, receiver)                                                                 \
    static device_function *real_##name;                                                           \
    static intptr_t wrapped_##name(word a, word b, word c, word d, word e, word f, word g, word h, \
                                   word i, word j, word k)                                         \
    {                                                                                              \
        if (!must_fail(#name, __builtin_return_address(0)))                                        \
            return real_##name(a, b, c, d, e, f, g, h, i, j, k);                                   \
        int *told = (word[]){NULL, a, b, c, d, e, f, g, h, i, j, k}[receiver];                     \
        if (told)                                                                                  \
            *told = (code);                                                                        \
        return (receiver) ? 0 : (code);                                                            \
    }
DEVICE_FUNCTIONS(WRAP)

// The back ends find every device function by name, so this is where they can be wrapped.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *dlsym(void *library, const char *symbol)
{
    static void *(*real)(void *, const char *);
    const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    for (size_t i = 0; !real && i < sizeof versions / sizeof *versions; i++)
        real = (void *(*)(void *, const char *))dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    if (!real)
        abort();
    // With optimisation this is a jump, so RTLD_NEXT still means what its caller meant.
    if (!holds(program, __builtin_return_address(0)))
        return real(library, symbol);
    void *found = real(library, symbol);
#define OFFER(name, code, receiver)                                                                \
    if (found && strcmp(symbol, #name) == 0) {                                                     \
        real_##name = (device_function *)found;                                                    \
        return (void *)wrapped_##name;                                                             \
    }
    DEVICE_FUNCTIONS(OFFER)
    return found;
}
