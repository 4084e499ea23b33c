// What lab 11 points out. A sentence whose rows were not measured is left out.
#include "labs/11_random/random.h"

#include "bench/print/print.h"

static void compare(FILE *out, const be_results *results, const char *operation, const char *stage,
                    const char *other, const char *remark)
{
    const be_row *row = be_find_measured(results, operation, stage);
    const be_row *baseline = be_find_measured(results, operation, other);
    if (row && baseline)
        be_print_note(out, "%s: %s is %s %s%s.", operation, stage,
                      be_compare_rows(row, BE_CALL, baseline).text, other, remark);
}

static void print_estimate(FILE *out, const be_results *results, const char *stage)
{
    const be_row *row = be_find_measured(results, "seeding", stage);
    if (row)
        be_print_note(out,
                      "With %s, %s of %s numbers are distinct. Their mean misses 1/2 by %.1e, "
                      "which is %.1f times the standard error of that many independent numbers.",
                      stage, be_show_count((size_t)be_number_of(row, "distinct")).text,
                      be_show_count(row->size).text, be_number_of(row, "mean_error"),
                      be_number_of(row, "mean_error") / be_number_of(row, "standard_error"));
}

void random_conclude(FILE *out, const be_results *results)
{
    const char *const operations[] = {"random", "normal"};
    const char *caveat = results->context.device.is_gpu ? "" : ", but this device is the CPU";
    for (size_t i = 0; i < BE_LENGTH(operations); i++) {
        compare(out, results, operations[i], "simd", "random123", ", on one core");
        compare(out, results, operations[i], "on_device", "host_then_copy", caveat);
        compare(out, results, operations[i], "on_device", "curand", "");
    }
    const be_row *bits = be_find_measured(results, "bits", "device_bits");
    if (bits && be_find_measured(results, "bits", "cpu_bits"))
        be_print_note(out, "The CPU and the device made the same %s words.",
                      be_show_count(bits->size).text);
    print_estimate(out, results, "own_counters");
    print_estimate(out, results, "one_seed");
}
