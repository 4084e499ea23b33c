// The file in which the Oclgrind plug-in hands over its counts.
#include "src/explain/counts.h"
#include "tests/fuzz/fuzz.h"

static void read_counts(const void *bytes, size_t length)
{
    be_error error = {0};
    be_counts counts;
    scratch_name path = scratch_file("counts", bytes, length);
    bool read = be_read_counts(path.text, "add", &counts, &error);
    require(read == (error.status == BE_OK));
    require(!read || length % sizeof(be_launch_counts) == 0);
    require(!read || !(be_sectors_per_request(&counts) < 0));
}

void fuzz_counts(const char *text, size_t length)
{
    read_counts(text, length);
    // Few inputs are a whole record, so each is also padded to one.
    be_launch_counts launch = {0};
    memcpy(&launch, text, length < sizeof launch ? length : sizeof launch);
    launch.size = sizeof launch;
    read_counts(&launch, sizeof launch);
}
