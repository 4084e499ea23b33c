#include "classroom/problem.h"

static void matrix_case(const char *name, const int *lengths, int n)
{
    begin_case("%s", name);
    int *starts = ints("starts", n + 1, 0, 0);
    for (int i = 0; i < n; i++)
        starts[i + 1] = starts[i] + lengths[i];
    int width = 100;
    float *du = output_floats("du", n);
    int *columns = ints("columns", starts[n], 0, width - 1);
    float *values = floats("values", starts[n], -1, 1);
    float *u = floats("u", width, -1, 1);
    float *c = floats("c", n, 1, 2);
    launch("csr_row", grid(n, 32), du, starts, columns, values, u, c);

    double *answer = expect(du, 1e-5, 1e-5);
    for (int i = 0; i < n; i++) {
        answer[i] = c[i];
        for (int entry = starts[i]; entry < starts[i + 1]; entry++)
            answer[i] += (double)values[entry] * u[columns[entry]];
    }
}

void problem(void)
{
    matrix_case("32 entries in every row", (const int[]){32, 32, 32}, 3);
    matrix_case("rows of 5, 33, 1, 97 and 31 entries", (const int[]){5, 33, 1, 97, 31}, 5);
    matrix_case("some empty rows", (const int[]){0, 7, 0, 0, 64, 0}, 6);
}
