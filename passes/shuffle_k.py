"""Starts each core at a different K tile."""

from dataclasses import dataclass

from xdsl.dialects import arith, func, scf
from xdsl.rewriter import InsertPoint

from ..dialects.spec.schedule import Structure
from .builder import Index, at, maximum
from .kernel import KernelPass, enclosing_section, find, has_label, induction
from .tile import K_TILES


@dataclass(frozen=True)
class ShuffleKPass(KernelPass):
    """At step i, core c takes K tile (c + i) mod the number of tiles.

    Cores that share an operand then do not all read the same addresses at the same time.
    """

    name = "cubeline-shuffle-k"

    def applies_to(self, structure: Structure) -> bool:
        return structure.shuffle_k

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for loop in find(kernel, scf.ForOp):
            if has_label(loop, K_TILES):
                step = induction(loop)
                # The tile's offset is a product. Other users count steps, to find the first.
                users = {use.operation for use in step.uses if isinstance(use.operation, arith.MuliOp)}
                with at(InsertPoint.at_start(loop.body.block)):
                    rotated = ((Index(step) + enclosing_section(loop).core) % maximum(loop.ub, 1)).named("shuffled")
                step.replace_uses_with_if(rotated.ssa, lambda use, users=users: use.operation in users)
