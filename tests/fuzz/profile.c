#include "bench/explain/occupancy.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

void fuzz_profile(const char *text, size_t length)
{
    be_error error = {0};
    be_profile card;
    scratch_name path = scratch_file("card.json", text, length);
    bool loaded = be_load_profile(path.text, &card, &error);
    require_verdict(loaded, &error);
    if (!loaded)
        return;

    const be_row row = {.operation = "add",
                        .size = 1000,
                        .dtype = BE_F32,
                        .bytes = 12000,
                        .flops = 1000,
                        .working_set = 8000,
                        .bytes_in = 8000,
                        .bytes_out = 4000};
    be_error why = {0};
    double bound = be_bound_time(&card, &row, true, &why);
    require(isnan(bound) ? why.status != BE_OK : bound > 0);

    for (int block = 1; block <= 1024 && be_has_sm_limits(&card, NULL); block *= 4) {
        be_resources kernel = {.registers = 40, .shared_bytes = 8 * block};
        be_occupancy occupancy = be_calculate_occupancy(&card, kernel, block);
        require(occupancy.blocks >= 0 && occupancy.share >= 0 && occupancy.share <= 1);
    }
}
