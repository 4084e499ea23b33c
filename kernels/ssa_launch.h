// What the two kernels that simulate a reaction network share with the host that launches them.
//
// A thread follows one run through jumps [first_jump, last_jump). Every run that is still going has
// had the same number of jumps, so between launches it keeps only its clock, the number of rows
// that it has saved, and its counts. Those lie as counts[species * stride + run], where the threads
// of a warp touch neighbours.
#ifndef KERNELS_SSA_LAUNCH_H
#define KERNELS_SSA_LAUNCH_H

#include "ssa_step.h"

// The news from a launch: the first run that is still going, and the first that failed.
enum { SSA_FIRST_RUNNING, SSA_FIRST_FAILED, SSA_NEWS };

// The network as one array of integers. After the initial counts come 2 * reactions + 1 places in
// the same array. Reaction r has its reactants from place 2r to place 2r + 1, and its changes from
// there to place 2r + 2, each as a species and a count.
//
// A network with formulas has reactions + 1 more numbers, at the place that SSA_FORMULAS_AT gives:
// each reaction's first step. The steps' operations follow them, and the operands follow the rates.
enum { SSA_SPECIES_AT, SSA_REACTIONS_AT, SSA_FORMULAS_AT, SSA_INITIAL_AT };

#if defined BE_CUDA || defined BE_OPENCL
__device__ void ssa_report(BE_GLOBAL uint32_t *news, int status, size_t run)
{
    if (status != SSA_FINISHED)
        atomicMin(&news[status == SSA_RUNNING ? SSA_FIRST_RUNNING : SSA_FIRST_FAILED],
                  (uint32_t)run);
}
#endif

#endif
