// For tests of the simulator. A function here fails the test, with the message, if it cannot work.
#ifndef TESTS_SUPPORT_SIMULATION_H
#define TESTS_SUPPORT_SIMULATION_H

#include "src/simulator/simulator.h"

// The limits of a T4.
#define TEST_CARD                                                                                  \
    (&(const be_sim_card){.multiprocessors = 40,                                                   \
                          .threads_per_sm = 1024,                                                  \
                          .blocks_per_sm = 16,                                                     \
                          .shared_per_sm = 64 << 10,                                               \
                          .shared_per_block = 48 << 10,                                            \
                          .memory_bytes = (size_t)16 << 30})

be_sim *open_simulator(void);

be_sim_module *load_ptx(be_sim *sim, const char *ptx);
// Compiles the text as "test.cu", for sm_75. Skips the test if there is no clang.
be_sim_module *load_cuda(be_sim *sim, const char *text, bool is_optimised);
const be_sim_kernel *kernel_named(const be_sim_module *module, const char *name);

// New device memory with a copy of the bytes, or uninitialised if `from` is NULL.
uint64_t upload(be_sim *sim, const void *from, size_t bytes);
void download(be_sim *sim, void *to, uint64_t from, size_t bytes);

// With checks on, as in: launch_of(2, 64, (be_sim_argument[]){{.value = &y}, {.value = &n}}).
be_sim_launch launch_of(uint32_t blocks, uint32_t threads, const be_sim_argument *arguments);
// A finding fails the test, and so does a warning.
void run_cleanly(be_sim *sim, const be_sim_kernel *kernel, const be_sim_launch *launch);

#endif
