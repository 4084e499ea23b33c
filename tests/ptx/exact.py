"""IEEE 754 arithmetic from exact fractions.

A Python float holds any value of any format here exactly. Its own arithmetic is used only where
nothing is rounded: for zeros, infinities and NaN.
"""

import math
from fractions import Fraction
from functools import lru_cache
from math import copysign, inf, isfinite, isinf, isnan, nan

ROUNDINGS = ("rn", "rz", "rm", "rp")


def is_negative(x):
    return copysign(1, x) < 0


def round_ratio(top, bottom, rounding):
    """The integer that top / bottom rounds to. `bottom` is positive."""
    below, rest = divmod(top, bottom)
    if rest == 0:
        return below
    if 2 * rest == bottom and rounding in ("rn", "rna"):
        return below + (below % 2 if rounding == "rn" else top > 0)
    goes_up = {"rz": top < 0, "rm": False, "rp": True}.get(rounding, 2 * rest > bottom)
    return below + goes_up


class Format:
    def __init__(self, exponent_bits, fraction_bits):
        self.bits = 1 + exponent_bits + fraction_bits
        self.fraction_bits = fraction_bits
        self.bias = 2 ** (exponent_bits - 1) - 1
        self.sign = 1 << (self.bits - 1)
        self.infinity = (2**exponent_bits - 1) << fraction_bits
        self.least_normal = math.ldexp(1, 1 - self.bias)
        self.largest = self.decode(self.infinity - 1)

    def decode(self, bits):
        size = bits & (self.sign - 1)
        exponent, fraction = divmod(size, 1 << self.fraction_bits)
        if size >= self.infinity:
            value = nan if fraction else inf
        else:
            digits = fraction + (1 << self.fraction_bits if exponent else 0)
            value = math.ldexp(digits, max(exponent, 1) - self.bias - self.fraction_bits)
        return copysign(value, -1 if bits & self.sign else 1)

    def encode(self, x):
        """The bits of the nearest value to a finite x."""
        size = abs(self.round(x))
        exponent = math.frexp(max(size, self.least_normal))[1] - 1
        bits = self.infinity
        if isfinite(size):
            digits = int(math.ldexp(size, self.fraction_bits - exponent))
            bits = ((exponent + self.bias - 1) << self.fraction_bits) + digits
        return bits | self.sign * is_negative(x)

    def spacing(self, x):
        """One unit in the last place."""
        exponent = math.frexp(max(abs(x), self.least_normal))[1] - 1
        return math.ldexp(1, exponent - self.fraction_bits)

    def flush(self, x):
        return copysign(0, x) if abs(x) < self.least_normal else x

    def round(self, x, rounding="rn"):
        """x is an int, a Fraction or a float."""
        if x == 0 or isinstance(x, float) and not isfinite(x):
            return float(x)
        top, bottom = x.as_integer_ratio()
        exponent = abs(top).bit_length() - bottom.bit_length()
        if abs(top) << max(-exponent, 0) < bottom << max(exponent, 0):
            exponent -= 1
        unit = max(exponent, 1 - self.bias) - self.fraction_bits
        units = abs(round_ratio(top << max(-unit, 0), bottom << max(unit, 0), rounding))
        if units.bit_length() + unit <= self.bias + 1:
            size = math.ldexp(units, unit)
        else:
            size = self.largest if rounding in ("rz", "rm" if top > 0 else "rp") else inf
        return size if top > 0 else -size


F16, BF16, TF32, F32, F64 = (
    Format(5, 10),
    Format(8, 7),
    Format(8, 10),
    Format(8, 23),
    Format(11, 52),
)

# Each of these gives its result unrounded: a Fraction, or a float if it is 0, infinite or NaN.

fraction = lru_cache(maxsize=None)(Fraction)


def multiply(a, b):
    return fraction(a) * fraction(b) if a and b and isfinite(a) and isfinite(b) else a * b


def add(a, b, rounding):
    unbounded = [x for x in (a, b) if isinstance(x, float) and not isfinite(x)]
    if unbounded:
        return sum(unbounded)
    if a == b == 0 and is_negative(a) == is_negative(b):
        return a
    return Fraction(a) + fraction(b) or (-0.0 if rounding == "rm" else 0.0)


def divide(a, b):
    if b == 0:
        return a * copysign(inf, b)
    return fraction(a) / fraction(b) if a and isfinite(a) and isfinite(b) else a / b


def square_root(a):
    """An irrational root is given as a fraction that rounds in the same way."""
    if isnan(a) or a < 0:
        return nan
    if a == 0 or isinf(a):
        return a
    scaled = int(fraction(a) * 4**640)
    below = math.isqrt(scaled)
    return Fraction(2 * below + (below * below != scaled), 2**641)


def saturate(x):
    return min(x, 1.0) if x > 0 else 0.0
