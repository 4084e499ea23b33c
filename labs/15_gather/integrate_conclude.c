// What the integrations showed: what the copies cost, and whether the answer can be trusted.
#include "labs/15_gather/integrate.h"

#include "bench/print/print.h"
#include "src/support/text.h"

#include <math.h>
#include <string.h>

static bool is_streamed(const be_row *row)
{
    return row->outcome == BE_MEASURED && be_find_parameter(row, "streamed_bytes");
}

// --- The link

static void print_copies(FILE *out, const be_results *results, const be_row *like)
{
    const be_row *host = be_find_stage(results, like, integrate_host.name);
    const be_row *resident = be_find_stage(results, like, integrate_resident.name);
    const be_row *copied = be_find_stage(results, like, integrate_copied.name);
    be_text text = {0};
    if (host && resident)
        be_text_print(&text, " With the state copied once each way, %s is %s %s.", resident->stage,
                      be_compare_rows(resident, BE_ROUND_TRIP, host).text, host->stage);
    if (resident && copied)
        be_text_print(&text, " Copying the state every step is %s keeping it on the device.",
                      be_compare_rows(copied, BE_ROUND_TRIP, resident).text);
    if (text.length && !text.failed)
        be_print_note(out, "And over a whole integration?%s", text.data);
    be_text_free(&text);
}

static void print_streaming(FILE *out, const be_results *results, const be_row *row)
{
    double rate = be_number_of(row, "streamed_bytes") / be_median(row, BE_CALL);
    double link = results->context.ceilings.upload_bandwidth;
    char share[64] = "";
    if (link > 0)
        be_format(share, sizeof share, ", which is %.0f%% of the link's %s GB/s", 100 * rate / link,
                  be_show_number(link / 1e9).text);
    be_print_note(out, "%s streams the rows in %s blocks from %s memory, at %s GB/s%s.%s",
                  row->stage, be_show_count((size_t)be_number_of(row, "streamed_blocks")).text,
                  be_find_parameter(row, "host_memory")->text, be_show_number(rate / 1e9).text,
                  share, results->context.device.is_gpu ? "" : " Here the link is only a memcpy.");
}

// --- The method, tried in f64 on a small system of the same kind

enum { SMALL = 32, FINE_STEPS = 64, EXACT_STEPS = 1024, LONG_TIME = 1000 };

typedef struct {
    double u[SMALL];
} state;

static state advance(const gather_rows *rows, state from, double time, size_t steps,
                     be_error *error)
{
    integrate_rows(rows, from.u, time / (double)steps, steps, 1, error);
    return from;
}

// The largest difference. Unlike fmax(), it keeps a NaN.
static double distance(const state *a, const state *b)
{
    double largest = 0;
    for (int i = 0; i < SMALL && !isnan(largest); i++)
        if (!(fabs(a->u[i] - b->u[i]) <= largest))
            largest = fabs(a->u[i] - b->u[i]);
    return largest;
}

// By what factor the error at t = 1 falls when the step is halved, to 1 / FINE_STEPS.
static double gain_from_halving(const gather_rows *rows, state start, be_error *error)
{
    state exact = advance(rows, start, 1, EXACT_STEPS, error);
    state coarse = advance(rows, start, 1, FINE_STEPS / 2, error);
    state fine = advance(rows, start, 1, FINE_STEPS, error);
    return distance(&coarse, &exact) / distance(&fine, &exact);
}

// The largest |u| at any whole time up to LONG_TIME.
static double largest_state(const gather_rows *rows, state now, be_error *error)
{
    const state zero = {{0}};
    double largest = distance(&now, &zero);
    size_t steps = (size_t)lround(1 / INTEGRATE_STEP);
    for (int time = 0; time < LONG_TIME && !isnan(largest); time++) {
        now = advance(rows, now, 1, steps, error);
        if (!(distance(&now, &zero) <= largest))
            largest = distance(&now, &zero);
    }
    return largest;
}

static void print_method(FILE *out, uint64_t seed)
{
    gather_system system = gather_chosen_system(SMALL, seed);
    system.density = 1; // thinned, so small a system would be left with next to no entries
    be_error error = {0};
    gather_rows rows;
    if (gather_make_rows(&rows, &system, 0, SMALL, GATHER_DENSE, BE_F64, 1, &error)) {
        state start;
        gather_initial_state(&system, BE_F64, start.u);
        double gain = gain_from_halving(&rows, start, &error);
        double largest = largest_state(&rows, start, &error);
        if (error.status == BE_OK)
            be_print_note(out,
                          "Is the method sound? For n = %d in f64, halving RK4's step to 1/%d "
                          "divides its error by %s, where theory says 16. At whole times, |u| is "
                          "at most %s up to t = %d.",
                          SMALL, FINE_STEPS, be_show_number(gain).text,
                          be_show_number(largest).text, LONG_TIME);
        gather_free_rows(&rows);
    }
    if (error.status != BE_OK)
        be_print_note(out, "The order of RK4 was not checked: %s.", error.message);
}

void integrate_conclude(FILE *out, const be_results *results)
{
    const be_row *integration = NULL;
    for (size_t i = 0; i < results->row_count; i++)
        if (strcmp(results->rows[i].operation, integrate_operation.name) == 0)
            integration = &results->rows[i];
    if (integration)
        print_copies(out, results, integration);
    for (size_t i = 0; i < results->row_count; i++)
        if (is_streamed(&results->rows[i]))
            print_streaming(out, results, &results->rows[i]);
    if (integration)
        print_method(out, results->context.seed);
}
