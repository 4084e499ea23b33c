// Lab 3: how should the threads of one block share an array?
// The kernels are in kernels/add_strided.cu and kernels/add_chunked.cu.
#include "labs/01_serial_loop/add.h"

#include "bench/print/print.h"
#include "src/support/units.h"

// One block of d->block threads: 256, on any device that allows so many.
static void strided(be_device *gpu, const be_data *d)
{
    be_launch(gpu, "add_strided", be_grid(1, d->block), d->device[Y], d->device[X], d->n);
}

static void chunked(be_device *gpu, const be_data *d)
{
    be_launch(gpu, "add_chunked", be_grid(1, d->block), d->device[Y], d->device[X], d->n);
}

static const be_stage strided_stage = {
    .name = "strided",
    .summary = "one block; neighbouring threads take neighbouring elements",
    .operation = &add_operation,
    .device = strided,
};

static const be_stage chunked_stage = {
    .name = "chunked",
    .summary = "one block; each thread takes a contiguous piece",
    .operation = &add_operation,
    .device = chunked,
};

static void conclude(FILE *out, const be_results *results)
{
    const be_row *row = be_stage_row(results, "strided");
    if (!row)
        return;
    const char *const rivals[] = {"single_thread", "chunked"};
    for (size_t i = 0; i < BE_LENGTH(rivals); i++)
        if (be_stage_row(results, rivals[i]))
            be_print_note(out, "strided is %s %s.",
                          be_compare_rows(row, BE_CALL, be_stage_row(results, rivals[i])).text,
                          rivals[i]);
    if (results->context.device.is_gpu)
        be_print_note(out, "One block runs on one SM, of the %d that this GPU has.",
                      results->context.device.multiprocessors);
    else
        be_print_note(out, "On a CPU a block's threads run one after another, so each strided "
                           "thread uses one element of every cache line that it fetches. On a GPU "
                           "32 of them fetch together, so expect strided to win there.");
}

extern const be_lab lab2;

const be_lab lab3 = {
    .name = "lab3",
    .title = "One block of threads, strided and chunked",
    .builds_on = &lab2,
    .stages = BE_STAGES(&strided_stage, &chunked_stage),
    .conclude = conclude,
};
