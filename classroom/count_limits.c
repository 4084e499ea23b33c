#include "classroom/count_limits.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

static double bank_conflicts(const be_counts *counts)
{
    return (double)(counts->passes - counts->least_passes);
}

// A ratio has a function. A total, over all the launches of all the cases, is a field.
typedef struct {
    const char *name, *meaning;
    double (*derive)(const be_counts *counts);
    size_t field;
} count;

#define TOTAL(name, meaning)                                                                       \
    {                                                                                              \
#name, meaning, NULL, offsetof(be_counts, name)                                            \
    }

static const count known[] = {
    {"sectors_per_request", "32-byte sectors for each request of a warp", be_sectors_per_request,
     0},
    {"sector_excess", "sectors moved over the fewest possible", be_sector_excess, 0},
    {"conflict_ways", "passes through shared memory over the fewest possible", be_conflict_ways, 0},
    {"bank_conflicts", "bank conflicts in shared memory", bank_conflicts, 0},
    {"idle_share", "share of a warp's lanes that are idle", be_idle_share, 0},
    TOTAL(requests, "requests to global memory"),
    TOTAL(sectors, "32-byte sectors of global memory moved"),
    TOTAL(thread_accesses, "global loads and stores of the busiest thread"),
    TOTAL(shared_requests, "requests to shared memory"),
    TOTAL(steps, "instructions issued to warps"),
    TOTAL(global_atomics, "atomics on global memory"),
    TOTAL(shared_atomics, "atomics on shared memory"),
    TOTAL(barriers, "barriers passed by blocks"),
    TOTAL(blocks, "blocks launched"),
    TOTAL(warps, "warps launched"),
    TOTAL(launches, "launches"),
};

static const count *find_count(const char *name)
{
    for (size_t i = 0; i < BE_LENGTH(known); i++)
        if (strcmp(known[i].name, name) == 0)
            return &known[i];
    return NULL;
}

bool be_is_count(const char *name)
{
    return find_count(name) != NULL;
}

static double value_of(const count *which, const be_counts *counts)
{
    if (which->derive) {
        double ratio = which->derive(counts);
        return isnan(ratio) ? 0 : ratio; // a kernel with no shared memory has no conflicts
    }
    uint64_t total;
    memcpy(&total, (const char *)counts + which->field, sizeof total);
    return (double)total;
}

// The checker inlines atomicAdd, so the instructions of its loop cannot be told from the kernel's.
static bool counts_retries(const count *which, const be_counts *counts)
{
    return counts->global_atomics + counts->shared_atomics > 0 &&
           (strcmp(which->name, "steps") == 0 || strcmp(which->name, "idle_share") == 0);
}

bool be_check_limits(const be_exercise *exercise, const be_counts *counts, be_text *report)
{
    bool all_kept = true;
    for (int i = 0; i < exercise->limit_count; i++) {
        const be_limit *limit = &exercise->limits[i];
        const count *which = find_count(limit->count);
        double value = value_of(which, counts);
        bool kept = value <= limit->most;
        be_text_print(report, "%s%-6s %s: %.*f (the limit is %.10g)\n", i ? "" : "\n",
                      kept ? "within" : "OVER", which->meaning, value == floor(value) ? 0 : 3,
                      value, limit->most);
        if (!kept && counts_retries(which, counts))
            be_text_print(report, "       Here an atomicAdd on floats is a loop, and its retries "
                                  "count towards this.\n");
        all_kept = all_kept && kept;
    }
    return all_kept;
}
