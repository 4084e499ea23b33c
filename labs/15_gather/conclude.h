// What lab 15 makes of its measurements. Every sentence is computed from the run.
#ifndef LABS_15_GATHER_CONCLUDE_H
#define LABS_15_GATHER_CONCLUDE_H

#include "bench/lab.h"

// conclude.c: after a run at one size.
void gather_conclude(FILE *out, const be_results *results);

// folklore.c: after a sweep over n.
void gather_judge_folklore(FILE *out, const be_results *results, const be_profile *card);

// density.c: makes the run a sweep over density, of the fused stages in both layouts.
bool gather_sweep_densities(struct be_options *options, be_error *error);

#endif
