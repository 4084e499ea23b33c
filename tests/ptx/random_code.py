"""Writes random functions that are both C and CUDA C++, and have no undefined behaviour.

Integers are added, multiplied and shifted left as unsigned ones. Expressions have no side effects,
so their order does not matter. Every loop and recursion has a small bound.
"""

import random

PRELUDE = """
typedef signed char s8; typedef short s16; typedef int s32; typedef long long s64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;
typedef unsigned long long u64; typedef float f32; typedef double f64;
typedef struct { s8 tiny; f64 real; u16 small[3]; s32 whole; f32 single; } record;

#ifdef ON_HOST
#include <math.h>
#define DEVICE static
#define CONSTANT static
#define APART
#define KEEP_UNFUSED(kind, x)
#else
#define DEVICE __device__
#define CONSTANT __constant__
#define APART __noinline__
#define KEEP_UNFUSED(kind, x) asm("" : kind(x))
#endif

CONSTANT s16 table[8] = {3, -1, 4, -1000, 5, 9, -26, 32767};

DEVICE f32 product_f32(f32 a, f32 b) { f32 x = a * b; KEEP_UNFUSED("+f", x); return x; }
DEVICE f64 product_f64(f64 a, f64 b) { f64 x = a * b; KEEP_UNFUSED("+d", x); return x; }
// These leave no NaN, and nothing too large for an int.
DEVICE f32 tame_f32(f32 x) { return fabsf(x) < 1e9f && fabsf(x) > 1e-9f ? x : 1.25f; }
DEVICE f64 tame_f64(f64 x) { return fabs(x) < 1e9 && fabs(x) > 1e-9 ? x : -2.75; }
DEVICE u64 bits_of(f64 x) { union { f64 real; u64 bits; } both; both.real = x; return both.bits; }
DEVICE u64 mix(u64 hash, u64 x) { return (hash ^ hash >> 29 ^ x) * 0x9e3779b97f4a7c15ull; }
"""
INTEGERS = ["s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64"]
REALS = ["f32", "f64"]
TYPES = INTEGERS + ["s32", "u32"] + REALS * 2

PRELUDE += "".join(
    f"DEVICE {kind} {name}_{kind}({kind} a, {kind} b)"
    f"{{ return b == 0 || b == ({kind})-1 ? a : a {sign} b; }}\n"
    for kind in INTEGERS
    for name, sign in [("quotient", "/"), ("remainder", "%")]
)


class Writer:
    """Writes `u64 entry_SEED(u32 thread)`, and the functions that it calls."""

    def __init__(self, seed):
        self.seed, self.source = seed, random.Random(seed)
        self.pick = self.source.choice
        self.functions, self.variables, self.names = [], {}, 0

    def fresh_name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def place(self):
        """Something that can be read and assigned, and its type."""
        index = f"(u32){self.pick([v for v, k in self.variables.items() if k in INTEGERS])}"
        members = [("r.tiny", "s8"), ("r.real", "f64"), ("r.whole", "s32"), ("r.single", "f32")]
        elements = [(f"r.small[{index} % 3]", "u16"), (f"list[{index} % 5]", self.element)]
        elements.append((f"grid[{index} & 1][{index} % 3]", "s32"))
        return self.pick([*self.variables.items(), *members, *elements])

    def converted(self, text, kind, to):
        if kind in REALS and to in INTEGERS:
            if to[0] == "u":
                return f"({to})(u{max(int(to[1:]), 32)})fabs((f64)tame_{kind}({text}))"
            return f"({to})(s{max(int(to[1:]), 32)})tame_{kind}({text})"
        return f"({to})({text})"

    def literal(self, kind):
        if kind in REALS:
            return f"({kind}){self.pick([0.5, 3.0, -0.1, self.source.uniform(-100, 100)])}"
        bits = self.source.getrandbits(self.pick([2, 4, 8, 16, 32, 64]))
        return f"({kind}){self.pick([bits, bits, 2 ** (bits % 64), -bits % 2**64])}ull"

    def value(self, kind, depth=2):
        roll = self.source.random()
        if depth == 0 or roll < 0.1:
            is_literal = self.source.random() < 0.2
            return self.literal(kind) if is_literal else self.converted(*self.place(), kind)
        if roll < 0.25:
            other = self.pick(TYPES)
            return self.converted(self.value(other, depth - 1), other, kind)
        a, b = self.value(kind, depth - 1), self.value(kind, depth - 1)
        if roll < 0.35:
            return f"({kind})({self.condition(depth - 1)} ? {a} : {b})"
        choices = self.reals(kind, a, b) if kind in REALS else self.integers(kind, a, b)
        return f"({kind})({self.pick(choices)})"

    def reals(self, kind, a, b):
        f = "f" if kind == "f32" else ""
        rounding = self.pick(["floor", "ceil", "trunc", "rint"])
        return [
            *[f"{a} + {b}", f"{a} - {b}", f"product_{kind}({a}, {b})"] * 2,
            *[f"{a} / tame_{kind}({b})", f"-{a}", f"sqrt{f}(fabs{f}({a}))", f"{rounding}{f}({a})"],
            f"fma{f}({a}, {b}, {self.value(kind, 0)})",
            f"{self.pick(['fmin', 'fmax'])}{f}(tame_{kind}({a}), tame_{kind}({b}))",
        ]

    def integers(self, kind, a, b):
        width = max(int(kind[1:]), 32)
        wide, turn = f"(u{width})", self.source.randrange(1, width)
        return [
            *(f"{wide}{a} {sign} {wide}{b}" for sign in "++-**&|^"),
            *(f"{name}_{kind}({a}, {b})" for name in ("quotient", "remainder")),
            *(f"{a} {sign} {self.pick([3, 7, 10, 16, 1000])}" for sign in "/%"),
            *[f"{wide}{a} << ({b} & {width - 1})", f"{a} >> ({b} & {width - 1})", f"{a} >> {turn}"],
            *[f"{wide}{a} << {turn} | {wide}{a} >> {width - turn}", f"{a} >> {turn} & 63"],
            *[f"~{a}", f"0 - {wide}{a}", f"{a} < {b} ? {a} : {b}", f"table[{a} & 7]"],
            *[f"(s64)(s32){a} * (s32){b} >> 32", f"(u64)(u32){a} * (u32){b}"],
        ]

    def condition(self, depth=1):
        roll, kind = self.source.random(), self.pick(TYPES)
        if depth and roll < 0.3:
            joint = self.pick(["&&", "||", "!="])
            return f"({self.condition(depth - 1)} {joint} !{self.condition(depth - 1)})"
        if roll < 0.6:
            return f"((u32)(hash >> {self.source.randrange(32, 60)}) % 3 == 0)"
        order = self.pick(["<", "<=", ">", ">=", "==", "!="])
        return f"({self.value(kind, depth)} {order} {self.value(kind, 0)})"

    def assignment(self):
        place, kind = self.place()
        if kind in REALS:
            return f"{place} = tame_{kind}({self.value(kind)}); hash = mix(hash, bits_of({place}));"
        # The value goes through a variable, as the assignment may change the place's index.
        return f"{{ {kind} x = {self.value(kind, 3)}; {place} = x; hash = mix(hash, x); }}"

    def call(self):
        name = self.pick(self.functions)
        if self.source.random() < 0.4:
            name = f"({self.condition(0)} ? {name} : {self.pick(self.functions)})"
        return f"r = {name}(r, &hash, {self.value('s8', 1)}, {self.value('u32', 0)} % 3);"

    def loop(self, depth):
        i, limit = self.fresh_name("i"), f"{self.value('u32', 1)} % 4"
        body = f"hash = mix(hash, {i}); {self.block(depth - 1, in_loop=True)}"
        return self.pick(
            [
                f"for (u32 {i} = {limit}; {i} < 4; {i}++) {{ {body} }}",
                f"{{ s32 {i} = 0; while ({i}++ < 3 && {self.condition()}) {{ {body} }} }}",
                f"{{ s16 {i} = {limit}; do {{ {body} }} while (--{i} > 0); }}",
            ]
        )

    def switch(self, depth, in_loop):
        labels = [f"case {n}" for n in self.source.sample(range(8), 5)] + ["default"]
        self.source.shuffle(labels)
        arms = (
            f"{label}: {self.statement(depth - 1 if i == 0 else 0, in_loop)}"
            + self.pick(["", " break;", " break;"])
            for i, label in enumerate(labels)
        )
        return f"switch ((hash >> 40) % 8) {{ {' '.join(arms)} }}"

    def statement(self, depth, in_loop):
        roll = self.source.random()
        if depth and roll < 0.25:
            blocks = [self.block(depth - 1, in_loop) for _ in range(self.pick([1, 2]))]
            return f"if {self.condition()} {{ {' } else { '.join(blocks)} }}"
        if depth and roll < 0.45:
            return self.loop(depth)
        if depth and roll < 0.55:
            return self.switch(depth, in_loop)
        if roll > 0.85 and (in_loop or depth < 2):
            jump = self.pick(["break", "continue"] * 2 * in_loop + ["goto finish"])
            return f"if {self.condition(0)} {jump};"
        return self.assignment()

    def block(self, depth, in_loop=False):
        return "\n".join(self.statement(depth, in_loop) for _ in range(self.pick([1, 2, 3])))

    def body(self, more):
        """Needs `hash` and `r`, and folds all that it works out into `hash`."""
        self.variables = {f"v{i}": self.pick(TYPES if i else INTEGERS) for i in range(6)}
        self.element = self.pick(TYPES)
        lines = [
            f"{kind} {name} = ({kind})((s32)(hash >> {5 * i}) >> {self.pick([0, 12, 24])});"
            for i, (name, kind) in enumerate(self.variables.items())
        ]
        lines.append(f"{self.element} list[5] = {{1, 2, 3}}; s32 grid[2][3] = {{{{7, r.whole}}}};")
        makers = [lambda: self.statement(2, False)] * 3 + more
        self.source.shuffle(makers)
        lines += [make() for make in makers]
        lines.append("finish: hash = mix(hash, bits_of(r.real + r.single) + r.tiny + r.whole);")
        lines.append("for (int i = 0; i < 5; i++)")
        lines.append(
            "hash = mix(hash, bits_of((f64)list[i]) + grid[i % 2][i % 3] + r.small[i % 3]);"
        )
        return "\n".join(lines)

    def function(self):
        name = self.fresh_name(f"function_{self.seed}_")
        more = [self.call] if self.functions else []
        if self.source.random() < 0.6:
            more.append(lambda: f"if (depth > 0) r = {name}(r, &hash, (s8)(tiny ^ 5), depth - 1);")
        text = f"""DEVICE {self.pick(["", "APART"])}
            record {name}(record r, u64 *caller_hash, s8 tiny, u32 depth) {{
            u64 hash = mix(*caller_hash, tiny); {self.body(more)}
            *caller_hash = hash; return r; }}\n"""
        self.functions.append(name)
        return text

    def text(self):
        functions = self.function() + self.function()
        return f"""{functions} DEVICE u64 entry_{self.seed}(u32 thread) {{
            u64 hash = mix(mix(1, thread), {self.seed});
            record r = {{(s8)thread, thread + 0.5, {{1, 2, (u16)hash}}, (s32)hash, -1.5f}};
            {self.body([self.call] * 2)} return hash; }}\n"""
