// What the plug-in, which is C++, hands to the library: a file of be_launch_counts.
#ifndef SRC_EXPLAIN_RECORD_H
#define SRC_EXPLAIN_RECORD_H

#include <stdint.h>

#define BE_COUNTS_VARIABLE "BREAKEVEN_COUNTS" // names the file

enum { BE_WARP = 32, BE_SECTOR_BYTES = 32, BE_BANKS = 32, BE_BANK_BYTES = 4 };

typedef struct {
    uint64_t launches, blocks, warps;

    // Loads and stores in global memory. Atomics and constants are not among them.
    uint64_t requests;
    uint64_t sectors;       // the different 32-byte sectors of each request, added up
    uint64_t least_sectors; // the same, had each request's bytes been packed and aligned

    // Loads and stores in shared memory. A bank serves one word in each pass.
    uint64_t shared_requests;
    uint64_t passes;
    uint64_t least_passes; // without conflicts; so the bank conflicts are passes - least_passes

    // A step is one instruction of the unoptimised kernel, issued to a warp.
    uint64_t steps;
    uint64_t active_lanes; // added up over the steps: 32 * steps, if no lane is ever idle

    uint64_t global_atomics, shared_atomics; // one for each thread that makes one
    uint64_t barriers;                       // one for each block that passes one

    uint64_t thread_accesses; // the most global loads and stores of any one thread, as written
} be_counts;

typedef struct {
    uint32_t size;        // of this struct, which tells a plug-in from another version
    uint32_t is_complete; // 0 if a block ran too long for its history to be kept
    char kernel[128];
    be_counts counts;
} be_launch_counts;

#endif
