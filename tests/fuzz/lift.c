// The steps of be_lift_open() and the two translations, less the run of `cc -E` between them.
#include "src/lift/file.h"
#include "tests/fuzz/fuzz.h"

static void translate(be_lift_file *file)
{
    be_error error = {0};
    char *host = be_lift_host_text(file, &error);
    require_verdict(host, &error);
    char kernel[BE_MAX_NAME];
    char *device = be_lift_device_text(file, kernel, &error);
    require_verdict(host && device, &error);
    require(!device || strstr(device, kernel));
    free(device);
    free(host);
}

static void understand(const char *text)
{
    be_error error = {0};
    be_lift_file file = {.path = "mine.c"};
    bool read = be_code_read(&file.code, file.path, text, BE_DIALECT_OPENCL, &error) &&
                be_lift_outline(&file, &error) &&
                (!file.sample || be_lift_check(&file, strstr(text, "*out") ? 2 : 0, &error));
    require_verdict(read, &error);
    if (read && file.sample)
        translate(&file);
    be_code_free(&file.code);
    free(file.names.at);
    free(file.owners.at);
    free(file.items);
}

void fuzz_lift(const char *text, size_t length)
{
    (void)length;
    be_error error = {0};
    const be_lift_options options = {.parameters = &(be_lift_parameter){"N", 3},
                                     .parameter_count = 1};
    char *set = be_lift_set_parameters("mine.c", text, &options, &error);
    require_verdict(set, &error);
    free(set);
    understand(text);
}
