#include "classroom/problem.h"

static void walk_case(size_t runs, int steps)
{
    begin_case("%zu runs of %d steps", runs, steps);
    uint64_t seed = (uint64_t)uniform(0, 1e15);
    int *out = output_ints("out", runs * steps);
    launch("many_outputs", cover(runs, 32), out, runs, steps, seed);

    double *answer = expect(out, 0, 0);
    for (uint32_t run = 0; run < runs; run++) {
        for (int step = 0, position = 0; step < steps; step++) {
            uint32_t words[4];
            reference_philox(words, seed, run, step);
            position += words[0] % 2 ? 1 : -1;
            answer[step * runs + run] = position;
        }
    }
}

void problem(void)
{
    walk_case(1, 3);
    walk_case(59, 6);
}
