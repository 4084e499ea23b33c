#include "bench/operation.h"

#include "src/support/mix.h"

void be_fill_uniform(const be_data *data, int operand, size_t count, double low, double high)
{
    uint64_t start = be_mix_bits(be_mix_bits(data->seed) + (uint64_t)operand + 1);
#pragma omp parallel for schedule(static) if (count > 65536)
    for (size_t i = 0; i < count; i++) {
        int64_t bits = (int64_t)(be_mix_bits(start + i * BE_MIX_STEP) >> 11);
        be_set(data, operand, i, low + (high - low) * ((double)bits * 0x1p-53));
        if (be_get(data, operand, i) >= high) // by rounding
            be_set(data, operand, i, low);
    }
}
