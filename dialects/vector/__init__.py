"""The vector core's instructions. They work on UB, most of them on `count` elements in a row.

MLIR has a `vector` dialect too. The names here avoid all of its ops, so one Context can hold both.
"""

from abc import ABC

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Dialect, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, opt_operand_def, opt_prop_def, prop_def

from ..machine import BLOCK_BYTES, I8, CoreKind, Memory, Pipe
from ..support.attributes import ComparisonAttr, ScalarAttr
from ..support.instruction import MOVE, CoresOp, Instruction, dtype_of, require, require_memory, require_same_dtype
from ..support.syntax import INDEX, operation

BLOCKS_PER_REPEAT = 8
REPEAT_BYTES = BLOCKS_PER_REPEAT * BLOCK_BYTES
MAX_REPEATS = 255


@irdl_op_definition
class VectorCoresOp(CoresOp):
    """The part of a kernel that the vector cores run. Cores 2c and 2c + 1 belong to cube core c.

    vector.cores %core of %count { ... }
    """

    name = "vector.cores"

    @property
    def kind(self) -> CoreKind:
        return CoreKind.VECTOR


class VectorOp(Instruction, ABC):
    """Reads every pointer but `dst`, and writes `dst`."""

    dst = operand_def(MemRefType)

    @property
    def pipe(self) -> Pipe:
        return Pipe.V

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        *pointers, _ = (operand for operand in self.operands if isinstance(operand.type, MemRefType))
        return tuple(pointers)  # xDSL puts a base class's operands last, so the last pointer is `dst`.

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)

    def verify_(self) -> None:
        for pointer in self.reads + self.writes:
            require_memory("a vector operand", pointer, Memory.UB)
            require(dtype_of(pointer).bits >= 8, "a vector operand has a type of 8 bits or more")
        super().verify_()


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

    @property
    def elements_per_cycle(self) -> int:
        source, destination = dtype_of(self.src), dtype_of(self.dst)
        rate = self.arch.cast_elements_per_cycle.get((source.name, destination.name), 0)
        require(rate, f"architecture {self.arch} has no cast from {source} to {destination}")
        return rate

    def verify_operands(self) -> None:
        require(self.elements_per_cycle, "")


@operation("$comparison $lhs `,` $rhs `to` $dst", "type($lhs) `,` type($rhs) `to` type($dst)")
class CompareOp(RatedOp):
    """Writes one bit for each element, from the low bit of a byte up.

    vector.compare gt %x, %y to %mask count(%n) : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xi8, "ub">
    """

    name = "vector.compare"
    lhs = operand_def(MemRefType)
    rhs = operand_def(MemRefType)
    comparison = prop_def(ComparisonAttr)

    def verify_operands(self) -> None:
        require_same_dtype(self.lhs, self.rhs)
        require(self.elements_per_cycle and dtype_of(self.dst) == I8, "a mask is held in i8")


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


@operation("$dst", "type($dst)")
class DupOp(VectorOp):
    """Duplicate: fills `count` elements with a scalar.

    vector.dup %x count(%n) scalar(0.0) : memref<?xf32, "ub">
    """

    name = "vector.dup"
    count = operand_def(INDEX)
    scalar = prop_def(ScalarAttr)


@operation(*MOVE)
class CopyOp(VectorOp):
    """Copies `repeats` groups of up to eight 32-byte blocks. Its strides count blocks; a source's may be 0.

    vector.copy %x to %y repeats(%panels) blocks(%c8) src_block_stride(%pitch) src_repeat_stride(%c1)
      dst_block_stride(%c1) dst_repeat_stride(%lines) : memref<?xf16, "ub"> to memref<?xf16, "ub">
    """

    name = "vector.copy"
    src = operand_def(MemRefType)
    repeats = operand_def(INDEX)
    blocks = operand_def(INDEX)
    src_block_stride = operand_def(INDEX)
    src_repeat_stride = operand_def(INDEX)
    dst_block_stride = operand_def(INDEX)
    dst_repeat_stride = operand_def(INDEX)

    def verify_operands(self) -> None:
        require_same_dtype(self.src, self.dst)


@operation(*MOVE)
class BrcbOp(VectorOp):
    """In each repeat, spreads each of 8 elements over a block of its own.

    vector.brcb %scales to %blocks repeats(%n) : memref<?xf32, "ub"> to memref<?xf32, "ub">
    """

    name = "vector.brcb"
    src = operand_def(MemRefType)
    repeats = operand_def(INDEX)

    def verify_operands(self) -> None:
        require_same_dtype(self.src, self.dst)
        require(dtype_of(self.src).bits >= 16, "Brcb takes 16 and 32-bit types")


@operation(*MOVE)
class TransOp(VectorOp):
    """TransDataTo5HD: in each repeat, turns a square of 16 elements a side, or of 32 if they take a byte.

    A pitch is the elements from line to line of a square, and a repeat stride those from square to square.

        vector.trans %x to %y repeats(%n) src_pitch(%rows) src_repeat_stride(%s) dst_pitch(%cols)
          dst_repeat_stride(%c16) : memref<?xf16, "ub"> to memref<?xf16, "ub">
    """

    name = "vector.trans"
    src = operand_def(MemRefType)
    repeats = operand_def(INDEX)
    src_pitch = operand_def(INDEX)
    src_repeat_stride = operand_def(INDEX)
    dst_pitch = operand_def(INDEX)
    dst_repeat_stride = operand_def(INDEX)

    def verify_operands(self) -> None:
        require_same_dtype(self.src, self.dst)

    @property
    def instructions(self) -> int:
        """One instruction turns 16 lines of 16 elements, or of 8 if they have 32 bits, so a square can take several."""
        return {8: 4, 16: 1}.get(dtype_of(self.dst).bits, 2)


Vector = Dialect(
    "vector",
    [
        VectorCoresOp,
        *(AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, AbsOp, ExpOp, LnOp, SqrtOp),
        *(CastOp, CompareOp, SelectOp, DupOp, CopyOp, BrcbOp, TransOp),
    ],
    [ComparisonAttr, ScalarAttr],
)
