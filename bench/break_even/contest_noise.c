// A time and its error from each batch of samples. Noise has two parts: the scatter of samples,
// which more of them average away, and a drift that a batch's samples share, which they do not.
#include "bench/break_even/contest.h"

#include <math.h>
#include <string.h>

static const double assumed_scatter = 0.05; // when no batch has two samples
static const double least_scatter = 0.002;
static const double least_drift = 0.01, most_drift = 0.1;
static const double outlier_distance = 3;    // in standard deviations
static const double median_deviate = 0.6745; // the median of |x| for a standard normal x

// Pooled over all batches, because three samples say little about their own scatter.
static double pooled_scatter(const be_batch *batches, size_t count, double *scratch)
{
    size_t steps = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 1; j < batches[i].count; j++)
            scratch[steps++] = fabs(batches[i].logs[j] - batches[i].logs[j - 1]);
    if (steps == 0)
        return assumed_scatter;
    return fmax(be_quantile(scratch, steps, 0.5) / (median_deviate * sqrt(2)), least_scatter);
}

// Whether three batches in a row are one stage at three sizes.
static bool is_stretch(const be_batch *three)
{
    return three[0].row->on_device == three[2].row->on_device &&
           strcmp(three[0].row->stage, three[2].row->stage) == 0 &&
           three[0].row->size < three[1].row->size && three[1].row->size < three[2].row->size;
}

// How far a time at the size of `at` is from what `a` and `b` lead one to expect: by a power law
// or by a fixed cost plus a cost for each element, whichever is nearer.
static double surprise(double log_time, const be_batch *at, const be_batch *a, const be_batch *b)
{
    double n = (double)at->row->size;
    double n_a = (double)a->row->size;
    double n_b = (double)b->row->size;
    double t_a = a->timing.median;
    double t_b = b->timing.median;
    double power = log(t_a) + log(t_b / t_a) * log(n / n_a) / log(n_b / n_a);
    double line = t_a + (t_b - t_a) * (n - n_a) / (n_b - n_a);
    return fmin(fabs(log_time - power), line > 0 ? fabs(log_time - log(line)) : INFINITY);
}

// The median, unless interruptions hit most of the samples. Then the fastest third of them agree
// with the neighbouring sizes, and the median does not.
static double choose_centre(const be_batch *batches, size_t count, size_t index, double scatter)
{
    const be_batch *batch = &batches[index];
    double middle = batch->logs[batch->count / 2];
    double fast = batch->logs[(batch->count - 1) / 3];
    if (middle - fast < outlier_distance * scatter)
        return log(batch->timing.median);
    const be_batch *a = NULL;
    const be_batch *b = NULL;
    if (index >= 1 && index + 1 < count && is_stretch(batch - 1))
        a = batch - 1, b = batch + 1;
    else if (index >= 2 && is_stretch(batch - 2))
        a = batch - 2, b = batch - 1;
    else if (index + 2 < count && is_stretch(batch))
        a = batch + 1, b = batch + 2;
    if (!a)
        return batch->count == 2 ? fast : middle;
    return surprise(fast, batch, a, b) < surprise(middle, batch, a, b) ? fast : middle;
}

// The mean of the samples near the centre: as robust as a median, and less noisy.
static void average(be_batch *batch, double centre, double scatter, double *scratch)
{
    for (size_t i = 0; i < batch->count; i++)
        scratch[i] = fabs(batch->logs[i] - centre);
    double own = batch->count >= 7 ? be_quantile(scratch, batch->count, 0.4) / median_deviate : 0;
    double reach = outlier_distance * fmax(scatter, own);
    double kept = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < batch->count; i++) {
        double distance = batch->logs[i] - centre;
        if (fabs(distance) > reach)
            continue;
        kept++;
        sum += distance;
        squares += distance * distance;
    }
    kept = fmax(kept, 1);
    // The pooled scatter counts as much as four samples of the batch's own.
    double variance = (squares - sum * sum / kept + 4 * scatter * scatter) / (kept - 1 + 4);
    batch->timing.log_time = centre + sum / kept;
    batch->timing.error = sqrt(variance / kept);
}

// Drift shows as a curve that is rougher than the scatter of its samples explains.
static double estimate_drift(const be_batch *batches, size_t count, double *scratch)
{
    size_t found = 0;
    double explained = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        const be_batch *batch = &batches[i];
        if (!is_stretch(batch - 1))
            continue;
        scratch[found++] = surprise(batch->timing.log_time, batch, batch - 1, batch + 1);
        explained += batch->timing.error * batch->timing.error;
    }
    if (found < 5)
        return 2 * least_drift;
    // The neighbours' own noise adds to a surprise, and taking the nearer of two laws takes about
    // as much away.
    double seen = be_quantile(scratch, found, 0.5) / median_deviate;
    double drift = sqrt(fmax(seen * seen - explained / (double)found, 0));
    return fmin(fmax(drift, least_drift), most_drift);
}

void be_estimate_batches(be_batch *batches, size_t count, double *scratch)
{
    double scatter = pooled_scatter(batches, count, scratch);
    for (be_batch *batch = batches; batch < batches + count; batch++)
        batch->timing = (be_timing){.row = batch->row,
                                    .median = exp(be_quantile(batch->logs, batch->count, 0.5)),
                                    .sample_count = batch->count};
    for (size_t i = 0; i < count; i++)
        average(&batches[i], choose_centre(batches, count, i, scatter), scatter, scratch);
    double drift = estimate_drift(batches, count, scratch);
    for (size_t i = 0; i < count; i++)
        batches[i].timing.error = hypot(batches[i].timing.error, drift);
}
