"""The vector core's instructions."""

import math

import numpy as np
from xdsl.ir import Operation, SSAValue

from .....dialects import vector
from .....dialects.machine import BLOCK_BYTES, F16, F32, HIF8, I32, SCALE, DType
from .....dialects.spec.reduction import Combiner
from .....dialects.support.instruction import dtype_of
from ..expressions import Expr, call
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


@rule(vector.AddOp, vector.SubOp, vector.MulOp, vector.DivOp, vector.MaxOp, vector.MinOp)
def binary(op: vector.BinaryOp, code: Writer) -> None:
    function, tensors = _FUNCTIONS[type(op)], map(code.tensor, (op.dst, *op.reads))
    if op.scalar:
        code.call(f"{function}s", *tensors, _literal(op.scalar.data, dtype_of(op.dst)), code[op.count])
    else:
        code.call(function, *tensors, code[op.count])


@rule(vector.StridedOp)
def strided(op: vector.StridedOp, code: Writer) -> None:
    strides = op.lhs_block_stride, op.rhs_block_stride, op.dst_repeat_stride, op.lhs_repeat_stride, op.rhs_repeat_stride
    params = call("BinaryRepeatParams", 1, *(code[stride] for stride in strides))
    tensors = map(code.tensor, (op.dst, op.lhs, op.rhs))
    code.call(op.arithmetic.data.title(), *tensors, call("uint64_t", code[op.count]), code[op.repeats], params)


@rule(vector.ReduceRepeatsOp, vector.ReduceBlocksOp)
def reduction(op: vector.ReductionOp, code: Writer) -> None:
    name, ends = op.combiner.data.title(), (code.tensor(op.dst), code.tensor(op.src))
    mask, repeats = call("int32_t", code[op.count]), code[op.repeats]
    strides = [code[stride] for stride in (op.dst_repeat_stride, op.src_block_stride, op.src_repeat_stride)]
    if isinstance(op, vector.ReduceBlocksOp):
        code.call(f"BlockReduce{name}", *ends, repeats, mask, *strides)
    else:
        order = [] if op.combiner.data is Combiner.SUM else ["ReduceOrder::ORDER_ONLY_VALUE"]
        code.call(f"WholeReduce{name}", *ends, mask, repeats, *strides, *order)


@rule(vector.AbsOp, vector.ExpOp, vector.LnOp, vector.SqrtOp)
def unary(op: vector.UnaryOp, code: Writer) -> None:
    code.call(_FUNCTIONS[type(op)], code.tensor(op.dst), code.tensor(op.src), code[op.count])


@rule(vector.CastOp)
def cast(op: vector.CastOp, code: Writer) -> None:
    source, destination, count = dtype_of(op.src), dtype_of(op.dst), code[op.count]
    if source == SCALE:
        return code.call("low_words", code.tensor(op.dst), code.pointer(op.src).viewed_as("float"), count)
    mode = "CAST_NONE" if destination.bits > source.bits else "CAST_ROUND" if destination == HIF8 else "CAST_RINT"
    code.call("Cast", code.tensor(op.dst), code.tensor(op.src), f"RoundMode::{mode}", count)


@rule(vector.CompareOp)
def comparison(op: vector.CompareOp, code: Writer) -> None:
    mask, mode = code.pointer(op.dst).viewed_as("uint8_t"), f"CMPMODE::{op.comparison.data.upper()}"
    code.call("Compare", mask, code.tensor(op.lhs), code.tensor(op.rhs), mode, code[op.count])


@rule(vector.SelectOp)
def choice(op: vector.SelectOp, code: Writer) -> None:
    tensors = code.tensor(op.dst), code.pointer(op.mask).viewed_as("uint8_t"), code.tensor(op.lhs), code.tensor(op.rhs)
    code.call("Select", *tensors, "SELMODE::VSEL_TENSOR_TENSOR_MODE", code[op.count])


def _as_bits(pointer: SSAValue, code: Writer) -> Expr:
    """With elements of the same size, as a type that 2201 can move."""
    dtype = dtype_of(pointer)
    return code.tensor(pointer) if dtype in _COMPUTED else code.pointer(pointer).viewed_as(f"uint{dtype.bits}_t")


@rule(vector.DupOp)
def dup(op: vector.DupOp, code: Writer) -> None:
    dtype, count = dtype_of(op.dst), code[op.count]
    if dtype in _COMPUTED:
        return code.call("Duplicate", code.tensor(op.dst), _literal(op.scalar.data, dtype), count)
    bits, c_type = int(dtype.encode(np.array([op.scalar.data]))[0]), f"uint{dtype.bits}_t"
    if dtype.bits == 8 and code.arch.has_vector_masks:  # 2201 fills only pairs of bytes.
        bits, c_type, count = bits * 0x0101, "uint16_t", count // 2
    code.call("Duplicate", code.pointer(op.dst).viewed_as(c_type), f"{c_type}({bits:#x})", count)


@rule(vector.CopyOp)
def copy(op: vector.CopyOp, code: Writer) -> None:
    dtype = dtype_of(op.src)
    c_type, per_block = (C_TYPES[dtype.name], dtype.c0) if dtype in _COMPUTED else ("uint16_t", BLOCK_BYTES // 2)
    ends = (code.pointer(pointer).viewed_as(c_type) for pointer in (op.dst, op.src))
    strides = op.dst_block_stride, op.src_block_stride, op.dst_repeat_stride, op.src_repeat_stride
    params = call("CopyRepeatParams", *(code[stride] for stride in strides))
    code.call("Copy", *ends, code[op.blocks] * per_block, code[op.repeats], params)


@rule(vector.BrcbOp)
def brcb(op: vector.BrcbOp, code: Writer) -> None:
    strides = call("BrcbRepeatParams", 1, vector.BLOCKS_PER_REPEAT)
    code.call("Brcb", _as_bits(op.dst, code), _as_bits(op.src, code), code[op.repeats], strides)


@rule(vector.TransOp)
def trans(op: vector.TransOp, code: Writer) -> None:
    strides = (code[stride] // dtype_of(op.src).c0 for stride in (op.dst_repeat_stride, op.src_repeat_stride))
    params = call("TransDataTo5HDParams", False, False, code[op.repeats], *strides)
    ends = _as_bits(op.dst, code), _as_bits(op.src, code)
    code.call("transpose_squares", *ends, code[op.dst_pitch], code[op.src_pitch], params)
