// The ways to compute one right-hand side. The loops are in stored_loops.h and fused_loops.h, and
// the kernels in kernels/gather_stored.cu and kernels/gather_fused.cu.
#include "labs/15_gather/stages.h"

#include "src/peers/blas.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define BE_TEMPLATE "labs/15_gather/stored_loops.h"
#include "src/support/each_real.h"

static bool prepare_blas(be_device *gpu, be_data *d, be_error *error)
{
    const be_blas *blas = be_load_blas(error);
    if (blas)
        blas->set_threads(1); // each of the stage's own threads calls it
    return blas && gather_prepare(gpu, d, error);
}

static void on_host(const be_data *d)
{
    const gather_state *state = d->state;
    gather_on_host(&state->rows, d->host[GATHER_U], d->host[GATHER_DU], d->threads);
}

static void on_device(be_device *gpu, const be_data *d)
{
    const gather_state *state = d->state;
    gather_stream_slope(gpu, state->stream, d->device[GATHER_U], d->device[GATHER_DU]);
}

static void device_four_pass(be_device *gpu, const be_data *d)
{
    const gather_state *state = d->state;
    const gather_device_rows *rows = &state->resident;
    size_t entries = rows->shape.entries;
    uint8_t narrow = rows->shape.index_type == BE_U16;
    // Four entries for each thread keep enough loads in flight to fill a GPU's memory bus.
    size_t threads = be_device_describe(gpu)->is_gpu ? (entries + 3) / 4 : entries;
    for (unsigned k = 0; k < GATHER_TERMS; k++)
        be_launch(gpu, "gather_pass", be_cover(threads, d->block), state->device_r, entries, k,
                  d->device[GATHER_U], rows->coefficients, rows->indices, narrow);
    gather_teams teams = gather_choose_teams(gpu, "gather_dense_product", &rows->shape);
    be_launch(gpu, "gather_dense_product", teams.geometry, d->device[GATHER_DU], d->n, teams.size,
              state->device_r, d->device[GATHER_U], rows->diagonal, rows->constant);
}

static void store_values(be_device *gpu, const be_data *d)
{
    const gather_state *state = d->state;
    const gather_device_rows *rows = &state->resident;
    size_t entries = rows->shape.entries;
    uint8_t narrow = rows->shape.index_type == BE_U16;
    be_launch(gpu, "gather_values", be_cover(entries > d->n ? entries : d->n, d->block),
              state->device_r, entries, d->device[GATHER_DU], d->n, d->device[GATHER_U],
              rows->coefficients, rows->indices, narrow, rows->diagonal, rows->constant);
}

static void device_stored(be_device *gpu, const be_data *d)
{
    const gather_state *state = d->state;
    store_values(gpu, d);
    gather_teams teams = gather_choose_teams(gpu, "gather_sparse_product", &state->resident.shape);
    be_launch(gpu, "gather_sparse_product", teams.geometry, d->device[GATHER_DU], d->n, teams.size,
              state->csr_starts, state->csr_columns, state->device_r, d->device[GATHER_U]);
}

static bool prepare_cusparse(be_device *gpu, be_data *d, be_error *error)
{
    if (!be_may_have_cusparse(gpu, error) || !gather_prepare(gpu, d, error))
        return false;
    gather_state *state = d->state;
    if (state->resident.shape.entries == 0)
        return be_fail(error, BE_UNSUPPORTED, "R has no entries for cuSPARSE to multiply");
    be_sparse_product product = {.starts = state->csr_starts,
                                 .columns = state->csr_columns,
                                 .values = state->device_r,
                                 .x = d->device[GATHER_U],
                                 .y = d->device[GATHER_DU]};
    state->cusparse = be_open_cusparse(gpu, &product, error);
    return state->cusparse != NULL;
}

static void cusparse(be_device *gpu, const be_data *d)
{
    const gather_state *state = d->state;
    store_values(gpu, d);
    be_multiply_cusparse(gpu, state->cusparse);
}

#define METHOD(of, layout, keeps)                                                                  \
    .operation = &(of), .holds = gather_holds, .describe = gather_describe,                        \
    .finish = gather_finish, .variant = &(const gather_method)                                     \
    {                                                                                              \
        &(of), GATHER_##layout, GATHER_KEEPS_##keeps                                               \
    }

const be_stage gather_temporaries = {
    .name = "temporaries",
    .summary = "gather, multiply and sum as whole arrays, then a product; one core",
    METHOD(gather_operation, DENSE, TEMPORARIES),
    .prepare = gather_prepare,
    .host = {temporaries_f32, temporaries_f64},
};

const be_stage gather_four_pass = {
    .name = "four_pass",
    .summary = "a threaded pass over R for each k, then OpenBLAS's gemv",
    METHOD(gather_operation, DENSE, PLANES),
    .prepare = prepare_blas,
    .host = {four_pass_f32, four_pass_f64},
};

const be_stage gather_fused = {
    .name = "fused",
    .summary = "one threaded pass, which never stores R",
    METHOD(gather_operation, DENSE, NOTHING),
    .prepare = gather_prepare,
    .host = {on_host, on_host},
};

const be_stage gather_sparse = {
    .name = "sparse",
    .summary = "fused, over compressed sparse rows",
    METHOD(gather_operation, SPARSE, NOTHING),
    .prepare = gather_prepare,
    .host = {on_host, on_host},
};

const be_stage gather_device_four_pass = {
    .name = "device_four_pass",
    .summary = "a launch for each k, then one for the product",
    METHOD(gather_operation, DENSE, PLANES),
    .prepare = gather_prepare,
    .device = device_four_pass,
};

const be_stage gather_device_fused = {
    .name = "device_fused",
    .summary = "one launch, with a team of threads for each row",
    METHOD(gather_operation, DENSE, NOTHING),
    .prepare = gather_prepare,
    .device = on_device,
};

const be_stage gather_device_sparse = {
    .name = "device_sparse",
    .summary = "one launch, over compressed sparse rows",
    METHOD(gather_operation, SPARSE, NOTHING),
    .prepare = gather_prepare,
    .device = on_device,
};

const be_stage gather_device_stored = {
    .name = "device_stored",
    .summary = "one launch stores a sparse R, and another multiplies by it",
    METHOD(gather_operation, SPARSE, CSR),
    .prepare = gather_prepare,
    .device = device_stored,
};

const be_stage gather_cusparse = {
    .name = "cusparse",
    .summary = "the same, with cuSPARSE's product",
    METHOD(gather_operation, SPARSE, CSR),
    .prepare = prepare_cusparse,
    .device = cusparse,
};

const be_stage gather_local_fused = {
    .name = "fused",
    .summary = "one threaded pass, which never stores R",
    METHOD(gather_local_operation, DENSE, NOTHING),
    .prepare = gather_prepare,
    .host = {on_host, on_host},
};

const be_stage gather_local_device_fused = {
    .name = "device_fused",
    .summary = "one launch, with a team of threads for each row",
    METHOD(gather_local_operation, DENSE, NOTHING),
    .prepare = gather_prepare,
    .device = on_device,
};
