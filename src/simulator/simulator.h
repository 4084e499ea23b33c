// A simulated GPU. It runs PTX a warp at a time, and can check and count what the code does.
//
// It knows no lab, file format or compiler, and prints nothing. One thread uses it at a time.
#ifndef SRC_SIMULATOR_SIMULATOR_H
#define SRC_SIMULATOR_SIMULATOR_H

#include "src/simulator/counts.h"

#include <breakeven/error.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct be_sim be_sim;
typedef struct be_sim_module be_sim_module;
typedef struct be_sim_kernel be_sim_kernel;

// The limits that differ from card to card.
typedef struct {
    int multiprocessors, threads_per_sm, blocks_per_sm;
    size_t shared_per_sm, shared_per_block, memory_bytes;
} be_sim_card;

be_sim *be_sim_open(const be_sim_card *card, be_error *error);
void be_sim_close(be_sim *sim); // frees its memory and modules too

// Memory. An address is no host pointer, and 0 means failure. New memory counts as uninitialised
// until a kernel or one of these functions writes it.

uint64_t be_sim_allocate(be_sim *sim, size_t bytes, be_error *error);
bool be_sim_release(be_sim *sim, uint64_t address, be_error *error);
size_t be_sim_free_bytes(const be_sim *sim);
bool be_sim_write(be_sim *sim, uint64_t to, const void *from, size_t bytes, be_error *error);
bool be_sim_read(be_sim *sim, void *to, uint64_t from, size_t bytes, be_error *error);
bool be_sim_copy(be_sim *sim, uint64_t to, uint64_t from, size_t bytes, be_error *error);
bool be_sim_fill(be_sim *sim, uint64_t to, unsigned char value, size_t bytes, be_error *error);
// Where the host keeps these bytes, or NULL unless one allocation holds them all. What is written
// through the pointer does not count as initialised.
void *be_sim_bytes(be_sim *sim, uint64_t address, size_t bytes, be_error *error);

// Code.

// `is_library` says which source files are not the user's, so that reports pass over their lines.
// It may be NULL.
be_sim_module *be_sim_load(be_sim *sim, const char *ptx, bool (*is_library)(const char *path),
                           be_error *error);
void be_sim_unload(be_sim *sim, be_sim_module *module);
// A kernel lives as long as its module.
const be_sim_kernel *be_sim_find_kernel(const be_sim_module *module, const char *name,
                                        be_error *error);
// The address and size of a __device__ or __constant__ variable, or 0.
uint64_t be_sim_find_variable(const be_sim_module *module, const char *name, size_t *bytes,
                              be_error *error);

typedef struct {
    int parameters;
    const size_t *parameter_bytes;
    size_t shared_bytes, local_bytes; // of a block, without the dynamic part; of a thread
    size_t most_threads;              // in a block
} be_sim_kernel_info;

be_sim_kernel_info be_sim_describe_kernel(const be_sim_kernel *kernel);
// How many such blocks one SM holds at once. PTX does not say how many registers a thread gets,
// so they set no limit here.
int be_sim_blocks_per_sm(const be_sim *sim, const be_sim_kernel *kernel, size_t threads,
                         size_t dynamic_shared_bytes);

// Launches.

typedef struct {
    const void *value; // as many bytes as the parameter has
    // For reports on the array that a pointer leads to. They may be NULL and 0.
    const char *name;
    size_t element_bytes;
} be_sim_argument;

#define BE_SIM_USUAL_STEP_LIMIT (UINT64_C(1) << 30)

typedef struct {
    uint32_t grid[3], block[3];
    size_t shared_bytes;              // the dynamic part
    const be_sim_argument *arguments; // one for each parameter
    bool is_cooperative;              // the blocks may wait for each other with grid.sync()

    bool checks;           // look for races, uninitialised values and faulty synchronization
    be_sim_counts *counts; // added to; NULL counts nothing
    uint64_t seed;         // 0 runs blocks and warps in order; any other number shuffles them
    uint64_t step_limit;   // the most steps with no block ending; 0 for the usual
    int host_threads;      // that a launch without checks may use; 0 means 1

    // Receives the text of each printf, which is lost if this is NULL.
    void (*print)(void *listener, const char *text);
    void *listener;
} be_sim_launch;

// Runs a launch to its end. One that the card would refuse fails with BE_BAD_INPUT. One with
// findings fails with BE_FAILED, and the message lists them. With or without checks, an access
// that a GPU could not make, a failed assert and a hang are findings.
bool be_sim_run(be_sim *sim, const be_sim_kernel *kernel, const be_sim_launch *launch,
                be_error *error);

// Findings.

typedef enum {
    BE_SIM_RACE,
    BE_SIM_OUT_OF_BOUNDS, // freed and host memory too
    BE_SIM_UNINITIALISED,
    BE_SIM_MISALIGNED,
    BE_SIM_BARRIER, // wrong warp masks too
    BE_SIM_ASSERT,
    BE_SIM_HANG,
    BE_SIM_API,
} be_sim_finding_kind;

typedef struct {
    be_sim_finding_kind kind;
    bool is_warning;   // it does not fail the launch
    char *message;     // what happened, to whom and probably why, without "file:line" in front
    be_sim_line where; // the user's line that showed the fault
    be_sim_line other; // the other party's line, if there is one
} be_sim_finding;

// "race", "out_of_bounds" and so on, as JSON names them.
const char *be_sim_kind_name(be_sim_finding_kind kind);
// Those of the last launch, warnings included, with one of a kind for each pair of lines. They
// last until the next launch, or until the kernel's module is unloaded.
const be_sim_finding *be_sim_findings(const be_sim *sim, size_t *count);

#endif
