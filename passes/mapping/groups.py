"""Tasks whose rows come in groups, with sizes that the kernel reads from a table."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import cast

from xdsl.dialects import scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import tile
from ...dialects.machine import FRACTAL_ROWS, CoreKind, ceil_div, round_up
from ...dialects.support.syntax import INDEX
from ..support.buffers import cores
from ..support.builder import DISJOINT, Index, at_end, body_of, for_, maximum, minimum, read
from ..support.rewriting import Pattern
from .tasks import Grid, tasks


class DistributeGroups(Pattern[tile.TasksOp]):
    """Every core scans the table. A group's first task goes to the core after the one that took the last task."""

    def matches(self, op: tile.TasksOp) -> bool:
        return op.groups is not None

    def rewrite(self, op: tile.TasksOp, rewriter: PatternRewriter) -> None:
        with cores(CoreKind.CUBE, op.cores) as core:
            with _scan(Index.of(cast(SSAValue, op.batch)), [Index(0), Index(0)]) as (group, carried):
                start, earlier = carried[0].named("first_row"), carried[1].named("earlier_tasks")
                rows = _rows_of(op, group, start)
                carried[0] = start + rows
                if not op.rest:
                    first_task = ((core + op.cores - earlier % op.cores) % op.cores).named("first_task")
                    carried[1] = earlier + _run_tasks(op, group, start, rows, first_task)
            if op.rest:
                _run_tasks(op, Index(0), carried[0], Index.of(op.rows) - carried[0], core)
        rewriter.erase(op)


@contextmanager
def _scan(groups: Index, carried: list[Index]) -> Generator[tuple[Index, list[Index]]]:
    """A loop over the groups. The body replaces the list's values with the next ones, and it ends with the last."""
    block = Block(arg_types=[INDEX] * (1 + len(carried)))
    loop = scf.ForOp(Index(0).ssa, groups.ssa, Index(1).ssa, [value.ssa for value in carried], Region(block))
    loop.attributes[DISJOINT] = UnitAttr()
    with at_end(block):
        group, *carried[:] = map(Index, block.args)
        yield group.named("group"), carried
        scf.YieldOp(*(value.ssa for value in carried))
    carried[:] = map(Index, loop.results)


def _rows_of(op: tile.TasksOp, group: Index, start: Index) -> Index:
    """Nothing checks the table on a card, so a size is cut to the rows that are left."""
    entry, rows = read(cast(SSAValue, op.groups), group).named("entry"), Index.of(op.rows)
    if op.ends:
        return (minimum(maximum(entry, start), rows) - start).named("group_rows")
    return minimum(maximum(entry, 0), rows - start).named("group_rows")


def _run_tasks(op: tile.TasksOp, group: Index, start: Index, rows: Index, first_task: Index) -> Index:
    """Runs this core's share of one group's tasks, and gives the number that all cores have together."""
    blocks = maximum(ceil_div(rows, Index.of(op.height)), 1)
    even = round_up(maximum(ceil_div(rows, blocks), 1), FRACTAL_ROWS)  # So that no block is much shorter.
    size = minimum(even, op.height).named("height"), Index.of(op.width)
    with tasks((rows, Index.of(op.cols)), size, Index.of(op.cores), swizzle=list(op.swizzle)) as task:
        arguments: Sequence[Index] = start + task.row, task.col, task.rows, task.cols, group
        values, body = [value.ssa for value in arguments], body_of(task.row)
    Rewriter.inline_block(op.body.block, InsertPoint.at_end(body), values)
    plain = cast(Operation, body.parent_op())
    grid = Grid(cast(tile.TasksOp, plain))
    with for_("task", first_task, grid.count, op.cores) as number:
        grid.inline(number, body_of(number))
    Rewriter.erase_op(plain)
    return grid.count
