"""Shares a kernel's work among its cores."""

from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.machine import CoreKind
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import core_kind_in
from ..support.buffers import cores
from ..support.builder import Index, body_of, for_
from ..support.elementwise import Map
from ..support.matrix import Matrix
from ..support.rewriting import KernelPass, Pattern
from .groups import DistributeGroups
from .spread import spread_copy, spread_map, write_through_rows
from .tasks import Grid


class DistributeTasks(Pattern[tile.TasksOp]):
    def matches(self, op: tile.TasksOp) -> bool:
        return not (op.split_k or op.stream_k)

    def rewrite(self, op: tile.TasksOp, rewriter: PatternRewriter) -> None:
        grid = Grid(op)
        with cores(CoreKind.CUBE, op.cores) as core, for_("task", core, grid.count, op.cores) as task:
            grid.inline(task, body_of(task))
        rewriter.erase(op)


class DistributeMap(Pattern[tile.MapOp]):
    def matches(self, op: tile.MapOp) -> bool:
        return isinstance(op.parent_op(), func.FuncOp)

    def rewrite(self, op: tile.MapOp, rewriter: PatternRewriter) -> None:
        count = _cores_for(op)
        if Matrix(op.dst).layout.is_fractal:
            write_through_rows(op, count)
        spread_map(Map.of(op), count, [Index.of(size) for size in op.piece])
        rewriter.erase(op)


class DistributeCopy(Pattern[tile.CopyOp]):
    """Also cuts a copy that a vector core runs alone into pieces that fit its UB."""

    def matches(self, op: tile.CopyOp) -> bool:
        is_conversion = op.is_conversion and op.room is None
        return is_conversion and core_kind_in(op.parent) is not CoreKind.CUBE and not _is_in_task(op)

    def rewrite(self, op: tile.CopyOp, rewriter: PatternRewriter) -> None:
        if isinstance(op.parent_op(), func.FuncOp):
            count = _cores_for(op)
            with cores(CoreKind.VECTOR, count) as core:
                spread_copy(op, core, count)
        else:
            spread_copy(op, Index(0), Index(1))
        rewriter.erase(op)


def _is_in_task(op: tile.CopyOp) -> bool:
    return not isinstance(op.parent_op(), func.FuncOp) and core_kind_in(op.parent) is None


def _cores_for(op: tile.MapOp | tile.CopyOp) -> Index:
    return Index.of(op.cores or target_of(op).vector_cores)


@dataclass(frozen=True)
class DistributePass(KernelPass):
    """Gives each loop over tasks to the cube cores, in a cyclic distribution: core c takes c, c + cores, and so on.

    A map or a copy outside all tasks goes to the vector cores in the same way, in pieces. Tasks that split K are left
    to `cubeline-split-k`. With groups, each core scans their table, and the distribution runs on from group to group.
    """

    name = "cubeline-distribute"
    patterns = DistributeGroups(), DistributeTasks(), DistributeMap(), DistributeCopy()
