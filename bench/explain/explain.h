// --explain: a lab runs itself again under Oclgrind, and reports counts in place of times.
#ifndef BENCH_EXPLAIN_EXPLAIN_H
#define BENCH_EXPLAIN_EXPLAIN_H

#include "bench/options.h"
#include "src/explain/counts.h"

// Returns the exit status. `argv` is the lab's own, for the second run.
int be_explain(const be_lab *lab, const be_options *options, int argc, char **argv, FILE *out,
               FILE *err, be_error *error);

// The lab's name in the second run, and otherwise NULL.
const char *be_lab_being_explained(void);

// One device stage, at one block size.
typedef struct {
    // Its name. The outcome is BE_MEASURED if it gave the right answer, and was counted.
    be_row row;
    be_name label;
    be_counts counts;
} be_counted;

// The device stages of one operation.
typedef struct {
    const be_operation *operation;
    be_counted *stages;
    size_t count;
} be_counted_case;

// --- count.c

// Whether stage `index` is the first device stage of its operation.
bool be_opens_operation(const be_stage *const *stages, int index);
// How many times more work the operation is than --explain would choose for itself.
double be_explained_load(const be_options *options, const be_operation *operation);
// The second run's work. `wrong` is set if a stage gave a wrong answer.
bool be_count_stages(const be_lab *lab, const be_options *options, FILE *out, bool *wrong,
                     be_error *error);

// --- print.c, draw.c and json.c

void be_print_counts(FILE *out, const be_counted_case *cases, size_t index);
void be_print_counts_key(FILE *out);
// Draws the stages' typical requests, once for all the stages that share a pattern. A case
// that has only the patterns of earlier cases is not drawn.
void be_draw_requests(FILE *out, const be_counted_case *cases, size_t index);
bool be_write_counts(const be_lab *lab, const be_options *options, const be_counted_case *cases,
                     size_t count, be_error *error);

#endif
