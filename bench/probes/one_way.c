// Probes that move bytes one way: out of memory, or into it.
#include "bench/probes/probes.h"

#include <float.h>
#include <string.h>

enum { Y, X };

enum {
    ROWS = 256,  // as in kernels/probe_read.cu
    STREAMS = 4, // a core fetches ahead in each row that it walks, so one row cannot keep it busy
    WARP = 32,
    BYTE = 0x3f, // of every element written, so that memset() can write them too
};

static double written_value(be_type dtype)
{
    union {
        float f32;
        double f64;
    } value;
    memset(&value, BYTE, sizeof value);
    return dtype == BE_F32 ? value.f32 : value.f64;
}

// An odd number of warps. Rows that lay a power of two apart would fight over one set of a cache.
static size_t columns_of(size_t n)
{
    return (n / ROWS / WARP | 1) * WARP;
}

#define BE_TEMPLATE "bench/probes/one_way_loops.h"
#include "src/support/each_real.h"

static be_plan plan_read(size_t n, be_type dtype)
{
    size_t columns = columns_of(n);
    return (be_plan){
        .operands = {{"y", BE_OUTPUT, dtype, columns}, {"x", BE_INPUT, dtype, ROWS * columns}},
        .bytes = (ROWS + 1.0) * (double)columns * (double)be_type_size(dtype),
        .flops = ROWS * (double)columns,
        .tolerance = ROWS * (dtype == BE_F32 ? FLT_EPSILON : DBL_EPSILON),
    };
}

static void fill_read(const be_data *d)
{
    be_fill_uniform(d, X, ROWS * columns_of(d->n), 1, 2);
}

static void read_reference(const be_data *d)
{
    size_t columns = columns_of(d->n);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t i = 0; i < columns; i++)
            be_set(d, Y, i, (row ? be_get(d, Y, i) : 0) + be_get(d, X, row * columns + i));
}

const be_operation be_read_probe = {"read",
                                    "y = the sums of x's columns",
                                    1 << 25,
                                    .plan = plan_read,
                                    .fill = fill_read,
                                    .reference = read_reference};

static void read_on_device(be_device *gpu, const be_data *d)
{
    size_t columns = columns_of(d->n);
    be_launch(gpu, "probe_read", be_cover(columns, d->block), d->device[Y], d->device[X], columns);
}

const be_stage be_read_on_host = {"openmp", "four rows at a time, on every thread", &be_read_probe,
                                  .host = {sum_columns_f32, sum_columns_f64}};
const be_stage be_read_on_device = {"kernel", "a thread for each column", &be_read_probe,
                                    .device = read_on_device};

static be_plan plan_write(size_t n, be_type dtype)
{
    return (be_plan){
        .operands = {{"y", BE_OUTPUT, dtype, n}},
        .bytes = (double)n * (double)be_type_size(dtype),
    };
}

static void fill_nothing(const be_data *d)
{
    (void)d;
}

static void write_reference(const be_data *d)
{
    double value = written_value(d->dtype);
    for (size_t i = 0; i < d->n; i++)
        be_set(d, Y, i, value);
}

const be_operation be_write_probe = {"write",
                                     "y = a constant",
                                     1 << 25,
                                     .plan = plan_write,
                                     .fill = fill_nothing,
                                     .reference = write_reference};

// A loop's store first reads the cache line that it lands in. memset() can leave that read out.
static void set_bytes(const be_data *d)
{
    size_t size = be_type_size(d->dtype);
#pragma omp parallel for schedule(static)
    for (int t = 0; t < d->threads; t++) {
        size_t first = size * be_piece_start(d, t), end = size * be_piece_start(d, t + 1);
        memset((char *)d->host[Y] + first, BYTE, end - first);
    }
}

static void write_on_device(be_device *gpu, const be_data *d)
{
    be_launch(gpu, "probe_write", be_cover(d->n, d->block), d->device[Y], written_value(d->dtype),
              d->n);
}

const be_stage be_write_by_loop = {"openmp", "vectorised, on every thread", &be_write_probe,
                                   .host = {store_f32, store_f64}};
const be_stage be_write_by_memset = {"memset", "the C library's fill, a piece for each thread",
                                     &be_write_probe, .host = {set_bytes, set_bytes}};
const be_stage be_write_on_device = {"kernel", "a thread for each element", &be_write_probe,
                                     .device = write_on_device};
