// Turns CUDA C's declarations into OpenCL C's, and refuses what OpenCL C cannot express.
#include "src/device/adapter/code.h"

enum { MOST_TAGS = 128 };

#define NO_WARPS                                                                                   \
    "works on a warp, which OpenCL 1.2 lacks; exchange values through a __shared__ array with "    \
    "__syncthreads(), or put it under #ifdef BE_CUDA with such an #else"

static const struct {
    const char *spellings, *reason;
} refusals[] = {
    {"<<<", "launches a kernel, which is the host's job; keep only device code in this file"},
    {"__shfl __shfl_up __shfl_down __shfl_xor __shfl_sync __shfl_up_sync __shfl_down_sync "
     "__shfl_xor_sync __ballot_sync __any_sync __all_sync __match_any_sync __activemask "
     "__syncwarp __reduce_add_sync __reduce_min_sync __reduce_max_sync",
     NO_WARPS},
    {"__syncthreads_count __syncthreads_and __syncthreads_or",
     "is only in CUDA; use atomicAdd on a __shared__ int, then __syncthreads()"},
    {"::", "is C++; call the plain C function, as in sqrtf(x) for std::sqrt(x)"},
    {"static_cast reinterpret_cast const_cast",
     "is C++; write a C cast, as in (float)n or (BE_GLOBAL float4 *)x"},
    {"auto decltype", "is C++; write the type out"},
    {"asm __asm__", "holds PTX; put it under #ifdef BE_CUDA, with C in the #else"},
    {"__half __half2 __nv_bfloat16", "is only in CUDA; use float"},
    {"dim3", "is only in CUDA; use three unsigned numbers"},
    {"curandState curandState_t", "needs cuRAND; compute random numbers from the thread's index"},
    {"malloc calloc", "needs a heap; use an array of fixed size, or pass a buffer"},
};

// These are ordinary names in C, so they count only where C++ would put them.
static const char *cpp_keyword_reason(be_code *code, int at)
{
    if (be_is(code, at, "template") && be_is(code, at + 1, "<"))
        return "is C++; write the function for one type, or for `real`, and #define its sizes";
    if (!be_is_word(code, at + 1) && !be_is(code, at + 1, "{"))
        return NULL;
    if (be_is(code, at, "namespace"))
        return "is C++; remove it";
    if (be_is(code, at, "using"))
        return "is C++; remove it, or write a typedef";
    if (be_is(code, at, "class"))
        return "is C++; use a struct, and functions that take it";
    if (be_is(code, at, "new"))
        return "needs a heap; use an array of fixed size, or pass a buffer";
    return NULL;
}

static const char *word_reason(const be_token *token)
{
    for (size_t i = 0; i < BE_LENGTH(refusals); i++)
        if (be_token_is(token, refusals[i].spellings))
            return refusals[i].reason;
    return NULL;
}

static bool is_type_word(be_code *code, int at)
{
    return be_is(code, at, "char short int long unsigned float double bool real size_t const") ||
           be_is(code, at, "float2 float4 double2 uint32_t uint64_t") ||
           be_is(code, at - 1, "const struct") || be_declares_type(code, be_at(code, at));
}

static const char *syntax_reason(be_code *code, int at)
{
    if (be_is(code, at, "&") && is_type_word(code, at - 1))
        return "makes a reference, which is C++; use the value, or a pointer";
    if (be_is(code, at, "char short int long unsigned float double real size_t") &&
        be_is(code, at + 1, "(") && !be_is(code, at + 2, "*"))
        return "is called like a function, which is C++; write a C cast, as in (float)n";
    if (be_is(code, at, "threadIdx blockIdx blockDim gridDim") && !be_is(code, at + 1, "."))
        return "is used whole; take its .x, .y or .z";
    return cpp_keyword_reason(code, at);
}

static bool refuse_token(be_error *error, const be_token *token, const char *reason)
{
    return be_refuse(error, token, "`%.*s` %s", token->length, token->text, reason);
}

static bool check_tokens(be_code *code, be_error *error)
{
    int at = 0;
    for (int i = 0; i < code->token_count; i++) {
        const be_token *token = &code->tokens[i];
        if (!token->is_live || token->instead)
            continue;
        const char *reason = token->in_directive ? NULL : syntax_reason(code, at++);
        reason = reason ? reason : word_reason(token);
        if (reason)
            return refuse_token(error, token, reason);
    }
    return true;
}

// Whether one of the words on either side, up to the nearest symbol, is among `spellings`.
static bool has_specifier(be_code *code, int at, const char *spellings)
{
    enum { MOST_SPECIFIERS = 8 };
    for (int step = -1; step <= 1; step += 2)
        for (int i = 1; i <= MOST_SPECIFIERS && be_is_word(code, at + step * i); i++)
            if (be_is(code, at + step * i, spellings))
                return true;
    return false;
}

static bool rewrite_storage(be_code *code, int at, bool in_kernel, be_error *error)
{
    be_token *token = be_at(code, at);
    if (be_token_is(token, "__shared__")) {
        if (has_specifier(code, at, "extern"))
            return be_refuse(error, token,
                             "dynamic shared memory is only in CUDA; give the array a fixed size, "
                             "as in `__shared__ float tile[256];`");
        if (!in_kernel || token->depth != 1)
            return refuse_token(error, token,
                                "is outside a kernel's outermost block; declare it at the top of "
                                "the kernel, and pass it to a helper as `BE_SHARED float *tile`");
    } else if (be_token_is(token, "static") && token->depth > 0) {
        if (!has_specifier(code, at, "const constexpr __shared__"))
            return refuse_token(error, token,
                                "makes a variable that outlives the call; make it const, or pass "
                                "a buffer");
        token->instead = "";
    }
    return true;
}

static void drop(be_code *code, int first, int end)
{
    for (int at = first; at < end; at++)
        be_at(code, at)->instead = "";
}

static void mark_parameters(be_code *code, int open)
{
    int close = be_at(code, open)->partner;
    for (int first = open + 1; first < close;) {
        int end = be_find(code, first, close, ",");
        int boolean = be_find(code, first, end, "bool");
        if (be_find(code, first, end, "* [") == end) {
            if (boolean < end) // no kernel may take one
                be_at(code, boolean)->instead = "uchar";
        } else if (be_find(code, first, end, BE_MARKERS) == end) {
            be_at(code, first - 1)->after = "__global ";
        }
        first = end + 1;
    }
}

static bool rewrite_kernels(be_code *code, be_error *error)
{
    int kernel_end = 0;
    for (int at = 0; at < code->live.count; at++) {
        if (be_is(code, at, "__global__")) {
            int name = be_kernel_name(code, at);
            mark_parameters(code, name + 1);
            int body = be_body(code, name);
            // When its closing brace is missing, that is the error to show, and not ours.
            kernel_end = be_skip(code, body) == body + 1 && body > 0 ? code->live.count
                                                                     : be_skip(code, body);
        } else if (be_is(code, at, "__launch_bounds__")) {
            drop(code, at, be_skip(code, at + 1));
        } else if (be_is(code, at, "extern") && be_is(code, at + 1, "\"C\"")) {
            drop(code, at, at + 2);
            if (be_is(code, at + 2, "{"))
                be_at(code, at + 2)->instead = be_at(code, be_at(code, at + 2)->partner)->instead =
                    "";
        } else if (!rewrite_storage(code, at, at < kernel_end, error)) {
            return false;
        }
    }
    return true;
}

// OpenCL 1.2 allows a variable outside a function only in constant memory, with its value.
static bool rewrite_variable(be_code *code, int first, int end, be_error *error)
{
    int equals = be_find(code, first, end, "=");
    int marker = be_find(code, first, equals, "__constant__ BE_CONSTANT __constant");
    int constant = be_find(code, first, equals, "const constexpr");
    if (equals == end || (marker == equals && constant == equals))
        return be_refuse(error, be_at(code, first),
                         "a variable outside a function must be a constant with a value; make it "
                         "const, or pass it to the kernel as an argument");
    if (marker == equals)
        be_at(code, constant)->keyword = "__constant ";
    return true;
}

// The first of `; = ( {` that tells what a declaration declares.
static int find_decider(be_code *code, int at)
{
    for (;; at = be_skip(code, at)) {
        at = be_find(code, at, code->live.count, "; = ( { }");
        if (!be_is(code, at, "(") || !be_is(code, at - 1, BE_ATTRIBUTES))
            return at;
    }
}

static bool rewrite_file_scope(be_code *code, be_error *error)
{
    for (int first = 0; first < code->live.count;) {
        int at = find_decider(code, first);
        bool is_linkage = be_is(code, at, "{") && be_is(code, at - 1, "\"C\"");
        if (is_linkage || be_is(code, at, "( }")) { // or a function, or a macro's use
            int body = be_body(code, at - 1);
            if (body > 0 && be_skip(code, body) == body + 1)
                return true; // it never closes, which the compiler reports
            first = is_linkage ? at + 1 : be_skip(code, body > 0 ? body : at);
            continue;
        }
        int end = be_find(code, at, code->live.count, ";");
        // Anything else is a type, or a slip that the compiler describes better.
        const char *signs = "= [ __device__ __constant__ __managed__ static int float double";
        bool is_variable = !be_is(code, first + 1, "= [") &&
                           be_find(code, first, end, signs) < end &&
                           be_find(code, first, end, "typedef __global__") == end;
        if (is_variable && !rewrite_variable(code, first, end, error))
            return false;
        first = end + 1;
    }
    return true;
}

static bool is_used_as_type(be_code *code, int at)
{
    if (be_is(code, at - 1, "struct union enum . ->"))
        return false;
    if (be_is(code, at + 1, ")"))
        return be_is(code, at - 2, "sizeof") || be_is(code, at + 2, "{");
    return be_is_word(code, at + 1) || be_is(code, at + 1, "*");
}

// C++ lets `struct point` be called `point`.
static void spell_out_tags(be_code *code)
{
    int tags = 0;
    for (int keyword = 0; keyword < code->live.count && tags < MOST_TAGS; keyword++) {
        if (!be_is(code, keyword, "struct union enum"))
            continue;
        int tag =
            be_is(code, keyword + 1, BE_ATTRIBUTES) ? be_skip(code, keyword + 2) : keyword + 1;
        if (!be_is_word(code, tag) || !be_is(code, tag + 1, "{") ||
            be_declares_type(code, be_at(code, tag)))
            continue;
        tags++;
        const char *prefix = be_is(code, keyword, "struct") ? "struct " : "union ";
        for (int at = tag + 1; at < code->live.count; at++)
            if (be_tokens_match(be_at(code, at), be_at(code, tag)) && is_used_as_type(code, at))
                be_at(code, at)->keyword = be_is(code, keyword, "enum") ? "enum " : prefix;
    }
}

bool be_rewrite_for_opencl(be_code *code, be_error *error)
{
    if (!check_tokens(code, error) || !rewrite_kernels(code, error) ||
        !rewrite_file_scope(code, error) || !be_check_pointers(code, error))
        return false;
    spell_out_tags(code);
    be_rewrite_words(code);
    return true;
}
