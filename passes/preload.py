"""Issues each load from GM ahead of the step that uses it."""

from dataclasses import dataclass

from xdsl.dialects import func, scf
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ..dialects import dma, tile
from ..dialects.machine import Memory
from ..dialects.spec.schedule import Structure
from .builder import Index, before, if_, select
from .kernel import KernelPass, Replay, enclosing_loops, find, induction
from .matrix import Matrix


@dataclass(frozen=True)
class PreloadPass(KernelPass):
    """Software-pipelines the loads into L1: each step first issues the next one's.

    All the loops around a load count as one stream of steps, so the next block's first tiles are loaded during
    this block's last, and MTE2 never drains. Every loop but the outermost must run at least once. With more than
    two slots, the loads run further ahead by themselves, as far as the issue queues let the scalar unit go.
    """

    name = "cubeline-preload"

    def applies_to(self, structure: Structure) -> bool:
        return structure.preload

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        loads_by_turn: dict[SSAValue, list[tile.CopyOp]] = {}
        for copy in find(kernel, tile.CopyOp):
            taken = Matrix(copy.dst).root.pointer.owner
            is_load = Matrix(copy.dst).memory is Memory.L1 and enclosing_loops(copy)
            if is_load and isinstance(taken, dma.SlotOp) and taken.alloc.slots.data > 1:
                loads_by_turn.setdefault(taken.turn, []).append(copy)
        for turn, loads in loads_by_turn.items():
            _issue_ahead(loads, turn)


def _issue_ahead(loads: list[tile.CopyOp], turn: SSAValue) -> None:
    nest = _Nest(enclosing_loops(loads[0]))

    def load(step: list[Index], number: Index) -> None:
        with if_(step[0] < nest.loops[0].ub):
            replay = nest.replay(step)
            replay.values[turn] = number.ssa
            for copy in loads:
                replay.clone(copy)

    with before(nest.loops[0]):
        load(nest.first(), Index(0))
    with before(loads[0]):
        load(nest.successor([Index(induction(loop)) for loop in nest.loops]), Index(turn) + 1)
    for copy in loads:
        Rewriter.erase_op(copy)


@dataclass(frozen=True)
class _Nest:
    """Nested loops as an odometer. A step is a value for each loop's counter, outermost first."""

    loops: list[scf.ForOp]

    def replay(self, step: list[Index]) -> Replay:
        return Replay(self.loops[0], {induction(loop): value for loop, value in zip(self.loops, step, strict=False)})

    def first(self) -> list[Index]:
        step: list[Index] = []
        for loop in self.loops:
            step.append(self.replay(step).index(loop.lb))
        return step

    def successor(self, step: list[Index]) -> list[Index]:
        replay, carry = self.replay(step), Index(True)
        moved: list[tuple[Index, Index]] = []
        for loop, counter in reversed(list(zip(self.loops, step, strict=True))):
            advanced = select(carry, counter + replay(loop.step), counter)
            carry &= advanced >= replay(loop.ub)
            moved.insert(0, (advanced, carry))
        following = [moved[0][0]]
        for loop, (advanced, wraps) in zip(self.loops[1:], moved[1:], strict=True):
            following.append(select(wraps, self.replay(following).index(loop.lb), advanced))
        return [
            counter.named(f"next_{induction(loop).name_hint}")
            for loop, counter in zip(self.loops, following, strict=True)
        ]
