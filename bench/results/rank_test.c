#include "bench/results/rank_test.h"

#include <math.h>
#include <stdlib.h>

// Counting stays under this many additions, which allows 50 samples against 50.
static const double most_exact_work = 5e7;

typedef struct {
    double value;
    bool chosen; // it is in the smaller set
    size_t rank; // doubled, so that the mean rank that tied values share is a whole number
} ranked;

static int by_value(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static void assign_ranks(ranked *items, size_t count)
{
    qsort(items, count, sizeof *items, by_value);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && by_value(&items[start], &items[end]) == 0)
            end++;
        for (size_t i = start; i < end; i++)
            items[i].rank = start + 1 + end;
    }
}

// If the sets do not differ, any `chosen` of the ranks were as likely as those that were seen.
// ways[k][s] counts the choices of k ranks that add up to s.
static double exact_p(const ranked *items, size_t count, size_t chosen, size_t sum)
{
    size_t width = 2 * count * chosen + 1;
    double *ways = calloc((chosen + 1) * width, sizeof *ways);
    if (!ways)
        return NAN;
    ways[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t k = chosen; k > 0; k--)
            for (size_t s = items[i].rank; s < width; s++)
                ways[k * width + s] += ways[(k - 1) * width + s - items[i].rank];
    double all = 0;
    double at_most = 0;
    double at_least = 0;
    for (size_t s = 0; s < width; s++) {
        double these = ways[chosen * width + s];
        all += these;
        at_most += s <= sum ? these : 0;
        at_least += s >= sum ? these : 0;
    }
    free(ways);
    return fmin(1, 2 * fmin(at_most, at_least) / all);
}

// The variance comes from the ranks themselves, which allows for ties.
static double normal_p(const ranked *items, size_t count, size_t chosen, size_t sum)
{
    double n = (double)count;
    double k = (double)chosen;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow((double)items[i].rank - (n + 1), 2);
    double variance = squares * k * (n - k) / (n * (n - 1));
    double distance = fabs((double)sum - k * (n + 1)) - 1; // less half a rank, for continuity
    return distance > 0 ? erfc(distance / sqrt(2 * variance)) : 1;
}

double be_rank_test(const double *values, size_t first_count, size_t count, be_error *error)
{
    bool first_is_smaller = 2 * first_count <= count;
    size_t chosen = first_is_smaller ? first_count : count - first_count;
    ranked *items = calloc(count, sizeof *items);
    double p = NAN;
    if (items) {
        for (size_t i = 0; i < count; i++)
            items[i] = (ranked){values[i], (i < first_count) == first_is_smaller, 0};
        assign_ranks(items, count);
        size_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += items[i].chosen ? items[i].rank : 0;
        bool exact = 2 * pow((double)count * (double)chosen, 2) <= most_exact_work;
        p = (exact ? exact_p : normal_p)(items, count, chosen, sum);
    }
    if (isnan(p))
        be_set_error(error, BE_FAILED, "out of memory");
    free(items);
    return p;
}

double be_least_p_value(size_t first_count, size_t second_count)
{
    double orders = 1;
    for (size_t i = 1; i <= first_count; i++)
        orders = orders * (double)(second_count + i) / (double)i;
    return fmin(1, 2 / orders);
}
