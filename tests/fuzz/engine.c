// What libFuzzer calls. $FUZZ_TARGET names the target; without it, the targets are listed.
#include "tests/fuzz/fuzz.h"

#include <stdint.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);

static const fuzz_target *chosen;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (chosen = fuzz_targets; chosen->name; chosen++) {
        if (!name)
            printf("%s %s\n", chosen->name, chosen->seeds);
        else if (strcmp(name, chosen->name) == 0)
            return 0;
    }
    if (name)
        fprintf(stderr, "there is no fuzz target named '%s'\n", name);
    exit(name ? 2 : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    run_target(chosen, bytes, length);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    bool keeps_syntax = chosen->reads_json && seed % 8 != 0;
    size_t changed = keeps_syntax ? mutate_json((char *)bytes, length, room, seed / 8) : 0;
    return changed ? changed : LLVMFuzzerMutate(bytes, length, room);
}
