#include "classroom/problem.h"

static void walk_case(size_t runs, int steps)
{
    begin_case("%zu runs of %d steps", runs, steps);
    uint64_t seed = (uint64_t)uniform(0, 1e15);
    int *farthest = output_ints("farthest", runs);
    launch("shared_state", cover(runs, 32), farthest, runs, steps, seed);

    double *answer = expect(farthest, 0, 0);
    for (uint32_t run = 0; run < runs; run++) {
        answer[run] = 0;
        for (int step = 0, position = 0; step < steps; step++) {
            uint32_t words[4];
            reference_philox(words, seed, run, step);
            position += words[0] % 2 ? 1 : -1;
            if (position * position > answer[run] * answer[run])
                answer[run]++;
        }
    }
}

void problem(void)
{
    walk_case(1, 11);
    walk_case(41, 7);
}
