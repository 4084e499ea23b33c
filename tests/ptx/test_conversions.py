"""cvt, between every pair of types and with every rounding."""

from functools import partial
from itertools import product
from math import copysign, isfinite, isinf, isnan

import pytest

from . import exact
from .exact import ROUNDINGS
from .forms import Form, check_forms, modifiers
from .operands import BF16, F16, F32, F64, S32, Float, Integer, Near, Pair

CASES = 120
INTEGER_NAMES = [f"{sign}{bits}" for sign in "us" for bits in (8, 16, 32, 64)]
INTEGERS = [Integer(name) for name in INTEGER_NAMES]

# Halves, the limits of each integer type, and ties and overflow in each narrower format.
AWKWARD = [0.5, 1.5, 2.5, 127.5, 128.5, 255.5, 32767.5, 65504, 65519, 65520, 65535.5]
AWKWARD += [2**power - step for power in (31, 32) for step in (0, 0.5, 256)] + [2**63, 2**64]
AWKWARD += [1 + odd * 2**-p + trace for p in (8, 11, 24) for odd in (1, 3) for trace in (0, 2**-50)]
AWKWARD += [2**-25, 3 * 2**-25, 2**-134, 2**-150, 3 * 2**-150, 2**128 - 2**103, 2**128 - 2**119]
FLOATS = [Float(kind.name, kind.format, AWKWARD, 20) for kind in (F16, BF16, F32, F64)]
SINGLE = FLOATS[2]


def flushes(*kinds):
    return modifiers("ftz") if any(kind.name == "f32" for kind in kinds) else [""]


def flushed(kind, suffix, x):
    return kind.format.flush(x) if ".ftz" in suffix and kind.name == "f32" else x


def between_integers():
    for to, source in product(INTEGERS, INTEGERS):
        types = f"{to.name}.{source.name}"
        yield Form(f"cvt.{types}", to, [source], int, CASES)
        if to.least > source.least or to.most < source.most:
            yield Form(f"cvt.sat.{types}", to, [source], to.clamp, CASES)
        # A wider register is cut down as a source, and extended as a result.
        wide_to, wide_source = (Integer(k.name, max(k.bits, 32)) for k in (to, source))
        if to.bits < 32 or source.bits < 32:
            yield Form(f"cvt.{types}", wide_to, [wide_source], int, CASES)
    yield Form("cvt.s32.s16", Integer("s32", 64), [Integer("s16", 64)], int, CASES)


def to_integer(to, source, suffix, a):
    a = flushed(source, suffix, a)
    if isnan(a):
        return 2 ** (to.bits - 1) if source.name == "f64" or to.bits == 64 else 0
    return to.clamp(a if isinf(a) else exact.round_ratio(*a.as_integer_ratio(), suffix[1:3]))


def floats_to_integers():
    for to, source, rounding in product(INTEGERS, FLOATS, ROUNDINGS):
        if source.name == "bf16" and to.bits == 8:
            continue
        for suffix in (f".{rounding}i{flush}" for flush in flushes(source)):
            answer = partial(to_integer, to, source, suffix)
            yield Form(f"cvt{suffix}.{to.name}.{source.name}", to, [source], answer, CASES)


def integers_to_floats():
    ties = [2**p + odd for p in (8, 11, 24, 53) for odd in (1, 3)] + [65519, 65520]
    ties += [2**62 + 2**p + 1 for p in (38, 54)] + [2**31 - 2**23 + 2**22 - 1]
    for name in INTEGER_NAMES:
        source = Integer(name)
        source.edges += [sign * tie % 2**source.register for tie in ties for sign in (1, -1)]
        for to, rounding in product(FLOATS, ROUNDINGS):
            if to.name != "bf16" or source.bits > 8:
                answer = partial(to.format.round, rounding=rounding)
                yield Form(f"cvt.{rounding}.{to.name}.{name}", to, [source], answer, CASES)
    yield Form("cvt.rn.sat.f32.s32", F32, [S32], lambda a: float(a > 0), CASES)


def to_float(to, source, suffix, a):
    a = flushed(source, suffix, a)
    rounding = suffix.split(".")[1] if suffix.startswith((".rn", ".rz", ".rm", ".rp")) else "rn"
    if rounding.endswith("i") and isfinite(a):
        a = copysign(exact.round_ratio(*a.as_integer_ratio(), rounding[:2]), a)
    result = flushed(to, suffix, to.format.round(a, rounding))
    if ".satfinite" in suffix and isinf(result):
        result = copysign(to.format.largest, result)
    if ".relu" in suffix and result <= 0:
        return Near(0, 0) if result == 0 else 0.0
    return exact.saturate(result) if suffix.endswith(".sat") else result


def between_floats():
    for to, source in product(FLOATS, FLOATS):
        if to is source:
            roundings = ["", *(f".{rounding}i" for rounding in ROUNDINGS)]
        elif to.register > source.register:
            roundings = [""]
        else:
            roundings = [f".{rounding}" for rounding in ROUNDINGS]
        limits = [""] if "bf16" in (to.name, source.name) else modifiers("sat")
        for suffix in map("".join, product(roundings, flushes(to, source), limits)):
            answer = partial(to_float, to, source, suffix)
            yield Form(f"cvt{suffix}.{to.name}.{source.name}", to, [source], answer, CASES)


def narrowed_singles():
    for to, rounding, limits in product(
        [F16, BF16], [".rn", ".rz"], modifiers("relu", "satfinite")
    ):
        suffix = rounding + limits
        answer = partial(to_float, to, SINGLE, suffix)
        both = partial(lambda answer, a, b: [answer(b), answer(a)], answer)
        yield Form(f"cvt{suffix}.{to.name}.f32", to, [SINGLE], answer, CASES)
        yield Form(f"cvt{suffix}.{to.name}x2.f32", Pair(to), [SINGLE] * 2, both, CASES)
    for rounding in ("rna", "rn", "rz"):
        answer = partial(exact.TF32.round, rounding=rounding)
        yield Form(f"cvt.{rounding}.tf32.f32", F32, [SINGLE], answer, CASES)


FORMS = [between_integers, floats_to_integers, integers_to_floats, between_floats, narrowed_singles]


@pytest.mark.parametrize("family", FORMS)
def test_forms(simulator, family):
    check_forms(simulator, list(family()))
