"""The frameworks' elementwise operations, in terms of epilogue steps.

Each gives its result before rounding, and `convert` then takes it to the op's type. A truth value is 0 or 1, in f32.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from ...dialects.errors import UnsupportedError
from ...dialects.machine import F16, F32, I8, I32, DType
from .graph import F64, Constant, Map, Node, cast, constant, holds, is_exact, narrowed, scalar_of, step

Operand = Node | float
Binary = Callable[[Node, Node], Node]

_WHOLE_FROM = 2.0**23
"""Every f32 of this size is a whole number, and every smaller whole number is an f32."""
_MAX_EXPONENT = 1024


def _compute(op: str, *operands: Operand) -> Node:
    dtype = next(operand.dtype for operand in operands if isinstance(operand, Node))
    if not dtype.is_float and op not in ("add", "sub", "mul"):
        raise UnsupportedError(f"the vector unit has no {op} of integers")
    return step(op, dtype.accumulator if dtype.bits < 32 else dtype, *operands)


add, mul, div = (partial(_compute, op) for op in ("add", "mul", "div"))
exp, log, sqrt, tanh, erf = (partial(_compute, op) for op in ("exp", "log", "sqrt", "tanh", "erf"))


def sub(x: Operand, y: Operand) -> Node:
    """The chip subtracts a constant by adding its negative, and i32's lowest value is its own."""
    is_lowest = isinstance(y, Node) and y.dtype == I32 and scalar_of(y) == I32.integers[0]
    return _compute("add" if is_lowest else "sub", x, y)


def maximum(x: Node, y: Operand) -> Node:
    return step("max", x.dtype, x, y)


def minimum(x: Node, y: Operand) -> Node:
    return step("min", x.dtype, x, y)


def negate(x: Node) -> Node:
    return step("neg", x.dtype, x) if x.dtype.is_float else sub(0, x)


def absolute(x: Node) -> Node:
    return step("abs", x.dtype, x) if x.dtype.is_float else maximum(negate(x), x)


def _test(op: str, x: Operand, y: Operand) -> Node:
    if isinstance(x, Node) and isinstance(y, Node) and _is_large_integer(x) and _is_large_integer(y):
        # A comparison is in f32, which cannot tell large neighbours apart. Their difference is exact.
        larger = maximum(x, y)
        if op == "if_gt":
            return invert(equal(sub(larger, y), 0))
        return equal(sub(larger if op == "if_ge" else y, x), 0)
    return step(op, F32, x, y, 1, 0)


def _is_large_integer(node: Node) -> bool:
    value = scalar_of(node)
    return node.dtype == I32 and (value is None or abs(value) > _WHOLE_FROM)


greater, at_least, equal = (partial(_test, op) for op in ("if_gt", "if_ge", "if_eq"))


def invert(condition: Node) -> Node:
    return select(condition, constant(0, F32), constant(1, F32))


def _is_number(x: Node, y: Node) -> Node:
    return minimum(equal(x, x), equal(y, y))


_ORDERED: dict[str, Binary] = {
    "gt": greater,
    "ge": at_least,
    "lt": lambda x, y: greater(y, x),
    "le": lambda x, y: at_least(y, x),
    "eq": equal,
    "ne": lambda x, y: maximum(greater(x, y), greater(y, x)),
    "rd": _is_number,
}
_OPPOSITE = {"gt": "le", "ge": "lt", "lt": "ge", "le": "gt", "eq": "ne", "ne": "eq", "no": "rd"}


def _in_f32(bound: Node, predicate: str) -> Node | None:
    """PyTorch compares with a number in f64. The f32 next to it, on the right side, gives the same answers."""
    if holds(F32, narrowed(bound)):
        return cast(bound, F32)
    if (value := scalar_of(bound)) is None or predicate[1:] not in ("gt", "ge", "lt", "le"):
        return None
    nearest, is_upwards = constant(value, F32).array, predicate[1:] in ("ge", "lt")
    if (float(nearest) > value) != is_upwards:
        nearest = np.nextafter(nearest, np.float32(math.inf if is_upwards else -math.inf))
    return constant(nearest, F32, bound.shape)


def compare(predicate: str, x: Node, y: Node) -> Node:
    """By a predicate of `arith.cmpf`: one with `o` is false if either side is NaN, and one with `u` is true."""
    if x.dtype == F64 and holds(F32, narrowed(x)) and (bound := _in_f32(y, predicate)):
        x, y = cast(x, F32), bound
    if predicate[0] == "o" and predicate[1:] in _ORDERED:
        return _ORDERED[predicate[1:]](x, y)
    if predicate[0] == "u" and predicate[1:] in _OPPOSITE:
        return invert(_ORDERED[_OPPOSITE[predicate[1:]]](x, y))
    raise UnsupportedError(f"cubeline cannot compile the comparison {predicate}")


def select(condition: Node, p: Node, q: Node) -> Node:
    if not p.dtype.is_float:
        chosen = cast(condition, p.dtype if p.dtype.bits > 32 else I32)
        return cast(add(mul(chosen, p), mul(sub(1, chosen), q)), p.dtype)
    match condition:
        case Map(args=(x, y, yes, no)) if {scalar_of(yes), scalar_of(no)} == {0, 1}:
            p, q = (p, q) if scalar_of(yes) else (q, p)
            # PyTorch writes ReLU and clamp so. A NaN fails the test and is chosen, as max and min pass it on.
            if condition.op != "if_eq" and (bound := scalar_of(p)) is not None:
                if q is y and scalar_of(x) == bound:
                    return maximum(q, p)
                if q is x and scalar_of(y) == bound:
                    return minimum(q, p)
            return step(condition.op, p.dtype, x, y, p, q)
        case _:
            return step("if_gt", p.dtype, condition, 0, p, q)


def _ignoring_nan(choose: Binary, x: Node, y: Node) -> Node:
    return select(equal(x, x), select(equal(y, y), choose(x, y), x), y)


def round_even(x: Node) -> Node:
    x = cast(x, F32)
    return select(greater(_WHOLE_FROM, absolute(x)), cast(cast(x, I32), F32), x)


def floor(x: Node) -> Node:
    nearest = round_even(x)
    return sub(nearest, greater(nearest, x))


def ceil(x: Node) -> Node:
    nearest = round_even(x)
    return add(nearest, greater(x, nearest))


def truncate(x: Node) -> Node:
    return select(at_least(x, 0), floor(x), ceil(x))


def _round_away(x: Node) -> Node:
    nearest = round_even(x)
    away = select(greater(x, 0), add(x, 0.5), sub(x, 0.5))
    return select(equal(absolute(sub(nearest, x)), 0.5), away, nearest)


def _wrap(x: Node, dtype: DType) -> Node:
    """The low bits of an integer. The first round makes it small enough for the second to be exact in f32."""
    period = 2**dtype.bits
    for offset in (0, 0.5):
        x = sub(x, mul(cast(mul(add(cast(x, F32), offset), 1 / period), I32), period))
    return cast(x, dtype)


def convert(x: Node, dtype: DType) -> Node:
    """As IR converts, where the chip does otherwise: a float to an integer towards zero, and integers wrap."""
    x = narrowed(x)
    if dtype.is_float or is_exact(x.dtype, dtype):
        return cast(x, dtype)
    if isinstance(x, Constant):
        if x.dtype.is_float:
            return cast(constant(np.trunc(x.array), x.dtype, x.shape), dtype)
        return constant(x.array, dtype, x.shape)
    return cast(truncate(x), dtype) if x.dtype.is_float else _wrap(x, dtype)


def power(x: Node, y: Node) -> Node:
    exponent, base = scalar_of(y), scalar_of(x)
    if isinstance(x, Constant) and isinstance(y, Constant) and x.dtype.is_float:
        return step("pow", x.dtype, x, y)
    if exponent is not None and exponent.is_integer() and abs(exponent) <= _MAX_EXPONENT:
        return _whole_power(x, int(exponent))
    if not x.dtype.is_float:
        raise UnsupportedError(f"a power of integers needs a constant exponent of at most {_MAX_EXPONENT}")
    if exponent is not None and math.isfinite(exponent) and not exponent.is_integer():
        x = select(equal(x, -math.inf), constant(math.inf, F32), cast(x, F32))  # Alone of all below zero, it is no NaN.
        return sqrt(x) if exponent == 0.5 else exp(mul(log(x), exponent))
    if base is not None and 0 < base < math.inf and base != 1:
        return exp(mul(cast(y, F32), math.log(base)))
    raise UnsupportedError(f"a power needs a constant exponent within ±{_MAX_EXPONENT}, or a constant positive base")


def _whole_power(x: Node, exponent: int) -> Node:
    if exponent < 0:
        return div(1, _whole_power(x, -exponent))
    if exponent < 2:
        return x if exponent else constant(1, x.dtype, x.shape)
    half = _whole_power(x, exponent // 2)
    return mul(mul(half, half), x) if exponent % 2 else mul(half, half)


def _fused_multiply_add(x: Node, y: Node, z: Node) -> Node:
    """The vector unit rounds a product, so this is one rounding only where f32 holds the product exactly."""
    if not (holds(F16, narrowed(x)) and holds(F16, narrowed(y))):
        raise UnsupportedError(f"the chip cannot multiply and add {x.dtype} with one rounding; write mulf and addf")
    product = mul(x, y)
    total = add(product, z)
    if z.dtype.bits >= 32:
        return total
    # The sum is rounded again, to z's type. If the first rounding made a tie for that one, step back off the tie.
    z_part = sub(total, product)
    lost = add(sub(product, sub(total, z_part)), sub(z, z_part))  # Knuth's TwoSum
    spread = mul(total, 2**12 + 1)
    could_tie = equal(sub(spread, sub(spread, total)), total)  # It has at most 12 bits, by Veltkamp's split.
    return select(could_tie, add(total, mul(_sign(lost), mul(absolute(total), 2**-20))), total)


def _log1p(x: Node) -> Node:
    """Near zero, the quotient undoes the rounding of 1 + x."""
    total = add(x, 1)
    logarithm = log(total)
    corrected = select(equal(total, 1), cast(x, total.dtype), mul(logarithm, div(x, sub(total, 1))))
    return select(greater(x, 1), logarithm, corrected)


def _unsigned(x: Node) -> Node:
    """The bits of an i8, read without a sign."""
    if x.dtype != I8:
        raise UnsupportedError(f"cubeline reads only i8 as unsigned, not {x.dtype}")
    return add(x, mul(cast(greater(0, x), I32), 2**I8.bits))


def _of_constant(op: str, x: Node) -> Node:
    """Enough for a table of rotary embeddings."""
    if not isinstance(source := narrowed(x), Constant) or not source.dtype.is_float:
        raise UnsupportedError(f"cubeline computes {op} only of constants; pass its values as an argument")
    return _compute(op, x)


def _sign(x: Node) -> Node:
    return select(greater(x, 0), constant(1, x.dtype), select(greater(0, x), constant(-1, x.dtype), x))


_UNARY: dict[str, Callable[[Node], Node]] = {
    "convert copy extf truncf extsi trunci sitofp fptosi index_cast": lambda x: x,
    "extui uitofp": _unsigned,
    "negf negate": negate,
    "abs absf absi": absolute,
    "sign": _sign,
    "square": lambda x: mul(x, x),
    "reciprocal": lambda x: div(1, x),
    "sqrt": sqrt,
    "rsqrt": lambda x: div(1, sqrt(x)),
    "exp exponential": exp,
    "exp2": lambda x: exp(mul(x, math.log(2))),
    "expm1 exponential_minus_one": lambda x: mul(tanh(mul(x, 0.5)), add(exp(x), 1)),
    "log": log,
    "log2": lambda x: div(log(x), math.log(2)),
    "log10": lambda x: div(log(x), math.log(10)),
    "log1p log_plus_one": _log1p,
    "tanh": tanh,
    "sin sine": partial(_of_constant, "sin"),
    "cos cosine": partial(_of_constant, "cos"),
    "logistic": lambda x: div(1, add(exp(negate(x)), 1)),
    "erf": erf,
    "erfc": lambda x: sub(1, erf(x)),
    "roundeven round_nearest_even": round_even,
    "round round_nearest_afz": _round_away,
    "trunc": truncate,
    "floor": floor,
    "ceil": ceil,
}
_BINARY: dict[str, Binary] = {
    "add addf addi": add,
    "sub subf subi subtract": sub,
    "mul mulf muli multiply": mul,
    "div divf divide": div,
    "max maximum maximumf maxsi max_signed": maximum,
    "min minimum minimumf minsi min_signed": minimum,
    "maxnumf": partial(_ignoring_nan, maximum),
    "minnumf": partial(_ignoring_nan, minimum),
    "powf fpowi power": power,
}
_TERNARY: dict[str, Callable[[Node, Node, Node], Node]] = {
    "select": select,
    "clamp": lambda low, x, high: minimum(maximum(x, low), high),
    "fma": _fused_multiply_add,
}


def by_name(*tables: Mapping[str, Callable[..., Node]]) -> dict[str, Callable[..., Node]]:
    return {name: operation for table in tables for names, operation in table.items() for name in names.split()}


OPERATIONS = by_name(_UNARY, _BINARY, _TERNARY)
"""By the op's name without its dialect: arith, math, linalg, stablehlo and chlo agree wherever they share one."""
