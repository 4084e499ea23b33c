// What the commands that turn results into another kind of file have in common.
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "bench/results/results.h"

#include <stdio.h>

// Prints "breakeven COMMAND: MESSAGE" if there is an error, and gives the exit status.
int end_command(const char *command, const be_error *error);
// Prints "breakeven COMMAND: warning: ..." for each of the simulator's. `gpu` may be any, or NULL.
void print_warnings(const char *command, be_device *gpu);

// Text from a file, as valid UTF-8 without the control characters that would break a line or
// drive a terminal.
be_name one_line(const char *text);

// One CSV field. A spreadsheet runs one that starts with =, +, - or @ as a formula, even in quotes,
// so an apostrophe goes in front.
void write_csv_text(FILE *out, const char *text);

// "AMD EPYC, 2 threads".
be_name cpu_label(const be_context *context);

// "measured", "skipped" or "failed".
const char *outcome_name(const be_row *row);

#endif
