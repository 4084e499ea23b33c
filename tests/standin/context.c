// Starting the driver, contexts, handles, and injected errors.
#include "tests/standin/standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUctx_st {
    int users;
    CUresult fault;
};

static struct CUctx_st contexts[MAX_GPUS];
static _Thread_local CUcontext current;
static bool started;
static be_sim *simulator;
static object *live;
static object *destroyed; // kept, so that a stale handle never matches a new one

void standin_violation(const char *function, const char *rule)
{
    fflush(NULL);
    fprintf(stderr, "stand-in driver: %s: %s\n", function, rule);
    _Exit(70);
}

long standin_setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static bool is_sticky(CUresult code)
{
    return code == CUDA_ERROR_ILLEGAL_ADDRESS || code == CUDA_ERROR_LAUNCH_TIMEOUT ||
           code == CUDA_ERROR_MISALIGNED_ADDRESS || code == CUDA_ERROR_LAUNCH_FAILED ||
           code == CUDA_ERROR_ASSERT || code == CUDA_ERROR_HARDWARE_STACK_ERROR;
}

static CUresult injected(const char *function)
{
    static long calls;
    const char *order = getenv("STANDIN_FAIL");
    size_t length = strcspn(function, "_"); // without any "_v2"
    if (!order || strncmp(order, function, length) != 0 || order[length] != ':')
        return CUDA_SUCCESS;
    char *rest = NULL;
    long chosen = strtol(order + length + 1, &rest, 10);
    REQUIRE(*rest == ':', "STANDIN_FAIL must read FUNCTION:N:CODE");
    if (++calls != chosen)
        return CUDA_SUCCESS;
    CUresult code = (CUresult)strtol(rest + 1, NULL, 10);
    if (is_sticky(code) && current)
        standin_fault(code);
    return code;
}

CUresult standin_call(const char *function)
{
    if (!started)
        standin_violation(function, "cuInit must succeed first");
    return injected(function);
}

CUresult standin_enter(const char *function)
{
    if (!current || !current->users)
        standin_violation(function, "no context is current");
    TRY(standin_call(function));
    return current->fault;
}

void standin_fault(CUresult code)
{
    if (!current->fault)
        current->fault = code;
}

CUresult standin_status(void)
{
    return current->fault;
}

be_sim *standin_simulator(void)
{
    if (simulator)
        return simulator;
    const be_sim_card turing = {.multiprocessors = MULTIPROCESSORS,
                                .threads_per_sm = RESIDENT_THREADS,
                                .blocks_per_sm = 16,
                                .shared_per_sm = 64 << 10,
                                .shared_per_block = MAX_SHARED_BYTES,
                                .memory_bytes = MAX_GPUS * standin_memory_bytes()};
    be_error error = {0};
    simulator = be_sim_open(&turing, &error);
    REQUIRE(simulator, error.message);
    return simulator;
}

void *standin_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    REQUIRE(memory, "the host is out of memory");
    return memory;
}

void *standin_create(object_kind kind, size_t bytes)
{
    object *made = standin_allocate(bytes);
    *made = (object){.kind = kind, .gpu = (int)(current - contexts), .next = live};
    live = made;
    return made;
}

static void *next_object(object_kind kind, const object *previous, bool is_elsewhere)
{
    object *found = previous ? previous->next : live;
    while (found && (found->kind != kind || (found->gpu != current - contexts) != is_elsewhere))
        found = found->next;
    return found;
}

void *standin_next(object_kind kind, const void *previous)
{
    return next_object(kind, previous, false);
}

void *standin_next_elsewhere(object_kind kind, const void *previous)
{
    return next_object(kind, previous, true);
}

void *standin_check(const char *function, object_kind kind, void *handle)
{
    for (void *found = standin_next(kind, NULL); found; found = standin_next(kind, found))
        if (found == handle)
            return found;
    standin_violation(function, "the handle is not a live one of the current context");
}

void standin_destroy(void *handle)
{
    object *doomed = handle, **link = &live;
    while (*link != doomed)
        link = &(*link)->next;
    *link = doomed->next;
    doomed->next = destroyed;
    destroyed = doomed;
}

CUresult cuInit(unsigned int Flags)
{
    REQUIRE(Flags == 0, "the flags must be 0");
    TRY(injected(__func__));
    long gpus = standin_setting("STANDIN_GPUS", 1);
    REQUIRE(gpus <= MAX_GPUS, "STANDIN_GPUS is too large");
    started = gpus > 0;
    return started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    TRY(standin_call(__func__));
    REQUIRE(dev >= 0 && dev < standin_setting("STANDIN_GPUS", 1), "no such device");
    contexts[dev].users++;
    *pctx = &contexts[dev];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    static const char *const leaks[] = {"a stream leaked",      "an event leaked",
                                        "a module leaked",      "a module leaked",
                                        "device memory leaked", "pinned memory leaked"};
    REQUIRE(dev >= 0 && dev < MAX_GPUS && contexts[dev].users, "the context is not retained");
    if (--contexts[dev].users == 0)
        for (const object *left = live; left; left = left->next)
            REQUIRE(left->gpu != dev, leaks[left->kind]);
    return standin_call(__func__);
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    TRY(standin_call(__func__));
    bool known = !ctx;
    for (int i = 0; i < MAX_GPUS; i++)
        known |= ctx == &contexts[i] && contexts[i].users;
    REQUIRE(known, "the context is not retained");
    current = ctx;
    return CUDA_SUCCESS;
}

__attribute__((destructor)) static void at_exit(void)
{
    for (int i = 0; i < MAX_GPUS; i++)
        REQUIRE(!contexts[i].users, "a context leaked");
}
