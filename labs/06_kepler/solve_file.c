// Every row is read and checked before any is written. That costs 16 bytes a row, and it means
// that a bad row leaves no output, even on a pipe, and that the output may replace the input.
#include "labs/06_kepler/solve_file.h"

#include "src/support/csv.h"
#include "src/support/digits.h"
#include "src/support/file.h"
#include "src/support/outputs.h"

#include <breakeven/kepler.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK = 1024, // rows that a thread solves and formats at a time
    BATCH = 64,   // blocks that are then written together
};

typedef struct {
    double *M, *e;
    size_t count, capacity;
    int threads;
} orbits;

static bool add_orbit(orbits *all, double M, double e, be_error *error)
{
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + BLOCK;
        double **columns[] = {&all->M, &all->e};
        for (size_t i = 0; i < BE_LENGTH(columns); i++) {
            double *grown = realloc(*columns[i], all->capacity * sizeof *grown);
            if (!grown)
                return be_fail(error, BE_FAILED, "out of memory after %zu rows", all->count);
            *columns[i] = grown;
        }
    }
    all->M[all->count] = M;
    all->e[all->count++] = e;
    return true;
}

static bool read_orbit(be_csv *csv, size_t M_column, size_t e_column, orbits *all, be_error *error)
{
    double M, e;
    if (!be_csv_number(csv, M_column, &M, error) || !be_csv_number(csv, e_column, &e, error))
        return false;
    if (!isfinite(M))
        return be_csv_refuse(csv, M_column, "is no mean anomaly: M must be finite", error);
    if (!(e >= 0 && e < 1))
        return be_csv_refuse(csv, e_column, "is out of range: an ellipse has 0 <= e < 1", error);
    return add_orbit(all, M, e, error);
}

static bool read_orbits(const char *path, orbits *all, be_error *error)
{
    static const char *const names[] = {"M", "e"};
    size_t columns[BE_LENGTH(names)];
    be_csv *csv = be_csv_open(path, error);
    bool good = csv && be_csv_find_columns(csv, names, BE_LENGTH(names), columns, error);
    while (good && be_csv_next(csv, error))
        good = read_orbit(csv, columns[0], columns[1], all, error);
    be_csv_close(csv);
    return good && error->status == BE_OK;
}

typedef struct {
    size_t length;
    char text[BLOCK * 4 * BE_DIGITS_SIZE];
} solved_block;

static void solve_block(solved_block *block, const orbits *all, size_t first)
{
    size_t n = all->count - first < BLOCK ? all->count - first : BLOCK;
    double E[BLOCK], nu[BLOCK];
    be_kepler(E, nu, all->M + first, all->e + first, n);
    const double *columns[] = {all->M + first, all->e + first, E, nu};
    char *end = block->text;
    for (size_t i = 0; i < n; i++) {
        for (size_t column = 0; column < BE_LENGTH(columns); column++) {
            end = be_write_digits(end, columns[column][i]);
            *end++ = column + 1 < BE_LENGTH(columns) ? ',' : '\n';
        }
    }
    block->length = (size_t)(end - block->text);
}

// Turning a row into text takes far longer than solving it, so that is what the threads are for.
static bool write_solved(FILE *out, void *context, be_error *error)
{
    const orbits *all = context;
    solved_block *batch = malloc(BATCH * sizeof *batch);
    if (!batch)
        return be_fail(error, BE_FAILED, "out of memory");
    fputs("M,e,E,nu\n", out);
    size_t blocks = (all->count + BLOCK - 1) / BLOCK;
    for (size_t done = 0; done < blocks && !ferror(out); done += BATCH) {
        size_t n = blocks - done < BATCH ? blocks - done : BATCH;
#pragma omp parallel for schedule(dynamic) num_threads(all->threads)
        for (size_t i = 0; i < n; i++)
            solve_block(&batch[i], all, (done + i) * BLOCK);
        for (size_t i = 0; i < n; i++)
            fwrite(batch[i].text, 1, batch[i].length, out);
    }
    bool written = (fflush(out) == 0 && !ferror(out)) ||
                   be_fail(error, BE_FAILED, "cannot write the solved rows: %s", strerror(errno));
    free(batch);
    return written;
}

bool solve_kepler_file(const char *input, const char *output, int threads, FILE *out,
                       be_error *error)
{
    orbits all = {.threads = threads > 1 ? threads : 1};
    const be_files files = {.outputs = {{.flag = "--output", .path = output}}, .inputs = {input}};
    bool solved = read_orbits(input, &all, error) && be_check_outputs(&files, error) &&
                  (output ? be_write_stream(output, write_solved, &all, error)
                          : write_solved(out, &all, error));
    free(all.M);
    free(all.e);
    return solved;
}
