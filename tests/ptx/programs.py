"""Short PTX programs, in which each thread shows some values."""

import re
from array import array

from .runner import HEADER, MODES, launch

MOST_SHOWN = 48
NOT_SHOWN = 0x5A5A5A5A5A5A5A5A
SCRATCH = bytes(i * 37 % 251 for i in range(8192))

START = f"""
.entry main(.param .u64 shown, .param .u64 scratch_parameter) {{
.reg .b16 h<10>; .reg .b32 r<10>, t, lane, show32; .reg .pred p<10>;
.reg .b64 x<10>, scratch, next, show64;
mov.u32 t, %ctaid.z; mov.u32 r0, %nctaid.y; mov.u32 r1, %ctaid.y; mad.lo.u32 t, t, r0, r1;
mov.u32 r0, %nctaid.x; mov.u32 r1, %ctaid.x; mad.lo.u32 t, t, r0, r1;
mov.u32 r0, %ntid.z; mov.u32 r1, %tid.z; mad.lo.u32 t, t, r0, r1;
mov.u32 r0, %ntid.y; mov.u32 r1, %tid.y; mad.lo.u32 t, t, r0, r1;
mov.u32 r0, %ntid.x; mov.u32 r1, %tid.x; mad.lo.u32 t, t, r0, r1;
mov.u32 lane, %laneid;
ld.param.u64 scratch, [scratch_parameter];
ld.param.u64 next, [shown]; mad.wide.u32 next, t, {8 * MOST_SHOWN}, next;
"""

WIDENINGS = {
    "h": "cvt.u64.u16 show64, {};",
    "r": "cvt.u64.u32 show64, {};",
    "x": "mov.u64 show64, {};",
    "p": "selp.u64 show64, 1, 0, {};",
}


def expand_show(match):
    names = match[1].split(", ")
    return "".join(
        WIDENINGS[name[0]].format(name) + " st.u64 [next], show64; add.u64 next, next, 8;"
        for name in names
    )


class Program:
    """`body` has the registers h0-h9 (16 bits), r0-r9, x0-x9 (64 bits) and p0-p9; t, the thread's
    number in the grid; lane; and scratch, the address of a copy of SCRATCH in global memory.

    `show r1, p2;` adds to the thread's list, which must come to equal expected(t). None in that
    stands for any value.
    """

    def __init__(self, name, body, expected, before="", block=32, grid=1, **settings):
        self.name, self.expected = name, expected
        body = re.sub(r"\bshow (\w+(?:, \w+)*);", expand_show, body)
        self.ptx = f"{HEADER}{before}{START}{body}\nret; }}\n"
        self.settings = {"block": block, "grid": grid, **settings}
        shape = launch("main", **self.settings)
        self.threads = 1
        for side in shape["grid"] + shape["block"]:
            self.threads *= side

    def check(self, simulator):
        empty = array("Q", [NOT_SHOWN] * MOST_SHOWN * self.threads).tobytes()
        launches = [launch("main", empty, SCRATCH, **self.settings, **mode) for mode in MODES]
        for mode, outcome in zip(MODES, simulator.run(self.ptx, launches)):
            values = array("Q", outcome.arguments[0])
            for t in range(self.threads):
                got = [x for x in values[t * MOST_SHOWN : (t + 1) * MOST_SHOWN] if x != NOT_SHOWN]
                expected = self.expected(t)
                known = [None if want is None else x for x, want in zip(got, expected)]
                assert known + got[len(expected) :] == expected, f"thread {t}, {mode}"


def check_programs(simulator, programs):
    for program in programs:
        try:
            program.check(simulator)
        except AssertionError as fault:
            raise AssertionError(f"{program.name}: {fault}") from None
