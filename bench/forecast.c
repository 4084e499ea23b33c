#include "bench/forecast.h"

#include "bench/trial.h"
#include "src/support/units.h"

#include <math.h>

// Seconds for one call. A stage is called at least 4 times, and Windows resets a GPU that has
// been busy for 2 s.
static const double host_limit = 4, device_limit = 2, watchdog_limit = 1;
// A probe that takes this much longer than one of size 1 is not mostly noise.
static const double telling_seconds = 0.05;
// A small probe runs in cache, and may be this many times too hopeful.
static const double cache_margin = 8;
// Bytes plus flops that the slowest stage gets through in a few milliseconds.
static const double harmless_work = 3e5;

double be_work(const be_operation *operation, size_t n, be_type dtype)
{
    be_plan plan = operation->plan(n, dtype);
    return fmax(plan.bytes, be_plan_bytes(&plan, BE_IN_PLACE)) + fmax(plan.flops, 0);
}

double be_call_limit(const be_rig *rig, const be_stage *stage)
{
    if (!stage->device)
        return host_limit;
    return rig->device.has_watchdog ? watchdog_limit : device_limit;
}

// The part of the work that comes with the size. What size 1 has too is a fixed part.
static double work(const be_problem *problem, size_t n)
{
    return be_work(problem->operation, n, problem->data.dtype) -
           be_work(problem->operation, 1, problem->data.dtype);
}

// The largest of n, n/2, n/4... that is no more work than `most`, but above 1.
static size_t size_within(const be_problem *problem, double most)
{
    size_t n = problem->data.n;
    while (n > 3 && work(problem, n) > most)
        n /= 2;
    return n;
}

// NaN when the stage fails, which the real trial will then report.
static double probe(const be_problem *problem, const be_stage *stage, size_t block, size_t n)
{
    be_problem small;
    be_error ignored = {0};
    double seconds = NAN;
    if (be_make_problem(&small, problem->rig, problem->operation, n, problem->data.dtype,
                        &ignored)) {
        be_trial trial;
        if (be_begin_trial(&trial, &small, stage, block)) {
            // The faster of two calls: the first may have to compile.
            for (int call = 0; call < 2 && be_trial_ok(&trial); call++) {
                double start = be_now();
                be_call(&trial);
                seconds = fmin(seconds, be_now() - start);
            }
        }
        if (!be_trial_ok(&trial))
            seconds = NAN;
        be_end_trial(&trial);
    }
    be_free_problem(&small);
    return seconds;
}

bool be_forecast_allows(const be_problem *problem, const be_stage *stage, size_t block,
                        be_error *why)
{
    bool watchdog = stage->device && problem->rig->device.has_watchdog;
    double limit = be_call_limit(problem->rig, stage);
    double whole = work(problem, problem->data.n);
    double most = harmless_work;
    double fixed = NAN; // the seconds of size 1, which are paid once at any size
    while (most < whole / 2) {
        size_t n = size_within(problem, most);
        double part = work(problem, n);
        // The problem's own arrays are allocated already, and a probe's come on top.
        if (part > whole / 2 || !be_problem_fits(problem->rig, problem->operation, n,
                                                 problem->data.dtype, stage->device, NULL))
            return true;
        double seconds = probe(problem, stage, block, n);
        if (!(seconds * whole / part > limit / cache_margin))
            return true;
        if (isnan(fixed))
            fixed = fmax(probe(problem, stage, block, 1), 0);
        double growing = fmax(seconds - fixed, 0);
        double forecast = fmin(fixed, seconds) + growing * whole / part;
        most = 8 * fmax(most, part);
        if (growing < fmax(telling_seconds, fixed / 2) && seconds < limit && most < whole / 2)
            continue;
        return forecast <= limit ||
               be_fail(why, BE_UNSUPPORTED, "one call would take about %s, judging by size %zu%s",
                       be_show_time(forecast).text, n,
                       watchdog ? ", and could trip the display's watchdog" : "");
    }
    return true;
}
