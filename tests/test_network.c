// The reader of reaction networks, on what a Catalyst.jl user would paste.
#include "src/ssa/network.h"
#include "src/ssa/run.h"
#include "src/ssa/tokens.h"
#include "src/support/embedded.h"
#include "src/support/text.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void print_terms(be_text *text, const be_network *network, const be_term *terms, int count,
                        bool with_signs)
{
    for (int i = 0; i < count; i++)
        be_text_print(text, with_signs ? " %+d%s" : " %d%s", terms[i].count,
                      network->names[terms[i].species]);
}

// Gives "S=9 I=1 | rate reactants : changes | ...", or the error. A rate has = before it
// if it is the whole propensity.
static char *describe(const char *model, const char *counts, const char *parameters)
{
    be_error error = {0};
    be_network *network = be_parse_network("m", model, counts, parameters, &error);
    assert_int_equal(error.status, network ? BE_OK : BE_BAD_INPUT);
    be_text text = {0};
    be_text_print(&text, "%s", error.message);
    for (int i = 0; network && i < network->species_count; i++)
        be_text_print(&text, "%s%s=%d", i ? " " : "", network->names[i], network->initial[i]);
    for (int i = 0; network && i < network->reaction_count; i++) {
        const be_reaction *reaction = &network->reactions[i];
        be_text_print(&text, " | %s%g", reaction->rate_is_propensity ? "=" : "",
                      be_rate_at(network, reaction, network->initial));
        print_terms(&text, network, reaction->reactants, reaction->reactant_count, false);
        be_text_print(&text, " :");
        print_terms(&text, network, reaction->changes, reaction->change_count, true);
    }
    free(network);
    return be_text_finish(&text, NULL);
}

static void assert_gives(const char *model, const char *counts, const char *parameters,
                         const char *expected, bool whole)
{
    char *found = describe(model, counts, parameters);
    if (whole || !strstr(found, expected))
        assert_string_equal(found, expected);
    free(found);
}

#define SIR "S=9 I=1 | 0.5 1S 1I : -1S +1I"

static const char *const accepted[][2] = {
    {"@species S(t)=9 I(t)=1\n@parameters k=0.5\nk, S + I --> 2I", SIR},
    {"using Catalyst, Plots\n\nrn = @reaction_network sir begin\n @species S(t)=9 I(t)=1\n"
     " 0.5, S + I --> 2*I\nend\n",
     SIR},
    {"\xEF\xBB\xBF@reaction_network begin\r\n@species begin\r\nS(t)=9, [description=\"# ] "
     "\\\"\"]\r\n"
     "I(t) = 1\r\nend\r\n1/2, S + I → I + I # hill => \r\nend\r\n",
     SIR},
    {"@reaction_network begin k, 2I <-- S +\n I; @parameters (k::Float64=.5, [unit=u\"s\"]) n=3^2;"
     "@species S(t)=n [output=true] I(t)=1 #= a #= b =#\n =# end;",
     "S=9 I=1 | 0.5 1S 1I : -1S +1I"},
    {"@reaction_network begin\r1, X --> 0, [description=\"decay\"]\rend k", "X=0 | 1 1X : -1X"},
    {"1, A + B --> C\n@species C(t)=3 Z(t) B(t)", "C=3 Z=0 B=0 A=0 | 1 1A 1B : -1A -1B +1C"},
    {"(1, 2), A + B <--> C", "A=0 B=0 C=0 | 1 1A 1B : -1A -1B +1C | 2 1C : -1C +1A +1B"},
    {"3, (X, Y) --> ∅", "X=0 Y=0 | 3 1X : -1X | 3 1Y : -1Y"},
    {"(1, 2), Ø --> (X, 2Y)", "X=0 Y=0 | 1 : +1X | 2 : +2Y"},
    {"((1, 2), 3), 0 ⇌ (X, Y)", "X=0 Y=0 | 1 : +1X | 2 : +1Y | 3 1X : -1X | 3 1Y : -1Y"},
    {"(1 + 1) * 2, 2(X + 3Y) + X --> (Y + 0X)", "X=0 Y=0 | 4 3X 6Y : -3X -5Y"},
    {"1, 2E+S --> E", "E=0 S=0 | 1 2E 1S : -1E -1S"},
    {"@parameters n=3 γ₁=2\nγ₁,Pᵢ→n*X′", "Pᵢ=0 X′=0 | 2 1Pᵢ : -1Pᵢ +3X′"},
    {"1, X -->\n X", "X=0 | 1 1X :"},
    {"@species X(t)=2 Y(t)=3\n(hill(X, 10, 4, 2), hillr(X, 10, 4, 2), hillar(X, Y, 58, 4, 2)), 0 "
     "--> (X, Y, Z)",
     "X=2 Y=3 Z=0 | 2 : +1X | 8 : +1Y | 8 : +1Z"},
    {"(mm(X, 10, 3), mmr(X, 10, 3)), Y <--> 0\n@species X(t)=2", "X=2 Y=0 | 4 1Y : -1Y | 6 : +1Y"},
    {"@species X(t)=3\n2X^2 - 1/2X*6, 2X => 0", "X=3 | =17 2X : -2X"},
    {"@parameters m=2 n=3\n1, (n - m)*A --> (m*n)*B + (m + 1)C + n^2/3*D + m*n*(E + 2F)",
     "A=0 B=0 C=0 D=0 E=0 F=0 | 1 1A : -1A +6B +3C +3D +6E +12F"},
    {"nets[i + 1].rn::Model = @reaction_network $name begin\n1, X --> 0\nend", "X=0 | 1 1X : -1X"},
    {"1, \u00B5 + \u025B + e\u0301 + \u2126 --> \u03BC + \u03B5 + \u00E9 + \u03A9",
     "\u03BC=0 \u03B5=0 \u00E9=0 \u03A9=0 | 1 1\u03BC 1\u03B5 1\u00E9 1\u03A9 :"},
    {"begin (1, 2), X --> 0 end", "X=0 | 1 1X : -1X | 2 1X : -1X"},
    {"1, X₁ --> X1", "X₁=0 X1=0 | 1 1X₁ : -1X₁ +1X1"},
};

static void reads_what_catalyst_reads(void **state)
{
    (void)state;
    for (size_t i = 0; i < BE_LENGTH(accepted); i++)
        assert_gives(accepted[i][0], NULL, NULL, accepted[i][1], true);
}

static void assert_arrows(const char *arrows, const char *rates, const char *expected)
{
    for (size_t length; *arrows; arrows += length + (arrows[length] == ' ')) {
        length = strcspn(arrows, " ");
        char model[64];
        be_format(model, sizeof model, "%s, A%.*sB", rates, (int)length, arrows);
        assert_gives(model, NULL, NULL, expected, false);
    }
}

static void knows_every_arrow(void **state)
{
    (void)state;
    assert_arrows("--> > → ↣ ↦ ⇾ ⟶ ⟼ ⥟ ⇀ ⇁", "1", "B=0 | 1 1A : -1A +1B");
    assert_arrows("<-- < ← ↢ ↤ ⇽ ⟵ ⟻ ⥚ ⥞ ↼ ↽", "1", "B=0 | 1 1B : -1B +1A");
    assert_arrows("<--> ↔ ⟷ ⇄ ⇆ ⇌ ⇋", "(1, 2)", "| 1 1A : -1A +1B | 2 1B : -1B +1A");
    assert_arrows("=> ⇒ ⟾", "3", "B=0 | =3 1A : -1A +1B");
    assert_arrows("<= ⇐ ⟽", "3", "B=0 | =3 1B : -1B +1A");
    assert_arrows("<=> ⇔ ⟺", "(1, 2)", "| =1 1A : -1A +1B | =2 1B : -1B +1A");
}

static void follows_julia_in_arithmetic(void **state)
{
    (void)state;
    const struct {
        const char *rate;
        double value;
    } cases[] = {
        {"2k", 8},        {"1/2k", 0.125},  {"1/2*k", 2},       {"2k^2", 32},      {"2^3^2", 512},
        {"20 + -k^2", 4}, {"2^-1", 0.5},    {"9 - 3 - 2", 4},   {"8/4/2", 1},      {"2(k + 1)", 10},
        {"(1 + 1)k", 8},  {"sqrt(k)/2", 1}, {"(max(k, 5))", 5}, {"1_000", 1000},   {"1E+2", 100},
        {"1/2//8", 4},    {"2π", 2 * M_PI}, {"twice", 8},       {"exp(0) − 1", 0}, {"2^2k", 256},
    };
    for (size_t i = 0; i < BE_LENGTH(cases); i++) {
        char model[128];
        be_format(model, sizeof model, "@parameters twice=2k k=4\n%s, X --> 0", cases[i].rate);
        be_error error = {0};
        be_network *network = be_parse_network("m", model, NULL, NULL, &error);
        if (!network || network->reactions[0].rate != cases[i].value)
            fail_msg("%s is not %g. %s", cases[i].rate, cases[i].value, error.message);
        free(network);
    }
}

static void refuses_by_name_line_and_column(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"hill(X, 1, 2), 0 --> X", "line 1, column 1: 'hill' is written as hill(X, v, K, n)"},
        {"mm(X, 1, 2, 3), 0 --> X", "'mm' is written as mm(X, v, K)"},
        {"@parameters γ=1\r\n1, γ*Y*X --> 0\r\n1, Y --> 0", "line 2, column 6: the species 'Y'"},
        {"@parameters k=2X\nk, X --> 0", "column 16: the species 'X'"},
        {"1, (1/2)*X --> 0", "must be a whole number"},
        {"1, 4/(2)X --> 0", "expected a species"},
        {"1, X --> 0\n@discrete_events 1 => [X ~ 0]", "line 2, column 1: '@discrete_events'"},
        {"2sin(t), X --> 0", "line 1, column 6: a rate that depends on the time 't'"},
        {"f(1), X --> 0", "column 1: unknown function 'f'"},
        {"#=\n=# 2*kk, X --> 0", "line 2, column 6: the unknown name 'kk' has no value"},
        {"@parameters k\nk, X --> 0", "line 2, column 1: the parameter 'k' has no value"},
        {"(1, 1 - 2), X <--> 0", "column 5: the rate at '1' is negative (-1)"},
        {"1/0, X --> 0", "is not finite"},
        {"max(1, 0/0), X --> 0", "is not finite"},
        {"@species X(t)=-1\n1, X --> 0", "column 15: the count of 'X' must be a whole number"},
        {"@species X(t)=1.5\n1, X --> 0", "not 1.5"},
        {"@species X(t)=2^31\n1, X --> 0", "not 2147483648"},
        {"1, 1.5X --> 0", "column 4: the stoichiometry '1.5'"},
        {"1, 600X + 600X --> 0", "over the limit of 1000"},
        {"1, A+B+C+D+E+F+G+H+I --> 0", "column 20: this side is over the limit of 8"},
        {"@parameters a=b b=a\na, X --> 0", "depends on itself"},
        {"@parameters k=1 k=2\nk, X --> 0", "column 17: 'k' is declared twice"},
        {"@parameters X=1\n1, X --> 0", "'X' is declared as a parameter"},
        {"@parameters X=1 [isconstantspecies=true]\n1, X --> Y", "'isconstantspecies'"},
        {"1, X --> 0, [only_use_rate=true]", "column 14: the metadata 'only_use_rate'"},
        {"@combinatoric_ratelaws false\n1, X --> 0", "'@combinatoric_ratelaws'"},
        {"@parameters k[1:2]\n1, X --> 0", "arrays such as 'k'"},
        {"1, t --> 0", "'t' cannot name"},
        {"1, X <--> Y", "needs two rates"},
        {"(1, 2), X --> (A, B, C)", "2 rates for 3 reactions"},
        {"1, (X, Y) --> (A, B, C)", "a bundle of 3 does not match one of 2"},
        {"1, X --> Y --> Z", "column 12: found '-->'"},
        {"1, X -->\n2, Y --> 0", "line 2, column 1: found '2', but expected a species"},
        {"\033[1m1, X --> 0", "column 1: this is a control character"},
        {"X --> Y", "expected ',' after the rate"},
        {"1, (X --> Y", "column 4: this bracket is never closed"},
        {"1, X --> Y #= ", "column 12: this #= comment is never closed"},
        {"1, \xE9 --> Y", "column 4: this is not UTF-8"},
        {"@reaction_network begin\n1, X --> 0", "column 19: this 'begin' has no 'end'"},
        {"begin\n1, X --> 0\nend\nu0 = [:X => 1]", "line 4, column 1: found 'u0'"},
        {"# nothing", "m has no reactions"},
        {"1, 0 --> 0", "m has no species"},
    };
    for (size_t i = 0; i < BE_LENGTH(cases); i++)
        assert_gives(cases[i][0], NULL, NULL, cases[i][1], false);
}

static void flags_replace_defaults(void **state)
{
    (void)state;
    const char *model = "@species S(t)=n I(t)=unset\n@parameters n=1 k=2c\nk, S + I --> 2I";
    assert_gives(model, "I=5, I=1e0", "n=9\nc=1/4", SIR, true);
    assert_gives(model, "[:S => 9, :I => 1]", "k=0.5", SIR, true);
    assert_gives(model, "Q=1", NULL, "--init: unknown species 'Q'", true);
    assert_gives(model, NULL, "q=1", "--param: unknown parameter 'q'", true);
    assert_gives(model, "k=1", NULL, "'k' is a parameter; set it with --param", false);
    assert_gives(model, NULL, "S=1", "'S' is a species; set it with --init", false);
    assert_gives(model, "S=1k", NULL, "without 'k'", false);
    assert_gives(model, "S=1,000", NULL, "found '000'", false);
    assert_gives(model, "I=0.5", "k=1", "--init: the count of 'I'", false);
    assert_gives(model, "I=1", "k=-1", "line 3, column 1: the rate at 'k' is negative", false);
}

// `piece` is repeated, with its number in place of a $.
static void assert_repeated(const char *before, const char *piece, int times, const char *after,
                            const char *expected)
{
    be_text text = {0};
    be_text_print(&text, "%s", before);
    for (int i = 0; i < times; i++)
        for (const char *at = piece; *at; at++)
            if (*at == '$')
                be_text_print(&text, "%d", i);
            else
                be_text_add(&text, at, 1);
    be_text_print(&text, "%s", after);
    assert_gives(text.data, NULL, NULL, expected, false);
    be_text_free(&text);
}

static void keeps_to_its_limits(void **state)
{
    (void)state;
    assert_repeated("", "1, X$ --> 0\n", BE_MAX_SPECIES, "", "X255=0 |");
    assert_repeated("", "1, X$ --> 0\n", BE_MAX_SPECIES + 1, "", "limit of 256 species");
    assert_repeated("", "$, X --> 0\n", BE_MAX_REACTIONS, "", "| 1023 1X");
    assert_repeated("", "$, X --> 0\n", BE_MAX_REACTIONS + 1, "", "limit of 1024 reactions");
    assert_repeated("@parameters", " k$", 4097, "", "limit of 4096 names");
    assert_repeated("1, (", "X,", 65, ") --> 0", "limit of 64 parts");
    assert_repeated("1, 0 --> ", "X", 63, "", "X=0 |");
    assert_repeated("1, 0 --> ", "X", 64, "", "limit of 63 bytes");
    assert_repeated("", "(", 100000, "", "column 65: brackets nest beyond the limit of 64");
    assert_repeated("", "1^", 100000, "1, X --> 0", "nests beyond the limit of 64");
    assert_repeated("", "X^", 15, "X, X --> 0", "1X : -1X");
    assert_repeated("", "X^", 16, "X, X --> 0", "limit of 16 values");
    assert_repeated("", "X+", BE_MAX_STEPS / 2 - 1, "X, X --> 0", "| 0 1X");
    assert_repeated("", "X+", BE_MAX_STEPS / 2, "X, X --> 0", "limit of 16384 steps");
    assert_repeated("", "-", 100000, "3, X --> 0", "| 3 1X");
    assert_repeated("", " ", BE_MAX_MODEL_BYTES + 1, "", "limit of 1048576 bytes");
}

static void ships_its_models(void **state)
{
    (void)state;
    assert_gives(be_embedded("models/sir.txt"), NULL, NULL,
                 "S=999 I=1 R=0 | 0.0001 1S 1I : -1S +1I | 0.01 1I : -1I +1R", true);
    assert_gives(be_embedded("models/birth_death.txt"), NULL, NULL, "1X : +1X | ", false);
    assert_gives(be_embedded("models/dimerisation.txt"), NULL, NULL, "2P : -2P +1D", false);
    assert_gives(be_embedded("models/michaelis_menten.txt"), NULL, NULL, "-1SE +1P +1E", false);
    assert_gives(be_embedded("models/repressilator.txt"), NULL, NULL, "| 0.444444 : +1m₂", false);
    assert_gives(be_embedded("models/vilar.txt"), NULL, NULL, "| 2 1A 1R : -1A -1R +1C", false);
}

// --- Fuzzing

static size_t draw(uint64_t *seed, size_t below)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(*seed >> 33) % below;
}

// Replaces a few bytes with a piece of the notation, a byte, or a part of another model.
static char *mutate(const char *model, uint64_t *seed)
{
    static const char *const pieces[] = {
        "",  "(", ")", "()", "[",    "[]",    ",",      "\n",        "-->",          "<-->",
        "⇌", "+", "*", "^",  "-",    "=",     "\"",     "\\",        "#=",           "=#",
        "0", "2", "X", "k",  "1e99", " end ", "begin ", "@species ", "@parameters ", "(X, Y)"};
    const char *other = accepted[draw(seed, BE_LENGTH(accepted))][0];
    other += draw(seed, strlen(other));
    size_t length = strlen(model), start = draw(seed, length + 1);
    size_t removed = draw(seed, 20) == 0 ? length : draw(seed, 3), kind = draw(seed, 4);
    be_text text = {0};
    be_text_add(&text, model, start);
    if (kind == 0)
        be_text_print(&text, "%c", (int)(1 + draw(seed, 255)));
    else if (kind == 1)
        be_text_print(&text, "%.*s", (int)draw(seed, 24), other);
    else
        be_text_print(&text, "%s", pieces[draw(seed, BE_LENGTH(pieces))]);
    be_text_print(&text, "%s", start + removed < length ? model + start + removed : "");
    char *exact = strdup(text.data); // so that a sanitizer sees a read past the end
    be_text_free(&text);
    return exact;
}

static void assert_sound(const be_network *network)
{
    assert_in_range(network->species_count, 1, BE_MAX_SPECIES);
    assert_in_range(network->reaction_count, 1, BE_MAX_REACTIONS);
    for (int i = 0; i < network->species_count; i++)
        assert_true(network->names[i][0] && network->initial[i] >= 0);
    for (int r = 0; r < network->reaction_count; r++) {
        const be_reaction *reaction = &network->reactions[r];
        assert_true(reaction->rate >= 0 && isfinite(reaction->rate));
        int needed[BE_MAX_SPECIES] = {0};
        for (int i = 0; i < reaction->reactant_count; i++) {
            be_term term = reaction->reactants[i];
            assert_in_range(term.species, 0, network->species_count - 1);
            assert_in_range(term.count, 1, BE_MAX_STOICHIOMETRY);
            assert_int_equal(needed[term.species], 0);
            needed[term.species] = term.count;
        }
        for (int i = 0; i < reaction->change_count; i++) {
            be_term term = reaction->changes[i];
            assert_in_range(term.species, 0, network->species_count - 1);
            assert_true(term.count != 0 && term.count >= -needed[term.species]);
        }
    }
}

static void survives_mutated_models(void **state)
{
    (void)state;
    enum { TRIALS = 20000 };
    uint64_t seed = 1;
    int read = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        bool on_flags = trial % 8 == 0;
        const char *model = trial % 8 == 1 ? be_embedded("models/vilar.txt")
                                           : accepted[draw(&seed, BE_LENGTH(accepted))][0];
        char *text = mutate(on_flags ? "S=9, I=1e0" : model, &seed);
        while (draw(&seed, 2)) {
            char *next = mutate(text, &seed);
            free(text);
            text = next;
        }
        be_error error = {0};
        be_network *network = be_parse_network("m", on_flags ? accepted[0][0] : text,
                                               on_flags ? text : NULL, NULL, &error);
        assert_int_equal(error.status, network ? BE_OK : BE_BAD_INPUT);
        assert_null(strpbrk(error.message, "\r\n\033"));
        if (network)
            assert_sound(network);
        read += network != NULL;
        free(network);
        free(text);
    }
    assert_in_range(read, TRIALS / 20, TRIALS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_catalyst_reads),
        cmocka_unit_test(knows_every_arrow),
        cmocka_unit_test(follows_julia_in_arithmetic),
        cmocka_unit_test(refuses_by_name_line_and_column),
        cmocka_unit_test(flags_replace_defaults),
        cmocka_unit_test(keeps_to_its_limits),
        cmocka_unit_test(ships_its_models),
        cmocka_unit_test(survives_mutated_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
