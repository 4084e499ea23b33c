#include "src/simulator/checks/clocks.h"

#include <stdlib.h>

static sim_clock *keep(sim_clock *clock)
{
    if (clock)
        clock->users++;
    return clock;
}

static void drop(sim_clock *clock)
{
    if (!clock || --clock->users)
        return;
    for (int i = 0; i < 2; i++)
        drop(clock->halves[i]); // NOLINT(clang-analyzer-unix.Malloc): it cannot count users
    free(clock);
}

void be_sim_set_clock(sim_clock **clock, sim_clock *other)
{
    sim_clock *old = *clock;
    *clock = keep(other);
    drop(old);
}

// Takes over the two halves.
static sim_clock *make(sim_run *run, uint32_t time, sim_clock *low, sim_clock *high)
{
    sim_clock *clock = needed(run, malloc(sizeof *clock));
    if (clock) {
        *clock = (sim_clock){1, time, {low, high}};
    } else {
        drop(low);
        drop(high);
    }
    return clock;
}

uint32_t be_sim_time_of(const sim_run *run, const sim_clock *clock, uint64_t thread)
{
    uint32_t time = 0;
    for (int bit = run->checks->number_bits - 1; clock; bit--) {
        time = clock->time > time ? clock->time : time;
        clock = bit >= 0 ? clock->halves[thread >> bit & 1] : NULL;
    }
    return time;
}

// The later of the two times for each thread. It is one of the two clocks wherever it can be, which
// lets the next merge pass over that part.
static sim_clock *merge(sim_run *run, sim_clock *a, sim_clock *b)
{
    if (!a || !b || a == b)
        return keep(a ? a : b);
    uint32_t time = a->time > b->time ? a->time : b->time;
    sim_clock *low = merge(run, a->halves[0], b->halves[0]);
    sim_clock *high = merge(run, a->halves[1], b->halves[1]);
    sim_clock *both[] = {b, a};
    for (int i = 0; i < 2; i++) {
        if (both[i]->time == time && both[i]->halves[0] == low && both[i]->halves[1] == high) {
            drop(low);
            drop(high);
            return keep(both[i]);
        }
    }
    return make(run, time, low, high);
}

void be_sim_learn(sim_run *run, sim_clock **clock, sim_clock *other)
{
    sim_clock *merged = merge(run, *clock, other);
    drop(*clock);
    *clock = merged;
}

// Takes over `part`, a tree of 2^height threads that include this one.
static void learn_part(sim_run *run, sim_clock **clock, sim_clock *part, int height,
                       uint64_t thread)
{
    for (int bit = height; bit < run->checks->number_bits; bit++)
        part = thread >> bit & 1 ? make(run, 0, NULL, part) : make(run, 0, part, NULL);
    be_sim_learn(run, clock, part);
    drop(part);
}

static sim_clock *tree_of_lanes(sim_run *run, uint32_t lanes, int count, uint32_t time)
{
    uint32_t all = (uint32_t)low_bits(count);
    if (!(lanes & all))
        return NULL;
    if ((lanes & all) == all)
        return make(run, time, NULL, NULL);
    sim_clock *low = tree_of_lanes(run, lanes, count / 2, time);
    return make(run, 0, low, tree_of_lanes(run, lanes >> count / 2, count / 2, time));
}

void be_sim_learn_of_lanes(sim_clock **clock, const sim_warp *warp, uint32_t lanes, uint32_t time)
{
    sim_run *run = warp->block->worker->run;
    if (time)
        learn_part(run, clock, tree_of_lanes(run, lanes, LANES, time), LANE_BITS,
                   number_of_thread(warp, 0));
}

void be_sim_learn_of_block(sim_clock **clock, const sim_block *block, uint32_t time)
{
    sim_run *run = block->worker->run;
    if (time)
        learn_part(run, clock, make(run, time, NULL, NULL), THREAD_BITS,
                   block->number << THREAD_BITS);
}
