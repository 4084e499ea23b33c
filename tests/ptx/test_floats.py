"""Floating-point instructions, against exact fractions that are rounded once."""

import math
from functools import partial
from itertools import product
from math import copysign, inf, isfinite, isinf, isnan, nan

import pytest

from . import exact
from .exact import ROUNDINGS
from .forms import Form, check_forms, modifiers
from .operands import BF16, F16, F32, F64, PRED, Float, Near, Pair, pairwise

# The number of sources, and the unrounded result.
OPERATIONS = {
    "add": (2, exact.add),
    "sub": (2, lambda a, b, rounding: exact.add(a, -b, rounding)),
    "mul": (2, lambda a, b, rounding: exact.multiply(a, b)),
    "fma": (3, lambda a, b, c, rounding: exact.add(exact.multiply(a, b), c, rounding)),
    "div": (2, lambda a, b, rounding: exact.divide(a, b)),
    "rcp": (1, lambda a, rounding: exact.divide(1.0, a)),
    "sqrt": (1, lambda a, rounding: exact.square_root(a)),
}
OPERATIONS["mad"] = OPERATIONS["fma"]


def forms_of(opcode, kind, count, answer, cases=600):
    """Applies what .ftz, .sat and .relu mean. A 16-bit kind is tried in pairs as well."""

    def modified(*values):
        result = answer(*(map(kind.format.flush, values) if ".ftz" in opcode else values))
        if ".ftz" in opcode and isinstance(result, float):
            result = kind.format.flush(result)
        if ".relu" in opcode and result <= 0:
            return Near(0, 0) if result == 0 else 0.0
        return exact.saturate(result) if ".sat" in opcode else result

    yield Form(f"{opcode}.{kind.name}", kind, [kind] * count, modified, cases)
    if kind.register == 16:
        pair = Pair(kind)
        yield Form(f"{opcode}.{pair.name}", pair, [pair] * count, pairwise(modified), cases // 6)


def rounded(name, kind, rounding, suffix=""):
    count, operation = OPERATIONS[name]

    def answer(*values):
        return kind.format.round(operation(*values, rounding or "rn"), rounding or "rn")

    opcode = name + (rounding and f".{rounding}") + suffix
    return forms_of(opcode, kind, count, answer, 200 if suffix else 600)


def roundings_of(name):
    return ("", *ROUNDINGS) if name in ("add", "sub", "mul") else ROUNDINGS


def single_precision():
    for name in OPERATIONS:
        choices = ["ftz"] if name in ("div", "rcp", "sqrt") else ["ftz", "sat"]
        for rounding, suffix in product(roundings_of(name), modifiers(*choices)):
            yield from rounded(name, F32, rounding, suffix)


def double_precision():
    for name in OPERATIONS:
        for rounding in roundings_of(name):
            yield from rounded(name, F64, rounding)


def half_precision():
    for name in ("add", "sub", "mul", "fma"):
        for suffix in modifiers("ftz", "sat"):
            yield from rounded(name, F16, "rn" if name == "fma" else "", suffix)
        yield from rounded(name, BF16, "rn")
    for kind, suffix in [(F16, ".relu"), (F16, ".ftz.relu"), (BF16, ".relu")]:
        yield from rounded("fma", kind, "rn", suffix)


def fused_products():
    """Sums that cancel, or that fall on a tie but for a trace, show any second rounding."""
    for kind, rounding in [*product([F32, F64], ROUNDINGS), (F16, "rn"), (BF16, "rn")]:
        unit = kind.format.spacing(1)
        values = [1 + unit, 1 - unit, 1.5, 1 + 2 * unit, unit / 2, kind.format.spacing(0)]
        close = Float(kind.name, kind.format, spread=1)
        close.edges = [kind.format.encode(sign * x) for x in values for sign in (1, -1)]
        yield from rounded("fma", close, rounding)


def extreme(choose, suffix, a, b):
    sign = -1 if exact.is_negative(a) != exact.is_negative(b) else 1
    numbers = [abs(x) if ".abs" in suffix else x for x in (a, b) if not isnan(x)]
    if len(numbers) < (2 if ".NaN" in suffix else 1):
        return nan
    chosen = choose(numbers, key=lambda x: (x, copysign(1, x)))
    return copysign(chosen, sign) if ".xorsign" in suffix else chosen


def signs_and_extremes():
    for kind in (F16, BF16, F32, F64):
        flushes = ["ftz"] if kind in (F16, F32) else []
        for suffix in modifiers(*flushes):
            yield from forms_of(f"abs{suffix}", kind, 1, abs)
            yield from forms_of(f"neg{suffix}", kind, 1, lambda a: -a)
        suffixes = [""] if kind is F64 else modifiers(*flushes, "NaN", "xorsign.abs")
        for choose, suffix in product([min, max], suffixes):
            answer = partial(extreme, choose, suffix)
            yield from forms_of(choose.__name__ + suffix, kind, 2, answer)
    for kind in (F32, F64):
        yield from forms_of("copysign", kind, 2, lambda a, b: copysign(b, a))
        yield from forms_of("mov", kind, 1, float)
        yield from classes(kind)


def classes(kind):
    tests = {
        "finite": isfinite,
        "infinite": isinf,
        "number": lambda a: not isnan(a),
        "notanumber": isnan,
        "normal": lambda a: isfinite(a) and kind.format.flush(a) == a,  # PTX counts 0 as normal
        "subnormal": lambda a: 0 < abs(a) < kind.format.least_normal,
    }
    return [Form(f"testp.{name}.{kind.name}", PRED, [kind], test) for name, test in tests.items()]


def power_of_two(a):
    return inf if a >= 1024 else 2.0**a


def logarithm(a):
    return math.log2(a) if a > 0 else -inf if a == 0 else nan


def reciprocal_root(a):
    return 1 / math.sqrt(a) if a > 0 else copysign(inf, a) if a == 0 else nan


def approximate(opcode, kind, function, units=0, relative=0.0, absolute=0.0):
    """The bounds are the manual's. A result from 0, infinity or NaN must be exact."""

    def answer(*values):
        true = function(*values)
        if true is None:
            return None
        nearest = kind.format.round(true)
        if ".ftz" in opcode and abs(nearest) < kind.format.least_normal:
            return copysign(0, nearest)
        if not isfinite(nearest) or not all(x and isfinite(x) for x in values):
            return nearest
        error = units * kind.format.spacing(nearest) + relative * abs(nearest) + absolute
        return Near(float(true), max(error, kind.format.spacing(0)))

    return forms_of(opcode, kind, 2 if opcode.startswith("div") else 1, answer)


def periodic(function, a):
    return nan if not isfinite(a) else function(a) if abs(a) <= 2 * math.pi else None


def quick_quotient(a, b):
    """A divisor beyond 2^126 acts as an infinite one, and the manual is silent on a subnormal."""
    if 0 < abs(b) < 2**-126:
        return None
    return exact.divide(a, copysign(inf, b) if abs(b) > 2**126 else b)


def approximations():
    reciprocal = partial(exact.divide, 1.0)
    for flush in modifiers("ftz"):
        tail = f".approx{flush}"
        yield from approximate(f"div{tail}", F32, quick_quotient, units=2)
        yield from approximate(f"div.full{flush}", F32, exact.divide, units=2)
        yield from approximate(f"rcp{tail}", F32, reciprocal, units=1)
        yield from approximate(f"sqrt{tail}", F32, exact.square_root, relative=2**-23)
        yield from approximate(f"rsqrt{tail}", F32, reciprocal_root, relative=2**-22.9)
        yield from approximate(f"sin{tail}", F32, partial(periodic, math.sin), absolute=2**-20.5)
        yield from approximate(f"cos{tail}", F32, partial(periodic, math.cos), absolute=2**-20.5)
        yield from approximate(f"lg2{tail}", F32, logarithm, relative=2**-22)
        yield from approximate(f"ex2{tail}", F32, power_of_two, units=2)
    yield from approximate("tanh.approx", F32, math.tanh, relative=2**-11)
    yield from approximate("tanh.approx", F16, math.tanh, absolute=2**-10.987)
    yield from approximate("tanh.approx", BF16, math.tanh, absolute=2**-8)
    yield from approximate("ex2.approx", F16, power_of_two, relative=2**-9.9)
    yield from approximate("ex2.approx.ftz", BF16, power_of_two, relative=2**-7)
    yield from approximate("rsqrt.approx", F64, reciprocal_root, units=2)
    # These two work on the upper 20 bits of the fraction.
    ordinary = Float("f64", exact.F64, spread=900)
    ordinary.edges = [bits for bits in ordinary.edges if bits % 2**32 == 0]
    yield from approximate("rcp.approx.ftz", ordinary, reciprocal, relative=2**-19)
    yield from approximate("rsqrt.approx.ftz", ordinary, reciprocal_root, relative=2**-19)


FORMS = [
    single_precision,
    double_precision,
    half_precision,
    fused_products,
    signs_and_extremes,
    approximations,
]


@pytest.mark.parametrize("family", FORMS)
def test_forms(simulator, family):
    check_forms(simulator, list(family()))
