// The simulator's reader of PTX. Whatever it accepts is also run, with checks and without.
#include "src/simulator/module.h"
#include "tests/fuzz/fuzz.h"

enum { ARRAY_BYTES = 512, STEP_LIMIT = 2000, MOST_KERNELS = 3 };

// Each eight bytes of each argument hold the address of one array.
static void run(be_sim *sim, const be_sim_kernel *kernel, bool checks)
{
    static uint64_t addresses[1 << 12];
    be_sim_kernel_info info = be_sim_describe_kernel(kernel);
    be_sim_argument *arguments = calloc((size_t)info.parameters + 1, sizeof *arguments);
    uint64_t array = be_sim_allocate(sim, ARRAY_BYTES, NULL);
    require(arguments);
    be_sim_fill(sim, array, 1, ARRAY_BYTES / 2, NULL);
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++)
        addresses[i] = array;
    for (int i = 0; i < info.parameters; i++)
        arguments[i].value = addresses;

    be_sim_counts counts = {0};
    be_sim_launch launch = {.grid = {2, 1, 1},
                            .block = {37, 1, 1},
                            .shared_bytes = 64,
                            .arguments = arguments,
                            .checks = checks,
                            .counts = checks ? &counts : NULL,
                            .seed = checks,
                            .step_limit = STEP_LIMIT};
    be_error error = {0};
    bool passed = be_sim_run(sim, kernel, &launch, &error);
    size_t count = 0;
    const be_sim_finding *findings = be_sim_findings(sim, &count);
    bool has_fault = false;
    for (size_t i = 0; i < count; i++)
        has_fault |= !findings[i].is_warning;
    require(passed == (error.status == BE_OK));
    require(has_fault == (error.status == BE_FAILED));
    require(counts.total.least_sectors <= counts.total.sectors);
    require(counts.total.active_lanes <= BE_SIM_WARP * counts.total.steps);
    be_sim_free_counts(&counts);
    free(arguments);
}

void fuzz_ptx(const char *text, size_t length)
{
    (void)length;
    const be_sim_card card = {2, 1024, 16, 64 << 10, 48 << 10, 1 << 20};
    be_error error = {0};
    be_sim *sim = be_sim_open(&card, &error);
    require(sim);
    const be_sim_module *module = be_sim_load(sim, text, NULL, &error);
    require_verdict(module, &error);
    for (size_t i = 0; module && i < module->kernels.count && i < MOST_KERNELS; i++) {
        run(sim, &module->kernels.at[i], true);
        run(sim, &module->kernels.at[i], false);
    }
    be_sim_close(sim);
}
