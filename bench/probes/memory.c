// Probes that move bytes: within memory, and across the link to the device.
#include "bench/probes/probes.h"

#include "src/device/device.h"

#include <string.h>

enum { Y, X };

#define BE_TEMPLATE "bench/probes/memory_loops.h"
#include "src/support/each_real.h"

static be_plan plan_copy(size_t n, be_type dtype)
{
    return (be_plan){
        .operands = {{"y", BE_OUTPUT, dtype, n}, {"x", BE_INPUT, dtype, n}},
        .bytes = 2.0 * (double)n * (double)be_type_size(dtype),
    };
}

be_plan be_plan_transfer(size_t n, be_type dtype)
{
    be_plan plan = plan_copy(n, dtype);
    plan.bytes /= 2; // each byte crosses the link once
    return plan;
}

void be_fill_copy(const be_data *d)
{
    be_fill_uniform(d, X, d->n, 1, 2);
}

void be_copy_reference(const be_data *d)
{
    for (size_t i = 0; i < d->n; i++)
        be_set(d, Y, i, be_get(d, X, i));
}

#define COPY_PROBE(name_, summary_, plan_)                                                         \
    {                                                                                              \
        .name = (name_), .summary = (summary_), .default_size = 1 << 24, .plan = (plan_),          \
        .fill = be_fill_copy, .reference = be_copy_reference                                       \
    }

const be_operation be_copy_probe = COPY_PROBE("copy", "y = x", plan_copy);
const be_operation be_upload_probe = COPY_PROBE("upload", "host to device", be_plan_transfer);
const be_operation be_download_probe = COPY_PROBE("download", "device to host", be_plan_transfer);

static void copy_on_host(const be_data *d)
{
    size_t size = be_type_size(d->dtype);
#pragma omp parallel for schedule(static)
    for (int t = 0; t < d->threads; t++) {
        size_t first = size * be_piece_start(d, t), end = size * be_piece_start(d, t + 1);
        memcpy((char *)d->host[Y] + first, (const char *)d->host[X] + first, end - first);
    }
}

static void copy_on_device(be_device *gpu, const be_data *d)
{
    be_copy(gpu, d->device[Y], d->device[X]);
}

void be_upload_whole(be_device *gpu, const be_data *d)
{
    be_upload(gpu, d->device[Y], d->host[X]);
}

void be_download_whole(be_device *gpu, const be_data *d)
{
    be_download(gpu, d->host[Y], d->device[X]);
}

const be_stage be_copy_on_host = {"memcpy", "the C library's copy, a piece for each thread",
                                  &be_copy_probe, .host = {copy_on_host, copy_on_host}};
const be_stage be_copy_on_device = {"device_copy", "the driver's device-to-device copy",
                                    &be_copy_probe, .device = copy_on_device};
const be_stage be_upload_pageable = {"pageable", "from ordinary memory", &be_upload_probe,
                                     .device = be_upload_whole, .reads_host = true};
const be_stage be_upload_pinned = {"pinned",           "from pinned memory",
                                   &be_upload_probe,   .device = be_upload_whole,
                                   .reads_host = true, .pinned = true};
const be_stage be_download_pageable = {"pageable", "to ordinary memory", &be_download_probe,
                                       .device = be_download_whole, .writes_host = true};
const be_stage be_download_pinned = {"pinned",
                                     "to pinned memory",
                                     &be_download_probe,
                                     .device = be_download_whole,
                                     .writes_host = true,
                                     .pinned = true};

// A CPU reads a line before it writes it, unseen by a copy's count of bytes. Updating in place
// wastes no such read, so it finds the most that the memory can read and write at once.
static be_plan plan_axpy(size_t n, be_type dtype)
{
    return (be_plan){
        .operands = {{"y", BE_IN_PLACE, dtype, n}, {"x", BE_INPUT, dtype, n}},
        .bytes = 3.0 * (double)n * (double)be_type_size(dtype),
        .flops = 2.0 * (double)n,
    };
}

static void fill_axpy(const be_data *d)
{
    be_fill_uniform(d, Y, d->n, 1, 2);
    be_fill_uniform(d, X, d->n, 1, 2);
}

// Doubling is exact, so a fused multiply-add gives this same answer.
static void axpy_reference(const be_data *d)
{
    for (size_t i = 0; i < d->n; i++)
        be_set(d, Y, i, be_get(d, Y, i) + 2 * be_get(d, X, i));
}

const be_operation be_axpy_probe = {
    "axpy", "y += 2x", 1 << 24, .plan = plan_axpy, .fill = fill_axpy, .reference = axpy_reference};
const be_operation be_launch_probe = {
    "launch",          "the cost of asking, y += 2x", 1, .plan = plan_axpy,
    .fill = fill_axpy, .reference = axpy_reference};

static void axpy_on_device(be_device *gpu, const be_data *d)
{
    size_t block = d->n < d->block ? 32 : d->block;
    be_launch(gpu, "probe_axpy", be_cover(d->n, block), d->device[Y], d->device[X], d->n);
}

const be_stage be_axpy_on_host = {"openmp", "vectorised, on every thread", &be_axpy_probe,
                                  .host = {axpy_f32, axpy_f64}};
const be_stage be_axpy_on_device = {"kernel", "a thread for each element", &be_axpy_probe,
                                    .device = axpy_on_device};
const be_stage be_launch_one_thread = {"tiny_kernel", "launch and wait, with next to no work",
                                       &be_launch_probe, .device = axpy_on_device};
