// The plug-in, on kernels whose counts can be worked out on paper. The program runs itself again
// under Oclgrind.
#include "src/explain/counts.h"
#include "src/support/text.h"

#include <breakeven/device.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { ELEMENTS = 4096 };

static be_device *gpu;
static be_error why_not;
static char path[32];
static FILE *file;

// In `body`, t is the thread's number in its block, and x, y and s are arrays of floats.
static be_counts count_in(be_geometry geometry, const char *helpers, const char *body)
{
    if (!gpu) {
        print_message("%s\n", why_not.message);
        skip();
    }
    char text[2048];
    be_format(text, sizeof text,
              "%s\n__global__ void sample(float *y, const float *x)\n{\n"
              "__shared__ __align__(16) float s[2048];\n"
              "int t = threadIdx.x + blockDim.x * threadIdx.y;\nfloat v = 0;\n%s\n}\n",
              helpers, body);
    static const float zeros[ELEMENTS];
    be_buffer *x = be_allocate(gpu, BE_F32, ELEMENTS);
    be_buffer *y = be_allocate(gpu, BE_F32, ELEMENTS);
    be_upload(gpu, x, zeros);
    be_upload(gpu, y, zeros);
    assert_int_equal(ftruncate(fileno(file), 0), 0);
    be_add_kernels(gpu, "sample.cu", text);
    be_launch(gpu, "sample", geometry, y, x);
    be_wait(gpu);
    be_free(gpu, x);
    be_free(gpu, y);
    if (be_device_error(gpu))
        fail_msg("%s", be_device_error(gpu)->message);
    be_counts counts;
    be_error error = {0};
    assert_true(be_read_counts(path, "sample", &counts, &error));
    assert_int_equal(counts.launches, 1);
    return counts;
}

static be_counts count(const char *body)
{
    return count_in(be_grid(1, BE_WARP), "", body);
}

typedef struct {
    const char *body;
    uint64_t requests, cost, least;
} worked;

static void check_all(const worked *cases, size_t length, const char *helpers, bool is_shared)
{
    for (const worked *want = cases; want < cases + length; want++) {
        be_counts c = count_in(be_grid(1, BE_WARP), helpers, want->body);
        worked got = is_shared ? (worked){"", c.shared_requests, c.passes, c.least_passes}
                               : (worked){"", c.requests, c.sectors, c.least_sectors};
        if (got.requests != want->requests || got.cost != want->cost || got.least != want->least)
            fail_msg("%s: %d requests cost %d, and at least %d", want->body, (int)got.requests,
                     (int)got.cost, (int)got.least);
    }
}

static void sectors(void **state)
{
    (void)state;
    const worked cases[] = {
        {"y[t] = 1;", 1, 4, 4},
        {"y[31 - t] = 1;", 1, 4, 4},
        {"y[t + 1] = 1;", 1, 5, 4},
        {"y[2 * t] = 1;", 1, 8, 4},
        {"y[8 * t] = x[t];", 2, 36, 8},
        {"v = x[5];", 1, 1, 1},
        {"((BE_GLOBAL char *)y)[t] = 1;", 1, 1, 1},
        {"((BE_GLOBAL double *)y)[t] = 1;", 1, 8, 8},
        {"((BE_GLOBAL float4 *)y)[t] = make_float4(1, 2, 3, 4);", 1, 16, 16},
    };
    check_all(cases, BE_LENGTH(cases), "", false);
}

static void what_a_compiler_would_make(void **state)
{
    (void)state;
    const worked cases[] = {
        {"tight p = ((BE_GLOBAL const tight *)x)[t];", 1, 16, 16},
        {"loose p = ((BE_GLOBAL const loose *)x)[t];", 4, 64, 16},
        {"v = x[t] * x[t];", 1, 4, 4},
        {"v = y[t]; __syncthreads(); v += y[t];", 2, 8, 8},
        {"v = x[t]; y[t] = v; v += x[t];", 3, 12, 12},
        {"y[t] = table[t % 2];", 1, 4, 4},
    };
    check_all(cases, BE_LENGTH(cases),
              "typedef struct { __align__(16) float a[4]; } tight;\n"
              "typedef struct { float a[4]; } loose;\n"
              "__constant__ float table[2] = {1, 2};",
              false);
}

static void lanes_part_and_meet_again(void **state)
{
    (void)state;
    const worked cases[] = {
        {"if (t % 2) y[t] = 1; else y[t] = 2;", 2, 8, 4},
        {"if (t % 2) v = 1; y[t] = v;", 1, 4, 4},
        {"if (t >= 8) return; y[t] = 1;", 1, 1, 1},
        {"for (int k = 0; k < t; k++) v++; y[t] = v;", 1, 4, 4},
        // Rounds of 24, 16 and 8 lanes.
        {"for (int k = 0; k < t / 8; k++) y[32 * k + t] = 1;", 3, 6, 6},
        // A lane's first store is in round t / 8, so counting each lane's stores would be wrong.
        {"for (int k = 0; k < 4; k++) if (t / 8 == k) y[t] = 1;", 4, 4, 4},
        {"int k = 0; while (k++ < 4) { if (t / 8 != k - 1) continue; y[t] = 1; }", 4, 4, 4},
        {"for (int k = 0; k < 2; k++) { for (int j = 0;; j++) if (j == t) break; y[t] = k; }", 2, 8,
         8},
        {"if (t < 16) put(y, t); else put(y, t);", 2, 4, 4},
        {"if (t < 16) v = 1; put(y, t); put(y, t + 32);", 2, 8, 8},
    };
    check_all(cases, BE_LENGTH(cases),
              "__device__ void put(BE_GLOBAL float *y, int t) { y[t] = 1; }", false);
}

static void bank_conflicts(void **state)
{
    (void)state;
    const worked cases[] = {
        {"s[t] = 1;", 1, 1, 1},
        {"s[2 * t] = 1;", 1, 2, 1},
        {"s[32 * t] = 1;", 1, 32, 1},
        {"s[33 * t] = 1;", 1, 1, 1},
        {"v = s[7];", 1, 1, 1},
        {"v = s[32 * (t % 2)];", 1, 2, 1},
        {"((BE_SHARED char *)s)[t] = 1;", 1, 1, 1},
        {"((BE_SHARED double *)s)[t] = 1;", 1, 2, 2},
        {"((BE_SHARED double *)s)[2 * t] = 1;", 1, 4, 2},
        {"((BE_SHARED float4 *)s)[t] = make_float4(1, 2, 3, 4);", 1, 4, 4},
        {"((BE_SHARED float4 *)s)[8 * t] = make_float4(1, 2, 3, 4);", 1, 32, 4},
    };
    check_all(cases, BE_LENGTH(cases), "", true);
}

static void idle_lanes(void **state)
{
    (void)state;
    be_counts full = count("y[t] = x[t];");
    assert_true(be_idle_share(&full) == 0);
    be_counts partial = count_in(be_grid(3, 40), "", "v = x[t];");
    assert_int_equal(partial.blocks, 3);
    assert_int_equal(partial.warps, 6);
    assert_true(be_idle_share(&partial) == 24.0 / 64);

    // Only the steps that the longer loop adds are compared, and 8 lanes take them.
    be_counts brief = count("if (t < 8) for (int k = 0; k < 1; k++) v++;");
    be_counts longer = count("if (t < 8) for (int k = 0; k < 9; k++) v++;");
    assert_true(longer.steps > brief.steps);
    assert_int_equal(longer.active_lanes - brief.active_lanes, 8 * (longer.steps - brief.steps));
}

static void warps_are_cut_along_x_first(void **state)
{
    (void)state;
    be_geometry square = {{1, 1, 1}, {16, 16, 1}};
    be_counts rows = count_in(square, "", "y[64 * threadIdx.y + threadIdx.x] = 1;");
    be_counts columns = count_in(square, "", "y[64 * threadIdx.x + threadIdx.y] = 1;");
    assert_true(be_sectors_per_request(&rows) == 4);
    assert_true(be_sectors_per_request(&columns) == 16);
}

static void busiest_thread(void **state)
{
    (void)state;
    be_counts counts = count_in(be_grid(2, 64), "",
                                "s[t] = 0; y[64 * blockIdx.x + t] = 1;\n"
                                "if (blockIdx.x == 0 && t == 40)\n"
                                "    for (int i = 0; i < 5; i++) y[200 + i] = s[t];");
    assert_int_equal(counts.thread_accesses, 6);
}

static void atomics_and_barriers(void **state)
{
    (void)state;
    be_counts counts = count_in(be_grid(2, 64), "",
                                "s[t] = 0; __syncthreads(); atomicAdd(&s[0], 1.0f);\n"
                                "__syncthreads(); atomicAdd(y, 1.0f);\n"
                                "atomicMax((BE_GLOBAL int *)y + 1, t);");
    assert_int_equal(counts.shared_atomics, 128);
    assert_int_equal(counts.global_atomics, 256);
    assert_int_equal(counts.barriers, 4);
    assert_int_equal(counts.requests, 0);
    assert_true(be_idle_share(&counts) == 0); // the retries of a float atomicAdd are not a GPU's
}

static void reading_the_file(void **state)
{
    (void)state;
    be_counts counts;
    be_error error = {0};
    be_launch_counts launches[] = {
        {sizeof *launches, true, "first", {.launches = 1, .requests = 2, .sectors = 8}},
        {sizeof *launches, true, "second", {.launches = 1, .requests = 2, .sectors = 64}},
        {sizeof *launches, false, "endless", {.launches = 1}},
    };
    assert_int_equal(ftruncate(fileno(file), 0), 0);
    assert_true(be_read_counts(path, NULL, &counts, &error));
    assert_true(isnan(be_sectors_per_request(&counts)));

    assert_true(pwrite(fileno(file), launches, 2 * sizeof *launches, 0) > 0);
    assert_true(be_read_counts(path, NULL, &counts, &error));
    assert_true(be_sectors_per_request(&counts) == 18);
    assert_true(pwrite(fileno(file), launches, sizeof launches, 0) > 0);
    assert_true(be_read_counts(path, "second", &counts, &error));
    assert_true(be_sectors_per_request(&counts) == 32);
    assert_false(be_read_counts(path, NULL, &counts, NULL));
    assert_int_equal(ftruncate(fileno(file), sizeof *launches + 1), 0);
    assert_false(be_read_counts(path, "first", &counts, NULL));
}

// Returns only when Oclgrind or the plug-in is missing.
static void run_again(const char *program)
{
    char plugin[BE_MAX_PATH];
    const char *programs = getenv("BREAKEVEN_BIN");
    be_format(plugin, sizeof plugin, "%s/breakeven-counts.so", programs ? programs : ".");
    setenv("BREAKEVEN_PLUGIN", plugin, 0);
    static be_counter counter;
    if (!be_find_counter(&counter, "chosen-later", &why_not))
        return;
    putenv(counter.settings[0]);
    putenv(counter.settings[1]);
    execl(counter.oclgrind, counter.oclgrind, program, (char *)NULL);
    exit(1);
}

int main(int argc, char **argv)
{
    (void)argc;
    bool is_simulated = getenv(BE_COUNTS_VARIABLE) != NULL;
    if (!is_simulated)
        run_again(argv[0]);
    file = tmpfile();
    if (!file)
        return 1;
    be_format(path, sizeof path, "/dev/fd/%d", fileno(file));
    setenv(BE_COUNTS_VARIABLE, path, 1);
    if (is_simulated && !(gpu = be_device_open("opencl", &why_not)) &&
        why_not.status != BE_UNSUPPORTED)
        return 1;

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sectors),
        cmocka_unit_test(what_a_compiler_would_make),
        cmocka_unit_test(lanes_part_and_meet_again),
        cmocka_unit_test(bank_conflicts),
        cmocka_unit_test(idle_lanes),
        cmocka_unit_test(warps_are_cut_along_x_first),
        cmocka_unit_test(busiest_thread),
        cmocka_unit_test(atomics_and_barriers),
        cmocka_unit_test(reading_the_file),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (gpu)
        be_device_close(gpu);
    return failures;
}
