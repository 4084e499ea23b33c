// The source lines that do most of a stage's work, with their counts.
#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "src/support/text.h"

#include <string.h>

enum { STEPS, SECTORS, PASSES, ATOMICS, BARRIERS, SHUFFLES, COSTS };
enum { NOTABLE_PART = 4 }; // a line with a quarter of any cost is shown
enum { SOURCE_COLUMNS = BE_COLUMNS - 4 };

static uint64_t cost_of(const be_sim_tally *tally, int kind)
{
    const uint64_t costs[COSTS] = {
        tally->steps,    tally->sectors,
        tally->passes,   tally->global_atomics + tally->shared_atomics,
        tally->barriers, tally->shuffles,
    };
    return costs[kind];
}

// Whether the line is the first with the most of some cost, or has a notable part of it.
static bool is_busy(const be_sim_counts *counts, size_t index)
{
    for (int kind = 0; kind < COSTS; kind++) {
        uint64_t own = cost_of(&counts->lines[index].tally, kind);
        bool leads = true;
        for (size_t i = 0; i < counts->line_count; i++) {
            uint64_t other = cost_of(&counts->lines[i].tally, kind);
            leads &= i < index ? own > other : own >= other;
        }
        if (own > 0 && (leads || NOTABLE_PART * own >= cost_of(&counts->total, kind)))
            return true;
    }
    return false;
}

static void add_count(be_text *text, uint64_t count, const char *what)
{
    if (count)
        be_text_print(text, "; %s %s%s", be_show_count(count).text, what, count > 1 ? "s" : "");
}

static void add_line(be_text *text, const be_counted *counted, size_t index)
{
    const be_sim_line_tally *line = &counted->counts.lines[index];
    const be_sim_tally *tally = &line->tally;
    const char *source = counted->line_texts[index];
    char first[BE_COLUMNS];
    be_format(first, sizeof first, "%s:%d%s%s", line->file ? line->file : "?", line->line,
              source ? "  " : "", source ? source : "");
    if (strlen(first) > SOURCE_COLUMNS)
        be_format(first + SOURCE_COLUMNS - 3, 4, "...");
    be_text_print(text, "%s\n\t%.0f%% of the steps", first,
                  100 * (double)tally->steps / (double)counted->counts.total.steps);
    add_count(text, tally->requests, "request");
    if (tally->requests)
        be_text_print(text, " of %s sector%s", be_show_mean(be_mean_sectors(tally)).text,
                      tally->sectors > tally->requests ? "s" : "");
    add_count(text, tally->shared_loads, "shared load");
    add_count(text, tally->shared_requests - tally->shared_loads, "shared store");
    if (tally->passes > tally->least_passes)
        be_text_print(text, "; %s bank ways", be_show_mean(be_bank_ways(tally)).text);
    add_count(text, cost_of(tally, ATOMICS), "atomic");
    add_count(text, tally->barriers, "barrier");
    add_count(text, tally->shuffles, "shuffle");
    be_text_print(text, "\n");
}

// Empty for a row with no counts.
static be_text describe(const be_row *row)
{
    be_text text = {0};
    for (size_t i = 0; be_has_counts(row) && i < row->counted->counts.line_count; i++)
        if (is_busy(&row->counted->counts, i))
            add_line(&text, row->counted, i);
    return text;
}

static bool says_the_same(const be_row *row, const be_text *text)
{
    be_text other = describe(row);
    bool same = other.length && !other.failed && strcmp(other.data, text->data) == 0;
    be_text_free(&other);
    return same;
}

// A line's counts begin with a tab, and go under it.
static void print_lines(FILE *out, const char *text)
{
    while (*text) {
        bool is_counts = *text == '\t';
        text += is_counts;
        int length = (int)strcspn(text, "\n");
        be_print_wrapped(out, is_counts ? "        " : "    ", "%.*s", length, text);
        text += length + 1;
    }
}

// Prints row `index`'s lines for all the stages that share them, unless an earlier stage does.
static void print_stage(FILE *out, const be_results *group, size_t index, const be_text *text)
{
    for (size_t i = 0; i < index; i++)
        if (says_the_same(&group->rows[i], text))
            return;
    be_text names = {0};
    for (size_t i = index; i < group->row_count; i++)
        if (says_the_same(&group->rows[i], text))
            be_text_print(&names, "%s%s", names.length ? ", " : "",
                          be_row_label(group, &group->rows[i]).text);
    if (names.length && !names.failed) {
        be_print_wrapped(out, "  ", "%s", names.data);
        print_lines(out, text->data);
    }
    be_text_free(&names);
}

void be_print_busy_lines(FILE *out, const be_results *group)
{
    const char *heading = "\nThe busiest source lines\n";
    for (size_t i = 0; i < group->row_count; i++) {
        be_text text = describe(&group->rows[i]);
        if (text.length && !text.failed) {
            fputs(heading, out);
            heading = "";
            print_stage(out, group, i, &text);
        }
        be_text_free(&text);
    }
}
