// The flags that choose the system.
#include "labs/15_gather/gather.h"

#include "bench/options.h"
#include "labs/15_gather/conclude.h"
#include "labs/15_gather/footprint.h"
#include "labs/15_gather/integrate.h"

static double density; // 0 until it is chosen
static bool sweeps_density;
static int pattern = -1; // a gather_pattern, once --indices has chosen

const be_flag gather_flags[] = {
    {"--density", "SHARE", "the share of R's entries that are not zero (default: 1)", be_read_share,
     &density},
    {"--density-sweep", NULL, "find the density below which sparse storage wins", be_read_switch,
     &sweeps_density},
    {"--indices", "random|local", "gather from anywhere in u, or from near the entry's column",
     be_read_choice, &pattern},
    {"--steps", "N", "the RK4 steps in one integration (default: 4)", be_read_size,
     &integrate_steps},
    {"--device-memory", "SIZE", "use no more of the device than this, such as 64M or 2GiB",
     gather_read_bytes, &gather_device_memory},
    {0},
};

void gather_choose_density(double chosen)
{
    density = chosen;
}

gather_system gather_chosen_system(size_t n, uint64_t seed)
{
    return (gather_system){.n = n,
                           .density = density > 0 ? density : 1,
                           .pattern = pattern == GATHER_LOCAL ? GATHER_LOCAL : GATHER_RANDOM,
                           .seed = seed};
}

// Once --indices has chosen, there is no second pattern to compare, unless nothing else was named.
static void leave_out_local(be_options *options)
{
    const be_stage **kept = options->stages;
    for (const be_stage **stage = options->stages; *stage; stage++)
        if ((*stage)->operation != &gather_local_operation)
            *kept++ = *stage;
    if (kept != options->stages)
        *kept = NULL;
}

bool gather_check_flags(be_options *options, be_error *error)
{
    if (options->sizes[1] > GATHER_LARGEST)
        return be_fail(error, BE_BAD_INPUT, "a system has at most %d equations, not %zu",
                       GATHER_LARGEST, options->sizes[1]);
    if (sweeps_density && density > 0)
        return be_fail(error, BE_BAD_INPUT, "give --density or --density-sweep, not both");
    if (pattern >= 0)
        leave_out_local(options);
    // A sweep ends at a density of 1, so that is what must fit.
    return gather_check_footprint(options, error) &&
           (!sweeps_density || gather_sweep_densities(options, error));
}
