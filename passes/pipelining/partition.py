"""Separates what the vector cores do in a cube core's section from what the cube core does."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import cube, dma, tile
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind
from ...dialects.support.instruction import Accessor, CoresOp
from ..analysis.liveness import accesses_in
from ..support.buffers import cores, hoist, vector_cores_of
from ..support.builder import Index, after, clone_ops
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import find
from ..synchronising.marker import require_synchronised

Values = dict[SSAValue, SSAValue]
"""Each value of the cube core, and the vector core's copy of it."""
_WORK = Accessor | tile.VectorStageOp | tile.PublishOp | tile.AcquireOp


def follow(section: CoresOp, visit: Callable[[Operation, Index, Values], None]) -> None:
    """A new section, in which each vector core goes through its cube core's loops and branches but skips its work.

    `visit` builds what it does instead, given the op and the number of its half.
    """

    def copy(ops: Iterable[Operation]) -> None:
        for op in ops:
            if isinstance(op, _WORK):
                visit(op, half, values)
            elif isinstance(op, tile.AheadOp):
                copy(op.body.block.ops)
            else:
                clone_ops([op], values, copy)

    with cores(CoreKind.VECTOR, vector_cores_of(section)) as core:
        half = (core % VECTOR_CORES_PER_CUBE).named("half")
        values: Values = {section.core: (core // VECTOR_CORES_PER_CUBE).named("cube_core").ssa}
        copy(section.block.ops)


class InlineAhead(Pattern[tile.AheadOp]):
    """If `cubeline-skew` was left out, a stage runs in its own iteration."""

    def rewrite(self, op: tile.AheadOp, rewriter: PatternRewriter) -> None:
        rewriter.inline_block(op.body.block, InsertPoint.before(op))
        rewriter.erase(op)


class SeparateVectorStages(Pattern[cube.CubeCoresOp]):
    def matches(self, op: cube.CubeCoresOp) -> bool:
        return bool(find(op, tile.VectorStageOp))

    def rewrite(self, op: cube.CubeCoresOp, rewriter: PatternRewriter) -> None:
        for buffer, accesses in accesses_in(op).items():
            is_shared = len({access.agent.kind for access in accesses}) > 1
            if is_shared and isinstance(buffer.owner, dma.AllocOp) and op.is_ancestor(buffer.owner):
                hoist(buffer.owner, out_of_section=True)
        with after(op):
            follow(op, _copy_stage)
        for stage in find(op, tile.VectorStageOp):
            Rewriter.erase_op(stage)


def _copy_stage(op: Operation, half: Index, values: Values) -> None:
    if isinstance(op, tile.VectorStageOp):
        values[op.half] = half.ssa
        clone_ops(op.body.block.ops, values)


@dataclass(frozen=True)
class PartitionPass(KernelPass):
    """Gives the vector stages of each cube section a section of their own, with the same loops and branches.

    Until here they stood in one program, whose order is what the flags were derived from.
    """

    name = "cubeline-partition"
    patterns = InlineAhead(), SeparateVectorStages()

    def rewrite(self, kernel: func.FuncOp) -> bool:
        require_synchronised([*find(kernel, tile.AheadOp), *find(kernel, tile.VectorStageOp)], kernel, self.name)
        return super().rewrite(kernel)
