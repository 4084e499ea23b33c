// The fused right-hand side on a device. The kernels are in kernels/gather_fused.cu.
#include "labs/15_gather/system.h"

#include "src/device/device.h"

enum { MOST_THREADS = 256, WARP = 32 };

be_buffer *gather_upload_array(be_device *gpu, be_type type, size_t count, const void *array)
{
    be_buffer *buffer = be_allocate(gpu, type, count);
    be_upload(gpu, buffer, array);
    return buffer;
}

gather_device_rows gather_upload_rows(be_device *gpu, const gather_rows *rows)
{
    size_t terms = rows->entries * GATHER_TERMS;
    gather_device_rows copy = {
        .shape = {.n = rows->n,
                  .first = rows->first,
                  .count = rows->count,
                  .layout = rows->layout,
                  .real = rows->real,
                  .index_type = rows->index_type,
                  .entries = rows->entries},
        .coefficients = gather_upload_array(gpu, rows->real, terms, rows->coefficients),
        .indices = gather_upload_array(gpu, rows->index_type, terms, rows->indices),
        .diagonal = gather_upload_array(gpu, rows->real, rows->count, rows->diagonal),
        .constant = gather_upload_array(gpu, rows->real, rows->count, rows->constant),
    };
    if (rows->layout == GATHER_SPARSE) {
        copy.columns = gather_upload_array(gpu, rows->index_type, rows->entries, rows->columns);
        copy.starts = gather_upload_array(gpu, BE_U64, rows->count + 1, rows->starts);
    }
    return copy;
}

void gather_free_device_rows(be_device *gpu, gather_device_rows *rows)
{
    be_free(gpu, rows->coefficients);
    be_free(gpu, rows->indices);
    be_free(gpu, rows->columns);
    be_free(gpu, rows->starts);
    be_free(gpu, rows->diagonal);
    be_free(gpu, rows->constant);
    *rows = (gather_device_rows){0};
}

gather_teams gather_choose_teams(be_device *gpu, const char *kernel, const gather_rows *shape)
{
    const be_device_info *info = be_device_describe(gpu);
    size_t block = be_fitting_block(gpu, kernel, shape->real, MOST_THREADS);
    // A team grows while each of its threads still has two entries. On a CPU a block's threads run
    // one after another, so there a team of one reads its row in order.
    size_t length = shape->entries / shape->count, team = 1;
    while (info->is_gpu && team < block && 2 * team <= (team < WARP ? length : length / 2))
        team *= 2;
    if (!info->is_gpu && block > WARP)
        block = WARP;
    return (gather_teams){be_cover(shape->count * team, block), (unsigned)team};
}

void gather_on_device(be_device *gpu, const gather_device_rows *rows, const be_buffer *u,
                      be_buffer *du, size_t at)
{
    const gather_rows *shape = &rows->shape;
    if (shape->count == 0)
        return;
    const char *kernel = shape->layout == GATHER_DENSE ? "gather_fused" : "gather_sparse";
    gather_teams teams = gather_choose_teams(gpu, kernel, shape);
    uint8_t narrow = shape->index_type == BE_U16;
    if (shape->layout == GATHER_DENSE)
        be_launch(gpu, kernel, teams.geometry, du, at, u, shape->n, shape->first, shape->count,
                  teams.size, rows->coefficients, rows->indices, narrow, rows->diagonal,
                  rows->constant);
    else
        be_launch(gpu, kernel, teams.geometry, du, at, u, shape->first, shape->count, teams.size,
                  rows->starts, rows->columns, rows->coefficients, rows->indices, narrow,
                  rows->diagonal, rows->constant);
}
