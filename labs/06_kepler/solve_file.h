// `./lab6 --input orbits.csv --output solved.csv`: the tuned solver, applied to a user's rows.
#ifndef LABS_06_KEPLER_SOLVE_FILE_H
#define LABS_06_KEPLER_SOLVE_FILE_H

#include "src/support/error.h"

#include <stdio.h>

typedef struct {
    const char *input, *output;
    const char *columns; // "NAME,NAME" for M and e, or NULL
    bool degrees, radians, keeps_columns, skips_blanks;
} kepler_file;

// Writes M,e,E,nu for each row, and says in `notes` what it skipped. Nothing is written unless
// every row is good.
bool solve_kepler_file(const kepler_file *file, int threads, FILE *notes, be_error *error);

#endif
