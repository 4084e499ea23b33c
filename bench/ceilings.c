#include "bench/ceilings.h"

#include "bench/measure.h"
#include "bench/probes/probes.h"
#include "src/support/build_info.h"
#include "src/support/cache.h"
#include "src/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_probe(const be_row *row, const be_operation *probe)
{
    return strcmp(row->operation, probe->name) == 0;
}

// A ceiling is the best that was seen, as in STREAM: another program can only lower a sample.
static double fastest(const be_row *row, bool by_events)
{
    double least = NAN;
    for (size_t i = 0; i < row->sample_count; i++)
        least = fmin(least, by_events ? row->samples[i].kernel_time : row->samples[i].time);
    return least;
}

// fmax and fmin pass over the NaN that each ceiling starts as.
be_ceilings be_derive_ceilings(const be_results *results)
{
    be_ceilings ceilings = be_unknown_ceilings();
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (row->wrong_way)
            continue;
        be_limits *limits = row->on_device ? &ceilings.device : &ceilings.host;
        double time = fastest(row, false);
        // The device's memory and arithmetic are judged without the launch.
        double busy = fmin(time, fastest(row, true));
        if (is_probe(row, &be_copy_probe) || is_probe(row, &be_axpy_probe))
            limits->bandwidth = fmax(limits->bandwidth, row->bytes / busy);
        else if (is_probe(row, &be_fma_probe))
            limits->flops[row->dtype] = fmax(limits->flops[row->dtype], row->flops / busy);
        else if (is_probe(row, &be_launch_probe))
            ceilings.launch_latency = fmin(ceilings.launch_latency, time);
        else if (is_probe(row, &be_upload_probe))
            ceilings.upload_bandwidth = fmax(ceilings.upload_bandwidth, row->bytes / time);
        else if (is_probe(row, &be_download_probe))
            ceilings.download_bandwidth = fmax(ceilings.download_bandwidth, row->bytes / time);
    }
    return ceilings;
}

typedef struct {
    char text[2048];
} cache_key;

// The key names the build, so the bytes of a be_ceilings are only ever read by code like this.
static cache_key key_for(const be_rig *rig, bool with_device)
{
    cache_key key;
    be_format(key.text, sizeof key.text, "ceilings %zu|%s|%s|%s|%s|%s|%d|%s|%s",
              sizeof(be_ceilings), be_build_version, be_build_compiler, be_build_flags,
              rig->host.host_name, rig->host.name, rig->threads,
              with_device ? rig->device.name : "", with_device ? rig->device.driver : "");
    return key;
}

static bool load_ceilings(const be_rig *rig, be_ceilings *ceilings)
{
    size_t length = 0;
    char *saved = be_cache_get(key_for(rig, true).text, &length);
    bool found = saved && length == sizeof *ceilings;
    if (found)
        memcpy(ceilings, saved, sizeof *ceilings);
    free(saved);
    return found;
}

void be_save_ceilings(const be_rig *rig, const be_ceilings *ceilings)
{
    be_cache_put(key_for(rig, true).text, ceilings, sizeof *ceilings);
    if (rig->gpu && !ceilings->brief) { // the CPU's also serve a run with no device
        be_ceilings host_only = be_unknown_ceilings();
        host_only.host = ceilings->host;
        be_cache_put(key_for(rig, false).text, &host_only, sizeof host_only);
    }
}

static be_ceilings measure_briefly(const be_rig *original)
{
    be_rig rig = *original;
    rig.quick = true;
    be_results results = {0};
    const be_operation *done = NULL;
    for (const be_stage *const *stage = be_probe_stages; *stage; stage++) {
        const be_operation *probe = (*stage)->operation;
        if (probe == done || ((*stage)->device && !rig.gpu))
            continue;
        done = probe;
        for (be_type dtype = BE_F32; dtype <= (probe->both_dtypes ? BE_F64 : BE_F32); dtype++) {
            be_case chosen = {probe, be_probe_size(&rig, probe, dtype, true), dtype,
                              be_probe_stages};
            be_error ignored = {0}; // that ceiling stays unknown
            be_measure_case(&rig, &chosen, &results, NULL, &ignored);
        }
    }
    be_ceilings ceilings = be_derive_ceilings(&results);
    ceilings.brief = true;
    be_results_free(&results);
    return ceilings;
}

be_ceilings be_find_ceilings(const be_rig *rig, FILE *err)
{
    be_ceilings ceilings = be_unknown_ceilings();
    // A simulator is far too slow to probe, and its speed means nothing.
    if (rig->device.checks_accesses || load_ceilings(rig, &ceilings) || be_must_stop(rig))
        return ceilings;
    fputs("Measuring this machine's ceilings briefly, once. Lab 0 does it thoroughly.\n", err);
    ceilings = measure_briefly(rig);
    if (be_must_stop(rig)) // the fastest probe may be among those that were cut
        return be_unknown_ceilings();
    // A probe that failed this time may work the next.
    if (!isnan(ceilings.host.bandwidth) && (!rig->gpu || !isnan(ceilings.device.bandwidth)))
        be_save_ceilings(rig, &ceilings);
    return ceilings;
}

be_limits be_limits_for(const be_context *context, bool on_device)
{
    be_limits host = context->ceilings.host, device = context->ceilings.device;
    if (!on_device || context->device.is_gpu)
        return on_device ? device : host;
    return (be_limits){fmax(host.bandwidth, device.bandwidth),
                       {fmax(host.flops[BE_F32], device.flops[BE_F32]),
                        fmax(host.flops[BE_F64], device.flops[BE_F64])}};
}

// How far a measured ceiling may fall short of the hardware's true limit.
static const double measuring_slack = 1.5;

static bool is_impossible(const be_context *context, const be_row *row, double cache_bytes,
                          double time)
{
    be_limits limits = be_limits_for(context, row->on_device);
    double most_bandwidth = measuring_slack * limits.bandwidth;
    double most_flops = measuring_slack * limits.flops[row->dtype];
    if (row->on_device && context->device.peak_bandwidth > 0)
        most_bandwidth = context->device.peak_bandwidth;
    // At best, a cacheful of the arrays never has to come from memory.
    double from_memory = cache_bytes > 0 ? 1 - cache_bytes / row->working_set : 0;
    return row->bytes * from_memory / time > most_bandwidth || row->flops / time > most_flops;
}

be_assessment be_assess(const be_context *context, const be_row *row)
{
    be_limits limits = be_limits_for(context, row->on_device);
    bool on_gpu = row->on_device && context->device.is_gpu;
    double cache_bytes = (double)(on_gpu ? context->device.cache_bytes : context->last_cache_bytes);
    be_summary call = be_summarise(row, BE_CALL);
    double share =
        fmax(row->bytes / limits.bandwidth, row->flops / limits.flops[row->dtype]) / call.median;
    return (be_assessment){
        .bandwidth = row->bytes > 0 ? row->bytes / call.median : NAN,
        .share = share > 0 ? share : NAN,
        .in_cache = row->working_set <= cache_bytes,
        .impossible = is_impossible(context, row, cache_bytes, call.median),
    };
}
