// What lab 11 points out. A sentence whose rows were not measured is left out.
#include "labs/11_random/random.h"

#include "bench/print/print.h"

#include <math.h>
#include <string.h>

static const be_row *find(const be_results *results, const char *operation, const char *stage)
{
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->outcome == BE_MEASURED && strcmp(row->operation, operation) == 0 &&
            strcmp(row->stage, stage) == 0)
            return row;
    }
    return NULL;
}

static double number(const be_row *row, const char *key)
{
    const be_row_parameter *parameter = be_find_parameter(row, key);
    return parameter ? parameter->number : NAN;
}

static void compare(FILE *out, const be_results *results, const char *operation, const char *stage,
                    const char *other, const char *remark)
{
    const be_row *row = find(results, operation, stage);
    const be_row *baseline = find(results, operation, other);
    if (row && baseline)
        be_print_note(out, "%s: %s is %s %s%s.", operation, stage,
                      be_show_comparison(be_speedup(row, BE_CALL, baseline)).text, other, remark);
}

static void print_estimate(FILE *out, const be_results *results, const char *stage)
{
    const be_row *row = find(results, "seeding", stage);
    if (row)
        be_print_note(out,
                      "With %s, %s of %s numbers are distinct. Their mean misses 1/2 by %.1e, "
                      "which is %.1f times the standard error of that many independent numbers.",
                      stage, be_show_count((size_t)number(row, "distinct")).text,
                      be_show_count(row->size).text, number(row, "mean_error"),
                      number(row, "mean_error") / number(row, "standard_error"));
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
    const be_row *bits = find(results, "bits", "device_bits");
    if (bits && find(results, "bits", "cpu_bits"))
        be_print_note(out, "The CPU and the device made the same %s words.",
                      be_show_count(bits->size).text);
    print_estimate(out, results, "own_counters");
    print_estimate(out, results, "one_seed");
}
