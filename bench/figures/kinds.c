#include "bench/figures/figures.h"

static bool speedup(const be_subject *subject, const be_profile *card, be_figure *figure,
                    be_error *why)
{
    return (subject->is_sweep ? be_speedup_sweep_figure : be_speedup_figure)(subject, card, figure,
                                                                             why);
}

const be_figure_kind be_figure_kinds[] = {
    {"speedup", .make_against = speedup},
    {"time", .make_against = be_time_figure},
    {"throughput", .make_against = be_throughput_figure},
    {"roofline", .make_against = be_roofline_figure},
    {"block_size", .make = be_block_size_figure},
    {"accuracy", .make = be_accuracy_figure},
    {"loop_order", .make = be_loop_order_figure},
    {"mistakes", .make = be_mistakes_figure},
    {"transfers", .make = be_transfers_figure},
    {"efficiency", .make = be_efficiency_figure, .spans_variants = true},
    {"time_split", .make = be_time_split_figure, .spans_variants = true},
    {0},
};
