// Results as text for a terminal, within 100 columns. Every sentence is computed from the run.
#ifndef BENCH_PRINT_PRINT_H
#define BENCH_PRINT_PRINT_H

#include "bench/operation.h"
#include "bench/results/results.h"
#include "src/support/units.h"

#include <stdio.h>

enum { BE_COLUMNS = 100 };

// --- style.c

typedef enum { BE_PLAIN, BE_BOLD, BE_WARNING, BE_ALARM } be_style;

// Does nothing unless `out` is a terminal and NO_COLOR is unset.
void be_set_style(FILE *out, be_style style);
// Prints `lead` and then the text, wrapped with its later lines indented to match.
BE_PRINTF(3) void be_print_wrapped(FILE *out, const char *lead, const char *format, ...);
// One point in a list.
#define be_print_note(out, ...) be_print_wrapped(out, "- ", __VA_ARGS__)
// "3.10x (2.95 to 3.30) faster than", "2.00x slower than" if there is no interval, or "level with".
be_name be_compare_rows(const be_row *row, be_clock clock, const be_row *baseline);
// "simd", or "simd or blas" if the noise hides which of its side is the best.
be_name be_name_best(const be_results *results, const be_row *best, be_clock clock);
// What a wrong-way time is beside the right one: "12.0x too fast", "3.00x too slow" or "about
// true".
be_shown be_show_lie(double wrong_seconds, double right_seconds);

// --- table.c

// The lab, and the hardware that it ran on.
void be_print_heading(FILE *out, const be_context *context);
// A table for each case. `stages` supplies the operations' summaries.
void be_print_tables(FILE *out, const be_results *results, const be_stage *const *stages);
// The row's operation, or one with an empty summary if none of `stages` has it.
const be_operation *be_operation_of(const be_row *row, const be_stage *const *stages);
// The rule in a table that says where the rows under it ran.
void be_print_side(FILE *out, const be_context *context, bool on_device, int width);
// A line for each size: the best stage on each side.
void be_print_sweep(FILE *out, const be_results *results);
// Whether row `index` is the first of its case.
bool be_opens_case(const be_results *results, size_t index);
// Whether the row is a mistake that a table marks with ^.
bool be_stands_under_right_way(const be_results *results, const be_row *row);

// --- ladder.c

// The operation that begins at row `first`: a line for each size, and a column for each stage.
// Returns how many rows that was.
size_t be_print_ladder(FILE *out, const be_results *results, size_t first, const char *summary);

// --- notes.c

// Side experiments, which `stages` tells apart, are left to the lab's own conclusion.
void be_print_speedups(FILE *out, const be_results *results, const be_stage *const *stages);
// What the reader must know before trusting the figures, and what their flags mean.
void be_print_caveats(FILE *out, const be_results *results);

// --- scaling.c

// The tables and notes of a run over MPI ranks.
void be_print_scaling_tables(FILE *out, const be_results *results, const be_stage *const *stages);
void be_print_scaling_notes(FILE *out, const be_results *results);
be_name be_tell_scaling(const be_row *row); // its efficiency, in a sentence

// --- real_gpu.c

// When the run had no GPU: the same stages from a recorded or a published run on one.
void be_print_real_gpu(FILE *out, const be_results *results);

#endif
