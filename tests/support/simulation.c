#include "tests/support/simulation.h"

#include "src/simulator/compiler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void assert_no_error(const be_error *error)
{
    if (error->status != BE_OK)
        fail_msg("%s", error->message);
}

be_sim *open_simulator(void)
{
    be_error error = {0};
    be_sim *sim = be_sim_open(TEST_CARD, &error);
    assert_no_error(&error);
    return sim;
}

be_sim_module *load_ptx(be_sim *sim, const char *ptx)
{
    be_error error = {0};
    be_sim_module *module = be_sim_load(sim, ptx, be_sim_is_library, &error);
    assert_no_error(&error);
    return module;
}

be_sim_module *load_cuda(be_sim *sim, const char *text, bool is_optimised)
{
    be_error error = {0};
    be_sim_source source = {
        .path = "test.cu", .text = text, .capability = 75, .is_optimised = is_optimised};
    char *ptx = be_sim_compile(&source, &error);
    if (error.status == BE_UNSUPPORTED) {
        print_message("%s\n", error.message);
        skip();
    }
    assert_no_error(&error);
    be_sim_module *module = load_ptx(sim, ptx);
    free(ptx);
    return module;
}

const be_sim_kernel *kernel_named(const be_sim_module *module, const char *name)
{
    be_error error = {0};
    const be_sim_kernel *kernel = be_sim_find_kernel(module, name, &error);
    assert_no_error(&error);
    return kernel;
}

uint64_t upload(be_sim *sim, const void *from, size_t bytes)
{
    be_error error = {0};
    uint64_t address = be_sim_allocate(sim, bytes, &error);
    if (address && from)
        be_sim_write(sim, address, from, bytes, &error);
    assert_no_error(&error);
    return address;
}

void download(be_sim *sim, void *to, uint64_t from, size_t bytes)
{
    be_error error = {0};
    be_sim_read(sim, to, from, bytes, &error);
    assert_no_error(&error);
}

be_sim_launch launch_of(uint32_t blocks, uint32_t threads, const be_sim_argument *arguments)
{
    return (be_sim_launch){
        .grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .arguments = arguments, .checks = true};
}

void run_cleanly(be_sim *sim, const be_sim_kernel *kernel, const be_sim_launch *launch)
{
    be_error error = {0};
    be_sim_run(sim, kernel, launch, &error);
    assert_no_error(&error);
    size_t count = 0;
    const be_sim_finding *warnings = be_sim_findings(sim, &count);
    if (count > 0)
        fail_msg("line %d: %s", warnings[0].where.line, warnings[0].message);
}
