// A card's limits, from one of the files in profiles/, a user's file like them, or a lab 0 run.
#include "bench/break_even/bound.h"

#include "bench/results/json.h"
#include "src/support/embedded.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char folder[] = "profiles/", extension[] = ".json";

typedef struct {
    const char *path;
    const cJSON *root;
    be_error *error;
} profile_file;

// NaN when it is absent or wrong; the error keeps the first such figure.
static double figure(const profile_file *file, const char *key, bool required)
{
    const cJSON *item = cJSON_GetObjectItem(file->root, key);
    if (cJSON_IsNumber(item) && item->valuedouble > 0 && isfinite(item->valuedouble))
        return item->valuedouble;
    if (item && !cJSON_IsNull(item))
        be_set_error(file->error, BE_BAD_INPUT, "%s: \"%s\" must be a number above 0", file->path,
                     key);
    else if (required)
        be_set_error(file->error, BE_BAD_INPUT, "%s: the profile has no \"%s\"", file->path, key);
    return NAN;
}

// An optional figure that is whole once it is scaled, or 0.
static int count(const profile_file *file, const char *key, double scale)
{
    double value = figure(file, key, false) * scale;
    if (isnan(value))
        return 0;
    if (value < INT_MAX && fabs(value - round(value)) < 1e-6)
        return (int)round(value);
    be_set_error(file->error, BE_BAD_INPUT, "%s: \"%s\" cannot be %g", file->path, key,
                 value / scale);
    return 0;
}

static void words(const profile_file *file, const char *key, char *text, size_t size)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(file->root, key));
    if (!value || !*value)
        be_set_error(file->error, BE_BAD_INPUT, "%s: the profile needs \"%s\", as text", file->path,
                     key);
    be_format(text, size, "%s", value ? value : "");
    be_repair_utf8(text);
}

static void read_profile(const profile_file *file, be_profile *card)
{
    if (figure(file, "format_version", false) > 1)
        be_set_error(file->error, BE_BAD_INPUT,
                     "%s has a newer format_version than this program reads, which is 1",
                     file->path);
    words(file, "name", card->name, sizeof card->name);
    words(file, "source", card->source, sizeof card->source);
    card->limits.bandwidth = figure(file, "memory_gb_per_s", true) * 1e9;
    card->limits.flops[BE_F32] = figure(file, "f32_tflop_per_s", true) * 1e12;
    card->limits.flops[BE_F64] = figure(file, "f64_tflop_per_s", false) * 1e12;
    card->launch_latency = figure(file, "launch_latency_us", true) * 1e-6;
    card->upload_bandwidth = card->download_bandwidth = figure(file, "link_gb_per_s", true) * 1e9;
    card->cache_bytes = figure(file, "l2_mib", true) * 0x1p20;
    card->memory_bytes = figure(file, "memory_gib", true) * 0x1p30;
    card->capability = count(file, "compute_capability", 10);
    card->multiprocessors = count(file, "sms", 1);
    card->per_multiprocessor.threads = count(file, "threads_per_sm", 1);
    card->per_multiprocessor.blocks = count(file, "blocks_per_sm", 1);
    card->per_multiprocessor.shared_bytes = count(file, "shared_kib_per_sm", 1024);
    card->per_multiprocessor.registers = count(file, "registers_per_sm", 1);
}

static bool take_ceilings(const char *path, const be_context *run, be_profile *card,
                          be_error *error)
{
    const be_ceilings *ceilings = &run->ceilings;
    if (strcmp(run->lab, "lab0") != 0)
        return be_fail(error, BE_BAD_INPUT, "%s is a run of '%s', not of lab0", path,
                       be_show_typed(run->lab).text);
    if (!run->device.present)
        return be_fail(error, BE_BAD_INPUT, "%s was run without a device, so it has no GPU", path);
    if (!run->device.is_gpu)
        return be_fail(error, BE_BAD_INPUT, "%s was run on '%s', which is not a GPU", path,
                       be_show_typed(run->device.name).text);
    if (!(ceilings->device.bandwidth > 0 && ceilings->device.flops[BE_F32] > 0 &&
          ceilings->launch_latency > 0 && ceilings->upload_bandwidth > 0 &&
          ceilings->download_bandwidth > 0))
        return be_fail(error, BE_BAD_INPUT, "%s lacks some of the GPU's ceilings: run all of lab0",
                       path);
    *card = (be_profile){
        .limits = ceilings->device,
        .launch_latency = ceilings->launch_latency,
        .upload_bandwidth = ceilings->upload_bandwidth,
        .download_bandwidth = ceilings->download_bandwidth,
        .cache_bytes = (double)run->device.cache_bytes,
        .memory_bytes = run->device.memory_bytes ? (double)run->device.memory_bytes : INFINITY,
        .multiprocessors = run->device.multiprocessors,
    };
    be_format(card->name, sizeof card->name, "%s", run->device.name);
    be_format(card->source, sizeof card->source, "Ceilings that lab 0 measured%s, saved in %s.",
              ceilings->brief ? " briefly" : "", path);
    return true;
}

static void read_run(const char *path, const char *text, be_profile *card, be_error *error)
{
    be_results run = {0};
    if (be_parse_results(path, text, &run, error))
        take_ceilings(path, &run.context, card, error);
    be_results_free(&run);
}

static bool parse(const char *path, const char *text, be_profile *profile, be_error *error)
{
    be_error fault = {0};
    be_profile card = {0};
    cJSON *root = be_parse_json(path, text, &fault);
    if (cJSON_HasObjectItem(root, "context") || cJSON_HasObjectItem(root, "benchmarks"))
        read_run(path, text, &card, &fault);
    else if (cJSON_IsObject(root))
        read_profile(&(profile_file){path, root, &fault}, &card);
    else
        be_set_error(&fault, BE_BAD_INPUT, "%s is neither a profile nor a run of lab0", path);
    cJSON_Delete(root);
    if (fault.status != BE_OK)
        return be_fail(error, fault.status, "%s", fault.message);
    *profile = card;
    return true;
}

bool be_load_profile(const char *name, be_profile *profile, be_error *error)
{
    char cards[512] = "";
    for (const be_embedded_file *file = be_embedded_files; file->path; file++) {
        const char *end = strrchr(file->path, '.');
        if (strncmp(file->path, folder, strlen(folder)) != 0 || !end || strcmp(end, extension) != 0)
            continue;
        const char *card = file->path + strlen(folder);
        size_t length = (size_t)(end - card), used = strlen(cards);
        if (strlen(name) == length && strncasecmp(name, card, length) == 0)
            return parse(file->path, file->text, profile, error);
        be_format(cards + used, sizeof cards - used, "%.*s, ", (int)length, card);
    }
    if (!strpbrk(name, "/.") && access(name, F_OK) != 0)
        return be_fail(error, BE_BAD_INPUT,
                       "unknown card '%s': choose %sor the file of a profile or of a lab0 run",
                       be_show_typed(name).text, cards);
    char *text = be_read_json_text(name, error);
    bool loaded = text && parse(name, text, profile, error);
    free(text);
    return loaded;
}
