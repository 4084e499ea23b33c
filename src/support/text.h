// Building and reading text.
#ifndef SRC_SUPPORT_TEXT_H
#define SRC_SUPPORT_TEXT_H

#include "src/support/error.h"

#include <stddef.h>

// A string that grows. It remembers a failed allocation, so that callers check once, at the end.
// Start one as `be_text text = {0};`.
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} be_text;

void be_text_add(be_text *text, const char *bytes, size_t length);
BE_PRINTF(2) void be_text_print(be_text *text, const char *format, ...);
// Hands over the string for the caller to free, or gives NULL and an error. `text` is left empty.
char *be_text_finish(be_text *text, be_error *error);
void be_text_free(be_text *text);

// Formats into a fixed buffer, cutting what does not fit at the edge of a UTF-8 character.
BE_PRINTF(3) void be_format(char *buffer, size_t size, const char *format, ...);

// Unlike isdigit(), this takes any char, negative ones too.
static inline bool be_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
