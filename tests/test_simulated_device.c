// What is particular to the device "sim": its cards, its checks and counts, and its lack of a
// clock.
#include "src/device/sim/control.h"
#include "src/simulator/compiler.h"
#include "tests/support/device.h"

#include <breakeven/array.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char kernels[] =
    "__global__ void number(int *out)\n"
    "{\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    out[i] = 3 * i;\n"
    "}\n"
    "__global__ void idle_race(int *out)\n"
    "{\n"
    "    __shared__ int last;\n"
    "    last = threadIdx.x;\n" // line 9, which an optimiser removes
    "    out[threadIdx.x] = 1;\n"
    "}\n"
    "__global__ void queue(int *out, int *next)\n"
    "{\n"
    "    out[atomicAdd(next, 1)] = blockIdx.x;\n"
    "}\n"
    "__global__ void count_to(int *out, int n)\n"
    "{\n"
    "    for (int i = 0; i < n; i++)\n"
    "        *out = i;\n"
    "}\n"
    "__global__ void leave_early(int *out)\n"
    "{\n"
    "    if (threadIdx.x >= 32) return;\n"
    "    __syncthreads();\n" // line 24
    "    out[threadIdx.x] = 1;\n"
    "}\n"
    "__global__ void __launch_bounds__(64) narrow(int *out) { *out = 1; }\n"
    "__global__ void greedy(int *out)\n"
    "{\n"
    "    __shared__ int all[12289];\n" // one word more than 48 KiB
    "    all[threadIdx.x] = 1;\n"
    "    *out = all[0];\n"
    "}\n";

static int forget_settings(void **state)
{
    (void)state;
    return unsetenv("BREAKEVEN_SIM_SEED") | unsetenv("BREAKEVEN_SIM_STEPS") |
           unsetenv("BREAKEVEN_SIM_CHECKS");
}

static be_device *open_simulator(const char *choice)
{
    be_error error = {0};
    if (!be_sim_compiler_name(&error)) {
        print_message("%s\n", error.message);
        skip();
    }
    be_device *gpu = be_device_open(choice, &error);
    assert_string_equal(error.message, "");
    be_add_kernels(gpu, "mine.cu", kernels);
    return gpu;
}

static void a_card_gives_its_limits(void **state)
{
    (void)state;
    const struct {
        const char *choice;
        int capability, multiprocessors;
        double occupancy; // with blocks of 768 threads
    } cards[] = {{"sim", 75, 40, 768.0 / 1024}, {"SIM:a100", 80, 108, 1536.0 / 2048}};
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++) {
        be_device *gpu = open_simulator(cards[i].choice);
        const be_device_info *info = be_device_describe(gpu);
        assert_true(info->is_simulated);
        assert_int_equal(info->capability, cards[i].capability);
        assert_int_equal(info->multiprocessors, cards[i].multiprocessors);
        be_launch(gpu, "number", be_grid(1, 768), be_allocate(gpu, BE_I32, 768));
        assert_true(be_last_launch(gpu).occupancy == cards[i].occupancy);
        be_device_close(gpu);
    }
}

static void what_the_card_would_refuse_is_refused(void **state)
{
    (void)state;
    be_device *gpu = open_simulator("sim:t4");
    be_buffer *out = be_allocate(gpu, BE_I32, 2048);
    be_launch(gpu, "number", be_grid(1, 1025), out);
    assert_device_refused(gpu, BE_UNSUPPORTED, "1024");
    be_launch(gpu, "number", ((be_geometry){{1, 65536, 1}, {1, 1, 1}}), out);
    assert_device_refused(gpu, BE_UNSUPPORTED, "65535");
    be_launch(gpu, "narrow", be_grid(1, 65), out);
    assert_device_refused(gpu, BE_UNSUPPORTED, "64");
    be_launch(gpu, "greedy", be_grid(1, 1), out);
    assert_device_refused(gpu, BE_BAD_INPUT, "shared memory");
    assert_null(be_allocate(gpu, BE_U8, ((size_t)16 << 30) + 1));
    assert_int_equal(be_device_error(gpu)->status, BE_UNSUPPORTED);
    be_device_close(gpu);
}

static void it_checks_unoptimised_code_and_counts_optimised_code(void **state)
{
    (void)state;
    be_device *gpu = open_simulator("sim");
    be_buffer *out = be_allocate(gpu, BE_I32, 64);
    be_sim_counts counts = {0};
    be_count_launches(gpu, &counts);
    be_launch(gpu, "idle_race", be_grid(1, 64), out);
    assert_device_works(gpu);
    assert_int_equal(counts.total.shared_requests, 0);
    assert_int_equal(counts.total.sectors, 64 * 4 / 32);

    be_count_launches(gpu, NULL);
    be_launch(gpu, "idle_race", be_grid(1, 64), out);
    assert_device_refused(gpu, BE_FAILED, "mine.cu:9", "race");
    assert_int_equal(counts.launches, 1);
    be_sim_free_counts(&counts);
    be_device_close(gpu);
}

static void without_checks_a_large_launch_is_right_and_stays_in_bounds(void **state)
{
    (void)state;
    enum { COUNT = 1031 * 256 };
    static int32_t got[COUNT];
    setenv("BREAKEVEN_SIM_CHECKS", "no", 1);
    be_device *gpu = open_simulator("sim");
    be_buffer *out = be_allocate(gpu, BE_I32, COUNT);
    be_launch(gpu, "idle_race", be_grid(1, 64), out);
    be_launch(gpu, "number", be_cover(COUNT, 256), out);
    be_download(gpu, got, out);
    assert_device_works(gpu);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(got[i], 3 * i);
    be_launch(gpu, "number", be_cover(COUNT + 1, 256), out);
    assert_device_refused(gpu, BE_FAILED, "mine.cu:4", "out[263936]");
    be_device_close(gpu);
}

enum { BLOCKS = 24 };

static void find_order_of_blocks(const char *seed, int32_t order[BLOCKS])
{
    setenv("BREAKEVEN_SIM_SEED", seed, 1);
    be_device *gpu = open_simulator("sim");
    be_buffer *out = be_allocate(gpu, BE_I32, BLOCKS), *next = be_allocate(gpu, BE_I32, 1);
    be_set_bytes(gpu, next, 0);
    be_launch(gpu, "queue", be_grid(BLOCKS, 1), out, next);
    be_download(gpu, order, out);
    assert_device_works(gpu);
    be_device_close(gpu);
}

static void a_seed_chooses_the_order_of_blocks(void **state)
{
    (void)state;
    int32_t plain[BLOCKS], first[BLOCKS], again[BLOCKS], other[BLOCKS];
    find_order_of_blocks("", plain);
    find_order_of_blocks("7", first);
    find_order_of_blocks("7", again);
    find_order_of_blocks("8", other);
    for (int i = 0; i < BLOCKS; i++)
        assert_int_equal(plain[i], i);
    assert_memory_equal(first, again, sizeof first);
    assert_memory_not_equal(first, plain, sizeof first);
    assert_memory_not_equal(first, other, sizeof first);
}

static void the_limit_on_steps_can_be_set(void **state)
{
    (void)state;
    setenv("BREAKEVEN_SIM_STEPS", "1e4", 1);
    be_device *gpu = open_simulator("sim");
    be_buffer *out = be_allocate(gpu, BE_I32, 1);
    be_launch(gpu, "count_to", be_grid(1, 1), out, 10);
    assert_device_works(gpu);
    be_launch(gpu, "count_to", be_grid(1, 1), out, 10000);
    assert_device_refused(gpu, BE_FAILED, "hang");
    be_device_close(gpu);
}

static void a_warning_is_given_once(void **state)
{
    (void)state;
    be_device *gpu = open_simulator("sim");
    be_buffer *out = be_allocate(gpu, BE_I32, 32);
    for (int i = 0; i < 2; i++)
        be_launch(gpu, "leave_early", be_grid(1, 64), out);
    assert_device_works(gpu);
    char *warnings = be_take_warnings(gpu);
    assert_non_null(warnings);
    assert_ptr_equal(strstr(warnings, "mine.cu:24: "), warnings);
    assert_string_equal(strchr(warnings, '\n'), "\n");
    free(warnings);
    assert_null(be_take_warnings(gpu));
    be_device_close(gpu);
}

static void it_has_no_clock(void **state)
{
    (void)state;
    be_device *gpu = open_simulator("sim");
    be_timer_start(gpu);
    be_launch(gpu, "number", be_grid(1, 32), be_allocate(gpu, BE_I32, 32));
    assert_true(isnan(be_timer_stop(gpu)));
    assert_device_works(gpu);
    be_device_close(gpu);
}

static void arrays_work_there(void **state)
{
    (void)state;
    be_device_close(open_simulator("sim")); // or skip
    be_place *place = be_place_open("sim:l4", NULL);
    be_array *twos = be_array_fill(place, BE_F64, be_1d(1009), 2);
    be_array *cubes = be_array_map(place, "x * x * x", BE_WITH({"x", .array = twos}));
    be_array *sum = be_array_reduce(place, BE_SUM, BE_ALL_AXES, cubes);
    assert_true(be_array_get(place, sum, 0) == 8 * 1009);
    be_place_close(place);
}

#define TEST(name) cmocka_unit_test_setup(name, forget_settings)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_card_gives_its_limits),
        TEST(what_the_card_would_refuse_is_refused),
        TEST(it_checks_unoptimised_code_and_counts_optimised_code),
        TEST(without_checks_a_large_launch_is_right_and_stays_in_bounds),
        TEST(a_seed_chooses_the_order_of_blocks),
        TEST(the_limit_on_steps_can_be_set),
        TEST(a_warning_is_given_once),
        TEST(it_has_no_clock),
        TEST(arrays_work_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
