// How large each lie was in this run, and what the remedies gained.
#include "labs/08_timing/timing.h"

#include "bench/ceilings.h"
#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

static bool is_row_of(const be_row *row, const be_stage *stage)
{
    return row->outcome == BE_MEASURED && strcmp(row->stage, stage->name) == 0 &&
           strcmp(row->operation, stage->operation->name) == 0;
}

// The stage's smallest or largest measured row, right way or wrong; NULL if it has none.
static const be_row *find_row(const be_results *results, const be_stage *stage, bool largest)
{
    const be_row *found = NULL;
    for (size_t i = 0; i < results->row_count; i++)
        if (is_row_of(&results->rows[i], stage) && (largest || !found))
            found = &results->rows[i];
    return found;
}

static double seconds(const be_row *row)
{
    return be_median(row, BE_CALL);
}

// --- The mistakes. Each may add a sentence to the size of its lie.

static void check_rate(be_text *more, const be_results *results, const be_row *wrong)
{
    double rate = wrong->flops / seconds(wrong);
    double ceiling = be_limits_for(&results->context, true).flops[wrong->dtype];
    be_text_print(more, " It implies %s GFLOP/s", be_show_number(rate / 1e9).text);
    if (isnan(ceiling))
        be_text_print(more, ", and there is no ceiling to check that against.");
    else if (be_assess(&results->context, wrong).impossible)
        be_text_print(more, " under a ceiling of %s, which gives it away.",
                      be_show_number(ceiling / 1e9).text);
    else
        be_text_print(more, ", which a ceiling of %s does not rule out at this size.",
                      be_show_number(ceiling / 1e9).text);
}

static void check_cache(be_text *more, const be_results *results, const be_row *wrong)
{
    if (!be_assess(&results->context, wrong).in_cache)
        be_text_print(
            more, " Most of these arrays do not fit in the cache, so expect little difference.");
}

static void price_element(be_text *more, const be_results *results, const be_row *wrong)
{
    (void)results;
    be_text_print(more, " That is %s for each element.",
                  be_show_time(seconds(wrong) / (double)wrong->size).text);
}

static void price_launch(be_text *more, const be_results *results, const be_row *wrong)
{
    double launches = be_number_of(wrong, "launches");
    double extra = seconds(wrong) - seconds(be_right_way(results, wrong));
    if (launches > 1 && extra > 0)
        be_text_print(more, " Each of its %.0f launches adds %s.", launches,
                      be_show_time(extra / (launches - 1)).text);
}

static void show_flattery(be_text *more, const be_results *results, const be_row *wrong)
{
    const be_row *device = be_best_device(results, wrong, BE_CALL);
    const be_row *host = be_best_host(results, wrong);
    if (host != be_right_way(results, wrong))
        be_text_print(more, " Threads did not pay in this run, so the fair baseline is %s, at %s.",
                      host->stage, be_show_time(seconds(host)).text);
    if (device)
        be_text_print(more, " It would credit the device with %s, where the true figure is %s.",
                      be_show_ratio(seconds(wrong) / seconds(device)).text,
                      be_show_ratio(be_speedup(device, BE_CALL, host)).text);
}

typedef struct {
    const char *title;
    const be_stage *stage;
    void (*add_detail)(be_text *more, const be_results *results, const be_row *wrong);
} mistake;

static const mistake mistakes[] = {
    {"No wait", &timing_no_wait, check_rate},
    {"Compilation", &timing_first_call, NULL},
    {"A warm cache on the CPU", &timing_cpu_warm, check_cache},
    {"A warm cache on the device", &timing_device_warm, check_cache},
    {"Copies left out", &timing_no_copies, NULL},
    {"One element at a time", &timing_one_by_one, price_element},
    {"Many small launches", &timing_small_launches, price_launch},
    {"A serial baseline", &timing_serial, show_flattery},
};

static void print_mistake(FILE *out, const be_results *results, const mistake *made)
{
    const be_row *wrong = find_row(results, made->stage, true);
    const be_row *right = wrong ? be_right_way(results, wrong) : NULL;
    if (!right)
        return;
    be_text more = {0};
    if (made->add_detail)
        made->add_detail(&more, results, wrong);
    be_print_note(out, "%s: %s reads %s, at %s against %s for %s.%s", made->title, wrong->stage,
                  be_show_lie(seconds(wrong), seconds(right)).text,
                  be_show_time(seconds(wrong)).text, be_show_time(seconds(right)).text,
                  right->stage, more.data ? more.data : "");
    be_text_free(&more);
}

// --- The remedies

// A copy takes about latency + bytes / bandwidth, and the ladder's two ends give those.
static void print_link(FILE *out, const be_results *results, const char *title,
                       const be_stage *pageable, const be_stage *pinned)
{
    const be_row *small = find_row(results, pageable, false);
    const be_row *large = find_row(results, pageable, true);
    const be_row *locked = find_row(results, pinned, true);
    if (!large)
        return;
    double bandwidth = large->bytes / seconds(large);
    be_text text = {0};
    be_text_print(&text, "%s reach %s GB/s at %s.", title, be_show_number(bandwidth / 1e9).text,
                  be_show_bytes(large->bytes).text);
    if (small != large)
        be_text_print(&text, " The smallest takes %s, the time of %s at that rate.",
                      be_show_time(seconds(small)).text,
                      be_show_bytes(seconds(small) * bandwidth).text);
    if (locked && be_same_case(locked, large))
        be_text_print(&text, " At the largest size, pinned is %s pageable.",
                      be_compare_rows(locked, BE_CALL, large).text);
    if (!text.failed)
        be_print_note(out, "%s", text.data);
    be_text_free(&text);
}

void timing_conclude(FILE *out, const be_results *results)
{
    for (size_t i = 0; i < BE_LENGTH(mistakes); i++)
        print_mistake(out, results, &mistakes[i]);
    print_link(out, results, "Pageable uploads", &timing_upload_pageable, &timing_upload_pinned);
    print_link(out, results, "Pageable downloads", &timing_download_pageable,
               &timing_download_pinned);

    const be_row *series = find_row(results, &timing_one_stream, true);
    const be_row *overlapped = find_row(results, &timing_four_streams, true);
    if (series && overlapped)
        be_print_note(out, "Overlap: four_streams is %s one_stream.",
                      be_compare_rows(overlapped, BE_CALL, series).text);
    if (results->simulated_count > 0)
        be_print_note(out, "The device's mistakes and remedies are matters of time, so the "
                           "simulator cannot show them. Each gives the right answer, which is why "
                           "no check finds such a mistake. Only the launches differ in the counts. "
                           "Any device with a clock shows more, even --device opencl.");
    if (results->context.device.present && !results->context.device.is_gpu)
        be_print_note(out, "This device is the CPU, so there is no link: a copy is a memcpy, "
                           "pinning gains nothing, and no copy engine works beside the kernels. "
                           "Streams can only spread the copies over more cores.");
}
