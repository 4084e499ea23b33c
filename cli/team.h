// The ranks that share one command's runs. Rank 0 reads the input, writes the files and prints.
//
// A rank with an error just returns, and the others learn of it at their next all_is_well(). So
// every other call that involves all ranks must follow that one, with nothing between that can
// fail.
#ifndef CLI_TEAM_H
#define CLI_TEAM_H

#include "src/ranks/ranks.h"

typedef struct {
    be_ranks ranks;
    int threads; // this rank's share of the cores; 0 when it works alone
    bool has_failed;
} team;

// Runs `work` as one of a launcher's ranks, or else alone. Prints its error, and gives the status.
int run_as_team(int argc, char **argv, void (*work)(team *, int argc, char **argv, be_error *));

static inline bool leads(const team *us)
{
    return us->ranks.rank == 0;
}

// Waits for every rank. False, with the error of the first, if any has one.
bool all_is_well(team *us, be_error *error);

// Whether this is true on any rank.
bool on_any_rank(const team *us, bool is_true);

// Gives the other ranks a copy of rank 0's memory, for them to free. Its size may be 0.
bool share_input(team *us, void **bytes, size_t *size, be_error *error);

#endif
