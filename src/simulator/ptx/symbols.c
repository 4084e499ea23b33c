// Names and their scopes.
#include "src/simulator/ptx/parser.h"
#include "src/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REGISTER_DIGITS = 7 };

static uint64_t hash_of(const char *text, int length)
{
    uint64_t hash = 0;
    for (int i = 0; i < length; i++)
        hash = hash * 257 + (unsigned char)text[i];
    return hash;
}

static void make_newest(ptx_parser *parser, ptx_token name, size_t number)
{
    if (!be_sim_put(&parser->symbol_of_hash, hash_of(name.text, name.length), number))
        be_ptx_run_out(parser);
}

// The newest symbol of this name, plus 1. With a number, it must be registers that include that.
static size_t newest(const ptx_parser *parser, const char *text, int length, long number)
{
    size_t at = be_sim_get(&parser->symbol_of_hash, hash_of(text, length));
    for (; at; at = parser->symbols.at[at - 1].hidden) {
        const ptx_symbol *symbol = &parser->symbols.at[at - 1];
        long numbers = symbol->kind == REGISTERS ? (long)symbol->count : 0;
        if (symbol->name.length == length && !memcmp(symbol->name.text, text, (size_t)length) &&
            (number < 0 ? numbers == 0 : number < numbers))
            break;
    }
    return at;
}

void be_ptx_declare(ptx_parser *parser, ptx_symbol symbol)
{
    bool may_repeat = symbol.kind == REGISTERS || (symbol.kind == AT_ADDRESS && symbol.count);
    if (!may_repeat &&
        newest(parser, symbol.name.text, symbol.name.length, -1) > parser->scope_start)
        be_ptx_fail(parser, "%.*s is defined twice", TOKEN_TEXT(symbol.name));
    ptx_symbol *added = be_ptx_need(parser, SIM_APPEND(parser->symbols));
    if (!added)
        return;
    *added = symbol;
    added->hidden =
        be_sim_get(&parser->symbol_of_hash, hash_of(symbol.name.text, symbol.name.length));
    make_newest(parser, symbol.name, parser->symbols.count);
}

// ".reg .b32 %r<5>" declares %r0 to %r4.
bool be_ptx_find(const ptx_parser *parser, ptx_token name, ptx_symbol *found)
{
    size_t best = newest(parser, name.text, name.length, -1);
    long best_number = 0;
    for (int stem = name.length - 1;
         stem > 0 && be_is_digit(name.text[stem]) && name.length - stem <= MOST_REGISTER_DIGITS;
         stem--) {
        long number = strtol(name.text + stem, NULL, 10);
        size_t at = newest(parser, name.text, stem, number);
        if (at > best) {
            best = at;
            best_number = number;
        }
    }
    if (best) {
        *found = parser->symbols.at[best - 1];
        found->value += (uint64_t)best_number;
    }
    return best != 0;
}

ptx_symbol be_ptx_known(ptx_parser *parser, ptx_token name)
{
    ptx_symbol symbol = {.name = name, .kind = PROTOTYPE};
    if (!be_ptx_find(parser, name, &symbol))
        be_ptx_fail(parser, "'%.*s' is not declared", TOKEN_TEXT(name));
    return symbol;
}

uint64_t be_ptx_address_of(ptx_parser *parser, ptx_symbol symbol)
{
    if (symbol.kind == FUNCTION) {
        parser->module->functions.at[symbol.value].is_address_taken = true;
        return address_of_function(symbol.value);
    }
    if (symbol.kind != AT_ADDRESS)
        be_ptx_fail(parser, "'%.*s' has no address", TOKEN_TEXT(symbol.name));
    uint32_t array = window_of(symbol.value) - FIRST_SHARED_WINDOW;
    if (array < MOST_SHARED_ARRAYS && parser->function) {
        uint32_t *used = be_ptx_need(parser, SIM_APPEND(parser->function->shared_arrays));
        if (used)
            *used = symbol.count;
    }
    return symbol.value;
}

void be_ptx_jump(ptx_parser *parser, bool is_in_table, size_t user)
{
    ptx_jump *jump = be_ptx_need(parser, SIM_APPEND(parser->jumps));
    if (jump)
        *jump = (ptx_jump){be_ptx_name(parser), is_in_table, (uint32_t)user};
}

ptx_scope be_ptx_open_scope(ptx_parser *parser)
{
    ptx_scope scope = {parser->scope_start, parser->jumps.count, parser->frame_end};
    parser->scope_start = parser->symbols.count;
    return scope;
}

// A jump to a label that is still unknown is left for the scope around this one.
void be_ptx_close_scope(ptx_parser *parser, ptx_scope scope)
{
    size_t left = scope.jumps;
    for (size_t i = scope.jumps; i < parser->jumps.count && !parser->has_failed; i++) {
        ptx_jump jump = parser->jumps.at[i];
        ptx_symbol label;
        if (!be_ptx_find(parser, jump.name, &label) || label.kind != LABEL)
            parser->jumps.at[left++] = jump;
        else if (jump.is_in_table)
            parser->module->targets.at[jump.user] = (uint32_t)label.value;
        else
            parser->module->code.at[jump.user].target = (uint32_t)label.value;
    }
    parser->jumps.count = left;
    while (parser->symbols.count > parser->scope_start) {
        const ptx_symbol *symbol = &parser->symbols.at[--parser->symbols.count];
        make_newest(parser, symbol->name, symbol->hidden);
    }
    parser->scope_start = scope.outer_start;
    parser->frame_end = scope.frame_end;
}
