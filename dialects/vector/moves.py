"""Instructions that fill or rearrange UB, and compute nothing."""

from collections.abc import Iterator

from xdsl.dialects.builtin import MemRefType
from xdsl.irdl import operand_def, prop_def

from ..support.attributes import ScalarAttr
from ..support.instruction import MOVE, dtype_of, require, require_same_dtype
from ..support.limits import MAX_FIELD, Limit, Values
from ..support.syntax import INDEX, operation
from .base import BLOCKS_PER_REPEAT, MAX_COUNT, MAX_REPEATS, VectorOp

_MAX_COPY_REPEAT_STRIDE = 4095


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
        yield from self.size_limits("count", value(self.count), MAX_COUNT)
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
