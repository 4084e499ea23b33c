#include "src/ssa/run.h"

#include "src/support/cuda_words.h"

#include "kernels/ssa_step.h"

#include <inttypes.h>

uint64_t be_most_jumps(const be_ensemble *ensemble)
{
    return ensemble->most_jumps ? ensemble->most_jumps : SSA_DEFAULT_MOST_JUMPS;
}

// --- The plain method

void be_start_run(be_run *run, const be_network *network, uint64_t index)
{
    run->index = index;
    run->jumps = 0;
    run->time = 0;
    run->saved = 0;
    run->status = SSA_RUNNING;
    memcpy(run->counts, network->initial, network->species_count * sizeof *run->counts);
}

static inline double add_propensity(double sum, const be_reaction *reaction, const int32_t *counts)
{
    double ways = 1;
    for (int i = 0; i < reaction->reactant_count; i++)
        ways *= ssa_ways(counts[reaction->reactants[i].species], reaction->reactants[i].count);
    return ssa_add_propensity(sum, reaction->rate, ways);
}

static int react(const be_reaction *reaction, int32_t *counts)
{
    int status = SSA_RUNNING;
    for (int i = 0; i < reaction->change_count; i++) {
        be_term change = reaction->changes[i];
        counts[change.species] += change.count;
        if (counts[change.species] > SSA_MOST_COUNT)
            status = SSA_OVERFLOW;
    }
    return status;
}

// `sums` is room for the running sums of the propensities.
static int jump(be_run *run, const be_ensemble *ensemble, int32_t *rows, double *sums)
{
    const be_network *network = ensemble->network;
    ssa_draw draw = ssa_draw_for(ensemble->seed, run->index, run->jumps);
    int reaction_count = network->reaction_count;
    double total = 0;
    for (int r = 0; r < reaction_count; r++)
        sums[r] = total = add_propensity(total, &network->reactions[r], run->counts);
    if (!ssa_is_finite(total))
        return SSA_INFINITE;

    double then = ssa_jump_time(run->time, draw, total);
    while (ssa_saves_first(ensemble->times[run->saved], then)) {
        memcpy(rows + run->saved * network->species_count, run->counts,
               network->species_count * sizeof *rows);
        if (++run->saved == ensemble->time_count)
            return SSA_FINISHED;
    }
    if (run->jumps == be_most_jumps(ensemble))
        return SSA_TOO_MANY_JUMPS;

    double target = ssa_target(draw, total);
    int chosen = 0;
    while (chosen + 1 < reaction_count && sums[chosen] <= target)
        chosen++;
    run->time = then;
    run->jumps++;
    return react(&network->reactions[chosen], run->counts);
}

void be_finish_run(be_run *run, const be_ensemble *ensemble, int32_t *rows)
{
    double sums[BE_MAX_REACTIONS];
    while (run->status == SSA_RUNNING)
        run->status = jump(run, ensemble, rows, sums);
}

// --- Failures

// The reaction with the largest propensity, or the first whose propensity is not finite.
static const be_reaction *busiest_reaction(const be_network *network, const int32_t *counts)
{
    const be_reaction *busiest = network->reactions;
    double most = 0;
    for (int r = 0; r < network->reaction_count && ssa_is_finite(most); r++) {
        double propensity = add_propensity(0, &network->reactions[r], counts);
        if (!(propensity <= most)) {
            most = propensity;
            busiest = &network->reactions[r];
        }
    }
    return busiest;
}

// Of the species in these terms, the one with the largest count; `otherwise` with no terms.
static int commonest(const be_term *terms, int term_count, const int32_t *counts, int otherwise)
{
    int species = term_count > 0 ? terms[0].species : otherwise;
    for (int i = 1; i < term_count; i++)
        if (counts[terms[i].species] > counts[species])
            species = terms[i].species;
    return species;
}

bool be_fail_run(const be_run *run, const be_ensemble *ensemble, be_error *error)
{
    const be_network *network = ensemble->network;
    int species = 0;
    for (int s = 1; s < network->species_count; s++)
        if (run->counts[s] > run->counts[species])
            species = s;
    if (run->status == SSA_OVERFLOW)
        return be_fail(error, BE_FAILED,
                       "run %" PRIu64 ": %s overflows at time %g: a count can be at most %d",
                       run->index, network->names[species], run->time, SSA_MOST_COUNT);

    const be_reaction *busiest = busiest_reaction(network, run->counts);
    species = commonest(busiest->changes, busiest->change_count, run->counts, species);
    if (run->status == SSA_INFINITE) {
        species = commonest(busiest->reactants, busiest->reactant_count, run->counts, species);
        return be_fail(error, BE_FAILED,
                       "run %" PRIu64 ": the propensity of the reaction on line %d overflows at "
                       "time %g, with %s = %d",
                       run->index, busiest->line, run->time, network->names[species],
                       run->counts[species]);
    }
    return be_fail(error, BE_FAILED,
                   "run %" PRIu64 " reached only time %g of %g in the %" PRIu64 " jumps allowed, "
                   "with %s = %d: growth is explosive, or the reaction on line %d is too fast",
                   run->index, run->time, ensemble->times[ensemble->time_count - 1],
                   be_most_jumps(ensemble), network->names[species], run->counts[species],
                   busiest->line);
}

// --- Batches

size_t be_take_runs(be_batch *batch, size_t most, size_t *place)
{
    *place = __atomic_fetch_add(&batch->taken, most, __ATOMIC_RELAXED);
    size_t wanted = __atomic_load_n(&batch->wanted, __ATOMIC_RELAXED);
    size_t left = *place < wanted ? wanted - *place : 0;
    return left < most ? left : most;
}

size_t be_runs_at_once(size_t count, int threads)
{
    size_t runs = count / ((size_t)threads * 256);
    return runs < 1 ? 1 : runs > 64 ? 64 : runs;
}

bool be_run_is_wanted(const be_batch *batch, uint64_t index)
{
    return index - batch->first < __atomic_load_n(&batch->wanted, __ATOMIC_RELAXED);
}

int32_t *be_rows_of_run(const be_batch *batch, uint64_t index)
{
    size_t each = batch->ensemble->time_count * batch->ensemble->network->species_count;
    return batch->states + (index - batch->first) * each;
}

void be_finish_in_batch(be_batch *batch, be_run *run)
{
    be_finish_run(run, batch->ensemble, be_rows_of_run(batch, run->index));
    if (run->status == SSA_FINISHED)
        return;
#ifdef _OPENMP
#pragma omp critical(be_batch_failure)
#endif
    if (be_run_is_wanted(batch, run->index)) {
        batch->failure = *run;
        __atomic_store_n(&batch->wanted, run->index - batch->first, __ATOMIC_RELAXED);
    }
}

bool be_batch_succeeded(const be_batch *batch, be_error *error)
{
    return batch->failure.status == SSA_RUNNING ||
           be_fail_run(&batch->failure, batch->ensemble, error);
}
