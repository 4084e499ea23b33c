#include "bench/timing/sampler.h"

#include <math.h>

// A rival gives up when it has had this many more turns in vain than it has samples, or this long.
enum { MOST_VAIN_TURNS = 5 };
static const double most_vain_seconds = 4;

const char be_why_withheld[] =
    "its threads kept waiting for a core, so any time would be wrong; close other programs, or use "
    "fewer --threads";

bool be_has_enough(const be_rival *rival)
{
    return rival->taken >= BE_FEWEST_SAMPLES || (rival->taken && rival->taken >= rival->wanted);
}

static size_t affordable_turns(be_effort effort, double turn_seconds)
{
    if (effort.once_beyond > 0 && turn_seconds > effort.once_beyond)
        return 1;
    return (size_t)fmin(fmax(effort.seconds / turn_seconds, BE_FEWEST_SAMPLES),
                        (double)effort.rounds);
}

// A slow rival's few turns are spread over the rounds: the first, the middle, the last, and so on.
// So it shares its rounds with every rival that has more. A turn that was in vain is made up for.
static bool is_due(const be_rival *rival, size_t round, size_t rounds)
{
    if (rival->has_left || rival->vain_turns >= MOST_VAIN_TURNS + rival->taken ||
        rival->vain_seconds > most_vain_seconds)
        return false;
    size_t due = 0;
    for (size_t nth = 0; nth < rival->wanted && nth < rounds; nth++)
        due += nth * (rounds / 2) % rounds <= round;
    return rival->taken == 0 || rival->taken < due;
}

static void note_turn(be_rival *rival, be_effort effort, double seconds, size_t taken_before)
{
    if (rival->taken == taken_before) {
        rival->vain_turns++;
        rival->vain_seconds += seconds;
        return;
    }
    rival->turn_seconds = taken_before ? fmin(rival->turn_seconds, seconds) : seconds;
    rival->wanted = affordable_turns(effort, rival->turn_seconds);
}

// The rounds go forwards and backwards by turns, so that nobody always follows the same rival.
void be_take_turns(be_rival *rivals, size_t count, be_effort effort, be_turn *turn, void *context)
{
    bool was_busy = true;
    for (size_t round = 0; round < effort.rounds || was_busy; round++) {
        was_busy = false;
        for (size_t place = 0; place < count; place++) {
            size_t who = round % 2 ? count - 1 - place : place;
            if (!is_due(&rivals[who], round, effort.rounds))
                continue;
            size_t taken = rivals[who].taken;
            note_turn(&rivals[who], effort, turn(context, who, round), taken);
            was_busy = true;
        }
    }
}
