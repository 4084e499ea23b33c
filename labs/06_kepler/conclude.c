// What lab 6 points out. A sentence whose rows were not measured is left out.
#include "labs/06_kepler/orbits.h"

#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

static bool is_measured(const be_row *row, const char *operation)
{
    return row->outcome == BE_MEASURED && strcmp(row->operation, operation) == 0;
}

static be_shown time_per_pair(const be_row *row)
{
    return be_show_time(be_median(row, BE_CALL) / (double)row->size);
}

static be_shown show_error(double radians)
{
    be_shown shown = {"-"};
    if (!isnan(radians))
        be_format(shown.text, sizeof shown.text, radians > 0 ? "%.1e" : "%.0f", radians);
    return shown;
}

static be_name comparison(const be_row *row, const be_row *baseline)
{
    return be_compare_rows(row, BE_CALL, baseline);
}

// A GPU finishes a side experiment in a few times the cost of a launch.
static void warn_if_brief(FILE *out, const be_results *results)
{
    double launch = results->context.ceilings.launch_latency;
    for (size_t i = 0; results->context.device.is_gpu && i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->on_device && strcmp(row->operation, "kepler") != 0 &&
            be_median(row, BE_CALL) < 10 * launch) {
            be_print_note(out, "The launch is over a tenth of some side experiments' times, which "
                               "shrinks their ratios. Try --size 2^23.");
            return;
        }
    }
}

// Prints the sentences about one experiment as one point, if there are any, and frees them.
static void print_point(FILE *out, const char *topic, be_text *sentences)
{
    if (sentences->length && !sentences->failed)
        be_print_note(out, "%s%s", topic, sentences->data);
    be_text_free(sentences);
}

static void compare_methods(FILE *out, const be_results *results, const char *where,
                            const char *tuned_stage, const char *textbook_stage)
{
    const be_row *tuned = be_find_measured(results, "kepler", tuned_stage);
    const be_row *textbook = be_find_measured(results, "kepler", textbook_stage);
    if (tuned && textbook)
        be_print_note(out,
                      "%s, %s is %s %s: %s a pair against %s. Their largest errors are %s and %s "
                      "radians.",
                      where, tuned_stage, comparison(tuned, textbook).text, textbook_stage,
                      time_per_pair(tuned).text, time_per_pair(textbook).text,
                      show_error(tuned->max_error).text, show_error(textbook->max_error).text);
}

static void compare_sides(FILE *out, const be_results *results)
{
    const be_row *textbook = be_find_measured(results, "kepler", "multi_block");
    const be_row *const rows[] = {textbook ? textbook
                                           : be_find_measured(results, "kepler", "occupancy"),
                                  be_find_measured(results, "kepler", "tuned")};
    const char *const methods[] = {"textbook", "tuned"};
    be_text text = {0};
    for (size_t i = 0; i < BE_LENGTH(rows); i++)
        if (rows[i] && be_number_of(rows[i], "cpu_difference") == 0)
            be_text_print(&text, " By the %s method, exactly.", methods[i]);
        else if (rows[i])
            be_text_print(&text, " By the %s method, to within %s radians.", methods[i],
                          show_error(be_number_of(rows[i], "cpu_difference")).text);
    print_point(out, "Do the CPU and the device agree?", &text);
}

static void print_accuracy(FILE *out, const be_results *results)
{
    bool first = true;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (!is_measured(row, "accuracy"))
            continue;
        if (first)
            fprintf(out, "%-26s %11s %11s %14s %13s\n", "- Time against accuracy:", "time a pair",
                    "mean steps", "largest error", "from the CPU");
        first = false;
        fprintf(out, "    %s %-18s %11s %11s %14s %13s\n", be_type_name(row->dtype), row->stage,
                time_per_pair(row).text, be_show_number(be_number_of(row, "mean_steps")).text,
                show_error(row->max_error).text,
                show_error(be_number_of(row, "cpu_difference")).text);
    }
}

static void count_idle_lanes(be_text *text, const be_results *results, const char *order)
{
    const be_row *row = be_find_measured(results, order, "cpu_textbook");
    if (!row)
        row = be_find_measured(results, order, "device_textbook");
    if (row)
        be_text_print(text,
                      " With the pairs %s, the average solve takes %.2f steps and a warp's slowest "
                      "%.2f, so lanes would idle for %.1f%% of the loop.",
                      order, be_number_of(row, "mean_steps"), be_number_of(row, "warp_steps"),
                      100 * be_number_of(row, "idle_lanes"));
}

static void compare_orders(be_text *text, const be_results *results, const char *where,
                           const char *stage)
{
    const be_row *sorted = be_find_measured(results, "sorted", stage);
    const be_row *shuffled = be_find_measured(results, "shuffled", stage);
    if (sorted && shuffled && sorted->dtype == shuffled->dtype)
        be_text_print(text, " %s, sorted is %s shuffled.", where,
                      comparison(sorted, shuffled).text);
}

static void compare_calls(be_text *text, const be_results *results, const char *where,
                          const char *one_stage, const char *two_stage)
{
    const be_row *one = be_find_measured(results, "sincos", one_stage);
    const be_row *two = be_find_measured(results, "sincos", two_stage);
    if (one && two)
        be_text_print(text, " %s, sincos is %s two calls.", where, comparison(one, two).text);
}

void kepler_conclude(FILE *out, const be_results *results)
{
    const char *on_device = results->context.device.is_gpu ? "On the GPU" : "In OpenCL on the CPU";
    compare_methods(out, results, "On one core", "simd", "serial");
    compare_methods(out, results, on_device, "tuned", "occupancy");
    compare_sides(out, results);
    print_accuracy(out, results);

    be_text text = {0};
    count_idle_lanes(&text, results, "shuffled");
    count_idle_lanes(&text, results, "sorted");
    print_point(out, "Divergence, calculated from the CPU's step counts.", &text);
    compare_orders(&text, results, "On the CPU", "cpu_textbook");
    compare_orders(&text, results, on_device, "device_textbook");
    print_point(out, "Does the order matter, leaving out the sort?", &text);
    compare_calls(&text, results, "On the CPU", "cpu_sincos", "cpu_two_calls");
    compare_calls(&text, results, on_device, "device_sincos", "device_two_calls");
    print_point(out, "Does one call for a sine and a cosine pay?", &text);
    warn_if_brief(out, results);
}
