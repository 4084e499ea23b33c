#include "src/patterns/matmul.h"
#include "src/support/sizes.h"

// These follow kernels/matmul_register_tiles.cu, which needs more than the other tiled kernel.
enum { THREADS = 256, TILE_ROW_BYTES = 512, SHARED_BYTES = 2 * 2 * 8 * (TILE_ROW_BYTES + 16) };

bool be_matmul_tiles_fit(be_device *gpu, const char *kernel, be_type type, be_error *why)
{
    size_t shared_bytes = be_device_describe(gpu)->shared_bytes;
    if (shared_bytes < SHARED_BYTES)
        return be_fail(why, BE_UNSUPPORTED,
                       "tiles need up to %d bytes of shared memory, and the device has %zu",
                       SHARED_BYTES, shared_bytes);
    size_t most = be_describe_kernel(gpu, kernel, type).max_block;
    // A kernel that does not compile is a failure, which the device has kept, and no cause to skip.
    return most >= THREADS || be_device_error(gpu) ||
           be_fail(why, BE_UNSUPPORTED,
                   "%s needs blocks of %d threads, and the device allows it %zu", kernel, THREADS,
                   most);
}

void be_launch_matmul(be_device *gpu, const char *kernel, be_geometry geometry, const be_product *p,
                      be_buffer *c, const be_buffer *a, const be_buffer *b)
{
    be_strides in_a = be_strides_of_a(p), in_b = be_strides_of_b(p);
    be_launch(gpu, kernel, geometry, c, a, b, p->m, p->k, p->n, in_a.across, in_a.along, in_b.along,
              in_b.across);
}

// The tiles are numbered along x alone, because CUDA allows only 65,535 blocks in y.
void be_matmul_register_tiles(be_device *gpu, const be_product *p, be_buffer *c, const be_buffer *a,
                              const be_buffer *b)
{
    size_t tile = TILE_ROW_BYTES / be_type_size(p->type);
    size_t tiles = be_divide_up(p->m, tile) * be_divide_up(p->n, tile);
    be_launch(gpu, "matmul_register_tiles", be_grid(tiles, THREADS), c, a, b, (int)p->m, (int)p->k,
              (int)p->n, (int)p->a_transposed, (int)p->b_transposed);
}
