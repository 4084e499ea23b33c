// breakeven ssa: many stochastic trajectories of a reaction network, and their statistics.
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/ssa_csv.h"
#include "cli/ssa_options.h"
#include "cli/ssa_plot.h"
#include "cli/team.h"
#include "src/device/backend.h"
#include "src/support/cpu.h"
#include "src/support/embedded.h"
#include "src/support/file.h"
#include "src/support/host.h"
#include "src/support/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_INTERVALS = 100,
    MOST_SAVED = 1 << 22, // counts in one run
    // The counts in one batch. A device needs many more runs than the host to be busy.
    HOST_BATCH_COUNTS = 1 << 21,
    LARGEST_BATCH_COUNTS = 1 << 26,
    RUNS_FOR_A_THREAD = 64,
    RUNS_FOR_A_GPU = 1 << 16,
    MERGED_AT_ONCE = 2048,
};

typedef struct {
    team *team;
    ssa_options options;
    be_network *network;
    double *times;
    be_ensemble ensemble;
    be_device *gpu; // NULL when the host simulates
    be_simulator *simulator;
    size_t batch, largest_batch;
    int32_t *states; // of one batch
    be_statistics statistics;
    ssa_plot *plot; // NULL without --plot, and on a rank but 0
    FILE *trajectories;
    be_shown *shown_times;
    double started, reported; // when the progress was last shown; 0 before the first time
} ssa_job;

// --- Setting up

// A file wins over a shipped model of the same name.
static be_network *read_model(const ssa_job *job, be_error *error)
{
    const char *model = job->options.model;
    const char *counts = job->options.counts.data, *parameters = job->options.parameters.data;
    char path[BE_MAX_PATH];
    be_format(path, sizeof path, "models/%s.txt", model);
    struct stat file;
    bool is_file = stat(model, &file) == 0 && !S_ISDIR(file.st_mode);
    const char *shipped = is_file ? NULL : be_embedded(path);
    return shipped ? be_parse_network(path, shipped, counts, parameters, error)
                   : be_read_network(model, counts, parameters, error);
}

// Only rank 0 has the standard input, and only it need see the file.
static bool load_model(ssa_job *job, be_error *error)
{
    void *network = leads(job->team) ? read_model(job, error) : NULL;
    bool loaded = share_input(job->team, &network, &(size_t){sizeof(be_network)}, error);
    job->network = network;
    return loaded;
}

// Fifteen digits undo the product's one rounding, so that 3 times 0.1 is 0.3.
static double multiple_of(double step, size_t k)
{
    char digits[32];
    be_format(digits, sizeof digits, "%.15g", (double)k * step);
    return strtod(digits, NULL);
}

static bool plan_times(ssa_job *job, be_error *error)
{
    const ssa_options *options = &job->options;
    double until = options->until;
    double step = isnan(options->saveat) ? until / USUAL_INTERVALS : options->saveat;
    // A multiple that misses the end by rounding alone would be the end's row twice.
    double before_end = until == 0 ? 0 : fmax(1, ceil(until / step * (1 - 1e-14)));
    if ((before_end + 1) * job->network->species_count > MOST_SAVED)
        return be_fail(error, BE_BAD_INPUT,
                       "save times by species are over the limit of %s; raise --saveat",
                       be_show_count(MOST_SAVED).text);
    size_t count = (size_t)before_end + 1;
    job->times = malloc(count * sizeof *job->times);
    if (!job->times)
        return be_fail(error, BE_FAILED, "out of memory");
    for (size_t k = 0; k + 1 < count; k++)
        job->times[k] = multiple_of(step, k);
    job->times[count - 1] = until;
    job->ensemble = (be_ensemble){.network = job->network,
                                  .times = job->times,
                                  .time_count = count,
                                  .seed = options->seed,
                                  .most_jumps = options->most_jumps};
    return be_statistics_start(&job->statistics, count * (size_t)job->network->species_count,
                               error);
}

static bool plan_outputs(ssa_job *job, be_error *error)
{
    if (!leads(job->team))
        return true;
    if (!check_ssa_outputs(&job->options, error))
        return false;
    if (!job->options.plot)
        return true;
    job->plot = start_ssa_plot(&job->options, &job->ensemble, error);
    return job->plot != NULL;
}

static void note(const ssa_job *job, const char *why, const char *outcome)
{
    if (leads(job->team))
        fprintf(stderr, "breakeven ssa: %s; %s\n", why, outcome);
}

// What is present decides, never a timing, so that a command gives the same bytes every time.
// OpenCL on a CPU is used only when it is asked for.
static bool open_on_device(ssa_job *job, be_error *error)
{
    bool is_auto = strcasecmp(job->options.device, "auto") == 0;
    be_error remark = {0}, why = {0};
    char device[BE_DEVICE_CHOICE_SIZE];
    be_device_for_rank(&job->team->ranks, job->options.device, device, sizeof device);
    job->gpu = be_device_choose(device, &remark, &why);
    if (remark.status != BE_OK && be_nvidia_gpu_present())
        note(job, remark.message, "going on without it");
    if (job->gpu && (!is_auto || be_device_describe(job->gpu)->is_gpu))
        job->simulator = be_simulator_open(&job->ensemble, BE_SSA_GENERATED, job->gpu, 1, &why);
    if (is_auto && why.status == BE_UNSUPPORTED)
        note(job, why.message, "using the host");
    else if (why.status != BE_OK)
        return be_fail(error, why.status, "%s", why.message);
    if (!all_is_well(job->team, error))
        return false;
    // A device may round differently, so the ranks use one only if all can.
    if (on_any_rank(job->team, !job->simulator) && job->simulator) {
        note(job, "another rank has no GPU that will do", "using the host");
        be_simulator_close(job->simulator);
        job->simulator = NULL;
    }
    if (job->gpu && !job->simulator) {
        be_device_close(job->gpu);
        job->gpu = NULL;
    }
    return true;
}

static bool open_simulator(ssa_job *job, be_error *error)
{
    int threads = job->options.threads ? (int)job->options.threads : job->team->threads;
    if (threads)
        be_limit_opencl_threads(threads);
    threads = be_use_threads(threads ? threads : be_describe_host().threads);
    job->options.threads = (size_t)threads;
    if (!open_on_device(job, error))
        return false;
    be_error why = {0};
    if (!job->simulator)
        job->simulator = be_simulator_open(&job->ensemble, BE_SSA_SIMD, NULL, threads, &why);
    if (why.status == BE_UNSUPPORTED) {
        note(job, why.message, "using the plain method, which is slower");
        job->simulator = be_simulator_open(&job->ensemble, BE_SSA_SERIAL, NULL, threads, error);
    } else if (why.status != BE_OK) {
        be_set_error(error, why.status, "%s", why.message);
    }
    return job->simulator != NULL;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool plan_batches(ssa_job *job, be_error *error)
{
    const ssa_options *options = &job->options;
    size_t width = job->statistics.width;
    bool is_gpu = job->gpu && be_device_describe(job->gpu)->is_gpu;
    size_t first = is_gpu ? RUNS_FOR_A_GPU : RUNS_FOR_A_THREAD * options->threads;
    size_t largest = (is_gpu ? LARGEST_BATCH_COUNTS : HOST_BATCH_COUNTS) / width;
    if (options->batch)
        first = largest = options->batch;
    largest = smaller(largest > first ? largest : first, LARGEST_BATCH_COUNTS / width);
    job->largest_batch = smaller(largest, options->runs);
    job->batch = smaller(first, job->largest_batch);
    if (!all_is_well(job->team, error))
        return false;
    be_broadcast(&job->team->ranks, &job->largest_batch, sizeof job->largest_batch);
    job->states = malloc(job->largest_batch * width * sizeof *job->states);
    return job->states || be_fail(error, BE_FAILED, "out of memory; try a smaller --batch");
}

// --- Running

// A terminal has one line that changes, and a log has a new line now and then.
static void show_progress(ssa_job *job, uint64_t done, uint64_t runs)
{
    bool terminal = isatty(STDERR_FILENO);
    double now = be_now();
    if (job->reported == 0 ? now - job->started < 1 : now - job->reported < (terminal ? 0.2 : 5))
        return;
    job->reported = now;
    fprintf(stderr, "%s%s of %s runs (%.0f%%), about %s left%s", terminal ? "\r\033[K" : "",
            be_show_count(done).text, be_show_count(runs).text, floor(100.0 * done / runs),
            be_show_time((now - job->started) / done * (runs - done)).text, terminal ? "" : "\n");
}

static void clear_progress(const ssa_job *job)
{
    if (job->reported != 0 && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static bool keep_batch(ssa_job *job, uint64_t first, size_t count, be_error *error)
{
    if (job->plot)
        add_to_ssa_plot(job->plot, job->states, count);
    if (!job->trajectories)
        return true;
    write_trajectories(job->trajectories, &job->ensemble, job->shown_times, first, count,
                       job->states);
    if (ferror(job->trajectories))
        return be_fail(error, BE_FAILED, "cannot write %s: %s", job->options.trajectories,
                       strerror(errno));
    return !be_write_is_interrupted() || be_fail(error, BE_FAILED, "interrupted");
}

// The plot and the trajectories take the runs in order, so each rank's batch passes in turn through
// rank 0's memory.
static void collect_round(ssa_job *job, uint64_t first, size_t count, be_error *error)
{
    const be_ranks *ranks = &job->team->ranks;
    for (int rank = 0; rank < ranks->count; rank++) {
        be_share share = be_share_of(count, rank, ranks->count);
        size_t bytes = share.count * job->statistics.width * sizeof *job->states;
        if (rank > 0 && rank == ranks->rank)
            be_send(ranks, 0, job->states, bytes);
        if (rank > 0 && leads(job->team))
            be_receive(ranks, rank, job->states, bytes);
        if (leads(job->team) && error->status == BE_OK)
            keep_batch(job, first + share.first, share.count, error);
    }
}

// In a round, each rank simulates one batch.
static bool simulate_round(ssa_job *job, uint64_t first, size_t count, be_error *error)
{
    be_share own = be_share_of(count, job->team->ranks.rank, job->team->ranks.count);
    if (own.count > 0 &&
        be_simulate(job->simulator, first + own.first, own.count, job->states, error))
        be_statistics_add(&job->statistics, job->states, own.count);
    if (!all_is_well(job->team, error))
        return false;
    if (job->options.plot || job->options.trajectories)
        collect_round(job, first, count, error);
    return error->status == BE_OK;
}

// A batch's size changes no result, so it may grow for as long as progress can still be shown, and
// another rank's error noticed, about once a second.
static bool simulate_runs(ssa_job *job, be_error *error)
{
    const be_ranks *ranks = &job->team->ranks;
    uint64_t runs = job->options.runs;
    for (uint64_t next = 0; all_is_well(job->team, error) && next < runs;) {
        be_broadcast(ranks, &job->batch, sizeof job->batch);
        size_t count = smaller(job->batch * (size_t)ranks->count, runs - next);
        double before = be_now();
        bool going = simulate_round(job, next, count, error);
        next += count;
        if (be_now() - before < 0.5)
            job->batch = smaller(2 * job->batch, job->largest_batch);
        if (going && next < runs && leads(job->team))
            show_progress(job, next, runs);
    }
    clear_progress(job);
    return error->status == BE_OK;
}

// Adds the other ranks' sums to rank 0's, a piece at a time so that it needs no second copy.
static void merge_statistics(ssa_job *job)
{
    const be_ranks *ranks = &job->team->ranks;
    be_count_sums piece[MERGED_AT_ONCE];
    for (size_t at = 0; at < job->statistics.width; at += MERGED_AT_ONCE) {
        size_t width = smaller(MERGED_AT_ONCE, job->statistics.width - at);
        be_statistics own = {.width = width, .sums = job->statistics.sums + at};
        if (!leads(job->team))
            be_send(ranks, 0, own.sums, width * sizeof *piece);
        for (int rank = 1; leads(job->team) && rank < ranks->count; rank++) {
            be_receive(ranks, rank, piece, width * sizeof *piece);
            be_statistics_merge(&own, &(be_statistics){.width = width, .sums = piece});
        }
    }
    job->statistics.runs = job->options.runs;
}

static bool simulate_into(FILE *file, void *context, be_error *error)
{
    ssa_job *job = context;
    job->shown_times = malloc(job->ensemble.time_count * sizeof *job->shown_times);
    if (!job->shown_times)
        return be_fail(error, BE_FAILED, "out of memory");
    for (size_t i = 0; i < job->ensemble.time_count; i++)
        job->shown_times[i] = be_show_exact(job->times[i]);
    job->trajectories = file;
    write_trajectory_header(file, job->network);
    return simulate_runs(job, error);
}

static bool write_statistics(FILE *file, void *context, be_error *error)
{
    (void)error; // the stream keeps its own
    const ssa_job *job = context;
    write_ssa_statistics(file, &job->ensemble, &job->statistics);
    return true;
}

static void summarise(const ssa_job *job)
{
    const ssa_options *options = &job->options;
    fprintf(stderr, "%s run%s in %s on ", be_show_count(options->runs).text,
            options->runs == 1 ? "" : "s", be_show_time(be_now() - job->started).text);
    if (job->team->ranks.count > 1)
        fprintf(stderr, "%d ranks, the first on ", job->team->ranks.count);
    const be_device_info *device = job->gpu ? be_device_describe(job->gpu) : NULL;
    if (device)
        fprintf(stderr, "%s (%s:%d, a %s)\n", one_line(device->name).text, device->backend,
                device->index, device->is_gpu ? "GPU" : "CPU");
    else
        fprintf(stderr, "the host, with %zu thread%s\n", options->threads,
                options->threads == 1 ? "" : "s");
}

static bool run_job(ssa_job *job, be_error *error)
{
    const ssa_options *options = &job->options;
    if (!load_model(job, error) || !plan_times(job, error) || !plan_outputs(job, error) ||
        !open_simulator(job, error) || !plan_batches(job, error))
        return false;
    job->started = be_now();
    bool simulated = options->trajectories && leads(job->team)
                         ? be_write_stream(options->trajectories, simulate_into, job, error)
                         : simulate_runs(job, error);
    if (!simulated || !all_is_well(job->team, error))
        return false;
    merge_statistics(job);
    if (!leads(job->team))
        return true;
    summarise(job);
    // The numbers go first, so that a failure of gnuplot does not lose them.
    bool written = options->csv ? be_write_stream(options->csv, write_statistics, job, error)
                                : write_statistics(stdout, job, error);
    return written && (!job->plot || save_ssa_plot(job->plot, &job->statistics, error));
}

static void free_job(ssa_job *job)
{
    be_simulator_close(job->simulator);
    if (job->gpu)
        be_device_close(job->gpu);
    be_statistics_free(&job->statistics);
    free_ssa_options(&job->options);
    free(job->plot);
    free(job->shown_times);
    free(job->states);
    free(job->times);
    free(job->network);
}

static void work(team *us, int argc, char **argv, be_error *error)
{
    ssa_job job = {.team = us};
    if (read_ssa_options(argc, argv, &job.options, error) && !job.options.help)
        run_job(&job, error);
    free_job(&job);
}

int ssa_command(int argc, char **argv)
{
    return run_as_team(argc, argv, work);
}
