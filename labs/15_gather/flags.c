// The flags that choose the system.
#include "labs/15_gather/gather.h"

static double density = 1;
static int pattern = GATHER_RANDOM;

const be_flag gather_flags[] = {
    {"--density", "SHARE", "the share of R's entries that are not zero (default 1)", be_read_share,
     &density},
    {"--indices", "random|local", "gather from anywhere in u, or from near the entry's column",
     be_read_choice, &pattern},
    {0},
};

gather_system gather_chosen_system(size_t n, uint64_t seed)
{
    return (gather_system){
        .n = n, .density = density, .pattern = (gather_pattern)pattern, .seed = seed};
}
