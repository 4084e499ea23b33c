// The input is a model. After a form feed may come counts, and after another, parameters.
#include "src/ssa/run.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

static void check_terms(const be_network *network, const be_term *terms, int count)
{
    for (int i = 0; i < count; i++) {
        require(terms[i].species >= 0 && terms[i].species < network->species_count);
        require(terms[i].count != 0 && abs(terms[i].count) <= BE_MAX_STOICHIOMETRY);
        for (int j = 0; j < i; j++)
            require(terms[j].species != terms[i].species);
    }
}

static void check_network(const be_network *network)
{
    require(network->species_count > 0 && network->species_count <= BE_MAX_SPECIES);
    require(network->reaction_count > 0 && network->reaction_count <= BE_MAX_REACTIONS);
    for (int i = 0; i < network->species_count; i++) {
        require(network->names[i][0] && network->initial[i] >= 0);
        for (int j = 0; j < i; j++)
            require(strcmp(network->names[i], network->names[j]) != 0);
    }
    for (int i = 0; i < network->reaction_count; i++) {
        const be_reaction *reaction = &network->reactions[i];
        require(isfinite(reaction->rate) && reaction->rate >= 0 && reaction->line > 0);
        require(reaction->first_step + reaction->step_count <= network->step_count);
        be_rate_at(network, reaction, network->initial); // for the sanitizers to watch
        check_terms(network, reaction->reactants, reaction->reactant_count);
        check_terms(network, reaction->changes, reaction->change_count);
    }
}

void fuzz_network(const char *text, size_t length)
{
    (void)length;
    char *rest = strdup(text);
    char *model = strsep(&rest, "\f");
    const char *counts = strsep(&rest, "\f");
    be_error error = {0};
    be_network *network = be_parse_network("model.txt", model, counts, rest, &error);
    require_verdict(network, &error);
    if (network)
        check_network(network);
    free(network);
    free(model);
}
