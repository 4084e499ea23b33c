// Time against density, on each side, with the place where sparse storage overtakes dense.
#include "bench/break_even/density.h"
#include "bench/figures/figures.h"

static const double claimed_density = 0.001;

static size_t add_side(be_chart *chart, size_t panel, const be_results *results, const be_row *like,
                       bool on_device)
{
    size_t points = 0;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->on_device != on_device || !be_same_but_density(row, like) || !be_is_drawable(row))
            continue;
        be_summary time = be_summarise(row, BE_CALL);
        be_chart_add(chart, (be_chart_point){panel, be_find_stage_line(chart, row), be_density(row),
                                             time.median, time.low, time.high});
        points++;
    }
    return points;
}

static void mark_crossing(be_chart_panel *panel, const be_density_crossing *found)
{
    be_format(panel->remarks[0], sizeof panel->remarks[0], "%s",
              be_tell_density_crossing(found).text);
    if (found->verdict == BE_SPARSE_BELOW) {
        panel->band_low = found->highest_win;
        panel->band_middle = found->crossing;
        panel->band_high = found->lowest_loss;
    }
}

bool be_density_figure(const be_subject *subject, be_figure *figure, be_error *why)
{
    const be_results *results = subject->whole;
    const be_row *like = subject->results.rows;
    be_chart chart = {
        .x_label = "density (share of entries that are not zero, log scale)",
        .x_scale = BE_NUMBERS,
        .panels = {{.y_label = "time of one call (log scale)", .y_scale = BE_SECONDS}},
        .marks = {{"1 in 1,000", claimed_density}},
        .mark_count = 1};
    size_t panel = 0;
    for (int on_device = 0; on_device < 2; on_device++) {
        if (!add_side(&chart, panel, results, like, on_device))
            continue;
        be_density_crossing found = be_find_density_crossing(results, like, on_device);
        chart.panels[panel].title = on_device ? "Device, data resident" : "CPU";
        mark_crossing(&chart.panels[panel++], &found);
    }
    be_caption_figure(figure, subject, "Sparse against dense");
    be_add_footnote(figure, 2,
                    "Points are medians, and whiskers span the quartiles. Where the two cross, a "
                    "band runs from sparse's last clear win to its first clear loss.");
    return be_chart_finish(&chart, figure, why);
}
