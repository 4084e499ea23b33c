// The edits for OpenCL that need only a token's neighbours. They apply inside macros too.
#include "src/device/adapter/code.h"

#include <string.h>

// Ordinary names in CUDA C, which OpenCL C keeps for itself.
#define RESERVED_WORDS                                                                             \
    "global local constant private generic kernel half quad read_only write_only read_write "      \
    "uniform pipe complex imaginary vec_step event_t sampler_t image1d_t image2d_t image3d_t"

// OpenCL's functions that CUDA lacks. A file that gives one a meaning has it renamed.
static const char *const opencl_functions[] = {
    "abs_diff",   "add_sat",    "all",        "any",        "barrier",    "bitselect",
    "clamp",      "clz",        "cross",      "ctz",        "degrees",    "distance",
    "dot",        "fract",      "hadd",       "isequal",    "length",     "mad",
    "mad24",      "mad_hi",     "maxmag",     "minmag",     "mix",        "mul24",
    "mul_hi",     "normalize",  "popcount",   "pown",       "powr",       "prefetch",
    "radians",    "rhadd",      "rootn",      "rotate",     "select",     "shuffle",
    "shuffle2",   "sign",       "smoothstep", "step",       "sub_sat",    "upsample",
    "atomic_add", "atomic_sub", "atomic_inc", "atomic_dec", "atomic_min", "atomic_max",
    "atomic_and", "atomic_or",  "atomic_xor", "mem_fence",
};

// OpenCL finds sqrt(2) and pow(1.0f, 2.0) ambiguous, so the prelude promotes their arguments.
#define UNARY_MATH                                                                                 \
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1 "     \
    "fabs floor lgamma log log10 log1p log2 logb rint round rsqrt sin sinh sinpi sqrt tan tanh "   \
    "tgamma trunc"
#define BINARY_MATH "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"

static const struct {
    const char *spellings, *instead;
} replacements[] = {
    // A device may have a 32-bit size_t, and no kernel may take one as a parameter.
    {"size_t uintptr_t", "ulong"},
    {"ptrdiff_t ssize_t intptr_t", "long"},
    {"constexpr", "const"},
    {"nullptr", "0"},
    // C's `inline` emits no function, so a call that is not inlined would fail to link.
    {"inline __inline__ __forceinline__ __noinline__ register", ""},
};

static int function_index(const be_token *token)
{
    for (int i = 0; i < (int)BE_LENGTH(opencl_functions); i++)
        if (token->text[0] == opencl_functions[i][0] && be_token_is(token, opencl_functions[i]))
            return i;
    return -1;
}

bool be_is_built_in(const be_token *name)
{
    return function_index(name) >= 0 ||
           be_token_is(name, RESERVED_WORDS " " UNARY_MATH " " BINARY_MATH
                                            " min max abs fma sincos norm main");
}

// The neighbours of a token exist: each file ends with BE_TOKEN_END, which is never asked.
static bool follows(const be_code *code, const be_token *token, const char *spellings)
{
    return token > code->tokens && be_token_is(token - 1, spellings);
}

static bool is_call(const be_code *code, const be_token *name)
{
    if (!be_token_is(name + 1, "("))
        return false;
    return name->in_directive ? !follows(code, name, "define") : name->depth > 0 || !name->is_live;
}

static void rename_functions(be_code *code)
{
    bool is_taken[BE_LENGTH(opencl_functions)] = {false};
    for (int i = 0; i < code->token_count; i++) {
        const be_token *token = &code->tokens[i];
        int index = function_index(token);
        if (index >= 0 && token->is_live && !is_call(code, token))
            is_taken[index] = true;
    }
    for (int i = 0; i < code->token_count; i++) {
        be_token *token = &code->tokens[i];
        int index = function_index(token);
        if (index >= 0 && is_taken[index] && !token->instead)
            token->before = BE_RENAMED;
    }
}

// threadIdx.x becomes be_threadIdx(0), a plain number that OpenCL compilers see through.
static void rewrite_index(be_token *token)
{
    static const char *const axes[] = {"0)", "1)", "2)"};
    if (!be_token_is(token + 1, ".") || !be_token_is(token + 2, "x y z"))
        return;
    token->before = "be_";
    token[1].instead = "(";
    token[2].instead = axes[token[2].text[0] - 'x'];
}

// `long long` and the suffix LL are 128 bits in OpenCL C, and `long` is always 64.
static void rewrite_number(be_token *token)
{
    int digits = token->length;
    while (strchr("uUlL", token->text[digits - 1]))
        digits--;
    int suffix = token->length - digits;
    const char *last = token->text + token->length - 1;
    if (suffix < 2 || (suffix == 2 && (strchr("uU", last[0]) || strchr("uU", last[-1]))))
        return;
    token->length = digits;
    token->after = suffix == 2 ? "L" : "UL";
}

static void rewrite_word(const be_code *code, be_token *token)
{
    for (size_t i = 0; i < BE_LENGTH(replacements); i++)
        if (be_token_is(token, replacements[i].spellings))
            token->instead = replacements[i].instead;
    if (be_token_is(token, "long") && be_token_is(token + 1, "long double")) {
        token->instead = "";
    } else if (be_token_is(token, RESERVED_WORDS)) {
        token->before = BE_RENAMED;
    } else if (be_token_is(token, "threadIdx blockIdx blockDim gridDim")) {
        rewrite_index(token);
    } else if (is_call(code, token) && be_token_is(token, UNARY_MATH " " BINARY_MATH)) {
        token->before = be_token_is(token, BINARY_MATH) ? "BE_CALL2(" : "BE_CALL1(";
        token[1].instead = ",";
    }
}

void be_rewrite_words(be_code *code)
{
    rename_functions(code);
    for (int i = 0; i < code->token_count; i++) {
        be_token *token = &code->tokens[i];
        if (token->instead)
            continue;
        if (token->kind == BE_TOKEN_WORD)
            rewrite_word(code, token);
        else if (token->kind == BE_TOKEN_NUMBER)
            rewrite_number(token);
    }
}
