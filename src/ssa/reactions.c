// One line of reactions: `rates, reactants arrow products`, where each part may be a bundle.
#include "src/ssa/parser.h"

#include <math.h>

enum { MOST_IN_BUNDLE = 64 };

typedef struct {
    be_value rate;
    be_term terms[BE_MAX_TERMS];
    int term_count;
} part;

// A part that stands alone is a bundle of one, and serves every reaction of the line.
typedef struct {
    const be_word *start;
    part parts[MOST_IN_BUNDLE];
    int count;
} bundle;

static bool add_terms(be_parser *parser, part *side, double times);

// Whether a bracket opens here with a comma of its own: (a, b), but not (a + b) or (max(a, b)).
static bool opens_bundle(const be_word *word)
{
    if (word->kind != '(')
        return false;
    for (int depth = 1; depth > 0;) {
        word++;
        depth += (word->kind == '(') - (word->kind == ')');
        if (depth == 1 && word->kind == ',')
            return true;
    }
    return false;
}

static bool read_bundle(be_parser *parser, bundle *out, bool (*read_part)(be_parser *, part *))
{
    *out = (bundle){.start = parser->at};
    if (!opens_bundle(parser->at))
        return read_part(parser, &out->parts[out->count++]);
    parser->at++;
    do {
        if (out->count == MOST_IN_BUNDLE)
            return be_refuse_word(parser, parser->at, "this bundle is over the limit of %d parts",
                                  MOST_IN_BUNDLE);
        if (!read_part(parser, &out->parts[out->count++]))
            return false;
    } while (be_take_word(parser, ',') && parser->at->kind != ')');
    return be_take_word(parser, ')') || be_expected(parser, "',' or ')'");
}

static bool read_rate(be_parser *parser, part *out)
{
    const be_word *start = parser->at;
    if (!be_read_rate(parser, &out->rate))
        return false;
    double rate = out->rate.number; // 0 for a formula, which is checked as it runs
    if (parser->second_reading && !(rate >= 0 && isfinite(rate)))
        return be_refuse_word(parser, start, "the rate at '%s' is %s (%s)",
                              be_show_word(start).text, rate < 0 ? "negative" : "not finite",
                              isnan(rate) ? "NaN" : be_show_exact(rate).text);
    out->rate.number = fabs(rate); // not -0
    return true;
}

// X + X is 2X.
static bool add_species(be_parser *parser, part *side, double times)
{
    const be_word *name = parser->at++;
    be_symbol *symbol = be_meet_symbol(parser, name);
    if (!symbol || !be_make_species(parser, symbol, name))
        return false;
    if (!parser->second_reading || times == 0)
        return true;
    int i = 0;
    while (i < side->term_count && side->terms[i].species != symbol->species)
        i++;
    if (i == BE_MAX_TERMS)
        return be_refuse_word(parser, name, "this side is over the limit of %d species",
                              BE_MAX_TERMS);
    times += side->terms[i].count;
    if (!(times <= BE_MAX_STOICHIOMETRY))
        return be_refuse_word(parser, name, "the stoichiometry of '%s' is over the limit of %d",
                              be_show_word(name).text, BE_MAX_STOICHIOMETRY);
    side->terms[i] = (be_term){symbol->species, (int32_t)times};
    side->term_count += i == side->term_count;
    return true;
}

static bool starts_group(const be_word *word)
{
    return (word->kind == BE_WORD_NAME && !be_word_is(word, "end")) || word->kind == '(';
}

// Where the stoichiometry of the term at `word` ends: at its last '*' outside brackets, or else
// after the bracket of (m*n)X. NULL if it has neither.
static const be_word *end_of_stoichiometry(const be_word *word)
{
    const be_word *star = NULL, *after_bracket = NULL;
    bool has_operator = false;
    for (int depth = 0;; word++) {
        int kind = word->kind;
        if (depth == 0 && (kind == '+' || kind == ',' || kind == ')' || kind == '[' ||
                           kind == BE_WORD_BREAK || kind == BE_WORD_END || kind >= BE_WORD_FORWARD))
            return star ? star : after_bracket;
        depth += (kind == '(') - (kind == ')');
        if (depth == 0 && kind == '*')
            star = word;
        has_operator |= depth == 0 && (kind == '/' || kind == '^'); // 1/(n)X divides by X
        if (depth == 0 && kind == ')' && word[1].kind == BE_WORD_NAME && word[1].touches &&
            !has_operator)
            after_bracket = word + 1;
    }
}

// The 2 of 2X or 2*X, or the arithmetic of (m*n)*X.
static bool read_coefficients(be_parser *parser, double *times)
{
    const be_word *start = parser->at;
    for (;;) {
        const be_word *word = parser->at, *end = end_of_stoichiometry(word);
        double factor = word->number;
        if (word->kind == BE_WORD_NUMBER && starts_group(word + 1) && !(end && word[1].touches))
            parser->at++;
        else if (!end)
            break;
        else if (!be_read_stoichiometry(parser, end, &factor))
            return false;
        *times *= factor;
        be_take_word(parser, '*');
    }
    return !parser->second_reading || (*times >= 0 && *times == floor(*times)) ||
           be_refuse_word(parser, start, "the stoichiometry '%s' must be a whole number from 0 up",
                          be_show_word(start).text);
}

static bool add_term(be_parser *parser, part *side, double times)
{
    if (!read_coefficients(parser, &times))
        return false;
    if (parser->at->kind == BE_WORD_NAME)
        return add_species(parser, side, times);
    if (be_take_word(parser, '('))
        return add_terms(parser, side, times) &&
               (be_take_word(parser, ')') || be_expected(parser, "'+' or ')'"));
    if (parser->at->kind == BE_WORD_NUMBER && parser->at->number == 0)
        return be_take_word(parser, BE_WORD_NUMBER);
    return be_take_word(parser, BE_WORD_NOTHING) || be_expected(parser, "a species, or 0 for none");
}

static bool add_terms(be_parser *parser, part *side, double times)
{
    do {
        if (!add_term(parser, side, times))
            return false;
    } while (be_take_word(parser, '+'));
    return true;
}

static bool read_side(be_parser *parser, part *out)
{
    return add_terms(parser, out, 1);
}

static void add_changes(be_reaction *reaction, const part *side, int sign)
{
    for (const be_term *term = side->terms; term < side->terms + side->term_count; term++) {
        int i = 0;
        while (i < reaction->change_count && reaction->changes[i].species != term->species)
            i++;
        reaction->change_count += i == reaction->change_count;
        reaction->changes[i].species = term->species;
        reaction->changes[i].count += sign * term->count;
    }
}

static be_reaction make_reaction(double rate, const part *from, const part *to, int line)
{
    be_reaction reaction = {.rate = rate, .reactant_count = from->term_count, .line = line};
    for (int i = 0; i < from->term_count; i++)
        reaction.reactants[i] = from->terms[i];
    be_reaction net = {0};
    add_changes(&net, from, -1);
    add_changes(&net, to, 1);
    for (int i = 0; i < net.change_count; i++)
        if (net.changes[i].count != 0)
            reaction.changes[reaction.change_count++] = net.changes[i];
    return reaction;
}

static const part *part_for(const bundle *parts, int reaction)
{
    return &parts->parts[parts->count == 1 ? 0 : reaction];
}

static bool add_reactions(be_parser *parser, const bundle *rates, const bundle *from,
                          const bundle *to, bool rate_is_propensity)
{
    int count = from->count > to->count ? from->count : to->count;
    if (from->count != to->count && from->count != 1 && to->count != 1)
        return be_refuse_word(parser, to->start, "a bundle of %d does not match one of %d",
                              to->count, from->count);
    if (count == 1) // as in Catalyst, (a, b), X --> Y is two reactions side by side
        count = rates->count;
    if (rates->count != 1 && rates->count != count)
        return be_refuse_word(parser, rates->start, "there are %d rates for %d reactions",
                              rates->count, count);
    be_network *network = parser->network;
    for (int i = 0; parser->second_reading && i < count; i++) {
        if (network->reaction_count == BE_MAX_REACTIONS)
            return be_refuse_word(parser, rates->start,
                                  "the model is over the limit of %d reactions", BE_MAX_REACTIONS);
        be_value rate = part_for(rates, i)->rate;
        be_reaction *reaction = &network->reactions[network->reaction_count++];
        *reaction =
            make_reaction(rate.number, part_for(from, i), part_for(to, i), rates->start->line);
        reaction->rate_is_propensity = rate_is_propensity;
        if ((rate.node || rate_is_propensity) &&
            !be_add_formula(parser, reaction, rate, rates->start))
            return false;
    }
    return true;
}

// The arrow decides what the rates before it mean, so it is looked for first.
static const be_word *find_arrow(const be_word *word)
{
    for (; word->kind != BE_WORD_END && word->kind != BE_WORD_BREAK; word++)
        if (word->kind >= BE_WORD_FORWARD)
            return word;
    return NULL;
}

static bool read_both_rates(be_parser *parser, bundle *forward, bundle *backward)
{
    if (!opens_bundle(parser->at))
        return be_refuse_word(parser, parser->at,
                              "a reaction that goes both ways needs two rates, as in (kf, kb)");
    parser->at++;
    return read_bundle(parser, forward, read_rate) &&
           (be_take_word(parser, ',') || be_expected(parser, "','")) &&
           read_bundle(parser, backward, read_rate) &&
           (be_take_word(parser, ')') || be_expected(parser, "')' after the two rates"));
}

bool be_read_reactions(be_parser *parser)
{
    const be_word *arrow = find_arrow(parser->at);
    if (!arrow)
        return be_expected(parser, "a reaction with an arrow, such as k, S + I --> 2I");
    bundle rates, back_rates, left, right;
    bool both_ways = arrow->kind == BE_WORD_BOTH_WAYS;
    bool read = (both_ways ? read_both_rates(parser, &rates, &back_rates)
                           : read_bundle(parser, &rates, read_rate)) &&
                (be_take_word(parser, ',') || be_expected(parser, "',' after the rate")) &&
                read_bundle(parser, &left, read_side) &&
                (be_take_word(parser, arrow->kind) || be_expected(parser, "'+' or an arrow")) &&
                read_bundle(parser, &right, read_side) && be_skip_metadata(parser);
    if (!read)
        return false;
    if (arrow->kind == BE_WORD_BACKWARD)
        return add_reactions(parser, &rates, &right, &left, arrow->is_hollow);
    return add_reactions(parser, &rates, &left, &right, arrow->is_hollow) &&
           (!both_ways || add_reactions(parser, &back_rates, &right, &left, arrow->is_hollow));
}
