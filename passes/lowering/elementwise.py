"""A `tile.map` as a double-buffered loop over chunks that fit UB."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial

from xdsl.ir import Block, SSAValue
from xdsl.rewriter import Rewriter

from ...dialects import dma, tile, vector
from ...dialects.errors import UnsupportedError
from ...dialects.machine import BF16, F32, DType, Layout, Memory, Pipe, ceil_div, round_up
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp
from ...dialects.support.location import located
from ..support.builder import (
    Index,
    IndexLike,
    before,
    emit,
    first_match,
    for_,
    if_,
    maximum,
    minimum,
    offset,
    pieces,
    select,
)
from ..support.matrix import PITCH_GRANULE, Matrix
from ..support.walk import find
from .arithmetic import Evaluation, Extent, Strided, live_ops
from .conversion import store_as_fractals, transpose
from .elementary import expand_to_primitives
from .reduction import PARTIALS_PER_ROW, RowReduction
from .unified_buffer import MapBuffers, UnifiedBuffer

WIDEST_CHUNK = 1024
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
    first = next(iter(sources.values()), None)
    is_copy = (
        len(steps) == 1 and first and _is_stored(first) and first.layout is dst.layout and not dst.layout.is_fractal
    )
    if first and is_copy and first.memory is not dst.memory:
        _transfer(first, dst)
        return
    plan = _plan_chunks(op, list(sources.values()), buffers)
    reduction = RowReduction(op.reduce.data, buffers) if op.reduce else None
    cut = _whole if op.room else pieces
    with if_(plan.lines * plan.length > 0 if op.room else Index(True)), cut("line", plan.lines, plan.height) as down:
        with cut("place", plan.length, plan.pitch) as across:
            chunk = _Chunk(buffers, plan, down, across)
            if reduction:
                reduction.add(chunk.evaluate(body, sources, None), chunk.extent, *across)
            elif first and is_copy and dst.memory is Memory.GM:
                chunk.store(chunk.load(first, reader=Pipe.MTE3), dst)
            else:
                chunk.compute(body, sources, dst)
        if reduction:
            reduction.store(dst.slice(down[0], 0, down[1], dst.cols))


def _whole(name: str, total: Index, size: Index) -> AbstractContextManager[tuple[Index, Index]]:
    """`pieces`, where there is only one."""
    return nullcontext((Index(0), total))


def _require_plain(matrix: Matrix, dst: Matrix, op: tile.MapOp) -> None:
    if matrix.memory is Memory.L1 and (Memory.UB, Memory.L1) not in target_of(op).arch.routes:
        raise UnsupportedError(located(op, f"the vector cores of {target_of(op).name} cannot write to l1"))
    is_reachable = matrix.memory is Memory.GM or (matrix.memory is Memory.L1 and matrix.value is dst.value)
    if (matrix.layout.is_fractal and not (is_reachable and matrix.layout.has_panels)) or isinstance(
        matrix.origin, tile.DecodeOp
    ):
        raise UnsupportedError(located(op, "a map's fractals must be nz or zn in gm, or its result in l1"))
    layout = dst.layout.plain
    if _is_transposed(matrix, layout) and (matrix.memory is Memory.UB or isinstance(matrix.origin, tile.SumOp)):
        raise UnsupportedError(located(op, f"a sum, or an input in ub, must be in {layout} layout like the result"))
    if (matrix.layout.is_fractal or matrix.dtype.bits < 8) and matrix.layout.plain is not layout:
        raise UnsupportedError(located(op, "an input in fractals, or of 4 bits, must have lines like the result's"))
    if matrix.dtype.bits < 8 and (matrix.layout.is_broadcast or matrix.memory is not Memory.GM):
        raise UnsupportedError(located(op, "an input of 4 bits must be a whole matrix in gm"))
    if (matrix.layout, matrix.memory) == (Layout.PER_ROW, Memory.UB):
        if matrix.is_pitched and layout is Layout.COL:
            raise UnsupportedError(located(op, "a buffer in per_row layout needs a result in rows, not in columns"))
        if matrix.value is dst.value and not matrix.is_pitched:
            raise UnsupportedError(located(op, "in ub, only a tile.buffer can be written in per_row layout"))


def _transfer(src: Matrix, dst: Matrix) -> None:
    """Between GM and UB, with no buffer in between."""
    lines, length = dst.lines_and_length
    with if_(length > 0), pieces("line", lines, dma.MAX_BURSTS) as (line, bursts):
        block = dst.lines(line, bursts)
        _copy(src.slice(*block).pointer, dst.slice(*block).pointer, bursts, length, src.stride, dst.stride)


def _is_stored(matrix: Matrix) -> bool:
    """Whether each of its elements lies in memory."""
    return not matrix.layout.is_broadcast and not isinstance(matrix.origin, tile.SumOp)


@dataclass(frozen=True)
class _Plan:
    """How a map's `lines` of `length` elements are cut into chunks of `height` lines, which lie `pitch` apart in UB."""

    layout: Layout
    lines: Index
    length: Index
    height: Index
    pitch: Index
    in_place: frozenset[Matrix]
    """The matrices that already lie in UB as a chunk does."""


def _plan_chunks(op: tile.MapOp, sources: list[Matrix], buffers: MapBuffers) -> _Plan:
    dst, room = Matrix(op.dst), buffers.chunk_size
    layout, (lines, length) = dst.layout.plain, dst.lines_and_length
    if dst.layout is Layout.PER_ROW and not op.reduce:  # Each row is the one block that its value fills.
        pitch, in_place = dst.stride, frozenset(matrix for matrix in (dst, *sources) if matrix.is_pitched)
        return _Plan(layout, lines, pitch, minimum(room // pitch, vector.MAX_REPEATS), pitch, in_place)
    for origin in (matrix.origin for matrix in sources):
        if isinstance(origin, tile.SumOp):
            room = minimum(room, room * _PLANE_ROOM // origin.planes) // PITCH_GRANULE * PITCH_GRANULE
            room = maximum(room, PITCH_GRANULE)
    is_transposed = any(_is_transposed(matrix, layout) for matrix in sources)
    granule = max([PITCH_GRANULE, *(matrix.dtype.c0 for matrix in sources)])
    keeps_pitch = granule == PITCH_GRANULE and not is_transposed
    in_place = frozenset(x for x in (dst, *sources) if x.is_pitched and x.layout is layout and keeps_pitch)
    if op.room:
        if is_transposed or dst.layout.is_fractal or any(isinstance(x.origin, tile.SumOp) for x in sources):
            raise UnsupportedError(located(op, "a map with room cannot transpose, sum planes or write fractals"))
        return _Plan(layout, lines, length, lines, round_up(length, granule), in_place)
    widest = room
    if dst.layout.is_fractal:
        buffers.need_chunks_of(vector.BLOCKS_PER_REPEAT * granule)
        widest = minimum(room // vector.BLOCKS_PER_REPEAT // granule * granule, WIDEST_CHUNK)
    if is_transposed:
        buffers.need_chunks_of(PITCH_GRANULE**2 * (4 if op.reduce else 1))
        widest = maximum(room // PITCH_GRANULE**2, 1) * PITCH_GRANULE
    if op.reduce or any(matrix.layout.is_broadcast for matrix in sources):
        widest = minimum(widest, WIDEST_CHUNK)
    across = ceil_div(maximum(length, 1), widest)
    pitch = round_up(ceil_div(maximum(length, 1), across), granule).named("pitch")
    height = minimum(room // pitch, vector.MAX_REPEATS)
    if op.reduce:
        height = minimum(height, buffers.chunk_size // PARTIALS_PER_ROW)
    if is_transposed:
        height = maximum(height // PITCH_GRANULE * PITCH_GRANULE, minimum(height, PITCH_GRANULE))
    if dst.layout.is_fractal:
        height = height // vector.BLOCKS_PER_REPEAT * vector.BLOCKS_PER_REPEAT
    if in_place:  # A piece of a line has another pitch than its buffer.
        height = select(across > 1, 1, height)
    return _Plan(layout, lines, length, height, pitch, in_place)


def _is_transposed(matrix: Matrix, layout: Layout) -> bool:
    return not matrix.layout.is_broadcast and matrix.layout.plain != layout


def _copy(
    src: SSAValue, dst: SSAValue, bursts: IndexLike, length: IndexLike, src_stride: IndexLike, dst_stride: IndexLike
) -> None:
    emit(dma.CopyOp, src=src, dst=dst, bursts=bursts, length=length, src_stride=src_stride, dst_stride=dst_stride)


@dataclass(frozen=True)
class _Chunk:
    """Some lines of the output, `pitch` apart in UB."""

    buffers: MapBuffers
    plan: _Plan
    down: tuple[Index, Index]
    across: tuple[Index, Index]

    @property
    def layout(self) -> Layout:
        return self.plan.layout

    @property
    def pitch(self) -> Index:
        return self.plan.pitch

    @property
    def lines(self) -> Index:
        return self.down[1]

    @property
    def length(self) -> Index:
        return self.across[1]

    @property
    def count(self) -> Index:
        return self.lines * self.pitch

    @cached_property
    def extent(self) -> Extent:
        if not self.plan.in_place:
            return Extent(self.lines, self.pitch, self.pitch, self.count)
        width = minimum(round_up(self.length, PITCH_GRANULE), self.pitch)  # A last piece must not run past its line.
        return Extent(self.lines, self.pitch, width, self.lines * width)

    def evaluate(self, body: Block, sources: dict[SSAValue, Matrix], out: SSAValue | None) -> SSAValue:
        loaded = {element: (self.load(matrix), matrix) for element, matrix in sources.items()}
        for element, (pointer, matrix) in loaded.items():
            if matrix.layout.is_broadcast and matrix.dtype == BF16:  # Widened now, it needs no barrier of its own.
                count = self.broadcast_values(matrix)
                loaded[element] = self.buffers.scratch.cast(pointer, F32, count, elements=WIDEST_CHUNK), matrix
        is_full = {x: not matrix.layout.is_broadcast or matrix in self.plan.in_place for x, matrix in sources.items()}
        full = {x: partial(self._in_lines, *loaded[x]) for x in sources if is_full[x]}
        broadcasts = {x: partial(self._broadcast, *loaded[x]) for x in sources if not is_full[x]}
        return Evaluation(body, full, broadcasts, self.buffers.scratch, self.extent).into(out)

    def compute(self, body: Block, sources: dict[SSAValue, Matrix], dst: Matrix) -> None:
        is_in_place, count = dst in self.plan.in_place, self.extent.count
        if dst.memory is not Memory.GM and not is_in_place:
            self.store(self.evaluate(body, sources, None), dst)
            return
        out = self.pointer_in(dst) if is_in_place else self.buffers.slot("out_ub", dst.dtype, Pipe.MTE3)
        if (result := self.evaluate(body, sources, out)) is not out:
            _copy(result, out, 1, count, count, count)
        if not is_in_place:
            self.store(out, dst)

    def pointer_in(self, matrix: Matrix) -> SSAValue:
        return self.part_of(matrix).pointer

    def part_of(self, matrix: Matrix) -> Matrix:
        start = self.layout.outer_inner(self.down[0], self.across[0])
        return matrix.slice(*start, *self.layout.outer_inner(self.lines, self.length))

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
        room = (0, WIDEST_CHUNK) if matrix.layout.is_broadcast else (1, 0)
        pointer = self.buffers.slot("in_ub", matrix.dtype, reader, *room)
        source = self.pointer_in(matrix)
        if matrix.layout.is_broadcast:
            values = self.broadcast_values(matrix)
            _copy(source, pointer, 1, values, values, WIDEST_CHUNK)
        elif matrix.layout.is_fractal:
            c0 = matrix.dtype.c0
            with for_("panel", 0, self.length, c0) as place:
                _copy(offset(source, place * matrix.stride), offset(pointer, place), self.lines, c0, c0, self.pitch)
        elif _is_transposed(matrix, self.layout):
            _copy(source, pointer, self.length, self.lines, matrix.stride, round_up(self.lines, PITCH_GRANULE))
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

    def _in_lines(self, loaded: SSAValue, matrix: Matrix) -> SSAValue:
        """What `load` brought, laid out as the chunk is."""
        if matrix in self.plan.in_place:
            return loaded
        if matrix.memory is Memory.UB:
            pitched, length = self.buffers.scratch.take(matrix.dtype), round_up(self.length, matrix.dtype.c0)
            _copy(loaded, pitched, self.lines, length, matrix.stride, self.pitch)
            return pitched
        if not _is_transposed(matrix, self.layout):
            return loaded if isinstance(matrix.origin, tile.SumOp) else self.buffers.scratch.borrow(loaded)
        transposed = self.buffers.scratch.take(matrix.dtype)
        transpose(loaded, transposed, self.lines, round_up(self.lines, PITCH_GRANULE), self.pitch)
        return transposed

    def _broadcast(self, loaded: SSAValue, matrix: Matrix, dtype: DType) -> Strided:
        """A line of values, or a block filled with each."""
        scratch, count = self.buffers.scratch, self.broadcast_values(matrix)
        if matrix.is_pitched:
            return Strided(loaded, 0, 1)
        values = scratch.cast(scratch.hold(loaded), dtype, count, elements=WIDEST_CHUNK)
        if self.varies_along_lines(matrix):
            return Strided(values, 1, 0)
        blocks = scratch.take(dtype, (vector.MAX_REPEATS + 1) * dtype.c0)
        emit(vector.BrcbOp, src=values, dst=blocks, repeats=ceil_div(count, vector.BLOCKS_PER_REPEAT))
        scratch.release(values)
        return Strided(blocks, 0, int(matrix.layout is not Layout.SCALAR))

    def store(self, result: SSAValue, dst: Matrix) -> None:
        if dst.layout.is_fractal:
            fractals = self.buffers.slot("out_ub", dst.dtype, Pipe.MTE3)
            return store_as_fractals(result, fractals, self.lines, self.length, self.pitch, self.part_of(dst))
        length = round_up(self.length, dst.dtype.c0) if dst.memory is Memory.UB else self.length
        _copy(result, self.pointer_in(dst), self.lines, length, self.pitch, dst.stride)
