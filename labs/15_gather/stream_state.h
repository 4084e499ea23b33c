// What a stream holds. stream_open.c fills it in, and stream.c runs it.
#ifndef LABS_15_GATHER_STREAM_STATE_H
#define LABS_15_GATHER_STREAM_STATE_H

#include "labs/15_gather/stream.h"

typedef struct {
    char *memory;
    bool is_pinned;
} gather_slab;

struct gather_stream {
    gather_device_rows slots[2];
    size_t slot_count;
    gather_rows *blocks; // on the host, pointing into the slabs; none if the rows are resident
    size_t block_count;
    gather_slab *slabs;
    size_t slab_count;
    double bytes;      // copied in one pass
    size_t row_length; // the mean over the whole system
};

// --- The six arrays of a block, as a table

enum { GATHER_ARRAYS = 6 };

typedef struct {
    void *host;
    be_type type;
    size_t count;
} gather_array;

typedef struct {
    gather_array at[GATHER_ARRAYS];
} gather_array_list;

static inline gather_array_list gather_arrays_of(const gather_rows *rows)
{
    bool sparse = rows->layout == GATHER_SPARSE;
    return (gather_array_list){{
        {rows->coefficients, rows->real, rows->entries * GATHER_TERMS},
        {rows->indices, rows->index_type, rows->entries * GATHER_TERMS},
        {rows->columns, rows->index_type, sparse ? rows->entries : 0},
        {rows->starts, BE_U64, sparse ? rows->count + 1 : 0},
        {rows->diagonal, rows->real, rows->count},
        {rows->constant, rows->real, rows->count},
    }};
}

#endif
