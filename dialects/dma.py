"""Buffers, pointers into them, and the copies that fill and drain them.

A pointer is a `memref<?xT, "memory">`. Sizes, offsets and strides count elements.
"""

from collections.abc import Iterator
from typing import ClassVar

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import BlockArgument, Dialect, SSAValue
from xdsl.irdl import VarConstraint, base, operand_def, opt_operand_def, prop_def, result_def, traits_def
from xdsl.traits import Pure

from .machine import BLOCK_BYTES, I32, I64, DType, Memory, Number, round_up
from .support.attributes import CountAttr
from .support.instruction import MOVE, Transfer, dtype_of, memory_of, require, require_memory, require_same_dtype
from .support.limits import MAX_FIELD, Limit, Values
from .support.syntax import INDEX, KeywordOp, operation

STRIDE_LIMIT = MAX_FIELD + 1
"""The strides of a copy into L1 have 16 bits."""
_WORKSPACE_ALIGNMENT = 512
MAX_BURSTS = 4095
_MAX_PADDED_BYTES = 2**21 - 1
_MAX_ND2NZ_LINES = 16384


def slot_alignment(memory: Memory) -> int:
    return _WORKSPACE_ALIGNMENT if memory is Memory.GM else memory.alignment


def slot_bytes(dtype: DType, memory: Memory, size: Number) -> Number:
    """From one slot of a ring to the next."""
    return round_up(dtype.bytes(size), slot_alignment(memory))


@operation("$size", "type($result)")
class AllocOp(KeywordOp):
    """A ring of `slots` buffers of `size` elements each. In GM it is a part of the workspace.

    `address` is in bytes; the allocate pass fills it in.

        %a_l1 = dma.alloc %size address(%c0) slots(2) : memref<?xf16, "l1">
    """

    name = "dma.alloc"
    size = operand_def(INDEX)
    address = opt_operand_def(INDEX)
    slots = prop_def(CountAttr)
    result = result_def(MemRefType)

    def verify_(self) -> None:
        _ = memory_of(self.result), dtype_of(self.result)
        require(self.slots.data > 0, "a buffer has at least one slot")
        parent = self.parent_op()
        at_top = parent is not None and parent.name in ("func.func", "cube.cores", "vector.cores")
        require(at_top, "a buffer is allocated outside all loops and branches")
        is_shared = parent is not None and parent.name == "func.func"
        require(is_shared or memory_of(self.result) is not Memory.GM, "a workspace is allocated outside all sections")


@operation("", "type($result)")
class TurnOp(KeywordOp):
    """How many times this core has run this op before: a counter in a scalar register.

    %turn = dma.turn : index
    """

    name = "dma.turn"
    result = result_def(INDEX)


@operation("$ring `[` $turn `]`", "type($ring)")
class SlotOp(KeywordOp):
    """The slot of a multi-buffer that has this turn: number `turn mod slots`.

    A slot keeps its contents until it is written again.

        %a_slot = dma.slot %a_l1[%turn] : memref<?xf16, "l1">
    """

    name = "dma.slot"
    POINTER: ClassVar = VarConstraint("POINTER", base(MemRefType))
    ring = operand_def(POINTER)
    turn = operand_def(INDEX)
    result = result_def(POINTER)
    traits = traits_def(Pure())

    @property
    def alloc(self) -> AllocOp:
        assert isinstance(self.ring.owner, AllocOp)
        return self.ring.owner

    def verify_(self) -> None:
        require(isinstance(self.ring.owner, AllocOp), "a slot is taken directly from a dma.alloc")


@operation("$base `[` $offset `]`", "type($base)")
class AtOp(KeywordOp):
    """A pointer, moved on by `offset` elements.

    %row = dma.at %a[%offset] : memref<?xf16, "gm">
    """

    name = "dma.at"
    POINTER: ClassVar = VarConstraint("POINTER", base(MemRefType))
    base = operand_def(POINTER)
    offset = operand_def(INDEX)
    result = result_def(POINTER)
    traits = traits_def(Pure())


@operation("$table `[` $index `]`", "type($table)")
class ReadOp(KeywordOp):
    """GlobalTensor::GetValue: the scalar unit reads one entry of a table, for loops and addresses to depend on.

    A table is an i32 or i64 input of the kernel, so it never changes while the kernel runs.

        %rows = dma.read %group_sizes[%group] : memref<?xi64, "gm">
    """

    name = "dma.read"
    table = operand_def(MemRefType)
    index = operand_def(INDEX)
    result = result_def(INDEX)
    traits = traits_def(Pure())

    @property
    def position(self) -> int:
        """Of the table among the kernel's arguments."""
        assert isinstance(self.table, BlockArgument)
        return self.table.index

    def verify_(self) -> None:
        holder = self.table.block.parent_op() if isinstance(self.table, BlockArgument) else None
        require(holder is not None and holder.name == "func.func", "a table is an argument of the kernel")
        require(dtype_of(self.table) in (I32, I64), "a table holds i32 or i64")


def slot_or_buffer(pointer: SSAValue) -> SSAValue:
    """The slot, allocation or kernel argument that a pointer points into."""
    while isinstance(pointer.owner, AtOp):
        pointer = pointer.owner.base
    return pointer


def buffer_of(pointer: SSAValue) -> SSAValue:
    """The allocation or kernel argument that a pointer points into."""
    pointer = slot_or_buffer(pointer)
    return pointer.owner.ring if isinstance(pointer.owner, SlotOp) else pointer


@operation(*MOVE)
class CopyOp(Transfer):
    """DataCopy and DataCopyPad: `bursts` runs of `length` elements, each a stride after the start of the last.

    Between GM and UB a run has any length, and in UB filler follows it up to the end of its 32-byte block.
    Elsewhere it is a multiple of 32 bytes.

        dma.copy %src to %dst bursts(%rows) length(%cols) src_stride(%ld) dst_stride(%pitch)
          : memref<?xf16, "gm"> to memref<?xf16, "ub">
    """

    name = "dma.copy"
    bursts = operand_def(INDEX)
    length = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    dst_stride = operand_def(INDEX)

    def verify_operands(self) -> None:
        require_memory("the source", self.src, Memory.GM, Memory.L1, Memory.UB)
        require_memory("the destination", self.dst, Memory.GM, Memory.L1, Memory.UB)
        require_same_dtype(self.src, self.dst)

    @property
    def is_padded(self) -> bool:
        """Whether it is DataCopyPad."""
        return {memory_of(self.src), memory_of(self.dst)} == {Memory.GM, Memory.UB}

    def limits(self, value: Values) -> Iterator[Limit]:
        dtype, bursts = dtype_of(self.src), value(self.bursts)
        length, most_blocks = dtype.bytes(value(self.length)), MAX_FIELD * BLOCK_BYTES
        yield Limit("bursts", bursts, MAX_BURSTS)
        if self.is_padded:
            yield Limit("length in bytes", length, _MAX_PADDED_BYTES)
        else:
            yield Limit("length in bytes", length, most_blocks, multiple=BLOCK_BYTES)
        for name, pointer, elements in (("dst", self.dst, self.dst_stride), ("src", self.src, self.src_stride)):
            stride, steps = dtype.bytes(value(elements)), bursts > 1
            if self.is_padded and memory_of(pointer) is Memory.GM:
                yield Limit(f"{name} gap in bytes", stride - length, 2**32 - 1, when=steps)
            else:
                yield Limit(f"{name} gap in bytes", stride - length, most_blocks, when=steps)
                yield Limit(f"{name}_stride in bytes", stride, multiple=BLOCK_BYTES, when=steps)


@operation(*MOVE)
class Nd2NzOp(Transfer):
    """Reads `lines` lines of `length` elements, and writes them as fractals with `dst_stride` lines to a panel.

    It fills each line up to 32 bytes with zeros.

        dma.nd2nz %src to %dst lines(%m) length(%k) src_stride(%ld) dst_stride(%m16)
          : memref<?xf16, "gm"> to memref<?xf16, "l1">
    """

    name = "dma.nd2nz"
    lines = operand_def(INDEX)
    length = operand_def(INDEX)
    src_stride = operand_def(INDEX)
    dst_stride = operand_def(INDEX)

    def verify_operands(self) -> None:
        require_memory("the source", self.src, Memory.GM)
        require_memory("the destination", self.dst, Memory.L1)
        require_same_dtype(self.src, self.dst)

    def limits(self, value: Values) -> Iterator[Limit]:
        dtype = dtype_of(self.src)
        length, src_stride = value(self.length), value(self.src_stride)
        if dtype.bits < 8:  # The instruction counts these as bytes.
            length, src_stride = dtype.bytes(length), dtype.bytes(src_stride)
        elif dtype.bits == 64:  # It has no such form, and moves each as two words.
            length, src_stride = 2 * length, 2 * src_stride
        yield Limit("lines", value(self.lines), _MAX_ND2NZ_LINES)
        yield Limit("length", length, MAX_FIELD)
        yield Limit("src_stride", src_stride, MAX_FIELD, lowest=1)
        yield Limit("dst_stride", value(self.dst_stride), _MAX_ND2NZ_LINES, lowest=1)


Dma = Dialect("dma", [AllocOp, TurnOp, SlotOp, AtOp, ReadOp, CopyOp, Nd2NzOp], [CountAttr])
