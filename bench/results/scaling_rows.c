// Reading the rows of a scaling run.
#include "bench/results/results.h"

#include <math.h>
#include <string.h>

double be_ranks_of(const be_row *row)
{
    double ranks = be_number_of(row, "ranks");
    return ranks >= 1 && be_find_parameter(row, "scaling") ? ranks : 0;
}

bool be_is_weak(const be_row *row)
{
    const be_row_parameter *scaling = be_find_parameter(row, "scaling");
    return scaling && strcmp(scaling->text, "weak") == 0;
}

double be_most_ranks(const be_results *results)
{
    double most = 0;
    for (size_t i = 0; i < results->row_count; i++)
        most = fmax(most, be_ranks_of(&results->rows[i]));
    return most;
}

bool be_sums_up_scaling(const be_results *results, const be_row *row)
{
    if (row->outcome != BE_MEASURED || be_ranks_of(row) < fmax(2, be_most_ranks(results)))
        return false;
    for (size_t i = 0; i < results->row_count; i++)
        if (strcmp(results->rows[i].operation, row->operation) == 0 &&
            be_number_of(&results->rows[i], "one_rank_size") > be_number_of(row, "one_rank_size"))
            return false;
    return true;
}
