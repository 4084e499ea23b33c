// What lab 13 points out, for its largest ensemble. A sentence with no measured rows is left out.
#include "labs/13_ssa/ssa.h"

#include "bench/print/print.h"
#include "src/support/text.h"
#include "src/support/units.h"

static const be_row *largest_counted(const be_results *results)
{
    const be_row *largest = NULL;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->outcome == BE_MEASURED && be_find_parameter(row, "jumps") &&
            (!largest || row->size > largest->size))
            largest = row;
    }
    return largest;
}

static void print_rates(FILE *out, const be_results *results, const be_row *like, double jumps)
{
    be_text rates = {0};
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->outcome == BE_MEASURED && be_same_case(row, like))
            be_text_print(&rates, "%s%s %s", rates.length ? ", " : "", row->stage,
                          be_show_number(1e-6 * jumps / be_median(row, BE_CALL)).text);
    }
    if (!rates.failed)
        be_print_note(out, "Millions of jumps a second: %s.", rates.data);
    be_text_free(&rates);
}

static void compare(FILE *out, const be_row *row, const be_row *baseline, const char *remark)
{
    if (row && baseline)
        be_print_note(out, "%s is %s %s%s.", row->stage,
                      be_compare_rows(row, BE_CALL, baseline).text, baseline->stage, remark);
}

void ssa_conclude(FILE *out, const be_results *results)
{
    const be_row *like = largest_counted(results);
    if (!like)
        return;
    double jumps = be_number_of(like, "jumps");
    print_rates(out, results, like, jumps);

    const be_row *generated = be_find_stage(results, like, "generated");
    const char *caveat = results->context.device.is_gpu ? "" : ", but this device is the CPU";
    compare(out, be_find_stage(results, like, "simd"), be_find_stage(results, like, "serial"),
            ", on one core");
    compare(out, generated, be_find_stage(results, like, "tables"), caveat);
    if (results->context.device.is_gpu)
        compare(out, generated, be_find_stage(results, like, "simd_openmp"), "");
    be_print_note(out,
                  "A run makes %s jumps on average. A warp goes on until the longest of its 32 "
                  "runs ends, which leaves %.0f%% of its lanes idle (calculated from the jumps of "
                  "these %s runs).",
                  be_show_number(jumps / (double)like->size).text,
                  100 * be_number_of(like, "calculated_idle_share"),
                  be_show_count(like->size).text);
}
