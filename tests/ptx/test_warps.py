"""What threads do together: shuffles, votes, matches, reductions and barriers."""

import operator
from functools import reduce
from itertools import product

import pytest

from .operands import S32
from .programs import Program, check_programs


def mask_of(lanes):
    return sum(1 << lane for lane in lanes)


def source_lane(mode, lane, step, width):
    """As CUDA describes a shuffle within groups of `width` lanes. None if it is out of range."""
    first = lane - lane % width
    if mode == "idx":
        return first + step % width
    if mode == "bfly":
        return lane ^ step if lane ^ step < first + width else None
    other = lane - step if mode == "up" else lane + step
    return other if first <= other < first + width else None


def shuffles_of(mode, width):
    steps = [0, 1, 3, 8, 16, 31, 33, "r2"]
    control = (32 - width) << 8 | (0 if mode == "up" else 31)
    body = "mul.lo.u32 r2, t, 7;"
    for step in steps:
        body += f"""add.u32 r1, t, 1000;
            shfl.sync.{mode}.b32 r3|p1, r1, {step}, {control}, -1;
            shfl.sync.{mode}.b32 r1, r1, {step}, {control}, 0xffffffff; show r3, p1, r1;"""

    def expected(t):
        values = []
        for step in steps:
            other = source_lane(mode, t % 32, (7 * t if step == "r2" else step) % 32, width)
            value = 1000 + (t if other is None else t - t % 32 + other)
            values += [value, other is not None, value]
        return values

    return Program(f"shfl.{mode} in groups of {width}", body, expected, block=64)


def shuffles():
    for mode, width in product(["up", "down", "bfly", "idx"], [32, 8, 1]):
        yield shuffles_of(mode, width)
    yield Program(
        "a clamp that is not at the end of a group",
        "shfl.sync.down.b32 r1|p1, t, 4, 20, -1; shfl.sync.up.b32 r2|p2, t, 2, 5, -1;"
        "show r1, p1, r2, p2;",
        lambda t: [t + 4 * (t <= 16), t <= 16, t - 2 * (t >= 7), t >= 7],
    )
    yield Program(
        "lanes in two branches meet at different shuffles",
        """and.b32 r0, t, 1; setp.eq.u32 p0, r0, 1; @p0 bra odd;
        add.u32 r1, t, 100; shfl.sync.bfly.b32 r2, r1, 1, 31, -1; show r2; bra done;
        odd: add.u32 r3, t, 200; shfl.sync.bfly.b32 r4, r3, 1, 31, -1; show r4;
        done:""",
        lambda t: [(t ^ 1) + (100 if t % 2 else 200)],
    )


# Ways to split 45 threads: code that leaves each thread's mask in r9, and who shares it.
GROUPINGS = {
    "whole warps": ("mov.u32 r9, -1;", lambda t: 0),
    "quarters at once": ("and.b32 r9, lane, 24; shl.b32 r9, 255, r9;", lambda t: t // 8),
    "those that take a branch": (
        "rem.u32 r9, lane, 3; setp.ne.u32 p9, r9, 0; @p9 bra done; mov.u32 r9, 0x49249249;",
        lambda t: 0 if t % 32 % 3 == 0 else None,
    ),
    "those that have not exited": (
        "setp.lt.u32 p9, lane, 5; @p9 exit; mov.u32 r9, -1;",
        lambda t: 0 if t % 32 >= 5 else None,
    ),
}


def in_groups(name, body, expected):
    """`expected` takes a thread, and the threads of its group."""

    def program(grouping, code, group_of):
        def expected_of(t):
            group = [u for u in range(45) if (u // 32, group_of(u)) == (t // 32, group_of(t))]
            return [] if group_of(t) is None else expected(t, group)

        return Program(f"{name} among {grouping}", f"{code} {body} done:", expected_of, block=45)

    return [program(grouping, *how) for grouping, how in GROUPINGS.items()]


def votes():
    limits = [0, 12, 36, 99]
    body = "".join(
        f"""setp.lt.u32 p0, t, {limit};
        vote.sync.all.pred p1, p0, r9; vote.sync.any.pred p2, p0, r9;
        vote.sync.uni.pred p3, p0, r9; vote.sync.ballot.b32 r1, p0, r9;
        vote.sync.ballot.b32 r2, !p0, r9; vote.sync.all.pred p0, !p0, r9;
        show p1, p2, p3, r1, r2, p0;"""
        for limit in limits
    )

    def expected(t, group):
        values = []
        for limit in limits:
            ayes = mask_of(u % 32 for u in group if u < limit)
            noes = mask_of(u % 32 for u in group if u >= limit)
            values += [not noes, bool(ayes), not (ayes and noes), ayes, noes, not ayes]
        return values

    return in_groups("vote", body, expected)


def matches():
    body = """rem.u32 r0, t, 5; match.any.sync.b32 r1, r0, r9;
        mov.b64 x0, {7, r0}; match.any.sync.b64 r2, x0, r9;
        div.u32 r0, t, 16; match.all.sync.b32 r3|p1, r0, r9;
        mov.b64 x0, {7, r0}; match.all.sync.b64 r0, x0, r9; show r1, r2, r3, p1, r0;"""

    def expected(t, group):
        alike = mask_of(u % 32 for u in group if u % 5 == t % 5)
        agree = all(u // 16 == t // 16 for u in group)
        everyone = mask_of(u % 32 for u in group) * agree
        return [alike, alike, everyone, agree, everyone]

    return in_groups("match", body, expected)


def reductions():
    operations = {"add.s32": operator.add, "add.u32": operator.add, "xor.b32": operator.xor}
    operations |= {"and.b32": operator.and_, "or.b32": operator.or_}
    operations |= {"min.u32": min, "max.u32": max, "min.s32": min, "max.s32": max}
    body = "mul.lo.u32 r0, t, 0x9e377000; or.b32 r0, r0, 0x30;"
    body += "".join(f"redux.sync.{name} r1, r0, r9; show r1;" for name in operations)

    def expected(t, group):
        unsigned = [u * 0x9E377000 % 2**32 | 0x30 for u in group]
        signed = list(map(S32.decode, unsigned))
        return [
            reduce(combine, signed if name.endswith("s32") else unsigned) % 2**32
            for name, combine in operations.items()
        ]

    return in_groups("redux", body, expected)


def active_lanes():
    yield Program(
        "activemask in a partial warp, in nested branches, and where they join",
        """activemask.b32 r1; show r1; and.b32 r0, t, 1; setp.eq.u32 p0, r0, 1; @p0 bra join;
        activemask.b32 r1; show r1; setp.ge.u32 p0, lane, 8; @p0 bra inner;
        activemask.b32 r1; show r1;
        inner: activemask.b32 r1; show r1;
        join: activemask.b32 r1; show r1;""",
        lambda t: [
            mask & (2**32 - 1 if t < 32 else 2**13 - 1)
            for mask in [-1, *[0x55555555, *[0x55] * (t % 32 < 8), 0x55555555] * (t % 2 == 0), -1]
        ],
        block=45,
    )
    yield Program(
        "lanes leave a loop one by one, and wait for the last",
        """mov.u32 r0, 0; again: activemask.b32 r1; add.u32 r0, r0, 1;
        setp.le.u32 p0, r0, lane; @p0 bra again; activemask.b32 r2; show r1, r2;""",
        lambda t: [2**32 - 2**t, 2**32 - 1],
    )
    yield Program(
        "a join that lies before the branches in the text",
        """bra start; join: activemask.b32 r1; show r1; ret;
        start: setp.lt.u32 p0, lane, 9; @p0 bra few; activemask.b32 r1; show r1; bra join;
        few: activemask.b32 r1; show r1; bra join;""",
        lambda t: [511 if t < 9 else 2**32 - 512, 2**32 - 1],
    )


SLOTS = """.shared .u32 slots[1024]; mov.u32 r8, %tid.x; mov.u32 r7, slots;
mad.lo.u32 r8, r8, 4, r7;"""


def barriers():
    spellings = ["bar.sync 0", "bar.cta.sync 15", "barrier.sync 1", "barrier.cta.sync.aligned r6"]
    for barrier, block in zip(spellings, [1024, 45, 64, 97]):
        yield Program(
            f"{barrier} passes values round a ring",
            f"""{SLOTS} mov.u32 r6, 3; mov.u32 r1, %tid.x; add.u32 r2, r1, 33;
            rem.u32 r2, r2, {block}; mad.lo.u32 r2, r2, 4, r7; mov.u32 r0, 0;
            again: st.shared.u32 [r8], r1; {barrier}; ld.shared.u32 r1, [r2]; {barrier};
            add.u32 r0, r0, 1; setp.lt.u32 p0, r0, 3; @p0 bra again; show r1;""",
            lambda t, block=block: [(t + 99) % block],
            block=block,
            grid=2,
        )
    limits = [0, 1, 44, 45]
    yield Program(
        "bar.red",
        "".join(
            f"""setp.lt.u32 p0, t, {limit}; bar.red.popc.u32 r1, 0, p0;
            barrier.red.popc.aligned.u32 r2, 1, !p0; bar.red.and.pred p1, 0, p0;
            bar.red.or.pred p0, 0, p0; show r1, r2, p1, p0;"""
            for limit in limits
        ),
        lambda t: [x for n in limits for x in (n, 45 - n, n == 45, n > 0)],
        block=45,
    )
    yield Program(
        "two pairs of warps, each with a barrier of its own",
        f"""{SLOTS} div.u32 r0, t, 64; add.u32 r0, r0, 1; st.shared.u32 [r8], t; bar.sync r0, 64;
        xor.b32 r1, t, 32; mad.lo.u32 r1, r1, 4, r7; ld.shared.u32 r1, [r1];
        setp.lt.u32 p0, t, 70; bar.red.popc.u32 r2, r0, 64, p0; show r1, r2;""",
        lambda t: [t ^ 32, 64 if t < 64 else 6],
        block=128,
    )
    yield Program(
        "a producer arrives, and a consumer waits",
        f"""{SLOTS} mov.u32 r0, 0; setp.lt.u32 p0, t, 32; @p0 bra consume;
        produce: mad.lo.u32 r1, r0, 100, t; st.shared.u32 [r8], r1; bar.arrive 1, 64;
        bar.sync 2, 64; add.u32 r0, r0, 1; setp.lt.u32 p0, r0, 3; @p0 bra produce; ret;
        consume: barrier.sync 1, 64; ld.shared.u32 r1, [r8+128]; barrier.arrive 2, 64; show r1;
        add.u32 r0, r0, 1; setp.lt.u32 p0, r0, 3; @p0 bra consume;""",
        lambda t: [t + 32, t + 132, t + 232] if t < 32 else [],
        block=64,
    )
    yield Program(
        "bar.warp.sync joins lanes in two branches",
        f"""{SLOTS} setp.lt.u32 p0, t, 16; @p0 bra reader;
        st.shared.u32 [r8], t; bar.warp.sync -1; ret;
        reader: bar.warp.sync -1; ld.shared.u32 r1, [r8+64]; show r1;""",
        lambda t: [t + 16] if t < 16 else [],
    )


PROGRAMS = [shuffles, votes, matches, reductions, active_lanes, barriers]


@pytest.mark.parametrize("family", PROGRAMS)
def test_programs(simulator, family):
    check_programs(simulator, family())
