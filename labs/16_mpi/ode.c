// Lab 15's ODE over ranks. A rank holds only its own rows, but any row may gather from anywhere in
// u. So the ranks must exchange the state after each of RK4's four stages.
#include "labs/15_gather/footprint.h"
#include "labs/15_gather/integrate.h"
#include "labs/15_gather/rk4.h"
#include "labs/16_mpi/stages.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const be_data *data;
    gather_rows rows;
    rk4_solver solver;
    be_device *gpu; // NULL on the host, which needs none of what follows
    gather_device_rows device_rows;
    be_buffer *u, *du;
} rank_state;

// --- What RK4 calls, four times in a step

static void slope_on_host(void *context, const void *u, void *du)
{
    const rank_state *self = context;
    gather_on_host(&self->rows, u, du, self->data->threads);
}

// The rows stay on the device. The state cannot, because MPI sends from the host's memory.
static void slope_on_device(void *context, const void *u, void *du)
{
    const rank_state *self = context;
    if (self->solver.problem.count == 0) // there are more ranks than rows
        return;
    be_upload(self->gpu, self->u, u);
    gather_on_device(self->gpu, &self->device_rows, self->u, self->du, 0);
    be_download(self->gpu, du, self->du);
}

static void exchange(void *context, void *u)
{
    const be_data *d = ((const rank_state *)context)->data;
    be_exchange(d, u, d->n, be_type_size(d->dtype));
}

// --- The stages

static void integrate(const be_data *d)
{
    const rank_state *self = d->state;
    void *u = d->host[INTEGRATE_U];
    memcpy(u, d->host[INTEGRATE_START], d->n * be_type_size(d->dtype));
    rk4_advance(&self->solver, u, INTEGRATE_STEP, integrate_steps);
}

static void integrate_on_device(be_device *gpu, const be_data *d)
{
    (void)gpu; // only the slope differs
    integrate(d);
}

// A row follows from the seed and its own number, so no rank ever holds the whole matrix.
static bool make_own_rows(rank_state *self, const be_data *d, be_share own, be_error *error)
{
    gather_system system = gather_chosen_system(d->n, d->seed);
    gather_layout layout = gather_smaller_layout(&system, d->dtype);
    return be_ranks_have_room(d, gather_rows_bytes(&system, own.count, layout, d->dtype), error) &&
           gather_make_rows(&self->rows, &system, own.first, own.count, layout, d->dtype,
                            d->threads, error);
}

static bool prepare(be_device *gpu, be_data *d, be_error *error)
{
    rank_state *self = d->state = calloc(1, sizeof *self);
    if (!self)
        return be_fail(error, BE_FAILED, "out of memory");
    self->data = d;
    be_share own = be_own_share(d, d->n);
    if (!make_own_rows(self, d, own, error))
        return false;
    if (gpu && own.count > 0) {
        self->gpu = gpu;
        self->device_rows = gather_upload_rows(gpu, &self->rows);
        self->u = be_allocate(gpu, d->dtype, d->n);
        self->du = be_allocate(gpu, d->dtype, own.count);
        gather_free_rows(&self->rows);
    }
    rk4_problem problem = {.n = d->n,
                           .first = own.first,
                           .count = own.count,
                           .real = d->dtype,
                           .slope = gpu ? slope_on_device : slope_on_host,
                           .exchange = exchange,
                           .context = self};
    return rk4_create(&self->solver, &problem, error);
}

static void finish(be_device *gpu, be_data *d)
{
    rank_state *self = d->state;
    if (self->gpu) {
        gather_free_device_rows(gpu, &self->device_rows);
        be_free(gpu, self->u);
        be_free(gpu, self->du);
    }
    rk4_free(&self->solver);
    gather_free_rows(&self->rows);
    free(self);
}

const be_stage ode_on_cpus = {
    .name = "cpu_ranks",
    .summary = "each rank takes a share of the rows, and all exchange the state",
    .operation = &integrate_operation,
    .host = {integrate, integrate},
    .prepare = prepare,
    .finish = finish,
};

const be_stage ode_on_devices = {
    .name = "device_ranks",
    .summary = "the same, with each rank's rows on its own device",
    .operation = &integrate_operation,
    .device = integrate_on_device,
    .reads_host = true,
    .writes_host = true,
    .prepare = prepare,
    .finish = finish,
};
