// One operand: a register, a number, a name or an address.
#include "src/simulator/ptx/parser.h"

enum { MOST_CONSTANTS = 1 << 18 };

void be_ptx_emit(ptx_parser *parser, sim_instruction op)
{
    sim_instruction *added = be_ptx_need(parser, SIM_APPEND(parser->module->code));
    op.place = parser->place;
    if (added)
        *added = op;
}

sim_operand be_ptx_new_register(ptx_parser *parser, sim_type type)
{
    return (sim_operand){parser->registers++, IN_REGISTER, cell_bytes(type), type, false};
}

// A constant is a cell with the same value in each lane, so it is read just as a register is.
sim_operand be_ptx_constant(ptx_parser *parser, sim_type type, uint64_t value)
{
    uint8_t bytes = cell_bytes(type);
    value = type == PRED ? (value ? ALL_LANES : 0) : value & low_bits(8 * bytes);
    sim_table *known = &parser->constant_of_value[bytes == 8];
    uint64_t cell = be_sim_get(known, value);
    if (!cell) {
        cell = parser->constants.count;
        ptx_constant *added = be_ptx_need(parser, SIM_APPEND(parser->constants));
        if (added)
            *added = (ptx_constant){value, bytes};
        if (!be_sim_put(known, value, cell))
            be_ptx_run_out(parser);
        if (cell > MOST_CONSTANTS)
            be_ptx_fail(parser, "a file may have %d different constants at most", MOST_CONSTANTS);
    }
    return (sim_operand){(uint32_t)cell, IN_CONSTANT, bytes, type, false};
}

static sim_operand as_register(ptx_parser *parser, ptx_symbol symbol, sim_type type)
{
    if (symbol.kind != REGISTERS || (symbol.bytes == 0) != (type == PRED) ||
        symbol.bytes < cell_bytes(type))
        be_ptx_fail(parser, "%.*s is not a register of the type that the instruction needs",
                    TOKEN_TEXT(symbol.name));
    return (sim_operand){(uint32_t)symbol.value, IN_REGISTER, symbol.bytes, type, false};
}

// A value that only an instruction can give is first put in a register.
static sim_operand fetch(ptx_parser *parser, sim_instruction op, sim_type type)
{
    op.out[op.outputs++] = be_ptx_new_register(parser, type);
    be_ptx_emit(parser, op);
    return op.out[0];
}

static sim_special read_special(ptx_parser *parser, ptx_token name)
{
    // clang-format off
    static const struct {
        const char *name;
        sim_special which;
    } specials[] = {
        {"%tid", THREAD_INDEX}, {"%ntid", BLOCK_SIZE}, {"%ctaid", BLOCK_INDEX},
        {"%nctaid", GRID_SIZE}, {"%laneid", LANE_ID}, {"%warpid", WARP_ID},
        {"%nwarpid", WARP_COUNT}, {"%smid", SM_ID}, {"%nsmid", SM_COUNT}, {"%gridid", GRID_ID},
        {"%lanemask_eq", LANES_EQ}, {"%lanemask_le", LANES_LE}, {"%lanemask_lt", LANES_LT},
        {"%lanemask_ge", LANES_GE}, {"%lanemask_gt", LANES_GT},
        {"%clock", CLOCK}, {"%clock64", CLOCK}, {"%clock_hi", CLOCK_HIGH},
        {"%globaltimer", CLOCK}, {"%globaltimer_lo", CLOCK}, {"%globaltimer_hi", CLOCK_HIGH},
        {"%dynamic_smem_size", DYNAMIC_SHARED_BYTES}, {"%total_smem_size", TOTAL_SHARED_BYTES},
        {"%envreg1", WORKSPACE_HIGH}, {"%envreg2", WORKSPACE_LOW},
    };
    // clang-format on
    for (size_t i = 0; i < BE_LENGTH(specials); i++) {
        sim_special which = specials[i].which;
        if (!be_ptx_is(name, specials[i].name))
            continue;
        if (which > GRID_SIZE || be_ptx_accept(parser, ".x"))
            return which;
        if (be_ptx_accept(parser, ".y"))
            return which + 1;
        be_ptx_expect(parser, ".z");
        return which + 2;
    }
    be_ptx_fail(parser,
                "'%.*s' is not declared, and is no special register that the simulator knows",
                TOKEN_TEXT(name));
    return LANE_ID;
}

static uint64_t read_offset(ptx_parser *parser)
{
    bool has_offset = be_ptx_accept(parser, "+") || be_ptx_is(parser->token, "-");
    return has_offset ? be_ptx_literal(parser, U64) : 0;
}

static sim_operand read_value(ptx_parser *parser, sim_type type)
{
    if (be_ptx_accept(parser, "WARP_SZ"))
        return be_ptx_constant(parser, type, LANES);
    if (be_ptx_accept(parser, "%cluster_ctarank")) // each block is a cluster of its own
        return be_ptx_constant(parser, type, 0);
    if (be_ptx_accept(parser, "%cluster_nctarank"))
        return be_ptx_constant(parser, type, 1);
    if (parser->token.kind != NAME)
        return be_ptx_constant(parser, type, be_ptx_literal(parser, type));
    ptx_token name = be_ptx_take(parser);
    ptx_symbol symbol;
    if (!be_ptx_find(parser, name, &symbol))
        return fetch(parser,
                     (sim_instruction){.action = DO_SPECIAL, .target = read_special(parser, name)},
                     type);
    symbol.name = name;
    if (symbol.kind == REGISTERS)
        return as_register(parser, symbol, type);
    if (symbol.kind == FRAME_SLOT)
        return fetch(parser,
                     (sim_instruction){.action = DO_FRAME_ADDRESS,
                                       .offset = symbol.value + read_offset(parser)},
                     type);
    uint64_t address = be_ptx_address_of(parser, symbol);
    return be_ptx_constant(parser, type, address + read_offset(parser));
}

sim_operand be_ptx_read_input(ptx_parser *parser, sim_type type)
{
    bool is_negated = type == PRED && be_ptx_accept(parser, "!");
    sim_operand operand = read_value(parser, type);
    operand.is_negated = is_negated;
    return operand;
}

static sim_operand read_register(ptx_parser *parser, sim_type type)
{
    ptx_token name = be_ptx_name(parser);
    ptx_symbol symbol = be_ptx_known(parser, name);
    symbol.name = name;
    return as_register(parser, symbol, type);
}

// "_" throws a result away, here into a register that nothing reads.
sim_operand be_ptx_read_output(ptx_parser *parser, sim_type type)
{
    return be_ptx_accept(parser, "_") ? be_ptx_new_register(parser, type)
                                      : read_register(parser, type);
}

// As in [%rd1+8], [tile] or [%SP+-4]. The register, if there is one, becomes the first input.
void be_ptx_read_address(ptx_parser *parser, sim_instruction *op)
{
    be_ptx_expect(parser, "[");
    ptx_symbol symbol;
    op->inputs = 1;
    if (parser->token.kind != NAME) {
        op->offset = be_ptx_literal(parser, U64);
    } else if (!be_ptx_find(parser, parser->token, &symbol) || symbol.kind == REGISTERS) {
        op->in[0] = read_register(parser, U32);
        op->in[0].type = op->in[0].bytes == 8 ? U64 : U32;
    } else {
        be_ptx_take(parser);
        op->flags |= symbol.kind == FRAME_SLOT ? IN_FRAME : 0;
        op->offset = symbol.kind == FRAME_SLOT ? symbol.value : be_ptx_address_of(parser, symbol);
    }
    op->offset += read_offset(parser);
    be_ptx_expect(parser, "]");
}
