#include "src/explain/counts.h"

#include "src/support/installation.h"
#include "src/support/process.h"
#include "src/support/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLUGIN "breakeven-counts.so"
#define REMEDY "sudo apt-get install oclgrind liboclgrind-dev, then %s"

static bool find_plugin(char path[BE_MAX_PATH], be_error *why)
{
    const char *named = getenv("BREAKEVEN_PLUGIN");
    if (named && *named)
        return (realpath(named, path) && access(path, R_OK) == 0) ||
               be_fail(why, BE_UNSUPPORTED, "BREAKEVEN_PLUGIN names %s, which cannot be read",
                       named);
    return be_find_companion(PLUGIN, path) ||
           be_fail(why, BE_UNSUPPORTED, "the counting plug-in, " PLUGIN ", is not built: " REMEDY,
                   be_rebuild_advice());
}

bool be_find_counter(be_counter *counter, const char *counts_path, be_error *why)
{
    char plugin[BE_MAX_PATH];
    if (!be_find_program("oclgrind", counter->oclgrind))
        return be_is_installed() && be_find_companion(PLUGIN, plugin)
                   ? be_fail(why, BE_UNSUPPORTED,
                             "Oclgrind is not installed: sudo apt-get install oclgrind")
                   : be_fail(why, BE_UNSUPPORTED, "Oclgrind is not installed: " REMEDY,
                             be_rebuild_advice());
    if (!find_plugin(plugin, why))
        return false;
    if (strchr(plugin, ':')) // which separates the plug-ins in its list
        return be_fail(why, BE_UNSUPPORTED, "Oclgrind cannot load a path with a colon: %s", plugin);
    be_format(counter->settings[0], sizeof counter->settings[0], "OCLGRIND_PLUGINS=%s", plugin);
    be_format(counter->settings[1], sizeof counter->settings[1], BE_COUNTS_VARIABLE "=%s",
              counts_path);
    return true;
}

static void add_counts(be_counts *sum, const be_counts *more)
{
    sum->launches += more->launches;
    sum->blocks += more->blocks;
    sum->warps += more->warps;
    sum->requests += more->requests;
    sum->sectors += more->sectors;
    sum->least_sectors += more->least_sectors;
    sum->shared_requests += more->shared_requests;
    sum->passes += more->passes;
    sum->least_passes += more->least_passes;
    sum->steps += more->steps;
    sum->active_lanes += more->active_lanes;
    sum->global_atomics += more->global_atomics;
    sum->shared_atomics += more->shared_atomics;
    sum->barriers += more->barriers;
    if (more->thread_accesses > sum->thread_accesses)
        sum->thread_accesses = more->thread_accesses;
}

static bool add_launches(FILE *file, const char *kernel, be_counts *counts, be_error *error)
{
    be_launch_counts launch;
    size_t length;
    while ((length = fread(&launch, 1, sizeof launch, file)) == sizeof launch &&
           launch.size == sizeof launch) {
        launch.kernel[sizeof launch.kernel - 1] = '\0';
        if (kernel && strncmp(kernel, launch.kernel, sizeof launch.kernel - 1) != 0)
            continue;
        if (!launch.is_complete)
            return be_fail(error, BE_FAILED, "a block of %s ran too long to be counted",
                           launch.kernel);
        add_counts(counts, &launch.counts);
    }
    return (length == 0 && !ferror(file)) ||
           be_fail(error, BE_FAILED, "the counts are damaged, or " PLUGIN " is another version's");
}

bool be_read_counts(const char *path, const char *kernel, be_counts *counts, be_error *error)
{
    *counts = (be_counts){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno == ENOENT ||
               be_fail(error, BE_FAILED, "cannot read %s: %s", path, strerror(errno));
    bool ok = add_launches(file, kernel, counts, error);
    fclose(file);
    return ok;
}

static double ratio(uint64_t count, uint64_t over)
{
    return over ? (double)count / (double)over : NAN;
}

double be_sectors_per_request(const be_counts *counts)
{
    return ratio(counts->sectors, counts->requests);
}

double be_sector_excess(const be_counts *counts)
{
    return ratio(counts->sectors, counts->least_sectors);
}

double be_conflict_ways(const be_counts *counts)
{
    return ratio(counts->passes, counts->least_passes);
}

double be_idle_share(const be_counts *counts)
{
    return 1 - ratio(counts->active_lanes, BE_WARP * counts->steps);
}
