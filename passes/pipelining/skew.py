"""Software pipelining: runs a stage some iterations ahead of the rest of its loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from xdsl.dialects import func, scf
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import dma, tile
from ...dialects.errors import UnsupportedError
from ...dialects.support.location import located
from ..analysis.dependences import Sharing, sharing_in
from ..support.builder import DISJOINT, FRESH, Index, all_of, before, body_of, for_, if_, select, surely_exceeds
from ..support.replay import Replay, is_pure
from ..support.rewriting import KernelPass
from ..support.walk import counter_of, enclosing_section, find, in_block, ops_in, sources_of
from ..synchronising.marker import require_synchronised

Step = list[Index]
"""A value for the counter of each loop of a nest, outermost first."""


@dataclass(frozen=True)
class SkewPass(KernelPass):
    """Makes each `tile.ahead` run the step that comes `lead` steps later. The first step also runs those in between.

    The loops around it count as one stream of steps, as far out as its dependences allow, so the next task's first
    tiles are loaded during this task's last. An inner loop joins that stream only if it plainly runs at least once.

    It runs after `cubeline-sync`, and the flags move with their stage: those were derived for the plain order.
    """

    name = "cubeline-skew"

    def rewrite(self, kernel: func.FuncOp) -> bool:
        stages = find(kernel, tile.AheadOp)
        require_synchronised(stages, kernel, self.name)
        sharing = {section: sharing_in(section) for section in set(map(enclosing_section, stages))}
        nests = {
            stage.parent: _nest_of(cast(Block, stage.parent), sharing[enclosing_section(stage)]) for stage in stages
        }
        for stage in reversed(stages):  # Inner ones first, while the values that they replay are where they were.
            _issue_ahead(stage, nests[stage.parent])
        for slot in find(kernel, dma.SlotOp):
            slot.attributes.pop(FRESH, None)
        return bool(stages)


@dataclass(frozen=True)
class _Nest:
    """Nested loops as an odometer."""

    loops: Sequence[scf.ForOp]

    def replay(self, step: Step) -> Replay:
        counters = {counter_of(loop): value for loop, value in zip(self.loops, step, strict=False)}
        return Replay(self.loops[0], counters, self.loops[-1])

    def successor(self, step: Step, replay: Replay) -> Step:
        """`replay` gives the loops' bounds at `step`."""
        carry, moved = Index(True), list[tuple[Index, Index]]()
        for loop, counter in reversed(list(zip(self.loops, step, strict=True))):
            advanced = select(carry, counter + replay(loop.step), counter)
            carry &= advanced >= replay(loop.ub)
            moved.insert(0, (advanced, carry))
        following = [moved[0][0]]
        for loop, (advanced, wraps) in zip(self.loops[1:], moved[1:], strict=True):
            following.append(select(wraps, self.replay(following).index(loop.lb), advanced))
        return following


def _issue_ahead(stage: tile.AheadOp, nest: _Nest) -> None:
    lead, outermost = stage.lead.data, nest.loops[0]
    captured = list(_captured(stage, outermost))
    with before(stage):
        steps = [[Index(counter_of(loop)) for loop in nest.loops]]
        is_first = all_of(counter.equals(loop.lb) for counter, loop in zip(steps[0], nest.loops, strict=True))
        steps.append(nest.successor(steps[0], Replay(stage, {}, stage)))
        while len(steps) <= lead:  # Past the last step the bounds mean nothing, so it stays there.
            is_real = steps[-1][0] < outermost.ub
            last = [select(is_real, later, earlier) for earlier, later in zip(*steps[-2:], strict=True)]
            steps.append(nest.successor(last, nest.replay(last)))
        with for_("ahead", select(is_first.named("is_first"), 0, lead), lead + 1) as ahead:
            cast(Operation, body_of(ahead).parent_op()).attributes.pop(DISJOINT)
            step = steps[-1]
            for number in reversed(range(lead)):
                step = [select(ahead.equals(number), *pair) for pair in zip(steps[number], step, strict=True)]
            with if_(step[0] < outermost.ub) as body:
                replay = nest.replay([x.named(f"next_{_name(loop)}") for x, loop in zip(step, nest.loops, strict=True)])
                turns = (op.result for op in cast(Block, stage.parent).ops if isinstance(op, dma.TurnOp))
                replay.values |= {turn: (ahead + turn).named("next_turn").ssa for turn in turns}
                for value in captured:
                    value.replace_uses_with_if(replay(value), lambda use: stage.is_ancestor(use.operation))
    Rewriter.inline_block(stage.body.block, InsertPoint.before(cast(Operation, body.last_op)))
    Rewriter.erase_op(stage)


def _name(loop: scf.ForOp) -> str:
    return counter_of(loop).name_hint or "step"


def _captured(stage: tile.AheadOp, loop: scf.ForOp) -> Iterator[SSAValue]:
    """The values that the stage takes from the loop around it."""
    used = dict.fromkeys(operand for op in ops_in(stage) for operand in op.operands)
    return (value for value in used if loop.is_ancestor(value.owner) and not stage.is_ancestor(value.owner))


def _nest_of(block: Block, sharing: Sequence[Sharing]) -> _Nest:
    """The stages of one block may feed each other, so they run ahead through the same loops."""
    stages = [op for op in block.ops if isinstance(op, tile.AheadOp)]
    loops = [cast(scf.ForOp, block.parent_op())]
    for stage in stages:
        if objection := _objection(stage, loops, sharing):
            raise UnsupportedError(located(stage, f"this cannot run ahead: {objection}"))
    while isinstance(outer := loops[0].parent_op(), scf.ForOp) and _runs_at_least_once(loops[0]):
        if any(_objection(stage, [outer, *loops], sharing) for stage in stages):
            break
        loops.insert(0, outer)
    return _Nest(loops)


def _runs_at_least_once(loop: scf.ForOp) -> bool:
    start = Index.of(loop.lb).value
    return isinstance(start, int) and surely_exceeds(loop.ub, start)


def _is_only_borrowed(stage: tile.AheadOp, shared: Sharing) -> bool:
    """Whether each use of the buffer takes a slot, fills it and frees it by flags, and so may come in any order."""
    for lifetime in shared.lifetimes:
        first, last = lifetime.accesses[0], lifetime.accesses[-1]
        taken = dma.slot_or_buffer(first.pointer).owner
        is_fresh = lifetime.turn is not None and isinstance(taken, dma.SlotOp) and FRESH in taken.attributes
        is_handed_back = first.agent != last.agent and len({x.agent.kind for x in lifetime.accesses}) == 1
        straddles = lifetime.block.is_ancestor(stage) and any(stage.is_ancestor(x.op) for x in lifetime.accesses)
        if straddles or not (is_fresh and is_handed_back):
            return False
    return True


def _objection(stage: tile.AheadOp, loops: Sequence[scf.ForOp], sharing: Sequence[Sharing]) -> str | None:
    """Why the stage cannot run ahead through all of `loops`."""
    outermost, lead = loops[0], stage.lead.data
    bounds = (bound for loop in loops[1:] for bound in (loop.lb, loop.ub, loop.step))
    for value in sources_of(*_captured(stage, outermost), *bounds):
        owner = value.owner
        if outermost.is_ancestor(owner) and value not in map(counter_of, loops):
            is_own_turn = isinstance(owner, dma.TurnOp) and owner.parent is stage.parent
            if not is_own_turn and (isinstance(owner, Block) or not is_pure(owner)):
                return "it uses a value that is not known before its iteration starts"
    for shared in sharing:
        in_loop = [(life, x) for life in shared.lifetimes for x in life.accesses if outermost.is_ancestor(x.op)]
        own = [(life, x) for life, x in in_loop if stage.is_ancestor(x.op)]
        others = [(life, x) for life, x in in_loop if not stage.is_ancestor(x.op)]
        name = f"%{shared.buffer.name_hint}" if shared.buffer.name_hint else "a buffer"
        if any(life.block in (loop.body.block for loop in loops[:-1]) for life, _ in own):
            return f"its slot of {name} is handed over in an outer loop"
        if not (own and others and any(x.writes for _, x in in_loop)):
            continue
        if _is_only_borrowed(stage, shared):
            continue
        lifetime = own[0][0]
        counter = lifetime.turn and lifetime.turn.owner
        is_fresh = isinstance(counter, dma.TurnOp) and counter.parent is lifetime.block is stage.parent
        if not is_fresh or any(life is not lifetime for life, _ in in_loop):
            return f"it shares {name} with other iterations"
        if shared.slots <= lead:
            return f"{name} has {shared.slots} slot{'s' * (shared.slots > 1)}, and needs {lead + 1}"
        if not shared.is_round_robin and len({x.agent.kind for _, x in in_loop}) > 1:
            return f"{name} passes between cores, and is used in another place too"
        for _, access in others:
            other = in_block(lifetime.block, access.op)
            other_lead = other.lead.data if isinstance(other, tile.AheadOp) else 0
            if other_lead < lead and other.is_before_in_block(stage):
                return f"it follows a use of {name} that runs less far ahead"
    return None
