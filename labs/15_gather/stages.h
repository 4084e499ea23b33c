// The stages of the operation `gather`, and the state that their prepare() makes.
#ifndef LABS_15_GATHER_STAGES_H
#define LABS_15_GATHER_STAGES_H

#include "labs/15_gather/gather.h"
#include "labs/15_gather/stream.h"
#include "src/peers/cusparse.h"

// What a method keeps beside the system's rows.
typedef enum {
    GATHER_KEEPS_NOTHING,
    GATHER_KEEPS_TEMPORARIES, // every term, gathered and then multiplied, and R
    GATHER_KEEPS_PLANES,      // R, with the terms rearranged as [k][entry]
    GATHER_KEEPS_CSR,         // a sparse R, with the 32-bit rows and columns that libraries take
} gather_keeping;

// A stage's variant.
typedef struct {
    const be_operation *operation;
    gather_layout layout;
    gather_keeping keeps;
} gather_method;

// A stage's state. What its method does not keep is NULL.
typedef struct {
    gather_rows rows;
    void *gathered, *products, *r;

    gather_stream *stream; // on a device, the rows of a method that keeps nothing
    gather_device_rows resident;
    be_buffer *device_r, *csr_starts, *csr_columns;
    be_cusparse *cusparse;
} gather_state;

// --- prepare.c

be_holdings gather_holds(const be_stage *stage, size_t n, be_type dtype);
bool gather_prepare(be_device *gpu, be_data *d, be_error *error);
bool gather_describe(const be_data *d, be_row *row, be_error *error);
void gather_finish(be_device *gpu, be_data *d);

// --- stages.c

extern const be_stage gather_temporaries, gather_four_pass, gather_fused, gather_sparse;
extern const be_stage gather_device_four_pass, gather_device_fused, gather_device_sparse;
extern const be_stage gather_device_stored, gather_cusparse;
extern const be_stage gather_local_fused, gather_local_device_fused;

#endif
