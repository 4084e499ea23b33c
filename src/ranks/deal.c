#include "src/ranks/deal.h"

#include <stdlib.h>

enum { UNITS_BETWEEN_ANSWERS = 4 };

// Half of a fair share of what is left: a rank at half speed still ends it in time.
static size_t batch_size(const be_deal *deal, size_t left)
{
    if (deal->ranks->count == 1)
        return left;
    size_t units = left / (2 * (size_t)deal->ranks->count) / deal->unit;
    size_t size = (units > 0 ? units : 1) * deal->unit;
    return size < left ? size : left;
}

static bool list_batches(be_deal *deal, size_t total)
{
    for (size_t left = total; left > 0; left -= batch_size(deal, left))
        deal->batch_count++;
    deal->batches = calloc(deal->batch_count + 1, sizeof *deal->batches);
    deal->owners = calloc(deal->batch_count + 1, sizeof *deal->owners);
    if (!deal->batches || !deal->owners)
        return false;
    for (size_t i = 0, first = 0; i < deal->batch_count; first += deal->batches[i++].count)
        deal->batches[i] = (be_share){first, batch_size(deal, total - first)};
    return true;
}

static void free_deal(be_deal *deal)
{
    free(deal->batches);
    free(deal->owners);
    *deal = (be_deal){0};
}

bool be_begin_deal(be_deal *deal, const be_ranks *ranks, size_t total, size_t unit, be_error *error)
{
    double agreed_unit = unit > 0 ? (double)unit : 1;
    be_largest_over_ranks(ranks, &agreed_unit, 1);
    *deal = (be_deal){.ranks = ranks, .unit = (size_t)agreed_unit};
    if (!list_batches(deal, total))
        be_set_error(error, BE_FAILED, "out of memory");
    if (!be_all_succeeded(ranks, error)) {
        free_deal(deal);
        return false;
    }
    if (ranks->count > 1) // rank r starts on batch r without asking
        be_set_counter(ranks, (size_t)ranks->count);
    return true;
}

static bool take_batch(be_deal *deal)
{
    const be_ranks *ranks = deal->ranks;
    if (deal->has_begun && ranks->count == 1)
        return false;
    size_t place = deal->has_begun ? be_take_number(ranks) : (size_t)ranks->rank;
    deal->has_begun = true;
    if (place >= deal->batch_count)
        return false;
    deal->owners[place] = ranks->rank;
    deal->in_hand = deal->batches[place];
    return true;
}

bool be_next_batch(be_deal *deal, be_share *batch)
{
    if (deal->in_hand.count == 0 && !take_batch(deal))
        return false;
    *batch = deal->in_hand;
    // A rank that the others may be waiting for works in short slices.
    size_t slice = UNITS_BETWEEN_ANSWERS * deal->unit;
    if (be_serve_counter(deal->ranks) && batch->count > slice)
        batch->count = slice;
    deal->in_hand.first += batch->count;
    deal->in_hand.count -= batch->count;
    return true;
}

void be_merge_deal(be_deal *deal, void *items, size_t item_size)
{
    be_largest_over_ranks(deal->ranks, deal->owners, deal->batch_count);
    for (size_t i = 0; i < deal->batch_count; i++)
        be_broadcast_from(deal->ranks, (int)deal->owners[i],
                          (char *)items + deal->batches[i].first * item_size,
                          deal->batches[i].count * item_size);
    free_deal(deal);
}
