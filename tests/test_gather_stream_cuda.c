// Lab 15's streaming on the CUDA back end, against the stand-in driver. That puts work off for as
// long as it may, so a missing wait shows every time. A download of each block takes the
// kernel's place, so that every coefficient can be compared.
#include "labs/15_gather/footprint.h"
#include "labs/15_gather/stream.h"
#include "src/device/device.h"
#include "tests/standin/scenario.h"

#ifdef BE_HAVE_CUDA
static const gather_system chosen = {N, 0.5, GATHER_RANDOM, 7};

static void download_block(be_device *gpu, const gather_device_rows *block, void *context)
{
    float **to = context;
    size_t count = block->shape.entries * GATHER_TERMS;
    be_queue_download(gpu, *to, block->coefficients, 0, count);
    *to += count;
}

// Two passes, each of which must see every coefficient. Returns the simulated seconds.
static double check_passes(gather_layout layout, double room, const char *memory)
{
    be_device *gpu = be_device_open("cuda", &error);
    MUST(gpu);
    gather_rows rows;
    MUST(gather_make_rows(&rows, &chosen, 0, N, layout, BE_F32, 1, &error));
    size_t count = rows.entries * GATHER_TERMS, free_before = be_device_free_bytes(gpu);
    gather_stream_request request = {chosen, layout, BE_F32, 1, room, 1};
    if (room == 0)
        request.room = gather_device_room(gpu, 0);
    gather_stream *stream = gather_open_stream(gpu, &request, &error);
    MUST(stream);
    assert_true((double)(free_before - be_device_free_bytes(gpu)) <= request.room);
    be_row row = {0};
    gather_describe_stream(stream, 1, &row);
    assert_non_null(be_find_parameter(&row, "host_memory"));
    assert_string_equal(be_find_parameter(&row, "host_memory")->text, memory);

    float *seen = be_allocate_pinned(gpu, 2 * count * sizeof *seen), *next = seen;
    be_timer_start(gpu);
    gather_each_block(gpu, stream, download_block, &next);
    gather_each_block(gpu, stream, download_block, &next);
    be_wait(gpu); // the stand-in then runs the copies as far ahead as it is allowed to
    double seconds = be_timer_stop(gpu);
    assert_null(be_device_error(gpu));
    assert_ptr_equal(next, seen + 2 * count);
    assert_true(memcmp(seen, rows.coefficients, count * sizeof *seen) == 0);
    assert_true(memcmp(seen + count, rows.coefficients, count * sizeof *seen) == 0);

    gather_close_stream(gpu, stream);
    assert_int_equal(be_device_free_bytes(gpu), free_before);
    gather_free_rows(&rows);
    be_device_close(gpu);
    return seconds;
}

static void each_block_is_in_place_when_it_is_used(void)
{
    check_passes(GATHER_DENSE, 3e6, "pinned");
    check_passes(GATHER_SPARSE, 1e6, "pinned");
    check_passes(GATHER_DENSE, 30e3, "pinned"); // one slot, of one row
}

// In series, the downloads would add two thirds to the time of the uploads.
static void copies_overlap_the_work(void)
{
    double bytes = 2 * gather_rows_bytes(&chosen, N, GATHER_DENSE, BE_F32);
    assert_true(check_passes(GATHER_DENSE, 6e6, "pinned") < 1.4 * bytes * SECONDS_PER_BYTE);
}

static void a_small_gpu_streams_unasked(void)
{
    check_passes(GATHER_DENSE, 0, "pinned");
}

static void refused_pinning_falls_back(void)
{
    check_passes(GATHER_SPARSE, 1e6, "pageable");
}

static void the_kernels_launch(void)
{
    be_device *gpu = be_device_open("cuda", &error);
    MUST(gpu);
    be_buffer *u = be_allocate(gpu, BE_F64, N), *du = be_allocate(gpu, BE_F64, N);
    be_set_bytes(gpu, u, 0);
    for (gather_layout layout = GATHER_DENSE; layout <= GATHER_SPARSE; layout++) {
        gather_stream_request request = {chosen, layout, BE_F64, 1, 8e6, 1};
        gather_stream *stream = gather_open_stream(gpu, &request, &error);
        MUST(stream);
        be_row row = {0};
        gather_describe_stream(stream, 1, &row);
        size_t before = be_last_launch(gpu).count;
        gather_stream_slope(gpu, stream, u, du);
        assert_true((double)(be_last_launch(gpu).count - before) ==
                    be_find_parameter(&row, "streamed_blocks")->number);
        gather_close_stream(gpu, stream);
        assert_null(be_device_error(gpu));
    }
    be_device_close(gpu);
}

int main(int argc, char **argv)
{
    (void)argc;
    scenario scenarios[] = {
        SCENARIO(each_block_is_in_place_when_it_is_used, NULL),
        SCENARIO(copies_overlap_the_work, NULL),
        SCENARIO(a_small_gpu_streams_unasked, "STANDIN_MEGABYTES=8"),
        SCENARIO(refused_pinning_falls_back, "STANDIN_FAIL=cuMemHostAlloc:1:2"),
        SCENARIO(the_kernels_launch, NULL),
    };
    return run_scenarios(argv, scenarios, BE_LENGTH(scenarios));
}
#else
static void test_needs_cuda(void **state)
{
    (void)state;
    (void)cuda;
    (void)error;
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_needs_cuda)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
