// Whether two places made the same samples.
//
// Each run has the same random numbers on both, so most samples match but for rounding. Yet one
// last bit can flip a comparison, or grow in a chaotic map, and then two honest paths part. Such
// runs are judged together: if only rounding parted them, neither side is the higher more often,
// and their values have one distribution. The runs that match are left out of those tests, where
// they would only hide a fault in a few.
#include "src/samples/summary.h"

#include <math.h>
#include <stdlib.h>

// Wide enough for a function that computes in float.
static const double ROUNDING = 1e-5;
// In standard deviations. A fair coin strays this far less than once in a million trials.
static const double SURPRISE = 5.4;
// That so many of one side's values lie beyond all of the other's is as rare.
enum { MANY_OUTSIDE = 25 };

static bool is_below(double a, double b)
{
    return isnan(b) ? !isnan(a) : a < b;
}

// The size against which a value near zero is judged. It is a geometric mean, which a few huge
// values cannot inflate.
static double typical_size(const double *values, size_t runs, size_t stride)
{
    double exponents = 0, count = 0;
    for (size_t i = 0; i < runs; i++) {
        if (isnormal(values[i * stride])) {
            exponents += ilogb(values[i * stride]);
            count++;
        }
    }
    return count > 0 ? exp2(exponents / count) : 0;
}

static double relative_error(double value, double other, double typical)
{
    if (value == other || (isnan(value) && isnan(other)))
        return 0;
    if (!isfinite(value) || !isfinite(other))
        return INFINITY;
    return fabs(other - value) / fmax(fabs(value), typical);
}

// Kolmogorov and Smirnov's distance between two sorted arrays of one length.
static double distance_between(const double *a, const double *b, size_t count)
{
    double largest = 0;
    for (size_t i = 0, j = 0; i < count && j < count;) {
        double value = is_below(a[i], b[j]) ? a[i] : b[j];
        while (i < count && !is_below(value, a[i]))
            i++;
        while (j < count && !is_below(value, b[j]))
            j++;
        largest = fmax(largest, fabs((double)i - (double)j));
    }
    return largest / (double)count;
}

// Wild values on both sides of the right ones have no lean, and only half the distance.
static size_t count_outside(const double *sorted, const double *other, size_t count)
{
    size_t outside = 0;
    for (size_t i = 0; i < count; i++)
        outside += is_below(other[i], sorted[0]) || is_below(sorted[count - 1], other[i]);
    return outside;
}

// The distance gets the sign test's limit, which is wider than the textbook's for independent
// samples: with two possible values, parted runs are opposites, and the two tests are one.
static be_likeness judge(const be_agreement *found)
{
    double parted = (double)found->parted, limit = SURPRISE / sqrt(parted);
    if (limit >= 1)
        return BE_SAMPLES_UNTESTED;
    double lean = fabs(2 * (double)found->higher / parted - 1);
    return lean > limit || found->distance > limit ? BE_SAMPLES_DIFFERENT : BE_SAMPLES_ALIKE;
}

bool be_compare_samples(const double *values, const double *other, size_t runs, size_t stride,
                        be_agreement *agreement, be_error *error)
{
    *agreement = (be_agreement){.likeness = BE_SAMPLES_MATCH};
    // Only the pages that parted runs reach are ever touched.
    double *ours = calloc(runs ? runs : 1, sizeof *ours);
    double *theirs = calloc(runs ? runs : 1, sizeof *theirs);
    bool compared = (ours && theirs) ||
                    be_fail(error, BE_FAILED, "out of memory for comparing %zu samples", runs);
    double typical = typical_size(values, runs, stride);
    for (size_t i = 0; compared && i < runs; i++) {
        double difference = relative_error(values[i * stride], other[i * stride], typical);
        if (difference <= ROUNDING) {
            agreement->largest_error = fmax(agreement->largest_error, difference);
            continue;
        }
        if (agreement->parted == 0)
            agreement->first_parted = i;
        agreement->higher += is_below(values[i * stride], other[i * stride]);
        ours[agreement->parted] = values[i * stride];
        theirs[agreement->parted++] = other[i * stride];
    }
    compared = compared && be_sort_samples(&ours, agreement->parted, error) &&
               be_sort_samples(&theirs, agreement->parted, error);
    if (compared && agreement->parted) {
        agreement->distance = distance_between(ours, theirs, agreement->parted);
        bool is_wild = count_outside(ours, theirs, agreement->parted) >= MANY_OUTSIDE ||
                       count_outside(theirs, ours, agreement->parted) >= MANY_OUTSIDE;
        agreement->likeness = is_wild ? BE_SAMPLES_DIFFERENT : judge(agreement);
    }
    free(ours);
    free(theirs);
    return compared;
}
