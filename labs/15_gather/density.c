// --density-sweep: where sparse storage overtakes dense, on each side.
#include "labs/15_gather/conclude.h"

#include "bench/break_even/density.h"
#include "bench/options.h"
#include "bench/print/print.h"
#include "labs/15_gather/stages.h"
#include "src/support/text.h"

#include <math.h>

static const double claimed_density = 0.001;
// They are closest near 1, where the two layouts hold nearly the same bytes.
static const double densities[] = {0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.85, 1};

// --- The table

// Whether row `index` is the first of its size and dtype, at any density.
static bool opens_sweep(const be_results *results, size_t index)
{
    return index == 0 || !be_same_but_density(&results->rows[index - 1], &results->rows[index]);
}

static const char *device_word(const be_context *context)
{
    return context->device.is_gpu ? "GPU" : "OpenCL device";
}

static be_shown show_median(const be_row *row)
{
    return be_show_time(row ? be_median(row, BE_CALL) : NAN);
}

static void print_pair(FILE *out, be_storage_pair pair)
{
    bool level = pair.dense && pair.sparse && !be_differ_beyond_noise(pair.dense, pair.sparse);
    fprintf(out, "  %10s %10s %s%8s", show_median(pair.dense).text, show_median(pair.sparse).text,
            level ? "~" : " ", be_show_ratio(be_speedup(pair.sparse, BE_CALL, pair.dense)).text);
}

static void print_sweep(FILE *out, const be_results *results, const be_row *like)
{
    int sides = results->context.device.present ? 2 : 1;
    fprintf(out, "\n%s, %s, n = %s: dense time over sparse time (~ is within noise)\n%9s  %31s",
            like->operation, be_type_name(like->dtype), be_show_count(like->size).text, "", "CPU");
    if (sides == 2)
        fprintf(out, "  %31s", device_word(&results->context));
    fprintf(out, "\n%9s", "density");
    for (int side = 0; side < sides; side++)
        fprintf(out, "  %10s %10s %9s", "dense", "sparse", "ratio");
    for (const be_row *at = NULL; (at = be_next_density(results, like, at)) != NULL;) {
        fprintf(out, "\n%9g", be_density(at));
        for (int side = 0; side < sides; side++)
            print_pair(out, be_find_storage_pair(results, at, side));
    }
    fputc('\n', out);
}

static void print_first_skip(FILE *out, const be_results *results)
{
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (be_is_withheld(row) ||
            (row->outcome == BE_SKIPPED && results->context.device.present)) {
            be_print_wrapped(out, "  ", "First skipped: %s: %s", be_row_name(row).text,
                             row->reason);
            return;
        }
    }
}

static void print_table(FILE *out, const be_results *results)
{
    for (size_t i = 0; i < results->row_count; i++)
        if (opens_sweep(results, i))
            print_sweep(out, results, &results->rows[i]);
    print_first_skip(out, results);
}

// --- The claim

static const char *judge_claim(const be_density_crossing *found)
{
    if (found->verdict == BE_SPARSE_MIXED && found->lowest_loss <= claimed_density)
        return "is not settled by this run";
    if (found->highest_win > claimed_density)
        return "did not hold";
    return found->verdict == BE_SPARSE_BELOW ? "held" : "is not settled by this run";
}

// The dense stage is a control: it reads the same bytes at every density.
static double dense_variation(const be_results *results, const be_row *like, bool on_device)
{
    double least = NAN, most = NAN;
    for (const be_row *at = NULL; (at = be_next_density(results, like, at)) != NULL;) {
        const be_row *dense = be_find_storage_pair(results, at, on_device).dense;
        least = dense ? fmin(least, be_median(dense, BE_CALL)) : least;
        most = dense ? fmax(most, be_median(dense, BE_CALL)) : most;
    }
    return most / least;
}

static void conclude_side(FILE *out, const be_results *results, const be_row *like, bool on_device)
{
    be_density_crossing found = be_find_density_crossing(results, like, on_device);
    const char *side = on_device ? device_word(&results->context) : "CPU";
    if (found.verdict == BE_SPARSE_UNTESTED)
        be_print_note(out, "On the %s: %s.", side, be_tell_density_crossing(&found).text);
    else
        be_print_note(out, "On the %s: %s. The claim that it takes under one entry in 1,000 %s.",
                      side, be_tell_density_crossing(&found).text, judge_claim(&found));
    double variation = dense_variation(results, like, on_device);
    if (variation > 2)
        be_print_note(out,
                      "There the dense stage read the same bytes at every density, yet its time "
                      "varied by %s. Run it again before trusting a smaller ratio.",
                      be_show_ratio(variation).text);
}

static void conclude(FILE *out, const be_results *results)
{
    for (size_t i = 0; i < results->row_count; i++) {
        if (!opens_sweep(results, i))
            continue;
        conclude_side(out, results, &results->rows[i], false);
        if (results->context.device.present)
            conclude_side(out, results, &results->rows[i], true);
    }
    be_print_note(out, "A win needs medians over 5%% apart, and quartiles that do not overlap.");
}

// --- The sweep

static bool choose(size_t step)
{
    if (step >= BE_LENGTH(densities))
        return false;
    gather_choose_density(densities[step]);
    return true;
}

// Each pair differs in its layout and in nothing else.
static bool keep_pairs(be_options *options)
{
    const be_stage *const pairs[][2] = {{&gather_fused, &gather_sparse},
                                        {&gather_device_fused, &gather_device_sparse}};
    bool chosen[2][2] = {{false}};
    for (const be_stage **stage = options->stages; *stage; stage++)
        for (int side = 0; side < 2; side++)
            for (int layout = 0; layout < 2; layout++)
                chosen[side][layout] |= *stage == pairs[side][layout];
    const be_stage **kept = options->stages;
    for (int side = 0; side < 2; side++) {
        if (chosen[side][0] && chosen[side][1]) {
            *kept++ = pairs[side][0];
            *kept++ = pairs[side][1];
        }
    }
    *kept = NULL;
    return kept != options->stages;
}

bool gather_sweep_densities(be_options *options, be_error *error)
{
    static const be_series series = {"density", choose, print_table, conclude};
    if (options->sweep || options->against || options->share > 0 || options->explain)
        return be_fail(error, BE_BAD_INPUT,
                       "--density-sweep times one size, so it does not go with --sweep, "
                       "--break-even, --against, --share or --explain");
    if (!keep_pairs(options))
        return be_fail(error, BE_BAD_INPUT,
                       "--density-sweep needs the stages fused and sparse, or device_fused and "
                       "device_sparse");
    options->series = &series;
    return true;
}
