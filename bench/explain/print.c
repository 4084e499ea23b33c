// The table of counts, and the sentences that are computed from it.
#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

// A smaller loss than this is not worth a sentence.
static const double notable_excess = 1.1, notable_idle_share = 0.05;

static bool was_counted(const be_counted *stage)
{
    return stage->row.outcome == BE_MEASURED;
}

static double atomics(const be_counts *counts)
{
    return (double)(counts->global_atomics + counts->shared_atomics);
}

static double cooperation(const be_counts *counts)
{
    return (double)(counts->shared_requests + counts->barriers) + atomics(counts);
}

static double requests(const be_counts *counts)
{
    return (double)counts->requests;
}

static double launches(const be_counts *counts)
{
    return (double)counts->launches;
}

static double global_atomics(const be_counts *counts)
{
    return (double)counts->global_atomics;
}

// The stages with the least and the most of a figure. Both are NULL if no stage has it.
typedef struct {
    const be_counted *least, *most;
    double low, high;
} extremes;

static extremes find_extremes(const be_counted_case *counted, double (*figure)(const be_counts *))
{
    extremes found = {.low = NAN, .high = NAN};
    for (const be_counted *stage = counted->stages; stage < counted->stages + counted->count;
         stage++) {
        double value = was_counted(stage) ? figure(&stage->counts) : NAN;
        if (isnan(value))
            continue;
        if (!found.least || value <= found.low) { // of equals, the later is the more refined
            found.least = stage;
            found.low = value;
        }
        if (!found.most || value > found.high) {
            found.most = stage;
            found.high = value;
        }
    }
    return found;
}

static be_shown show_mean(double value)
{
    return value == floor(value) ? be_show_count((size_t)value) : be_show_number(value);
}

static void print_row(FILE *out, const be_counted *stage, int width, bool cooperates)
{
    const be_counts *counts = &stage->counts;
    if (!was_counted(stage)) {
        char lead[sizeof stage->label + 16];
        be_format(lead, sizeof lead, "  %-*s  ", width, stage->label.text);
        be_print_wrapped(out, lead, "%s: %s", stage->row.outcome == BE_WRONG ? "FAILED" : "skipped",
                         stage->row.reason);
        return;
    }
    fprintf(out, "  %-*s %8s %6s %9s %8s %6s %5.1f%%", width, stage->label.text,
            be_show_count(counts->launches).text, be_show_count(counts->warps).text,
            be_show_count(counts->requests).text, show_mean(be_sectors_per_request(counts)).text,
            show_mean(be_sectors_per_request(counts) / be_sector_excess(counts)).text,
            100 * be_idle_share(counts));
    if (cooperates)
        fprintf(out, " %6s %8s %8s", show_mean(be_conflict_ways(counts)).text,
                show_mean(atomics(counts)).text, be_show_count(counts->barriers).text);
    fputc('\n', out);
}

static void print_table(FILE *out, const be_counted_case *counted)
{
    const be_row *row = &counted->stages[0].row;
    be_name parameters = be_case_label(row);
    fputc('\n', out);
    be_print_wrapped(out, "", "%s: %s; size %s, %s%s%s", row->operation,
                     counted->operation->summary, be_show_count(row->size).text,
                     be_type_name(row->dtype), *parameters.text ? ", " : "", parameters.text);
    int width = (int)strlen("stage");
    for (size_t i = 0; i < counted->count; i++)
        width = (int)fmax(width, (double)strlen(counted->stages[i].label.text));
    bool cooperates = find_extremes(counted, cooperation).high > 0;
    if (find_extremes(counted, launches).most) {
        fprintf(out, "  %-*s %41s %6s%s\n", width, "", "sectors/request", "idle",
                cooperates ? "   bank" : "");
        fprintf(out, "  %-*s %8s %6s %9s %8s %6s %6s%s\n", width, "stage", "launches", "warps",
                "requests", "touched", "least", "lanes",
                cooperates ? "   ways  atomics barriers" : "");
    }
    for (size_t i = 0; i < counted->count; i++)
        print_row(out, &counted->stages[i], width, cooperates);
}

static void note_sectors(FILE *out, const be_counted_case *counted)
{
    extremes excess = find_extremes(counted, be_sector_excess);
    if (!excess.most)
        return;
    if (excess.high < notable_excess) {
        be_print_note(out,
                      "Every stage is coalesced: its requests touch %s sectors that could hold "
                      "their bytes.",
                      excess.high > 1 ? "nearly the fewest" : "the fewest");
        return;
    }
    double touched = be_sectors_per_request(&excess.most->counts);
    be_print_note(out,
                  "%s touches %s sectors in a request whose bytes would fit in %s: %s the need.",
                  excess.most->label.text, show_mean(touched).text,
                  show_mean(touched / excess.high).text, be_show_ratio(excess.high).text);
    if (excess.low < notable_excess)
        be_print_note(out, "%s is coalesced, at %s sectors a request.", excess.least->label.text,
                      show_mean(be_sectors_per_request(&excess.least->counts)).text);
}

static void note_idle_lanes(FILE *out, const be_counted_case *counted)
{
    extremes idle = find_extremes(counted, be_idle_share);
    if (!(idle.high > notable_idle_share))
        return;
    be_text text = {0};
    be_text_print(&text, "In %s, %s of a warp's %d lanes %s at work in the average step",
                  idle.most->label.text, show_mean(BE_WARP * (1 - idle.high)).text, BE_WARP,
                  BE_WARP * (1 - idle.high) == 1 ? "is" : "are");
    if (idle.high - idle.low > notable_idle_share)
        be_text_print(&text, "; in %s, %s", idle.least->label.text,
                      show_mean(BE_WARP * (1 - idle.low)).text);
    if (!text.failed)
        be_print_note(out, "%s. An idle lane takes as long as a busy one.", text.data);
    be_text_free(&text);
}

static void note_bank_conflicts(FILE *out, const be_counted_case *counted)
{
    extremes ways = find_extremes(counted, be_conflict_ways);
    if (ways.high > notable_excess)
        be_print_note(out,
                      "Bank conflicts make %s's shared memory take %s the passes that it needs.",
                      ways.most->label.text, be_show_ratio(ways.high).text);
    if (ways.low == 1)
        be_print_note(out, "%s has no bank conflicts.", ways.least->label.text);
}

static void note_range(FILE *out, extremes range, const char *what)
{
    if (range.high > notable_excess * range.low)
        be_print_note(out, "%s: %s in %s, %s in %s.", what, show_mean(range.high).text,
                      range.most->label.text, show_mean(range.low).text, range.least->label.text);
}

void be_print_counts(FILE *out, const be_counted_case *cases, size_t index)
{
    const be_counted_case *counted = &cases[index];
    print_table(out, counted);
    be_draw_requests(out, cases, index);
    if (find_extremes(counted, launches).most)
        fputc('\n', out);
    note_sectors(out, counted);
    note_idle_lanes(out, counted);
    note_bank_conflicts(out, counted);
    note_range(out, find_extremes(counted, requests), "Requests to global memory");
    note_range(out, find_extremes(counted, global_atomics), "Atomics in global memory");
    note_range(out, find_extremes(counted, launches), "Launches");
}

void be_print_counts_key(FILE *out)
{
    fputs("\nHow to read this\n", out);
    be_print_note(out,
                  "A request is one load or store by one warp. Memory serves it in whole sectors "
                  "of %d bytes.",
                  BE_SECTOR_BYTES);
    be_print_note(out,
                  "In a drawing, [........] is a sector, and each mark is 4 bytes: 0-9 and a-v "
                  "name the thread that asks for them, * several threads, and a dot none. A ~ "
                  "stands for sectors that are passed over.");
    be_print_note(out, "A lane idles when its warp has no thread for it, or while others take a "
                       "branch or go round a loop without it.");
    be_print_note(out, "No cache is simulated, and the kernels are not optimised. A GPU's caches "
                       "win back some of the waste, so a ratio of counts is not a speedup.");
}
