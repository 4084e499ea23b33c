"""Tries one form of an instruction on many operands, in each way that it can be executed."""

import itertools
import random
import re
from array import array
from functools import cache

from .runner import HEADER, MODES, launch

SOURCES, RESULTS = "abce", "dq"
BLOCK = 96
IMMEDIATES = 8
WAYS = ("plainly", "with some lanes off", "into its own source", "with immediates")
UNTOUCHED = 0x5A5A5A5A5A5A5A5B


class Form:
    """`code` is an opcode, or statements on the registers a, b, c, e (sources) and d, q (results).

    Statements may also use t16, t32 and t64, and 16 bytes of their own at [in_global], [in_shared]
    and [in_local], or at the generic addresses [to_global], [to_shared] and [to_local].
    `answer` takes the sources' values. It gives None where the manual leaves the result open.
    """

    def __init__(self, code, results, sources, answer, cases=600):
        self.results = results if isinstance(results, list) else [results]
        self.sources = tuple(sources)
        self.answer = answer if isinstance(results, list) else lambda *values: [answer(*values)]
        operands = ["|".join(RESULTS[: len(self.results)]), *SOURCES[: len(sources)]]
        self.code = code if " " in code else f"{code} {', '.join(operands)}"
        self.cases, self.values, self.data = choose_cases(self.sources, cases)


def modifiers(*choices):
    """modifiers("ftz", "sat") gives "", ".sat", ".ftz" and ".ftz.sat"."""
    return ["".join(each) for each in itertools.product(*(("", f".{c}") for c in choices))]


@cache
def choose_cases(kinds, most):
    """Every combination of edge values, or `most` of them, and a quarter as many random ones."""
    source = random.Random(1)
    cases = list(itertools.product(*(kind.edges for kind in kinds)))
    cases = source.sample(cases, min(most, len(cases)))
    extra = most // 4 + (len(cases) + most // 4 + 1) % 2  # odd in all: the last warp is partial
    cases += [tuple(kind.random(source) for kind in kinds) for _ in range(extra)]
    values = [[kind.decode(bits) for kind, bits in zip(kinds, case)] for case in cases]
    return cases, values, array("Q", itertools.chain(*zip(*cases))).tobytes()


def register_type(kind):
    return "pred" if kind.register == 1 else f"b{kind.register}"


def statements(form, guard="", **renamed):
    code = re.sub(r"(?<![.\w])\w\b", lambda name: renamed.get(name[0], name[0]), form.code)
    return [f"{guard} {statement};" for statement in code.split(";")]


def with_lanes_off(form):
    for name, kind in zip(RESULTS, form.results):
        yield f"mov.{register_type(kind)} {name}, {UNTOUCHED % 2**kind.register};"
    yield "rem.u32 t32, index, 3; setp.eq.u32 chosen, t32, 1;"
    yield from statements(form, "@!chosen")


def into_own_source(form):
    """Each result shares a register with some source of its width."""
    free = dict(zip(SOURCES, form.sources)) if ";" not in form.code else {}
    renamed = {}
    for result, kind in zip(RESULTS, form.results):
        fitting = [name for name in free if free[name].register == kind.register]
        if fitting:
            name = fitting[len(form.code) % len(fitting)]
            renamed[name] = result
            del free[name]
            yield f"mov.{register_type(kind)} {result}, {name};"
    yield from statements(form, **renamed)


def with_immediates(form):
    """In the first cases, one source is written into the instruction."""
    yield from statements(form)
    for case in range(IMMEDIATES):
        place = case % len(form.sources)
        text = form.sources[place].immediate(form.cases[case][place])
        if text and "{" not in form.code:
            yield from statements(form, d="other_d", q="other_q", **{SOURCES[place]: text})
            yield f"setp.eq.u32 chosen, index, {case};"
            for name, kind in zip(RESULTS, form.results):
                yield f"@chosen mov.{register_type(kind)} {name}, other_{name};"


CELLS = """
.shared .align 16 .b8 shared_cells[1536];
.local .align 16 .b8 local_cell[16];
.reg .b64 in_global, in_shared, in_local, to_global, to_shared, to_local;
ld.param.u64 to_global, [cells]; mad.wide.u32 to_global, index, 16, to_global;
cvta.to.global.u64 in_global, to_global;
mov.u32 t32, %tid.x; mov.u64 in_shared, shared_cells; mad.wide.u32 in_shared, t32, 16, in_shared;
cvta.shared.u64 to_shared, in_shared;
mov.u64 in_local, local_cell; cvta.local.u64 to_local, in_local;
"""


def kernel_lines(name, form):
    count = len(form.cases)
    yield f"""
    .entry {name}(.param .u64 sources, .param .u64 results, .param .u64 cells) {{
    .reg .b16 t16; .reg .b32 t32, index; .reg .b64 t64, from, to; .reg .pred chosen;
    mov.u32 index, %tid.x; mov.u32 t32, %ctaid.x; mad.lo.u32 index, t32, {BLOCK}, index;
    setp.ge.u32 chosen, index, {count}; @chosen ret;
    ld.param.u64 from, [sources]; mad.wide.u32 from, index, 8, from;
    ld.param.u64 to, [results]; mad.wide.u32 to, index, 8, to;
    {CELLS if "[" in form.code else ""}"""
    for place, (source, kind) in enumerate(zip(SOURCES, form.sources)):
        yield f".reg .{register_type(kind)} {source};"
        address = f"[from+{8 * count * place}]"
        if kind.register == 1:
            yield f"ld.u32 t32, {address}; setp.ne.u32 {source}, t32, 0;"
        else:
            yield f"ld.b{kind.register} {source}, {address};"
    for result, kind in zip(RESULTS, form.results):
        yield f".reg .{register_type(kind)} {result}, other_{result};"
    for way in (statements, with_lanes_off, into_own_source, with_immediates):
        yield from way(form)
        for result, kind in zip(RESULTS, form.results):
            if kind.register == 1:
                yield f"selp.u32 t32, 1, 0, {result}; st.u32 [to], t32;"
            else:
                yield f"st.b{kind.register} [to], {result};"
            yield f"add.u64 to, to, {8 * count};"
    yield "ret; }"


def forms_module(forms):
    kernels = (kernel_lines(f"form{i}", form) for i, form in enumerate(forms))
    return HEADER + "\n".join(itertools.chain(*kernels))


def first_fault(form, outputs):
    count = len(form.cases)
    answers = [form.answer(*values) for values in form.values]
    accepted = set()  # most of the ways give the same bits, which need judging only once
    for mode, output in zip(MODES, outputs):
        columns = itertools.product(WAYS, enumerate(form.results))
        for column, (way, (place, kind)) in enumerate(columns):
            got = output[8 * count * column : 8 * count * (column + 1)]
            if (place, way == WAYS[1], got) in accepted:
                continue
            accepted.add((place, way == WAYS[1], got))
            for case, bits in enumerate(array("Q", got)):
                is_off = way == WAYS[1] and case % 3 == 1
                answer = UNTOUCHED % 2**kind.register if is_off else answers[case][place]
                if not (bits == answer if is_off else kind.agrees(bits, answer)):
                    sources = f"{form.values[case]} = {list(map(hex, form.cases[case]))}"
                    result = f"{RESULTS[place]} = {kind.decode(bits)} = {bits:#x}"
                    return f"{form.code}: {sources} gave {result}, not {answer}, {way}, {mode}"
    return None


def check_forms(simulator, forms):
    launches = []
    for i, form in enumerate(forms):
        count = len(form.cases)
        results = bytes(8 * count * len(WAYS) * len(form.results))
        arguments = form.data, results, bytes(16 * (count if "[" in form.code else 1))
        shape = {"grid": -(-count // BLOCK), "block": BLOCK}
        launches += [launch(f"form{i}", *arguments, **shape, **mode) for mode in MODES]
    outputs = (outcome.arguments[1] for outcome in simulator.run(forms_module(forms), launches))
    faults = [first_fault(form, [next(outputs) for _ in MODES]) for form in forms]
    assert not any(faults), "\n".join(filter(None, faults))
