// Do two sets of timings differ by more than chance? The Mann-Whitney test looks only at their
// order, so one interrupted sample cannot decide the answer.
#ifndef BENCH_RESULTS_RANK_TEST_H
#define BENCH_RESULTS_RANK_TEST_H

#include "src/support/error.h"

#include <stddef.h>

// The two-sided p-value. The first `first_count` of the `count` values are one set, and the rest
// are the other. Neither may be empty. NaN, with an error, when memory runs out.
double be_rank_test(const double *values, size_t first_count, size_t count, be_error *error);

// The least p-value that sets of these sizes can give, however far apart they lie: 0.1 for 3 and 3.
double be_least_p_value(size_t first_count, size_t second_count);

#endif
