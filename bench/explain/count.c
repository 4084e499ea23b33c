// The run under Oclgrind: each device stage is called once, checked, and counted.
#include "bench/explain/explain.h"

#include "bench/cases.h"
#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_WORK = 1 << 14,   // words moved and operations: a fraction of a second in the simulator
    FEWEST_ELEMENTS = 1024, // in the largest array, to fill a few blocks
    MOST_BLOCK_SIZES = 6,   // from 32 to 1024
};

typedef struct {
    const be_options *options;
    be_rig rig;
    FILE *file; // that the plug-in adds to
    char path[32];
    bool wrong;
} simulation;

bool be_opens_operation(const be_stage *const *stages, int index)
{
    for (int i = 0; i < index; i++)
        if (stages[i]->device && stages[i]->operation == stages[index]->operation)
            return false;
    return stages[index]->device != NULL;
}

static double work_of(be_plan plan)
{
    // fmax() passes over a figure that is unknown.
    return fmax(plan.bytes, be_plan_bytes(&plan, BE_IN_PLACE)) / 4 + fmax(plan.flops, 0);
}

static bool has_few_elements(be_plan plan)
{
    for (int i = 0; i < BE_MAX_OPERANDS; i++)
        if (plan.operands[i].count >= FEWEST_ELEMENTS)
            return false;
    return true;
}

static size_t usual_size(const be_operation *operation)
{
    if (operation->explain_size)
        return operation->explain_size;
    be_type dtype = operation->default_dtype;
    size_t n = 1;
    while (2 * n <= operation->default_size &&
           (has_few_elements(operation->plan(n, dtype)) ||
            work_of(operation->plan(2 * n, dtype)) <= USUAL_WORK))
        n *= 2;
    return n;
}

static size_t explained_size(const be_options *options, const be_operation *operation)
{
    size_t n = options->sizes[0] ? options->sizes[0] : usual_size(operation);
    return be_allowed_size(operation, n);
}

double be_explained_load(const be_options *options, const be_operation *operation)
{
    size_t n = explained_size(options, operation);
    return work_of(operation->plan(n, be_asked_dtype(options, operation))) / USUAL_WORK;
}

static bool begin(simulation *run, be_error *error)
{
    // A file with no name leaves nothing behind, however the run ends.
    run->file = be_open_scratch_file();
    if (!run->file)
        return be_fail(error, BE_FAILED, "cannot make a temporary file for the counts");
    be_format(run->path, sizeof run->path, "/dev/fd/%d", fileno(run->file));
    setenv(BE_COUNTS_VARIABLE, run->path, 1);

    be_error remark = {0};
    if (!be_open_rig(&run->rig, "opencl", run->options->threads, &remark, error))
        return false;
    if (!run->rig.device.checks_accesses)
        return be_fail(error, BE_FAILED, "the device is %s, not Oclgrind", run->rig.device.name);
    be_pose_as_gpu(run->rig.gpu);
    be_attach_device(&run->rig, run->rig.gpu);
    run->rig.seed = run->options->seed;
    return true;
}

static void count_call(simulation *run, be_trial *trial, be_counted *stage)
{
    // What prepare() launched is outside the clocks, so it is left out of the counts too.
    if (ftruncate(fileno(run->file), 0) != 0) {
        be_set_error(&trial->error, BE_FAILED, "cannot clear the counts");
        return;
    }
    size_t launches = be_last_launch(trial->gpu).count;
    if (!be_check_trial(trial, &stage->row.max_error))
        return;
    be_error why = {0};
    if (!be_read_counts(run->path, NULL, &stage->counts, &why))
        be_set_error(&trial->error, BE_UNSUPPORTED, "%s", why.message);
    else if (be_last_launch(trial->gpu).count == launches)
        be_set_error(&trial->error, BE_UNSUPPORTED, "it launches none of our kernels");
    else if (stage->counts.launches == 0)
        be_set_error(&trial->error, BE_FAILED, "Oclgrind did not load the plug-in");
    else if (trial->stage->describe)
        trial->stage->describe(&trial->data, &stage->row, &trial->error);
}

static void count_stage(simulation *run, be_problem *problem, const be_stage *stage, size_t block,
                        be_counted *counted)
{
    counted->row = be_describe_row(problem, stage, block);
    be_format(counted->label.text, sizeof counted->label.text, block ? "%s block=%zu" : "%s",
              stage->name, block);
    be_trial trial;
    if (be_begin_trial(&trial, problem, stage, block))
        count_call(run, &trial, counted);
    if (!be_trial_ok(&trial))
        be_reject_row(&counted->row, trial.error.status == BE_UNSUPPORTED ? BE_SKIPPED : BE_WRONG,
                      "%s", trial.error.message);
    run->wrong |= counted->row.outcome == BE_WRONG;
    be_end_trial(&trial);
}

static bool count_case(simulation *run, be_counted_case *counted, be_error *error)
{
    const be_operation *operation = counted->operation;
    size_t n = explained_size(run->options, operation);
    be_type dtype = be_asked_dtype(run->options, operation);
    if (!be_problem_fits(&run->rig, operation, n, dtype, true, error))
        return false;
    counted->stages = calloc(BE_MAX_STAGES * MOST_BLOCK_SIZES, sizeof *counted->stages);
    if (!counted->stages)
        return be_fail(error, BE_FAILED, "out of memory");

    be_problem problem;
    bool ok = be_make_problem(&problem, &run->rig, operation, n, dtype, error) &&
              be_solve_problem(&problem, error);
    for (const be_stage *const *stage = run->options->stages; ok && *stage; stage++) {
        if ((*stage)->operation != operation || !(*stage)->device)
            continue;
        size_t block = be_first_block(&run->rig, *stage);
        do {
            count_stage(run, &problem, *stage, block, &counted->stages[counted->count++]);
            block = be_next_block(&run->rig, block);
        } while (block);
    }
    be_free_problem(&problem);
    return ok;
}

static bool report(const be_lab *lab, const be_options *options, const be_counted_case *cases,
                   size_t count, FILE *out, be_error *error)
{
    fprintf(out, "%s: %s\n", lab->name, lab->title);
    be_print_wrapped(
        out, "",
        "Simulated counts, not timings: Oclgrind ran each kernel once, and its threads "
        "were grouped in warps of %d, as on an NVIDIA GPU. Each answer was checked.",
        BE_WARP);
    for (size_t i = 0; i < count; i++)
        be_print_counts(out, cases, i);
    be_print_counts_key(out);
    if (!options->json)
        return true;
    if (!be_write_counts(lab, options, cases, count, error))
        return false;
    fprintf(out, "\nSaved %s\n", options->json);
    return true;
}

bool be_count_stages(const be_lab *lab, const be_options *options, FILE *out, bool *wrong,
                     be_error *error)
{
    simulation run = {.options = options};
    be_counted_case cases[BE_MAX_STAGES] = {0};
    size_t count = 0;
    bool ok = begin(&run, error);
    for (int i = 0; ok && options->stages[i]; i++) {
        if (be_opens_operation(options->stages, i)) {
            cases[count].operation = options->stages[i]->operation;
            ok = count_case(&run, &cases[count++], error);
        }
    }
    ok = ok && report(lab, options, cases, count, out, error);
    *wrong = run.wrong;

    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < cases[i].count; k++)
            be_row_free(&cases[i].stages[k].row);
        free(cases[i].stages);
    }
    be_close_rig(&run.rig);
    if (run.file)
        fclose(run.file);
    return ok;
}
