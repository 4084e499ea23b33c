#ifndef LABS_05_OCCUPANCY_EXPLAIN_H
#define LABS_05_OCCUPANCY_EXPLAIN_H

#include "bench/break_even/bound.h"

#include <stdio.h>

// The occupancy of this lab's kernels on the card at each block size, and what limits it.
bool explain_occupancy(FILE *out, const be_profile *card, be_error *error);

#endif
