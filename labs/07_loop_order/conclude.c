// Why the orders differ: each row's footprint, and the table and notes made from them.
#include "labs/07_loop_order/add3d.h"

#include "bench/ceilings.h"
#include "bench/print/print.h"

#include <math.h>
#include <string.h>

static const char stride_key[] = "stride_bytes";
static const char lines_key[] = "calculated_lines_per_element";
static const char thread_stride_key[] = "thread_stride_bytes";
static const char sectors_key[] = "calculated_sectors_per_request";

void add3d_describe_core(const walk *route, be_row *row)
{
    size_t bytes = be_type_size(row->dtype);
    be_set_number(row, stride_key, (double)(walk_step(route) * bytes), false);
    be_set_number(row, lines_key, walk_lines_per_element(route, bytes), false);
}

void add3d_describe_warp(const walk *route, be_row *row)
{
    size_t bytes = be_type_size(row->dtype);
    be_set_number(row, thread_stride_key, (double)(walk_thread_step(route) * bytes), false);
    be_set_number(row, sectors_key, walk_sectors_per_request(route, bytes), false);
}

static be_shown show_stride(double bytes)
{
    return isnan(bytes) ? be_show_number(bytes) : be_show_count((size_t)bytes);
}

static void print_footprints(FILE *out, const be_results *results)
{
    be_print_note(out,
                  "Footprints in each array at %s, calculated from the addresses, not measured. A "
                  "cache line is taken as %d bytes, a sector as %d, and a warp as %d threads.",
                  be_case_label(results->rows).text, WALK_LINE_BYTES, WALK_SECTOR_BYTES, WALK_WARP);
    const char *format = "  %-12s %9s %14s %14s %18s %16s\n";
    fprintf(out, "\n  %-22s %29s %35s\n", "", "------ on a CPU core ------",
            "--------- in a GPU's warp --------");
    fprintf(out, format, "stage", "median", "stride, bytes", "lines/element", "thread gap, bytes",
            "sectors/request");
    for (const be_row *row = results->rows; row < results->rows + results->row_count; row++)
        if (row->outcome == BE_MEASURED)
            fprintf(out, format, row->stage, be_show_time(be_median(row, BE_CALL)).text,
                    show_stride(be_number_of(row, stride_key)).text,
                    be_show_number(be_number_of(row, lines_key)).text,
                    show_stride(be_number_of(row, thread_stride_key)).text,
                    be_show_number(be_number_of(row, sectors_key)).text);
    fputc('\n', out);
}

// One processor's measured stages. Any may be NULL.
typedef struct {
    const be_row *best, *worst; // of the fixed orders
    const be_row *automatic;
} ranking;

static ranking rank(const be_results *results, bool on_device)
{
    ranking found = {0};
    for (const be_row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (row->on_device == on_device && be_is_withheld(row)) // it might have been at either end
            return (ranking){0};
        if (row->outcome != BE_MEASURED || row->on_device != on_device)
            continue;
        if (strstr(row->stage, "_auto")) {
            found.automatic = row;
            continue;
        }
        if (!found.best || be_speedup(row, BE_CALL, found.best) > 1)
            found.best = row;
        if (!found.worst || be_speedup(row, BE_CALL, found.worst) < 1)
            found.worst = row;
    }
    return found;
}

static void compare_orders(FILE *out, ranking side, bool on_gpu)
{
    const char *key = on_gpu ? sectors_key : lines_key;
    if (side.best != side.worst)
        be_print_note(out, "%s, the fastest order, is %s %s, the slowest: %s against %s %s.",
                      side.best->stage, be_compare_rows(side.best, BE_CALL, side.worst).text,
                      side.worst->stage, be_show_number(be_number_of(side.best, key)).text,
                      be_show_number(be_number_of(side.worst, key)).text,
                      on_gpu ? "sectors a request" : "cache lines an element");
    if (side.best && side.automatic)
        be_print_note(out, "%s is %s %s.", side.automatic->stage,
                      be_compare_rows(side.automatic, BE_CALL, side.best).text, side.best->stage);
}

void add3d_conclude(FILE *out, const be_results *results)
{
    ranking host = rank(results, false);
    ranking device = rank(results, true);
    if (!host.best && !host.automatic && !device.best && !device.automatic)
        return;
    print_footprints(out, results);
    compare_orders(out, host, false);
    double share = host.best ? be_assess(&results->context, host.best).share : NAN;
    if (!isnan(share))
        be_print_note(out, "%s reaches %.0f%% of the CPU's measured bandwidth.", host.best->stage,
                      100 * share);
    compare_orders(out, device, results->context.device.is_gpu);
    if (device.best && !results->context.device.is_gpu)
        be_print_note(out, "Through OpenCL on a CPU, a block's threads run one after another, so "
                           "each thread's own loop is the innermost, and its cache lines count. On "
                           "a GPU, expect the orders with the fewest sectors to win instead.");
}
