// Splits C text into tokens. Any bytes will do: what is not C comes out as stray symbols, for the
// compiler to complain about.
#ifndef SRC_DEVICE_ADAPTER_SCANNER_H
#define SRC_DEVICE_ADAPTER_SCANNER_H

#include <stdbool.h>
#include <stddef.h>

// Text copied from a web page holds these, and no compiler should see them.
#define BE_NO_BREAK_SPACE "\xC2\xA0"

typedef enum {
    BE_TOKEN_END,
    BE_TOKEN_WORD,
    BE_TOKEN_NUMBER,
    BE_TOKEN_QUOTED,
    BE_TOKEN_SYMBOL,
} be_token_kind;

typedef struct {
    be_token_kind kind;
    const char *gap; // the spaces and comments before it, which end where `text` begins
    const char *text;
    int length;
    const char *path;
    int line, gap_line;
    bool starts_line;

    // Filled in by be_code_read().
    bool in_directive;
    bool is_live;    // no #if is known to hide it
    bool needs_line; // the compiler must be told the file and line here
    int depth;       // braces around it, not counting those of `extern "C"`
    int partner;     // a bracket's match, as a position in the code; else its own position

    // Edits, which hold no line breaks so that line numbers are kept.
    const char *keyword; // a word of its own, in front of the rest
    const char *before, *instead, *after;
} be_token;

typedef struct {
    const char *path, *next;
    int line;
    bool has_begun;
} be_scanner;

// The tokens point into `text` and `path`. The last is BE_TOKEN_END, and carries the final gap.
be_scanner be_scanner_start(const char *path, const char *text);
be_token be_scan(be_scanner *scanner);

// `spellings` is one spelling, or several with a space between each pair.
bool be_token_is(const be_token *token, const char *spellings);
bool be_tokens_match(const be_token *a, const be_token *b);

#endif
