// Lab 15's three questions, answered for the right-hand side that was measured. A sentence with no
// measured rows is left out.
#include "labs/15_gather/conclude.h"

#include "bench/break_even/density.h"
#include "bench/ceilings.h"
#include "bench/print/print.h"
#include "labs/15_gather/integrate.h"
#include "labs/15_gather/stages.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

static const be_row *row_of(const be_results *results, const be_stage *stage)
{
    return be_find_measured(results, stage->operation->name, stage->name);
}

// Adds "1.20x slower on the CPU" or the like to a list, if both stages were measured.
static void compare(be_text *list, const be_results *results, const be_stage *stage,
                    const be_stage *baseline)
{
    const be_row *row = row_of(results, stage), *other = row_of(results, baseline);
    if (!row || !other)
        return;
    double speedup = be_median(other, BE_CALL) / be_median(row, BE_CALL);
    be_text_print(list, "%s", list->length ? ", and " : "");
    if (be_differ_beyond_noise(row, other))
        be_text_print(list, "%s %s", be_show_ratio(fmax(speedup, 1 / speedup)).text,
                      speedup > 1 ? "faster" : "slower");
    else
        be_text_print(list, "within noise");
    be_text_print(list, " on the %s", stage->device ? "device" : "CPU");
}

// Prints the list between two pieces of text, unless it is empty, and frees it.
static void answer(FILE *out, const char *before, be_text *list, const char *after)
{
    if (list->length && !list->failed)
        be_print_note(out, "%s %s.%s", before, list->data, after);
    be_text_free(list);
}

static void ask_about_fusing(FILE *out, const be_results *results)
{
    be_text list = {0};
    compare(&list, results, &gather_fused, &gather_four_pass);
    compare(&list, results, &gather_device_fused, &gather_device_four_pass);
    answer(out, "Does fusing pay? Compared with four passes, one pass is", &list, "");
}

static bool is_clearly_faster(const be_results *results, const be_stage *stage,
                              const be_stage *baseline)
{
    const be_row *row = row_of(results, stage), *other = row_of(results, baseline);
    return row && other && be_differ_beyond_noise(row, other) &&
           be_median(row, BE_CALL) < be_median(other, BE_CALL);
}

static void ask_about_the_gather(FILE *out, const be_results *results, const be_row *like)
{
    be_text list = {0};
    compare(&list, results, &gather_fused, &gather_local_fused);
    compare(&list, results, &gather_device_fused, &gather_local_device_fused);
    double state = (double)like->size * (double)be_type_size(like->dtype);
    double cache = (double)results->context.cache_bytes[0];
    bool is_suspect = is_clearly_faster(results, &gather_fused, &gather_local_fused) ||
                      is_clearly_faster(results, &gather_device_fused, &gather_local_device_fused);
    char reason[256];
    be_format(reason, sizeof reason, " The gather reads from u, which is %s%s.%s",
              be_show_bytes(state).text,
              cache == 0       ? ""
              : state <= cache ? " and fits in the CPU's first cache"
                               : " and overflows the CPU's first cache",
              is_suspect ? " Random indices have no reason to win: suspect noise, and run it again."
                         : "");
    answer(out, "Does the gather hurt? Compared with local indices, random ones are", &list,
           reason);
}

static void ask_about_copies(FILE *out, const be_results *results, const be_row *like)
{
    const be_row *device = be_best_device(results, like, BE_CALL);
    const be_row *host = be_best_host(results, like);
    if (!device)
        return;
    const be_row_parameter *streamed = be_find_parameter(device, "streamed_bytes");
    if (streamed) {
        be_print_note(out,
                      "Will the copies eat the gain? The rows do not fit, so %s sends all %s of "
                      "them over the link in every call. Even its \"resident\" time includes that.",
                      device->stage, be_show_bytes(streamed->number).text);
        return;
    }
    const char *verdict = "";
    if (host && be_speedup(device, BE_CALL, host) <= 1)
        verdict = " Here the device has no gain to lose.";
    else if (host)
        verdict = be_speedup(device, BE_ROUND_TRIP, host) > 1 ? " No." : " Yes.";
    be_print_note(out,
                  "Will the copies eat the gain?%s %s takes %s, and %s with u and du copied: that "
                  "is %s over the link, beside the %s that it reads.",
                  verdict, device->stage, be_show_time(be_median(device, BE_CALL)).text,
                  be_show_time(be_median(device, BE_ROUND_TRIP)).text,
                  be_show_bytes(device->bytes_in + device->bytes_out).text,
                  be_show_bytes(device->bytes).text);
}

static void ask_about_sparse(FILE *out, const be_results *results, const be_row *like)
{
    be_text list = {0};
    compare(&list, results, &gather_sparse, &gather_fused);
    compare(&list, results, &gather_device_sparse, &gather_device_fused);
    char question[128];
    be_format(question, sizeof question,
              "When does sparse pay? Compared with dense, at a density of %g it is",
              be_density(like));
    answer(out, question, &list, " --density-sweep looks for the crossing.");
}

static void print_device_ratios(FILE *out, const be_results *results)
{
    const be_row *fused = row_of(results, &gather_device_fused);
    // A streamed stage is limited by the link instead.
    if (results->context.device.is_gpu && fused && !be_find_parameter(fused, "streamed_bytes")) {
        be_assessment seen = be_assess(&results->context, fused);
        if (seen.in_cache)
            be_print_note(out, "%s reads %s GB/s, but from cache: raise --size.", fused->stage,
                          be_show_number(seen.bandwidth / 1e9).text);
        else if (!isnan(seen.share))
            be_print_note(out, "%s reads %s GB/s, which is %.0f%% of the measured bandwidth.",
                          fused->stage, be_show_number(seen.bandwidth / 1e9).text,
                          100 * seen.share);
    }
    be_text list = {0};
    compare(&list, results, &gather_device_stored, &gather_cusparse);
    answer(out, "Compared with cuSPARSE's product, ours is", &list, "");
}

void gather_conclude(FILE *out, const be_results *results)
{
    const be_row *like = NULL;
    for (size_t i = 0; i < results->row_count; i++)
        if (strcmp(results->rows[i].operation, gather_operation.name) == 0)
            like = &results->rows[i];
    if (like) {
        ask_about_fusing(out, results);
        ask_about_the_gather(out, results, like);
        ask_about_copies(out, results, like);
        ask_about_sparse(out, results, like);
        print_device_ratios(out, results);
    }
    integrate_conclude(out, results);
}
