// How far a speedup can be trusted. Two stages' samples of one round were taken moments apart, so
// the ratios of those pairs are free of the machine's drift.
#include "bench/results/results.h"

#include <math.h>

enum { MOST_PAIRS = 512, FEWEST_FOR_RANKS = 6 };

// Logarithms of the ratios. Both rows have their samples in the order of the rounds.
static size_t pair_up(const be_row *row, be_clock clock, const be_row *baseline, double *ratios)
{
    size_t count = 0;
    const be_sample *other = baseline->samples, *end = other + baseline->sample_count;
    for (size_t i = 0; i < row->sample_count && count < MOST_PAIRS; i++) {
        const be_sample *own = &row->samples[i];
        while (other < end && other->round < own->round)
            other++;
        if (!own->round || other == end || other->round != own->round)
            continue;
        ratios[count] = log(be_read_clock(other, baseline->on_device ? clock : BE_CALL) /
                            be_read_clock(own, clock));
        count += isfinite(ratios[count]) != 0;
    }
    return count;
}

// Each ratio is as likely to lie above the true one as below, like a tossed coin. This gives how
// many can be dropped from each end while those left still span the true one 95 times in 100.
static size_t droppable(size_t count)
{
    double chance = pow(0.5, (double)count), tail = chance;
    size_t dropped = 0;
    for (;; dropped++) {
        chance *= (double)(count - dropped) / (double)(dropped + 1);
        tail += chance;
        if (tail > 0.025)
            return dropped;
    }
}

// Too few ratios for that must be taken to scatter normally. The factors are Student's t, for 95%.
static be_interval from_few(const double *ratios, size_t count)
{
    static const double factors[FEWEST_FOR_RANKS] = {0, 0, 12.71, 4.30, 3.18, 2.78};
    double n = (double)count, mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += ratios[i] / n;
    for (size_t i = 0; i < count; i++)
        squares += (ratios[i] - mean) * (ratios[i] - mean);
    double reach = factors[count] * sqrt(squares / (n - 1) / n);
    return (be_interval){mean - reach, mean + reach};
}

be_interval be_speedup_interval(const be_row *row, be_clock clock, const be_row *baseline)
{
    double speedup = be_speedup(row, clock, baseline);
    double ratios[MOST_PAIRS];
    size_t count = isnan(speedup) ? 0 : pair_up(row, clock, baseline, ratios);
    if (count < 2)
        return (be_interval){NAN, NAN};
    be_quantile(ratios, count, 0); // sorts them
    be_interval logs =
        count < FEWEST_FOR_RANKS
            ? from_few(ratios, count)
            : (be_interval){ratios[droppable(count)], ratios[count - 1 - droppable(count)]};
    return (be_interval){fmin(exp(logs.low), speedup), fmax(exp(logs.high), speedup)};
}

bool be_is_level(const be_row *row, be_clock clock, const be_row *baseline)
{
    be_interval interval = be_speedup_interval(row, clock, baseline);
    return interval.low <= 1 && interval.high >= 1;
}
