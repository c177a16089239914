"""Arithmetic and reductions that walk their operands by strides, one repeat at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, prop_def

from ..machine import BLOCK_BYTES
from ..support.attributes import ArithmeticAttr, CombinerAttr
from ..support.instruction import MOVE, dtype_of, require, require_same_dtype
from ..support.limits import MAX_FIELD, Limit, Values
from ..support.syntax import INDEX, operation
from .base import BLOCKS_PER_REPEAT, MAX_REPEATS, REPEAT_BYTES, VectorOp

_MAX_ARITHMETIC_STRIDE = 255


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
