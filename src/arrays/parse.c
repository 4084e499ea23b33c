// From an expression's text to its tree, by recursive descent, with C's precedence. Each function
// gives the index of the node that it made, or REFUSED.
#include "src/arrays/syntax.h"
#include "src/support/c_locale.h"
#include "src/support/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { REFUSED = -1, MOST_QUOTED = 60 };

typedef struct {
    be_expression *expression;
    const be_binding *names;
    be_error *error;
    const char *at;
    int depth;
} parser;

bool be_refuse_expression(const be_expression *expression, int column, be_error *error,
                          const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    char quoted[MOST_QUOTED + 1];
    be_format(quoted, sizeof quoted, "%s", expression->text);
    for (char *c = quoted; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    return be_fail(error, BE_BAD_INPUT, "in \"%s%s\", column %d: %s", quoted,
                   expression->text[strlen(quoted)] ? "..." : "", column, cause);
}

static int column_of(const parser *p, const char *at)
{
    return (int)(at - p->expression->text) + 1;
}

#define refuse(p, at, ...)                                                                         \
    (be_refuse_expression((p)->expression, column_of(p, at), (p)->error, __VA_ARGS__), REFUSED)

static bool is_in_name(char c)
{
    return be_is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static int name_length(const char *at)
{
    int length = 0;
    while (is_in_name(at[length]))
        length++;
    return length;
}

static char peek(parser *p)
{
    while (*p->at == ' ' || (*p->at >= '\t' && *p->at <= '\r'))
        p->at++;
    return *p->at;
}

static bool accept(parser *p, char c)
{
    if (peek(p) != c)
        return false;
    p->at++;
    return true;
}

static int expected(parser *p, const char *what)
{
    char c = peek(p);
    if (c == '\0')
        return refuse(p, p->at, "expected %s, but the expression ends", what);
    if (c == '^' || (c == '*' && p->at > p->expression->text && p->at[-1] == '*'))
        return refuse(p, p->at, "write a power as pow(x, y)");
    if (c < ' ' || c > '~')
        return refuse(p, p->at, "expected %s, but found a character that is not printable ASCII",
                      what);
    return refuse(p, p->at, "expected %s, but found '%.*s'", what,
                  is_in_name(c) ? name_length(p->at) : 1, p->at);
}

static int add_node(parser *p, const char *at, be_node node)
{
    for (int i = 0; i < (int)BE_LENGTH(node.operands); i++)
        if (node.operands[i] == REFUSED)
            return REFUSED;
    if (p->expression->node_count == BE_MOST_NODES)
        return refuse(p, at, "there are over %d names, numbers and operations", BE_MOST_NODES);
    node.column = column_of(p, at);
    p->expression->nodes[p->expression->node_count] = node;
    return p->expression->node_count++;
}

static int parse_choice(parser *p);

static int parse_number(parser *p)
{
    const char *start = p->at;
    char *end = NULL;
    locale_t before = be_enter_c_locale();
    double number = strtod(start, &end);
    be_leave_c_locale(before);
    if (is_in_name(*end) || *end == '.')
        return refuse(p, end, "'%c' cannot follow a number", *end);
    if (isinf(number))
        return refuse(p, start, "the number is too large even for f64");
    p->at = end;
    return add_node(p, start, (be_node){.number = number});
}

static int parse_call(parser *p, const char *name, int length)
{
    be_node node = {.operation = be_find_function(name, (size_t)length)};
    if (!node.operation)
        return refuse(p, name, "there is no function named '%.*s'", length, name);
    int wanted = node.operation->operands;
    int count = 0;
    for (bool more = peek(p) != ')'; more; more = accept(p, ',')) {
        int operand = parse_choice(p);
        if (operand == REFUSED)
            return REFUSED;
        if (count < wanted)
            node.operands[count] = operand;
        count++;
    }
    if (!accept(p, ')'))
        return expected(p, "',' or ')'");
    if (count != wanted)
        return refuse(p, name, "%s takes %d argument%s, not %d", node.operation->name, wanted,
                      wanted == 1 ? "" : "s", count);
    return add_node(p, name, node);
}

static bool is_named(const char *name, const char *text, int length)
{
    return strncmp(name, text, (size_t)length) == 0 && name[length] == '\0';
}

// The user's names hide the constants, and a name is a function only before a parenthesis. So a new
// function or constant never breaks an old expression.
static int parse_name(parser *p)
{
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"pi", M_PI}, {"inf", INFINITY}, {"nan", NAN}};

    const char *name = p->at;
    int length = name_length(name);
    p->at += length;
    if (accept(p, '('))
        return parse_call(p, name, length);

    const be_binding *found = NULL;
    for (const be_binding *binding = p->names; binding && binding->name; binding++) {
        if (!is_named(binding->name, name, length))
            continue;
        if (found)
            return refuse(p, name, "'%s' is bound twice", binding->name);
        found = binding;
    }
    if (found && be_is_failed_array(p->names, found))
        return refuse(p, name, "the array '%s' is NULL; did making it fail?", found->name);
    if (found)
        return add_node(p, name, (be_node){.binding = found});
    for (size_t i = 0; i < BE_LENGTH(constants); i++)
        if (is_named(constants[i].name, name, length))
            return add_node(p, name, (be_node){.number = constants[i].value});
    return refuse(p, name, "no array or scalar is named '%.*s'", length, name);
}

static int parse_primary(parser *p)
{
    char c = peek(p);
    if (be_is_digit(c) || (c == '.' && be_is_digit(p->at[1])))
        return parse_number(p);
    if (is_in_name(c))
        return parse_name(p);
    if (!accept(p, '('))
        return expected(p, "a number, a name or '('");
    int inner = parse_choice(p);
    return inner == REFUSED || accept(p, ')') ? inner : expected(p, "')'");
}

// Every recursion passes through here, which bounds the stack.
static int parse_nested(parser *p, int (*parse)(parser *))
{
    if (p->depth > BE_MOST_NESTING)
        return refuse(p, p->at, "the expression nests more than %d deep", BE_MOST_NESTING);
    p->depth++;
    int node = parse(p);
    p->depth--;
    return node;
}

static int parse_unary(parser *p)
{
    char sign = peek(p);
    if (sign != '-' && sign != '+' && sign != '!')
        return parse_primary(p);
    const char *at = p->at++;
    int operand = parse_nested(p, parse_unary);
    if (operand == REFUSED || sign == '+')
        return operand;
    be_node *inner = &p->expression->nodes[operand];
    if (sign == '-' && !inner->operation && !inner->binding) {
        inner->number = -inner->number; // so that -2147483648 is an i32
        return operand;
    }
    const char *name = sign == '-' ? "negate" : "!";
    return add_node(
        p, at, (be_node){.operation = be_find_operator(name, strlen(name)), .operands = {operand}});
}

typedef struct {
    const char *sign;
    int precedence;
} binary_operator;

static binary_operator next_operator(parser *p)
{
    static const binary_operator table[] = {
        {"+", 5},  {"-", 5}, {"*", 6},  {"/", 6},  {"%", 6},  {"<=", 4}, {"<", 4},
        {">=", 4}, {">", 4}, {"==", 3}, {"!=", 3}, {"&&", 2}, {"||", 1},
    };
    char c = peek(p);
    for (size_t i = 0; i < BE_LENGTH(table); i++)
        if (c == table[i].sign[0] && (!table[i].sign[1] || table[i].sign[1] == p->at[1]))
            return table[i];
    return (binary_operator){"", 0};
}

static int parse_binary(parser *p, int above)
{
    int left = parse_unary(p);
    int previous = 0;
    while (left != REFUSED) {
        binary_operator next = next_operator(p);
        if (next.precedence <= above)
            break;
        const char *at = p->at;
        const be_operator *operation = be_find_operator(at, strlen(next.sign));
        if (operation->kind == BE_COMPARISON && next.precedence == previous)
            return refuse(p, at, "comparisons do not chain: write a < b && b < c");
        previous = next.precedence;
        p->at += strlen(next.sign);
        int right = parse_binary(p, next.precedence);
        left = add_node(p, at, (be_node){.operation = operation, .operands = {left, right}});
    }
    return left;
}

static int parse_branches(parser *p)
{
    int condition = parse_binary(p, 0);
    if (condition == REFUSED || !accept(p, '?'))
        return condition;
    const char *at = p->at - 1;
    int yes = parse_choice(p);
    if (yes == REFUSED)
        return REFUSED;
    int no = accept(p, ':') ? parse_choice(p) : expected(p, "':'");
    return add_node(
        p, at, (be_node){.operation = be_find_operator("?", 1), .operands = {condition, yes, no}});
}

static int parse_choice(parser *p)
{
    return parse_nested(p, parse_branches);
}

bool be_parse_expression(be_expression *expression, const be_binding *names, be_error *error)
{
    parser p = {expression, names, error, expression->text, 0};
    expression->node_count = 0;
    if (strnlen(p.at, BE_MOST_CHARACTERS + 1) > BE_MOST_CHARACTERS)
        return be_refuse_expression(expression, BE_MOST_CHARACTERS + 1, error,
                                    "the expression is over %d characters long",
                                    BE_MOST_CHARACTERS);
    int whole = parse_choice(&p);
    if (whole != REFUSED && peek(&p) != '\0')
        whole = expected(&p, "an operator");
    return whole != REFUSED;
}
