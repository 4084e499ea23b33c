// Lab 13's ensemble over ranks. The runs are independent, so the ranks have little to say.
#include "labs/13_ssa/ssa.h"
#include "labs/16_mpi/stages.h"
#include "src/ssa/lanes.h"

// Run i draws from stream i whichever rank has it, so the answer does not depend on their number.
static void simulate(const be_data *d)
{
    const ssa_simulation *self = d->state;
    size_t words = (size_t)SSA_SAVES * self->ensemble.network->species_count; // in one run
    int32_t *states = d->host[STATES];
    be_error error = {0};

    be_share own = be_own_share(d, d->n);
    if (!be_simulate(self->simulator, own.first, own.count, states + own.first * words, &error))
        be_fail_rank(d, &error);
    be_exchange(d, states, d->n, words * sizeof *states);
}

// Lanes fall idle as a batch ends, so even the smallest batch fills every thread's lanes twice.
static void simulate_dealt(const be_data *d)
{
    const ssa_simulation *self = d->state;
    size_t words = (size_t)SSA_SAVES * self->ensemble.network->species_count;
    int32_t *states = d->host[STATES];
    be_error error = {0};
    be_deal deal;
    if (!be_deal_to_team(d, &deal, d->n, (size_t)2 * BE_LANES * d->threads))
        return;

    for (be_share own; be_take_batch(d, &deal, &own);)
        if (!be_simulate(self->simulator, own.first, own.count, states + own.first * words, &error))
            break;
    be_merge_batches(d, &deal, states, words * sizeof *states);
    if (error.status != BE_OK)
        be_fail_rank(d, &error);
}

static void simulate_on_device(be_device *gpu, const be_data *d)
{
    (void)gpu; // the simulator has it, and downloads its own runs
    simulate(d);
}

static bool open_simulator(be_device *gpu, be_data *d, be_error *error)
{
    return ssa_open_simulator(gpu, d, gpu ? BE_SSA_GENERATED : BE_SSA_SIMD, d->threads, error);
}

const be_stage ensemble_on_cpus = {
    .name = "cpu_ranks",
    .summary = "each rank takes a share of the runs, in vector lanes",
    .operation = &ssa_operation,
    .host = {[BE_F64] = simulate},
    .prepare = open_simulator,
    .compare = ssa_compare,
    .finish = ssa_close_simulator,
};

const be_stage ensemble_dealt = {
    .name = "cpu_dealt",
    .summary = "a rank that is free takes the next batch of runs",
    .operation = &ssa_operation,
    .host = {[BE_F64] = simulate_dealt},
    .prepare = open_simulator,
    .compare = ssa_compare,
    .finish = ssa_close_simulator,
};

const be_stage ensemble_on_devices = {
    .name = "device_ranks",
    .summary = "each rank gives its share to its own device",
    .operation = &ssa_operation,
    .device = simulate_on_device,
    .writes_host = true,
    .prepare = open_simulator,
    .compare = ssa_compare,
    .finish = ssa_close_simulator,
};
