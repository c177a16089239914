"""The vector core's instructions. They work on UB, most of them on `count` elements in a row.

MLIR has a `vector` dialect too. The names here avoid all of its ops, so one Context can hold both.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Dialect, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, opt_operand_def, opt_prop_def, prop_def

from ..machine import BLOCK_BYTES, I8, CoreKind, Memory, Pipe
from ..support.attributes import ArithmeticAttr, CombinerAttr, ComparisonAttr, ScalarAttr
from ..support.instruction import MOVE, CoresOp, Instruction, dtype_of, require, require_memory, require_same_dtype
from ..support.limits import MAX_FIELD, Limit, Values
from ..support.syntax import INDEX, operation

BLOCKS_PER_REPEAT = 8
REPEAT_BYTES = BLOCKS_PER_REPEAT * BLOCK_BYTES
MAX_REPEATS = 255
_MAX_COUNT = 2**31 - 1
_MAX_COPY_REPEAT_STRIDE = 4095
_MAX_ARITHMETIC_STRIDE = 255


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
            is_widened = isinstance(self, CastOp) and pointer is not self.dst
            require(dtype_of(pointer).bits >= 8 or is_widened, "a vector operand has a type of 8 bits or more")
        super().verify_()

    @property
    def works_in_place(self) -> bool:
        """Whether `dst` may overlap a source. Even then, each repeat's must be the same bytes or apart."""
        return True

    def alignment_of(self, pointer: SSAValue) -> int:
        """In bytes."""
        return BLOCK_BYTES

    def size_limits(self, name: str, size: Any, highest: int) -> Iterator[Limit]:
        """For the count or the repeats."""
        yield Limit(name, size, highest)
        if not self.arch.has_vector_masks:
            yield Limit(name, size, lowest=1, because=f"architecture {self.arch} does not promise that 0 does nothing")

    def width_objections(self, widest: int) -> Iterator[str]:
        if (dtype := dtype_of(self.dst)).bits > widest:
            yield f"has no form for {dtype} on architecture {self.arch}"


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
        return self.size_limits("count", value(self.count), _MAX_COUNT)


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


@operation("$dst", "type($dst)")
class DupOp(VectorOp):
    """Duplicate: fills `count` elements with a scalar.

    vector.dup %x count(%n) scalar(0.0) : memref<?xf32, "ub">
    """

    name = "vector.dup"
    count = operand_def(INDEX)
    scalar = prop_def(ScalarAttr)

    def objections(self) -> Iterator[str]:
        return self.width_objections(32 if self.arch.has_vector_masks else 64)

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from self.size_limits("count", value(self.count), _MAX_COUNT)
        if self.arch.has_vector_masks and dtype_of(self.dst).bits == 8:
            because = f"architecture {self.arch} fills bytes only in pairs, as a 16-bit type"
            yield Limit("count", value(self.count), multiple=2, because=because)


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

    def limits(self, value: Values) -> Iterator[Limit]:
        repeats, blocks = value(self.repeats), value(self.blocks)
        yield from self.size_limits("repeats", repeats, MAX_REPEATS)
        yield Limit("blocks", blocks, BLOCKS_PER_REPEAT)
        yield Limit("blocks", blocks, lowest=1, when=repeats > 0, because="a mask cannot be empty")
        for name in ("src_block_stride", "dst_block_stride"):
            yield Limit(name, value(getattr(self, name)), MAX_FIELD)
        for name in ("src_repeat_stride", "dst_repeat_stride"):
            yield Limit(name, value(getattr(self, name)), _MAX_COPY_REPEAT_STRIDE)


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

    @property
    def works_in_place(self) -> bool:
        return False

    def objections(self) -> Iterator[str]:
        return self.width_objections(32 if self.arch.has_vector_masks else 64)

    def limits(self, value: Values) -> Iterator[Limit]:
        return self.size_limits("repeats", value(self.repeats), MAX_REPEATS)


@operation(*MOVE)
class TransOp(VectorOp):
    """TransDataTo5HD: in each repeat, turns a square of 16 elements a side, or of 32 if they take a byte.

    A pitch is the elements from line to line of a square, and a repeat stride those from square to square.
    With one repeat, the repeat strides must be 0.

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

    @property
    def works_in_place(self) -> bool:
        return self.instructions == 1

    def objections(self) -> Iterator[str]:
        return self.width_objections(32)

    def limits(self, value: Values) -> Iterator[Limit]:
        repeats, c0 = value(self.repeats), dtype_of(self.dst).c0
        yield Limit("repeats", repeats, MAX_REPEATS)
        for name in ("src_pitch", "src_repeat_stride", "dst_pitch", "dst_repeat_stride"):
            yield Limit(name, value(getattr(self, name)), MAX_FIELD * c0, multiple=c0)
        because = "with one repeat the chip adds it to the addresses"
        for name in ("src_repeat_stride", "dst_repeat_stride"):
            yield Limit(name, value(getattr(self, name)), 0, when=repeats == 1, because=because)


class RepeatedOp(VectorOp, ABC):
    """Works on the first `count` elements of each of `repeats` groups of eight 32-byte blocks.

    Its strides count blocks: from one block of a repeat to the next, and from one repeat to the next.
    """

    repeats = operand_def(INDEX)
    count = operand_def(INDEX)

    @property
    @abstractmethod
    def cycles_per_repeat(self) -> int: ...

    def verify_operands(self) -> None:
        require_same_dtype(*self.reads, self.dst)
        require(self.cycles_per_repeat, "")

    def repeat_limits(self, value: Values, *block_strides: SSAValue) -> Iterator[Limit]:
        repeats, count, dtype = value(self.repeats), value(self.count), dtype_of(self.dst)
        yield from self.size_limits("repeats", repeats, MAX_REPEATS)
        yield Limit("count", count, dtype.elements(REPEAT_BYTES))
        yield Limit("count", count, lowest=1, when=repeats > 0, because="a mask cannot be empty")
        because = "cubeline models a part of a block only where the blocks are contiguous"
        for stride in block_strides:
            yield Limit("count", count, multiple=dtype.c0, when=value(stride) != 1, because=because)


@operation("$arithmetic $lhs `,` $rhs `to` $dst", "type($lhs) `,` type($rhs) `to` type($dst)")
class StridedOp(RepeatedOp):
    """Add, Sub, Mul, Div, Max or Min with repeats and strides. A source's stride may be 0, which broadcasts it.

    This subtracts from each row of `%x` the one value that fills its block of `%largest`:

        vector.strided sub %x, %largest to %y lhs_block_stride(%c1) lhs_repeat_stride(%pitch) rhs_block_stride(%c0)
          rhs_repeat_stride(%c1) dst_repeat_stride(%pitch) repeats(%rows) count(%c64)
          : memref<?xf32, "ub">, memref<?xf32, "ub"> to memref<?xf32, "ub">
    """

    name = "vector.strided"
    arithmetic = prop_def(ArithmeticAttr)
    lhs = operand_def(MemRefType)
    rhs = operand_def(MemRefType)
    lhs_block_stride = operand_def(INDEX)
    lhs_repeat_stride = operand_def(INDEX)
    rhs_block_stride = operand_def(INDEX)
    rhs_repeat_stride = operand_def(INDEX)
    dst_repeat_stride = operand_def(INDEX)

    @property
    def cycles_per_repeat(self) -> int:
        name, dtype = self.arithmetic.data, dtype_of(self.dst)
        rate = self.arch.vector_elements_per_cycle.get((name, dtype.name), 0)
        require(rate, f"architecture {self.arch} has no vector {name} on {dtype}")
        return dtype.elements(REPEAT_BYTES) // rate

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from self.repeat_limits(value, self.lhs_block_stride, self.rhs_block_stride)
        for name in ("lhs_block", "lhs_repeat", "rhs_block", "rhs_repeat", "dst_repeat"):
            yield Limit(f"{name}_stride", value(getattr(self, f"{name}_stride")), _MAX_ARITHMETIC_STRIDE)


class ReductionOp(RepeatedOp, ABC):
    """A sum is taken pairwise, and each step is rounded to the elements' type."""

    combiner = prop_def(CombinerAttr)
    src = operand_def(MemRefType)
    src_block_stride = operand_def(INDEX)
    src_repeat_stride = operand_def(INDEX)
    dst_repeat_stride = operand_def(INDEX)

    @property
    def cycles_per_repeat(self) -> int:
        name, dtype = self.name.removeprefix("vector."), dtype_of(self.dst)
        cycles = self.arch.reduction_cycles_per_repeat.get((name, dtype.name), 0)
        require(cycles, f"a reduction takes f16 or f32, not {dtype}")
        return cycles

    @property
    @abstractmethod
    def results_per_repeat(self) -> int:
        """The unit of `dst_repeat_stride`, and of `dst`'s alignment."""

    @property
    def works_in_place(self) -> bool:
        return False

    def alignment_of(self, pointer: SSAValue) -> int:
        is_only_written = pointer is self.dst and pointer is not self.src
        return dtype_of(pointer).bytes(self.results_per_repeat) if is_only_written else BLOCK_BYTES

    def limits(self, value: Values) -> Iterator[Limit]:
        yield from self.repeat_limits(value, self.src_block_stride)
        for name in ("src_block_stride", "src_repeat_stride", "dst_repeat_stride"):
            yield Limit(name, value(getattr(self, name)), MAX_FIELD)


_reduction = operation(f"$combiner {MOVE[0]}", MOVE[1])


@_reduction
class ReduceRepeatsOp(ReductionOp):
    """WholeReduceSum, WholeReduceMax and WholeReduceMin: one value for each repeat, `dst_repeat_stride` elements apart.

    vector.reduce_repeats max %x to %largest src_block_stride(%c1) src_repeat_stride(%c8) dst_repeat_stride(%c1)
      repeats(%rows) count(%c64) : memref<?xf32, "ub"> to memref<?xf32, "ub">
    """

    name = "vector.reduce_repeats"

    @property
    def results_per_repeat(self) -> int:
        return 1


@_reduction
class ReduceBlocksOp(ReductionOp):
    """BlockReduceSum, BlockReduceMax and BlockReduceMin: one value for each block, so eight for each repeat.

    `dst_repeat_stride` counts those eights. For a block past `count`, 2201 writes nothing and 3510 the identity.

        vector.reduce_blocks sum %x to %sums src_block_stride(%c1) src_repeat_stride(%c8) dst_repeat_stride(%c1)
          repeats(%rows) count(%c64) : memref<?xf32, "ub"> to memref<?xf32, "ub">
    """

    name = "vector.reduce_blocks"

    @property
    def results_per_repeat(self) -> int:
        return BLOCKS_PER_REPEAT


Vector = Dialect(
    "vector",
    [
        VectorCoresOp,
        *(AddOp, SubOp, MulOp, DivOp, MaxOp, MinOp, AbsOp, ExpOp, LnOp, SqrtOp),
        *(CastOp, CompareOp, SelectOp, DupOp, CopyOp, BrcbOp, TransOp),
        *(StridedOp, ReduceRepeatsOp, ReduceBlocksOp),
    ],
    [ArithmeticAttr, CombinerAttr, ComparisonAttr, ScalarAttr],
)
