"""CUDA's maths library. C's own functions are compared with the host's, and the rest with integrals
and series. NVRTC brings NVIDIA's code for each, which has to meet the same answers."""

import ctypes
import ctypes.util
import math
from fractions import Fraction
from math import cos, exp, inf, isfinite, nan, pi, sin
from statistics import NormalDist

import pytest

from . import exact
from .calls import BOOL, Call, faults_of
from .compilers import COMPILERS
from .operands import F32, F64, S32, S64, Float, Integer, Near

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
EXACT_OF_ONE = "ceil fabs floor logb nearbyint rint round sqrt trunc"
EXACT_OF_TWO = "fdim fmod nextafter remainder"
CLOSE_OF_ONE = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10
    log1p log2 sin sinh tan tanh tgamma"""
POWERS = Integer("s32", edges=[0, 1, -3, 100, -140, 2000, -2000])
ORDERS = Integer("s32", edges=[0, 1, 2, 5])


def of_c(name, real=ctypes.c_double):
    function = LIBM[name]
    function.restype = real
    return lambda *values: function(*(v if isinstance(v, int) else real(v) for v in values))


def mean(function, end, points=400):
    """The midpoint rule, which is all but exact for a smooth periodic function."""
    return math.fsum(function((i + 0.5) * end / points) for i in range(points)) / points


def bessel_i(order):
    return lambda x: mean(lambda t: exp(x * cos(t)) * cos(order * t), pi)


def sinpi(x, shift=0):
    turns = (Fraction(x) + shift + 1) % 2 - 1
    return sin(pi * (turns if abs(turns) <= 0.5 else (1 if turns > 0 else -1) - turns))


def normal_quantile(p):
    return NormalDist().inv_cdf(p) if 0 < p < 1 else {0: -inf, 1: inf}.get(p, nan)


def close(kind, function, limit=inf, floor=0.0, least=0.0):
    """Within 16 units in the last place, or `floor`, for operands of sizes up to `limit`."""

    def answer(*values):
        if limit < inf and not all(least <= abs(value) <= limit for value in values):
            return None
        value = kind.format.round(function(*values))
        return (
            Near(value, 16 * kind.format.spacing(max(abs(value), floor)))
            if isfinite(value)
            else value
        )

    return answer


def calls_for(kind, f):
    real = ctypes.c_float if f else ctypes.c_double
    one, two = [kind], [kind] * 2
    for names, operands in ((EXACT_OF_ONE, one), (EXACT_OF_TWO, two)):
        for name in names.split():
            yield Call(name + f, kind, operands, of_c(name + f, real))
    for name in CLOSE_OF_ONE.split():
        yield Call(name + f, kind, one, close(kind, of_c(name)))
    for name in ("atan2", "pow"):
        yield Call(name + f, kind, two, close(kind, of_c(name)))
    for name in ("fmin", "fmax"):
        pick = {"fmin": min, "fmax": max}[name]

        def extreme(*values, pick=pick):
            return pick([v for v in values if v == v] or [nan]) or Near(0, 0)

        yield Call(name + f, kind, two, extreme)
        yield Call(name[1:], kind, two, extreme)
    yield Call(f"copysign{f}", kind, two, lambda a, b: math.copysign(a, b) if b == b else None)
    yield Call(f"fma{f}", kind, [kind] * 3, of_c(f"fma{f}", real))
    for name in ("ldexp", "scalbn", "scalbln"):
        yield Call(name + f, kind, [kind, POWERS], of_c(f"ldexp{f}", real))
    for name in ("lgamma", "j0", "j1", "y0", "y1"):
        yield Call(name + f, kind, one, close(kind, of_c(name), 7.9, floor=4, least=0.01))
    for name in ("jn", "yn"):
        answer = close(kind, of_c(name), 7.9, floor=4)
        yield Call(
            name + f, kind, [ORDERS, kind], lambda n, x, f=answer: f(n, x) if x > 0.1 else None
        )

    others = {
        "rsqrt": close(kind, lambda a: exact.divide(1.0, of_c("sqrt")(a))),
        "rcbrt": close(kind, lambda a: exact.divide(1.0, of_c("cbrt")(a))),
        "exp10": close(kind, lambda a: of_c("pow")(10.0, a)),
        "sinpi": close(kind, sinpi, 1e308),
        "cospi": close(kind, lambda a: sinpi(a, Fraction(1, 2)), 1e308),
        "erfcx": close(kind, lambda a: exp(a * a) * math.erfc(a), 3),
        "erfinv": close(
            kind, lambda a: -math.copysign(1, a) * normal_quantile((1 - abs(a)) / 2) / 2**0.5, 9, 1
        ),
        "erfcinv": close(kind, lambda a: -normal_quantile(a / 2) / 2**0.5, 9, least=1e-37),
        "normcdf": close(kind, lambda a: math.erfc(-a / 2**0.5) / 2, 3),
        "normcdfinv": close(kind, normal_quantile),
        "cyl_bessel_i0": close(kind, bessel_i(0), 8),
        "cyl_bessel_i1": close(kind, bessel_i(1), 8, floor=1),
    }
    for name, answer in others.items():
        yield Call(name + f, kind, one, answer)
    length = close(kind, math.hypot, 1e30, least=1e-30)
    inverse = close(kind, lambda *values: 1 / math.hypot(*values), 1e30, least=1e-30)
    for name, count in (("hypot", 2), ("norm3d", 3), ("norm4d", 4)):
        yield Call(name + f, kind, [kind] * count, length)
        yield Call(f"r{name}{f}", kind, [kind] * count, inverse)
    yield Call(f"norm{f}(1, &a)", kind, one, length)
    yield Call(f"rnorm{f}(1, &a)", kind, one, inverse)

    yield Call(f"sincos{f}(a, &x, &y), x", kind, one, close(kind, of_c("sin")))
    yield Call(f"sincos{f}(a, &x, &y), y", kind, one, close(kind, of_c("cos")))
    yield Call(f"sincospi{f}(a, &x, &y), y", kind, one, others["cospi"])
    yield Call(f"frexp{f}(a, &whole)", kind, one, lambda a: math.frexp(a)[0])
    yield Call(
        f"frexp{f}(a, &whole), whole", S32, one, lambda a: math.frexp(a)[1] if isfinite(a) else None
    )
    yield Call(f"modf{f}(a, &x)", kind, one, lambda a: math.modf(a)[0])
    yield Call(f"modf{f}(a, &x), x", kind, one, lambda a: math.modf(a)[1])
    yield Call(f"remquo{f}(a, b, &whole)", kind, two, of_c("remainder"))

    def low_bits(a, b):
        return abs(round(Fraction(a) / Fraction(b))) % 8 if isfinite(a + b) and b else None

    yield Call(f"remquo{f}(a, b, &whole), abs(whole) % 8", S32, two, low_bits)

    def exponent(a):
        return 2**31 - 1 if math.isinf(a) else math.frexp(a)[1] - 1 if abs(a) > 0 else -(2**31)

    yield Call(f"ilogb{f}", S32, one, exponent)
    for name in ("lrint", "llrint", "lround", "llround"):
        whole = of_c(name.lstrip("l"))
        yield Call(name + f, S64, one, lambda a, f=whole: int(f(a)) if abs(a) < 2**62 else None)
    for test in (math.isnan, math.isinf, math.isfinite):
        yield Call(f"(bool){test.__name__}(a)", BOOL, one, test)
    yield Call("(bool)signbit(a)", BOOL, one, lambda a: exact.is_negative(a) if a == a else None)
    yield Call(f'nan{f}("")', kind, one, lambda a: nan)


def overloads_and_fast_functions():
    for name in ("sqrt", "exp", "sin", "floor", "round", "fabs"):
        yield Call(name, F32, [F32], close(F32, of_c(name)))
    yield Call("abs", F32, [F32], abs)
    yield Call("pow(a, 3)", F64, [F64], close(F64, lambda a: a * a * a))
    fast = {"sin": sin, "cos": cos, "exp": exp, "exp10": lambda a: 10**a}
    for name, function in (fast | {n: of_c(n) for n in ("tan", "log", "log2", "log10")}).items():
        yield Call(f"__{name}f", F32, [F32], close(F32, function, 1.3, floor=1, least=0.01))
    yield Call(
        "__powf(fabsf(a), b)", F32, [F32] * 2, close(F32, lambda a, b: abs(a) ** b, 2, least=0.1)
    )
    for name in ("__fdividef", "fdividef"):
        yield Call(name, F32, [F32] * 2, close(F32, exact.divide, 1e9, least=1e-9))
    yield Call("__frsqrt_rn", F32, [F32], lambda a: F32.format.round(a**-0.5) if a > 0 else None)


@pytest.fixture(scope="module")
def calls():
    halves = (0.5, 1.5, 2.5, 100)
    single, double = Float("f32", exact.F32, halves), Float("f64", exact.F64, halves)
    return [*calls_for(single, "f"), *calls_for(double, ""), *overloads_and_fast_functions()]


@pytest.mark.parametrize("compiler", COMPILERS, ids=str)
def test_maths(simulator, compiler, calls):
    faults = faults_of(simulator, compiler, calls)
    assert not faults, faults
