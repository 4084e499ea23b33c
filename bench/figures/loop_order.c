// Lab 7's heat map: loop order against processor. plots/loop_order.gp draws it.
#include "bench/figures/figures.h"
#include "src/support/units.h"

#include <string.h>

static const char *const orders[] = {"ijk", "ikj", "jik", "jki", "kij", "kji", "auto"};

// Unlike be_find_stage(), this also finds a row that was not measured.
static const be_row *find_row(const be_results *results, bool on_device, const char *order)
{
    char stage[BE_NAME_SIZE];
    be_format(stage, sizeof stage, "%s_%s", on_device ? "device" : "cpu", order);
    for (size_t i = 0; i < results->row_count; i++)
        if (strcmp(results->rows[i].stage, stage) == 0)
            return &results->rows[i];
    return NULL;
}

static const char *why_empty(const be_row *row, bool is_simulated)
{
    if (row && row->outcome != BE_MEASURED)
        return row->outcome == BE_WRONG ? "failed" : "skipped";
    return is_simulated ? "not timed" : "not run";
}

static void set_cell(be_figure *figure, size_t cell, const be_row *row, const be_row *best,
                     bool is_simulated)
{
    double slowdown = row ? be_speedup(best, BE_CALL, row) : 0;
    bool measured = slowdown > 0;
    be_figure_number(figure, "slowdown", cell, slowdown);
    be_figure_text(figure, "shown_slowdown", cell, measured ? be_show_ratio(slowdown).text : "",
                   sizeof(be_shown));
    be_figure_text(figure, "shown_time", cell,
                   measured ? be_show_time(be_median(row, BE_CALL)).text
                            : why_empty(row, is_simulated),
                   sizeof(be_shown));
}

static const char *name_processor(const be_context *context, bool on_device)
{
    if (!on_device)
        return "CPU";
    if (context->simulator.present)
        return "simulator";
    if (!context->device.present)
        return "no device";
    return context->device.is_gpu ? "GPU" : "OpenCL on the CPU";
}

bool be_loop_order_figure(const be_subject *subject, be_figure *figure, be_error *why)
{
    const be_results *results = &subject->results;
    *figure = (be_figure){.script = "plots/loop_order.gp"};
    if (subject->is_sweep || strcmp(results->rows[0].operation, "add3d") != 0)
        return be_fail(why, BE_UNSUPPORTED, "the heat map shows add3d at one size");
    const be_row *const best[] = {be_best_host(results, results->rows),
                                  be_best_device(results, results->rows, BE_CALL)};
    if (!best[0] && !best[1])
        return be_fail(why, BE_UNSUPPORTED, "no stage was measured");

    be_caption_figure(figure, subject, "Loop order");
    be_figure_arrays(figure, (const char *const[]){"order", NULL}, BE_LENGTH(orders));
    be_figure_arrays(figure, (const char *const[]){"processor", NULL}, BE_LENGTH(best));
    be_figure_arrays(figure,
                     (const char *const[]){"slowdown", "shown_slowdown", "shown_time", NULL},
                     BE_LENGTH(best) * BE_LENGTH(orders));
    for (size_t i = 0; i < BE_LENGTH(orders); i++)
        be_figure_text(figure, "order", i + 1, orders[i], BE_NAME_SIZE);
    size_t cell = 0;
    for (size_t side = 0; side < BE_LENGTH(best); side++) {
        be_figure_text(figure, "processor", side + 1, name_processor(&results->context, side),
                       BE_NAME_SIZE);
        for (size_t i = 0; i < BE_LENGTH(orders); i++)
            set_cell(figure, ++cell, find_row(results, side, orders[i]), best[side],
                     side && results->context.simulator.present);
    }
    return true;
}
