"""The vector core's instructions."""

import math
from collections.abc import Callable

import numpy as np
from xdsl.ir import Operation, SSAValue

from .....dialects import vector
from .....dialects.errors import UnsupportedError
from .....dialects.machine import BLOCK_BYTES, F16, F32, HIF8, I32, SCALE, DType, ceil_div
from .....dialects.support.instruction import dtype_of
from .....dialects.support.location import located
from ..expressions import Expr, Value, call, compare, select
from ..pointers import C_TYPES
from ..writer import Writer, rule

_FUNCTIONS: dict[type[Operation], str] = {
    vector.AddOp: "Add",
    vector.SubOp: "Sub",
    vector.MulOp: "Mul",
    vector.DivOp: "Div",
    vector.MaxOp: "Max",
    vector.MinOp: "Min",
    vector.AbsOp: "Abs",
    vector.ExpOp: "Exp",
    vector.LnOp: "Ln",
    vector.SqrtOp: "Sqrt",
}
_COMPUTED = (F16, F32, I32)
"""The types that every instruction on 2201 knows. Others are moved and filled as bits."""


def _literal(value: float, dtype: DType) -> str:
    """Rounded here, so that no compiler's conversion has a say."""
    with np.errstate(all="ignore"):
        number = float(dtype.convert(np.array([value]))[0])
    if not dtype.is_float:
        return f"int32_t({number:.0f})"
    if math.isfinite(number):
        text = f"{np.float32(number)!s}f"
    else:
        text = '__builtin_nanf("")' if math.isnan(number) else f"{'-' * (number < 0)}__builtin_inff()"
    return text if dtype == F32 else f"{C_TYPES[dtype.name]}({text})"


def _unless_empty(code: Writer, count: Expr, write: Callable[[], None]) -> None:
    """On 3510 a count of zero is not promised to do nothing."""
    code.branch(compare(count, "!=", 0), write)


def _counted(code: Writer, function: str, *arguments: Value, count: Expr) -> None:
    _unless_empty(code, count, lambda: code.call(function, *arguments, code.field(count, 31)))


@rule(vector.AddOp, vector.SubOp, vector.MulOp, vector.DivOp, vector.MaxOp, vector.MinOp)
def binary(op: vector.BinaryOp, code: Writer) -> None:
    function, tensors = _FUNCTIONS[type(op)], map(code.tensor, (op.dst, *op.reads))
    if op.scalar:
        _counted(code, f"{function}s", *tensors, _literal(op.scalar.data, dtype_of(op.dst)), count=code[op.count])
    else:
        _counted(code, function, *tensors, count=code[op.count])


@rule(vector.AbsOp, vector.ExpOp, vector.LnOp, vector.SqrtOp)
def unary(op: vector.UnaryOp, code: Writer) -> None:
    _counted(code, _FUNCTIONS[type(op)], code.tensor(op.dst), code.tensor(op.src), count=code[op.count])


@rule(vector.CastOp)
def cast(op: vector.CastOp, code: Writer) -> None:
    source, destination, count = dtype_of(op.src), dtype_of(op.dst), code[op.count]
    if source == SCALE:
        return _counted(code, "low_words", code.tensor(op.dst), code.pointer(op.src).viewed_as("float"), count=count)
    mode = "CAST_NONE" if destination.bits > source.bits else "CAST_ROUND" if destination == HIF8 else "CAST_RINT"
    _counted(code, "Cast", code.tensor(op.dst), code.tensor(op.src), f"RoundMode::{mode}", count=count)


@rule(vector.CompareOp)
def comparison(op: vector.CompareOp, code: Writer) -> None:
    mask, mode = code.pointer(op.dst).viewed_as("uint8_t"), f"CMPMODE::{op.comparison.data.upper()}"
    _counted(code, "Compare", mask, code.tensor(op.lhs), code.tensor(op.rhs), mode, count=code[op.count])


@rule(vector.SelectOp)
def choice(op: vector.SelectOp, code: Writer) -> None:
    tensors = code.tensor(op.dst), code.pointer(op.mask).viewed_as("uint8_t"), code.tensor(op.lhs), code.tensor(op.rhs)
    _counted(code, "Select", *tensors, "SELMODE::VSEL_TENSOR_TENSOR_MODE", count=code[op.count])


def _as_bits(pointer: SSAValue, code: Writer) -> Expr:
    """With elements of the same size, as a type that 2201 can move."""
    dtype = dtype_of(pointer)
    return code.tensor(pointer) if dtype in _COMPUTED else code.pointer(pointer).viewed_as(f"uint{dtype.bits}_t")


def _require_at_most_32_bits(op: vector.VectorOp) -> None:
    if dtype_of(op.dst).bits > 32:
        raise UnsupportedError(located(op, f"Ascend C has no {op.name} on {dtype_of(op.dst)}"))


@rule(vector.DupOp)
def dup(op: vector.DupOp, code: Writer) -> None:
    _require_at_most_32_bits(op)
    dtype, count = dtype_of(op.dst), code[op.count]
    if dtype in _COMPUTED:
        return _counted(code, "Duplicate", code.tensor(op.dst), _literal(op.scalar.data, dtype), count=count)
    bits, c_type = int(dtype.encode(np.array([op.scalar.data]))[0]), f"uint{dtype.bits}_t"
    if dtype.bits == 8 and code.arch.name == "2201":  # It fills only pairs of bytes.
        code.require(compare(count % 2, "==", 0))
        bits, c_type, count = bits * 0x0101, "uint16_t", ceil_div(count, 2)
    _counted(code, "Duplicate", code.pointer(op.dst).viewed_as(c_type), f"{c_type}({bits:#x})", count=count)


@rule(vector.CopyOp)
def copy(op: vector.CopyOp, code: Writer) -> None:
    dtype, blocks, repeats = dtype_of(op.src), code[op.blocks], code[op.repeats]
    c_type, per_block = (C_TYPES[dtype.name], dtype.c0) if dtype in _COMPUTED else ("uint16_t", BLOCK_BYTES // 2)
    ends = [code.pointer(pointer).viewed_as(c_type) for pointer in (op.dst, op.src)]
    block_strides = (code.field(code[stride], 16) for stride in (op.dst_block_stride, op.src_block_stride))
    repeat_strides = (code.field(code[stride], 12) for stride in (op.dst_repeat_stride, op.src_repeat_stride))
    strides = call("CopyRepeatParams", *block_strides, *repeat_strides)
    _unless_empty(
        code, blocks * repeats, lambda: code.call("Copy", *ends, blocks * per_block, code.field(repeats, 8), strides)
    )


@rule(vector.BrcbOp)
def brcb(op: vector.BrcbOp, code: Writer) -> None:
    _require_at_most_32_bits(op)
    ends, repeats = (_as_bits(op.dst, code), _as_bits(op.src, code)), code[op.repeats]
    strides = call("BrcbRepeatParams", 1, vector.BLOCKS_PER_REPEAT)
    _unless_empty(code, repeats, lambda: code.call("Brcb", *ends, code.field(repeats, 8), strides))


@rule(vector.TransOp)
def trans(op: vector.TransOp, code: Writer) -> None:
    """With one repeat the chip adds the strides to the addresses, so they must then be zero."""
    _require_at_most_32_bits(op)
    repeats, c0 = code[op.repeats], dtype_of(op.src).c0
    strides = (select(compare(repeats, ">", 1), code[x] // c0, 0) for x in (op.dst_repeat_stride, op.src_repeat_stride))
    params = call("TransDataTo5HDParams", False, False, code.field(repeats, 8), *(code.field(x, 16) for x in strides))
    ends = _as_bits(op.dst, code), _as_bits(op.src, code)
    code.call("transpose_squares", *ends, code[op.dst_pitch], code[op.src_pitch], params)
