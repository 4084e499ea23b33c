// The simulated card, and its global memory.
#ifndef SRC_SIMULATOR_MEMORY_H
#define SRC_SIMULATOR_MEMORY_H

#include "src/simulator/address.h"
#include "src/simulator/module.h"

typedef struct sim_plane sim_plane;

// An allocation or a variable. One that was freed stays, so that a late access can be named.
typedef struct {
    unsigned char *bytes; // NULL once it is freed
    size_t size;
    uint16_t *initialised; // a bit for each byte; NULL if all are
    sim_plane **history;   // what the race check knows of this launch's accesses
    char *name;            // of a variable
    bool is_constant, is_from_kernel;
} sim_region;

struct be_sim {
    be_sim_card card;
    SIM_LIST(sim_region) regions; // one for each global window
    size_t next_to_reuse;
    size_t used_bytes, heap_bytes;
    be_sim_module *modules;
    uint64_t launches;
    SIM_LIST(be_sim_finding) findings;
};

// The region in whose window the address lies, or NULL.
static inline sim_region *region_at(const be_sim *sim, uint64_t address)
{
    size_t number = (size_t)window_of(address) - FIRST_GLOBAL_WINDOW;
    return number < sim->regions.count ? &sim->regions.at[number] : NULL;
}

// Zeroed memory, which costs nothing until it is touched.
void *be_sim_reserve(size_t bytes);
void be_sim_unreserve(void *memory, size_t bytes);

void be_sim_count_as_initialised(sim_region *region);
void be_sim_clear_findings(be_sim *sim);

#endif
