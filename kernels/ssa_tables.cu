// Gillespie's direct method for any network, with a thread for each run. The kernel learns the
// network from tables, so it cannot hold the counts in registers, which have no index. The threads
// of a warp also part: each stops at its own reaction, and applies its own list of changes.
#include "ssa_launch.h"

// `mine` points to this run's count of the first species.
__device__ double count_ways(BE_GLOBAL const int *term, BE_GLOBAL const int *end,
                             BE_GLOBAL const int *mine, size_t stride)
{
    double ways = 1;
    for (; term < end; term += 2)
        ways *= ssa_ways(mine[term[0] * stride], term[1]);
    return ways;
}

// `starts` has the first step of each reaction's formula.
__device__ double rate_of(int r, double ways, int reactions, BE_GLOBAL const int *starts,
                          BE_GLOBAL const double *rates, BE_GLOBAL const int *mine, size_t stride)
{
    int first = starts[r], steps = starts[r + 1] - first;
    if (steps == 0)
        return rates[r];
    return ssa_checked_rate(ssa_evaluate(starts + reactions + 1 + first, rates + reactions + first,
                                         steps, mine, stride),
                            ways);
}

__device__ int react(BE_GLOBAL const int *term, BE_GLOBAL const int *end, BE_GLOBAL int *mine,
                     size_t stride)
{
    int status = SSA_RUNNING;
    for (; term < end; term += 2) {
        mine[term[0] * stride] += term[1];
        if (ssa_is_out_of_range(mine[term[0] * stride]))
            status = SSA_OVERFLOW;
    }
    return status;
}

__device__ __forceinline__ void
follow_by_tables(int formulas, BE_GLOBAL int *states, size_t first_place, BE_GLOBAL double *clocks,
                 BE_GLOBAL uint64_t *rows_saved, BE_GLOBAL int *counts, size_t stride,
                 BE_GLOBAL uint32_t *news, BE_GLOBAL const int *network,
                 BE_GLOBAL const double *rates, BE_GLOBAL const double *times, size_t time_count,
                 uint64_t seed, uint64_t first_run, size_t runs, uint64_t first_jump,
                 uint64_t last_jump)
{
    size_t run = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (run >= runs)
        return;
    size_t saved = first_jump ? rows_saved[run] : 0;
    if (saved == time_count)
        return;
    int species = network[SSA_SPECIES_AT], reactions = network[SSA_REACTIONS_AT];
    BE_GLOBAL const int *places = network + SSA_INITIAL_AT + species;
    BE_GLOBAL int *rows = states + (first_place + run) * time_count * species;
    BE_GLOBAL int *mine = counts + run;
    double now = first_jump ? clocks[run] : 0;
    for (int s = 0; s < species && first_jump == 0; s++)
        mine[s * stride] = network[SSA_INITIAL_AT + s];

    int status = SSA_RUNNING;
    for (uint64_t jump = first_jump; jump < last_jump && status == SSA_RUNNING; jump++) {
        double total = 0;
        for (int r = 0; r < reactions; r++) {
            double ways =
                count_ways(network + places[2 * r], network + places[2 * r + 1], mine, stride);
            double rate = formulas
                              ? rate_of(r, ways, reactions, network + formulas, rates, mine, stride)
                              : rates[r];
            total = ssa_add_propensity(total, rate, ways);
        }
        if (!ssa_is_finite(total)) {
            status = SSA_INFINITE;
            break;
        }

        ssa_draw draw = ssa_draw_for(seed, first_run + run, jump);
        now = ssa_jump_time(now, draw, total);
        for (; saved < time_count && ssa_saves_first(times[saved], now); saved++)
            for (int s = 0; s < species; s++)
                rows[saved * species + s] = mine[s * stride];
        if (saved == time_count) {
            status = SSA_FINISHED;
            break;
        }

        // The running sums are made again: keeping them would take 8 KiB for each thread.
        double target = ssa_target(draw, total), sum = 0;
        int chosen = 0;
        for (; chosen < reactions - 1; chosen++) {
            double ways = count_ways(network + places[2 * chosen], network + places[2 * chosen + 1],
                                     mine, stride);
            double rate =
                formulas ? rate_of(chosen, ways, reactions, network + formulas, rates, mine, stride)
                         : rates[chosen];
            sum = ssa_add_propensity(sum, rate, ways);
            if (sum > target)
                break;
        }
        status =
            react(network + places[2 * chosen + 1], network + places[2 * chosen + 2], mine, stride);
    }
    clocks[run] = now;
    rows_saved[run] = saved;
    ssa_report(news, status, run);
}

// The constant 0 lets the compiler make a copy with no tests for formulas, for mass action.
__global__ void ssa_tables(int *states, size_t first_place, double *clocks, uint64_t *rows_saved,
                           int *counts, size_t stride, uint32_t *news,
                           const int *__restrict__ network, const double *__restrict__ rates,
                           const double *__restrict__ times, size_t time_count, uint64_t seed,
                           uint64_t first_run, size_t runs, uint64_t first_jump, uint64_t last_jump)
{
    int formulas = network[SSA_FORMULAS_AT];
    if (formulas)
        follow_by_tables(formulas, states, first_place, clocks, rows_saved, counts, stride, news,
                         network, rates, times, time_count, seed, first_run, runs, first_jump,
                         last_jump);
    else
        follow_by_tables(0, states, first_place, clocks, rows_saved, counts, stride, news, network,
                         rates, times, time_count, seed, first_run, runs, first_jump, last_jump);
}
