// Rates and defaults: arithmetic on parameters and counts, with Julia's precedence.
#include "src/ssa/parser.h"

#include <math.h>

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"π", M_PI}, {"ℯ", M_E}, {"Inf", INFINITY}, {"NaN", NAN}};

// What a function does, where that takes more than one operation.
enum { LOG2 = SSA_MAX + 1, LOG10, MM, MMR, HILL, HILLR, HILLAR };
enum { MOST_ARGUMENTS = 5 };

static const struct {
    const char *name, *parameters;
    int operation;
} functions[] = {
    {"exp", "x", SSA_EXP},
    {"log", "x", SSA_LOG},
    {"log2", "x", LOG2},
    {"log10", "x", LOG10},
    {"sqrt", "x", SSA_SQRT},
    {"abs", "x", SSA_ABS},
    {"sin", "x", SSA_SIN},
    {"cos", "x", SSA_COS},
    {"min", "a, b", SSA_MIN},
    {"max", "a, b", SSA_MAX},
    {"mm", "X, v, K", MM},
    {"mmr", "X, v, K", MMR},
    {"hill", "X, v, K, n", HILL},
    {"hillr", "X, v, K, n", HILLR},
    {"hillar", "X, Y, v, K, n", HILLAR},
};

static bool read_signed(be_parser *parser, be_value *value);
static bool read_sum(be_parser *parser, be_value *value);

static bool find_constant(const be_word *name, double *value)
{
    for (size_t i = 0; i < BE_LENGTH(constants); i++)
        if (be_word_is(name, constants[i].name)) {
            *value = constants[i].value;
            return true;
        }
    return false;
}

bool be_is_constant_name(const be_word *name)
{
    return find_constant(name, &(double){0});
}

bool be_work_out(be_parser *parser, be_symbol *symbol)
{
    if (symbol->progress == BE_IN_PROGRESS)
        return be_refuse_word(parser, symbol->definition, "the value of '%s' depends on itself",
                              be_show_word(symbol->name).text);
    if (symbol->progress == BE_WORKED_OUT)
        return true;
    const be_word *resume = parser->at;
    parser->at = symbol->definition;
    symbol->progress = BE_IN_PROGRESS;
    bool read = be_read_arithmetic(parser, &symbol->value);
    symbol->progress = BE_WORKED_OUT;
    parser->at = resume;
    return read;
}

static bool read_named_value(be_parser *parser, be_value *value)
{
    const be_word *name = parser->at++;
    be_shown shown = be_show_word(name);
    *value = be_constant(1);
    if (find_constant(name, &value->number))
        return true;
    // On the command line 1k would look like a thousand, and be k.
    if (name->line == 0)
        return be_refuse_word(parser, name, "a value is a number such as 1e3 or 1/3, without '%s'",
                              shown.text);
    if (be_word_is(name, "t"))
        return be_refuse_word(parser, name, "a rate that depends on the time 't' is not supported");
    be_symbol *symbol = be_meet_symbol(parser, name);
    if (!symbol || !parser->second_reading)
        return symbol != NULL;
    if (symbol->is_species && !parser->in_rate)
        return be_refuse_word(parser, name,
                              "the species '%s' can stand in a rate, but not in a default or a "
                              "stoichiometry",
                              shown.text);
    if (symbol->is_species) {
        *value = be_count_of(parser, symbol->species);
        return true;
    }
    if (!symbol->definition)
        return be_refuse_word(parser, name, "%s '%s' has no value; give it one with --param %s=...",
                              symbol->is_declared ? "the parameter" : "the unknown name",
                              shown.text, shown.text);
    bool known = be_work_out(parser, symbol);
    value->number = symbol->value;
    return known;
}

// Catalyst's rate laws are all v A^n / (X^n + K^n), where A is X if it activates and K if it
// represses. mm and mmr have no n, and hillar adds a repressor's Y^n below the line.
static be_value rate_law(be_parser *parser, int law, const be_value *arguments)
{
    const be_value *rest = arguments + (law == HILLAR ? 2 : 1);
    be_value x = arguments[0], v = rest[0], k = rest[1], n = rest[2];
    if (law != MM && law != MMR) {
        x = be_operate(parser, SSA_POWER, x, n);
        k = be_operate(parser, SSA_POWER, k, n);
    }
    be_value above = be_operate(parser, SSA_MULTIPLY, v, law == MMR || law == HILLR ? k : x);
    if (law == HILLAR)
        x = be_operate(parser, SSA_ADD, x, be_operate(parser, SSA_POWER, arguments[1], n));
    return be_operate(parser, SSA_DIVIDE, above, be_operate(parser, SSA_ADD, x, k));
}

static be_value call(be_parser *parser, int operation, const be_value *arguments)
{
    be_value x = arguments[0];
    if (operation >= MM)
        return rate_law(parser, operation, arguments);
    if (operation < LOG2)
        return be_operate(parser, operation, x, operation < SSA_ADD ? x : arguments[1]);
    if (!x.node) // exact for powers of the base
        return be_constant(operation == LOG2 ? log2(x.number) : log10(x.number));
    return be_operate(parser, SSA_DIVIDE, be_operate(parser, SSA_LOG, x, x),
                      be_constant(operation == LOG2 ? M_LN2 : M_LN10));
}

static bool read_call(be_parser *parser, be_value *value)
{
    const be_word *name = parser->at;
    parser->at += 2;
    size_t i = 0;
    while (i < BE_LENGTH(functions) && !be_word_is(name, functions[i].name))
        i++;
    if (i == BE_LENGTH(functions))
        return be_refuse_word(parser, name,
                              "unknown function '%s'; a rate may use hill, hillr, hillar, mm, mmr, "
                              "exp, log, log2, log10, sqrt, abs, sin, cos, min and max",
                              be_show_word(name).text);
    be_value arguments[MOST_ARGUMENTS] = {0}, *next = arguments;
    const char *wanted = functions[i].parameters;
    do {
        if (!read_sum(parser, next++))
            return false;
        wanted = strchr(wanted + 1, ',');
    } while (be_take_word(parser, ',') && wanted && parser->at->kind != ')');
    if (wanted || !be_take_word(parser, ')'))
        return be_refuse_word(parser, name, "'%s' is written as %s(%s)", functions[i].name,
                              functions[i].name, functions[i].parameters);
    *value = call(parser, functions[i].operation, arguments);
    return true;
}

// Reads the right side of an operation whose left side is `value`, and leaves the result there.
static bool read_right(be_parser *parser, int operation, be_value *value,
                       bool (*read)(be_parser *, be_value *))
{
    be_value right = {0};
    if (!read(parser, &right))
        return false;
    *value = be_operate(parser, operation, *value, right);
    return true;
}

static bool read_operand(be_parser *parser, be_value *value)
{
    const be_word *word = parser->at;
    if (word->kind == BE_WORD_NAME)
        return word[1].kind == '(' && word[1].touches ? read_call(parser, value)
                                                      : read_named_value(parser, value);
    *value = be_constant(word->number);
    if (!be_take_word(parser, BE_WORD_NUMBER)) {
        if (!be_take_word(parser, '('))
            return be_expected(parser, "a number or a parameter");
        if (!read_sum(parser, value) || !(be_take_word(parser, ')') || be_expected(parser, "')'")))
            return false;
    }
    // A product without its sign binds tighter than one with it: 1/2k is 1/(2k).
    bool is_product = parser->at->touches && parser->at != parser->last_star &&
                      (parser->at->kind == BE_WORD_NAME || parser->at->kind == '(');
    return !is_product || read_right(parser, SSA_MULTIPLY, value, read_signed);
}

static bool read_power(be_parser *parser, be_value *value)
{
    return read_operand(parser, value) &&
           (!be_take_word(parser, '^') || read_right(parser, SSA_POWER, value, read_signed));
}

// Every recursion passes through here, so this is where it is limited.
static bool read_signed(be_parser *parser, be_value *value)
{
    if (parser->depth > BE_MAX_MODEL_NESTING)
        return be_refuse_word(parser, parser->at, "this arithmetic nests beyond the limit of %d",
                              BE_MAX_MODEL_NESTING);
    bool is_negative = false;
    for (; parser->at->kind == '-' || parser->at->kind == '+'; parser->at++)
        is_negative ^= parser->at->kind == '-';
    parser->depth++;
    bool read = read_power(parser, value);
    parser->depth--;
    if (read && is_negative)
        *value = be_operate(parser, SSA_MULTIPLY, *value, be_constant(-1));
    return read;
}

// A fraction binds tighter than a division: 1/2//3 is 1/(2//3).
static bool read_fraction(be_parser *parser, be_value *value)
{
    bool read = read_signed(parser, value);
    while (read && be_word_is(parser->at, "//")) {
        parser->at++;
        read = read_right(parser, SSA_DIVIDE, value, read_signed);
    }
    return read;
}

static bool read_product(be_parser *parser, be_value *value)
{
    bool read = read_fraction(parser, value);
    while (read && parser->at != parser->last_star &&
           (parser->at->kind == '*' || parser->at->kind == '/')) {
        int operation = parser->at++->kind == '/' ? SSA_DIVIDE : SSA_MULTIPLY;
        read = read_right(parser, operation, value, read_fraction);
    }
    return read;
}

static bool read_sum(be_parser *parser, be_value *value)
{
    bool read = read_product(parser, value);
    while (read && (parser->at->kind == '+' || parser->at->kind == '-'))
        read = read_right(parser, SSA_ADD, value, read_product); // with its sign
    return read;
}

bool be_read_arithmetic(be_parser *parser, double *value)
{
    bool in_rate = parser->in_rate; // a rate may need a parameter's default
    parser->in_rate = false;
    be_value sum = {0};
    bool read = read_sum(parser, &sum);
    parser->in_rate = in_rate;
    *value = sum.number;
    return read;
}

bool be_read_rate(be_parser *parser, be_value *value)
{
    parser->in_rate = true;
    bool read = read_sum(parser, value);
    parser->in_rate = false;
    return read;
}

bool be_read_stoichiometry(be_parser *parser, const be_word *last_star, double *value)
{
    parser->last_star = last_star;
    be_value product = {0};
    bool read = read_product(parser, &product);
    parser->last_star = NULL;
    *value = product.number;
    return read && (parser->at == last_star || be_expected(parser, "'*' and a species"));
}
