#include "src/ssa/simulator.h"
#include "src/support/cuda_words.h"

#include "kernels/ssa_step.h"

static bool check_network(const be_network *network, be_error *error)
{
    if (network->species_count < 1)
        return be_fail(error, BE_BAD_INPUT, "the network has no species");
    for (int s = 0; s < network->species_count; s++)
        if (network->initial[s] < 0 || network->initial[s] > SSA_MOST_COUNT)
            return be_fail(error, BE_BAD_INPUT, "%s starts at %d, but a count must be from 0 to %d",
                           network->names[s], network->initial[s], SSA_MOST_COUNT);
    for (int r = 0; r < network->reaction_count; r++)
        if (network->reactions[r].rate < 0 || !isfinite(network->reactions[r].rate))
            return be_fail(error, BE_BAD_INPUT, "the reaction on line %d has a rate of %g",
                           network->reactions[r].line, network->reactions[r].rate);
    return true;
}

static bool check_times(const double *times, size_t count, be_error *error)
{
    if (count == 0)
        return be_fail(error, BE_BAD_INPUT, "there are no save times");
    for (size_t i = 0; i < count; i++)
        if (!isfinite(times[i]) || times[i] < (i > 0 ? times[i - 1] : 0))
            return be_fail(error, BE_BAD_INPUT,
                           "save times must be finite and ascend from 0, but number %zu is %g",
                           i + 1, times[i]);
    return true;
}

be_simulator *be_simulator_open(const be_ensemble *ensemble, be_ssa_method method, be_device *gpu,
                                int threads, be_error *error)
{
    if (!check_network(ensemble->network, error) ||
        !check_times(ensemble->times, ensemble->time_count, error))
        return NULL;
    threads = threads < 1 ? 1 : threads;
    if (method == BE_SSA_SERIAL)
        return be_open_serial_simulator(ensemble, threads, error);
    if (method == BE_SSA_SIMD)
        return be_open_simd_simulator(ensemble, threads, error);
    if (!gpu) {
        be_set_error(error, BE_BAD_INPUT, "this way of simulating needs a device");
        return NULL;
    }
    return be_open_device_simulator(ensemble, method == BE_SSA_GENERATED, gpu, error);
}

bool be_simulate(be_simulator *simulator, uint64_t first, size_t count, int32_t *states,
                 be_error *error)
{
    return count == 0 || simulator->simulate(simulator, first, count, states, error);
}

bool be_simulate_on_device(be_simulator *simulator, uint64_t first, size_t count, be_buffer *states,
                           be_error *error)
{
    if (!simulator->simulate_on_device)
        return be_fail(error, BE_BAD_INPUT, "this simulator runs on the host, not on a device");
    return count == 0 || simulator->simulate_on_device(simulator, first, count, states, error);
}

void be_simulator_close(be_simulator *simulator)
{
    if (simulator)
        simulator->close(simulator);
}
