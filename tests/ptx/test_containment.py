"""Whatever a kernel does, the simulator stays whole, and says what went wrong."""

import struct
from itertools import product

import pytest

from .runner import HEADER, MODES, OnHost, Value, launch


def module(body, before=""):
    """The kernel `main` has its one argument in x. `sound` shows that the simulator still works."""
    return f"""{HEADER}{before}
    .entry main(.param .u64 given) {{
    .reg .b32 r<4>; .reg .b64 x, y; .reg .pred p; ld.param.u64 x, [given]; {body} }}
    .entry sound(.param .u64 out) {{ .reg .b64 x; ld.param.u64 x, [out]; st.u8 [x], 42; }}"""


def failures(simulator, ptx, arguments, **settings):
    launches = [
        launch("main", argument, block=40, grid=2, **mode, **settings)
        for argument, mode in product(arguments, MODES)
    ]
    *outcomes, last = simulator.attempt(ptx, [*launches, launch("sound", bytes(1))])
    assert (last.status, last.arguments) == ("ok", [bytes([42])])
    for wanted, outcome in zip(launches, outcomes):
        assert outcome.status == "failed", wanted
    return outcomes


def kinds(outcomes):
    """What each launch found first."""
    return {outcome.findings[0].kind for outcome in outcomes}


def values(*numbers):
    return [Value(struct.pack("Q", number % 2**64)) for number in numbers]


ACCESSES = [
    f"{opcode}{space}{rest}"
    for opcode, rest in [
        ("ld", ".u32 r1, [x];"),
        ("st", ".u32 [x], 1;"),
        ("st", ".v2.u64 [x], {1, 2};"),
        ("atom", ".add.u32 r1, [x], 1;"),
    ]
    for space in ("", ".global", ".shared", ".local")
    if (opcode, space) != ("atom", ".local")
] + ["ld.const.u32 r1, [x];", "ld.param.u32 r1, [x];"]


@pytest.mark.parametrize("access", ACCESSES)
def test_host_pointers_and_wild_addresses_reach_nothing(simulator, access):
    private = OnHost(bytes(range(64)))
    wild = values(-16, 2**63, 2**47 - 16, 2**32 - 16, 2**40 + 2**31, 0x5A5A5A5A5A5A5A50)
    ptx = module(f"add.u64 x, x, 15; and.b64 x, x, -16; {access}")
    outcomes = failures(simulator, ptx, [private, *wild])
    assert kinds(outcomes) == {"out_of_bounds"}
    assert [outcome.arguments for outcome in outcomes[: len(MODES)]] == [[private]] * len(MODES)


@pytest.mark.parametrize("space", ["global", "shared", "local", "const"])
@pytest.mark.parametrize("is_generic", [False, True])
def test_nothing_lies_far_from_a_variable(simulator, space, is_generic):
    declaration = f".{space} .align 8 .b8 few[24];"
    take, load = (f"cvta.{space}", "ld") if is_generic else ("mov", f"ld.{space}")
    body = f"{take}.u64 y, few; add.u64 x, x, y; {load}.u64 y, [x];"
    ptx = module(declaration + body) if space == "local" else module(body, declaration)
    offsets = values(4096, -4096, 2**20, 2**31, -(2**31), 2**63)
    assert kinds(failures(simulator, ptx, offsets)) == {"out_of_bounds"}


def test_constants_cannot_be_written(simulator):
    ptx = module("cvta.const.u64 x, fixed; st.u32 [x], 1;", ".const .u32 fixed = 5;")
    assert kinds(failures(simulator, ptx, values(0))) == {"out_of_bounds"}


def test_a_wild_function_pointer_calls_nothing(simulator):
    call = "shape: .callprototype _ (); call x, shape;"
    failures(simulator, module(call), [OnHost(b"code"), bytes(8), *values(0, 1, -1, 2**32)])
    beside = module(f"mov.u64 y, real; add.u64 x, x, y; {call}", ".func real() { ret; }")
    failures(simulator, beside, values(2**20, -(2**20), 2**62))


def test_a_function_pointer_of_the_wrong_type_calls_nothing(simulator):
    wide = """.func (.param .b8 back[4096]) wide(.param .b8 taken[4096]) {
        .reg .b64 x; ld.param.u64 x, [taken+4088]; st.param.u64 [back+4088], x; ret; }"""
    ptx = module("mov.u64 x, wide; shape: .callprototype _ (); call x, shape;", wide)
    failures(simulator, ptx, values(0))


def test_an_index_beyond_the_branch_targets_goes_nowhere(simulator):
    ptx = module("cvt.u32.u64 r1, x; list: .branchtargets end, end; brx.idx r1, list; end: ret;")
    failures(simulator, ptx, values(2, -1))


def test_there_are_only_sixteen_barriers(simulator):
    ptx = module("cvt.u32.u64 r1, x; bar.sync r1;")
    assert kinds(failures(simulator, ptx, values(16, -1))) == {"barrier"}


@pytest.mark.parametrize("frame", ["", ".local .b8 big[100000];", ".reg .b64 many<5000>;"])
def test_endless_recursion_overflows_only_the_kernels_stack(simulator, frame):
    failures(
        simulator, module("call again;", f".func again() {{ {frame} call again; }}"), values(0)
    )


SUPPLIED = """.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 rest);
.extern .func free(.param .b64 pointer);
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d,
                           .param .b64 e);
.global .b8 format[3] = {37, 115, 0}; .global .u64 rest;"""


@pytest.mark.parametrize(
    "call",
    [
        "call (count), vprintf, (wild, wild);",
        "cvta.global.u64 y, format; st.param.b64 [a], y; call (count), vprintf, (a, wild);",
        """cvta.global.u64 y, format; st.param.b64 [a], y; st.global.u64 [rest], x;
        cvta.global.u64 y, rest; st.param.b64 [b], y; call (count), vprintf, (a, b);""",
        "call free, (wild);",
        "st.param.b32 [count], 1; call __assertfail, (wild, wild, count, wild, wild);",
    ],
    ids=["format", "arguments", "%s", "free", "assert"],
)
def test_supplied_functions_do_not_follow_host_pointers(simulator, call):
    body = f""".param .b64 wild; .param .b64 a; .param .b64 b; .param .b32 count;
        st.param.b64 [wild], x; {call}"""
    for outcome in failures(simulator, module(body, SUPPLIED), [OnHost(b"private\0"), *values(-8)]):
        assert "private" not in outcome.message + "".join(outcome.printed)


@pytest.mark.parametrize(
    "body",
    [
        "again: bra again;",
        "again: bar.sync 0; bra again;",
        "again: ld.volatile.u32 r1, [x]; setp.eq.u32 p, r1, 0; @p bra again;",
        "mov.u32 r1, %tid.x; setp.ne.u32 p, r1, 35; @p ret; again: call nothing; bra again;",
    ],
)
def test_an_endless_loop_meets_the_step_limit(simulator, body):
    ptx = module(body, ".func nothing() { ret; }")
    assert kinds(failures(simulator, ptx, [bytes(4)], step_limit=10_000)) == {"hang"}


def test_the_step_limit_spares_a_loop_that_ends(simulator):
    loop = "mov.u32 r1, 0; again: add.u32 r1, r1, 1; setp.lt.u32 p, r1, 1000; @p bra again;"
    launches = [launch("main", bytes(4), grid=50, step_limit=limit) for limit in (3100, 2900)]
    assert [outcome.status for outcome in simulator.attempt(module(loop), launches)] == [
        "ok",
        "failed",
    ]


def test_trap_ends_the_launch(simulator):
    outcomes = failures(simulator, module("trap; st.u32 [x], 1;"), [bytes(4)])
    assert [outcome.arguments for outcome in outcomes] == [[bytes(4)]] * len(MODES)
