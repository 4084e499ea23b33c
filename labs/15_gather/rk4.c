#include "labs/15_gather/rk4.h"

#include <stdlib.h>
#include <string.h>
#include <tgmath.h>

const double RK4_WEIGHT[RK4_STAGES] = {1, 2, 2, 1};
const double RK4_REACH[RK4_STAGES] = {1.0 / 2, 1.0 / 2, 1, 1.0 / 6};

#define BE_TEMPLATE "labs/15_gather/rk4_loops.h"
#include "src/support/each_real.h"

bool rk4_create(rk4_solver *solver, const rk4_problem *problem, be_error *error)
{
    // One element to spare, because a process may own no rows, and calloc(0) may give NULL.
    size_t size = be_type_size(problem->real);
    *solver = (rk4_solver){
        .problem = *problem,
        .trial = calloc(problem->n + 1, size),
        .k = calloc(problem->count + 1, size),
        .sum = calloc(problem->count + 1, size),
    };
    if (solver->trial && solver->k && solver->sum)
        return true;
    rk4_free(solver);
    return be_fail(error, BE_FAILED, "the host has no memory for RK4 on %zu equations", problem->n);
}

void rk4_free(rk4_solver *solver)
{
    free(solver->trial);
    free(solver->k);
    free(solver->sum);
    *solver = (rk4_solver){0};
}

void rk4_advance(const rk4_solver *solver, void *u, double h, size_t steps)
{
    if (solver->problem.real == BE_F32)
        advance_f32(solver, u, h, steps);
    else
        advance_f64(solver, u, h, steps);
}
