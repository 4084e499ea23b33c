"""Loads, stores and atomics, in every space."""

import operator
import struct
from functools import partial
from itertools import product

import pytest

from . import exact
from .forms import IMMEDIATES, Form, check_forms
from .operands import (
    B16,
    B32,
    B64,
    BF16,
    BF16X2,
    F16,
    F16X2,
    F32,
    F64,
    S32,
    S64,
    U32,
    U64,
    Integer,
    pairwise,
)
from .programs import SCRATCH, Program, check_programs

# What follows the opcode, and the register with the address.
PLACES = [(f".{space}", f"in_{space}") for space in ("global", "shared", "local")]
PLACES += [("", f"to_{space}") for space in ("global", "shared", "local")]
CASES = 60


def widths_in(space, cell, name):
    """A narrow load from a known word, and a narrow store into one."""
    bits = int(name[1:])
    shift = 64 - bits if bits != 16 else 16
    mask = (2**bits - 1) << shift
    whole, part = f"[{cell}+8]", f"[{cell}+{8 + shift // 8}]"
    for register in (width for width in (16, 32, 64) if width >= bits):
        kind = Integer(name, register)
        code = f"st{space}.b64 {whole}, a; ld{space}.{name} d, {part}"
        yield Form(code, kind, [B64], lambda a: a >> shift, CASES)
        code = f"st{space}.b64 {whole}, a; st{space}.{name} {part}, b; ld{space}.b64 d, {whole}"
        yield Form(code, B64, [B64, kind], lambda a, b: a & ~mask | b << shift & mask, CASES)


def widths():
    for space, cell in PLACES:
        for name in ("u8", "s8", "b16", "s16", "u32", "s32", "s64"):
            yield from widths_in(space, cell, name)
        for kind in (F32, F64):
            code = f"st{space}.{kind.name} [{cell}], a; ld{space}.{kind.name} d, [{cell}]"
            yield Form(code, kind, [kind], float, CASES)


def qualifiers():
    """Hints and orderings change no value."""
    loads = ["volatile", "relaxed.gpu", "acquire.cta", "acquire.sys.global", "weak.global"]
    loads += [f"global.{hint}" for hint in ("ca", "cg", "cs", "lu", "cv", "nc", "L2::128B")]
    loads += ["global.nc.L1::no_allocate", "global.L1::evict_last"]
    stores = ["volatile.global", "relaxed.sys", "release.gpu", "release.cta.global"]
    stores += [f"global.{hint}" for hint in ("wb", "cg", "cs", "wt")]
    between = ["membar.cta", "membar.gl", "membar.sys", "fence.sc.gpu", "fence.acq_rel.cta"]
    between += ["prefetch.global.L2 [in_global]", "prefetchu.L1 [to_global]", "nanosleep.u32 20"]
    store, load = "st.u32 [to_global], a", "ld.u32 d, [to_global]"
    codes = [f"{store}; ld.{how}.u32 d, [to_global]" for how in loads]
    codes += [f"st.{how}.u32 [to_global], a; {load}" for how in stores]
    codes += [f"{store}; {statement}; {load}" for statement in between]
    codes += ["st.shared::cta.u32 [in_shared], a; ld.volatile.shared.u32 d, [in_shared]"]
    return [Form(code, U32, [U32], int, IMMEDIATES) for code in codes]


def rounded_sum(kind, flush, a, b):
    flush = kind.format.flush if flush else float
    return flush(kind.format.round(exact.add(flush(a), flush(b), "rn")))


def updates(is_global):
    """The operation, the type, and the new value from the old one and the operands."""
    for kind in (U32, S32, U64, S64):
        yield from [("min", kind, min), ("max", kind, max)]
    for kind in (U32, S32, U64):
        yield "add", kind, operator.add
    for kind in (B32, B64):
        yield from [("and", kind, operator.and_), ("or", kind, operator.or_)]
        yield from [("xor", kind, operator.xor), ("exch", kind, lambda old, b: b)]
    yield "inc", U32, lambda old, b: 0 if old >= b else old + 1
    yield "dec", U32, lambda old, b: b if old == 0 or old > b else old - 1
    for kind in (B16, B32, B64):
        yield "cas", kind, lambda old, b, c: c if old == b else old
    yield "add", F32, partial(rounded_sum, F32, is_global)
    yield "add", F64, partial(rounded_sum, F64, False)
    for half, pair in [(F16, F16X2), (BF16, BF16X2)]:
        yield "add.noftz", half, partial(rounded_sum, half, False)
        yield "add.noftz", pair, pairwise(partial(rounded_sum, half, False))


def atomics():
    for space, cell in (place for place in PLACES if "local" not in place[1]):
        for name, kind, update in updates("global" in cell):
            before = f"st{space}.b{kind.register} [{cell}], a"
            after = f"ld{space}.b{kind.register} d, [{cell}]"
            opcode = f"{space}.{name}.{kind.name}"
            operands, count = ("b, c", 3) if name == "cas" else ("b", 2)
            answer = partial(lambda update, *values: [update(*values), values[0]], update)
            code = f"{before}; atom{opcode} q, [{cell}], {operands}; {after}"
            yield Form(code, [kind] * 2, [kind] * count, answer, 300)
            if name not in ("cas", "exch"):
                code = f"{before}; red{opcode} [{cell}], b; {after}"
                yield Form(code, kind, [kind] * 2, update, CASES)
    for opcode in ("atom.acq_rel.sys.add.u32 _,", "red.release.gpu.global.add.u32"):
        code = f"st.u32 [to_global], a; {opcode} [to_global], b; ld.u32 d, [to_global]"
        yield Form(code, U32, [U32] * 2, operator.add, IMMEDIATES)


def scratch_at(place, size):
    return int.from_bytes(SCRATCH[place : place + size], "little")


def vector_program(space, size, count, stride, start):
    """Thread t loads element start + stride * t from a copy of the scratch bytes. Then it stores
    that element with its parts reversed, and reads it back a part at a time."""
    letter = {1: "h", 2: "h", 4: "r", 8: "x"}[size]
    parts = [f"{letter}{i}" for i in range(1, count + 1)]
    opcode = f"{space}{f'.v{count}' if count > 1 else ''}.u{8 * size}"
    forwards, backwards = (", ".join(each) for each in (parts, parts[::-1]))
    if count > 1:
        forwards, backwards = f"{{{forwards}}}", f"{{{backwards}}}"
    bytes_each = size * count
    base = "mov.u64 x8, copy;" if space == ".shared" else "add.u64 x8, scratch, 4096;"
    singly = (f"ld{space}.u{8 * size} {parts[0]}, [x7+{i * size}];" for i in range(count))
    body = f"""
        {base} mov.u32 r0, t;
        fill: cvt.u64.u32 x0, r0; add.u64 x1, scratch, x0; add.u64 x2, x8, x0;
        ld.u8 h0, [x1]; st{space}.u8 [x2], h0;
        add.u32 r0, r0, 45; setp.lt.u32 p0, r0, 2048; @p0 bra fill;
        bar.sync 0;
        mad.lo.s32 r0, t, {stride}, {start}; mad.wide.s32 x7, r0, {bytes_each}, x8;
        ld{opcode} {forwards}, [x7]; show {", ".join(parts)};
        bar.sync 0;
        {"ret;" * (stride == 0)}
        st{opcode} [x7], {backwards};
        {"".join(f"{load} show {parts[0]};" for load in singly)}"""

    def expected(t):
        first = (start + stride * t) * bytes_each
        values = [scratch_at(first + i * size, size) for i in range(count)]
        return values + values[::-1] * (stride != 0)

    before = ".shared .align 16 .b8 copy[2048];"
    return Program(f"ld{opcode}, stride {stride}", body, expected, before, block=45)


def vectors():
    shapes = [(size, count) for size in (1, 2, 4, 8) for count in (1, 2, 4) if size * count <= 16]
    for space, shape in product([".global", ".shared"], shapes):
        for walk in [(1, 0), (0, 3), (-2, 100)]:
            yield vector_program(space, *shape, *walk)
    yield Program(
        "vectors in local memory, and a part that is not wanted",
        """.local .align 16 .b8 mine[32];
        add.u32 r1, t, 1; add.u32 r2, t, 2; st.local.v4.u32 [mine+16], {t, r1, r2, 9};
        ld.local.v2.u64 {x1, x2}, [mine+16]; ld.local.v2.u32 {_, r3}, [mine+16];
        st.local.v2.u8 [mine], {r1, 200}; ld.local.v2.s8 {r4, r5}, [mine];
        show x1, x2, r3, r4, r5;""",
        lambda t: [(t + 1) << 32 | t, 9 << 32 | t + 2, t + 1, t + 1, 2**32 - 56],
    )
    yield Program(
        "a load into the register that holds its address",
        """mad.wide.u32 x1, t, 16, scratch; mov.u64 x3, x1;
        ld.global.v2.u64 {x1, x2}, [x1]; ld.global.u64 x3, [x3+8];
        ldu.global.u32 r1, [scratch+4]; show x1, x2, x3, r1;""",
        lambda t: [scratch_at(16 * t + at, 8) for at in (0, 8, 8)] + [scratch_at(4, 4)],
    )


def variables():
    yield Program(
        "initial values",
        """and.b32 r0, t, 3; mov.u64 x0, primes; mad.wide.u32 x0, r0, 2, x0; ld.const.s16 r1, [x0];
        cvta.const.u64 x0, x0; ld.u16 r2, [x0]; ld.global.b32 r3, [real]; ld.global.b64 x1, [half];
        ld.global.u64 x2, [links]; ld.u32 r4, [x2]; ld.global.u64 x2, [links+8]; ld.u16 r5, [x2];
        ld.global.u32 r6, [zeros+12]; ld.global.u32 r7, [square+8];
        show r1, r2, r3, x1, r4, r5, r6, r7;""",
        lambda t: [
            [2, 3, 2**32 - 5, 0][t % 4],
            [2, 3, 2**16 - 5, 0][t % 4],
            0x3FC00000,
            *struct.unpack("Q", struct.pack("d", -0.5)),
            *[0x3FC00000, 3, 0, 0o17],
        ],
        """.const .align 2 .s16 primes[4] = {2, 3, -5};
        .global .f32 real = 0f3FC00000; .visible .global .f64 half = -0.5;
        .global .u64 links[] = {generic(real), generic(primes)+2};
        .global .align 4 .b8 zeros[16]; .global .u32 square[2][2] = {{1, 0b10}, {017, 4U}};""",
    )
    spaces = ["global", "shared", "local", "const"]
    tests = "".join(f"isspacep.{space} p0, x1; show p0;" for space in spaces)
    yield Program(
        "cvta and isspacep",
        ".local .u32 in_local[2];"
        + "".join(
            f"""mov.u64 x0, in_{space}; cvta.{space}.u64 x1, x0; {tests}
            cvta.{space}.u64 x2, in_{space}; sub.u64 x2, x2, x1; add.u64 x1, x1, 4;
            cvta.to.{space}.u64 x1, x1; sub.u64 x1, x1, x0; show x1, x2;"""
            for space in spaces
        ),
        lambda t: [x for space in spaces for x in [*(other == space for other in spaces), 4, 0]],
        ".global .u32 in_global[2]; .shared .u32 in_shared[2]; .const .u32 in_const[2];",
    )
    yield Program(
        "one generic load and store for lanes in three spaces",
        """.local .u32 mine; .shared .u32 ours[32];
        cvta.shared.u64 x1, ours; mad.wide.u32 x1, t, 4, x1; cvta.local.u64 x2, mine;
        mad.wide.u32 x3, t, 4, scratch; st.u32 [x1], 100; st.u32 [x2], 100; st.u32 [x3], 100;
        rem.u32 r0, t, 3; setp.eq.u32 p1, r0, 0; setp.eq.u32 p2, r0, 1;
        selp.u64 x0, x2, x3, p2; selp.u64 x0, x1, x0, p1; st.u32 [x0], t;
        ld.u32 r0, [x0]; ld.u32 r1, [x1]; ld.local.u32 r2, [mine]; ld.global.u32 r3, [x3];
        show r0, r1, r2, r3;""",
        lambda t: [t, *(t if t % 3 == space else 100 for space in range(3))],
    )
    yield Program(
        "the driver's shared memory starts as zeros, beside all that a block may declare",
        """.shared .u32 fixed[12288]; mov.u32 r0, %tid.x; shl.b32 r0, r0, 2;
        mov.u32 r1, %reserved_smem_offset_1; add.u32 r2, r1, r0; st.shared.u32 [r2], t;
        mov.u32 r2, fixed; add.u32 r2, r2, r0; st.shared.u32 [r2], 7; bar.sync 0;
        ld.shared.u32 r5, [r1+1020]; sub.u32 r1, r1, r0; ld.shared.u32 r3, [r1+252];
        ld.shared.u32 r4, [r2]; show r3, r4, r5;""",
        lambda t: [t ^ 63, 7, 0],
        block=64,
        grid=3,
    )
    yield Program(
        "a block is a cluster of its own",
        """.shared .u32 fixed[64]; mov.u32 r0, %tid.x; shl.b32 r0, r0, 2; mov.u32 r1, fixed;
        add.u32 r2, r1, r0; st.shared.u32 [r2], t; barrier.cluster.arrive; barrier.cluster.wait;
        sub.u32 r1, r1, r0; ld.shared.u32 r3, [r1+252];
        mov.u32 r4, %cluster_ctarank; mov.u32 r5, %cluster_nctarank; show r3, r4, r5;""",
        lambda t: [t ^ 63, 0, 1],
        block=64,
        grid=3,
    )
    yield Program(
        "dynamic shared memory by 32-bit addresses, under two names and beside a static array",
        """.shared .u32 fixed[64]; mov.u32 r0, %tid.x; shl.b32 r0, r0, 2;
        mov.u32 r1, first; add.u32 r1, r1, r0; st.shared.u32 [r1], t;
        mov.u32 r1, fixed; add.u32 r1, r1, r0; st.shared.u32 [r1], 7; bar.sync 0;
        mov.u32 r2, second; sub.u32 r2, r2, r0; ld.shared.u32 r3, [r2+252];
        add.u32 r1, r1, 8; ld.shared.u32 r4, [r1+-8]; mov.u32 r5, %dynamic_smem_size;
        show r3, r4, r5;""",
        lambda t: [t ^ 63, 7, 256],
        ".extern .shared .align 4 .b8 first[]; .extern .shared .align 4 .b8 second[];",
        block=64,
        grid=3,
        shared_bytes=256,
    )


def contention():
    """Each thread draws a ticket and marks it, so all are marked only if no two drew the same."""
    for space in ("global", "shared"):
        yield Program(
            f"tickets in {space} memory",
            f"""mov.u64 x0, marks; mad.wide.u32 x1, t, 4, x0; st.{space}.u32 [x1], 0;
            st.{space}.u32 [counter], 0; bar.sync 0;
            atom.{space}.add.u32 r1, [counter], 1; mad.wide.u32 x2, r1, 4, x0;
            red.{space}.add.u32 [x2], 1; bar.sync 0;
            ld.{space}.u32 r1, [x1]; ld.{space}.u32 r2, [counter]; show r1, r2;""",
            lambda t: [1, 77],
            f".{space} .u32 counter; .{space} .u32 marks[77];",
            block=77,
        )


FORMS = [widths, qualifiers, atomics]
PROGRAMS = [vectors, variables, contention]


@pytest.mark.parametrize("family", FORMS)
def test_forms(simulator, family):
    check_forms(simulator, list(family()))


@pytest.mark.parametrize("family", PROGRAMS)
def test_programs(simulator, family):
    check_programs(simulator, family())
