"""A `tile.map` as a double-buffered loop over chunks that fit UB."""

from dataclasses import dataclass
from functools import partial

from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ...dialects import dma, tile, vector
from ...dialects.errors import UnsupportedError
from ...dialects.machine import Layout, Memory, Pipe, ceil_div, round_up
from ...dialects.support.instruction import CoresOp
from ...dialects.support.location import located
from ..support.builder import Index, IndexLike, before, emit, first_match, for_, maximum, minimum, offset, pieces
from ..support.matrix import Matrix
from ..support.walk import find
from .arithmetic import Evaluation, live_ops
from .conversion import transpose
from .elementary import expand_to_primitives
from .unified_buffer import MapBuffers, UnifiedBuffer

_GRANULE = 32
"""A chunk's pitch is a multiple of this many elements, which aligns its rows in every type."""
_BROADCAST_WIDTH = 1024
"""The widest chunk that the 8-bit repeat strides of a broadcast can step over."""
_PLANE_ROOM = 8
"""Planes to sum take this many chunks' room, and shorten the chunk if they are more."""


def lower_maps(section: CoresOp) -> None:
    if maps := find(section, tile.MapOp):
        ub = UnifiedBuffer(section, maps[0])
        for op in maps:
            expand_to_primitives(op.body.block)
            with before(op), ub.buffers_for(op) as buffers:
                _lower_map(op, buffers)
        ub.settle_chunk_size()
        for op in maps:
            Rewriter.erase_op(op)


def _lower_map(op: tile.MapOp, buffers: MapBuffers) -> None:
    dst, body = Matrix(op.dst), op.body.block
    steps = live_ops(body)
    read = {operand for step in steps for operand in step.operands}
    inputs = zip(body.args, map(Matrix, op.inputs), strict=True)
    sources: dict[SSAValue, Matrix] = {element: matrix for element, matrix in inputs if element in read}
    for matrix in (dst, *sources.values()):
        _require_plain(matrix, dst, op)
    is_transposed = any(_is_transposed(matrix, dst.layout) for matrix in sources.values())
    if is_transposed:
        buffers.need_chunks_of(_GRANULE**2)
    height, pitch = _chunk_shape(dst, list(sources.values()), buffers.chunk_size)
    lines, length = dst.lines_and_length
    with pieces("line", lines, height) as down, pieces("place", length, pitch) as across:
        chunk, first = _Chunk(buffers, dst.layout, down, across, pitch), next(iter(sources.values()), None)
        if (
            len(steps) == 1
            and first
            and first.memory is dst.memory is Memory.GM
            and not is_transposed
            and _is_stored(first)
        ):
            chunk.store(chunk.load(first, reader=Pipe.MTE3), dst)
            return
        builders = {element: partial(chunk.expand, chunk.load(x), x) for element, x in sources.items()}
        out = buffers.slot("out_ub", dst.dtype, Pipe.MTE3 if dst.memory is Memory.GM else Pipe.V)
        result = Evaluation(body, builders, buffers.scratch, chunk.count).into(out)
        if result is not out:
            _copy(result, out, 1, chunk.count, chunk.count, chunk.count)
        chunk.store(out, dst)


def _require_plain(matrix: Matrix, dst: Matrix, op: tile.MapOp) -> None:
    if matrix.layout.is_fractal or isinstance(matrix.origin, tile.DecodeOp):
        raise UnsupportedError(located(op, "here a map's matrices must be in row or col layout, not in fractals"))
    if _is_transposed(matrix, dst.layout) and (matrix.memory is Memory.UB or isinstance(matrix.origin, tile.SumOp)):
        raise UnsupportedError(located(op, f"a sum, or an input in ub, must be in {dst.layout} layout like the result"))


def _is_stored(matrix: Matrix) -> bool:
    """Whether each of its elements lies in memory."""
    return not matrix.layout.is_broadcast and not isinstance(matrix.origin, tile.SumOp)


def _chunk_shape(dst: Matrix, sources: list[Matrix], room: Index) -> tuple[Index, Index]:
    """The lines of a chunk, and the elements from one to the next."""
    is_transposed = any(_is_transposed(matrix, dst.layout) for matrix in sources)
    for origin in (matrix.origin for matrix in sources):
        if isinstance(origin, tile.SumOp):
            room = maximum(minimum(room, room * _PLANE_ROOM // origin.planes) // _GRANULE * _GRANULE, _GRANULE)
    widest = maximum(room // _GRANULE**2, 1) * _GRANULE if is_transposed else room
    if any(matrix.layout.is_broadcast for matrix in sources):
        widest = minimum(widest, _BROADCAST_WIDTH)
    length = maximum(dst.lines_and_length[1], 1)
    pitch = round_up(ceil_div(length, ceil_div(length, widest)), _GRANULE).named("pitch")
    height = minimum(room // pitch, vector.MAX_REPEATS)
    return maximum(height // _GRANULE * _GRANULE, minimum(height, _GRANULE)) if is_transposed else height, pitch


def _is_transposed(matrix: Matrix, layout: Layout) -> bool:
    return not matrix.layout.is_broadcast and matrix.layout != layout


def _copy(
    src: SSAValue, dst: SSAValue, bursts: IndexLike, length: IndexLike, src_stride: IndexLike, dst_stride: IndexLike
) -> None:
    emit(dma.CopyOp, src=src, dst=dst, bursts=bursts, length=length, src_stride=src_stride, dst_stride=dst_stride)


@dataclass(frozen=True)
class _Chunk:
    """Some lines of the output, `pitch` apart in UB."""

    buffers: MapBuffers
    layout: Layout
    down: tuple[Index, Index]
    across: tuple[Index, Index]
    pitch: Index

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

    def load(self, matrix: Matrix, reader: Pipe = Pipe.V) -> SSAValue:
        if matrix.memory is Memory.UB:
            return self.pointer_in(matrix)
        if isinstance(origin := matrix.origin, tile.SumOp):
            return self._sum_planes(matrix, Index.of(origin.planes), Index.of(origin.stride))
        room = (0, _BROADCAST_WIDTH) if matrix.layout.is_broadcast else (1, 0)
        pointer = self.buffers.slot("in_ub", matrix.dtype, reader, *room)
        source = self.pointer_in(matrix)
        if matrix.layout.is_broadcast:
            values = self.broadcast_values(matrix)
            _copy(source, pointer, 1, values, values, _BROADCAST_WIDTH)
        elif _is_transposed(matrix, self.layout):
            _copy(source, pointer, self.length, self.lines, matrix.stride, round_up(self.lines, _GRANULE))
        else:
            _copy(source, pointer, self.lines, self.length, matrix.stride, self.pitch)
        return pointer

    def _sum_planes(self, matrix: Matrix, planes: Index, plane_stride: Index) -> SSAValue:
        total = self.buffers.slot("planes_ub", matrix.dtype, Pipe.V, _PLANE_ROOM)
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
        if not _is_transposed(matrix, self.layout):
            return loaded
        transposed = self.buffers.scratch.take(matrix.dtype)
        transpose(loaded, transposed, self.lines, round_up(self.lines, _GRANULE), self.pitch)
        return transposed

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
        length = round_up(self.length, dst.dtype.c0) if dst.memory is Memory.UB else self.length
        _copy(result, self.pointer_in(dst), self.lines, length, self.pitch, dst.stride)
