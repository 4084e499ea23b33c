"""The kinds of operand: which values are worth trying, and what counts as the right result."""

import math
from typing import NamedTuple

from . import exact


class Near(NamedTuple):
    """An answer that may be off by this much. Near(0, 0) is a zero of either sign."""

    value: float
    error: float


class Integer:
    """`register` is the width of the register that holds it, if that is wider."""

    def __init__(self, name, register=None, edges=None):
        self.name, self.bits, self.is_signed = name, int(name[1:]), name[0] == "s"
        self.register = register or max(self.bits, 16)
        self.least = -(2 ** (self.bits - 1)) if self.is_signed else 0
        self.most = self.least + 2**self.bits - 1
        self.is_listed = edges is not None
        if edges is None:
            powers = [2 ** (width - 1) for width in (8, 24, self.bits // 2 + 1, self.bits)]
            edges = [0, 1, 2, 7, -1, -2] + [p + step for p in powers for step in (-1, 0, 1)]
        self.edges = sorted({value % 2**self.register for value in edges})

    def random(self, source):
        if self.is_listed:
            return source.choice(self.edges)
        size = source.getrandbits(source.choice([self.register, source.randint(1, self.register)]))
        return source.choice([size, -size]) % 2**self.register

    def decode(self, bits):
        return (bits - self.least) % 2**self.bits + self.least

    def clamp(self, value):
        return max(self.least, min(value, self.most))

    def immediate(self, bits):
        value = self.decode(bits)
        if self.is_listed and value > 255:
            return None  # too large for a place
        return str(value) if value < 1000 else hex(value)

    def agrees(self, bits, answer):
        return answer is None or bits == self.decode(answer) % 2**self.register


class Predicate(Integer):
    def __init__(self):
        super().__init__("u1", register=1, edges=[0, 1])

    def immediate(self, bits):
        return None


class Float:
    def __init__(self, name, form, values=(), spread=None):
        """Random values lie within a factor of 2^spread of 1, if that is given."""
        self.name, self.format, self.register, self.spread = name, form, form.bits, spread
        self.decode = form.decode
        one, least_normal = form.encode(1), 1 << form.fraction_bits
        half_unit = form.encode(form.spacing(1) / 2)
        sizes = [0, 1, least_normal - 1, least_normal, one, one + 1, form.infinity - 1]
        sizes += [form.infinity, *map(form.encode, values)]
        others = [one - 1, half_unit, form.encode(0.5), form.encode(-3), form.sign - 1]
        self.edges = sorted({*sizes, *(size | form.sign for size in sizes), *others})
        self.edges.append(form.sign | form.infinity + 1)  # a signalling NaN

    def random(self, source):
        if not self.spread and source.random() < 0.3:
            return source.getrandbits(self.register)
        spread = self.spread or 3
        size = math.ldexp(source.uniform(1, 2), source.randint(-spread, spread))
        return self.format.encode(source.choice([size, -size]))

    def immediate(self, bits):
        return {"f32": f"0f{bits:08X}", "f64": f"0d{bits:016X}"}.get(self.name)

    def agrees(self, bits, answer):
        got = self.decode(bits)
        if isinstance(answer, Near):
            return abs(got - answer.value) <= answer.error
        if answer is None or math.isnan(answer):
            return answer is None or math.isnan(got)
        return got == answer and exact.is_negative(got) == exact.is_negative(answer)


class Pair:
    """Two 16-bit values in one register, the low half first."""

    register = 32

    def __init__(self, half):
        self.half, self.name = half, half.name + "x2"
        self.edges = [low | high << 16 for low, high in zip(half.edges, reversed(half.edges))]

    def random(self, source):
        return self.half.random(source) | self.half.random(source) << 16

    def decode(self, bits):
        return [self.half.decode(bits & 0xFFFF), self.half.decode(bits >> 16)]

    def immediate(self, bits):
        return None

    def agrees(self, bits, answer):
        return all(map(self.half.agrees, (bits & 0xFFFF, bits >> 16), answer))


def pairwise(answer):
    """Applies it to the low halves of pairs, and to their high halves."""
    return lambda *pairs: [answer(*halves) for halves in zip(*pairs)]


B16, B32, B64 = BITS = [Integer(f"b{bits}") for bits in (16, 32, 64)]
U16, U32, U64 = UNSIGNED = [Integer(f"u{bits}") for bits in (16, 32, 64)]
S16, S32, S64 = SIGNED = [Integer(f"s{bits}") for bits in (16, 32, 64)]
PRED = Predicate()
# A shift, a place or a length.
PLACE = Integer("u32", edges=[0, 1, 5, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 257, 2**31, -1])

F16, BF16 = Float("f16", exact.F16), Float("bf16", exact.BF16)
F32, F64 = Float("f32", exact.F32), Float("f64", exact.F64)
F16X2, BF16X2 = Pair(F16), Pair(BF16)
