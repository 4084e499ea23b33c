// Lab 15's first operation: one right-hand side of the system in system.h.
#ifndef LABS_15_GATHER_GATHER_H
#define LABS_15_GATHER_GATHER_H

#include "bench/lab.h"
#include "labs/15_gather/system.h"

extern const be_flag gather_flags[];

#endif
