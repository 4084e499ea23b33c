#include "labs/01_serial_loop/add.h"

be_plan add_plan(size_t n, be_type dtype)
{
    return (be_plan){
        .operands = {[Y] = {"y", BE_IN_PLACE, dtype, n}, [X] = {"x", BE_INPUT, dtype, n}},
        .bytes = 3.0 * (double)n * (double)be_type_size(dtype), // read x, read y, write y
        .flops = (double)n,
        .tolerance = 0, // every processor rounds one addition in the same way
    };
}

// No x is zero, so an element that is skipped or added twice is always wrong. Repeats make y grow
// by at most 2 a call, which stays far from infinity.
void add_fill(const be_data *d)
{
    be_fill_uniform(d, Y, d->n, -1, 1);
    be_fill_uniform(d, X, d->n, 1, 2);
}

void add_reference(const be_data *d)
{
    for (size_t i = 0; i < d->n; i++)
        be_set(d, Y, i, be_get(d, Y, i) + be_get(d, X, i));
}

const be_operation add_operation = {
    .name = "add",
    .summary = "y += x",
    .default_size = 1000000,
    .default_dtype = BE_F32,
    .plan = add_plan,
    .fill = add_fill,
    .reference = add_reference,
};
