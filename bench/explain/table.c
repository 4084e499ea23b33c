// The tables of counts: one for every stage, and one for those whose threads work together.
#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

static bool cooperates(const be_row *row)
{
    if (!be_has_counts(row))
        return false;
    const be_sim_tally *total = &row->counted->counts.total;
    return total->shared_requests || total->global_atomics || total->shared_atomics ||
           total->barriers || total->shuffles;
}

static bool has_any(const be_results *group, bool (*has)(const be_row *))
{
    for (size_t i = 0; i < group->row_count; i++)
        if (has(&group->rows[i]))
            return true;
    return false;
}

static void print_reason(FILE *out, const char *label, int width, const be_row *row)
{
    char lead[sizeof(be_name) + 16];
    be_format(lead, sizeof lead, "  %-*s  ", width, label);
    if (row->outcome == BE_COUNTED) {
        be_print_wrapped(out, lead, "right, with no kernel to count");
    } else if (row->outcome == BE_SKIPPED) {
        be_print_wrapped(out, lead, "skipped: %s", row->reason);
    } else { // the simulator's report needs the width of the page
        be_set_style(out, BE_ALARM);
        be_print_wrapped(out, lead, "FAILED");
        be_print_wrapped(out, "    ", "%s", row->reason);
        be_set_style(out, BE_PLAIN);
    }
}

static void print_global(FILE *out, const be_results *group, int width)
{
    const char *format = "  %-*s %6s %8s %6s %3s %6s %9s %6s %8s %7s %5s\n";
    if (has_any(group, be_has_counts)) {
        fprintf(out, "  %-*s %49s %22s\n", width, "", "idle", "sectors/request");
        fprintf(out, format, width, "stage", "answer", "launches", "blocks", "SMs", "warps",
                "steps", "lanes", "requests", "touched", "least");
    }
    for (const be_row *row = group->rows; row < group->rows + group->row_count; row++) {
        be_name label = be_row_label(group, row);
        if (!be_has_counts(row)) {
            print_reason(out, label.text, width, row);
            continue;
        }
        const be_sim_counts *counts = &row->counted->counts;
        const be_sim_tally *total = &counts->total;
        be_shown idle;
        be_format(idle.text, sizeof idle.text, "%.1f%%", 100 * be_idle_lanes(total));
        fprintf(out, format, width, label.text, "right", be_show_count(counts->launches).text,
                be_show_count(counts->blocks).text, be_show_count(be_sms_in_use(row->counted)).text,
                be_show_count(counts->warps).text, be_show_count(total->steps).text, idle.text,
                be_show_count(total->requests).text, be_show_mean(be_mean_sectors(total)).text,
                be_show_mean((double)total->least_sectors / (double)total->requests).text);
    }
}

static void print_cooperation(FILE *out, const be_results *group, int width)
{
    const char *format = "  %-*s %12s %13s %9s %9s %9s %9s\n";
    fputc('\n', out);
    fprintf(out, format, width, "stage", "shared loads", "shared stores", "bank ways", "atomics",
            "barriers", "shuffles");
    for (const be_row *row = group->rows; row < group->rows + group->row_count; row++) {
        if (!cooperates(row))
            continue;
        const be_sim_tally *total = &row->counted->counts.total;
        fprintf(out, format, width, be_row_label(group, row).text,
                be_show_count(total->shared_loads).text,
                be_show_count(total->shared_requests - total->shared_loads).text,
                be_show_mean(be_bank_ways(total)).text,
                be_show_count(total->global_atomics + total->shared_atomics).text,
                be_show_count(total->barriers).text, be_show_count(total->shuffles).text);
    }
}

void be_print_count_tables(FILE *out, const be_results *group)
{
    size_t width = strlen("stage");
    for (size_t i = 0; i < group->row_count; i++)
        width =
            (size_t)fmax((double)width, (double)strlen(be_row_label(group, &group->rows[i]).text));
    print_global(out, group, (int)width);
    if (has_any(group, cooperates))
        print_cooperation(out, group, (int)width);
}
