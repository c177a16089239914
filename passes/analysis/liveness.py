"""Which instructions touch each buffer, and for how long it holds a value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, cast

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import dma
from ...dialects.machine import CoreKind, Pipe
from ...dialects.support.instruction import Instruction, ancestors
from ..support.walk import find

Positions = Mapping[Operation, int]
"""Each op's place in program order."""


class Agent(NamedTuple):
    """One pipe of one kind of core. Its instructions start in program order."""

    kind: CoreKind
    pipe: Pipe


class Access(NamedTuple):
    op: Instruction
    pointer: SSAValue
    writes: bool
    agent: Agent


def accesses_in(root: Operation) -> dict[SSAValue, list[Access]]:
    """By allocation or kernel argument, each in program order."""
    found: dict[SSAValue, list[Access]] = {}
    for op in find(root, Instruction):
        if pointers := [*((pointer, False) for pointer in op.reads), *((pointer, True) for pointer in op.writes)]:
            agent = Agent(op.core_kind, op.pipe)
            for pointer, writes in pointers:
                found.setdefault(dma.buffer_of(pointer), []).append(Access(op, pointer, writes, agent))
    return found


@dataclass(frozen=True)
class Lifetime:
    """The accesses to one value of a buffer. They lie in `block`, and each run of it makes a new value."""

    block: Block
    accesses: tuple[Access, ...]
    turn: SSAValue | None = None
    """It picks the slot. Without it, the whole buffer is one value."""

    def span(self, positions: Positions) -> range:
        """From the first access to the last. A value that is used in a loop lives through all of that loop."""
        first, last = (self._outermost_loop(access.op) for access in (self.accesses[0], self.accesses[-1]))
        while last.regions:
            last = cast(Operation, last.regions[-1].block.last_op)
        return range(positions[first], positions[last] + 1)

    def _outermost_loop(self, op: Operation) -> Operation:
        loops = (holder for holder in ancestors(op) if isinstance(holder, scf.ForOp) and self.block.is_ancestor(holder))
        return [op, *loops][-1]


def lifetimes_of(accesses: Iterable[Access], section: Block, positions: Positions) -> list[Lifetime]:
    """One for each place where a slot is taken, if those are used one after another. Otherwise one for the section."""
    whole = [Lifetime(section, tuple(accesses))]
    by_slot: dict[tuple[Block, SSAValue], list[Access]] = {}
    for access in whole[0].accesses:
        taken = dma.slot_or_buffer(access.pointer).owner
        if not isinstance(taken, dma.SlotOp) or not section.is_ancestor(taken):
            return whole
        by_slot.setdefault((cast(Block, taken.parent), taken.turn), []).append(access)
    lifetimes = [Lifetime(block, tuple(found), turn) for (block, turn), found in by_slot.items()]
    return lifetimes if are_disjoint(lifetimes, positions) else whole


def are_disjoint(lifetimes: Iterable[Lifetime], positions: Positions) -> bool:
    spans = sorted((lifetime.span(positions) for lifetime in lifetimes), key=lambda span: span.start)
    return all(earlier.stop <= later.start for earlier, later in pairwise(spans))
