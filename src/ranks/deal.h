// Items dealt in batches to whichever rank is free, so that a faster rank does more of them.
#ifndef SRC_RANKS_DEAL_H
#define SRC_RANKS_DEAL_H

#include "src/ranks/ranks.h"

// Every rank works out the same list of batches, so the counter need only give a place in it.
typedef struct {
    const be_ranks *ranks;
    size_t unit, batch_count;
    be_share *batches;
    double *owners; // of each batch; until the merge, a rank knows only its own
    bool has_begun;
    be_share in_hand;
} be_deal;

// Batches shrink towards the end, in whole multiples of `unit`. A rank alone has one batch. If it
// fails, it does so on all ranks, and there is nothing to merge.
bool be_begin_deal(be_deal *deal, const be_ranks *ranks, size_t total, size_t unit,
                   be_error *error);
// Each rank calls it at its own pace, until it is false or the rank gives up.
bool be_next_batch(be_deal *deal, be_share *batch);
// Each rank has filled its batches of the items, and receives the others. It ends the deal.
void be_merge_deal(be_deal *deal, void *items, size_t item_size);

#endif
