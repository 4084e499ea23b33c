#include "src/device/adapter/scanner.h"

#include "src/support/text.h"

#include <string.h>

// <ctype.h> follows the locale, and the meaning of a kernel must not.
static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (unsigned char)c > 127;
}

static bool continues_word(const char *at)
{
    return (is_letter(*at) || be_is_digit(*at)) &&
           strncmp(at, BE_NO_BREAK_SPACE, strlen(BE_NO_BREAK_SPACE)) != 0;
}

static size_t line_break_length(const char *at)
{
    if (at[0] == '\r')
        return at[1] == '\n' ? 2 : 1;
    return at[0] == '\n' ? 1 : 0;
}

static bool is_continuation(const char *at)
{
    return at[0] == '\\' && line_break_length(at + 1) > 0;
}

// Steps over one character, line break or continuation.
static void advance(be_scanner *scanner)
{
    if (is_continuation(scanner->next))
        scanner->next++;
    size_t length = line_break_length(scanner->next);
    if (length > 0)
        scanner->line++;
    scanner->next += length > 0 ? length : 1;
}

static bool at_line_end(const be_scanner *scanner)
{
    return *scanner->next == '\0' || line_break_length(scanner->next) > 0;
}

static bool sees(const be_scanner *scanner, const char *text)
{
    return strncmp(scanner->next, text, strlen(text)) == 0;
}

static void skip_block_comment(be_scanner *scanner)
{
    scanner->next += 2;
    while (*scanner->next && !sees(scanner, "*/"))
        advance(scanner);
    if (*scanner->next)
        scanner->next += 2;
}

// Returns whether a line ended. One inside a comment or after a backslash does not count.
static bool skip_gap(be_scanner *scanner)
{
    bool line_ended = false;
    while (*scanner->next) {
        if (sees(scanner, "/*")) {
            skip_block_comment(scanner);
        } else if (sees(scanner, "//")) {
            while (!at_line_end(scanner))
                advance(scanner);
        } else if (sees(scanner, BE_NO_BREAK_SPACE)) {
            scanner->next += strlen(BE_NO_BREAK_SPACE);
        } else if (strchr(" \t\v\f\r\n", *scanner->next) || is_continuation(scanner->next)) {
            line_ended = line_ended || at_line_end(scanner);
            advance(scanner);
        } else {
            break;
        }
    }
    return line_ended;
}

static void skip_quoted(be_scanner *scanner)
{
    char quote = *scanner->next++;
    bool is_escaped = false;
    while (!at_line_end(scanner)) {
        char c = *scanner->next;
        bool is_spliced = is_continuation(scanner->next);
        advance(scanner);
        if (c == quote && !is_escaped)
            return;
        if (!is_spliced)
            is_escaped = c == '\\' && !is_escaped;
    }
}

static void skip_number(be_scanner *scanner)
{
    const char *at = scanner->next + 1;
    while (continues_word(at) || *at == '.' ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    scanner->next = at;
}

static void skip_symbol(be_scanner *scanner)
{
    static const char *const longer[] = {"<<<", "<<", ">>", "::", "->", "++", "--", "&&",
                                         "||",  "==", "!=", "<=", ">=", "+=", "-=", "*=",
                                         "/=",  "%=", "&=", "|=", "^=", "##", NULL};
    const char *const *symbol = longer;
    while (*symbol && !sees(scanner, *symbol))
        symbol++;
    scanner->next += *symbol ? strlen(*symbol) : 1;
}

static be_token_kind skip_token(be_scanner *scanner)
{
    char first = *scanner->next;
    if (first == '\0')
        return BE_TOKEN_END;
    if (is_letter(first)) {
        while (continues_word(scanner->next))
            scanner->next++;
        return BE_TOKEN_WORD;
    }
    if (be_is_digit(first) || (first == '.' && be_is_digit(scanner->next[1]))) {
        skip_number(scanner);
        return BE_TOKEN_NUMBER;
    }
    if (first == '"' || first == '\'') {
        skip_quoted(scanner);
        return BE_TOKEN_QUOTED;
    }
    skip_symbol(scanner);
    return BE_TOKEN_SYMBOL;
}

be_scanner be_scanner_start(const char *path, const char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    be_scanner scanner = {.path = path, .next = text, .line = 1};
    if (sees(&scanner, byte_order_mark))
        scanner.next += strlen(byte_order_mark);
    return scanner;
}

be_token be_scan(be_scanner *scanner)
{
    be_token token = {.path = scanner->path, .gap = scanner->next, .gap_line = scanner->line};
    token.starts_line = skip_gap(scanner) || !scanner->has_begun;
    scanner->has_begun = true;
    token.text = scanner->next;
    token.line = scanner->line;
    token.kind = skip_token(scanner);
    token.length = (int)(scanner->next - token.text);
    return token;
}

bool be_token_is(const be_token *token, const char *spellings)
{
    while (*spellings) {
        size_t length = strcspn(spellings, " ");
        if (length == (size_t)token->length && memcmp(spellings, token->text, length) == 0)
            return true;
        spellings += spellings[length] ? length + 1 : length;
    }
    return false;
}

bool be_tokens_match(const be_token *a, const be_token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0;
}
