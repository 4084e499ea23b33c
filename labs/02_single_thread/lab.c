// Lab 2: what happens when the CPU's loop is moved to the device unchanged?
// The kernel is in kernels/add_single_thread.cu.
#include "labs/01_serial_loop/add.h"

#include "bench/print/print.h"
#include "src/support/units.h"

static void single_thread(be_device *gpu, const be_data *d)
{
    be_launch(gpu, "add_single_thread", be_grid(1, 1), d->device[Y], d->device[X], d->n);
}

static const be_stage single_thread_stage = {
    .name = "single_thread",
    .summary = "the whole loop in one thread of one block",
    .operation = &add_operation,
    .device = single_thread,
};

static void conclude(FILE *out, const be_results *results)
{
    const be_row *row = be_stage_row(results, "single_thread");
    if (!row)
        return;
    be_print_note(out, "single_thread spends %s on each element. %s",
                  be_show_time(be_median(row, BE_KERNEL) / (double)row->size).text,
                  results->context.device.is_gpu
                      ? "With no other thread to run, the GPU sits out every wait for memory."
                      : "Here it is an ordinary loop on a CPU core, so it is far quicker than one "
                        "thread of a GPU would be.");
}

extern const be_lab lab1;

const be_lab lab2 = {
    .name = "lab2",
    .title = "One device thread",
    .builds_on = &lab1,
    .stages = BE_STAGES(&single_thread_stage),
    .conclude = conclude,
};
