// Every doubt is settled in the card's favour, so that "never" can be trusted.
#include "bench/break_even/bound.h"

#include "src/support/units.h"

#include <math.h>

// At best a cacheful of the data is still in L2 from the call before, and costs nothing to move.
static double bytes_from_memory(const be_profile *card, const be_row *like)
{
    // A call that moves fewer bytes than its arrays hold needs only that many to be cached.
    double touched = fmin(like->working_set, like->bytes);
    return touched > card->cache_bytes ? like->bytes * (1 - card->cache_bytes / touched) : 0;
}

static bool can_bound(const be_profile *card, const be_row *like, bool with_copies, be_error *why)
{
    bool is_real = like->dtype == BE_F32 || like->dtype == BE_F64;
    if (!(like->bytes >= 0 && like->flops >= 0 && like->bytes + like->flops > 0))
        return be_fail(why, BE_UNSUPPORTED, "the bytes and flops of %s are not known",
                       like->operation);
    if (like->flops > 0 && !(is_real && card->limits.flops[like->dtype] > 0))
        return be_fail(why, BE_UNSUPPORTED, "the speed of the %s in this dtype is not known",
                       card->name);
    if (like->working_set > card->memory_bytes)
        return be_fail(why, BE_UNSUPPORTED, "%s of arrays do not fit in the %s of the %s",
                       be_show_bytes(like->working_set).text,
                       be_show_bytes(card->memory_bytes).text, card->name);
    if (with_copies && !(like->bytes_in >= 0 && like->bytes_out >= 0))
        return be_fail(why, BE_UNSUPPORTED, "the bytes that %s copies are not known",
                       like->operation);
    return true;
}

double be_bound_time(const be_profile *card, const be_row *like, bool with_copies, be_error *why)
{
    if (!can_bound(card, like, with_copies, why))
        return NAN;
    double moving = bytes_from_memory(card, like) / card->limits.bandwidth;
    double computing = like->flops > 0 ? like->flops / card->limits.flops[like->dtype] : 0;
    double time = card->launch_latency + fmax(moving, computing);
    if (!with_copies)
        return time;
    return like->bytes_in / card->upload_bandwidth + time +
           like->bytes_out / card->download_bandwidth;
}
