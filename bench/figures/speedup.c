// One case: a bar for each stage, over the best CPU stage. plots/speedup.gp draws it.
#include "bench/figures/figures.h"
#include "bench/print/print.h"
#include "src/support/units.h"

#include <math.h>

enum { MOST_STAGES = 200, LABEL_WIDTH = 30 };

static const char *why_no_bar(const be_row *row)
{
    if (row->outcome == BE_SKIPPED)
        return be_is_withheld(row) ? "withheld" : "skipped";
    if (row->outcome == BE_WRONG)
        return "failed";
    return row->wrong_way ? "wrong on purpose" : "";
}

static void set_shown(be_figure *figure, const char *name, size_t index, be_shown shown)
{
    be_figure_text(figure, name, index, shown.text, sizeof shown.text);
}

typedef struct {
    const be_row *best, *serial;
} baselines;

static void add_bar(be_figure *figure, size_t bar, size_t place, const be_row *row, be_clock clock,
                    baselines over)
{
    double speedup = be_speedup(row, clock, over.best);
    int host_resident_or_copies = !row->on_device ? 1 : 2 + (clock == BE_ROUND_TRIP);
    be_figure_number(figure, "stage_of", bar, (double)place);
    be_figure_number(figure, "kind", bar, host_resident_or_copies);
    be_figure_number(figure, "speedup", bar, speedup);
    be_interval range = be_speedup_interval(row, clock, row == over.best ? NULL : over.best);
    be_figure_number(figure, "lowest", bar, range.low);
    be_figure_number(figure, "highest", bar, range.high);
    be_figure_text(figure, "remark", bar, why_no_bar(row), LABEL_WIDTH);
    set_shown(figure, "shown_time", bar, be_show_time(be_median(row, clock)));
    set_shown(figure, "over_best", bar, be_show_ratio(speedup));
    set_shown(figure, "over_serial", bar, be_show_ratio(be_speedup(row, clock, over.serial)));
}

static void set_baselines(be_figure *figure, const be_results *results, baselines over)
{
    size_t rivals = 0;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        rivals += !row->on_device && row != over.best && !why_no_bar(row)[0];
    }
    be_figure_text(figure, "best", 0, be_name_best(results, over.best, BE_CALL).text,
                   2 * LABEL_WIDTH);
    be_figure_number(figure, "best_is_alone", 0, rivals == 0);
    be_figure_number(figure, "has_serial", 0, over.serial != NULL);
}

// The card takes the last place, with two bars: resident, and with copies.
static size_t add_bound(be_figure *figure, size_t bars, size_t place, const be_profile *card,
                        const be_results *results, baselines over)
{
    be_name label;
    be_format(label.text, sizeof label.text, "%s bound", card->name);
    be_figure_text(figure, "stage", place, label.text, LABEL_WIDTH);
    for (int copies = 0; copies <= 1; copies++) {
        double seconds = be_case_bound(card, results, over.best, copies);
        double speedup = be_median(over.best, BE_CALL) / seconds;
        double over_serial = over.serial ? be_median(over.serial, BE_CALL) / seconds : NAN;
        be_figure_number(figure, "stage_of", ++bars, (double)place);
        be_figure_number(figure, "kind", bars, 2 + copies);
        be_figure_number(figure, "speedup", bars, speedup);
        be_figure_number(figure, "lowest", bars, NAN);
        be_figure_text(figure, "remark", bars, "", LABEL_WIDTH);
        set_shown(figure, "shown_time", bars, be_show_time(seconds));
        set_shown(figure, "over_best", bars, be_show_ratio(speedup));
        set_shown(figure, "over_serial", bars, be_show_ratio(over_serial));
    }
    return bars;
}

static bool has_rival(const be_results *results, const be_row *best)
{
    for (size_t i = 0; i < results->row_count; i++)
        if (&results->rows[i] != best && be_is_drawable(&results->rows[i]))
            return true;
    return false;
}

bool be_speedup_figure(const be_subject *subject, const be_profile *card, be_figure *figure,
                       be_error *why)
{
    const be_results *results = &subject->results;
    *figure = (be_figure){.script = "plots/speedup.gp"};
    baselines over = {be_best_host(results, results->rows),
                      be_find_stage(results, results->rows, "serial")};
    if (!over.best)
        return be_fail(why, BE_UNSUPPORTED,
                       "no CPU stage was measured to compare with, or one was withheld");
    if (results->row_count > MOST_STAGES)
        return be_fail(why, BE_UNSUPPORTED, "a chart holds at most %d stages", MOST_STAGES);

    be_caption_figure(figure, subject, "Speedup by stage");
    card = be_caption_bound(figure, results, card);
    if (!card && !has_rival(results, over.best))
        return be_fail(why, BE_UNSUPPORTED, "there are no two stages to compare");
    size_t places = results->row_count + (card != NULL);
    set_baselines(figure, results, over);
    be_figure_number(figure, "bound_stage", 0, card ? (double)places : 0);
    be_figure_arrays(figure, (const char *const[]){"stage", NULL}, places);
    be_figure_arrays(figure,
                     (const char *const[]){"stage_of", "kind", "speedup", "lowest", "highest",
                                           "remark", "shown_time", "over_best", "over_serial",
                                           NULL},
                     2 * places);
    size_t bars = 0;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        be_figure_text(figure, "stage", i + 1, be_row_label(results, row).text, LABEL_WIDTH);
        add_bar(figure, ++bars, i + 1, row, BE_CALL, over);
        if (row->on_device && isfinite(be_speedup(row, BE_ROUND_TRIP, over.best)))
            add_bar(figure, ++bars, i + 1, row, BE_ROUND_TRIP, over);
    }
    if (card)
        bars = add_bound(figure, bars, places, card, results, over);
    be_figure_number(figure, "bars", 0, (double)bars);
    return true;
}
