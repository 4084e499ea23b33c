// How many blocks of a kernel fit on one SM of a card, and what keeps out the next one.
#ifndef BENCH_EXPLAIN_OCCUPANCY_H
#define BENCH_EXPLAIN_OCCUPANCY_H

#include "bench/break_even/bound.h"
#include "src/device/cuda/resources.h"

#include <limits.h>

typedef enum {
    BE_BY_THREADS,
    BE_BY_BLOCKS,
    BE_BY_REGISTERS,
    BE_BY_SHARED,
    BE_SM_LIMITS
} be_sm_limit;

enum { BE_ANY_NUMBER = INT_MAX };

typedef struct {
    int allowed[BE_SM_LIMITS]; // the blocks that each limit has room for, or BE_ANY_NUMBER
    int blocks;                // the least of those; 0 means that the launch would fail
    int warps;
    double share; // of the warps that the SM can hold: the occupancy
} be_occupancy;

// Whether the profile gives the limits of an SM. A saved lab 0 run does not.
bool be_has_sm_limits(const be_profile *card, be_error *error);

// For a card that has those limits, and a block of at least one thread.
be_occupancy be_calculate_occupancy(const be_profile *card, be_resources kernel, int block);

#endif
