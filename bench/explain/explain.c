#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "bench/saving.h"
#include "bench/simulate.h"
#include "src/support/file.h"
#include "src/support/text.h"

#include <unistd.h>

static bool has_device_stage(const be_options *options)
{
    for (int i = 0; options->stages[i]; i++)
        if (options->stages[i]->device)
            return true;
    return false;
}

// The card is --device sim's. Else it is --against's if that is a built-in one, so that the counts
// and the occupancy below them are of one card.
static bool open_simulator(const be_options *options, const be_profile *card,
                           be_simulation *simulation, be_error *error)
{
    char device[BE_MAX_PATH];
    if (be_names_simulator(options->device))
        be_format(device, sizeof device, "%s", options->device);
    else
        be_format(device, sizeof device, "sim%s%s", card->built_in[0] ? ":" : "", card->built_in);
    be_rig rig;
    be_error remark = {0};
    if (!be_open_rig(&rig, device, options->threads, &remark, error))
        return false;
    rig.seed = options->seed;
    be_options all = *options;
    return be_split_off_simulation(&rig, &all, simulation);
}

static int simulate(const be_lab *lab, const be_simulation *simulation, FILE *out, FILE *err,
                    be_error *error)
{
    if (!be_check_simulation(lab, simulation, err, error))
        return be_exit_status(error);
    const be_options *options = &simulation->options;
    be_results results = {.context = be_describe_run(&simulation->rig)};
    be_format(results.context.lab, sizeof results.context.lab, "%s", lab->name);
    int wrong = 0;
    if (be_simulate_stages(simulation, &results, isatty(fileno(err)) ? err : NULL, error)) {
        // Saved first, so that a reader who closes the pipe does not lose the run.
        bool saved = options->json && be_write_counts(&results, options->json, error);
        fprintf(out, "%s: %s\n", lab->name, lab->title);
        be_print_counts(out, &results, options->stages);
        if (saved)
            fprintf(out, "\nSaved %s\n", options->json);
        for (size_t i = 0; i < results.simulated_count; i++)
            wrong |= results.simulated[i].outcome == BE_WRONG;
    }
    be_results_free(&results);
    return wrong || error->status != BE_OK;
}

static int print_counts(const be_lab *lab, const be_options *options, const be_profile *card,
                        FILE *out, FILE *err, be_error *error)
{
    if (!has_device_stage(options)) {
        fprintf(out, "%s no kernels, so there are no warps to count.%s\n",
                options->stages_left_out ? "The chosen stages have" : "This lab has",
                options->json ? " Nothing was saved." : "");
        return 0;
    }
    be_simulation simulation;
    be_error why = {0};
    if (open_simulator(options, card, &simulation, &why)) {
        int status = simulate(lab, &simulation, out, err, error);
        be_close_rig(&simulation.rig);
        return status;
    }
    if (why.status == BE_UNSUPPORTED && options->against && !options->json)
        be_print_wrapped(out, "", "The counts are skipped: %s.", why.message);
    else
        *error = why;
    return be_exit_status(error);
}

int be_explain(const be_lab *lab, const be_options *options, FILE *out, FILE *err, be_error *error)
{
    be_profile card = {0};
    if (options->against && !be_load_profile(options->against, &card, error))
        return be_exit_status(error);
    be_saving saving;
    if (options->json && !be_plan_saving(lab, options, &saving, error))
        return be_exit_status(error);
    int status = print_counts(lab, options, &card, out, err, error);
    if (status == 0 && options->against && !lab->explain_card(out, &card, error))
        return be_exit_status(error);
    return status;
}
