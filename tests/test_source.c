// The source adapter on its own: signatures, refusals and stray bytes.
#include "src/device/adapter/source.h"
#include "src/support/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static be_source *parse(const char *text)
{
    be_error error = {0};
    be_source *source = be_source_parse("k.cu", text, &error);
    assert_string_equal(error.message, "");
    assert_non_null(source);
    return source;
}

static be_parameter first_parameter(const char *declarations, const char *parameter)
{
    char text[512];
    be_format(text, sizeof text, "%s\n__global__ void k(%s, int last) {}", declarations, parameter);
    be_source *source = parse(text);
    assert_int_equal(be_source_kernel(source, 0)->parameter_count, 2);
    be_parameter first = be_source_kernel(source, 0)->parameters[0];
    be_source_free(source);
    return first;
}

static void reads_every_spelling_of_a_type(void **state)
{
    (void)state;
    static const struct {
        const char *declarations, *parameter;
        be_type type;
        bool is_pointer;
    } cases[] = {
        {"", "float a", BE_F32, false},
        {"", "double const *const __restrict__ a", BE_F64, true},
        {"", "const float a[]", BE_F32, true},
        {"", "float4 *restrict a", BE_F32, true},
        {"", "const int a", BE_I32, false},
        {"", "unsigned a", BE_U32, false},
        {"", "std::size_t a", BE_U64, false},
        {"", "long long a", BE_I64, false},
        {"", "long unsigned int *a", BE_U64, true},
        {"", "unsigned short a", BE_U16, false},
        {"", "signed char *a", BE_I8, true},
        {"", "uint8_t *a", BE_U8, true},
        {"", "bool a", BE_U8, false},
        {"typedef unsigned long long u64; typedef u64 key;", "key a", BE_U64, false},
        {"typedef enum { RED } colour;", "colour a", BE_I32, false},
        {"#define T double", "T *a", BE_F64, true},
        {"typedef double real;", "real *a", BE_F64, true},
        {"#define real double", "real a", BE_F64, false},
        {"#ifdef WIDE\ntypedef double T;\n#else\ntypedef short T;\n#endif", "T a", BE_I16, false},
    };
    for (size_t i = 0; i < BE_LENGTH(cases); i++) {
        be_parameter parameter = first_parameter(cases[i].declarations, cases[i].parameter);
        assert_string_equal(parameter.name, "a");
        assert_int_equal(parameter.type, cases[i].type);
        assert_int_equal(parameter.is_pointer, cases[i].is_pointer);
        assert_false(parameter.is_real || parameter.is_opaque);
    }
}

static void reads_real_and_opaque_parameters(void **state)
{
    (void)state;
    assert_true(first_parameter("", "const real *x").is_real);
    assert_true(first_parameter("typedef real T;", "T x").is_real);
    assert_true(first_parameter("", "void *x").is_opaque);
    assert_true(first_parameter("struct p { int i; };", "const struct p *x").is_opaque);
    assert_true(first_parameter("struct p { int i; };", "p *x").is_opaque);
    assert_true(first_parameter("typedef struct { int i; } p;", "p *x").is_opaque);
    assert_string_equal(first_parameter("", "const  float*x").spelling, "const float *");
}

static void finds_only_the_kernels_that_are_defined(void **state)
{
    (void)state;
    be_source *source = parse("\xEF\xBB\xBF// __global__ void a() {} \\\r\n"
                              "   __global__ void b() {}\r\n"
                              "/* __global__ void c() {} */ __global__ void first(float *);\r\n"
                              "#if 0\r\n__global__ void d() {}\r\n#endif\r\n"
                              "__global__ void first(float *y) { f(\"\\\" __global__\"); }\r"
                              "static void __global__ __launch_bounds__(64, 2)\ndot(void) {}");
    assert_int_equal(be_source_kernel_count(source), 2);
    assert_string_equal(be_source_kernel(source, 0)->entry, "first");
    assert_int_equal(be_source_kernel(source, 0)->line, 7);
    assert_string_equal(be_source_kernel(source, 1)->name, "dot");
    assert_string_not_equal(be_source_kernel(source, 1)->entry, "dot");
    assert_int_equal(be_source_kernel(source, 1)->line, 9);
    assert_int_equal(be_source_kernel(source, 1)->parameter_count, 0);
    be_source_free(source);
}

typedef struct {
    const char *text; // its fault is on the second line
    const char *advice;
} refusal;

static void expect_refusal(const be_error *error, const refusal *expected)
{
    if (error->status != BE_UNSUPPORTED || strncmp(error->message, "k.cu:2: ", 8) != 0 ||
        !strstr(error->message, expected->advice))
        fail_msg("%s\ngave \"%s\"", expected->text, error->message);
}

static void refuses_kernels_that_cannot_be_launched(void **state)
{
    (void)state;
    static const refusal cases[] = {
        {"template <typename T>\n__global__ void k(T *y) {}", "`real`"},
        {"__global__ void k(int n,\nfloat **rows) {}", "`float **rows`"},
        {"struct p { int i; };\n__global__ void k(p whole) {}", "pointers to numbers"},
        {"\n__global__ void k(float3 *points) {}", "float3"},
        {"\n__global__ void k(float &y) {}", "pointers to numbers"},
        {"#define A A\n__global__ void k(A a) {}", "`A a`"},
        {"\n#include \"../missing.h\"", "paste"},
        {"\n__global__ void k(int,int,int,int,int,int,int,int,int,int,int,int,int,int,int,int,int)"
         "{}",
         "more than 16"},
    };
    for (size_t i = 0; i < BE_LENGTH(cases); i++) {
        be_error error = {0};
        assert_null(be_source_parse("k.cu", cases[i].text, &error));
        expect_refusal(&error, &cases[i]);
    }
}

#define KERNEL "__global__ void k(float *x) { __shared__ float s[4][4];"

static void refuses_for_opencl_what_cuda_accepts(void **state)
{
    (void)state;
    static const refusal cases[] = {
        {KERNEL "\nfloat *p = x + 1; }", "`BE_GLOBAL float *p`"},
        {KERNEL "\nconst float *p;\np = &x[1]; }", "`BE_GLOBAL float *p`"},
        {KERNEL "\nvolatile float *row = s[1]; }", "`BE_SHARED float *row`"},
        {KERNEL "\nfor (float *p = x;;) {} }", "BE_GLOBAL"},
        {KERNEL "\nfloat4 v = ((float4 *)x)[0]; }", "(BE_GLOBAL float4 *)"},
        {"\nvoid f(int i, float *v) {}\n" KERNEL "f(g(1, 2), &s[0][1]); }", "`BE_SHARED float *v`"},
        {"const int t[] = {1};\nvoid f(const int v[]) {}\n" KERNEL "f(t); }", "BE_CONSTANT"},
        {KERNEL "\nextern __shared__ float d[]; }", "fixed size"},
        {KERNEL "{\n__shared__ float d[4]; } }", "top of the kernel"},
        {"void f() {\n__shared__ float d[4]; }", "top of the kernel"},
        {KERNEL "\nx[0] = __shfl_down_sync(~0u, x[0], 1); }", "__shared__ array"},
        {"\n#define DOWN(v) __shfl_down_sync(~0u, v, 1)", "__shared__ array"},
        {"void host() {\nk<<<1, 1>>>(0); }", "host"},
        {"\ntemplate <int N> __device__ int f() { return N; }", "one type"},
        {"\n__device__ void f(float &v) {}", "pointer"},
        {KERNEL "\nauto i = 1; }", "write the type"},
        {KERNEL "\nx[0] = std::sqrt(2.f); }", "sqrtf"},
        {KERNEL "\nx[0] = static_cast<float>(1); }", "C cast"},
        {KERNEL "\nx[0] = float(1); }", "C cast"},
        {"\nusing namespace std;", "remove"},
        {"\n__device__ int counter;", "argument"},
        {"\n__constant__ float weights[4];", "with a value"},
        {KERNEL "\nstatic int calls; }", "buffer"},
    };
    for (size_t i = 0; i < BE_LENGTH(cases); i++) {
        be_source *source = parse(cases[i].text);
        be_error error = {0};
        char *for_cuda = be_source_adapt(source, BE_DIALECT_CUDA, BE_F32, &error);
        assert_non_null(for_cuda);
        free(for_cuda);
        assert_null(be_source_adapt(source, BE_DIALECT_OPENCL, BE_F32, &error));
        expect_refusal(&error, &cases[i]);
        be_source_free(source);
    }
}

static size_t pick(uint64_t *seed, size_t count)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % count;
}

// Scraps of C reach further into the adapter than random bytes do.
static char *random_text(uint64_t *seed)
{
    static const char *const scraps[] = {"__global__ void k(",
                                         "float *x",
                                         "real",
                                         "(",
                                         ")",
                                         "{",
                                         "}",
                                         "[",
                                         "]",
                                         ";",
                                         ",",
                                         "=",
                                         "*",
                                         "&",
                                         "x",
                                         "typedef",
                                         "struct",
                                         "\n",
                                         "\r",
                                         "\\",
                                         "\"",
                                         "'",
                                         "/*",
                                         "//",
                                         "1LL",
                                         "\n#if",
                                         "\n#else",
                                         "\n#endif",
                                         "\n#define",
                                         "\n#include",
                                         "\"prelude_common.h\"",
                                         "defined",
                                         "||",
                                         "extern \"C\"",
                                         "__shared__",
                                         "const",
                                         "long",
                                         "threadIdx",
                                         ".",
                                         "sqrt",
                                         "__align__",
                                         "__global__ void f(float *x) {"};
    be_text text = {0};
    for (size_t left = pick(seed, 40) + 1; left > 0; left--) {
        if (pick(seed, 20) == 0)
            be_text_print(&text, "%c", (int)pick(seed, 255) + 1);
        else
            be_text_print(&text, "%s ", scraps[pick(seed, BE_LENGTH(scraps))]);
    }
    return be_text_finish(&text, NULL);
}

static void any_text_gives_a_result_or_an_error(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        char *text = random_text(&seed);
        be_error error = {0};
        be_source *source = be_source_parse("k.cu", text, &error);
        be_dialect dialect = i % 4 ? BE_DIALECT_OPENCL : BE_DIALECT_CUDA;
        char *adapted = source ? be_source_adapt(source, dialect, BE_F32, &error) : NULL;
        assert_int_equal(adapted == NULL, error.status != BE_OK);
        free(adapted);
        be_source_free(source);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_spelling_of_a_type),
        cmocka_unit_test(reads_real_and_opaque_parameters),
        cmocka_unit_test(finds_only_the_kernels_that_are_defined),
        cmocka_unit_test(refuses_kernels_that_cannot_be_launched),
        cmocka_unit_test(refuses_for_opencl_what_cuda_accepts),
        cmocka_unit_test(any_text_gives_a_result_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
