// What lab 10 says of its sums.
#include "labs/10_reductions/sum.h"

#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

static void note_errors(FILE *out, const be_results *results, const be_row *like)
{
    be_text list = {0};
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        const be_row_parameter *error = be_find_parameter(row, "sum_error");
        if (error && row->outcome == BE_MEASURED && be_same_case(row, like))
            be_text_print(&list, "%s%s %.2g", list.length ? ", " : "", row->stage,
                          fabs(error->number));
    }
    if (list.length && !list.failed)
        be_print_note(out, "Relative error of the %s sum, against the exact one: %s.%s",
                      be_type_name(like->dtype), list.data,
                      like->size <= EXACT_TERMS
                          ? " Up to 2^20 the terms are eighths, which add without rounding."
                          : "");
    be_text_free(&list);
}

// Adds "tuned is 12.7x faster than atomics" or the like to a list, if both stages were measured.
static void compare(be_text *list, const be_results *results, const be_row *like, const char *stage,
                    const char *baseline)
{
    const be_row *row = be_find_stage(results, like, stage);
    const be_row *rival = be_find_stage(results, like, baseline);
    if (row && rival)
        be_text_print(list, "%s%s is %s %s", list->length ? ", and " : "", stage,
                      be_compare_rows(row, BE_CALL, rival).text, baseline);
}

static void note_ratios(FILE *out, const be_results *results, const be_row *like)
{
    be_text list = {0};
    compare(&list, results, like, "tuned", "atomics");
    compare(&list, results, like, "contiguous", "strided");
    compare(&list, results, like, "coalesced", "uncoalesced");
    if (list.length && !list.failed)
        be_print_note(out, "%s: %s.", like->operation, list.data);
    be_text_free(&list);
}

void conclude_sums(FILE *out, const be_results *results)
{
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (!be_opens_case(results, i))
            continue;
        if (strcmp(row->operation, sum_operation.name) == 0) {
            note_errors(out, results, row);
            if (strcmp(results->context.device.backend, "opencl") == 0 &&
                be_find_stage(results, row, "shuffles"))
                be_print_note(out, "OpenCL 1.2 has no warp shuffles, so shuffles ran the tree.");
        }
        note_ratios(out, results, row);
    }
}
