// Times between the sizes that were measured. A straight line across the gap would miss the bend
// from fixed cost to steady rate, and would carry all the noise of its two ends. So each stage gets
// a simple law, fitted to as many neighbouring sizes as agree with it.
#include "bench/break_even/contest.h"

#include <math.h>

// time^sharpness = a + b size^(power sharpness), which is linear in a and b. A sharpness of 1 adds
// a fixed cost to the work, a large one takes the greater of them, and 0 stands for a power law.
typedef struct {
    double power, sharpness;
} law;

static const law laws[] = {{1, 1}, {1, 0}, {2, 1}, {3, 1}, {1, 8}};
static const double farthest = 7;        // from the gap, in log size: a factor of about 1,000
static const double least_error = 0.003; // a bound has none, and a weight must be finite

typedef struct {
    law law;
    double log_size, log_time; // the origin, which keeps the powers in range
    double a, b;
    size_t first, last; // the sizes that it was fitted to
    double misfit;      // chi-squared
} fit;

static double abscissa(const fit *curve, double log_size)
{
    double x = log_size - curve->log_size;
    return curve->law.sharpness > 0 ? exp(curve->law.power * curve->law.sharpness * x) : x;
}

static double predict(const fit *curve, double log_size)
{
    double y = curve->a + curve->b * abscissa(curve, log_size);
    if (curve->law.sharpness > 0)
        y = y > 0 ? log(y) / curve->law.sharpness : -INFINITY;
    return curve->log_time + y;
}

// Weighted least squares over the curve's own range.
static void solve(fit *curve, const double *sizes, const be_timing *timings)
{
    double sharpness = curve->law.sharpness;
    double w = 0, wx = 0, wy = 0, wxx = 0, wxy = 0; // NOLINT(readability-isolate-declaration)
    for (size_t i = curve->first; i <= curve->last; i++) {
        if (!timings[i].row)
            continue;
        double x = abscissa(curve, log(sizes[i]));
        double y = timings[i].log_time - curve->log_time;
        double error = fmax(timings[i].error, least_error);
        if (sharpness > 0) {
            y = exp(sharpness * y);
            error *= y;
        }
        double weight = 1 / (error * error);
        w += weight;
        wx += weight * x;
        wy += weight * y;
        wxx += weight * x * x;
        wxy += weight * x * y;
    }
    curve->b = (w * wxy - wx * wy) / (w * wxx - wx * wx);
    curve->a = (wy - curve->b * wx) / w;
    curve->misfit = 0;
    for (size_t i = curve->first; i <= curve->last; i++)
        if (timings[i].row)
            curve->misfit += pow((timings[i].log_time - predict(curve, log(sizes[i]))) /
                                     fmax(timings[i].error, least_error),
                                 2);
}

// Takes in one more size, if the law still holds within the noise.
static bool widen(fit *curve, const be_contest *contest, const be_timing *timings, bool upwards)
{
    if (upwards ? curve->last + 1 == contest->count : curve->first == 0)
        return false;
    fit wider = *curve;
    size_t added = upwards ? ++wider.last : --wider.first;
    if (!timings[added].row || fabs(log(contest->sizes[added]) - curve->log_size) > farthest)
        return false;
    solve(&wider, contest->sizes, timings);
    double freedom = (double)(wider.last - wider.first - 1);
    bool holds = wider.misfit < freedom + 3 * sqrt(2 * freedom) + 3 && // chi-squared's far tail
                 wider.misfit < curve->misfit + 10;
    if (holds)
        *curve = wider;
    return holds;
}

static fit fit_stage(const be_contest *contest, const be_timing *timings, size_t above)
{
    fit best = {0};
    double best_score = -INFINITY;
    for (size_t i = 0; i < BE_LENGTH(laws); i++) {
        fit curve = {.law = laws[i],
                     .log_size = log(contest->sizes[above] * contest->sizes[above - 1]) / 2,
                     .log_time = timings[above].log_time,
                     .first = above - 1,
                     .last = above};
        solve(&curve, contest->sizes, timings);
        for (bool up = true, down = true; up || down;) {
            up = up && widen(&curve, contest, timings, true);
            down = down && widen(&curve, contest, timings, false);
        }
        // The first law is the usual one, and another must do clearly better.
        double score = 5 * (double)(curve.last - curve.first) - curve.misfit + (i == 0 ? 3 : 0);
        if (i == 0 || score > best_score) {
            best = curve;
            best_score = score;
        }
    }
    return best;
}

// The stages that are fastest at the two ends of the gap. They may be the same.
typedef struct {
    fit ends[2];
} fitted_side;

// A stage that was measured at one end only has no curve, so the side's best times stand in.
static const be_timing *leading_curve(const be_contest *contest, const be_side *side, size_t at,
                                      size_t other_end)
{
    for (size_t stage = 0; stage < side->stage_count; stage++) {
        const be_timing *timings = side->timings + stage * contest->count;
        if (timings[at].row == side->best[at].row && timings[other_end].row)
            return timings;
    }
    return side->best;
}

static fitted_side fit_side(const be_contest *contest, const be_side *side, size_t above,
                            bool *smooth)
{
    fitted_side fitted;
    for (size_t end = 0; end < 2; end++) {
        const be_timing *timings = leading_curve(contest, side, above - end, above - 1 + end);
        fit curve = fit_stage(contest, timings, above);
        *smooth &= curve.last - curve.first >= 3 && (curve.first < above - 1 || above == 1) &&
                   (curve.last > above || above + 1 == contest->count);
        fitted.ends[end] = curve;
    }
    return fitted;
}

static double fastest(const fitted_side *side, double log_size)
{
    return fmin(predict(&side->ends[0], log_size), predict(&side->ends[1], log_size));
}

double be_fit_crossing(const be_contest *contest, size_t above, double log_margin, double from,
                       double to, bool *smooth)
{
    *smooth = true;
    fitted_side host = fit_side(contest, &contest->host, above, smooth);
    fitted_side device = fit_side(contest, &contest->device, above, smooth);
    // A law is not trusted beyond the sizes that it was fitted to.
    const fit *all[] = {&host.ends[0], &host.ends[1], &device.ends[0], &device.ends[1]};
    for (size_t i = 0; i < BE_LENGTH(all); i++) {
        from = fmax(from, log(contest->sizes[all[i]->first]));
        to = fmin(to, log(contest->sizes[all[i]->last]));
    }
    if (!(fastest(&host, from) - fastest(&device, from) <= log_margin &&
          fastest(&host, to) - fastest(&device, to) >= log_margin))
        return NAN;
    for (int step = 0; step < 40; step++) {
        double middle = (from + to) / 2;
        if (fastest(&host, middle) - fastest(&device, middle) > log_margin)
            to = middle;
        else
            from = middle;
    }
    return from;
}
