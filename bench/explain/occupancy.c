// An SM hands out its threads, registers and shared memory in fixed lumps, so each is rounded up
// before it is divided.
#include "bench/explain/occupancy.h"

#include "src/support/error.h"

enum {
    WARP = 32,
    MOST_BLOCK_THREADS = 1024,
    MOST_THREAD_REGISTERS = 255,
    MOST_BLOCK_SHARED = 48 * 1024, // more must be dynamic, and asked for
    REGISTER_LUMP = 256,           // for a warp: 8 for each thread
};

static int round_up(int count, int lump)
{
    return (count + lump - 1) / lump * lump;
}

// The registers are split among the SM's warp schedulers, and a warp's must all come from one.
static int warps_with_registers(const be_profile *card, int registers, int schedulers)
{
    int for_a_warp = round_up(registers * WARP, REGISTER_LUMP);
    return card->per_multiprocessor.registers / schedulers / for_a_warp * schedulers;
}

static int blocks_by_registers(const be_profile *card, int registers, int block_warps)
{
    if (registers == 0)
        return BE_ANY_NUMBER;
    // The P100 alone has two schedulers, yet it refuses a block that would not fit on four.
    if (registers > MOST_THREAD_REGISTERS || warps_with_registers(card, registers, 4) < block_warps)
        return 0;
    return warps_with_registers(card, registers, card->capability == 60 ? 2 : 4) / block_warps;
}

static int blocks_by_shared(const be_profile *card, int bytes)
{
    if (bytes > MOST_BLOCK_SHARED)
        return 0;
    // From capability 8.0 the lumps are finer, and the driver takes 1 KiB of each block's share.
    int taken = card->capability >= 80 ? round_up(bytes + 1024, 128) : round_up(bytes, 256);
    return taken ? card->per_multiprocessor.shared_bytes / taken : BE_ANY_NUMBER;
}

bool be_has_sm_limits(const be_profile *card, be_error *error)
{
    if (card->capability > 0 && card->per_multiprocessor.threads >= WARP &&
        card->per_multiprocessor.blocks > 0 && card->per_multiprocessor.registers > 0 &&
        card->per_multiprocessor.shared_bytes > 0)
        return true;
    return be_fail(error, BE_BAD_INPUT,
                   "the profile of %s lacks the limits of an SM: name a card such as t4, or give "
                   "compute_capability and the four _per_sm fields",
                   card->name);
}

be_occupancy be_calculate_occupancy(const be_profile *card, be_resources kernel, int block)
{
    int block_warps = round_up(block, WARP) / WARP;
    int most_warps = card->per_multiprocessor.threads / WARP;
    be_occupancy fit = {
        .allowed[BE_BY_THREADS] = block > MOST_BLOCK_THREADS ? 0 : most_warps / block_warps,
        .allowed[BE_BY_BLOCKS] = card->per_multiprocessor.blocks,
        .allowed[BE_BY_REGISTERS] = blocks_by_registers(card, kernel.registers, block_warps),
        .allowed[BE_BY_SHARED] = blocks_by_shared(card, kernel.shared_bytes),
        .blocks = BE_ANY_NUMBER,
    };
    for (int limit = 0; limit < BE_SM_LIMITS; limit++)
        if (fit.allowed[limit] < fit.blocks)
            fit.blocks = fit.allowed[limit];
    fit.warps = fit.blocks * block_warps;
    fit.share = (double)fit.warps / most_warps;
    return fit;
}
