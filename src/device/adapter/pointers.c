// An OpenCL pointer says which memory it points into, and a CUDA pointer does not. This finds the
// common places where an address in device memory reaches a pointer with no marker, so that the
// user reads a rewrite rather than a compile error. The compiler catches any that are missed.
#include "src/device/adapter/code.h"

enum { MOST_VARIABLES = 256, MOST_FUNCTIONS = 256, LONGEST_LOOK_BACK = 128 };

typedef struct {
    const be_token *name;
    const char *marker; // for the memory that it is in or points into; NULL if the thread's own
    int rank;           // how many subscripts reach a value
    int depth;
} variable;

typedef struct {
    be_code *code;
    be_error *error;
    variable variables[MOST_VARIABLES];
    int variable_count;
    int functions[MOST_FUNCTIONS]; // the positions of their names
    int function_count;
} checker;

static const char *marker_of(const be_token *word)
{
    if (be_token_is(word, "BE_GLOBAL __global"))
        return "BE_GLOBAL";
    if (be_token_is(word, "BE_SHARED __local __shared__"))
        return "BE_SHARED";
    return be_token_is(word, "BE_CONSTANT __constant __constant__") ? "BE_CONSTANT" : NULL;
}

// Looks through one macro, as a header shared with the host may wrap its markers.
static const char *find_marker(be_code *code, int first, int end)
{
    for (int at = first; at < end; at++) {
        const be_token *word = be_at(code, at);
        const char *marker = marker_of(word);
        for (int i = 0; !marker && i < code->macros.count; i++) {
            const be_token *macro = &code->tokens[code->macros.at[i]];
            if (be_tokens_match(macro, word))
                marker = marker_of(macro + 1);
        }
        if (marker)
            return marker;
    }
    return NULL;
}

static const variable *look_up(const checker *c, const be_token *name)
{
    for (int i = c->variable_count - 1; i >= 0; i--)
        if (be_tokens_match(c->variables[i].name, name))
            return &c->variables[i];
    return NULL;
}

// Records the variable that [first, end) declares, and returns whether there is one.
static bool declare(checker *c, int first, int end, const char *marker, int depth)
{
    be_code *code = c->code;
    int name = be_find(code, first, end, "= [") - 1;
    if (!be_is_word(code, name))
        return false;
    variable v = {.name = be_at(code, name), .marker = marker, .depth = depth};
    for (int at = first; at < name; at++)
        v.rank += (int)be_is(code, at, "*");
    // An array of pointers, or a plain number beside a marked pointer, is the thread's own.
    bool has_star = v.rank > 0;
    for (int at = name + 1; be_is(code, at, "["); at = be_skip(code, at))
        v.rank++;
    if (has_star && v.rank > 1)
        v = (variable){.name = v.name, .depth = depth};
    if (c->variable_count < MOST_VARIABLES)
        c->variables[c->variable_count++] = v;
    return true;
}

static void declare_parameters(checker *c, int open, bool is_kernel)
{
    be_code *code = c->code;
    int close = be_at(code, open)->partner;
    for (int first = open + 1; first < close;) {
        int end = be_find(code, first, close, ",");
        const char *marker = find_marker(code, first, end);
        if (!marker && is_kernel && be_find(code, first, end, "* [") < end)
            marker = "BE_GLOBAL";
        declare(c, first, end, marker, 1);
        first = end + 1;
    }
}

// A declaration is two or more words, perhaps with stars, before one of `= [ , ;`.
static void declare_statement(checker *c, int first)
{
    be_code *code = c->code;
    if (!be_is_word(code, first) || be_is(code, first, "return else do goto case typedef"))
        return;
    int at = first;
    while (be_is_word(code, at) || be_is(code, at, "*"))
        at = be_is(code, at, BE_ATTRIBUTES) ? be_skip(code, at + 1) : at + 1;
    if (at < first + 2 || !be_is(code, at, "= [ , ;"))
        return;
    int depth = be_at(code, first)->depth;
    const char *marker = depth == 0 ? "BE_CONSTANT" : find_marker(code, first, at);
    for (bool more = true; more;) {
        int end = be_find(code, first, code->live.count, ", ; ) }");
        more = declare(c, first, end, marker, depth) && be_is(code, end, ",");
        first = end + 1;
    }
}

static bool is_unary(be_code *code, int at, const char *symbol)
{
    const be_token *before = be_at(code, at - 1);
    bool is_after_cast = be_token_is(before, ")") && be_is(code, at - 2, "*");
    return be_is(code, at, symbol) &&
           (is_after_cast || (before->kind == BE_TOKEN_SYMBOL && !be_token_is(before, ") ]")));
}

// Whether the variable at `at` is used for an address, rather than for a value there.
static bool is_address(be_code *code, int at, const variable *v)
{
    int levels = v->rank + (int)is_unary(code, at - 1, "&") - (int)is_unary(code, at - 1, "*");
    int next = at + 1;
    for (; be_is(code, next, "[ ->"); next = be_skip(code, next))
        levels--;
    return levels > 0 && !be_is(code, next, "? == != && ||");
}

static bool check_cast(const checker *c, int at, const variable *v)
{
    be_code *code = c->code;
    int close = at - 1;
    while (be_is(code, close, "& ("))
        close--;
    if (!be_is(code, close, ")") || !be_is(code, close - 1, "*") ||
        find_marker(code, be_at(code, close)->partner, close))
        return true;
    return be_refuse(c->error, be_at(code, at),
                     "the cast of `%.*s` does not say which memory it points into; start the "
                     "type with %s, as in (%s float4 *)",
                     v->name->length, v->name->text, v->marker, v->marker);
}

static bool refuse_pointer(const checker *c, const be_token *pointer, const variable *v)
{
    return be_refuse(c->error, pointer,
                     "the pointer `%.*s` points into `%.*s` without saying which memory that is; "
                     "start its declaration with %s, as in `%s float *%.*s`",
                     pointer->length, pointer->text, v->name->length, v->name->text, v->marker,
                     v->marker, pointer->length, pointer->text);
}

static bool check_assignment(const checker *c, int equals, const variable *v)
{
    const variable *target = look_up(c, be_at(c->code, equals - 1));
    if (!target || target->marker || target->rank != 1 || is_unary(c->code, equals - 2, "*") ||
        be_is(c->code, equals - 2, ". ->"))
        return true;
    return refuse_pointer(c, target->name, v);
}

static bool check_argument(const checker *c, int call, int index, const variable *v)
{
    be_code *code = c->code;
    for (int i = 0; i < c->function_count; i++) {
        int name = c->functions[i];
        if (!be_tokens_match(be_at(code, name), be_at(code, call)))
            continue;
        int close = be_at(code, name + 1)->partner;
        int first = name + 2;
        for (int skipped = 0; skipped < index; skipped++)
            first = be_find(code, first, close, ",") + 1;
        int end = be_find(code, first, close, ",");
        if (be_find(code, first, end, "* [") < end && !find_marker(code, first, end))
            return refuse_pointer(c, be_at(code, be_find(code, first, end, "[") - 1), v);
    }
    return true;
}

// Walks back from an address to the assignment or call that receives it.
static bool check_receiver(const checker *c, int use, const variable *v)
{
    be_code *code = c->code;
    int commas = 0;
    for (int at = use - 1; at >= 0 && use - at < LONGEST_LOOK_BACK; at--) {
        if (be_is(code, at, "; { } [") || (be_is(code, at, "(") && is_unary(code, at - 1, "*")))
            break;
        if (be_is(code, at, "=") && commas == 0)
            return check_assignment(c, at, v);
        if (be_is(code, at, "(") && be_is_word(code, at - 1))
            return check_argument(c, at - 1, commas, v);
        commas += (int)be_is(code, at, ",");
        if (be_is(code, at, ") ]"))
            at = be_at(code, at)->partner;
    }
    return true;
}

static bool check_use(const checker *c, int at)
{
    if (!be_is_word(c->code, at) || be_is(c->code, at - 1, ". ->"))
        return true;
    const variable *v = look_up(c, be_at(c->code, at));
    if (!v || !v->marker || v->name == be_at(c->code, at) || !is_address(c->code, at, v))
        return true;
    return check_cast(c, at, v) && check_receiver(c, at, v);
}

static bool starts_function(be_code *code, int at)
{
    return be_at(code, at)->depth == 0 && be_is_word(code, at) && be_body(code, at) > 0;
}

bool be_check_pointers(be_code *code, be_error *error)
{
    checker c = {.code = code, .error = error};
    for (int at = 0; at < code->live.count && c.function_count < MOST_FUNCTIONS; at++)
        if (starts_function(code, at))
            c.functions[c.function_count++] = at;

    int kernel = -1;
    for (int at = 0; at < code->live.count; at++) {
        const be_token *token = be_at(code, at);
        if (be_token_is(token, "}"))
            while (c.variable_count > 0 && c.variables[c.variable_count - 1].depth > token->depth)
                c.variable_count--;
        if (be_token_is(token, "__global__"))
            kernel = be_kernel_name(code, at);
        if (starts_function(code, at))
            declare_parameters(&c, at + 1, at == kernel);
        else if (at == 0 || be_is(code, at - 1, "; { }") || be_is(code, at - 2, "for"))
            declare_statement(&c, at);
        if (token->depth > 0 && !check_use(&c, at))
            return false;
    }
    return true;
}
