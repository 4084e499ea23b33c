// A system's rows as a device sees them: resident if they fit, and otherwise kept on the host and
// streamed through two slots, so that one block is copied while the block before it is used.
#ifndef LABS_15_GATHER_STREAM_H
#define LABS_15_GATHER_STREAM_H

#include "bench/results/results.h"
#include "labs/15_gather/system.h"

typedef struct gather_stream gather_stream;

typedef struct {
    gather_system system;
    gather_layout layout;
    be_type real;
    int threads;         // to make the rows with
    double room;         // the bytes of the device that the rows may take
    size_t least_blocks; // above 1, the rows are streamed even if they would fit
} gather_stream_request;

// NULL on failure, with the cause in `error` or in the device.
gather_stream *gather_open_stream(be_device *gpu, const gather_stream_request *request,
                                  be_error *error);
void gather_close_stream(be_device *gpu, gather_stream *stream);

// Calls `use` for each block, in order. Work that it queues finds that block in place.
typedef void gather_block_user(be_device *gpu, const gather_device_rows *block, void *context);
void gather_each_block(be_device *gpu, const gather_stream *stream, gather_block_user *use,
                       void *context);
// Queues the right-hand side, for all n rows, in stream 0.
void gather_stream_slope(be_device *gpu, const gather_stream *stream, const be_buffer *u,
                         be_buffer *du);

// If the rows are streamed, says how in the parameters of a row whose call makes `passes` passes.
void gather_describe_stream(const gather_stream *stream, double passes, be_row *row);

#endif
