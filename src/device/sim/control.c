#include "src/device/sim/control.h"

#include "src/device/sim/context.h"
#include "src/device/state.h"
#include "src/support/text.h"

#include <stdlib.h>
#include <string.h>

struct be_warning {
    be_warning *next;
    char *text;         // "file:line: message"
    size_t place_bytes; // the length of "file:line: "
};

bool be_is_simulated(const be_device *gpu)
{
    return gpu && gpu->info.is_simulated;
}

static be_sim_context *context_of(const be_device *gpu)
{
    return be_is_simulated(gpu) ? gpu->context : NULL;
}

const char *be_simulated_card(const be_device *gpu)
{
    return be_is_simulated(gpu) ? context_of(gpu)->card : NULL;
}

const char *be_simulated_compiler(const be_device *gpu)
{
    return be_is_simulated(gpu) ? context_of(gpu)->compiler : NULL;
}

bool be_simulator_checks(const be_device *gpu)
{
    return be_is_simulated(gpu) && context_of(gpu)->checks;
}

void be_count_launches(be_device *gpu, be_sim_counts *counts)
{
    if (be_is_simulated(gpu))
        context_of(gpu)->counts = counts;
}

// A kernel that is launched many times would repeat itself, with other threads' numbers.
static bool is_repeat(const be_warning *old, const be_warning *new)
{
    if (new->place_bytes == 0)
        return strcmp(old->text, new->text) == 0;
    return strncmp(old->text, new->text, new->place_bytes) == 0;
}

static bool keep(be_sim_context *gpu, const be_sim_finding *finding, be_error *error)
{
    be_text text = {0};
    if (finding->where.file)
        be_text_print(&text, "%s:%d: ", finding->where.file, finding->where.line);
    be_warning warning = {.place_bytes = text.length};
    be_text_print(&text, "%s", finding->message);
    warning.text = be_text_finish(&text, error);
    if (!warning.text)
        return false;

    be_warning **link = &gpu->warnings;
    while (*link && !is_repeat(*link, &warning))
        link = &(*link)->next;
    if (*link) {
        free(warning.text);
        return true;
    }
    *link = malloc(sizeof **link);
    if (!*link) {
        free(warning.text);
        return be_fail(error, BE_FAILED, "out of memory for the simulator's warnings");
    }
    **link = warning;
    return true;
}

bool be_keep_warnings(be_sim_context *gpu, be_error *error)
{
    size_t count = 0;
    const be_sim_finding *findings = be_sim_findings(gpu->sim, &count);
    for (size_t i = 0; i < count; i++)
        if (findings[i].is_warning && !keep(gpu, &findings[i], error))
            return false;
    return true;
}

void be_drop_warnings(be_sim_context *gpu)
{
    while (gpu->warnings) {
        be_warning *warning = gpu->warnings;
        gpu->warnings = warning->next;
        free(warning->text);
        free(warning);
    }
}

char *be_take_warnings(be_device *gpu)
{
    be_sim_context *context = context_of(gpu);
    if (!context || !context->warnings)
        return NULL;
    be_text text = {0};
    for (const be_warning *warning = context->warnings; warning; warning = warning->next)
        be_text_print(&text, "%s\n", warning->text);
    be_drop_warnings(context);
    return be_text_finish(&text, &gpu->error);
}
