"""Starts each core at a different K tile."""

from dataclasses import dataclass

from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.support.instruction import section_of
from ..support.builder import Index, maximum
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import enclosing_section


class RotateByCore(Pattern[tile.ShuffleOp]):
    def matches(self, op: tile.ShuffleOp) -> bool:
        return section_of(op) is not None

    def rewrite(self, op: tile.ShuffleOp, rewriter: PatternRewriter) -> None:
        rotated = (Index.of(op.step) + enclosing_section(op).core) % maximum(op.steps, 1)
        rewriter.replace(op, (), [rotated.ssa])


@dataclass(frozen=True)
class ShuffleKPass(KernelPass):
    """At step i of a `tile.shuffle`, core c takes (c + i) mod the number of steps.

    Cores that share an operand then do not all read the same addresses at the same time.
    """

    name = "cubeline-shuffle-k"
    needs = {tile.TasksOp: "distribute or cubeline-split-k"}  # noqa: RUF012
    patterns = (RotateByCore(),)
