"""Index arithmetic. An unsigned op takes no negative number, so it is written like its signed twin."""

import operator
from collections.abc import Callable
from typing import cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, IntegerType, i1
from xdsl.ir import Operation, SSAValue

from .....dialects import tile
from .....dialects.errors import InputError
from .....dialects.machine import ceil_div
from .....dialects.support.location import located
from ..expressions import Expr, bitwise, both, compare, either, expr, maximum, minimum, quotient, remainder, select
from ..writer import Writer, rule

_BINARY: dict[type[Operation], Callable[[Expr, Expr], Expr]] = {
    arith.AddiOp: operator.add,
    arith.SubiOp: operator.sub,
    arith.MuliOp: operator.mul,
    arith.FloorDivSIOp: lambda x, y: x // y,
    arith.DivSIOp: quotient,
    arith.DivUIOp: quotient,
    arith.CeilDivSIOp: lambda x, y: ceil_div(x, y) if y.low > 0 else 0 - (0 - x) // y,
    arith.CeilDivUIOp: ceil_div,
    arith.RemSIOp: remainder,
    arith.RemUIOp: remainder,
    arith.MinSIOp: minimum,
    arith.MinUIOp: minimum,
    arith.MaxSIOp: maximum,
    arith.MaxUIOp: maximum,
    arith.AndIOp: lambda x, y: both(x, y) if x.is_truth and y.is_truth else bitwise(x, "&", y),
    arith.OrIOp: lambda x, y: either(x, y) if x.is_truth and y.is_truth else bitwise(x, "|", y),
    arith.XOrIOp: lambda x, y: compare(x, "!=", y) if x.is_truth and y.is_truth else bitwise(x, "^", y),
    arith.ShLIOp: lambda x, y: bitwise(x, "<<", y) if y.constant is None else x * 2 ** (y.constant % 64),
    arith.ShRSIOp: lambda x, y: bitwise(x, ">>", y) if y.constant is None else x // 2 ** (y.constant % 64),
    arith.ShRUIOp: lambda x, y: bitwise(x, ">>", y),
}
_PREDICATES = ("==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">=")


def _define(code: Writer, result: SSAValue, value: Expr) -> None:
    """Everything is computed in 64 bits, so a narrower type wraps here."""
    bits = cast(IntegerType, result.type).bitwidth if isinstance(result.type, IntegerType) else 64
    if bits == 1:
        value = value if value.is_truth else compare(value % 2, "!=", 0)
    elif bits < 64 and not -(half := 2 ** (bits - 1)) <= value.low <= value.high < half:
        value = (value + half) % (2 * half) - half
    code.define(result, value)


@rule(*_BINARY)
def binary(op: Operation, code: Writer) -> None:
    _define(code, op.results[0], _BINARY[type(op)](code[op.operands[0]], code[op.operands[1]]))


@rule(arith.ConstantOp)
def constant(op: arith.ConstantOp, code: Writer) -> None:
    if isinstance(op.value, IntegerAttr):
        value = op.value.value.data
        code.define(op.result, expr(bool(value) if op.result.type == i1 else value))


@rule(tile.ParamOp)
def parameter(op: tile.ParamOp, code: Writer) -> None:
    if op.parameter.data in code.parameters:
        code.define(op.result, code.parameters[op.parameter.data])
    elif op.result.uses:
        raise InputError(located(op, f"the launch gives no parameter {op.parameter}"))


@rule(arith.CmpiOp)
def comparison(op: arith.CmpiOp, code: Writer) -> None:
    code.define(op.result, compare(code[op.lhs], _PREDICATES[op.predicate.value.data], code[op.rhs]))


@rule(arith.SelectOp)
def choice(op: arith.SelectOp, code: Writer) -> None:
    code.define(op.result, select(code[op.cond], code[op.lhs], code[op.rhs]))


@rule(arith.IndexCastOp)
def index_cast(op: arith.IndexCastOp, code: Writer) -> None:
    """It extends the sign, which makes a true i1 into −1."""
    _define(code, op.result, 0 - code[op.input] if op.input.type == i1 else code[op.input])


@rule(arith.ExtUIOp)
def extension(op: arith.ExtUIOp, code: Writer) -> None:
    code.define(op.result, code[op.input])
