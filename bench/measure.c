#include "bench/measure.h"

#include "bench/forecast.h"
#include "bench/sampling.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

enum { SMALLEST_SWEPT_BLOCK = 32, LARGEST_SWEPT_BLOCK = 1024 };

size_t be_first_block(const be_rig *rig, const be_stage *stage)
{
    return stage->sweeps_blocks && rig->gpu ? SMALLEST_SWEPT_BLOCK : 0;
}

size_t be_next_block(const be_rig *rig, size_t block)
{
    return 2 * block <= LARGEST_SWEPT_BLOCK && 2 * block <= rig->device.max_block ? 2 * block : 0;
}

be_row be_describe_row(const be_problem *problem, const be_stage *stage, size_t block)
{
    const be_plan *plan = &problem->plan;
    be_row row = {
        .size = problem->data.n,
        .dtype = problem->data.dtype,
        .on_device = stage->device != NULL,
        .wrong_way = stage->wrong_way || stage->skips_wait,
        .bytes = plan->bytes,
        .flops = plan->flops,
        .working_set = be_plan_bytes(plan, BE_IN_PLACE),
        .bytes_in = be_plan_bytes(plan, BE_INPUT),
        .bytes_out = be_plan_bytes(plan, BE_OUTPUT),
        .max_error = NAN,
    };
    if (stage->holds) {
        be_holdings held = stage->holds(stage, row.size, row.dtype);
        row.bytes = held.bytes;
        row.flops = held.flops;
        row.working_set += held.kept;
    }
    be_format(row.operation, sizeof row.operation, "%s", problem->operation->name);
    be_format(row.stage, sizeof row.stage, "%s", stage->name);
    for (int i = 0; i < BE_MAX_CASE_PARAMETERS && plan->parameters[i].key[0]; i++) {
        row.parameters[row.parameter_count] = plan->parameters[i];
        row.parameters[row.parameter_count++].in_name = true;
    }
    if (stage->right_way)
        be_set_text(&row, "right_way", stage->right_way->name, false);
    if (block)
        be_set_number(&row, "block", (double)block, true);
    return row;
}

static void describe_launch(be_launch_record launch, be_row *row)
{
    const size_t *threads = launch.geometry.threads;
    const size_t *blocks = launch.geometry.blocks;
    if (!be_find_parameter(row, "block"))
        be_set_number(row, "block", (double)(threads[0] * threads[1] * threads[2]), false);
    be_set_number(row, "blocks", (double)(blocks[0] * blocks[1] * blocks[2]), false);
    if (!isnan(launch.occupancy))
        be_set_number(row, "occupancy", launch.occupancy, false);
}

static double count_preemptions(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (double)usage.ru_nivcsw : NAN;
}

// Threads that share a core take turns at the scheduler's tick. That is slow but steady, so the
// spread of the samples does not show it.
static void take_samples(be_trial *trial, be_row *row)
{
    double before = count_preemptions(), start = be_now();
    be_take_samples(trial, row);
    if (trial->problem->rig->watches_machine && !trial->gpu)
        be_set_number(row, "preemption_rate",
                      round((count_preemptions() - before) / (be_now() - start)), false);
}

static void check_then_time(be_trial *trial, be_row *row)
{
    size_t launches = trial->gpu ? be_last_launch(trial->gpu).count : 0;
    if (!be_check_trial(trial, &row->max_error))
        return;
    if (trial->gpu && be_last_launch(trial->gpu).count > launches)
        describe_launch(be_last_launch(trial->gpu), row);
    if (!trial->stage->describe || trial->stage->describe(&trial->data, row, &trial->error))
        take_samples(trial, row);
    if (trial->stage->before_call && be_trial_ok(trial)) { // it may have changed what a call does
        be_reset_problem(trial->problem, trial->stage);
        be_check_trial(trial, &row->max_error);
    }
}

bool be_check_at_size(const be_problem *like, size_t n, const be_stage *stage, size_t block,
                      be_error *error)
{
    be_problem problem;
    be_trial trial = {0};
    double max_error = 0;
    if (be_make_problem(&problem, like->rig, like->operation, n, like->data.dtype, &trial.error) &&
        be_solve_problem(&problem, &trial.error)) {
        if (be_begin_trial(&trial, &problem, stage, block))
            be_check_trial(&trial, &max_error);
        be_end_trial(&trial);
    }
    be_free_problem(&problem);
    // A stage that cannot run at all is left to the trial at full size, which says why.
    return trial.error.status == BE_OK || trial.error.status == BE_UNSUPPORTED ||
           be_fail(error, BE_FAILED, "at size %zu: %s", n, trial.error.message);
}

void be_measure_row(be_problem *problem, const be_stage *stage, size_t block, bool follows_device,
                    be_row *row)
{
    size_t strict = problem->operation->strict_size;
    be_error why = {0};
    if (strict && problem->data.n > strict &&
        !be_check_at_size(problem, strict, stage, block, &why)) {
        be_reject_row(row, BE_WRONG, "%s", why.message);
        return;
    }
    be_trial trial;
    if (be_begin_trial(&trial, problem, stage, block)) {
        trial.follows_device = follows_device;
        check_then_time(&trial, row);
    }
    if (!be_trial_ok(&trial))
        be_reject_row(row, trial.error.status == BE_UNSUPPORTED ? BE_SKIPPED : BE_WRONG, "%s",
                      trial.error.message);
    be_end_trial(&trial);
}

static bool add_rows(be_problem *problem, const be_stage *stage, be_results *results,
                     be_error *error)
{
    size_t block = be_first_block(problem->rig, stage);
    do {
        be_row row = be_describe_row(problem, stage, block);
        be_error why = {0};
        if (be_stage_applies(problem->rig, stage, row.dtype, &why) &&
            be_stage_fits(problem->rig, stage, row.size, row.dtype, 1, &why) &&
            be_forecast_allows(problem, stage, block, &why))
            be_measure_row(problem, stage, block, false, &row);
        else
            be_reject_row(&row, BE_SKIPPED, "%s", why.message);
        if (!be_add_row(results, &row, error))
            return false;
        block = be_next_block(problem->rig, block);
    } while (block);
    return true;
}

// Stages are timed one after another, so a change in the machine's speed would pass for a
// difference between them. Timing the baseline again is the experiment's control.
static void repeat_baseline(be_problem *problem, const be_stage *const *stages, be_results *results)
{
    const double longest = 0.1; // seconds for a call; a slower one is not worth the wait
    const be_row *best = be_best_host(results, &results->rows[results->row_count - 1]);
    if (!best || be_median(best, BE_CALL) > longest)
        return;
    while (*stages && ((*stages)->operation != problem->operation ||
                       strcmp((*stages)->name, best->stage) != 0))
        stages++;
    if (!*stages)
        return;
    be_row again = be_describe_row(problem, *stages, 0);
    be_row *baseline = &results->rows[best - results->rows];
    be_measure_row(problem, *stages, 0, false, &again);
    if (again.outcome == BE_MEASURED)
        be_set_number(baseline, "repeat_time", 1e9 * be_median(&again, BE_CALL), false);
    else if (again.outcome == BE_WRONG)
        be_reject_row(baseline, BE_WRONG, "when it was repeated, %s", again.reason);
    be_row_free(&again);
}

bool be_measure_case(const be_rig *rig, const be_case *chosen, be_results *results, FILE *progress,
                     be_error *error)
{
    if (be_must_stop(rig))
        return true;
    size_t earlier_rows = results->row_count;
    be_problem problem;
    bool ok = be_make_problem(&problem, rig, chosen->operation, chosen->n, chosen->dtype, error) &&
              be_solve_problem(&problem, error);
    for (const be_stage *const *stage = chosen->stages; ok && *stage; stage++) {
        if ((*stage)->operation != chosen->operation)
            continue;
        if (progress)
            fprintf(progress, "\rmeasuring %s/%s/%zu/%s\033[K", chosen->operation->name,
                    (*stage)->name, chosen->n, be_type_name(chosen->dtype));
        ok = add_rows(&problem, *stage, results, error);
    }
    if (ok && rig->watches_machine && results->row_count > earlier_rows + 1)
        repeat_baseline(&problem, chosen->stages, results);
    if (progress)
        fputs("\r\033[K", progress);
    be_free_problem(&problem);
    return ok;
}
