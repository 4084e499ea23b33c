#include "bench/break_even/track.h"

#include "bench/forecast.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// What a row costs: a pause and some short samples, or for a slow stage its check and a few calls.
static const double least_row_seconds = 0.02, calls_per_row = 5;

double be_call_seconds(const be_rung *rung, int entrant)
{
    const be_row *row = &rung->rows[entrant];
    return row->sample_count ? be_median(row, BE_CALL) : NAN;
}

static double lag_on(const be_track *track, const be_rung *rung, const be_row *row, be_clock clock)
{
    double own = be_median(row, clock);
    double best = own;
    for (int i = 0; i < track->entrant_count; i++) {
        const be_row *rival = &rung->rows[i];
        if (rival->sample_count && rival->on_device == row->on_device && !rival->wrong_way)
            best = fmin(best, be_median(rival, clock));
    }
    return own / best;
}

double be_lag(const be_track *track, const be_rung *rung, int entrant)
{
    const be_row *row = &rung->rows[entrant];
    if (!row->sample_count)
        return NAN;
    double lag = lag_on(track, rung, row, BE_CALL);
    return row->on_device ? fmin(lag, lag_on(track, rung, row, BE_ROUND_TRIP)) : lag;
}

// It is built from calls, not from how long the last visit took, which may have had to compile.
double be_visit_seconds(const be_track *track, const be_rung *rung, double growth, int passes)
{
    double pass = 0;
    for (int i = 0; i < track->entrant_count; i++) {
        const be_row *row = &rung->rows[i];
        if (track->entrants[i].left_out.status != BE_OK)
            continue;
        double call = fmax(be_call_seconds(rung, i), 0);
        if (row->on_device && row->sample_count) // the kernel's own clock, and the round trip
            call += call + be_median(row, BE_ROUND_TRIP);
        // Resetting and checking the arrays costs about as much as filling them.
        pass += least_row_seconds + growth * (rung->fill_seconds + calls_per_row * call);
    }
    return growth * (rung->fill_seconds + rung->solve_seconds) + passes * pass;
}

bool be_is_serial(const be_entrant *entrant)
{
    return strcmp(entrant->stage->name, "serial") == 0;
}

static be_rung *find_or_add_rung(be_track *track, const be_problem *problem, be_error *error)
{
    int at = 0;
    while (at < track->rung_count && track->rungs[at].n < problem->data.n)
        at++;
    be_rung *rung = &track->rungs[at];
    if (at < track->rung_count && rung->n == problem->data.n)
        return rung;
    be_row *rows = calloc((size_t)track->entrant_count, sizeof *rows);
    if (!rows) {
        be_set_error(error, BE_FAILED, "out of memory");
        return NULL;
    }
    for (int i = 0; i < track->entrant_count; i++) {
        const be_entrant *entrant = &track->entrants[i];
        rows[i] = be_describe_row(problem, entrant->stage, entrant->block);
        be_reject_row(&rows[i], BE_SKIPPED, "%s", entrant->left_out.message);
    }
    memmove(rung + 1, rung, (size_t)(track->rung_count++ - at) * sizeof *rung);
    *rung = (be_rung){.n = problem->data.n, .rows = rows};
    return rung;
}

// A wrong answer voids the earlier samples too. A skip leaves them as they are.
static void merge(be_row *kept, be_row *fresh, be_error *error)
{
    if (!kept->sample_count || fresh->outcome == BE_WRONG) {
        be_row_free(kept);
        *kept = *fresh;
        return;
    }
    for (size_t i = 0; i < fresh->sample_count; i++)
        be_add_sample(kept, fresh->samples[i], error);
    kept->max_error = fmax(kept->max_error, fresh->max_error);
    be_row_free(fresh);
}

// The rung that tells the most about this one: itself, else the one below. NULL for the first.
static const be_rung *guide_for(const be_track *track, const be_rung *rung)
{
    if (rung->visits)
        return rung;
    return rung > track->rungs ? rung - 1 : NULL;
}

typedef struct {
    int entrant;
    double place;
} turn;

static int by_place(const void *a, const void *b)
{
    const turn *first = a, *second = b;
    if (first->place != second->place)
        return first->place < second->place ? -1 : 1;
    return second->entrant - first->entrant; // a lab's later stages tend to be its better ones
}

// The host goes first and then the device's leaders, so that a visit which is cut short never sets
// the device against less than the CPU's best.
static void order_turns(const be_track *track, const be_rung *guide, turn *turns)
{
    for (int i = 0; i < track->entrant_count; i++) {
        double lag = guide ? be_lag(track, guide, i) : NAN;
        turns[i] = (turn){i, track->entrants[i].stage->device ? fmin(lag, INFINITY) : 0};
    }
    qsort(turns, (size_t)track->entrant_count, sizeof *turns, by_place);
}

// Without all of the CPU's stages, a size would flatter the device or the card's bound.
static void void_rung(const be_track *track, be_rung *rung)
{
    for (int i = 0; i < track->entrant_count; i++)
        if (rung->rows[i].sample_count)
            be_reject_row(&rung->rows[i], BE_SKIPPED, "the run ended before the CPU's last stage");
}

static void take_pass(be_track *track, be_rung *rung, be_problem *problem, const turn *turns,
                      be_error *error)
{
    const be_rung *guide = guide_for(track, rung);
    bool after_device = false;
    for (int t = 0; t < track->entrant_count; t++) {
        int i = turns[t].entrant;
        const be_stage *stage = track->entrants[i].stage;
        size_t block = track->entrants[i].block;
        if (track->entrants[i].left_out.status != BE_OK || rung->rows[i].outcome == BE_WRONG)
            continue;
        be_row row = be_describe_row(problem, stage, block);
        be_error why = {0};
        bool known = rung->rows[i].sample_count || (guide && guide->rows[i].sample_count);
        if (known || be_must_stop(track->rig) || be_forecast_allows(problem, stage, block, &why))
            be_measure_row(problem, stage, block, after_device && stage->device, &row);
        else
            be_reject_row(&row, BE_SKIPPED, "%s", why.message);
        after_device = stage->device && row.sample_count;
        merge(&rung->rows[i], &row, error);
        if (!stage->device && !rung->visits && !rung->rows[i].sample_count &&
            be_must_stop(track->rig))
            void_rung(track, rung);
    }
}

static void take_passes(be_track *track, be_rung *rung, be_problem *problem, int passes,
                        be_error *error)
{
    turn *turns = calloc((size_t)track->entrant_count, sizeof *turns);
    if (!turns) {
        be_set_error(error, BE_FAILED, "out of memory");
        return;
    }
    order_turns(track, guide_for(track, rung), turns);
    for (int pass = 0; pass < passes; pass++)
        take_pass(track, rung, problem, turns, error);
    rung->visits++;
    free(turns);
}

bool be_pay_visit(be_track *track, be_visit visit, be_error *error)
{
    be_problem problem;
    double start = be_now();
    bool ready =
        be_make_problem(&problem, track->rig, track->operation, visit.n, track->dtype, error);
    double filled = be_now();
    ready = ready && !be_must_stop(track->rig) && be_solve_problem(&problem, error) &&
            !be_must_stop(track->rig);
    be_rung *rung = ready ? find_or_add_rung(track, &problem, error) : NULL;
    if (rung) {
        rung->fill_seconds = filled - start;
        rung->solve_seconds = be_now() - filled;
        take_passes(track, rung, &problem, visit.passes, error);
    }
    be_free_problem(&problem);
    return error->status == BE_OK;
}

void be_free_track(be_track *track)
{
    for (int r = 0; r < track->rung_count; r++) {
        for (int i = 0; i < track->entrant_count; i++)
            be_row_free(&track->rungs[r].rows[i]);
        free(track->rungs[r].rows);
    }
    free(track->entrants);
}
