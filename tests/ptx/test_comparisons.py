"""setp, set, selp and slct."""

import operator
from functools import partial
from itertools import product
from math import isnan

import pytest

from .forms import Form, check_forms
from .operands import (
    BF16,
    BF16X2,
    BITS,
    F16,
    F16X2,
    F32,
    F64,
    PRED,
    S16,
    S32,
    S64,
    SIGNED,
    U16,
    U32,
    UNSIGNED,
    Float,
    Pair,
    pairwise,
)

ORDERS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
UNSIGNED_ORDERS = {"lo": ORDERS["lt"], "ls": ORDERS["le"], "hi": ORDERS["gt"], "hs": ORDERS["ge"]}
BOOLEANS = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}


def compare_floats(order, if_unordered, a, b):
    return if_unordered if isnan(a) or isnan(b) else order(a, b)


FLOAT_ORDERS = {
    **{name: partial(compare_floats, order, False) for name, order in ORDERS.items()},
    **{f"{name}u": partial(compare_floats, order, True) for name, order in ORDERS.items()},
    "num": partial(compare_floats, lambda a, b: True, False),
    "nan": partial(compare_floats, lambda a, b: False, True),
}


def orders_of(kind):
    if kind in BITS:
        return {name: ORDERS[name] for name in ("eq", "ne")}
    if kind in UNSIGNED:
        return {**ORDERS, **UNSIGNED_ORDERS}
    return ORDERS if kind in SIGNED else FLOAT_ORDERS


def predicates():
    for kind in [*BITS, *UNSIGNED, *SIGNED, F16, BF16, F32, F64]:
        for name, order in orders_of(kind).items():
            yield Form(f"setp.{name}.{kind.name}", PRED, [kind] * 2, order)
    for kind, (name, order) in product([F16X2, BF16X2], FLOAT_ORDERS.items()):
        yield Form(f"setp.{name}.{kind.name}", [PRED] * 2, [kind] * 2, pairwise(order), 100)
    for kind in (F16, F32):
        answer = partial(lambda flush, a, b: flush(a) < flush(b), kind.format.flush)
        yield Form(f"setp.lt.ftz.{kind.name}", PRED, [kind] * 2, answer)


def combined_with(boolean, sign):
    def join(outcome, c):
        return BOOLEANS[boolean](outcome, bool(c) != (sign == "!"))

    def both(a, b, c):
        return [join(a < b, c), join(not a < b, c)]

    def halves(a, b, c):
        return [join(x < y, c) for x, y in zip(a, b)]

    for kind in (S16, U32, S64, F32, F64, F16X2):
        code = f"setp.lt.{boolean}.{kind.name} d|q, a, b, {sign}c"
        yield Form(code, [PRED] * 2, [kind, kind, PRED], halves if kind is F16X2 else both, 100)
    three = [S32, S32, PRED]
    yield Form(f"setp.lt.{boolean}.s32 d, a, b, {sign}c", PRED, three, lambda *x: both(*x)[0], 100)
    yield Form(f"set.lt.{boolean}.u32.s32 d, a, b, {sign}c", U32, three, lambda *x: -both(*x)[0])


def combined_predicates():
    for boolean, sign in product(BOOLEANS, ["", "!"]):
        yield from combined_with(boolean, sign)
    yield Form("setp.lt.s32", [PRED] * 2, [S32] * 2, lambda a, b: [a < b, a >= b])
    yield Form("setp.lt.f32 _|d, a, b", PRED, [F32] * 2, lambda a, b: not a < b)


def truth(result, order, a, b):
    return float(order(a, b)) if isinstance(result, Float) else -order(a, b)


def truth_values():
    pairs = [*product([U32, S32, F32, F16, BF16], [U16, S32, S64, F32, F64])]
    pairs += [*product([U16, S32], [F16, BF16]), (F16, F16)]
    for result, kind in pairs:
        for name in ("le", "neu") if isinstance(kind, Float) else ("le", "ne"):
            answer = partial(truth, result, orders_of(kind)[name])
            yield Form(f"set.{name}.{result.name}.{kind.name}", result, [kind] * 2, answer, 100)
    for kind, (name, order) in product([F16X2, BF16X2], FLOAT_ORDERS.items()):
        for result_name, result in [(kind.name, kind), ("u32", Pair(U16))]:
            answer = pairwise(partial(truth, result.half, order))
            yield Form(f"set.{name}.{result_name}.{kind.name}", result, [kind] * 2, answer, 100)


def selections():
    def by_sign(a, b, c):
        return a if c >= 0 else b

    for kind in [*BITS, *UNSIGNED, *SIGNED, F32, F64]:
        two = [kind, kind]
        yield Form(f"selp.{kind.name}", kind, [*two, PRED], lambda a, b, c: a if c else b, 100)
        yield Form(f"slct.{kind.name}.s32", kind, [*two, S32], by_sign, 100)
        yield Form(f"slct.{kind.name}.f32", kind, [*two, F32], by_sign, 100)
    sources = [U32, U32, F32]
    yield Form("slct.ftz.u32.f32", U32, sources, lambda a, b, c: by_sign(a, b, F32.format.flush(c)))


FORMS = [predicates, combined_predicates, truth_values, selections]


@pytest.mark.parametrize("family", FORMS)
def test_forms(simulator, family):
    check_forms(simulator, list(family()))
