#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "src/support/installation.h"
#include "src/support/process.h"
#include "src/support/text.h"

#include <stdlib.h>
#include <string.h>

#define SECOND_RUN "BREAKEVEN_EXPLAINING"

enum { SLOW_LOAD = 500 };

static bool has_device_stage(const be_options *options)
{
    for (int i = 0; options->stages[i]; i++)
        if (options->stages[i]->device)
            return true;
    return false;
}

static void warn_if_slow(const be_lab *lab, const be_options *options, FILE *err)
{
    for (int i = 0; options->stages[i]; i++) {
        const be_operation *operation = options->stages[i]->operation;
        if (options->sizes[0] && be_opens_operation(options->stages, i) &&
            be_explained_load(options, operation) > SLOW_LOAD)
            fprintf(err, "%s: simulating %s at this size is slow; the default takes seconds\n",
                    lab->name, operation->name);
    }
}

const char *be_lab_being_explained(void)
{
    return getenv(SECOND_RUN);
}

static int run_again(const be_lab *lab, const be_counter *counter, int argc, char **argv, FILE *out,
                     FILE *err, be_error *error)
{
    char program[BE_MAX_PATH];
    be_program_path(program);
    // A block may have 48 KiB of shared memory on every NVIDIA GPU.
    const char *first[] = {counter->oclgrind, "--local-mem-size", "49152", program};
    const char **words = calloc(BE_LENGTH(first) + (size_t)argc, sizeof *words);
    if (!words) {
        be_set_error(error, BE_FAILED, "out of memory");
        return 1;
    }
    memcpy((void *)words, first, sizeof first);
    for (int i = 1; i < argc; i++)
        words[BE_LENGTH(first) + i - 1] = argv[i];

    char which[sizeof SECOND_RUN + BE_NAME_SIZE];
    be_format(which, sizeof which, SECOND_RUN "=%s", lab->name);
    const char *environment[] = {counter->settings[0], which, NULL};
    be_process child;
    bool ran =
        be_run_process(&(be_command){.argv = words, .environment = environment}, &child, error);
    free((void *)words);
    if (!ran)
        return 1;
    fputs(child.output, out);
    fflush(out);
    fputs(child.errors, err);
    int status = child.status;
    be_process_free(&child);
    if (status <= 2)
        return status;
    be_set_error(error, BE_FAILED, "the run under Oclgrind ended with status %d", status);
    return 1;
}

static int print_counts(const be_lab *lab, const be_options *options, int argc, char **argv,
                        FILE *out, FILE *err, be_error *error)
{
    if (!has_device_stage(options)) {
        fprintf(out, "%s no kernels, so there are no warps to count.%s\n",
                options->stages_left_out ? "The chosen stages have" : "This lab has",
                options->json ? " Nothing was saved." : "");
        return 0;
    }
    be_counter counter;
    be_error why = {0};
    if (be_find_counter(&counter, "", &why)) { // the second run chooses its own file
        warn_if_slow(lab, options, err);
        return run_again(lab, &counter, argc, argv, out, err, error);
    }
    if (options->against && !options->json)
        be_print_wrapped(out, "", "The counts are skipped: %s.", why.message);
    else
        *error = why;
    return be_exit_status(error);
}

int be_explain(const be_lab *lab, const be_options *options, int argc, char **argv, FILE *out,
               FILE *err, be_error *error)
{
    if (be_lab_being_explained()) {
        bool wrong = false;
        return be_count_stages(lab, options, out, &wrong, error) ? wrong : be_exit_status(error);
    }
    be_profile card;
    if (options->against && !be_load_profile(options->against, &card, error))
        return be_exit_status(error);
    if (options->json && !be_check_writable(options->json, error))
        return 2;
    int status = print_counts(lab, options, argc, argv, out, err, error);
    if (status == 0 && options->against && !lab->explain_card(out, &card, error))
        return be_exit_status(error);
    return status;
}
