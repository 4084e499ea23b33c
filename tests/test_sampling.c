// Stages that are right but cannot simply be repeated: those that drift, and those too slow.
#include "labs/01_serial_loop/add.h"
#include "tests/support/device.h"
#include "tests/support/rows.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <time.h>

#include <cmocka.h>

enum { SIZE = 1000 };

static const char kernel[] = "__global__ void scale(real *y, real factor, size_t n)\n"
                             "{\n"
                             "    for (size_t i = 0; i < n; i++)\n"
                             "        y[i] *= factor;\n"
                             "}\n";

static be_rig rig;

static int set_up(void **state)
{
    (void)state;
    open_test_rig(&rig);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    be_close_rig(&rig);
    return 0;
}

static void need_device(void)
{
    if (!rig.gpu)
        skip();
}

// --- Drift

static float factor;
static size_t sound_calls; // in a row, that began from ordinary numbers

static be_plan plan_scale(size_t n, be_type dtype)
{
    return (be_plan){.operands = {{"y", BE_IN_PLACE, dtype, n}}};
}

static void fill_scale(const be_data *d)
{
    be_fill_uniform(d, Y, d->n, 1, 2);
}

static void scale_on_host(const be_data *d)
{
    float *y = d->host[Y];
    sound_calls = isnormal(y[0]) ? sound_calls + 1 : 0;
    for (size_t i = 0; i < d->n; i++)
        y[i] *= factor;
}

static void scale_on_device(be_device *gpu, const be_data *d)
{
    float first = 0;
    be_queue_download(gpu, &first, d->device[Y], 0, 1);
    be_wait(gpu);
    sound_calls = isnormal(first) ? sound_calls + 1 : 0;
    be_launch(gpu, "scale", be_grid(1, 1), d->device[Y], factor, d->n);
}

static const be_operation scale = {"scale", .plan = plan_scale, .fill = fill_scale,
                                   .reference = scale_on_host};

// Two calls in a row leave the range of f32, so every sample must start afresh.
static void check_drift(const be_stage *stage)
{
    const float factors[] = {0x1p100F, 0x1p-70F, 0x1p-100F}; // to infinity, denormals and zero
    for (size_t i = 0; i < BE_LENGTH(factors); i++) {
        factor = factors[i];
        be_results results = measure_rows(&rig, SIZE, BE_F32, BE_STAGES(stage));
        const be_row *row = &results.rows[0];
        assert_timed(row);
        assert_true(sound_calls >= row->sample_count);
        for (size_t k = 0; k < row->sample_count; k++)
            assert_int_equal(row->samples[k].iterations, 1);
        be_results_free(&results);
    }
}

static void test_drift_on_the_host(void **state)
{
    (void)state;
    check_drift(&(be_stage){"host", "", &scale, .host = {scale_on_host}});
}

static void test_drift_on_the_device(void **state)
{
    (void)state;
    need_device();
    be_add_kernels(rig.gpu, "scale.cu", kernel);
    check_drift(&(be_stage){"kernel", "", &scale, .device = scale_on_device});
}

// --- Stages that are too slow

enum { SLOW_SIZE = 1 << 20 };

// At least 5 s for SLOW_SIZE, however fast or busy the machine is.
static void dawdle(const be_data *d)
{
    assert_true(d->n <= SLOW_SIZE / 8);
    nanosleep(&(struct timespec){.tv_nsec = 5000 * (long)d->n}, NULL);
}

static void dawdle_on_device(be_device *gpu, const be_data *d)
{
    (void)gpu;
    dawdle(d);
}

static void test_a_slow_stage_is_skipped_without_being_run(void **state)
{
    (void)state;
    const be_stage slow = {"slow", "", &add_operation, .host = {dawdle}};
    const be_stage brisk = {"brisk", "", &add_operation, .host = {add_operation.reference}};
    be_results results = measure_rows(&rig, SLOW_SIZE, BE_F32, BE_STAGES(&slow, &brisk));
    assert_untimed(&results.rows[0], BE_SKIPPED, "one call would take about");
    assert_timed(&results.rows[1]);
    be_results_free(&results);
}

static void test_a_slow_kernel_is_kept_from_the_watchdog(void **state)
{
    (void)state;
    need_device();
    be_rig desktop = rig;
    desktop.device.has_watchdog = true;
    const be_stage slow = {"slow", "", &add_operation, .device = dawdle_on_device};
    be_results results = measure_rows(&desktop, SLOW_SIZE, BE_F32, BE_STAGES(&slow));
    assert_untimed(&results.rows[0], BE_SKIPPED, "watchdog");
    be_results_free(&results);
}

// --- A machine that changes speed

static bool has_changed, goes_wrong;

static void wait_then_add(const be_data *d, long microseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
    add_operation.reference(d);
}

static void baseline(const be_data *d)
{
    if (!(has_changed && goes_wrong))
        wait_then_add(d, has_changed ? 30000 : 0);
}

static void change_the_machine(const be_data *d)
{
    has_changed = true;
    wait_then_add(d, 10000);
}

static be_results measure_with_control(bool wrong_later)
{
    has_changed = false, goes_wrong = wrong_later;
    be_rig watchful = rig;
    watchful.watches_machine = true;
    const be_stage first = {"first", "", &add_operation, .host = {baseline}};
    const be_stage second = {"second", "", &add_operation, .host = {change_the_machine}};
    return measure_rows(&watchful, SIZE, BE_F32, BE_STAGES(&first, &second));
}

static void test_the_best_cpu_stage_is_timed_again_at_the_end(void **state)
{
    (void)state;
    be_results results = measure_with_control(false);
    assert_true(be_number_of(&results.rows[0], "repeat_time") >= 30e6); // a sleep is never short
    assert_true(isnan(be_number_of(&results.rows[1], "repeat_time")));
    assert_true(be_number_of(&results.rows[1], "preemption_rate") >= 0);
    be_results_free(&results);
}

static void test_a_stage_that_is_wrong_the_second_time_fails(void **state)
{
    (void)state;
    be_results results = measure_with_control(true);
    assert_untimed(&results.rows[0], BE_WRONG, "when it was repeated");
    be_results_free(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_drift_on_the_host),
        cmocka_unit_test(test_drift_on_the_device),
        cmocka_unit_test(test_a_slow_stage_is_skipped_without_being_run),
        cmocka_unit_test(test_a_slow_kernel_is_kept_from_the_watchdog),
        cmocka_unit_test(test_the_best_cpu_stage_is_timed_again_at_the_end),
        cmocka_unit_test(test_a_stage_that_is_wrong_the_second_time_fails),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
