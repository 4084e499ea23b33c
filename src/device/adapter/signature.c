// Reads a kernel's name and the types of its parameters.
#include "src/device/adapter/code.h"
#include "src/support/text.h"

#include <string.h>

#define KERNEL_SPECIFIERS "void static inline extern \"C\" __noinline__"

// Bounds the work on names that stand for each other in a ring.
enum { MOST_WORDS = 64 };

// The words of a type, gathered through any typedefs and macros.
typedef struct {
    const be_token *words[MOST_WORDS];
    int count;
    bool is_unreadable;
} word_list;

static const struct {
    const char *names;
    be_type type;
} named_types[] = {
    {"float", BE_F32},
    {"double", BE_F64},
    {"int32_t", BE_I32},
    {"uint32_t uint", BE_U32},
    {"int64_t ptrdiff_t ssize_t intptr_t", BE_I64},
    {"uint64_t size_t ulong uintptr_t", BE_U64},
    {"int16_t", BE_I16},
    {"uint16_t ushort", BE_U16},
    {"int8_t", BE_I8},
    {"uint8_t uchar bool", BE_U8},
};

// Vectors of three are left out: they take 12 bytes on CUDA and 16 on OpenCL.
static const struct {
    const char *names;
    be_type type;
} vector_types[] = {
    {"float2 float4", BE_F32}, {"double2 double4", BE_F64}, {"int2 int4", BE_I32},
    {"uint2 uint4", BE_U32},   {"long2 long4", BE_I64},     {"ulong2 ulong4", BE_U64},
    {"short2 short4", BE_I16}, {"ushort2 ushort4", BE_U16}, {"char2 char4", BE_I8},
    {"uchar2 uchar4", BE_U8},
};

static void add_word(word_list *list, const be_token *word)
{
    if (list->count == MOST_WORDS)
        list->is_unreadable = true;
    else if (!be_token_is(word, BE_QUALIFIERS " " BE_MARKERS " std ::"))
        list->words[list->count++] = word;
}

static void add_typedef(be_code *code, int name, word_list *list)
{
    int at = name - 1;
    while (be_is_word(code, at) && !be_is(code, at, "typedef"))
        at--;
    if (be_is(code, at, "}")) // a body: what matters is the keyword before it
        for (at = be_at(code, at)->partner; at > 0 && !be_is(code, at, "typedef");)
            at--;
    if (!be_is(code, at, "typedef"))
        list->is_unreadable = true;
    else if (be_is(code, at + 1, "struct union enum"))
        add_word(list, be_at(code, at + 1));
    else
        while (++at < name)
            add_word(list, be_at(code, at));
}

// Adds what a macro or typedef stands for, and returns how many have that name.
static int expand(be_code *code, const be_token *name, word_list *list)
{
    int found = 0;
    for (int i = 0; i < code->macros.count; i++) {
        const be_token *word = &code->tokens[code->macros.at[i]];
        if (!be_tokens_match(word, name))
            continue;
        found++;
        for (word++; word->in_directive && !word->starts_line; word++)
            add_word(list, word);
    }
    for (int i = 0; i < code->typedefs.count; i++) {
        if (be_tokens_match(be_at(code, code->typedefs.at[i]), name)) {
            found++;
            add_typedef(code, code->typedefs.at[i], list);
        }
    }
    return found;
}

static word_list resolve(be_code *code, int first, int end)
{
    word_list pending = {0};
    for (int at = first; at < end; at++)
        if (!be_is(code, at - 1, "struct union enum")) // a tag says nothing more
            add_word(&pending, be_at(code, at));
    word_list plain = {0};
    for (int i = 0; i < pending.count; i++) {
        int meanings = expand(code, pending.words[i], &pending);
        if (meanings == 0)
            add_word(&plain, pending.words[i]);
        pending.is_unreadable = pending.is_unreadable || meanings > 1;
    }
    plain.is_unreadable = pending.is_unreadable;
    return plain;
}

static int count_words(const word_list *list, const char *spellings)
{
    int count = 0;
    for (int i = 0; i < list->count; i++)
        count += (int)be_token_is(list->words[i], spellings);
    return count;
}

static be_type integer_type(const word_list *list)
{
    bool is_unsigned = count_words(list, "unsigned") > 0;
    if (count_words(list, "char"))
        return is_unsigned ? BE_U8 : BE_I8;
    if (count_words(list, "short"))
        return is_unsigned ? BE_U16 : BE_I16;
    if (count_words(list, "long"))
        return is_unsigned ? BE_U64 : BE_I64;
    return is_unsigned ? BE_U32 : BE_I32;
}

static bool is_struct_tag(be_code *code, const be_token *word)
{
    for (int at = 0; at < code->live.count; at++)
        if (be_tokens_match(be_at(code, at), word))
            return be_is(code, at - 1, "struct union class )");
    return false;
}

static bool classify_word(be_code *code, const be_token *word, be_parameter *parameter)
{
    for (size_t i = 0; i < BE_LENGTH(named_types); i++) {
        if (be_token_is(word, named_types[i].names)) {
            parameter->type = named_types[i].type;
            return true;
        }
    }
    for (size_t i = 0; i < BE_LENGTH(vector_types); i++) {
        if (be_token_is(word, vector_types[i].names)) {
            parameter->type = vector_types[i].type;
            parameter->lanes = word->text[word->length - 1] - '0';
            return parameter->is_pointer;
        }
    }
    parameter->is_real = be_token_is(word, "real");
    parameter->is_opaque = be_token_is(word, "void struct union") || is_struct_tag(code, word);
    return parameter->is_real || (parameter->is_opaque && parameter->is_pointer);
}

static bool classify(be_code *code, const word_list *list, be_parameter *parameter)
{
    int integer_words = count_words(list, "signed unsigned char short int long enum");
    if (list->is_unreadable || list->count == 0)
        return false;
    if (integer_words == list->count) {
        parameter->type = integer_type(list);
        return true;
    }
    return list->count == 1 && classify_word(code, list->words[0], parameter);
}

static void append(char text[BE_MAX_NAME], const be_token *token)
{
    size_t used = strlen(text);
    const char *space = used > 0 && text[used - 1] != '*' ? " " : "";
    be_format(text + used, BE_MAX_NAME - used, "%s%.*s", space, token->length, token->text);
}

// The position of the parameter's name, or `end` if it has none.
static int find_name(be_code *code, int first, int end)
{
    int last = end - 1;
    bool is_name = last > first && be_is_word(code, last) &&
                   !be_is(code, last, BE_QUALIFIERS " char short int long unsigned");
    return is_name ? last : end;
}

static bool read_parameter(be_code *code, int first, int end, be_parameter *parameter,
                           be_error *error)
{
    int bracket = be_find(code, first, end, "[");
    int name = find_name(code, first, bracket);
    int star = be_find(code, first, name, "*");
    if (name < bracket)
        append(parameter->name, be_at(code, name));
    for (int at = first; at < name; at++)
        append(parameter->spelling, be_at(code, at));
    if (bracket < end)
        append(parameter->spelling, &(be_token){.text = "*", .length = 1});

    parameter->is_pointer = star < name || bracket < end;
    bool is_one_level =
        star == name || (bracket == end && resolve(code, star + 1, name).count == 0);
    word_list words = resolve(code, first, star);
    if (is_one_level && classify(code, &words, parameter))
        return true;
    return be_refuse(error, be_at(code, first),
                     "the parameter `%s%s%s` has a type that cannot be passed to a kernel; pass "
                     "numbers, and pointers to numbers or structs, as in `const float *x, int n`",
                     parameter->spelling, parameter->is_pointer ? "" : " ", parameter->name);
}

static bool read_parameters(be_code *code, int open, be_signature *signature, be_error *error)
{
    int close = be_at(code, open)->partner;
    if (close == open + 2 && be_is(code, open + 1, "void"))
        return true;
    for (int first = open + 1; first < close;) {
        if (signature->parameter_count == BE_MAX_PARAMETERS)
            return be_refuse(error, be_at(code, first),
                             "%s has more than %d parameters; put some of them in a buffer",
                             signature->name, BE_MAX_PARAMETERS);
        int end = be_find(code, first, close, ",");
        be_parameter *parameter = &signature->parameters[signature->parameter_count++];
        if (!read_parameter(code, first, end, parameter, error))
            return false;
        first = end + 1;
    }
    return true;
}

int be_kernel_start(be_code *code, int global)
{
    for (int at = global;;) {
        int before = be_at(code, at - 1)->partner - 1;
        if (be_is(code, at - 1, KERNEL_SPECIFIERS))
            at--;
        else if (be_is(code, at - 1, ")") && be_is(code, before, BE_ATTRIBUTES))
            at = before;
        else
            return at;
    }
}

int be_kernel_name(be_code *code, int global)
{
    int at = global + 1;
    while (be_is(code, at, KERNEL_SPECIFIERS " " BE_ATTRIBUTES))
        at = be_is(code, at, BE_ATTRIBUTES) ? be_skip(code, at + 1) : at + 1;
    return at;
}

bool be_read_signature(be_code *code, int global, be_signature *signature, be_error *error)
{
    const be_token *start = be_at(code, global);
    int at = be_kernel_name(code, global);
    const be_token *name = be_at(code, at);
    if (be_is(code, be_kernel_start(code, global) - 1, ">"))
        return be_refuse(error, start,
                         "a template kernel cannot be launched; remove `template`, and write "
                         "`real` for a type that is float or double");
    if (name->kind != BE_TOKEN_WORD || !be_is(code, at + 1, "(") ||
        !be_is(code, be_at(code, at + 1)->partner, ")"))
        return be_fail(error, BE_BAD_INPUT, "%s:%d: expected `__global__ void name(parameters)`",
                       start->path, start->line);
    if ((size_t)name->length + sizeof BE_RENAMED > BE_MAX_NAME)
        return be_refuse(error, name, "the kernel's name is too long; shorten it");

    *signature = (be_signature){.line = name->line};
    append(signature->name, name);
    be_format(signature->entry, sizeof signature->entry, "%s%s",
              be_is_built_in(name) ? BE_RENAMED : "", signature->name);
    // A prototype's parameters need no names, and are read from the definition.
    return be_is(code, be_skip(code, at + 1), ";") ||
           read_parameters(code, at + 1, signature, error);
}
