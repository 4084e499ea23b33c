// The one sampler of labs, sweeps and `lift`. It knows nothing of what it times.
//
// Rivals take turns, one sample each in a round, so that a machine whose speed drifts slows them
// all alike. A sample keeps only calls during which no thread had to wait for a core.
#ifndef BENCH_TIMING_SAMPLER_H
#define BENCH_TIMING_SAMPLER_H

#include "bench/timing/threads.h"

#include <stdbool.h>
#include <stddef.h>

// --- bursts.c: one sample

typedef struct {
    void *context; // for each of the functions, of which only the first two are needed
    void (*call)(void *);
    bool (*can_go_on)(void *);
    // Outside the clock. With either of them, a sample is a single call.
    void (*before)(void *), (*after)(void *);
    // Another clock, in place of `call`. It makes that many calls, and gives the time of one.
    double (*time_calls)(void *, size_t calls);
    // For processes that must all make the same calls: replaces the figure with the leader's.
    void (*agree)(void *, double *figure);
} be_job;

typedef struct {
    size_t calls;        // 0 if every attempt was disturbed, and then the times are NaN
    double seconds, cpu; // of one call
} be_timing;

// Calls the job for at least `seconds`, to wake its threads and fill the caches. Gives the time of
// a call once warm.
double be_warm_up(const be_job *job, double seconds);
// Averages calls that last about `seconds` in all, of which each is expected to take
// `call_seconds`.
// With 0 seconds it times one call, whose length may then be NaN.
be_timing be_time_job(const be_job *job, be_watch *watch, double seconds, double call_seconds);

// --- rounds.c: who takes a sample when

enum { BE_FEWEST_SAMPLES = 3 }; // for a median that one outlier cannot move

typedef struct {
    size_t rounds;      // an odd number
    double seconds;     // a slow rival gets only as many turns as fit in this, or the fewest
    double once_beyond; // one whose turn lasts longer than this gets a single one; 0 for no limit
} be_effort;

// Start each as {0}.
typedef struct {
    size_t taken, wanted; // samples; `wanted` is 0 until the first
    bool has_left;        // it has failed, or cannot run
    double turn_seconds;  // the least so far
    size_t vain_turns;
    double vain_seconds;
} be_rival;

// Adds to the rival's `taken`, or sets `has_left`. Gives how long another such turn would take.
typedef double be_turn(void *context, size_t rival, size_t round);

void be_take_turns(be_rival *rivals, size_t count, be_effort effort, be_turn *turn, void *context);
// Whether the machine let it take enough samples to be believed.
bool be_has_enough(const be_rival *rival);

extern const char be_why_withheld[];

#endif
