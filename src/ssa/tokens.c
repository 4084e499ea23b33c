#include "src/ssa/tokens.h"

#include "src/support/c_locale.h"
#include "src/support/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

typedef struct {
    const char *at;
    int line, column;
    be_word open[BE_MAX_MODEL_NESTING]; // the brackets that are not yet closed
    int depth;
    char *spare; // room for normalised names
    be_error *error;
} scanner;

// Spellings are separated by spaces, and one comes before any that is its beginning.
static const struct {
    int kind;
    const char *spellings;
    bool is_hollow;
} signs[] = {
    {BE_WORD_BOTH_WAYS, "<=> ⇔ ⟺", true},
    {BE_WORD_FORWARD, "=> ⇒ ⟾", true},
    {BE_WORD_BACKWARD, "<= ⇐ ⟽", true},
    {BE_WORD_BOTH_WAYS, "<--> <-> ↔ ⟷ ⇄ ⇆ ⇌ ⇋", false},
    {BE_WORD_FORWARD, "--> -> > → ↣ ↦ ⇾ ⟶ ⟼ ⥟ ⇀ ⇁", false},
    {BE_WORD_BACKWARD, "<-- <- < ← ↢ ↤ ⇽ ⟵ ⟻ ⥚ ⥞ ↼ ↽", false},
    {BE_WORD_NOTHING, "∅ Ø", false},
    {BE_WORD_BREAK, "\r\n \r ;", false},
    {'/', "//", false},
    {'-', "−", false},
};

bool be_word_is(const be_word *word, const char *text)
{
    return strlen(text) == (size_t)word->length && memcmp(word->text, text, strlen(text)) == 0;
}

be_shown be_show_word(const be_word *word)
{
    char text[2 * sizeof(be_shown)];
    be_format(text, sizeof text, "%.*s", word->length, word->text);
    return be_show_typed(text);
}

void be_blame_word(be_error *error, const be_word *word, const char *format, ...)
{
    char complaint[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    if (word->line == 0)
        be_set_error(error, BE_BAD_INPUT, "%s: %s", word->path, complaint);
    else
        be_set_error(error, BE_BAD_INPUT, "%s, line %d, column %d: %s", word->path, word->line,
                     word->column, complaint);
}

static bool refuse(scanner *scan, const be_word *word, const char *complaint)
{
    be_blame_word(scan->error, word, "%s", complaint);
    return false;
}

// The length of the character at `at`, or 0 if it is not UTF-8.
static int decode(const char *at, uint32_t *code)
{
    utf8proc_int32_t found;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)at, (utf8proc_ssize_t)strnlen(at, 4), &found);
    *code = (uint32_t)found;
    return length > 0 ? (int)length : 0;
}

// Beyond Unicode's form NFC, Julia takes the micro sign for mu, the open e for epsilon, and
// Planck's constant for h with a stroke.
static utf8proc_int32_t julia_letter(utf8proc_int32_t code, void *unused)
{
    (void)unused;
    return code == 0xB5 ? 0x3BC : code == 0x25B ? 0x3B5 : code == 0x210F ? 0x127 : code;
}

char *be_normalise_name(const char *name, size_t length)
{
    utf8proc_uint8_t *normal = NULL;
    utf8proc_map_custom((const utf8proc_uint8_t *)name, (utf8proc_ssize_t)length, &normal,
                        UTF8PROC_STABLE | UTF8PROC_COMPOSE, julia_letter, NULL);
    return (char *)normal;
}

static bool normalise(scanner *scan, be_word *name)
{
    char *normal = be_normalise_name(name->text, (size_t)name->length);
    if (!normal)
        return be_fail(scan->error, BE_FAILED, "out of memory");
    name->length = (int)strlen(normal);
    name->text = memcpy(scan->spare, normal, (size_t)name->length);
    scan->spare += name->length;
    free(normal);
    return true;
}

// Web pages put unusual spaces into what is copied from them.
static bool is_space(uint32_t code)
{
    return code == ' ' || code == '\t' || code == '\f' || code == 0xA0 || code == 0x202F ||
           code == 0x3000 || code == 0xFEFF || (code >= 0x2000 && code <= 0x200B);
}

// Beyond ASCII, all but punctuation, arrows and operators can be in a name.
static bool is_letter(uint32_t code)
{
    if (code < 0x80)
        return code == '_' || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
    bool is_prime = code >= 0x2032 && code <= 0x2037;
    bool is_sign = code <= 0xA0 || code == 0xB7 || code == 0xD7 || code == 0xF7 ||
                   (code >= 0x2000 && code <= 0x206F) || (code >= 0x2190 && code <= 0x22FF) ||
                   (code >= 0x27F0 && code <= 0x297F);
    return is_prime || !(is_sign || is_space(code));
}

static void advance(scanner *scan, int bytes)
{
    for (; bytes > 0; bytes--, scan->at++) {
        bool ends_line = *scan->at == '\n' || (*scan->at == '\r' && scan->at[1] != '\n');
        scan->line += ends_line && scan->line > 0;
        scan->column = ends_line ? 1 : scan->column + ((*scan->at & 0xC0) != 0x80);
    }
}

// As in Julia, #= =# comments nest. Gives 0 for one that never ends.
static int comment_length(const char *at)
{
    if (at[1] != '=')
        return (int)strcspn(at, "\r\n");
    for (int length = 0, depth = 0; at[length];) {
        int step = (strncmp(at + length, "#=", 2) == 0) - (strncmp(at + length, "=#", 2) == 0);
        length += step ? 2 : 1;
        if ((depth += step) == 0)
            return length;
    }
    return 0;
}

static void skip_blanks(scanner *scan)
{
    for (;;) {
        uint32_t code;
        int length = decode(scan->at, &code);
        if (code == '#')
            length = comment_length(scan->at);
        else if (!is_space(code))
            return;
        if (length == 0)
            return;
        advance(scan, length);
    }
}

static int name_length(const char *at)
{
    int length = 0;
    uint32_t code;
    for (int step; (step = decode(at + length, &code)) != 0; length += step)
        if (!is_letter(code) && !be_is_digit(at[length]))
            break;
    return length;
}

static const char *skip_digits(const char *at)
{
    while (be_is_digit(*at) || (*at == '_' && be_is_digit(at[1])))
        at++;
    return at;
}

// An exponent needs a digit, so that 2E + S is two of the species E.
static bool scan_number(scanner *scan, be_word *word)
{
    const char *end = skip_digits(word->text);
    if (*end == '.')
        end = skip_digits(end + 1);
    if (*end == 'e' || *end == 'E') {
        const char *power = end + 1 + (end[1] == '+' || end[1] == '-');
        end = be_is_digit(*power) ? skip_digits(power) : end;
    }
    word->kind = BE_WORD_NUMBER;
    word->length = (int)(end - word->text);
    char digits[128] = "";
    if (word->length >= (int)sizeof digits)
        return refuse(scan, word, "this number is over the limit of 127 characters");
    for (int i = 0, kept = 0; i < word->length; i++)
        if (word->text[i] != '_')
            digits[kept++] = word->text[i];
    locale_t before = be_enter_c_locale();
    word->number = strtod(digits, NULL);
    be_leave_c_locale(before);
    return true;
}

static bool scan_string(scanner *scan, be_word *word)
{
    const char *end = word->text + 1;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    word->kind = BE_WORD_STRING;
    word->length = (int)(end + 1 - word->text);
    return *end || refuse(scan, word, "this quotation mark is never closed");
}

static bool scan_sign(be_word *word)
{
    for (size_t i = 0; i < BE_LENGTH(signs); i++)
        for (const char *spelling = signs[i].spellings; *spelling;) {
            size_t length = strcspn(spelling, " ");
            if (strncmp(word->text, spelling, length) == 0) {
                word->kind = signs[i].kind;
                word->is_hollow = signs[i].is_hollow;
                word->length = (int)length;
                return true;
            }
            spelling += length + (spelling[length] == ' ');
        }
    return false;
}

static bool scan_word(scanner *scan, be_word *word)
{
    const char *at = word->text;
    uint32_t code;
    word->length = *at ? decode(at, &code) : 0;
    if (!*at || scan_sign(word))
        return true;
    if (word->length == 0)
        return refuse(scan, word, "this is not UTF-8; save the file as plain text in UTF-8");
    if (code < ' ' && code != '\n')
        return refuse(scan, word, "this is a control character; save the file as plain text");
    if (*at == '#')
        return refuse(scan, word, "this #= comment is never closed");
    if (*at == '"')
        return scan_string(scan, word);
    if (be_is_digit(*at) || (*at == '.' && be_is_digit(at[1])))
        return scan_number(scan, word);
    word->kind = (unsigned char)*at;
    if (is_letter(code) || *at == '@') {
        word->kind = *at == '@' ? BE_WORD_MACRO : BE_WORD_NAME;
        word->length += name_length(at + word->length);
    }
    return true;
}

static bool match_bracket(scanner *scan, const be_word *word)
{
    if (word->kind == '(' || word->kind == '[') {
        if (scan->depth == BE_MAX_MODEL_NESTING) {
            be_blame_word(scan->error, word, "brackets nest beyond the limit of %d", scan->depth);
            return false;
        }
        scan->open[scan->depth++] = *word;
    } else if (word->kind == ')' || word->kind == ']') {
        if (scan->depth == 0 || scan->open[--scan->depth].kind != (word->kind == ')' ? '(' : '['))
            return refuse(scan, word, "this bracket matches none before it");
    } else if (word->kind == BE_WORD_END && scan->depth > 0) {
        return refuse(scan, &scan->open[scan->depth - 1], "this bracket is never closed");
    }
    return true;
}

// A line goes on when it ends inside brackets or after an operator or arrow.
static bool is_unfinished(const scanner *scan, int last)
{
    return scan->depth > 0 || last == '+' || last == '-' || last == '*' || last == '/' ||
           last == '^' || last == ',' || last == '=' || last >= BE_WORD_FORWARD;
}

be_word *be_split_model(const char *path, const char *text, int first_line, be_error *error)
{
    size_t length = strlen(text);
    if (length > BE_MAX_MODEL_BYTES) {
        be_set_error(error, BE_BAD_INPUT, "%s is over the limit of %d bytes", path,
                     BE_MAX_MODEL_BYTES);
        return NULL;
    }
    // Normalising makes a name at most three times as long.
    be_word *words = malloc((length + 1) * sizeof *words + 3 * length);
    if (!words) {
        be_set_error(error, BE_FAILED, "out of memory");
        return NULL;
    }
    scanner scan = {.at = text, .line = first_line, .column = 1, .error = error};
    scan.spare = (char *)(words + length + 1);
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        scan.at += 3;
    for (size_t count = 0;;) {
        const char *before = scan.at;
        skip_blanks(&scan);
        be_word word = {.path = path, .text = scan.at, .line = scan.line, .column = scan.column};
        word.touches = scan.at == before;
        if (!scan_word(&scan, &word) || !match_bracket(&scan, &word))
            break;
        advance(&scan, word.length);
        if (word.kind == BE_WORD_NAME && !normalise(&scan, &word))
            break;
        if (word.kind != BE_WORD_BREAK || (count && !is_unfinished(&scan, words[count - 1].kind)))
            words[count++] = word;
        if (word.kind == BE_WORD_END)
            return words;
    }
    free(words);
    return NULL;
}
