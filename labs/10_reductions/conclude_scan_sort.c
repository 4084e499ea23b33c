#include "labs/10_reductions/scan_sort.h"

#include "bench/print/print.h"
#include "src/support/units.h"

#include <math.h>
#include <string.h>

// Compares two stages in the last case of the operation that has both: a sweep's largest.
static void compare(FILE *out, const be_results *results, const char *operation, const char *stage,
                    const char *baseline)
{
    for (size_t i = results->row_count; i-- > 0;) {
        const be_row *row = &results->rows[i];
        if (strcmp(row->operation, operation) != 0 || strcmp(row->stage, stage) != 0)
            continue;
        double speedup = be_speedup(row, BE_CALL, be_find_stage(results, row, baseline));
        if (isnan(speedup))
            continue;
        be_print_note(out, "%s of %s %s: %s runs at %s the speed of %s.", operation,
                      be_show_count(row->size).text, be_type_name(row->dtype), stage,
                      be_show_ratio(speedup).text, baseline);
        return;
    }
}

void conclude_scan_sort(FILE *out, const be_results *results)
{
    compare(out, results, "sum", "tuned", "cub");
    compare(out, results, "scan", "multi_level", "cub");
    compare(out, results, "sort", "serial", "qsort");
    compare(out, results, "sort", "radix", "cub");
}
