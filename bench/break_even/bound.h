// The best that a GPU which is not here could do, calculated from its limits. It is a bound, never
// a measurement.
#ifndef BENCH_BREAK_EVEN_BOUND_H
#define BENCH_BREAK_EVEN_BOUND_H

#include "bench/results/results.h"

typedef struct {
    char name[256];    // "Tesla T4"
    char source[1024]; // where the figures come from
    be_limits limits;
    double launch_latency;
    double upload_bandwidth, download_bandwidth;
    double cache_bytes, memory_bytes;

    // For occupancy. 0 where the file does not say; a lab 0 run gives only the count of SMs.
    int capability; // 75 for 7.5
    int multiprocessors;
    struct {
        int threads, blocks, shared_bytes, registers;
    } per_multiprocessor;
} be_profile;

// `name` is a card in profiles/, such as "t4", or the path of a profile or of a saved lab 0 run.
bool be_load_profile(const char *name, be_profile *profile, be_error *error);

// The least time that one call of the case of `like` could take on the card. NaN, with the reason
// in `why` (which may be NULL), when the operation's cost is not known or it does not fit.
double be_bound_time(const be_profile *card, const be_row *like, bool with_copies, be_error *why);

#endif
