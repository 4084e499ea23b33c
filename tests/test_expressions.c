// The language of array expressions, on the host and on the test device.
#include "src/arrays/syntax.h"
#include "src/device/adapter/source.h"
#include "src/device/cuda/nvrtc_compiler.h"
#include "tests/support/places.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define ARRAY(type, c_type, ...)                                                                   \
    be_array_from(place, type, be_1d(BE_LENGTH(((c_type[]){__VA_ARGS__}))), (c_type[]){__VA_ARGS__})

static void mistakes_name_their_column_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "column 1: expected a number, a name or '(', but the expression ends"},
        {"x +\n* 2", "column 5: expected a number, a name or '(', but found '*'"},
        {"(x + 1", "column 7: expected ')'"},
        {"x; exit(1)", "column 2: expected an operator, but found ';'"},
        {"x ? 1", "column 6: expected ':'"},
        {"x + zeta", "column 5: no array or scalar is named 'zeta'"},
        {"2 * sine(x)", "column 5: there is no function named 'sine'"},
        {"pow(x)", "column 1: pow takes 2 arguments, not 1"},
        {"sin(x, 1, 2, 3)", "sin takes 1 argument, not 4"},
        {"x ^ 2", "column 3: write a power as pow"},
        {"x ** 2", "write a power as pow"},
        {"2x", "column 2: 'x' cannot follow a number"},
        {"x * 1e999", "column 5: the number is too large"},
        {"x \xe2\x88\x92 1", "column 3: expected an operator, but found a character"},
        {"0 < x < 1", "column 7: comparisons do not chain"},
        {"x + twice", "'twice' is bound twice"},
        {"a + 1", "names no array"},
        {"k * 0.5", "column 5: 0.5 is not of type i32"},
        {"k * a", "column 5: a = 2.5 is not of type i32"},
        {"u + -1", "-1 is not of type u32"},
        {"sqrt(k)", "column 1: sqrt takes floats, not i32"},
        {"k < u", "column 3: i32 meets u32"},
    };
    be_place *place = shared_place(state);
    const be_binding *names =
        BE_WITH({"x", .array = ARRAY(BE_F32, float, 1)}, {"k", .array = ARRAY(BE_I32, int, 1)},
                {"u", .array = ARRAY(BE_U32, unsigned, 1)}, {"a", .scalar = 2.5},
                {"twice", .scalar = 1}, {"twice", .scalar = 2});
    for (size_t i = 0; i < BE_LENGTH(cases); i++) {
        assert_null(be_array_map(place, cases[i][0], names));
        assert_place_refused(place, BE_BAD_INPUT, cases[i][1]);
    }
}

static void size_is_limited(void **state)
{
    static const struct {
        const char *piece;
        int times;
        const char *message;
    } cases[] = {{"(", 900, "nests"},       {"-", 900, "nests"},
                 {"x?x:", 100, "nests"},    {"x+", 200, "over 256"},
                 {" ", 5000, "characters"}, {"a+b+c+d+e+f+g+h+i+j+", 1, "may use 10"}};
    be_place *place = shared_place(state);
    be_binding names[12] = {{"x", .array = ARRAY(BE_F32, float, 1)}};
    static const char letters[][2] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    for (size_t i = 0; i < BE_LENGTH(letters); i++)
        names[i + 1].name = letters[i];
    for (size_t i = 0; i < BE_LENGTH(cases); i++) {
        be_text text = {0};
        for (int time = 0; time < cases[i].times; time++)
            be_text_print(&text, "%s", cases[i].piece);
        be_text_print(&text, "x");
        assert_null(be_array_map(place, text.data, names));
        assert_place_refused(place, BE_BAD_INPUT, cases[i].message);
        be_text_free(&text);
    }
}

static void any_identifier_is_a_name(void **state)
{
    be_place *place = shared_place(state);
    be_array *x = ARRAY(BE_F32, float, 1, 2);
    const be_binding *names = BE_WITH({"float", .array = x}, {"i", .scalar = 10}, {"n", .array = x},
                                      {"half", .scalar = 0.5}, {"abs", .scalar = -100},
                                      {"pi", .scalar = 1000}, {"out", .array = x});
    assert_array_is(be_array_map(place, "float * i + n * half + abs(abs) + pi - out", names),
                    BE_F32, 1109.5, 1119);
}

static void types_follow_the_arrays(void **state)
{
    be_place *place = shared_place(state);
    be_array *x = ARRAY(BE_F32, float, 1, 3);
    const be_binding *names = BE_WITH({"x", .array = x}, {"k", .array = ARRAY(BE_I32, int, 7, -7)},
                                      {"tiny", .scalar = 1e-10}, {"two", .scalar = 2});
    // In f64 the small terms would survive.
    assert_array_is(be_array_map(place, "(x + tiny - x) + (x + 1e-10 - x)", names), BE_F32, 0, 0);
    assert_array_is(be_array_map(place, "k / two + x / two + 1 / 4", names), BE_F32, 3.75, -1.25);
    assert_array_is(be_array_map(place, "k > 0", names), BE_I32, 1, 0);
    assert_true(be_array_assign(place, x, "k / 2", names));
    assert_array_is(x, BE_F32, 3, -3);
    if (place_has_f64(place))
        assert_array_is(be_array_map(place, "f64(x) + pi", names), BE_F64, 3 + M_PI, M_PI - 3);
}

static void integers_never_trap(void **state)
{
    be_place *place = shared_place(state);
    const be_binding *names =
        BE_WITH({"a", .array = ARRAY(BE_I32, int, INT32_MIN, 5, INT32_MAX, -7)},
                {"b", .array = ARRAY(BE_I32, int, -1, 0, 1, 2)},
                {"x", .array = ARRAY(BE_F32, float, NAN, 1e20F, -INFINITY, -2.75F)});
    assert_array_is(be_array_map(place, "a / b", names), BE_I32, INT32_MIN, 0, INT32_MAX, -3);
    assert_array_is(be_array_map(place, "a % b + -2147483648", names), BE_I32, INT32_MIN, INT32_MIN,
                    INT32_MIN, INT32_MAX);
    assert_array_is(be_array_map(place, "i32(x)", names), BE_I32, 0, INT32_MAX, INT32_MIN, -2);
    assert_array_is(be_array_map(place, "u32(x)", names), BE_U32, 0, UINT32_MAX, 0, 0);
}

static void nan_spreads(void **state)
{
    be_place *place = shared_place(state);
    const be_binding *names = BE_WITH({"x", .array = ARRAY(BE_F32, float, NAN, 1, 1)},
                                      {"y", .array = ARRAY(BE_F32, float, 2, NAN, 2)});
    assert_array_is(be_array_map(place, "min(x, y)", names), BE_F32, NAN, NAN, 1);
    assert_array_is(be_array_map(place, "max(x, y)", names), BE_F32, NAN, NAN, 2);
    assert_array_is(be_array_map(place, "isnan(x) ? -inf : x < y ? 5 : nan", names), BE_F32,
                    -INFINITY, NAN, 5);
}

// One expression chooses among them all, because compiling takes longer than checking.
static void assert_functions_match_libm(be_place *place, be_type type)
{
    // clang-format off
#define ONE(name) {#name "(x)", name, NULL}
#define TWO(name) {#name "(x, 0.75)", NULL, name}
    static const struct {
        const char *text;
        double (*one)(double), (*two)(double, double);
    } functions[] = {
        ONE(sin), ONE(cos), ONE(tan), ONE(asin), ONE(acos), ONE(atan), ONE(sinh), ONE(cosh),
        ONE(tanh), ONE(asinh), ONE(acosh), ONE(atanh), ONE(log), ONE(log2), ONE(log10), ONE(log1p),
        ONE(exp), ONE(exp2), ONE(expm1), ONE(sqrt), ONE(cbrt), ONE(erf), ONE(erfc), ONE(floor),
        ONE(ceil), ONE(trunc), ONE(round), TWO(pow), TWO(atan2), TWO(hypot), TWO(fmod),
        TWO(copysign), {"abs(x)", fabs, NULL}, {"x % 0.75", NULL, fmod},
    };
    // clang-format on
    static const float points[] = {-2.5F, -0.625F, 0, 0.3F, 0.5F, 1.75F, 9, INFINITY, NAN};
    enum { POINTS = BE_LENGTH(points), COUNT = POINTS * BE_LENGTH(functions) };
    float x[COUNT];
    int32_t which[COUNT];
    be_text text = {0};
    for (int i = 0; i < COUNT; i++) {
        x[i] = points[i % POINTS];
        which[i] = i / POINTS;
        if (i % POINTS == 0)
            be_text_print(&text, "k == %d ? %s : ", which[i], functions[which[i]].text);
    }
    be_text_print(&text, "0");
    be_array *input = be_array_zeros(place, type, be_1d(COUNT));
    be_array_assign(place, input, "x",
                    BE_WITH({"x", .array = be_array_from(place, BE_F32, be_1d(COUNT), x)}));
    be_array *k = be_array_from(place, BE_I32, be_1d(COUNT), which);
    be_array *y = be_array_map(place, text.data, BE_WITH({"x", .array = input}, {"k", .array = k}));
    be_text_free(&text);
    if (!y)
        fail_msg("%s", be_place_error(place)->message);

    double tolerance = 16 * (type == BE_F32 ? FLT_EPSILON : DBL_EPSILON); // OpenCL's, for pow
    for (int i = 0; i < COUNT; i++) {
        int f = which[i];
        double want = functions[f].one ? functions[f].one(x[i]) : functions[f].two(x[i], 0.75);
        double got = be_array_get(place, y, (size_t)i);
        bool is_close = isfinite(want) && fabs(got - want) <= tolerance * fabs(want);
        if (!is_close && got != want && !(isnan(got) && isnan(want)))
            fail_msg("%s at %g is %.17g, not %.17g", functions[f].text, x[i], got, want);
    }
}

static void functions_match_libm(void **state)
{
    be_place *place = shared_place(state);
    assert_functions_match_libm(place, BE_F32);
    if (place_has_f64(place))
        assert_functions_match_libm(place, BE_F64);
}

// A random expression is written and evaluated in one pass, with only the parentheses that its
// precedence needs. The floats are small whole numbers, so that every answer is exact.
enum { ELEMENTS = 67, PRIMARY = 8 };

typedef struct {
    uint64_t state;
    be_type type;
    int64_t inputs[2][ELEMENTS], scalar;
    be_text text;
} generator;

static uint32_t draw(generator *g)
{
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(g->state >> 32);
}

static int64_t wrap(const generator *g, uint64_t value)
{
    return g->type == BE_U32 ? (int64_t)(uint32_t)value : (int64_t)(int32_t)value;
}

static const struct {
    const char *before, *between, *after;
    int precedence, of_a, of_b, of_c; // the least that each operand may have bare; -1 if absent
} forms[] = {
    {"", " + ", "", 5, 5, 6, -1},           {"", "-", "", 5, 5, 6, -1},
    {"", " < ", "", 4, 5, 5, -1},           {"", ">=", "", 4, 5, 5, -1},
    {"", " != ", "", 3, 4, 4, -1},          {"", " && ", "", 2, 2, 3, -1},
    {"", " || ", "", 1, 1, 2, -1},          {"", " ? ", "", 0, 1, 0, 0},
    {"min(", ", ", ")", PRIMARY, 0, 0, -1}, {"max(", ",", ")", PRIMARY, 0, 0, -1},
    {"abs(", "", ")", PRIMARY, 0, -1, -1},  {"!", "", "", 7, 7, -1, -1},
    {"", " * ", "", 6, 6, 7, -1},           {"", " / ", "", 6, 6, 7, -1},
    {"", " % ", "", 6, 6, 7, -1},
};
enum { FIRST_INEXACT_FORM = 12 };

static int64_t apply(const generator *g, size_t form, int64_t a, int64_t b, int64_t c)
{
    // clang-format off
    const int64_t results[] = {
        a + b, a - b, a < b, a >= b, a != b, a && b, a || b, a ? b : c, a < b ? a : b,
        a > b ? a : b, a < 0 ? -a : a, !a, (int64_t)((uint64_t)a * (uint64_t)b), b ? a / b : 0,
        b ? a % b : 0,
    };
    // clang-format on
    return wrap(g, (uint64_t)results[form]);
}

static void write_leaf(generator *g, int64_t values[ELEMENTS])
{
    uint32_t kind = draw(g) % 6;
    uint32_t number = draw(g) % 10;
    if (kind < 5)
        be_text_print(&g->text, "%c", "xyxys"[kind]);
    else
        be_text_print(&g->text, "%u", number);
    int64_t single = kind == 4 ? g->scalar : number;
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = kind < 4 ? g->inputs[kind % 2][i] : single;
}

static void write_random(generator *g, int depth, int least, int64_t values[ELEMENTS])
{
    if (depth == 0) {
        write_leaf(g, values);
        return;
    }
    size_t f = draw(g) % (g->type == BE_F32 ? FIRST_INEXACT_FORM : BE_LENGTH(forms));
    int64_t b[ELEMENTS] = {0};
    int64_t c[ELEMENTS] = {0};
    bool is_bare = forms[f].precedence >= least;
    be_text_print(&g->text, "%s%s", is_bare ? "" : "(", forms[f].before);
    write_random(g, depth - 1, forms[f].of_a, values);
    be_text_print(&g->text, "%s", forms[f].between);
    if (forms[f].of_b >= 0)
        write_random(g, depth - 1, forms[f].of_b, b);
    if (forms[f].of_c >= 0) {
        be_text_print(&g->text, " : ");
        write_random(g, depth - 1, forms[f].of_c, c);
    }
    be_text_print(&g->text, "%s%s", forms[f].after, is_bare ? "" : ")");
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = apply(g, f, values[i], b[i], c[i]);
}

static be_array *random_input(be_place *place, generator *g, int64_t values[ELEMENTS])
{
    static const int64_t edges[] = {INT32_MIN, INT32_MAX, -1, 0};
    uint32_t bits[ELEMENTS];
    float reals[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++) {
        int64_t small = (int64_t)(draw(g) % 9) - 4;
        bool is_edge = g->type != BE_F32 && draw(g) % 3 == 0;
        values[i] = wrap(g, (uint64_t)(is_edge ? edges[draw(g) % 4] : small));
        bits[i] = (uint32_t)values[i];
        reals[i] = (float)values[i];
    }
    return be_array_from(place, g->type, be_1d(ELEMENTS), g->type == BE_F32 ? (void *)reals : bits);
}

static void random_expressions_match_direct_evaluation(void **state)
{
    enum { EXPRESSIONS = 9, TERMS = 8, DEPTH = 3 };
    static const be_type types[] = {BE_I32, BE_U32, BE_F32};
    be_place *place = shared_place(state);
    for (int seed = 0; seed < EXPRESSIONS; seed++) {
        generator g = {.state = (uint64_t)seed, .type = types[seed % 3], .scalar = seed};
        be_array *x = random_input(place, &g, g.inputs[0]);
        be_array *y = random_input(place, &g, g.inputs[1]);
        // A sum, so that one compilation tries many trees, and none hides behind a comparison.
        double sums[ELEMENTS] = {0};
        for (int term = 0; term < TERMS; term++) {
            int64_t values[ELEMENTS];
            be_text_print(&g.text, "%s", term ? " + " : "");
            write_random(&g, DEPTH, 6, values);
            for (int i = 0; i < ELEMENTS; i++)
                sums[i] = (double)wrap(&g, (uint64_t)((int64_t)sums[i] + values[i]));
        }
        be_array *got =
            be_array_map(place, g.text.data,
                         BE_WITH({"x", .array = x}, {"y", .array = y}, {"s", .scalar = seed}));
        for (int i = 0; got && i < ELEMENTS; i++)
            if (be_array_get(place, got, (size_t)i) != sums[i])
                fail_msg("seed %d, element %d: %s", seed, i, g.text.data);
        assert_array_holds(place, got, g.type, sums, ELEMENTS);
        be_text_free(&g.text);
    }
}

#ifdef BE_HAVE_CUDA
static void assert_compiles_for_cuda(const be_expression *expression)
{
    be_text text = {0};
    be_write_expression(&text, expression, false);
    be_text_print(&text, "__global__ void map(%s *out", be_type_in_c(expression->type));
    be_expression_write_parameters(&text, expression);
    be_text_print(&text, ") { out[threadIdx.x] = VALUE(threadIdx.x); }\n");

    be_error error = {0};
    be_nvrtc_report report = {0};
    be_source *source = be_source_parse("map.cu", text.data, &error);
    char *adapted = source ? be_source_adapt(source, BE_DIALECT_CUDA, BE_F32, &error) : NULL;
    if (!adapted || !be_nvrtc_inspect(75, "map.cu", adapted, &report, &error))
        fail_msg("%s", error.message);
    // One stray double would cost a consumer card most of its speed.
    assert_int_equal(report.ptx && strstr(report.ptx, ".f64"), expression->type == BE_F64);
    be_nvrtc_report_free(&report);
    free(adapted);
    be_source_free(source);
    be_text_free(&text);
}

static void nvrtc_compiles_every_kind_of_operation(void **state)
{
    static const char text[] =
        "(isnan(x) || !a && x != 2 ? min(-x, pi) % a : max(abs(x), -inf) / 0.1)"
        " + pow(x, 1.5) * log(round(x)) + (x >= 1 ? x : nan)"
        " + f32(abs(-i32(x)) / i32(a) % 7 * i32(x)) + f32(u32(x) / u32(a) - 1)";
    be_error why = {0};
    if (!be_load_nvrtc(0, 75, &why))
        skip();
    be_place *place = shared_place(state);
    for (be_type type = BE_F32; type <= (place_has_f64(place) ? BE_F64 : BE_F32); type++) {
        const be_binding *names =
            BE_WITH({"x", .array = be_array_zeros(place, type, be_1d(1))}, {"a", .scalar = 3});
        be_expression expression;
        assert_true(be_expression_read(place, &expression, text, names, NULL));
        assert_compiles_for_cuda(&expression);
    }
}
#else
static void nvrtc_compiles_every_kind_of_operation(void **state)
{
    (void)state;
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_name_their_column_and_cause),
        cmocka_unit_test(size_is_limited),
        cmocka_unit_test(any_identifier_is_a_name),
        cmocka_unit_test(types_follow_the_arrays),
        cmocka_unit_test(integers_never_trap),
        cmocka_unit_test(nan_spreads),
        cmocka_unit_test(functions_match_libm),
        cmocka_unit_test(nvrtc_compiles_every_kind_of_operation),
        cmocka_unit_test(random_expressions_match_direct_evaluation),
    };
    return run_tests_in_each_place(tests);
}
