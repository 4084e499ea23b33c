// The maths functions that our CUDA headers declare, and leave for the simulator to supply.
#ifndef SRC_SIMULATOR_MATHS_H
#define SRC_SIMULATOR_MATHS_H

#include <stdint.h>

enum { BE_SIM_MATHS_ARGUMENTS = 4 };

// Arguments and results are bit patterns. A 32-bit one is in the low half, and the rest is 0.
typedef uint64_t be_sim_maths(const uint64_t arguments[BE_SIM_MATHS_ARGUMENTS]);

// `name` is as in the PTX, such as "__be_sinf". NULL if there is no such function.
be_sim_maths *be_sim_find_maths(const char *name);

#endif
