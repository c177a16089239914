"""Decides which loads from GM are issued ahead of the step that uses them."""

from dataclasses import dataclass

from xdsl.dialects import scf
from xdsl.ir import Block, Region
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import dma, tile
from ...dialects.support.attributes import CountAttr
from ...dialects.support.instruction import Accessor
from ..support.builder import before, emit
from ..support.rewriting import KernelPass, Pattern


class LoadOneStepAhead(Pattern[tile.CopyOp]):
    def matches(self, op: tile.CopyOp) -> bool:
        return op.preload is not None

    def rewrite(self, op: tile.CopyOp, rewriter: PatternRewriter) -> None:
        """Loads with only arithmetic between them make one stage, where the last of them stands."""
        op.preload = None
        if not isinstance(op.parent_op(), scf.ForOp):
            return
        loads, following = [op], op.next_op
        while following is not None and not following.regions:
            if isinstance(following, tile.CopyOp) and following.preload:
                following.preload = None
                loads.append(following)
            elif isinstance(following, Accessor | dma.AllocOp):
                break
            following = following.next_op
        with before(loads[-1]):
            stage = emit(tile.AheadOp, lead=CountAttr(1), body=Region(Block()))
        for load in loads:
            load.detach()
            stage.body.block.add_op(load)


@dataclass(frozen=True)
class PreloadPass(KernelPass):
    """Puts the copies that are marked `preload` into a `tile.ahead`, so that each step first issues the next one's.

    MTE2 then never drains. With more than two slots, the loads run further ahead by themselves, as far as the issue
    queues let the scalar unit go. Outside a loop there is no step to be ahead of.
    """

    name = "cubeline-preload"
    needs = {tile.TasksOp: "distribute or cubeline-split-k", tile.PrefetchOp: "prefetch"}  # noqa: RUF012
    patterns = (LoadOneStepAhead(),)
