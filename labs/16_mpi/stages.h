// What the files of lab 16 share.
#ifndef LABS_16_MPI_STAGES_H
#define LABS_16_MPI_STAGES_H

#include "bench/scaling/scaling.h"

extern const be_stage ensemble_on_cpus, ensemble_dealt, ensemble_on_devices; // ensemble.c
extern const be_stage ode_on_cpus, ode_on_devices;                           // ode.c

#endif
