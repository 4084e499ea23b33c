// Calls src/ranks under mpirun, for tests/test_ranks.py.
//   device CHOICE   prints each rank's device
//   talk ITEMS      sends that many words in every way, and checks them
#include "src/ranks/ranks.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_devices(const be_ranks *ranks, const char *choice)
{
    char names[ranks->count][BE_DEVICE_CHOICE_SIZE];
    be_device_for_rank(ranks, choice, names[ranks->rank], sizeof *names);
    be_exchange_shares(ranks, names, (size_t)ranks->count, sizeof *names);
    for (int rank = 0; ranks->rank == 0 && rank < ranks->count; rank++)
        puts(names[rank]);
}

static void fill(uint64_t *words, be_share share, uint64_t factor)
{
    for (size_t i = share.first; i < share.first + share.count; i++)
        words[i] = (i + 1) * factor;
}

static void check(const uint64_t *words, size_t count, uint64_t factor, be_error *error)
{
    for (size_t i = 0; i < count && error->status == BE_OK; i++)
        if (words[i] != (i + 1) * factor)
            be_set_error(error, BE_FAILED, "word %zu is wrong in step %d", i, (int)factor);
}

static void talk(const be_ranks *ranks, uint64_t *words, size_t count, be_error *error)
{
    fill(words, be_share_of(count, ranks->rank, ranks->count), 1);
    be_exchange_shares(ranks, words, count, sizeof *words);
    check(words, count, 1, error);

    if (ranks->rank == 0)
        fill(words, (be_share){0, count}, 2);
    be_broadcast(ranks, words, count * sizeof *words);
    check(words, count, 2, error);

    if (ranks->rank == 1) {
        fill(words, (be_share){0, count}, 3);
        be_send(ranks, 0, words, count * sizeof *words);
    } else if (ranks->rank == 0 && ranks->count > 1) {
        be_receive(ranks, 1, words, count * sizeof *words);
        check(words, count, 3, error);
    }

    for (int members = 1; members <= ranks->count; members++) {
        be_ranks group;
        if (!be_first_ranks(ranks, members, &group))
            continue;
        double last = ranks->rank;
        be_largest_over_ranks(&group, &last, 1);
        if (last != members - 1 || group.count != members || group.node_rank != ranks->rank)
            be_set_error(error, BE_FAILED, "the group of %d is wrong", members);
        be_free_group(&group);
    }
}

int main(int argc, char **argv)
{
    be_ranks ranks;
    be_error error = {0};
    if (argc != 3 || !be_join_ranks(&ranks, &error))
        return 2;
    if (strcmp(argv[1], "device") == 0) {
        print_devices(&ranks, argv[2]);
    } else {
        size_t count = strtoull(argv[2], NULL, 10);
        uint64_t *words = calloc(count + 1, sizeof *words);
        if (!words)
            return 2;
        talk(&ranks, words, count, &error);
        free(words);
        bool arrived = be_all_succeeded(&ranks, &error);
        if (ranks.rank == 0)
            puts(arrived ? "all arrived" : error.message);
    }
    be_leave_ranks(&ranks);
    return be_exit_status(&error);
}
