// Pairs the brackets of a file's live code, and moves about in it.
#include "src/device/adapter/code.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BRACKETS = 256, MOST_TYPEDEFS = 1024 };

be_token *be_at(be_code *code, int at)
{
    return at >= 0 && at < code->live.count ? &code->tokens[code->live.at[at]] : &code->nothing;
}

bool be_is(be_code *code, int at, const char *spellings)
{
    return be_token_is(be_at(code, at), spellings);
}

bool be_is_word(be_code *code, int at)
{
    return be_at(code, at)->kind == BE_TOKEN_WORD;
}

int be_skip(be_code *code, int at)
{
    int partner = be_at(code, at)->partner;
    return (partner > at ? partner : at) + 1;
}

int be_find(be_code *code, int at, int end, const char *spellings)
{
    while (at < end && !be_is(code, at, spellings))
        at = be_skip(code, at);
    return at < end ? at : end;
}

int be_body(be_code *code, int name)
{
    int after = be_skip(code, name + 1);
    return be_is(code, name + 1, "(") && be_is(code, after, "{") ? after : 0;
}

bool be_declares_type(be_code *code, const be_token *name)
{
    for (int i = 0; i < code->typedefs.count; i++)
        if (be_tokens_match(be_at(code, code->typedefs.at[i]), name))
            return true;
    return false;
}

bool be_refuse(be_error *error, const be_token *where, const char *format, ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    // A quoted token may go on over several lines, and a message is one.
    for (char *at = strpbrk(reason, "\r\n"); at; at = strpbrk(at, "\r\n"))
        *at = ' ';
    return be_fail(error, BE_UNSUPPORTED, "%s:%d: %s", where->path, where->line, reason);
}

static bool is_linkage_brace(be_code *code, int at)
{
    return be_is(code, at, "{") && be_is(code, at - 1, "\"C\"");
}

static bool is_scope_brace(be_code *code, int at)
{
    return be_is(code, at, "{") && !is_linkage_brace(code, at);
}

// A bracket with no match stays its own partner, and the compiler reports it.
static bool pair_brackets(be_code *code, be_error *error)
{
    int open[MOST_BRACKETS];
    int count = 0;
    int depth = 0;
    for (int at = 0; at < code->live.count; at++) {
        be_token *token = be_at(code, at);
        token->partner = at;
        if (be_token_is(token, ") ] }") && count > 0) {
            token->partner = open[--count];
            be_at(code, token->partner)->partner = at;
            depth -= (int)is_scope_brace(code, token->partner);
        }
        token->depth = depth;
        if (be_token_is(token, "( [ {")) {
            if (count == MOST_BRACKETS)
                return be_refuse(error, token, "brackets are nested too deeply; flatten them");
            open[count++] = at;
            depth += (int)is_scope_brace(code, at);
        }
    }
    return true;
}

static bool list_typedefs(be_code *code, be_error *error)
{
    for (int at = 0; at < code->live.count; at++) {
        if (!be_is(code, at, "typedef") || be_at(code, at)->depth > 0)
            continue;
        at = be_find(code, at, code->live.count, ";");
        if (code->typedefs.count == MOST_TYPEDEFS)
            return be_refuse(error, be_at(code, at), "too many typedefs; remove the unused ones");
        if (be_is_word(code, at - 1) && !be_indices_add(&code->typedefs, at - 1, error))
            return false;
    }
    return true;
}

bool be_code_outline(be_code *code, be_error *error)
{
    for (int i = 0; i < code->token_count; i++) {
        const be_token *token = &code->tokens[i];
        if (token->is_live && !token->in_directive && !be_indices_add(&code->live, i, error))
            return false;
    }
    return pair_brackets(code, error) && list_typedefs(code, error);
}
