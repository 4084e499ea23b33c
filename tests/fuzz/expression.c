#include "src/arrays/syntax.h"
#include "tests/fuzz/fuzz.h"

static void check_code(const be_expression *expression, bool on_host)
{
    be_text source = {0};
    be_write_expression(&source, expression, on_host);
    require(source.data && !source.failed);
    require(!strstr(source.data, "secret")); // a user's names never reach a compiler
    int depth = 0;
    for (const char *at = source.data; *at; at++)
        depth += (*at == '(') - (*at == ')');
    require(depth == 0);
    be_text_free(&source);
}

static void read_expression(be_place *place, const char *text, const be_binding *names,
                            const be_array *result)
{
    be_expression expression;
    bool parsed = be_expression_read(place, &expression, text, names, result);
    require_verdict(parsed, &place->error);
    require(be_place_recover(place));
    if (!parsed)
        return;
    for (int i = 0; i < expression.node_count; i++) {
        const be_node *node = &expression.nodes[i];
        require(node->has_type);
        for (int j = 0; node->operation && j < node->operation->operands; j++)
            require(node->operands[j] >= 0 && node->operands[j] < i);
    }
    be_argument arguments[BE_MOST_INPUTS];
    require(be_expression_arguments(&expression, arguments) <= BE_MOST_INPUTS);
    check_code(&expression, true);
    check_code(&expression, false);
}

void fuzz_expression(const char *text, size_t length)
{
    (void)length;
    be_place *place = be_place_borrow(NULL, 1, NULL);
    be_array *whole = be_array_create(place, BE_I32, be_1d(3));
    const be_binding *names =
        BE_WITH({"x", be_array_create(place, BE_F32, be_1d(3)), 0},
                {"y", be_array_create(place, BE_F64, be_1d(3)), 0}, {"i", whole, 0},
                {"u", be_array_create(place, BE_U32, be_1d(3)), 0},
                {"m", be_array_create(place, BE_F32, be_2d(2, 2)), 0},
                {"one", be_array_create(place, BE_F32, (be_shape){0}), 0}, {"a", NULL, 2.5},
                {"big", NULL, 1e300}, {"secret", NULL, -3});
    require(be_place_ok(place));
    read_expression(place, text, names, NULL);
    read_expression(place, text, names, whole);
    be_place_close(place);
}
