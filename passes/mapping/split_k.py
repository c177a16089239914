"""Shares the K of a block among several cores, and sums their parts."""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import Rewriter

from ...dialects import tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import F32, VECTOR_CORES_PER_CUBE, CoreKind, Layout, Memory, ceil_div, round_up
from ...dialects.machine.transfers import CACHE_LINE_BYTES
from ...dialects.support.instruction import Accessor
from ...dialects.support.location import located
from ..support.buffers import allocate, cores, invariant
from ..support.builder import (
    Index,
    before,
    body_of,
    emit,
    even_share,
    first_match,
    for_,
    if_,
    maximum,
    minimum,
    offset,
    select,
)
from ..support.elementwise import Map
from ..support.matrix import Matrix
from ..support.replay import Replay
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import find
from .cube_sum import sum_on_cubes
from .spread import MIN_CHUNK, spread_map, write_through_rows
from .staging import k_tiles_of
from .tasks import Grid

_CHUNKS_IN_UB = 768
"""How many of the smallest chunks CATLASS holds in UB at once, over all slices."""


@dataclass(frozen=True)
class _Task:
    """A task's one multiply, and the map that reads its sums."""

    op: tile.TasksOp
    mma: tile.MmaOp
    epilogue: tile.MapOp

    @staticmethod
    def of(op: tile.TasksOp) -> "_Task":
        match find(op, Accessor):
            case [tile.MmaOp() as mma, tile.MapOp() as epilogue] if (
                list(epilogue.inputs).count(mma.c) == 1
                and isinstance(mma.c.owner, tile.BufferOp)
                and mma.parent is epilogue.parent
                and Index.of(mma.accumulate).value is False
                and not mma.bias
            ):
                if Matrix(epilogue.dst).layout is not Layout.ROW:  # The parts are summed in rows.
                    write_through_rows(epilogue, Index.of(op.cores) * VECTOR_CORES_PER_CUBE)
                return _Task(op, mma, epilogue)
            case _:
                needed = "one tile.mma that starts a tile.buffer from zero, and then one tile.map of that"
                raise UnsupportedError(located(op, f"to split K, a task must be {needed}"))

    @property
    def sums(self) -> int:
        """The accumulator's place among the map's inputs."""
        return list(self.epilogue.inputs).index(self.mma.c)

    def k_tiles(self) -> Index:
        depth, k_tile = (invariant(x.ssa, self.mma, "K") for x in (Matrix(self.mma.a).cols, k_tiles_of(self.mma)[0]))
        return ceil_div(depth, k_tile)

    def narrow(self, first_tile: Index, tiles: Index) -> None:
        with before(mma := self.mma):
            a, b, k_tile = Matrix(mma.a), Matrix(mma.b), k_tiles_of(mma)[0]
            start = (first_tile * k_tile).named("k_start")
            depth = minimum(tiles * k_tile, a.cols - start).named("k_length")
            mma.operands[0], mma.operands[1] = (
                a.slice(0, start, a.rows, depth).value,
                b.slice(start, 0, depth, b.cols).value,
            )

    def store_part(self, dst: Matrix) -> None:
        emit(tile.StoreOp, src=self.mma.c, dst=dst.value)


class SliceEveryBlock(Pattern[tile.TasksOp]):
    def matches(self, op: tile.TasksOp) -> bool:
        return op.split_k is not None

    def rewrite(self, op: tile.TasksOp, rewriter: PatternRewriter) -> None:
        task = _Task.of(op)
        work, grid, slices = Map.of(task.epilogue), Grid(op), Index.of(cast(SSAValue, op.split_k))
        _require_whole_blocks(task)
        c, k_tiles = work.dst.whole, task.k_tiles()
        matrix_size = c.rows * c.cols
        plane_size = matrix_size * c.matrices
        if op.cube_sum:
            _require_f32_sums(task)
            plane_size = round_up(plane_size, F32.elements(CACHE_LINE_BYTES))
        partials = allocate("partials", Matrix(task.mma.c).dtype, Memory.GM, plane_size * slices)

        def plane(pointer: SSAValue) -> Matrix:
            return Matrix.view(pointer, Layout.ROW, *c.shape, None, batch=[c.matrices, matrix_size] if c.batch else [])

        with cores(CoreKind.CUBE, op.cores) as core, for_("task", core, grid.count * slices, op.cores) as number:
            part = (number // maximum(grid.count, 1)).named("slice")
            task.narrow(*even_share(k_tiles, slices, part))
            with before(task.epilogue):
                task.store_part(plane(offset(partials, part * plane_size)).sliced_by(work.dst.slices))
            grid.inline((number % maximum(grid.count, 1)).named("block"), body_of(number))

        total, count = plane(partials).summed(slices, plane_size), grid.cores * VECTOR_CORES_PER_CUBE
        whole = work.each(lambda matrix: matrix.whole).reading(task.sums, total)
        # Without gaps or other inputs, each matrix is one long line, and one copy reads a chunk of every plane.
        is_one_line = len(work.inputs) == 1 and not cast(tile.ViewOp, c.root).stride
        if is_one_line:
            whole = whole.each(lambda x: _as_one_line(x, matrix_size))
        if op.cube_sum:
            sum_on_cubes(whole, task.sums, Matrix.view(partials, Layout.ROW, slices, plane_size, None), grid.cores)
        elif is_one_line:
            chunk = minimum(round_up(plane_size // count, MIN_CHUNK), Index(_CHUNKS_IN_UB) // slices * MIN_CHUNK)
            spread_map(whole, count, [Index(1), maximum(chunk, MIN_CHUNK).named("chunk")])
        else:
            spread_map(whole, count)
        Rewriter.erase_op(task.epilogue)
        rewriter.erase(op)


def _as_one_line(matrix: Matrix, size: Index) -> Matrix:
    line = Matrix.view(
        cast(tile.ViewOp, matrix.root).pointer, Layout.ROW, 1, size, None, batch=list(matrix.batch or ())
    )
    return line.summed(*map(Index.of, matrix.op.operands[1:])) if isinstance(matrix.op, tile.SumOp) else line


def _require_f32_sums(task: _Task) -> None:
    if (dtype := Matrix(task.mma.c).dtype) != F32:
        raise UnsupportedError(located(task.op, f"cube_sum multiplies the parts by ones, and Mmad takes no {dtype}"))


def _require_whole_blocks(task: _Task) -> None:
    """The sums are mapped all at once, and not task by task."""
    op, dst = task.op, Matrix(task.epilogue.dst)
    for matrix in (Matrix(x) for x in (dst.value, *task.epilogue.inputs) if x is not task.mma.c):
        places = [[tuple(part.operands[1:5]) for part in x.slices] for x in (matrix, dst)]
        is_block = places[0] == places[1] and places[0][:1] == [op.body.block.args[:4]]
        is_grid = matrix.whole.shape == (Index.of(op.rows), Index.of(op.cols)) and not op.is_ancestor(matrix.origin)
        if not (is_block and is_grid):
            message = "to split K, each of its matrices must be the task's block of one that is as large as the grid"
            raise UnsupportedError(located(task.epilogue, message))


@dataclass(frozen=True)
class _Stream:
    """The K tiles of the shared blocks, end to end."""

    cores: Index
    k_tiles: Index
    blocks: Index

    def share(self, core: Index) -> tuple[Index, Index]:
        start, length = even_share(self.blocks * self.k_tiles, self.cores, core)
        return start, start + length

    def owner(self, k_tile: Index) -> Index:
        total = self.blocks * self.k_tiles
        size, remainder = total // self.cores, total % self.cores
        in_long_shares = remainder * (size + 1)
        later = remainder + (k_tile - in_long_shares) // maximum(size, 1)
        return select(k_tile < in_long_shares, k_tile // (size + 1), later)


class StreamLastRound(Pattern[tile.TasksOp]):
    def matches(self, op: tile.TasksOp) -> bool:
        return op.stream_k is not None

    def rewrite(self, op: tile.TasksOp, rewriter: PatternRewriter) -> None:
        _StreamK(_Task.of(op)).emit()
        rewriter.erase(op)


class _StreamK:
    def __init__(self, task: _Task) -> None:
        self.task, self.grid = task, Grid(task.op)
        count = self.grid.cores
        self.rounds = (self.grid.count // count).named("rounds")
        self.stream = _Stream(count, task.k_tiles(), self.grid.count % count)
        self.slot_size = Index.of(task.op.height) * task.op.width
        self.partials = allocate("partials", Matrix(task.mma.c).dtype, Memory.GM, self.slot_size * count * 2)

    def emit(self) -> None:
        with cores(CoreKind.VECTOR, self.grid.cores * VECTOR_CORES_PER_CUBE) as core, if_(self.stream.blocks > 0):
            self._sum_parts(core)
        reducers = body_of(core).parent_op()
        assert reducers is not None
        with before(reducers), cores(CoreKind.CUBE, self.grid.cores) as core:
            self._multiply(core)

    def _part(self, core: Index, block: Index, like: Matrix) -> Matrix:
        """Slot `core + block` is unique, and puts a block's parts next to each other."""
        pointer = offset(self.partials, (core + block) * self.slot_size)
        return Matrix.view(pointer, Layout.ROW, *like.shape, self.task.op.width)

    def _multiply(self, core: Index) -> None:
        task, stream, count = self.task, self.stream, self.grid.cores
        start, stop = stream.share(core)
        parts = select(stop > start, (stop - 1) // stream.k_tiles - start // stream.k_tiles + 1, 0).named("parts")
        earlier = maximum(self.rounds - cast(SSAValue, task.op.stream_k), 0)
        with if_((earlier + parts).equals(0)):
            emit(tile.PublishOp)
        with for_("task", 0, self.rounds + parts) as step:
            is_shared = ((step >= earlier) & (step < earlier + parts)).named("is_shared")
            block = start // stream.k_tiles + step - earlier
            begin = select(is_shared, maximum(start - block * stream.k_tiles, 0), 0)
            end = select(is_shared, minimum(stop - block * stream.k_tiles, stream.k_tiles), stream.k_tiles)
            task.narrow(begin, end - begin)
            with before(task.epilogue):
                work = Map.of(task.epilogue)
                first_match([(is_shared, lambda: task.store_part(self._part(core, block, work.dst)))], work.emit)
            Rewriter.erase_op(task.epilogue)
            own = core + select(step < earlier, step, step - parts) * count
            number = select(is_shared, self.rounds * count + block, own).named("block")
            self.grid.inline(number, body_of(step), is_first_to_read=step < 2)  # A core may start among shared blocks.
            with if_((step + 1).equals(earlier + parts)):
                emit(tile.PublishOp)

    def _sum_parts(self, core: Index) -> None:
        """Each shared block's rows go to the vector cores of the cube cores that finish with it."""
        task, stream, count = self.task, self.stream, self.grid.cores
        block = (stream.share(core // VECTOR_CORES_PER_CUBE)[1] - 1) // stream.k_tiles
        first, last = stream.owner(block * stream.k_tiles), stream.owner((block + 1) * stream.k_tiles - 1)
        following = select(block + 1 < stream.blocks, stream.owner((block + 1) * stream.k_tiles), count)
        replay = Replay(task.op, self.grid.arguments(self.rounds * count + block), task.epilogue)
        total = self._part(first, block, Matrix(replay(task.epilogue.dst))).summed(last - first + 1, self.slot_size)
        work = Map.of(task.epilogue).reading(task.sums, total).each(lambda matrix: Matrix(replay(matrix.value)))
        reducers = (following - first) * VECTOR_CORES_PER_CUBE
        work.slice(total.lines(*even_share(total.rows, reducers, core - first * VECTOR_CORES_PER_CUBE))).emit()


@dataclass(frozen=True)
class SplitKPass(KernelPass):
    """Distributes the tasks that split K. The parts of a sum wait in the workspace, and are added in order.

    With `split_k`, every block is cut into even slices of whole K tiles, the first ones taking the remainder. With
    `stream_k`, the K tiles of the last, partial round of blocks are shared evenly by all cores. The vector cores add
    the parts; or with `cube_sum` the cube cores multiply them by a row of ones.
    """

    name = "cubeline-split-k"
    needs = {tile.Im2colOp: "im2col"}  # noqa: RUF012
    patterns = SliceEveryBlock(), StreamLastRound()
