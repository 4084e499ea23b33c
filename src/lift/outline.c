// Splits a file into its declarations, and finds those that sample() needs. The rest, such as a
// main() and its printing, never reach a compiler.
#include "src/lift/file.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 8192 };

bool be_lift_opens_enum(be_code *code, int at)
{
    return be_is(code, at, "{") && (be_is(code, at - 1, "enum") ||
                                    (be_is(code, at - 2, "enum") && be_is_word(code, at - 1)));
}

bool be_lift_is_name(be_code *code, int at)
{
    return be_is_word(code, at) && !be_is(code, at - 1, ". ->");
}

static be_item item_at(be_code *code, int first)
{
    int count = code->live.count;
    int at = be_find(code, first, count, "; = {");
    int name = be_at(code, at - 1)->partner - 1;
    if (be_is(code, at, "{") && be_is(code, at - 1, ")") && !be_is(code, name, BE_ATTRIBUTES))
        return (be_item){.kind = BE_ITEM_FUNCTION,
                         .first = first,
                         .end = be_skip(code, at),
                         .name = name,
                         .body = at};
    int end = be_find(code, at, count, ";");
    return (be_item){.first = first, .end = end < count ? end + 1 : count, .name = first};
}

static bool add_name(be_lift_file *file, int at, be_error *error)
{
    if (file->names.count == MOST_NAMES)
        return be_refuse(error, be_at(&file->code, at), "too many names; use a table");
    // The file may declare our functions for its own compiler's sake. Ours stand.
    return be_is(&file->code, at, "be_rng be_uniform be_normal be_data be_data_count") ||
           (be_indices_add(&file->names, at, error) &&
            be_indices_add(&file->owners, file->item_count, error));
}

static bool add_enumerators(be_lift_file *file, const be_item *item, be_error *error)
{
    be_code *code = &file->code;
    for (int open = item->first; open < item->end; open++) {
        int close = be_lift_opens_enum(code, open) ? be_at(code, open)->partner : open;
        for (int at = open + 1; at < close; at = be_find(code, at, close, ",") + 1)
            if (!add_name(file, at, error))
                return false;
    }
    return true;
}

// Notes the names that a declaration brings in, and learns its kind from them.
static bool add_declared_names(be_lift_file *file, be_item *item, be_error *error)
{
    be_code *code = &file->code;
    bool is_typedef = be_find(code, item->first, item->end, "typedef") < item->end;
    for (int at = item->first; at < item->end; at = be_skip(code, at)) {
        if (be_is(code, at, "="))
            at = be_find(code, at, item->end, ", ;");
        bool is_wrapped = be_is(code, at, "(") && be_is(code, at + 1, "*");
        int name = is_wrapped ? be_find(code, at + 1, item->end, ") [") - 1 : at;
        const be_token *word = be_at(code, name);
        if (word->kind != BE_TOKEN_WORD || be_lift_is_keyword(word) ||
            !be_is(code, name + 1, "( ) [ = , ; {"))
            continue;
        if (!add_name(file, name, error))
            return false;
        if (!is_typedef && !be_is(code, name - 1, "struct union enum")) {
            item->kind = be_is(code, name + 1, "(") ? BE_ITEM_PROTOTYPE : BE_ITEM_VARIABLE;
            item->name = name;
        }
    }
    return add_enumerators(file, item, error);
}

static void reach(be_lift_file *file, const be_token *name)
{
    be_code *code = &file->code;
    for (int i = 0; i < file->names.count; i++) {
        be_item *item = &file->items[file->owners.at[i]];
        if (item->is_reached || !be_tokens_match(be_at(code, file->names.at[i]), name))
            continue;
        if (item->kind == BE_ITEM_PROTOTYPE && !be_lift_function(file, name))
            continue;
        item->is_reached = true;
        for (int at = item->first; at < item->end; at++)
            if (be_lift_is_name(code, at))
                reach(file, be_at(code, at));
    }
}

const be_item *be_lift_function(be_lift_file *file, const be_token *name)
{
    for (int i = 0; i < file->names.count; i++) {
        const be_item *item = &file->items[file->owners.at[i]];
        if (item->kind == BE_ITEM_FUNCTION && be_tokens_match(be_at(&file->code, item->name), name))
            return item;
    }
    return NULL;
}

bool be_lift_declares(be_lift_file *file, const be_token *name)
{
    for (int i = 0; i < file->names.count; i++)
        if (file->items[file->owners.at[i]].is_reached &&
            be_tokens_match(be_at(&file->code, file->names.at[i]), name))
            return true;
    return false;
}

static bool check_brackets(be_code *code, be_error *error)
{
    for (int at = code->live.count - 1; at >= 0; at--) {
        const be_token *token = be_at(code, at);
        bool opens = be_token_is(token, "( [ {");
        char partner = be_at(code, token->partner)->text[0];
        if (opens ? partner != ")]}"[strcspn("([{", (char[]){token->text[0], 0})]
                  : token->partner == at && be_token_is(token, ") ] }"))
            return be_fail(error, BE_BAD_INPUT, "%s:%d: this `%c` has no match", token->path,
                           token->line, token->text[0]);
    }
    return true;
}

bool be_lift_outline(be_lift_file *file, be_error *error)
{
    if (!check_brackets(&file->code, error))
        return false;
    be_code *code = &file->code;
    size_t count = 1;
    for (int first = 0; first < code->live.count; first = item_at(code, first).end)
        count++;
    file->items = calloc(count, sizeof *file->items);
    if (!file->items)
        return be_fail(error, BE_FAILED, "out of memory reading %s", file->path);
    for (int first = 0; first < code->live.count; file->item_count++) {
        be_item *item = &file->items[file->item_count];
        *item = item_at(code, first);
        if (item->kind == BE_ITEM_FUNCTION ? !add_name(file, item->name, error)
                                           : !add_declared_names(file, item, error))
            return false;
        first = item->end;
    }
    const be_token sample = {.text = "sample", .length = sizeof "sample" - 1};
    file->sample = be_lift_function(file, &sample);
    reach(file, &sample);
    return true;
}
