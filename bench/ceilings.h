// The most that this machine's CPU and device were seen to do, against which stages are judged.
#ifndef BENCH_CEILINGS_H
#define BENCH_CEILINGS_H

#include "bench/rig.h"

#include <stdio.h>

// From the rows of the probes in bench/probes.
be_ceilings be_derive_ceilings(const be_results *results);
// They are kept in the user's cache, for this CPU, thread count, build and device.
void be_save_ceilings(const be_rig *rig, const be_ceilings *ceilings);
// The saved ones. With none, it says so on `err`, measures them briefly and saves those.
be_ceilings be_find_ceilings(const be_rig *rig, FILE *err);

// The ceilings of one side. OpenCL on the CPU is the host's hardware, so it gets the higher ones.
be_limits be_limits_for(const be_context *context, bool on_device);

typedef struct {
    double bandwidth; // bytes a second
    double share;     // of the nearer ceiling: bandwidth or flops
    bool in_cache;    // its arrays fit in the last-level cache, so the memory's limit does not bind
    bool impossible;  // faster than the hardware: the timing or the operation's cost is wrong
} be_assessment;

be_assessment be_assess(const be_context *context, const be_row *row);

#endif
