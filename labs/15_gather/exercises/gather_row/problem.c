#include "classroom/problem.h"

static void system_case(int n)
{
    begin_case("n = %d", n);
    size_t terms = 4 * (size_t)n;
    float *du = output_floats("du", n);
    float *coef = floats("coef", n * terms, -1, 1);
    int *index = ints("index", n * terms, 0, n - 1);
    float *u = floats("u", n, -1, 1);
    launch("gather_row", grid(n, 32), du, coef, index, u, n);

    double *answer = expect(du, 1e-4, 1e-5);
    for (int i = 0; i < n; i++) {
        answer[i] = 0;
        for (size_t t = 0; t < terms; t++)
            answer[i] += (double)coef[i * terms + t] * u[index[i * terms + t]] * u[t / 4];
    }
}

// The longest row has 192 terms: 6 for a thread, at 4 loads each.
void problem(void)
{
    system_case(48);
    system_case(1);
    system_case(13);
}
