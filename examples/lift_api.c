// Lifting a function from a program: the longer of two pieces of a broken stick, whose mean is 3/4.
//
//     make examples && build/examples/lift_api [DEVICE]
#include <breakeven/lift.h>

#include <stdio.h>

static const char stick[] = "double sample(be_rng *rng)\n"
                            "{\n"
                            "    double cut = be_uniform(rng);\n"
                            "    return fmax(cut, 1 - cut);\n"
                            "}\n";

enum { RUNS = 100000 };
static double on_host[RUNS], on_device[RUNS];

static bool show(be_lift *lift, be_device *gpu, be_error *error)
{
    be_lift_runs runs = {.seed = 1, .count = RUNS, .timeout = 60};
    if (!be_lift_run(lift, NULL, &runs, on_host, error))
        return false;
    be_sample_summary *summary = be_summarise_samples(on_host, RUNS, 1, error);
    if (!summary)
        return false;
    be_summary_print(stdout, summary);
    be_summary_free(summary);
    if (!gpu)
        return true;

    be_agreement agreement;
    if (!be_lift_run(lift, gpu, &runs, on_device, error) ||
        !be_compare_samples(on_host, on_device, RUNS, 1, &agreement, error))
        return false;
    printf("The device parts from the host in %zu runs.\n", agreement.parted);
    return agreement.likeness == BE_SAMPLES_MATCH || agreement.likeness == BE_SAMPLES_ALIKE;
}

int main(int argc, char **argv)
{
    be_error error = {.status = BE_OK};
    be_device *gpu = be_device_open(argc > 1 ? argv[1] : "auto", &error);
    be_lift *lift = error.status == BE_OK ? be_lift_open("stick.c", stick, NULL, &error) : NULL;
    bool shown = lift && show(lift, gpu, &error);
    if (error.status != BE_OK)
        fprintf(stderr, "%s\n", error.message);
    if (lift)
        be_lift_close(lift);
    if (gpu)
        be_device_close(gpu);
    return shown ? 0 : 1;
}
