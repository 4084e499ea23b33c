// --explain --json. The file has no "benchmarks", so that no reader can take it for timings.
#include "bench/explain/explain.h"

#include "src/support/json.h"
#include "src/support/text.h"

#include <inttypes.h>
#include <string.h>

static bool add_figures(cJSON *entry, const be_counted *stage)
{
    const be_counts *counts = &stage->counts;
#define COUNT(field)                                                                               \
    {                                                                                              \
#field, (double)counts->field                                                              \
    }
    const struct {
        const char *key;
        double value; // cJSON writes NaN as null
    } figures[] = {
        COUNT(launches),
        COUNT(blocks),
        COUNT(warps),
        COUNT(requests),
        COUNT(sectors),
        COUNT(least_sectors),
        COUNT(shared_requests),
        COUNT(passes),
        COUNT(least_passes),
        COUNT(steps),
        COUNT(active_lanes),
        COUNT(global_atomics),
        COUNT(shared_atomics),
        COUNT(barriers),
        COUNT(thread_accesses),
        {"sectors_per_request", be_sectors_per_request(counts)},
        {"bank_ways", be_conflict_ways(counts)},
        {"idle_share", be_idle_share(counts)},
    };
#undef COUNT
    bool ok = true;
    for (size_t i = 0; ok && i < BE_LENGTH(figures); i++)
        ok = cJSON_AddNumberToObject(entry, figures[i].key, figures[i].value);

    cJSON *parameters = cJSON_AddObjectToObject(entry, "parameters");
    for (int i = 0; ok && i < stage->row.parameter_count; i++) {
        const be_row_parameter *parameter = &stage->row.parameters[i];
        ok = *parameter->text
                 ? cJSON_AddStringToObject(parameters, parameter->key, parameter->text)
                 : cJSON_AddNumberToObject(parameters, parameter->key, parameter->number);
    }
    return ok && parameters;
}

static bool add_stage(cJSON *root, const be_counted *stage)
{
    const be_row *row = &stage->row;
    cJSON *entry = cJSON_CreateObject();
    cJSON *list = cJSON_GetObjectItem(root, row->outcome == BE_MEASURED ? "counts" : "not_run");
    if (!cJSON_AddItemToArray(list, entry) ||
        !cJSON_AddStringToObject(entry, "name", be_row_name(row).text))
        return false;
    if (row->outcome != BE_MEASURED)
        return cJSON_AddStringToObject(entry, "status",
                                       row->outcome == BE_WRONG ? "failed" : "skipped") &&
               cJSON_AddStringToObject(entry, "reason", row->reason);
    return cJSON_AddStringToObject(entry, "operation", row->operation) &&
           cJSON_AddStringToObject(entry, "stage", row->stage) &&
           cJSON_AddNumberToObject(entry, "size", (double)row->size) &&
           cJSON_AddStringToObject(entry, "dtype", be_type_name(row->dtype)) &&
           add_figures(entry, stage);
}

bool be_write_counts(const be_lab *lab, const be_options *options, const be_counted_case *cases,
                     size_t count, be_error *error)
{
    char seed[32];
    be_format(seed, sizeof seed, "%" PRIu64, options->seed);
    cJSON *root = cJSON_CreateObject();
    cJSON *context = cJSON_AddObjectToObject(root, "context");
    bool ok = cJSON_AddStringToObject(context, "lab", lab->name) &&
              cJSON_AddTrueToObject(context, "simulated") &&
              cJSON_AddStringToObject(context, "seed", seed) &&
              cJSON_AddArrayToObject(root, "counts") && cJSON_AddArrayToObject(root, "not_run");
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; ok && k < cases[i].count; k++)
            ok = add_stage(root, &cases[i].stages[k]);

    char *text = ok ? cJSON_Print(root) : NULL;
    cJSON_Delete(root);
    if (!text)
        return be_fail(error, BE_FAILED, "out of memory");
    be_repair_utf8(text);
    ok = be_write_file(options->json, text, strlen(text), error);
    cJSON_free(text);
    return ok;
}
