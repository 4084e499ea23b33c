// Replays each fuzz target on the project's own files, and on the inputs in tests/fuzz/inputs.
#include "src/support/text.h"
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void replay_files(const fuzz_target *target, const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        fail_msg("nothing matches %s; run this from the top of the checkout", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t length = 0;
        char *bytes = be_read_file(found.gl_pathv[i], 1 << 24, &length, NULL);
        assert_non_null(bytes);
        run_target(target, bytes, length);
        free(bytes);
    }
    globfree(&found);
}

static void replay(void **state)
{
    const fuzz_target *target = *state;
    char kept[BE_MAX_PATH];
    be_format(kept, sizeof kept, "tests/fuzz/inputs/%s/*", target->name);
    run_target(target, "", 0);
    replay_files(target, kept);
    if (target->seeds[0])
        replay_files(target, target->seeds);
}

int main(void)
{
    int failures = 0;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        const struct CMUnitTest tests[] = {
            {.name = target->name, .test_func = replay, .initial_state = (void *)target}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures != 0;
}
