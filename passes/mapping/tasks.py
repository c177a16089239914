"""Which block of the grid each task is, and which tasks each core runs."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any, cast

from xdsl.ir import Block as IRBlock
from xdsl.ir import Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tile
from ...dialects.machine import ceil_div
from ...dialects.support.syntax import INDEX
from ..support.builder import Index, at_end, emit, maximum, minimum, select
from ..support.matrix import Block
from ..support.walk import find


@contextmanager
def tasks(
    grid: tuple[Index, Index], size: tuple[Index, Index], cores: Index, batch: Index | None = None, **fields: Any
) -> Generator[Block]:
    """A new `tile.tasks`. It gives the task's block."""
    names = Block._fields if batch is not None else Block._fields[:-1]
    body = IRBlock(arg_types=[INDEX] * len(names))
    sizes = dict(zip(("rows", "cols", "height", "width"), (*grid, *size), strict=True))
    emit(tile.TasksOp, **sizes, cores=cores, batch=batch, body=Region(body), **fields)
    with at_end(body):
        yield Block(*(Index(argument).named(name) for argument, name in zip(body.args, names, strict=True)))


class Grid:
    """The tasks of a `tile.tasks`, numbered in the order in which they start."""

    def __init__(self, op: tile.TasksOp) -> None:
        self.op, self.cores = op, Index.of(op.cores)
        self.down = ceil_div(Index.of(op.rows), Index.of(op.height)).named("grid_rows")
        self.across = ceil_div(Index.of(op.cols), Index.of(op.width)).named("grid_cols")
        self.count = self.down * self.across * (op.batch or 1)
        # Row by row is one band of all the columns.
        self.thickness, direction = map(Index.of, op.swizzle or (maximum(self.across, 1), 1))
        self.by_rows = direction.equals(0)
        self.stacked = select(self.by_rows, self.down, self.across)
        self.band_length = maximum(select(self.by_rows, self.across, self.down), 1)

    def block(self, task: Index) -> Block:
        op, (band, across, forward) = self.op, self._place(task)
        onward = select((band % 2).equals(0), forward, self.band_length - 1 - forward)
        row = (select(self.by_rows, across, onward) * op.height).named("row")
        col = (select(self.by_rows, onward, across) * op.width).named("col")
        rows, cols = minimum(op.height, Index.of(op.rows) - row), minimum(op.width, Index.of(op.cols) - col)
        return Block(row, col, rows.named("rows"), cols.named("cols"), task // self._per_matrix if op.batch else None)

    def arguments(self, task: Index) -> dict[SSAValue, Index]:
        """The value of each of the body's arguments."""
        return dict(zip(self.op.body.block.args, cast(tuple[Index, ...], self.block(task)), strict=False))

    def sharers(self, task: Index, axis: int) -> tuple[Index, Index]:
        """The results of `tile.sharers`."""
        _, across, forward = self._place(task)
        # A band's own lines are shared along it. Those that cross it are shared across the first band.
        is_bands_own = select(self.by_rows, 0, 1).equals(axis)
        at_once = minimum(ceil_div(self.cores, self.thickness), self.band_length)
        count = select(is_bands_own, at_once, minimum(self.thickness, self.stacked))
        return select(is_bands_own, forward, across), maximum(count, 1)

    def inline(self, task: Index, loop_body: IRBlock, is_first_to_read: Index | None = None) -> None:
        """Moves the body of the op to the end of a loop's, where it runs `task`."""
        for op in find(self.op, tile.SharersOp):
            rank, count = self.sharers(task, op.axis.data)
            rank = rank if is_first_to_read is None else select(is_first_to_read, rank % count, rank)
            Rewriter.replace_op(op, (), [rank.ssa, count.ssa])
        arguments = [value.ssa for value in self.arguments(task).values()]
        Rewriter.inline_block(self.op.body.block, InsertPoint.before(cast(Operation, loop_body.last_op)), arguments)

    @property
    def _per_matrix(self) -> Index:
        return maximum(self.down * self.across, 1)

    def _place(self, task: Index) -> tuple[Index, Index, Index]:
        """The task's band; its row or column across the bands; and how far it has come along its own."""
        number = task % self._per_matrix if self.op.batch else task
        band, place = number // (self.thickness * self.band_length), number % (self.thickness * self.band_length)
        # A stage that runs ahead asks about tasks past the last, whose band would have no thickness.
        thickness = maximum(minimum(self.thickness, self.stacked - band * self.thickness), 1)
        return band, band * self.thickness + place % thickness, place // thickness
