"""Integer and bit instructions, against Python's unbounded integers."""

import operator
from functools import partial
from itertools import product

import pytest

from .forms import Form, check_forms
from .operands import (
    B16,
    B32,
    B64,
    BITS,
    PLACE,
    PRED,
    S16,
    S32,
    S64,
    SIGNED,
    U16,
    U32,
    U64,
    UNSIGNED,
    Integer,
    Pair,
    pairwise,
)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else None


def remainder(a, b):
    return a - quotient(a, b) * b if b else None


def arithmetic():
    answers = {"add": operator.add, "sub": operator.sub, "min": min, "max": max}
    for kind in UNSIGNED + SIGNED:
        for name, answer in {**answers, "div": quotient, "rem": remainder}.items():
            yield Form(f"{name}.{kind.name}", kind, [kind] * 2, answer)
        yield Form(f"sad.{kind.name}", kind, [kind] * 3, lambda a, b, c: abs(a - b) + c)
    for kind in SIGNED:
        yield Form(f"abs.{kind.name}", kind, [kind], abs)
        yield Form(f"neg.{kind.name}", kind, [kind], operator.neg)
    yield Form("add.sat.s32", S32, [S32] * 2, lambda a, b: S32.clamp(a + b))
    yield Form("sub.sat.s32", S32, [S32] * 2, lambda a, b: S32.clamp(a - b))
    for kind, name in product([Pair(U16), Pair(S16)], ["add", "min", "max"]):
        yield Form(f"{name}.{kind.name}", kind, [kind] * 2, pairwise(answers[name]))
    for choose in (min, max):
        name, pair = choose.__name__, Pair(S16)
        answer = partial(lambda choose, a, b: max(choose(a, b), 0), choose)
        yield Form(f"{name}.relu.s32", S32, [S32] * 2, answer)
        yield Form(f"{name}.relu.s16x2", pair, [pair] * 2, pairwise(answer))


def multiply_add(shift, a, b, c=0):
    return (a * b >> shift) + c


def multiply_add_24(kind, shift, a, b, c=0):
    narrow = Integer(kind.name[0] + "24", edges=[])
    return multiply_add(shift, narrow.decode(a), narrow.decode(b), c)


def pieces(bits, width, kind):
    """The pieces of a register, lowest first, each signed if the kind is."""
    sign = kind.is_signed << (width - 1)
    return [((bits >> at) % 2**width ^ sign) - sign for at in range(0, 32, width)]


def dot_product(first, second, width, skipped, a, b, c):
    return c + sum(map(operator.mul, pieces(a, width, first), pieces(b, 8, second)[skipped:]))


def products():
    for kind in UNSIGNED + SIGNED:
        halves = [("lo", kind, 0), ("hi", kind, kind.bits)]
        if kind.bits < 64:
            halves.append(("wide", Integer(f"{kind.name[0]}{2 * kind.bits}"), 0))
        for half, result, shift in halves:
            answer = partial(multiply_add, shift)
            yield Form(f"mul.{half}.{kind.name}", result, [kind] * 2, answer)
            yield Form(f"mad.{half}.{kind.name}", result, [kind, kind, result], answer)
    for kind, (half, shift) in product([U32, S32], [("lo", 0), ("hi", 16)]):
        answer = partial(multiply_add_24, kind, shift)
        yield Form(f"mul24.{half}.{kind.name}", kind, [kind] * 2, answer)
        yield Form(f"mad24.{half}.{kind.name}", kind, [kind] * 3, answer)
    three = [S32] * 3
    yield Form("mad.hi.sat.s32", S32, three, lambda *x: S32.clamp(multiply_add(32, *x)))
    yield Form("mad24.hi.sat.s32", S32, three, lambda *x: S32.clamp(multiply_add_24(S32, 16, *x)))
    shapes = [("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2)]
    for first, second, (name, *shape) in product([U32, S32], [U32, S32], shapes):
        answer = partial(dot_product, first, second, *shape)
        yield Form(f"{name}.{first.name}.{second.name}", B32, [B32] * 3, answer)


def carries_of(kind):
    """Each form takes its carry from e, and leaves the one that comes out in q."""
    size, name = 2**kind.bits, kind.name
    totals = {
        "add": lambda a, b, c, carry: a % size + b % size + carry,
        "sub": lambda a, b, c, carry: a % size - b % size - carry,
        "mad.lo": lambda a, b, c, carry: a * b % size + c % size + carry,
        "mad.hi": lambda a, b, c, carry: a * b // size % size + c % size + carry,
    }

    def answer(total, takes, gives, a, b, c, e):
        whole = total(a, b, c, e if takes else 0)
        return [whole, not 0 <= whole < size if gives else e]

    sources = [kind] * 3 + [Integer("u32", edges=[0, 1])]
    for (opcode, total), (takes, gives) in product(totals.items(), [(0, 1), (1, 0), (1, 1)]):
        middle = f"{opcode[:3]}{'c' * takes}{opcode[3:]}{'.cc' * gives}.{name} d, a, b"
        if opcode == "sub":
            code = f"sub.cc.u32 t32, 0, e; {middle}; subc.u32 q, 0, 0; neg.s32 q, q"
        else:
            code = f"add.cc.u32 t32, e, -1; {middle}{', c' * (opcode != 'add')}; addc.u32 q, 0, 0"
        yield Form(code, [kind, U32], sources, partial(answer, total, takes, gives))


def carries():
    for kind in (U32, S32, U64, S64):
        yield from carries_of(kind)


def look_up(table, a, b, c):
    rows = ((a >> i & 1) * 4 + (b >> i & 1) * 2 + (c >> i & 1) for i in range(32))
    return sum((table >> row & 1) << i for i, row in enumerate(rows))


def logic():
    for kind in [*BITS, PRED]:
        name = "pred" if kind is PRED else kind.name
        for answer in (operator.and_, operator.or_, operator.xor):
            yield Form(f"{answer.__name__.strip('_')}.{name}", kind, [kind] * 2, answer)
        yield Form(f"not.{name}", kind, [kind], operator.invert)
    yield Form("and.pred d, !a, b", PRED, [PRED] * 2, lambda a, b: b and not a)
    for kind in BITS:
        yield Form(f"cnot.{kind.name}", kind, [kind], operator.not_)
    for table in (0x00, 0x1A, 0x80, 0x96, 0xCA, 0xE8, 0xFF):
        yield Form(f"lop3.b32 d, a, b, c, {table}", B32, [B32] * 3, partial(look_up, table), 100)


def funnel(is_left, mode, a, b, c):
    count = min(c, 32) if mode == "clamp" else c % 32
    return (b << 32 | a) >> (32 - count if is_left else count)


def shifts():
    for kind in BITS:
        yield Form(f"shl.{kind.name}", kind, [kind, PLACE], lambda a, b: a << min(b, 64))
    for kind in BITS + UNSIGNED + SIGNED:
        yield Form(f"shr.{kind.name}", kind, [kind, PLACE], operator.rshift)
    for side, mode in product("lr", ["clamp", "wrap"]):
        answer = partial(funnel, side == "l", mode)
        yield Form(f"shf.{side}.{mode}.b32", B32, [B32, B32, PLACE], answer)


def highest_bit(kind, as_shift, a):
    place = (~a if a < 0 else a).bit_length() - 1
    return kind.bits - 1 - place if as_shift and place >= 0 else place


def nth_set_bit(mask, base, offset):
    places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    found = [place for place in places if mask >> place & 1]
    wanted = max(abs(offset), 1)
    return found[wanted - 1] if wanted <= len(found) else -1


def low_bits(kind, a, count):
    """The lowest bits, as a signed number if the kind is signed."""
    field = a % 2**count
    return field - 2**count if kind.is_signed and count and field >> (count - 1) else field


def insert_field(a, b, place, length):
    mask = (2 ** (length % 256) - 1) << place % 256
    return b & ~mask | a << place % 256 & mask


def bit_fields_of(kind):
    bits = f"b{kind.bits}"
    for suffix in ("", ".shiftamt"):
        yield Form(f"bfind{suffix}.{kind.name}", U32, [kind], partial(highest_bit, kind, suffix))
    yield Form(
        f"bfe.{kind.name}",
        kind,
        [kind, PLACE, PLACE],
        lambda a, place, length: low_bits(kind, a >> place % 256, length % 256),
    )
    if not kind.is_signed:
        yield Form(f"popc.{bits}", U32, [kind], lambda a: bin(a).count("1"))
        yield Form(f"clz.{bits}", U32, [kind], lambda a: kind.bits - a.bit_length())
        yield Form(f"brev.{bits}", kind, [kind], lambda a: int(f"{a:0{kind.bits}b}"[::-1], 2))
        yield Form(f"bfi.{bits}", kind, [kind, kind, PLACE, PLACE], insert_field)


def limited_fields(mode, limit):
    yield Form(f"bmsk.{mode}.b32", B32, [PLACE] * 2, lambda a, b: (2 ** limit(b) - 1) << limit(a))
    for kind in (U32, S32):
        answer = partial(lambda kind, a, b: low_bits(kind, a, limit(b)), kind)
        yield Form(f"szext.{mode}.{kind.name}", kind, [kind, PLACE], answer)


def bit_fields():
    for kind in (U32, S32, U64, S64):
        yield from bit_fields_of(kind)
    yield from limited_fields("clamp", lambda count: min(count, 32))
    yield from limited_fields("wrap", lambda count: count % 32)
    base = Integer("u32", edges=[0, 1, 7, 16, 30, 31])
    offset = Integer("s32", edges=[0, 1, 2, 9, 32, 33, -1, -2, -9, -32, -33, -(2**31)])
    yield Form("fns.b32", B32, [B32, base, offset], nth_set_bit)


# Which of the eight source bytes goes to byte i of the result, for the selector s.
PERMUTATIONS = {
    "f4e": lambda s, i: s + i,
    "b4e": lambda s, i: (s - i) % 8,
    "rc8": lambda s, i: s,
    "ecl": max,
    "ecr": min,
    "rc16": lambda s, i: s % 2 * 2 + i % 2,
}


def permute(mode, a, b, c):
    source = (b << 32 | a).to_bytes(8, "little")
    choices = [PERMUTATIONS[mode](c % 4, i) if mode else c >> 4 * i & 15 for i in range(4)]
    chosen = [source[at] if at < 8 else (source[at - 8] >> 7) * 255 for at in choices]
    return int.from_bytes(chosen, "little")


def moves():
    yield Form("prmt.b32", B32, [B32] * 3, partial(permute, None))
    for mode in PERMUTATIONS:
        yield Form(f"prmt.b32.{mode}", B32, [B32] * 3, partial(permute, mode), 200)
    for kind in BITS + UNSIGNED + SIGNED:
        yield Form(f"mov.{kind.name}", kind, [kind], int)
    yield Form("mov.pred", PRED, [PRED], int)
    yield Form("mov.b32 d, {a, b}", B32, [B16] * 2, lambda a, b: b << 16 | a)
    yield Form("mov.b64 d, {a, b}", B64, [B32] * 2, lambda a, b: b << 32 | a)
    yield Form(
        "mov.b64 d, {a, b, c, e}",
        B64,
        [B16] * 4,
        lambda a, b, c, e: e << 48 | c << 32 | b << 16 | a,
    )
    yield Form("mov.b32 {d, q}, a", [B16] * 2, [B32], lambda a: [a, a >> 16])
    yield Form("mov.b64 {d, q}, a", [B32] * 2, [B64], lambda a: [a, a >> 32])
    yield Form("mov.b64 {_, d}, a", B32, [B64], lambda a: a >> 32)
    yield Form("mov.b64 {t16, d, _, q}, a", [B16] * 2, [B64], lambda a: [a >> 16, a >> 48])


FORMS = [arithmetic, products, carries, logic, shifts, bit_fields, moves]


@pytest.mark.parametrize("family", FORMS)
def test_forms(simulator, family):
    check_forms(simulator, list(family()))
