// Lab 5: how much does the block size matter, and what is left to gain after it?
// The kernels are in kernels/add_multi_block.cu and kernels/add_tuned.cu.
#include "labs/01_serial_loop/add.h"

#include "bench/print/print.h"
#include "labs/05_occupancy/explain.h"
#include "src/support/units.h"

#include <string.h>

// Lab 4's kernel, at whatever block size the stage was given.
static void any_block(be_device *gpu, const be_data *d)
{
    be_launch(gpu, "add_multi_block", be_cover(d->n, d->block), d->device[Y], d->device[X], d->n);
}

// Asked once, outside the clock: the answer depends on the kernel and the device alone.
static bool ask_for_block(be_device *gpu, be_data *d, be_error *error)
{
    (void)error; // the device keeps its own
    d->block = be_describe_kernel(gpu, "add_multi_block", d->dtype).best_block;
    return true;
}

static void tuned(be_device *gpu, const be_data *d)
{
    // A thread for each 16 bytes, up to a grid that every device allows. That fills the largest
    // GPU dozens of times over, and the kernel's loop covers the rest.
    size_t bytes_per_block = 16 * d->block;
    size_t blocks = (d->n * be_type_size(d->dtype) + bytes_per_block - 1) / bytes_per_block;
    be_geometry grid = be_grid(blocks < 65535 ? blocks : 65535, d->block);
    be_launch(gpu, "add_tuned", grid, d->device[Y], d->device[X], d->n);
}

static const be_stage occupancy_stage = {
    .name = "occupancy",
    .summary = "the block size that the device recommends",
    .operation = &add_operation,
    .prepare = ask_for_block,
    .device = any_block,
};

static const be_stage block_sweep_stage = {
    .name = "block_sweep",
    .summary = "each block size from 32 to 1024",
    .operation = &add_operation,
    .device = any_block,
    .sweeps_blocks = true,
};

static const be_stage tuned_stage = {
    .name = "tuned",
    .summary = "a grid-stride loop with 16-byte loads",
    .operation = &add_operation,
    .device = tuned,
};

static void print_blocks(FILE *out, const be_results *results)
{
    const char *heading = "- Block sizes:   block      blocks  occupancy    kernel\n";
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        bool recommended = strcmp(row->stage, occupancy_stage.name) == 0;
        if (row->outcome != BE_MEASURED ||
            !(recommended || strcmp(row->stage, block_sweep_stage.name) == 0))
            continue;
        fprintf(out, "%s%22.0f %11.0f", heading, be_number_of(row, "block"),
                be_number_of(row, "blocks"));
        heading = "";
        const be_row_parameter *occupancy = be_find_parameter(row, "occupancy");
        if (occupancy)
            fprintf(out, " %9.0f%%", 100 * occupancy->number);
        else
            fprintf(out, " %10s", "-");
        fprintf(out, " %9s%s\n", be_show_time(be_median(row, BE_KERNEL)).text,
                recommended ? "  recommended" : "");
    }
    if (!*heading && strcmp(results->context.device.backend, "cuda") != 0)
        fputs("  OpenCL reports no occupancy; it recommends from the kernel's work-group limits.\n",
              out);
}

static void conclude(FILE *out, const be_results *results)
{
    print_blocks(out, results);
    if (results->simulated_count > 0)
        be_print_note(out, "The block size changes no request or sector. It decides how many warps "
                           "an SM holds, and --explain --against t4 calculates that.");
    const be_row *row = be_stage_row(results, "tuned");
    const be_row *plain = be_stage_row(results, "multi_block");
    if (row && plain)
        be_print_note(out, "tuned is %s multi_block.", be_compare_rows(row, BE_CALL, plain).text);
}

extern const be_lab lab4;

const be_lab lab5 = {
    .name = "lab5",
    .title = "Occupancy, block size and tuning",
    .builds_on = &lab4,
    .stages = BE_STAGES(&occupancy_stage, &block_sweep_stage, &tuned_stage),
    .conclude = conclude,
    .explain_card = explain_occupancy,
};
