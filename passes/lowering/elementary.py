"""The elementwise ops that the vector unit lacks, written in those that it has."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module

from xdsl.dialects import arith
from xdsl.ir import Block, SSAValue
from xdsl.rewriter import Rewriter

from ...dialects.machine import F32
from ..support.builder import before
from ..support.elementwise import constant, converted, type_of

_TANH_SERIES = (1, -1 / 3, 2 / 15, -17 / 315)
_ERF_SERIES = tuple(2 / math.sqrt(math.pi) * term for term in (1, -1 / 3, 1 / 10, -1 / 42))
# Abramowitz and Stegun, Handbook of Mathematical Functions, 7.1.26: the error is at most 1.5e-7.
_ERF_SCALE, _ERF_TAIL = 0.3275911, (0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429)


@dataclass(frozen=True)
class _Float:
    """An f32 element under construction."""

    value: SSAValue

    def __add__(self, other: "_Float | float") -> "_Float":
        return _Float(arith.AddfOp(self.value, _value(other)).result)

    def __mul__(self, other: "_Float | float") -> "_Float":
        return _Float(arith.MulfOp(self.value, _value(other)).result)

    def __rtruediv__(self, other: float) -> "_Float":
        return _Float(arith.DivfOp(_value(other), self.value).result)

    def __neg__(self) -> "_Float":
        return self * -1.0

    def apply(self, op: str) -> "_Float":
        return _Float(getattr(import_module("xdsl.dialects.math"), op)(self.value).result)


def _value(number: _Float | float) -> SSAValue:
    return number.value if isinstance(number, _Float) else constant(number, F32)


def _if_greater(left: _Float | float, right: _Float | float, if_true: _Float, if_false: _Float) -> _Float:
    return _Float(
        arith.SelectOp(arith.CmpfOp(_value(left), _value(right), "ogt"), if_true.value, if_false.value).result
    )


def _polynomial(x: _Float, coefficients: Sequence[float]) -> _Float:
    value = x * coefficients[-1] + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        value = x * value + coefficient if coefficient else x * value
    return value


def _tanh(x: _Float) -> _Float:
    """Near zero it follows its series, since the closed form cancels there. So does erf."""
    far = -2.0 / ((x * 2.0).apply("ExpOp") + 1.0) + 1.0
    square = x * x
    return _if_greater(0.15**2, square, x * _polynomial(square, _TANH_SERIES), far)


def _erf(x: _Float) -> _Float:
    t = 1.0 / (x.apply("AbsFOp") * _ERF_SCALE + 1.0)
    square = x * x
    negative = _polynomial(t, _ERF_TAIL) * (-square).apply("ExpOp") + -1.0
    far = _if_greater(x, 0.0, -negative, negative)
    return _if_greater(0.25**2, square, x * _polynomial(square, _ERF_SERIES), far)


_EXPANSIONS: dict[str, Callable[[_Float], _Float]] = {
    "arith.negf": _Float.__neg__,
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
                result = converted(expansion(_Float(converted(op.operands[0], F32))).value, type_of(op.results[0]))
            Rewriter.replace_op(op, (), [result])
