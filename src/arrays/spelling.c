// {"y", .array = NULL} and {"y", .scalar = 0} have the same bytes. Only their spelling, which
// BE_WITH keeps, tells an array that failed to be made from the number 0.
#include "src/arrays/syntax.h"

#include <string.h>

// The comma or closing bracket that ends the item which starts here, or the end of the text.
static const char *end_of_item(const char *at)
{
    for (int depth = 0; *at; at++) {
        if (*at == '"' || *at == '\'') {
            for (char quote = *at++; *at && *at != quote; at++)
                at += *at == '\\' && at[1];
            if (!*at)
                break;
        } else if (strchr("([{", *at)) {
            depth++;
        } else if (strchr(")]}", *at) ? depth-- == 0 : *at == ',' && depth == 0) {
            break;
        }
    }
    return at;
}

static const char *after_blanks(const char *at)
{
    return at + strspn(at, " ");
}

// Whether a binding such as {"y", .array = y} or {"y", y} gives an array, and no scalar beside it.
static bool gives_only_an_array(const char *at)
{
    static const char *const fields[] = {"name", "array", "scalar"};
    bool is_given[BE_LENGTH(fields)] = {false};
    for (size_t field = 0; *at == '{' || *at == ','; field = (field + 1) % BE_LENGTH(fields)) {
        at = after_blanks(at + 1);
        for (size_t i = 0; *at == '.' && i < BE_LENGTH(fields); i++)
            if (strncmp(after_blanks(at + 1), fields[i], strlen(fields[i])) == 0)
                field = i;
        is_given[field] |= *at != '}';
        at = end_of_item(at);
    }
    return is_given[1] && !is_given[2];
}

bool be_is_failed_array(const be_binding *names, const be_binding *binding)
{
    const be_binding *last = binding;
    while (last[1].name)
        last++;
    if (binding->array || last->name[0] != '#')
        return false;
    const char *at = last->name; // each item follows one character: this mark, or a comma
    for (const be_binding *before = names; before < binding && *at; before++)
        at = end_of_item(at + 1);
    return *at && gives_only_an_array(after_blanks(at + 1));
}
