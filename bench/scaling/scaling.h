// Stages that are spread over MPI ranks, and the run that measures how they scale.
//
// Every rank has whole arrays, works on its own share of them, and exchanges. Outside a scaling
// run a stage is alone: its share is everything, and an exchange does nothing.
#ifndef BENCH_SCALING_SCALING_H
#define BENCH_SCALING_SCALING_H

#include "bench/lab.h"
#include "src/ranks/deal.h"
#include "src/ranks/ranks.h"

// The ranks that call a stage together, as one of them sees it.
typedef struct be_team {
    be_ranks ranks;
    double exchange_seconds; // waiting for the others included
    be_error error;
} be_team;

be_share be_own_share(const be_data *data, size_t total);
// be_exchange_shares(), on the communication clock.
void be_exchange(const be_data *data, void *items, size_t total, size_t item_size);
// be_begin_deal(), be_next_batch() and be_merge_deal(), on the communication clock.
bool be_deal_to_team(const be_data *data, be_deal *deal, size_t total, size_t unit);
bool be_take_batch(const be_data *data, be_deal *deal, be_share *batch);
void be_merge_batches(const be_data *data, be_deal *deal, void *items, size_t item_size);
// Ends the job once the call is over. Until then go on exchanging, or the others wait for ever.
void be_fail_rank(const be_data *data, const be_error *error);
// Whether every rank of the team on this node can allocate so much. If not, it is BE_UNSUPPORTED.
bool be_ranks_have_room(const be_data *data, double bytes, be_error *error);

// For be_lab.run_over_ranks.
int be_run_scaling(const be_lab *lab, int argc, char **argv, FILE *out, FILE *err);

#endif
