"""Run-time guards for an instruction's fields, made from the limits that its op states."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue

from ....dialects.support.instruction import Instruction
from ....dialects.support.limits import UNBOUNDED
from .expressions import Expr, bitwise, both, compare, expr


class Trust(Enum):
    """What is known of a kernel's fields, beyond the ranges of their expressions."""

    NONE = auto()
    NOT_TOO_SMALL = auto()
    """It is compiled, and runs within its bounds. Ranges seldom show that an edge tile's size is not negative."""
    CHECKED = auto()
    """It runs only as one launch, which the checks have passed."""


def guards_of(op: Instruction, values: Callable[[SSAValue], Expr], trust: Trust) -> Iterator[tuple[Expr, Expr]]:
    """For each field whose value may not fit: when its limit applies, and the call that traps outside it."""

    def symbol(value: SSAValue) -> _Symbol | int:
        return 0 if isinstance(value.type, MemRefType) else _Symbol(values(value))  # Addresses are not fields.

    for limit in op.limits(symbol):
        value, is_of_a_field = _plain(limit.value), not limit.because and limit.highest != UNBOUNDED
        least = value.low if trust is Trust.NONE else value.high
        if is_of_a_field and (least < limit.lowest or value.high > limit.highest):
            yield _plain(limit.when), Expr(f"fit(/* {limit.name} */ {{}}, {limit.lowest}, {limit.highest})", (value,))


def _plain(value: "_Symbol | int") -> Expr:
    return value.value if isinstance(value, _Symbol) else expr(value)


def _lifted(function: Callable[[Expr, Expr], Expr]) -> "Callable[[_Symbol, _Symbol | int], _Symbol]":
    return lambda left, right: _Symbol(function(left.value, _plain(right)))


def _comparing(symbol: str, left: Expr, right: Expr) -> Expr:
    return compare(left, symbol, right)


@dataclass(frozen=True, eq=False)
class _Symbol:
    """An expression with the comparisons of an array. An `Expr` keeps `==` for itself, since it is a key."""

    value: Expr

    __add__ = __radd__ = _lifted(operator.add)
    __sub__ = _lifted(operator.sub)
    __rsub__ = _lifted(lambda x, y: y - x)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __floordiv__ = _lifted(lambda x, y: x // y)
    __mod__ = _lifted(operator.mod)
    __rshift__ = _lifted(lambda x, y: bitwise(x, ">>", y))
    __and__ = _lifted(lambda x, y: both(x, y) if x.is_truth and y.is_truth else bitwise(x, "&", y))
    __lt__, __le__, __gt__, __ge__ = (_lifted(partial(_comparing, symbol)) for symbol in ("<", "<=", ">", ">="))
    __eq__, __ne__ = (_lifted(partial(_comparing, x)) for x in ("==", "!="))  # pyright: ignore[reportAssignmentType]

    def __neg__(self) -> "_Symbol":
        return _Symbol(0 - self.value)
