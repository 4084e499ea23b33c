// From a card's name and the environment to a simulated device.
#include "src/device/profile.h"
#include "src/device/sim/context.h"
#include "src/simulator/compiler.h"
#include "src/support/flags.h"
#include "src/support/host.h"
#include "src/support/sizes.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// CUDA's limits that are the same on every card. A block gets more shared memory only by asking.
enum {
    MOST_THREADS = 1024,
    MOST_THREADS_IN_Z = 64,
    MOST_BLOCKS_IN_Y_OR_Z = 65535,
    MOST_SHARED_BYTES = 48 << 10,
    ALLOCATION_ALIGNMENT = 256,
};

static bool read_environment(be_sim_context *gpu, be_error *error)
{
    size_t steps = 0;
    int checks = 1;
    const be_flag variables[] = {
        {"BREAKEVEN_SIM_SEED", .read = be_read_seed, .target = &gpu->seed},
        {"BREAKEVEN_SIM_STEPS", .read = be_read_size, .target = &steps},
        {"BREAKEVEN_SIM_CHECKS", "no|yes", .read = be_read_choice, .target = &checks},
    };
    for (size_t i = 0; i < BE_LENGTH(variables); i++) {
        const char *text = getenv(variables[i].name);
        if (text && *text && !variables[i].read(&variables[i], text, error))
            return false;
    }
    gpu->step_limit = steps;
    gpu->checks = checks;
    return true;
}

// --against needs none of these, so a profile may leave them out.
static bool check_profile(const char *name, const be_profile *card, be_error *error)
{
    const struct {
        const char *key;
        int value, least;
    } needed[] = {
        {"compute_capability", card->capability, 1},
        {"sms", card->multiprocessors, 1},
        {"threads_per_sm", card->per_multiprocessor.threads, BE_SIM_WARP},
        {"blocks_per_sm", card->per_multiprocessor.blocks, 1},
        {"shared_kib_per_sm", card->per_multiprocessor.shared_bytes, 1},
    };
    for (size_t i = 0; i < BE_LENGTH(needed); i++) {
        if (needed[i].value == 0)
            return be_fail(error, BE_BAD_INPUT,
                           "%s: the profile has no \"%s\", which the simulator needs", name,
                           needed[i].key);
        if (needed[i].value < needed[i].least)
            return be_fail(error, BE_BAD_INPUT, "%s: \"%s\" must be at least %d", name,
                           needed[i].key, needed[i].least);
    }
    return true;
}

// A profile can state more than a size_t holds.
static size_t whole_bytes(double bytes)
{
    return (size_t)fmin(bytes, 0x1p62);
}

static be_sim_card limits_of(const be_profile *card)
{
    size_t shared = (size_t)card->per_multiprocessor.shared_bytes;
    return (be_sim_card){.multiprocessors = card->multiprocessors,
                         .threads_per_sm = card->per_multiprocessor.threads,
                         .blocks_per_sm = card->per_multiprocessor.blocks,
                         .shared_per_sm = shared,
                         .shared_per_block = be_smaller(shared, MOST_SHARED_BYTES),
                         .memory_bytes = whole_bytes(card->memory_bytes)};
}

static be_device_info describe(const be_sim_context *gpu, const be_profile *card)
{
    size_t block = be_smaller(MOST_THREADS, (size_t)gpu->limits.threads_per_sm);
    be_device_info info = {
        .backend = be_sim_backend.name,
        .is_gpu = true,
        .is_simulated = true,
        .has_f64 = true,
        .shares_host_memory = true,
        .checks_accesses = true,
        .capability = card->capability,
        .multiprocessors = card->multiprocessors,
        .warp = BE_SIM_WARP,
        .threads_per_multiprocessor = gpu->limits.threads_per_sm,
        .max_block = block,
        .max_threads = {block, block, MOST_THREADS_IN_Z},
        .max_blocks = {INT32_MAX, MOST_BLOCKS_IN_Y_OR_Z, MOST_BLOCKS_IN_Y_OR_Z},
        .shared_bytes = gpu->limits.shared_per_block,
        .cache_bytes = whole_bytes(card->cache_bytes),
        .memory_bytes = gpu->limits.memory_bytes,
        .max_buffer_bytes = gpu->limits.memory_bytes,
        .view_alignment = ALLOCATION_ALIGNMENT,
    };
    be_format(info.name, sizeof info.name, "simulated %s", card->name);
    be_format(info.driver, sizeof info.driver, "simulator, %s", gpu->compiler);
    return info;
}

static bool start(be_sim_context *gpu, const char *name, be_device_info *info, be_error *error)
{
    be_profile card;
    if (!be_read_profile(name, NULL, &card, error) || !check_profile(name, &card, error) ||
        !read_environment(gpu, error))
        return false;
    be_error why = {0};
    gpu->compiler = be_sim_compiler_name(&why);
    if (!gpu->compiler)
        return be_fail(error, why.status, "device sim is not available: %s", why.message);
    gpu->card = strdup(card.built_in[0] ? card.built_in : name);
    if (!gpu->card)
        return be_fail(error, BE_FAILED, "out of memory for a simulated device");
    gpu->limits = limits_of(&card);
    gpu->capability = card.capability;
    gpu->host_threads = be_describe_host().threads;
    *info = describe(gpu, &card);
    gpu->sim = be_sim_open(&gpu->limits, error);
    return gpu->sim != NULL;
}

be_device *be_open_simulator(const char *card, be_error *error)
{
    be_sim_context *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        be_set_error(error, BE_FAILED, "out of memory for a simulated device");
        return NULL;
    }
    be_device_info info;
    if (start(gpu, card ? card : "t4", &info, error))
        return be_device_from_context(&be_sim_backend, gpu, &info, error);
    be_sim_backend.close(gpu);
    return NULL;
}
