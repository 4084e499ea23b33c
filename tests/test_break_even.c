// The sweep's choices on planted times, which need no clock, and its handling of Ctrl-C.
#include "bench/break_even/track.h"
#include "labs/01_serial_loop/add.h"
#include "src/support/text.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

// --- Planted times

typedef struct {
    double fixed, each; // seconds a call, and for each element
} cost;

static void never_launched(be_device *gpu, const be_data *data)
{
    (void)gpu, (void)data;
    fail();
}

enum { SERIAL, SIMD, THREADS, ONE_THREAD, WIDE, STAGE_COUNT };
static const cost costs[] = {{0, 8e-9}, {0, 1e-9}, {5e-3, 5e-10}, {1e-5, 1e-7}, {1e-5, 2e-10}};
static const be_stage stages[] = {
    {.name = "serial"},
    {.name = "simd"},
    {.name = "threads"},
    {.name = "one_thread", .device = never_launched},
    {.name = "wide", .device = never_launched},
};
static const double crossing = 1e-5 / (1e-9 - 2e-10); // in elements, of simd and wide
static double power;                                  // a size n has n^power elements

// It knows its flops only when it is linear, so that the cube's growth has to be observed.
static be_plan plan(size_t n, be_type dtype)
{
    return (be_plan){
        {{"y", BE_IN_PLACE, dtype, n}}, .bytes = NAN, .flops = power == 1 ? (double)n : NAN};
}

static void plant_visit(be_track *track, size_t n)
{
    be_rung *rung = track->rungs, *end = rung + track->rung_count;
    while (rung < end && rung->n < n)
        rung++;
    if (rung == end || rung->n != n) {
        memmove(rung + 1, rung, (size_t)(end - rung) * sizeof *rung);
        *rung = (be_rung){.n = n, .rows = calloc(STAGE_COUNT, sizeof(be_row))};
        track->rung_count++;
    }
    rung->visits++;
    for (int i = 0; i < STAGE_COUNT; i++) {
        be_row *row = &rung->rows[i];
        be_format(row->stage, sizeof row->stage, "%s", stages[i].name);
        row->size = n;
        row->on_device = stages[i].device != NULL;
        for (int k = -2; k <= 2 && track->entrants[i].left_out.status == BE_OK; k++) {
            double time = (costs[i].fixed + costs[i].each * pow((double)n, power)) * (1 + k / 200.);
            assert_true(be_add_sample(row, (be_sample){1, time, time, time, 20 * time, 0}, NULL));
        }
        row->outcome = row->sample_count ? BE_MEASURED : BE_SKIPPED;
    }
}

static void sweep_planted_times(double exponent)
{
    power = exponent;
    const be_rig rig = {0};
    const be_context context = {.device = {.present = true, .is_gpu = true}};
    const be_operation operation = {.name = "planted", .plan = plan};
    be_track track = {
        &rig, &operation, BE_F32, 1, (size_t)pow(2e7, 1 / power), .entrant_count = STAGE_COUNT};
    track.entrants = calloc(STAGE_COUNT, sizeof(be_entrant));
    for (int i = 0; i < STAGE_COUNT; i++)
        track.entrants[i].stage = &stages[i];

    for (be_visit visit; (visit = be_plan_climb(&track, 100)).n;)
        plant_visit(&track, visit.n);
    const be_rung *top = &track.rungs[track.rung_count - 1];
    assert_int_equal(top->n, track.largest);
    assert_in_range(track.rung_count, 5, 15);
    // Only the stage that can never lead is gone. Threads were 5,000,000x behind at first.
    for (int i = 0; i < STAGE_COUNT; i++)
        assert_int_equal(top->rows[i].sample_count > 0, i != ONE_THREAD);
    assert_non_null(strstr(track.entrants[ONE_THREAD].dropped.message, "behind"));

    assert_int_equal(be_plan_refinement(&track, &context, NULL, 0).n, 0);
    for (be_visit visit; (visit = be_plan_refinement(&track, &context, NULL, 100)).n;)
        plant_visit(&track, visit.n);
    const be_rung *above = track.rungs;
    while (pow((double)above->n, power) < crossing)
        above++;
    assert_true((double)above->n < 1.13 * (double)above[-1].n);
    assert_true(above->visits > 1 || above[-1].visits > 1);
    be_free_track(&track);
}

static void test_a_length_is_refined_at_its_crossing(void **state)
{
    (void)state;
    sweep_planted_times(1);
}

static void test_so_is_an_edge_of_unknown_cost(void **state)
{
    (void)state;
    sweep_planted_times(3);
}

// --- Real runs

static enum { INTERRUPT, INTERRUPT_TWICE, GO_WRONG } mischief;
static size_t mischief_from;

static void add_with_mischief(const be_data *data)
{
    add_reference(data);
    if (data->n < mischief_from)
        return;
    if (mischief == GO_WRONG) {
        be_set(data, Y, 0, 99);
        return;
    }
    raise(SIGINT);
    if (mischief == INTERRUPT_TWICE) {
        usleep(200000);
        raise(SIGINT);
    }
}

static char path[] = "/tmp/breakeven-sweep-XXXXXX";

// Returns its exit status, with what it saved over a file that held "earlier".
static int run_sweep(be_results *saved)
{
    const be_stage stage = {"serial", "", &add_operation, .host = {add_with_mischief}};
    const be_lab lab = {"lab", "Planted", .stages = BE_STAGES(&stage)};
    FILE *file = fopen(path, "w"), *out = fopen("/dev/null", "w");
    fputs("earlier", file);
    fclose(file);
    char *argv[] = {"lab",           "--against=t4",   "--quick", "--budget=15", "--break-even",
                    "--device=none", "--sweep=1:4096", "--json",  path};
    int status = be_run_lab(&lab, BE_LENGTH(argv), argv, out, out);
    fclose(out);
    be_error ignored = {0};
    be_read_results(path, saved, &ignored);
    return status;
}

static void callers_handler(int number)
{
    (void)number;
}

static void test_an_interruption_keeps_rows_and_restores_the_handler(void **state)
{
    (void)state;
    signal(SIGINT, callers_handler);
    be_results saved = {0};
    mischief = INTERRUPT, mischief_from = 1000;
    assert_int_equal(run_sweep(&saved), 0);
    assert_true(saved.row_count > 1);
    for (size_t i = 0; i < saved.row_count; i++)
        assert_int_equal(saved.rows[i].sample_count > 0, saved.rows[i].size < mischief_from);
    be_results_free(&saved);
    assert_ptr_equal(signal(SIGINT, SIG_DFL), callers_handler);
}

static void test_an_early_interruption_leaves_the_earlier_file(void **state)
{
    (void)state;
    signal(SIGINT, SIG_DFL);
    be_results saved = {0};
    mischief = INTERRUPT, mischief_from = 1;
    assert_int_equal(run_sweep(&saved), 1);
    char text[16] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    assert_string_equal(text, "earlier");
}

static void test_a_second_interruption_ends_the_process(void **state)
{
    (void)state;
    signal(SIGINT, SIG_DFL);
    mischief = INTERRUPT_TWICE, mischief_from = 1;
    pid_t child = fork();
    if (child == 0)
        _exit(run_sweep(&(be_results){0}));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
}

static void test_every_size_is_checked(void **state)
{
    (void)state;
    be_results saved = {0};
    mischief = GO_WRONG, mischief_from = 1000;
    assert_int_equal(run_sweep(&saved), 1);
    int wrong = 0;
    for (size_t i = 0; i < saved.row_count; i++) {
        wrong += saved.rows[i].outcome == BE_WRONG;
        assert_int_equal(saved.rows[i].sample_count > 0, saved.rows[i].size < mischief_from);
    }
    assert_true(wrong > 0);
    be_results_free(&saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        // First, because a process that has started threads cannot safely fork.
        cmocka_unit_test(test_a_second_interruption_ends_the_process),
        cmocka_unit_test(test_a_length_is_refined_at_its_crossing),
        cmocka_unit_test(test_so_is_an_edge_of_unknown_cost),
        cmocka_unit_test(test_an_interruption_keeps_rows_and_restores_the_handler),
        cmocka_unit_test(test_an_early_interruption_leaves_the_earlier_file),
        cmocka_unit_test(test_every_size_is_checked),
    };
    close(mkstemp(path));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove(path);
    return failures;
}
