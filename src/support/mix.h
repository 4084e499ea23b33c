// SplitMix64, for made-up inputs. Hashing a counter, rather than stepping a generator, gives the
// same numbers on any number of threads.
#ifndef SRC_SUPPORT_MIX_H
#define SRC_SUPPORT_MIX_H

#include <stdint.h>

#define BE_MIX_STEP 0x9E3779B97F4A7C15U // between one counter and the next

static inline uint64_t be_mix_bits(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

#endif
