// Lab 9: what does it cost to run an expression one operation at a time?
#include "bench/ceilings.h"
#include "labs/09_fusion/fusion.h"

#include "bench/print/print.h"

#include <float.h>
#include <math.h>

static void compare_libraries(FILE *out, const be_results *results)
{
    const be_row *serial = be_stage_row(results, "serial");
    const be_row *simd = be_stage_row(results, "simd");
    if (serial && simd)
        be_print_note(out, "On one core, simd is %s serial: %s an element against %s.",
                      be_compare_rows(simd, BE_CALL, serial).text,
                      be_show_time(be_median(simd, BE_CALL) / (double)simd->size).text,
                      be_show_time(be_median(serial, BE_CALL) / (double)serial->size).text);
    if (fusion_scalar_calls && (simd || be_stage_row(results, "openmp")))
        be_print_note(out, "%s", fusion_scalar_calls);
}

static void print_saving(FILE *out, const be_results *results, const char *stage)
{
    const be_row *unfused = be_stage_row(results, "unfused");
    const be_row *row = be_stage_row(results, stage);
    if (!unfused || !row)
        return;
    double before = be_number_of(unfused, "bytes_moved");
    double after = be_number_of(row, "bytes_moved");
    be_print_note(out,
                  "%s saves %s of the %s that unfused loads and stores, and %.0f of its %.0f "
                  "launches. By bytes alone it would be %s faster; it is %s unfused.",
                  stage, be_show_bytes(before - after).text, be_show_bytes(before).text,
                  be_number_of(unfused, "passes") - be_number_of(row, "passes"),
                  be_number_of(unfused, "passes"), be_show_ratio(before / after).text,
                  be_compare_rows(row, BE_CALL, unfused).text);
}

// Fewer bytes save time only where memory was what held the kernels back.
static void print_memory_share(FILE *out, const be_results *results)
{
    const be_row *unfused = be_stage_row(results, "unfused");
    if (!unfused)
        return;
    be_row moved = *unfused;
    moved.bytes = be_number_of(unfused, "bytes_moved");
    be_assessment seen = be_assess(&results->context, &moved);
    double share = seen.share;
    if (seen.in_cache || isnan(share))
        return;
    be_print_note(out, "Counting its temporaries, unfused uses %.0f%% of the device's bandwidth%s.",
                  100 * share, share < 0.5 ? ", so bytes are not what limits it" : "");
}

static void compare_map(FILE *out, const be_results *results, const char *where,
                        const char *map_stage, const char *hand_stage)
{
    const be_row *map = be_stage_row(results, map_stage);
    const be_row *hand = be_stage_row(results, hand_stage);
    if (map && hand)
        be_print_note(out, "%s, the cached maps of %s take %s the time of %s.", where, map_stage,
                      be_show_ratio(be_speedup(hand, BE_CALL, map)).text, hand_stage);
}

static void print_errors(FILE *out, const be_results *results)
{
    bool first = true;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->outcome != BE_MEASURED || !be_same_case(row, &results->rows[0]))
            continue;
        if (first)
            fprintf(out, "%-24s %18s %12s %12s\n", "- There and back again:", "largest |back - x|",
                    "in epsilons", "back == x");
        first = false;
        double error = be_number_of(row, "x_error");
        fprintf(out, "    %-20s %18.1e %12.1f %11.0f%%\n", row->stage, error,
                error / (row->dtype == BE_F32 ? FLT_EPSILON : DBL_EPSILON),
                100 * be_number_of(row, "x_exact") / (double)row->size);
    }
}

static void conclude(FILE *out, const be_results *results)
{
    const char *on_device = results->context.device.is_gpu ? "On the GPU" : "In OpenCL on the CPU";
    compare_libraries(out, results);
    print_saving(out, results, "fused");
    print_saving(out, results, "one_kernel");
    print_memory_share(out, results);
    compare_map(out, results, "On the host", "array_map", "openmp");
    compare_map(out, results, on_device, "fused", "by_hand");
    print_errors(out, results);
}

const be_lab lab9 = {
    .name = "lab9",
    .title = "Fusion: one kernel for a whole expression",
    .stages = BE_STAGES(&fusion_serial, &fusion_simd, &fusion_openmp, &fusion_array_map,
                        &fusion_unfused, &fusion_fused, &fusion_by_hand, &fusion_one_kernel),
    .conclude = conclude,
};
