#include "classroom/problem.h"

static void noise_case(size_t n, size_t blocks, size_t threads)
{
    begin_case("n = %zu, on %zu blocks of %zu", n, blocks, threads);
    uint64_t seed = (uint64_t)uniform(0, 1e15);
    float *y = floats("y", n, -1, 1);
    launch("coalesced_noise", grid(blocks, threads), y, n, seed);

    double *answer = expect(y, 1e-6, 0);
    for (uint32_t i = 0; i < n; i++) {
        uint32_t words[4];
        reference_philox(words, seed, 0, i);
        answer[i] = y[i] + (words[0] >> 8) * 0x1p-24;
    }
}

// One thread doing everything needs only one sector a request, so exercise.json limits the busiest
// thread's share of the work too.
void problem(void)
{
    noise_case(509, 2, 32);
    noise_case(1, 1, 32);
    noise_case(131, 1, 64);
}
