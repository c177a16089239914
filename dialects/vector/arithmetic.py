"""Arithmetic on `count` elements in a row."""

from abc import ABC
from collections.abc import Iterator
from typing import ClassVar

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, opt_operand_def, opt_prop_def, prop_def

from ..machine import I8
from ..support.attributes import ComparisonAttr, ScalarAttr
from ..support.instruction import MOVE, dtype_of, require, require_same_dtype
from ..support.limits import Limit, Values
from ..support.syntax import INDEX, operation
from .base import MAX_COUNT, REPEAT_BYTES, VectorOp


class RatedOp(VectorOp, ABC):
    """Arithmetic, at the rate that the architecture gives for its name and type."""

    count = operand_def(INDEX)

    @property
    def elements_per_cycle(self) -> int:
        name, dtype = self.name.removeprefix("vector."), dtype_of(self.reads[0])
        rate = self.arch.vector_elements_per_cycle.get((name, dtype.name), 0)
        require(rate, f"architecture {self.arch} has no vector {name} on {dtype}")
        return rate

    def verify_operands(self) -> None:
        require_same_dtype(*self.reads, self.dst)
        require(self.elements_per_cycle, "")

    def repeat_elements(self, pointer: SSAValue) -> int:
        """How many of this operand's elements one repeat takes. The widest operand fills it."""
        return min(dtype_of(operand).elements(REPEAT_BYTES) for operand in self.reads + self.writes)

    def limits(self, value: Values) -> Iterator[Limit]:
        return self.size_limits("count", value(self.count), MAX_COUNT)


class BinaryOp(RatedOp, ABC):
    """`dst = lhs ∘ rhs`, or `lhs ∘ scalar` where the instruction has that form."""

    lhs = operand_def(MemRefType)
    rhs = opt_operand_def(MemRefType)
    scalar = opt_prop_def(ScalarAttr)

    def verify_operands(self) -> None:
        require((self.rhs is None) != (self.scalar is None), "give either a second operand or a scalar")
        require(self.rhs or not isinstance(self, SubOp | DivOp), f"{self.name} has no form with a scalar")
        super().verify_operands()


class UnaryOp(RatedOp, ABC):
    src = operand_def(MemRefType)


_binary = operation("$lhs (`,` $rhs^)? `to` $dst", "type($lhs) (`,` type($rhs)^)? `to` type($dst)")


@_binary
class AddOp(BinaryOp):
    """Add and Adds.

    vector.add %x, %y to %z count(%n) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
    vector.add %x to %z count(%n) scalar(1.0) : memref<?xf32, "ub"> to memref<?xf32, "ub">
    """

    name = "vector.add"


@_binary
class SubOp(BinaryOp):
    """Sub."""

    name = "vector.sub"


@_binary
class MulOp(BinaryOp):
    """Mul and Muls."""

    name = "vector.mul"


@_binary
class DivOp(BinaryOp):
    """Div."""

    name = "vector.div"


@_binary
class MaxOp(BinaryOp):
    """Max and Maxs, and so Relu. NaN wins."""

    name = "vector.max"


@_binary
class MinOp(BinaryOp):
    """Min and Mins. NaN wins."""

    name = "vector.min"


@operation(*MOVE)
class AbsOp(UnaryOp):
    """Abs."""

    name = "vector.abs"


@operation(*MOVE)
class ExpOp(UnaryOp):
    """Exp."""

    name = "vector.exp"


@operation(*MOVE)
class LnOp(UnaryOp):
    """The natural logarithm."""

    name = "vector.ln"


@operation(*MOVE)
class SqrtOp(UnaryOp):
    """Sqrt."""

    name = "vector.sqrt"


@operation(*MOVE)
class CastOp(UnaryOp):
    """Converts, rounding to nearest even. To an integer it saturates, and NaN becomes 0.

    vector.cast %x to %y count(%n) : memref<?xf32, "ub"> to memref<?xf16, "ub">
    """

    name = "vector.cast"
    TAKES_PACKED_SOURCE: ClassVar[bool] = True

    @property
    def elements_per_cycle(self) -> int:
        source, destination = dtype_of(self.src), dtype_of(self.dst)
        rate = self.arch.cast_elements_per_cycle.get((source.name, destination.name), 0)
        require(rate, f"architecture {self.arch} has no cast from {source} to {destination}")
        return rate

    def verify_operands(self) -> None:
        require(self.elements_per_cycle, "")

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from super().limits(value)
        if dtype_of(self.src).bits < 8:
            yield Limit("count", value(self.count), multiple=2, because="4-bit elements are converted in pairs")


@operation("$comparison $lhs `,` $rhs `to` $dst", "type($lhs) `,` type($rhs) `to` type($dst)")
class CompareOp(RatedOp):
    """Writes one bit for each element, from the low bit of a byte up. `count` must fill whole 256-byte repeats.

    vector.compare gt %x, %y to %mask count(%n) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xi8, "ub">
    """

    name = "vector.compare"
    lhs = operand_def(MemRefType)
    rhs = operand_def(MemRefType)
    comparison = prop_def(ComparisonAttr)

    def verify_operands(self) -> None:
        require_same_dtype(self.lhs, self.rhs)
        require(self.elements_per_cycle and dtype_of(self.dst) == I8, "a mask is held in i8")

    @property
    def works_in_place(self) -> bool:
        return False

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from super().limits(value)
        because = "the chip leaves out a part of a repeat, whose mask bits then stay as they were"
        yield Limit("count", value(self.count), multiple=self.repeat_elements(self.lhs), because=because)


@operation("$lhs `,` $rhs `to` $dst", "type($lhs) `,` type($rhs) `to` type($dst)")
class SelectOp(RatedOp):
    """Takes `lhs` where the mask has a one, and `rhs` elsewhere."""

    name = "vector.select"
    lhs = operand_def(MemRefType)
    rhs = operand_def(MemRefType)
    mask = operand_def(MemRefType)

    def verify_operands(self) -> None:
        require_same_dtype(self.lhs, self.rhs, self.dst)
        require(self.elements_per_cycle and dtype_of(self.mask) == I8, "a mask is held in i8")

    def repeat_elements(self, pointer: SSAValue) -> int:
        elements = super().repeat_elements(pointer)
        return elements // 8 if pointer is self.mask else elements
