// What the CUDA back end says and does when things go wrong, staged by the stand-in driver.
#include "tests/standin/scenario.h"

#ifdef BE_HAVE_CUDA

static void a_fault_is_lasting(void)
{
    adder a = open_adder(0, "add_multi_block", BE_F64, N);
    set_to_zero(&a, N * sizeof(double));
    MUST(launch(&a, N) && cuda->wait(a.gpu, &error));
    double seconds = 0;
    MUST(cuda->start_timer(a.gpu, &error) && launch(&a, N + 1));
    assert_false(cuda->stop_timer(a.gpu, &seconds, &error));
    expect_error(BE_FAILED, "compute-sanitizer");
    for (int i = 0; i < 2; i++) {
        assert_false(cuda->wait(a.gpu, &error));
        expect_error(BE_FAILED, "CUDA_ERROR_ILLEGAL_ADDRESS");
    }
    close_adder(&a);
}

// After a fault, the driver no longer says how much memory is free.
static void a_fault_is_not_taken_for_full_memory(void)
{
    be_device *gpu = be_device_open("cuda", &error);
    MUST(gpu);
    assert_null(be_allocate(gpu, BE_F32, 1));
    error = *be_device_error(gpu);
    expect_error(BE_FAILED, "until the program restarts");
    be_device_close(gpu);
}

static void a_refused_launch_is_not_lasting(void)
{
    adder a = open_adder(0, "add_multi_block", BE_F32, N);
    set_to_zero(&a, N * sizeof(float));
    assert_false(launch(&a, N));
    expect_error(BE_FAILED, "could not launch add_multi_block");
    MUST(launch(&a, N) && cuda->wait(a.gpu, &error));
    assert_null(cuda->find_kernel(a.gpu, a.module, "absent", &error));
    expect_error(BE_FAILED, "absent");
#if CUDA_VERSION >= 12040
    assert_false(launch_with(&a, be_grid(1, 1), N, 3, 4));
    expect_error(BE_BAD_INPUT, "parameter 3 of add_multi_block takes 8 bytes, not 4");
    assert_false(launch_with(&a, be_grid(1, 1), N, 4, 8));
    expect_error(BE_BAD_INPUT, "no parameter 4");
#endif
    close_adder(&a);
}

static void pinning_is_refused(void)
{
    void *gpu = open_gpu(0);
    assert_null(cuda->allocate_pinned(gpu, 1000, &error));
    expect_error(BE_UNSUPPORTED, "refused to pin");
    cuda->close(gpu);
}

static void finds_no_gpu(void)
{
    assert_int_equal(cuda->count(&error), 0);
    expect_error(BE_UNSUPPORTED, setting("EXPECTED"));
}

// Whether NVRTC 12 is installed or not, 13 must never be the one that is used.
static void needs_nvrtc_12(void)
{
    be_device_info info;
    MUST(cuda->describe(0, &info, &error));
    if (strstr(info.driver, "NVRTC 12")) {
        adds();
        return;
    }
    assert_null(cuda->open(0, &error));
    expect_error(BE_UNSUPPORTED, setting("EXPECTED"));
}

// Wherever the injected error strikes, it is reported, and nothing leaks.
static void fails_cleanly(void)
{
    adder a = {.gpu = cuda->count(&error) ? cuda->open(0, &error) : NULL};
    float y[N], x[N];
    double seconds = 0;
    be_kernel_info info;
    assert_false(a.gpu && prepare(&a, "add_multi_block", BE_F32, N) &&
                 cuda->describe_kernel(a.gpu, a.kernel, &info, &error) &&
                 cuda->start_timer(a.gpu, &error) && cuda->use_stream(a.gpu, 1, &error) &&
                 queue_sum(&a, y, x) && cuda->copy(a.gpu, at(a.x, 0), at(a.y, 0), 4, &error) &&
                 cuda->fill(a.gpu, at(a.x, 0), 0, 4, &error) &&
                 cuda->stop_timer(a.gpu, &seconds, &error) && cuda->wait(a.gpu, &error));
    assert_contains(error.message, "CUDA_ERROR_INVALID_VALUE");
    close_adder(&a);
}

// Shows that the stand-in would notice.
static void breaks_a_rule(void)
{
    const char *mistake = setting("MISTAKE");
    adder a = open_adder(0, "add_multi_block", BE_F32, N);
    adder other = open_adder(1, "add_multi_block", BE_F32, N);
    if (strcmp(mistake, "overrun") == 0)
        cuda->fill(a.gpu, at(a.y, 1), 0, N * sizeof(float), &error);
    if (strcmp(mistake, "context") == 0)
        cuda->fill(other.gpu, at(a.y, 0), 0, 1, &error);
    if (strcmp(mistake, "block") == 0)
        launch_with(&a, be_grid(1, MAX_BLOCK + 1), N, 3, 8);
    if (strcmp(mistake, "argument") == 0)
        launch_with(&a, be_grid(1, 1), N, 2, 8);
    if (strcmp(mistake, "uninitialised") == 0 && launch(&a, N))
        cuda->wait(a.gpu, &error);
    if (strcmp(mistake, "leak") == 0)
        cuda->allocate(a.gpu, 1, &error);
    close_adder(&a);
    close_adder(&other);
}

#define INJECT(call)                                                                               \
    {                                                                                              \
        "fails cleanly at " #call, fails_cleanly, {"STANDIN_FAIL=" #call ":1"}, 0                  \
    }
#define MISTAKE(kind)                                                                              \
    {                                                                                              \
        "catches a mistake: " kind, breaks_a_rule, {"MISTAKE=" kind, "STANDIN_GPUS=2"},            \
            BROKE_A_RULE                                                                           \
    }

// clang-format off
static scenario scenarios[] = {
    SCENARIO(a_fault_is_lasting, NULL),
    SCENARIO(a_fault_is_not_taken_for_full_memory, "STANDIN_FAIL=cuMemGetInfo:1:710"),
    SCENARIO(a_fault_is_not_taken_for_full_memory, "STANDIN_FAIL=cuMemGetInfo:1:714"),
    SCENARIO(a_refused_launch_is_not_lasting, "STANDIN_FAIL=cuLaunchKernel:1:701"),
    SCENARIO(pinning_is_refused, "STANDIN_FAIL=cuMemHostAlloc:1:2"),
    SCENARIO(finds_no_gpu, "STANDIN_GPUS=0", "EXPECTED=CUDA_VISIBLE_DEVICES"),
    SCENARIO(finds_no_gpu, "STANDIN_VERSION=11080", "EXPECTED=driver 525"),
    SCENARIO(finds_no_gpu, "STANDIN_FAIL=cuInit:1:34", "EXPECTED=stubs folder"),
    SCENARIO(finds_no_gpu, "STANDIN_FAIL=cuInit:1:803", "EXPECTED=reboot"),
    SCENARIO(needs_nvrtc_12, "STANDIN_VERSION=12040", "EXPECTED=driver 580"),
    SCENARIO(needs_nvrtc_12, "STANDIN_CAPABILITY=60", "EXPECTED=capability 7.5"),
    INJECT(cuInit:1), INJECT(cuDeviceGetCount:1), INJECT(cuDeviceGet:2), INJECT(cuDeviceGetName:1),
    INJECT(cuDeviceTotalMem:1), INJECT(cuDeviceGetAttribute:5), INJECT(cuCtxSetCurrent:1),
    INJECT(cuDevicePrimaryCtxRetain:1), INJECT(cuStreamCreate:1), INJECT(cuStreamCreate:2),
    INJECT(cuEventCreate:3), INJECT(cuModuleLoadData:1), INJECT(cuModuleGetFunction:1),
    INJECT(cuMemAlloc:2), INJECT(cuFuncGetAttribute:2), INJECT(cuOccupancyMaxPotentialBlockSize:1),
    INJECT(cuEventRecord:1), INJECT(cuEventRecord:3), INJECT(cuStreamWaitEvent:1),
    INJECT(cuStreamWaitEvent:2), INJECT(cuMemcpyHtoDAsync:2), INJECT(cuLaunchKernel:1),
    INJECT(cuMemcpyDtoHAsync:1), INJECT(cuMemcpyDtoDAsync:1), INJECT(cuMemsetD8Async:1),
    INJECT(cuEventSynchronize:1), INJECT(cuEventElapsedTime:1), INJECT(cuCtxSynchronize:1),
    MISTAKE("overrun"), MISTAKE("context"), MISTAKE("block"), MISTAKE("argument"), MISTAKE("leak"),
    MISTAKE("uninitialised"),
};
// clang-format on

int main(int argc, char **argv)
{
    (void)argc;
    return run_scenarios(argv, scenarios, BE_LENGTH(scenarios));
}

#else

static void says_that_the_toolkit_was_missing(void **state)
{
    (void)state;
    assert_int_equal(cuda->count(&error), 0);
    assert_contains(error.message, "toolkit was missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(says_that_the_toolkit_was_missing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
