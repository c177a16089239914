"""A `tile.map` as a double-buffered loop over chunks that fit UB."""

from dataclasses import dataclass
from functools import partial

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import SSAValue

from ...dialects import dma, tile, vector
from ...dialects.errors import CapacityError, UnsupportedError
from ...dialects.machine import DType, Layout, Memory, ceil_div, round_up
from ...dialects.spec.epilogue import ACC
from ...dialects.support.attributes import target_of
from ...dialects.support.syntax import INDEX
from ..builder import Index, IndexLike, emit, first_match, for_, maximum, minimum, offset, pieces
from ..handoff import UB_SLOT_BYTES, UB_SLOTS
from ..kernel import allocate, next_turn, outside_loops, slot
from ..matrix import Matrix, Output
from .arithmetic import Evaluation, Scratch
from .conversion import transpose

_GRANULE = 32
"""A chunk's pitch is a multiple of this many elements, which aligns its rows in every type."""
_WHOLE_REPEATS = 128
"""A buffer holds a multiple of this many elements, so that Compare can round its count up to whole repeats."""
_BROADCAST_WIDTH = 1024
"""The widest chunk that the 8-bit repeat strides of a broadcast can step over."""
_PLANE_ROOM = 8
"""Planes to sum take this many chunks' room, and shorten the chunk if they are more."""


def lower_map(op: tile.MapOp) -> None:
    output, src = Output.of(op), Matrix(op.src) if op.src else None
    layout, (lines, length) = output.dst.layout, output.dst.lines_and_length
    sources = {f"in{i}": matrix for i, matrix in enumerate(output.inputs) if output.epilogue.uses(f"in{i}")}
    sources |= {ACC: src} if src else {}
    if any(matrix.layout.is_fractal for matrix in (output.dst, *sources.values())):
        raise UnsupportedError("an epilogue's inputs must be in row or col layout, not in fractals")
    is_turned = any(_is_turned(matrix, layout) for matrix in sources.values())
    buffers = _Buffers(op)

    room = buffers.chunk_size
    if op.planes:
        room = maximum(minimum(room, room * _PLANE_ROOM // op.planes) // _GRANULE * _GRANULE, _GRANULE)
    widest = maximum(room // _GRANULE**2, 1) * _GRANULE if is_turned else room
    if any(matrix.layout.is_broadcast for matrix in sources.values()):
        widest = minimum(widest, _BROADCAST_WIDTH)
    length = maximum(length, 1)
    pitch = round_up(ceil_div(length, ceil_div(length, widest)), _GRANULE).named("pitch")
    height = minimum(room // pitch, vector.MAX_REPEATS)
    if is_turned:
        height = maximum(height // _GRANULE * _GRANULE, minimum(height, _GRANULE))

    with pieces("line", lines, height) as down, pieces("place", output.dst.lines_and_length[1], pitch) as across:
        chunk = _Chunk(buffers, layout, down, across, pitch, next_turn())
        loaded = {
            name: chunk.sum_planes(matrix, Index.of(op.planes), Index.of(op.plane_stride))
            if name == ACC and op.planes and op.plane_stride
            else chunk.load(name, matrix)
            for name, matrix in sources.items()
        }
        is_copy = src and (src.dtype, src.memory) == (output.dst.dtype, Memory.GM) and not output.epilogue
        if is_copy and not is_turned:
            chunk.store(loaded[ACC], output.dst)
        else:
            builders = {name: partial(chunk.expand, pointer, sources[name]) for name, pointer in loaded.items()}
            types = src.dtype if src else output.dst.dtype.accumulator, [matrix.dtype for matrix in output.inputs]
            out = slot(buffers.ring("out_ub", output.dst.dtype), chunk.turn)
            result = Evaluation(output.epilogue, builders, types, buffers.scratch, chunk.count).into(out)
            if result is not out:
                _copy(result, out, 1, chunk.count, chunk.count, chunk.count)
            chunk.store(out, output.dst)
    buffers.fill_ub(smallest=_GRANULE**2 if is_turned else _WHOLE_REPEATS)


def _is_turned(matrix: Matrix, layout: Layout) -> bool:
    return not matrix.layout.is_broadcast and matrix.layout != layout


def _copy(
    src: SSAValue, dst: SSAValue, bursts: IndexLike, length: IndexLike, src_stride: IndexLike, dst_stride: IndexLike
) -> None:
    emit(dma.CopyOp, src=src, dst=dst, bursts=bursts, length=length, src_stride=src_stride, dst_stride=dst_stride)


class _Buffers:
    """A map's share of UB. The chunk's size is settled last, when it is known how many buffers there are."""

    def __init__(self, op: tile.MapOp) -> None:
        self.op, self.chip = op, target_of(op)
        self.bits_per_element = 0
        self.fixed_bytes = UB_SLOTS * UB_SLOT_BYTES if op.src and Matrix(op.src).memory is Memory.UB else 0
        self.scratch = Scratch(lambda dtype: self.ring("scratch", dtype, slots=1), self.chip.arch)
        with outside_loops(op):
            self._size = arith.ConstantOp(IntegerAttr(0, INDEX))
        self.chunk_size = Index(self._size.result)

    def ring(self, name: str, dtype: DType, chunks: int = 1, elements: int = 0, slots: int = 2) -> SSAValue:
        self.bits_per_element += dtype.bits * chunks * slots
        self.fixed_bytes += dtype.bytes(elements) * slots
        with outside_loops(self.op):
            return allocate(name, dtype, Memory.UB, self.chunk_size * chunks + elements, slots)

    def fill_ub(self, smallest: int) -> None:
        capacity = self.chip.usable(Memory.UB)
        size = (capacity - self.fixed_bytes) * 8 // self.bits_per_element // _WHOLE_REPEATS * _WHOLE_REPEATS
        if size < smallest:
            needed = smallest * self.bits_per_element // 8 + self.fixed_bytes
            raise CapacityError(f"this epilogue needs at least {needed:,} bytes of ub, which has {capacity:,}")
        self._size.value = IntegerAttr(size, INDEX)


@dataclass(frozen=True)
class _Chunk:
    """Some lines of the output, `pitch` apart in UB."""

    buffers: _Buffers
    layout: Layout
    down: tuple[Index, Index]
    across: tuple[Index, Index]
    pitch: Index
    turn: Index

    @property
    def lines(self) -> Index:
        return self.down[1]

    @property
    def length(self) -> Index:
        return self.across[1]

    @property
    def count(self) -> Index:
        return self.lines * self.pitch

    def pointer_in(self, matrix: Matrix) -> SSAValue:
        start = self.layout.outer_inner(self.down[0], self.across[0])
        return matrix.slice(*start, *self.layout.outer_inner(self.lines, self.length)).pointer

    def varies_along_lines(self, matrix: Matrix) -> bool:
        return matrix.layout is (Layout.PER_COL if self.layout.lines_are_rows else Layout.PER_ROW)

    def broadcast_values(self, matrix: Matrix) -> Index:
        if matrix.layout is Layout.SCALAR:
            return Index(1)
        return self.length if self.varies_along_lines(matrix) else self.lines

    def load(self, name: str, matrix: Matrix) -> SSAValue:
        if matrix.memory is Memory.UB:
            return self.pointer_in(matrix)
        room = (0, _BROADCAST_WIDTH) if matrix.layout.is_broadcast else (1, 0)
        pointer = slot(self.buffers.ring(f"{name}_ub", matrix.dtype, *room), self.turn)
        source = self.pointer_in(matrix)
        if matrix.layout.is_broadcast:
            values = self.broadcast_values(matrix)
            _copy(source, pointer, 1, values, values, _BROADCAST_WIDTH)
        elif _is_turned(matrix, self.layout):
            _copy(source, pointer, self.length, self.lines, matrix.stride, round_up(self.lines, _GRANULE))
        else:
            _copy(source, pointer, self.lines, self.length, matrix.stride, self.pitch)
        return pointer

    def sum_planes(self, matrix: Matrix, planes: Index, plane_stride: Index) -> SSAValue:
        total = slot(self.buffers.ring("planes_ub", matrix.dtype, _PLANE_ROOM), self.turn)
        source, count = self.pointer_in(matrix), self.count

        def load_each_plane() -> None:
            with for_("plane", 0, planes) as plane:
                ends = offset(source, plane * plane_stride), offset(total, plane * count)
                _copy(*ends, self.lines, self.length, matrix.stride, self.pitch)

        first_match(
            [(self.lines.equals(1), lambda: _copy(source, total, planes, self.length, plane_stride, count))],
            load_each_plane,
        )
        with for_("plane", 1, planes) as plane:
            emit(vector.AddOp, lhs=total, rhs=offset(total, plane * count), dst=total, count=count)
        return total

    def expand(self, loaded: SSAValue, matrix: Matrix) -> SSAValue:
        """What `load` brought, with a value for each of the chunk's elements."""
        if matrix.layout.is_broadcast:
            return self._broadcast(loaded, matrix)
        if matrix.memory is Memory.UB:
            pitched, length = self.buffers.scratch.take(matrix.dtype), round_up(self.length, matrix.dtype.c0)
            _copy(loaded, pitched, self.lines, length, matrix.stride, self.pitch)
            return pitched
        if not _is_turned(matrix, self.layout):
            return loaded
        turned = self.buffers.scratch.take(matrix.dtype)
        transpose(loaded, turned, self.lines, round_up(self.lines, _GRANULE), self.pitch)
        return turned

    def _broadcast(self, loaded: SSAValue, matrix: Matrix) -> SSAValue:
        scratch, dtype = self.buffers.scratch, matrix.dtype.accumulator
        count, along = self.broadcast_values(matrix), self.varies_along_lines(matrix)
        values = scratch.cast(loaded, dtype, count)
        if not along:
            blocks = scratch.take(dtype)
            emit(vector.BrcbOp, src=values, dst=blocks, repeats=ceil_div(count, vector.BLOCKS_PER_REPEAT))
            scratch.release(values)
            values = blocks
        spread = scratch.take(dtype)
        with pieces("strip", self.pitch, dtype.c0 * vector.BLOCKS_PER_REPEAT) as (strip, width):
            emit(
                vector.CopyOp,
                src=offset(values, strip) if along else values,
                dst=offset(spread, strip),
                repeats=self.lines,
                blocks=width // dtype.c0,
                src_block_stride=int(along),
                src_repeat_stride=int(not along and matrix.layout is not Layout.SCALAR),
                dst_block_stride=1,
                dst_repeat_stride=self.pitch // dtype.c0,
            )
        scratch.release(values)
        return spread

    def store(self, result: SSAValue, dst: Matrix) -> None:
        _copy(result, self.pointer_in(dst), self.lines, self.length, self.pitch, dst.stride)
