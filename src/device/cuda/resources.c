#include "src/device/cuda/resources.h"

#include "src/support/error.h"

#ifdef BE_HAVE_CUDA
#include "src/device/adapter/source.h"
#include "src/device/cuda/nvrtc_compiler.h"
#include "src/support/text.h"

#include <stdlib.h>
#include <string.h>

static const be_signature *find_kernel(const be_source *source, const char *name, be_error *error)
{
    for (int i = 0; i < be_source_kernel_count(source); i++)
        if (strcmp(be_source_kernel(source, i)->name, name) == 0)
            return be_source_kernel(source, i);
    be_set_error(error, BE_FAILED, "%s has no kernel called %s", be_source_path(source), name);
    return NULL;
}

// The log has a section for each kernel. This cuts it off after the one that is wanted.
static bool read_section(char *log, const char *entry, be_resources *resources, be_error *error)
{
    const char *opening = "Compiling entry function";
    char heading[BE_MAX_NAME + 32];
    be_format(heading, sizeof heading, "%s '%s'", opening, entry);
    char *section = strstr(log, heading);
    if (!section)
        return be_fail(error, BE_FAILED, "the assembler's log does not mention %s", entry);
    char *next = strstr(section + 1, opening);
    if (next)
        *next = '\0';
    resources->registers = be_nvrtc_largest_count(section, " registers");
    resources->shared_bytes = be_nvrtc_largest_count(section, " bytes smem");
    resources->spilled_bytes = be_nvrtc_largest_count(section, " bytes spill stores") +
                               be_nvrtc_largest_count(section, " bytes spill loads");
    return resources->registers > 0 ||
           be_fail(error, BE_FAILED, "the assembler's log gives no registers for %s", entry);
}

bool be_kernel_resources(const char *path, const char *text, const char *kernel, be_type real,
                         int architecture, be_resources *resources, be_error *error)
{
    *resources = (be_resources){0};
    be_source *source = be_source_parse(path, text, error);
    const be_signature *signature = source ? find_kernel(source, kernel, error) : NULL;
    char *adapted = signature ? be_source_adapt(source, BE_DIALECT_CUDA, real, error) : NULL;
    be_nvrtc_report report = {0};
    bool found = adapted && be_nvrtc_inspect(architecture, path, adapted, &report, error) &&
                 read_section(report.log, signature->entry, resources, error);
    be_nvrtc_report_free(&report);
    free(adapted);
    be_source_free(source);
    return found;
}

#else

bool be_kernel_resources(const char *path, const char *text, const char *kernel, be_type real,
                         int architecture, be_resources *resources, be_error *error)
{
    (void)path, (void)text, (void)kernel, (void)real, (void)architecture;
    *resources = (be_resources){0};
    return be_fail(error, BE_UNSUPPORTED, "this program was built without the CUDA toolkit");
}

#endif
