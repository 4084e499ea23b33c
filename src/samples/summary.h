// What the summary and the agreement of samples share.
#ifndef SRC_SAMPLES_SUMMARY_H
#define SRC_SAMPLES_SUMMARY_H

#include "src/support/error.h"

#include <breakeven/samples.h>

// The most doubles for each run that either needs, beside the samples themselves.
enum { BE_SUMMARY_SCRATCH = 4 };

// Sorts `*values`, with NaN last. The array is from malloc(), and may be replaced by another.
bool be_sort_samples(double **values, size_t count, be_error *error);

#endif
