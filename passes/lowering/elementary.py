"""The elementwise ops that the vector unit lacks, written in those that it has."""

import math
from collections.abc import Callable, Sequence

from xdsl.dialects import arith
from xdsl.ir import Block
from xdsl.rewriter import Rewriter

from ...dialects.machine import F32
from ..support.builder import before
from ..support.elementwise import Float, converted, type_of

_TANH_SERIES = (1, -1 / 3, 2 / 15, -17 / 315)
_ERF_SERIES = tuple(2 / math.sqrt(math.pi) * term for term in (1, -1 / 3, 1 / 10, -1 / 42))
# Abramowitz and Stegun, Handbook of Mathematical Functions, 7.1.26: the error is at most 1.5e-7.
_ERF_SCALE, _ERF_TAIL = 0.3275911, (0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429)


def _if_greater(left: Float | float, right: Float | float, if_true: Float, if_false: Float) -> Float:
    return Float(
        arith.SelectOp(
            arith.CmpfOp(Float.value_of(left), Float.value_of(right), "ogt"), if_true.value, if_false.value
        ).result
    )


def _polynomial(x: Float, coefficients: Sequence[float]) -> Float:
    value = x * coefficients[-1] + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        value = x * value + coefficient if coefficient else x * value
    return value


def _tanh(x: Float) -> Float:
    """Near zero it follows its series, since the closed form cancels there. So does erf."""
    far = -2.0 / ((x * 2.0).apply("ExpOp") + 1.0) + 1.0
    square = x * x
    return _if_greater(0.15**2, square, x * _polynomial(square, _TANH_SERIES), far)


def _erf(x: Float) -> Float:
    t = 1.0 / (x.apply("AbsFOp") * _ERF_SCALE + 1.0)
    square = x * x
    negative = _polynomial(t, _ERF_TAIL) * (-square).apply("ExpOp") + -1.0
    far = _if_greater(x, 0.0, -negative, negative)
    return _if_greater(0.25**2, square, x * _polynomial(square, _ERF_SERIES), far)


_EXPANSIONS: dict[str, Callable[[Float], Float]] = {
    "arith.negf": Float.__neg__,
    "math.tanh": _tanh,
    "math.erf": _erf,
    "math.rsqrt": lambda x: 1.0 / x.apply("SqrtOp"),
}
EXPANDED = tuple(_EXPANSIONS)


def expand_to_primitives(body: Block) -> None:
    """Each is computed in f32, and rounded once to its own type."""
    for op in list(body.ops):
        if expansion := _EXPANSIONS.get(op.name):
            with before(op):
                result = converted(expansion(Float(converted(op.operands[0], F32))).value, type_of(op.results[0]))
            Rewriter.replace_op(op, (), [result])
