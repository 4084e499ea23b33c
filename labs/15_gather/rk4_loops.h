// rk4.c includes this twice, with `real` as float and then as double. The loops are not threaded:
// they touch a few numbers for each row, where the slope touches hundreds.

static void TYPED(advance)(const rk4_solver *solver, real *u, double h, size_t steps)
{
    const rk4_problem *problem = &solver->problem;
    real *trial = solver->trial, *k = solver->k, *sum = solver->sum;
    const size_t first = problem->first, count = problem->count;

    for (size_t step = 0; step < steps; step++) {
        memset(sum, 0, count * sizeof(real));
        for (int stage = 0; stage < RK4_STAGES; stage++) {
            const bool is_last = stage == RK4_STAGES - 1;
            const real weight = (real)RK4_WEIGHT[stage], reach = (real)(RK4_REACH[stage] * h);
            const real *direction = is_last ? sum : k;
            real *next = is_last ? u : trial;

            problem->slope(problem->context, stage == 0 ? u : trial, k);
            // fma() rounds alike in a loop's vector part and in its remainder, so the answer does
            // not depend on where the rows were split.
            for (size_t i = 0; i < count; i++)
                sum[i] = fma(weight, k[i], sum[i]);
            for (size_t i = 0; i < count; i++)
                next[first + i] = fma(reach, direction[i], u[first + i]);
            if (problem->exchange)
                problem->exchange(problem->context, next);
        }
    }
}
