// Which runs come from one machine.
#include "bench/break_even/crossover.h"

#include "src/support/text.h"

#include <string.h>

static bool same_device(const be_context *a, const be_context *b)
{
    if (!a->device.present || !b->device.present)
        return a->device.present == b->device.present;
    return a->device.is_gpu == b->device.is_gpu && strcmp(a->device.name, b->device.name) == 0 &&
           strcmp(a->device.backend, b->device.backend) == 0;
}

// Two hosts of one model are still two machines, and published figures are nobody's run.
bool be_same_machine(const be_context *a, const be_context *b)
{
    return strcmp(a->host_name, b->host_name) == 0 && strcmp(a->cpu, b->cpu) == 0 &&
           a->cpus == b->cpus && a->threads == b->threads && strcmp(a->source, b->source) == 0 &&
           same_device(a, b);
}

be_name be_machine_label(const be_context *context)
{
    char threads[32] = "";
    if (context->threads > 0)
        be_format(threads, sizeof threads, ", %d thread%s", context->threads,
                  context->threads > 1 ? "s" : "");
    be_name label;
    be_format(label.text, sizeof label.text, "%s%s%s%s%s%s",
              context->device.present ? be_device_label(context).text : "",
              context->device.present ? " against " : "",
              context->cpu[0] ? context->cpu : "an unnamed CPU", threads,
              context->host_name[0] ? ", on " : "", context->host_name);
    return label;
}
