"""Builds and copies `tile.map` ops."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, cast

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, f32, i32
from xdsl.ir import Block as IRBlock
from xdsl.ir import Region, SSAValue

from ...dialects import tile
from ...dialects.machine import F32, DType, dtype_named
from ...dialects.spec.reduction import Combiner
from ...dialects.support.attributes import CombinerAttr
from .builder import Index, at_end, clone_ops, emit
from .matrix import Block, Matrix

Body = Callable[[Sequence[SSAValue]], SSAValue]
"""Builds the element to write, from an element of each input."""


@dataclass(frozen=True)
class Map:
    """A map that is yet to be built. Its matrices are always sliced together."""

    dst: Matrix
    inputs: tuple[Matrix, ...]
    body: Body
    reduce: Combiner | None = None

    @staticmethod
    def of(op: tile.MapOp) -> "Map":
        def copy_of_body(elements: Sequence[SSAValue]) -> SSAValue:
            *steps, last = op.body.block.ops
            values: dict[SSAValue, SSAValue] = dict(zip(op.body.block.args, elements, strict=True))
            clone_ops(steps, values)
            return values.get(last.operands[0], last.operands[0])

        return Map(Matrix(op.dst), tuple(map(Matrix, op.inputs)), copy_of_body, op.reduce.data if op.reduce else None)

    @staticmethod
    def copying(src: Matrix, dst: Matrix) -> "Map":
        return Map(dst, (src,), lambda elements: elements[0])

    def each(self, change: Callable[[Matrix], Matrix]) -> "Map":
        return replace(self, dst=change(self.dst), inputs=tuple(map(change, self.inputs)))

    def slice(self, block: Block) -> "Map":
        return self.each(lambda matrix: matrix.slice(*block))

    def reading(self, number: int, matrix: Matrix) -> "Map":
        return replace(self, inputs=(*self.inputs[:number], matrix, *self.inputs[number + 1 :]))

    def emit(self, **fields: Any) -> tile.MapOp:
        inputs, reduce = [matrix.value for matrix in self.inputs], self.reduce and CombinerAttr(self.reduce)
        return emit(tile.MapOp, inputs=inputs, dst=self.dst.value, reduce=reduce, body=self.region(), **fields)

    def region(self) -> Region:
        return Region(body_block([matrix.dtype for matrix in self.inputs], self.body))


def body_block(inputs: Sequence[DType], body: Body) -> IRBlock:
    block = IRBlock(arg_types=[dtype.mlir for dtype in inputs])
    with at_end(block):
        emit(tile.YieldOp, element=body(block.args))
    return block


def type_of(element: SSAValue) -> DType:
    return dtype_named(element.type)


CONVERSIONS = (tile.ConvertOp, arith.ExtFOp, arith.TruncFOp, arith.SIToFPOp, arith.ExtSIOp)
"""`arith`'s own mean the same as `tile.convert`, where they apply."""


def converted(element: SSAValue, dtype: DType) -> SSAValue:
    if type_of(element) == dtype:
        return element
    return emit(tile.ConvertOp, dtype.mlir, source=before_widening(element)).result


def before_widening(element: SSAValue) -> SSAValue:
    """What the element was before it was widened to f32 or i32, which changes no value."""
    if isinstance(op := element.owner, CONVERSIONS) and type_of(element) == type_of(op.operands[0]).accumulator:
        return op.operands[0]
    return element


def constant(value: float, dtype: DType) -> SSAValue:
    """In f32 or i32, which wraps."""
    if not dtype.is_float:
        return arith.ConstantOp(IntegerAttr(int(value), i32, truncate_bits=True)).result
    with np.errstate(over="ignore"):
        return arith.ConstantOp(FloatAttr(float(np.float32(value)), f32)).result


def constant_in(element: SSAValue) -> float | None:
    if not isinstance(element.owner, arith.ConstantOp):
        return None
    return float(cast(FloatAttr | IntegerAttr, element.owner.value).value.data)


@dataclass(frozen=True)
class Float:
    """An f32 element of a map's body, under construction."""

    value: SSAValue

    @staticmethod
    def value_of(number: "Float | float") -> SSAValue:
        return number.value if isinstance(number, Float) else constant(number, F32)

    def __add__(self, other: "Float | float") -> "Float":
        return Float(arith.AddfOp(self.value, Float.value_of(other)).result)

    def __sub__(self, other: "Float | float") -> "Float":
        return Float(arith.SubfOp(self.value, Float.value_of(other)).result)

    def __mul__(self, other: "Float | float") -> "Float":
        return Float(arith.MulfOp(self.value, Float.value_of(other)).result)

    def __truediv__(self, other: "Float | float") -> "Float":
        return Float(arith.DivfOp(self.value, Float.value_of(other)).result)

    def __rtruediv__(self, other: float) -> "Float":
        return Float(Float.value_of(other)) / self

    def __neg__(self) -> "Float":
        return self * -1.0

    def at_least(self, other: "Float | float") -> "Float":
        return Float(arith.MaximumfOp(self.value, Float.value_of(other)).result)

    def exp(self) -> "Float":
        return self.apply("ExpOp")

    def apply(self, op: str) -> "Float":
        """An op of the `math` dialect, which takes longer to import than a plain matmul does to compile."""
        return Float(getattr(import_module("xdsl.dialects.math"), op)(self.value).result)


Formula = (
    Callable[[], float]
    | Callable[[Float], Float]
    | Callable[[Float, Float], Float]
    | Callable[[Float, Float, Float], Float]
    | Callable[[Float, Float, Float, Float], Float]
)
"""It takes an element of each input."""


def compute(dst: Matrix, formula: Formula, *inputs: Matrix, room: Index | None = None) -> None:
    """A map that works in f32, whatever the types of its matrices."""

    def body(elements: Sequence[SSAValue]) -> SSAValue:
        result = cast(Callable[..., Float | float], formula)(*(Float(converted(element, F32)) for element in elements))
        return converted(Float.value_of(result), dst.dtype)

    Map(dst, inputs, body).emit(room=room)
