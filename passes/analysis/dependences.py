"""What must wait for what, so that each buffer sees its accesses in program order.

A value belongs to one agent at a time, and is handed on wherever the next access is another agent's. That orders every
read after a write, write after a read and write after a write. A loop or a branch hands the value back to the agent
that had it first, so from outside it looks like one instruction of that agent, however often its body runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import dma, tile, vector
from ...dialects.machine import CoreKind, Memory
from ...dialects.support.instruction import CoresOp, ancestors, core_kind_in, memory_of
from ..support.builder import DISJOINT, Index
from ..support.walk import counter_of, enclosing, positions_in, sources_of
from .liveness import Access, Agent, Lifetime, Positions, accesses_in, lifetimes_of


@dataclass(frozen=True)
class Dependence:
    """`consumer`, at `target`, must wait until `producer` is done with `source`."""

    producer: Agent
    consumer: Agent
    source: Operation | Block
    """A block stands for its start."""
    target: Operation | Block
    """A block stands for its end."""
    turn: SSAValue | None
    """It picks the slot that is handed over."""
    carried_by: Operation | None = None
    """If the target is a later run: the outermost loop, branch or section that these runs lie in."""
    joins_siblings: bool = False
    """Whether each of a cube core's two vector cores must wait for both."""


@dataclass(frozen=True)
class Sharing:
    """How one buffer passes between the agents of one section."""

    buffer: SSAValue
    lifetimes: Sequence[Lifetime]
    dependences: Sequence[Dependence]

    @property
    def accesses(self) -> list[Access]:
        return [access for lifetime in self.lifetimes for access in lifetime.accesses]

    @property
    def slots(self) -> int:
        """How many of its values can be in flight."""
        owner = self.buffer.owner
        return owner.slots.data if isinstance(owner, dma.AllocOp) and self.lifetimes[0].turn else 1

    @property
    def is_round_robin(self) -> bool:
        """Whether its slots are taken in order, so that a count of the free ones says which."""
        first, *others = self.lifetimes
        counter = first.turn and first.turn.owner
        return not others and isinstance(counter, dma.TurnOp) and counter.parent is first.block


def sharing_in(section: CoresOp) -> list[Sharing]:
    """For each buffer that the section writes. Its cores do not depend on each other, but for a cube core's own two."""
    positions = positions_in(section)
    written = {buffer: found for buffer, found in accesses_in(section).items() if any(x.writes for x in found)}
    return [_sharing(buffer, accesses, section, positions) for buffer, accesses in written.items()]


def _sharing(buffer: SSAValue, accesses: list[Access], section: CoresOp, positions: Positions) -> Sharing:
    is_in_gm = memory_of(buffer) is Memory.GM
    lifetimes = lifetimes_of(accesses, section.block, positions)
    walks = [_Walk(lifetime, is_in_gm) for lifetime in lifetimes]
    if len({(walk.steps[0].agent, walk.steps[-1].agent) for walk in walks}) > 1:
        lifetimes = [Lifetime(section.block, tuple(accesses))]  # Each slot must come back by the same way.
        walks = [_Walk(lifetimes[0], is_in_gm)]
    # A core that writes into another's memory must first hear that the other is done with its earlier sections.
    is_foreign = not is_in_gm and len({access.agent.kind for access in accesses}) > 1
    for walk in walks:
        if is_foreign or len(walks) > 1 or enclosing(walk.steps[0].op, scf.ForOp):
            # The slot's last user may have been any of the lifetimes.
            last_accesses = [access for other in walks for access in other.steps[-1].accesses]
            walk.order(walk.steps[-1]._replace(accesses=last_accesses), walk.steps[0], carried_by=section)
    return Sharing(buffer, lifetimes, [dependence for walk in walks for dependence in walk.dependences])


class _Step(NamedTuple):
    """An instruction, loop, branch or stage, as the block around it sees it."""

    op: Operation
    agent: Agent
    accesses: Sequence[Access]


@dataclass
class _Walk:
    """Finds the dependences within one lifetime."""

    lifetime: Lifetime
    is_in_gm: bool
    dependences: list[Dependence] = field(default_factory=list[Dependence])

    def __post_init__(self) -> None:
        self.steps = self._sequence(self.lifetime.accesses, self.lifetime.block)

    def order(self, earlier: _Step, later: _Step, carried_by: Operation | None = None) -> None:
        both = *earlier.accesses, *later.accesses
        if earlier.agent == later.agent:
            only_writes = all(access.writes for access in both)
            is_beside = carried_by is None and all(DISJOINT in access.op.attributes for access in later.accesses)
            if not any(access.writes for access in both) or (only_writes and is_beside):
                return
        self._hand_over(earlier.agent, later.agent, earlier.op, later.op, carried_by)

    def _hand_over(
        self,
        producer: Agent,
        consumer: Agent,
        source: Operation | Block,
        target: Operation | Block,
        carried_by: Operation | None = None,
    ) -> None:
        place = source if isinstance(source, Operation) else target
        assert isinstance(place, Operation)
        is_between_stages = (
            producer.kind is consumer.kind is CoreKind.VECTOR and core_kind_in(place.parent) is CoreKind.CUBE
        )
        joins_siblings = self.is_in_gm and is_between_stages
        self.dependences.append(
            Dependence(producer, consumer, source, target, self.lifetime.turn, carried_by, joins_siblings)
        )

    def _sequence(self, accesses: Sequence[Access], block: Block) -> list[_Step]:
        steps = [self._step(op, inside) for op, inside in self._children(accesses, block)]
        for earlier, later in pairwise(steps):
            self.order(earlier, later)
        return steps

    def _children(self, accesses: Sequence[Access], block: Block) -> Iterator[tuple[Operation, list[Access]]]:
        """The ops of `block` that hold accesses. A stage is looked through, unless its two cores meet in GM."""
        transparent = tile.AheadOp if self.is_in_gm else tile.AheadOp | tile.VectorStageOp

        def child(access: Access) -> Operation:
            holders = takewhile(lambda holder: holder is not block.parent_op(), ancestors(access.op))
            return [access.op, *(holder for holder in holders if not isinstance(holder, transparent))][-1]

        return ((op, list(inside)) for op, inside in groupby(accesses, child))

    def _step(self, op: Operation, accesses: list[Access]) -> _Step:
        step = _Step(op, accesses[0].agent, accesses)
        if op.regions:
            self._enter(step)
        return step

    def _enter(self, outermost: _Step) -> None:
        """Nested loops and branches that do nothing else with the value count as one loop, and keep it in flight."""
        op, accesses, loops = outermost.op, outermost.accesses, list[scf.ForOp]()
        while True:
            if isinstance(op, scf.ForOp):
                loops.append(op)
            branches = _by_block(op, accesses)
            children = [] if len(branches) > 1 else list(self._children(accesses, next(iter(branches))))
            if len(children) != 1 or not isinstance(children[0][0], scf.ForOp | scf.IfOp):
                break
            op = children[0][0]
        if len(branches) > 1:
            for block, inside in branches.items():
                self._borrow(outermost.agent, block, inside)
            first = last = _Step(op, outermost.agent, accesses)
        else:
            steps = self._sequence(accesses, next(iter(branches)))
            first, last = steps[0], steps[-1]
        if first.agent != last.agent or (loops and not _moves_on(accesses, loops)):
            self.order(last, first, carried_by=outermost.op)

    def _borrow(self, owner: Agent, block: Block, accesses: list[Access]) -> None:
        """One side of a branch takes the value from its owner, and gives it back."""
        steps = self._sequence(accesses, block)
        if steps[0].agent != owner:
            self._hand_over(owner, steps[0].agent, block, steps[0].op)
        if steps[-1].agent != owner:
            self._hand_over(steps[-1].agent, owner, steps[-1].op, block)


def _by_block(op: Operation, accesses: Sequence[Access]) -> dict[Block, list[Access]]:
    blocks = (block for region in op.regions for block in region.blocks)
    found = {block: [access for access in accesses if block.is_ancestor(access.op)] for block in blocks}
    return {block: inside for block, inside in found.items() if inside}


def _moves_on(accesses: Sequence[Access], loops: Sequence[scf.ForOp]) -> bool:
    """Whether each iteration writes other bytes than the rest do, and reads only what it updates in place."""
    only_writes = all(access.writes or _is_updated(access) for access in accesses)
    if not only_writes or not all(DISJOINT in loop.attributes for loop in loops):
        return False
    counters = {counter_of(loop) for loop in loops}
    return all(counters <= _moved_by(access.pointer) for access in accesses)


def _is_updated(read: Access) -> bool:
    op = read.op
    if not isinstance(op, vector.StridedOp) or read.pointer is not op.dst:
        return False
    sources = (op.lhs, op.lhs_block_stride, op.lhs_repeat_stride), (op.rhs, op.rhs_block_stride, op.rhs_repeat_stride)
    return all(
        Index.of(block_stride).value == 1 and repeat_stride is op.dst_repeat_stride
        for pointer, block_stride, repeat_stride in sources
        if pointer is op.dst
    )


def _moved_by(pointer: SSAValue) -> set[SSAValue]:
    """The values that the pointer is computed from, through the bounds of inner loops too."""
    found = set(sources_of(pointer))
    for value in list(found):
        if isinstance(value.owner, Block) and isinstance(loop := value.owner.parent_op(), scf.ForOp):
            found |= _moved_by(loop.lb)
    return found
