// Lab 4: what does it take to use the whole device?
// The kernel is in kernels/add_multi_block.cu; examples/multi_block.cu launches it with nvcc.
#include "labs/01_serial_loop/add.h"

#include "bench/print/print.h"
#include "src/support/units.h"

static void multi_block(be_device *gpu, const be_data *d)
{
    size_t blocks = (d->n + d->block - 1) / d->block; // rounded up, to cover the last elements
    be_launch(gpu, "add_multi_block", be_grid(blocks, d->block), d->device[Y], d->device[X], d->n);
}

static const be_stage multi_block_stage = {
    .name = "multi_block",
    .summary = "a thread for each element, in blocks of 256",
    .operation = &add_operation,
    .device = multi_block,
};

static void conclude(FILE *out, const be_results *results)
{
    const be_row *row = be_stage_row(results, "multi_block");
    if (!row)
        return;
    const be_row *strided = be_stage_row(results, "strided");
    if (strided)
        be_print_note(out,
                      "multi_block spreads %.0f blocks over the device, and is %s strided's one.",
                      be_number_of(row, "blocks"), be_compare_rows(row, BE_CALL, strided).text);
    be_print_note(out, "Its kernel takes %s of a round trip's %s.",
                  be_show_time(be_median(row, BE_KERNEL)).text,
                  be_show_time(be_median(row, BE_ROUND_TRIP)).text);
}

extern const be_lab lab3;

const be_lab lab4 = {
    .name = "lab4",
    .title = "Many blocks, to fill the device",
    .builds_on = &lab3,
    .stages = BE_STAGES(&multi_block_stage),
    .conclude = conclude,
};
