"""Branches, calls, special registers and parameters."""

import math
import struct

import pytest

from .programs import Program, check_programs
from .runner import HEADER, MODES, Value, launch


def collatz_steps(n):
    return 0 if n == 1 else 1 + collatz_steps(3 * n + 1 if n % 2 else n // 2)


def branches():
    yield Program(
        "a loop whose length differs from lane to lane",
        """add.u32 r1, t, 1; mov.u32 r2, 0; bra.uni test;
        odd: mad.lo.u32 r1, r1, 3, 1;
        count: add.u32 r2, r2, 1;
        test: setp.eq.u32 p0, r1, 1; @p0 bra done;
        and.b32 r0, r1, 1; setp.eq.u32 p0, r0, 0; @!p0 bra odd; shr.u32 r1, r1, 1; bra count;
        done: show r2;""",
        lambda t: [collatz_steps(t + 1)],
        block=45,
    )
    yield Program(
        "a loop with two ways in",
        """mov.u32 r1, 0; mov.u32 r2, t; and.b32 r0, t, 1; setp.eq.u32 p0, r0, 1; @p0 bra middle;
        top: add.u32 r1, r1, 100;
        middle: add.u32 r1, r1, 1; sub.s32 r2, r2, 4; setp.ge.s32 p0, r2, 0; @p0 bra top;
        show r1;""",
        lambda t: [101 * (t // 4 + 1) - 100 * (t % 2)],
    )
    yield Program(
        "brx.idx, with a target twice in its list and one that falls through",
        """rem.u32 r0, t, 4; mov.u32 r1, 0;
        targets: .branchtargets second, first, third, second;
        brx.idx r0, targets;
        first: add.u32 r1, r1, 1;
        second: add.u32 r1, r1, 10; bra done;
        third: add.u32 r1, r1, 100;
        done: activemask.b32 r2; show r1, r2;""",
        lambda t: [[10, 11, 100, 10][t % 4], 2**32 - 1],
    )
    yield Program(
        "ret and exit under a predicate, and a trap that no lane takes",
        """setp.gt.u32 p0, t, 99; @p0 trap; mov.u32 r1, 1; show r1;
        setp.lt.u32 p0, t, 3; @p0 ret; show r1; setp.lt.u32 p0, t, 40; @!p0 exit; show r1;""",
        lambda t: [1] * (1 if t < 3 else 3 if t < 40 else 2),
        block=45,
    )
    yield Program(
        "a lane keeps its carry while others run",
        """add.cc.u32 r1, t, -16; and.b32 r0, t, 1; setp.eq.u32 p0, r0, 1; @p0 bra odd;
        add.cc.u32 r1, t, -4; odd: addc.u32 r1, 0, 0; show r1;""",
        lambda t: [t >= (16 if t % 2 else 4)],
    )
    yield Program(
        "inner scopes have their own registers and labels",
        """mov.u32 r1, t; /* ; } */
        { .reg .b32 r1; mov.u32 r1, 5; bra skip; mov.u32 r1, 6; skip: mov.u32 r2, r1; }
        { .reg .b32 r1; mov.u32 r1, 7; { bra skip; } mov.u32 r1, 8; skip: mov.u32 r3, r1; } // }
        .pragma "nounroll"; show r1, r2, r3;""",
        lambda t: [t, 5, 7],
    )


def call(function, result, argument, after=""):
    return f"""{{ .param .b32 argument; .param .b32 result; st.param.b32 [argument], {argument};
        call (result), {function}, (argument){after}; ld.param.b32 {result}, [result]; }}"""


def function(name, body):
    """It takes n and gives v."""
    return f""".func (.param .b32 given) {name}(.param .b32 taken) {{
        .reg .b32 n, v, w; .reg .b64 x; .reg .pred p; ld.param.b32 n, [taken];
        {body} done: st.param.b32 [given], v; ret; }}"""


def fibonacci(n):
    return round(((1 + math.sqrt(5)) / 2) ** n / math.sqrt(5))


def recursion():
    yield Program(
        "recursion keeps each call's registers",
        f"rem.u32 r0, t, 11; {call('fibonacci', 'r1', 'r0')} activemask.b32 r2; show r1, r2;",
        lambda t: [fibonacci(t % 11), 2**32 - 1],
        function(
            "fibonacci",
            f"""mov.u32 v, n; setp.lt.u32 p, n, 2; @p bra done;
            sub.u32 n, n, 1; {call("fibonacci", "w", "n")}
            sub.u32 n, n, 1; {call("fibonacci", "v", "n")} add.u32 v, v, w;""",
        ),
    )

    def alternate(name, other, factor):
        return function(
            name,
            f""".local .u32 kept; st.local.u32 [kept], n; mov.u32 v, 0;
            setp.eq.u32 p, n, 0; @p bra done; sub.u32 n, n, 1; {call(other, "v", "n")}
            ld.local.u32 w, [kept]; mad.lo.u32 v, w, {factor}, v;""",
        )

    yield Program(
        "mutual recursion keeps each call's local memory",
        f"{call('ping', 'r1', 't')} show r1;",
        lambda t: [sum(range(t, 0, -2)) + 1000 * sum(range(t - 1, 0, -2))],
        ".func (.param .b32 given) pong(.param .b32 taken);"
        + alternate("ping", "pong", 1)
        + alternate("pong", "ping", 1000),
        block=45,
    )


def calls():
    functions = function("twice", "add.u32 v, n, n;") + function("square", "mul.lo.u32 v, n, n;")
    yield Program(
        "lanes call different functions through one pointer",
        f"""rem.u32 r0, t, 3; mov.u64 x0, table; mad.wide.u32 x0, r0, 8, x0; ld.global.u64 x1, [x0];
        shape: .callprototype (.param .b32 _) _ (.param .b32 _);
        {call("x1", "r1", "t", ", shape")} activemask.b32 r2;
        mov.u64 x2, square; setp.eq.u64 p0, x1, x2;
        either: .calltargets twice, square;
        {call("x2", "r3", "r1", ", either")} show r1, r2, p0, r3;""",
        lambda t: [t * t, 2**32 - 1, 1, t**4] if t % 3 == 1 else [2 * t, 2**32 - 1, 0, 4 * t * t],
        functions + ".global .u64 table[3] = {twice, square, twice};",
    )
    yield Program(
        "structs by value, narrow arguments, and a pointer to the caller's local memory",
        """.local .u32 mine; cvta.local.u64 x0, mine; cvt.u64.u32 x1, t; neg.s32 r0, t;
        { .param .align 8 .b8 pair[16]; .param .b32 small; .param .b64 to;
        .param .align 16 .b8 back[16];
        st.param.b64 [pair], x1; st.param.v2.b16 [pair+8], {3, 4}; st.param.b32 [small], r0;
        st.param.b64 [to], x0; call.uni (back), turn, (pair, small, to);
        ld.param.v2.b64 {x2, x3}, [back]; } ld.local.u32 r1, [mine]; show x2, x3, r1;""",
        lambda t: [4, t, -t % 2**32],
        """.func (.param .align 16 .b8 back[16]) turn(.param .align 8 .b8 pair[16],
        .param .b32 small, .param .b64 to) { .reg .b64 x<4>; .reg .b32 r;
        ld.param.u64 x1, [pair]; mov.b64 x0, pair; ld.local.u16 x2, [x0+10];
        ld.param.s8 r, [small]; ld.param.u64 x3, [to]; st.u32 [x3], r;
        st.param.v2.b64 [back], {x2, x1}; ret; }""",
    )
    yield Program(
        "a call under a predicate, to a function that ends the thread",
        "setp.lt.u32 p0, t, 7; @p0 call leave; call.uni nothing, (); activemask.b32 r1; show r1;",
        lambda t: [] if t < 7 else [2**32 - 128],
        ".func leave() .noreturn { exit; } .func nothing() { ret; }",
    )
    yield Program(
        "a barrier and a shuffle within a function",
        f"{call('across', 'r1', 't')} show r1;",
        lambda t: [t ^ 33],
        function(
            "across",
            """.shared .u32 slots[64]; mov.u32 w, slots; mad.lo.u32 v, n, 4, w;
            st.shared.u32 [v], n; bar.sync 0; xor.b32 n, n, 32; mad.lo.u32 v, n, 4, w;
            ld.shared.u32 v, [v]; shfl.sync.bfly.b32 v, v, 1, 31, -1;""",
        ),
        block=64,
    )


def special_registers():
    def position(number, sides):
        return [number % sides[0], number // sides[0] % sides[1], number // sides[0] // sides[1]]

    def expected(t):
        place, lane = t % 105, t % 105 % 32
        below, own = 2**lane - 1, 2**lane
        shapes = [*position(place, block), *block, *position(t // 105, grid), *grid]
        masks = [own, below, below + own, 2**32 - 1 - below - own, 2**32 - 1 - below]
        return [*shapes, *masks, lane, place // 32, 40, 32]

    block, grid = (5, 7, 3), (2, 3, 2)
    names = [f"%{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in "xyz"]
    names += [f"%lanemask_{which}" for which in ("eq", "lt", "le", "gt", "ge")]
    names += ["%laneid", "%warpid", "%nsmid", "WARP_SZ"]
    body = "".join(f"mov.u32 r1, {name}; show r1;" for name in names)
    yield Program("places", body, expected, block=block, grid=grid)
    yield Program(
        "clocks advance, and a block is on one of the SMs",
        """mov.u64 x1, %clock64; mov.u32 r1, %clock; mov.u64 x3, %globaltimer; nanosleep.u32 1000;
        mov.u64 x2, %clock64; mov.u32 r2, %clock; mov.u64 x4, %globaltimer;
        setp.gt.u64 p1, x2, x1; setp.ne.u32 p2, r2, r1; setp.gt.u64 p3, x4, x3;
        mov.u32 r1, %smid; setp.lt.u32 p4, r1, 40; show p1, p2, p3, p4;""",
        lambda t: [1, 1, 1, 1],
        block=1,
        grid=50,
    )


PROGRAMS = [branches, recursion, calls, special_registers]


@pytest.mark.parametrize("family", PROGRAMS)
def test_programs(simulator, family):
    check_programs(simulator, family())


def test_parameters_of_every_size_reach_a_kernel(simulator):
    ptx = """.entry main(.param .s8 tiny, .param .f64 real, .param .u16 small,
        .param .align 4 .b8 words[12], .param .u64 .ptr .global .align 4 out) {
        .reg .b32 r<5>; .reg .b64 to, x; ld.param.u64 to, [out];
        mov.u32 r0, %tid.x; mad.wide.u32 to, r0, 24, to;
        ld.param.f64 x, [real]; st.global.f64 [to], x;
        ld.param.s8 r1, [tiny]; ld.param.u16 r2, [small]; st.global.v2.u32 [to+8], {r1, r2};
        mov.u64 x, words; mad.wide.u32 x, r0, 4, x; ld.param.u32 r3, [x];
        cvta.param.u64 x, x; ld.u32 r4, [x]; st.global.v2.u32 [to+16], {r3, r4}; }"""
    given = [("b", -3), ("d", 0.1), ("H", 65000), ("3I", 11, 22, 33)]
    arguments = [Value(struct.pack(*value)) for value in given]
    launches = [launch("main", *arguments, bytes(72), block=3, **mode) for mode in MODES]
    for outcome in simulator.run(HEADER + ptx, launches):
        rows = list(struct.iter_unpack("diIII", outcome.arguments[-1]))
        assert rows == [(0.1, -3, 65000, word, word) for word in (11, 22, 33)]
