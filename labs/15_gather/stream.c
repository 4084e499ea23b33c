// The pipeline: one block is copied to the device while the block before it is used.
#include "labs/15_gather/stream.h"

#include "labs/15_gather/stream_state.h"
#include "src/device/device.h"

enum { WORK_STREAM, COPY_STREAM };

// The copy waits for the kernels queued so far, of which the last to use this slot is one.
static void queue_copy(be_device *gpu, const gather_stream *stream, size_t block)
{
    if (block == stream->block_count)
        return;
    const gather_device_rows *slot = &stream->slots[block % stream->slot_count];
    be_buffer *to[GATHER_ARRAYS] = {slot->coefficients, slot->indices,  slot->columns,
                                    slot->starts,       slot->diagonal, slot->constant};
    gather_array_list from = gather_arrays_of(&stream->blocks[block]);

    be_use_stream(gpu, COPY_STREAM);
    be_follow_stream(gpu, WORK_STREAM);
    for (int i = 0; i < GATHER_ARRAYS; i++)
        if (from.at[i].count > 0)
            be_queue_upload(gpu, to[i], 0, from.at[i].count, from.at[i].host);
    be_use_stream(gpu, WORK_STREAM);
}

// Nothing here waits on the host. With two slots, the next copy is queued ahead of this block's
// kernel, so it does not wait for that kernel, and the two run together.
void gather_each_block(be_device *gpu, const gather_stream *stream, gather_block_user *use,
                       void *context)
{
    if (stream->block_count == 0) {
        use(gpu, &stream->slots[0], context);
        return;
    }
    queue_copy(gpu, stream, 0);
    for (size_t block = 0; block < stream->block_count; block++) {
        gather_device_rows slot = stream->slots[block % stream->slot_count];
        slot.shape.first = stream->blocks[block].first;
        slot.shape.count = stream->blocks[block].count;
        slot.shape.entries = stream->blocks[block].entries;

        be_follow_stream(gpu, COPY_STREAM);
        if (stream->slot_count == 2)
            queue_copy(gpu, stream, block + 1);
        use(gpu, &slot, context);
        if (stream->slot_count == 1)
            queue_copy(gpu, stream, block + 1);
    }
}

typedef struct {
    const be_buffer *u;
    be_buffer *du;
    const gather_stream *stream;
} slope_call;

static void slope_of_block(be_device *gpu, const gather_device_rows *block, void *context)
{
    const slope_call *call = context;
    // The mean length of a row decides how many threads share it, and so the order of its sum.
    // Every block gives the whole system's, to round exactly as resident rows do.
    gather_device_rows rows = *block;
    if (call->stream->block_count > 0)
        rows.shape.entries = rows.shape.count * call->stream->row_length;
    gather_on_device(gpu, &rows, call->u, call->du, rows.shape.first);
}

void gather_stream_slope(be_device *gpu, const gather_stream *stream, const be_buffer *u,
                         be_buffer *du)
{
    gather_each_block(gpu, stream, slope_of_block, &(slope_call){u, du, stream});
}

void gather_describe_stream(const gather_stream *stream, double passes, be_row *row)
{
    if (stream->block_count == 0)
        return;
    bool is_pinned = true;
    for (size_t i = 0; i < stream->slab_count; i++)
        is_pinned &= stream->slabs[i].is_pinned;
    be_set_number(row, "streamed_blocks", (double)stream->block_count, false);
    be_set_number(row, "streamed_bytes", passes * stream->bytes, false);
    be_set_text(row, "host_memory", is_pinned ? "pinned" : "pageable", false);
}
