"""Passes the slots of each ring from the pipe that fills them to those that use them, and back."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import groupby

from xdsl.dialects import func
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import cube, dma
from ...dialects.errors import UnsupportedError
from ...dialects.machine import Memory
from ...dialects.support.instruction import CoresOp, Instruction, memory_of
from ..builder import Index, after, before, select
from ..kernel import at_end, at_start, enclosing_section, find, in_block, induction, reduction_loops
from .flags import Agent, Flags

_Use = tuple[Block, SSAValue]
"""One use of a slot: where it is taken, and for which turn."""


@dataclass
class _Ring:
    slots: int
    memory: Memory
    accesses: dict[_Use, list[Instruction]] = field(default_factory=dict[_Use, list[Instruction]])

    @property
    def cycle(self) -> tuple[Agent, ...]:
        """The order in which a slot visits its agents."""
        return tuple(dict.fromkeys(_agent(op) for ops in self.accesses.values() for op in ops))


def _agent(op: Instruction) -> Agent:
    return Agent(enclosing_section(op), op.pipe)


def synchronise_rings(kernel: func.FuncOp, flags: Flags, unit_flag: bool) -> None:
    instructions = find(kernel, Instruction)
    rings: dict[dma.AllocOp, _Ring] = {}
    for op in instructions:
        for pointer in op.reads + op.writes:
            if isinstance(taken := dma.slot_or_buffer(pointer).owner, dma.SlotOp) and taken.parent:
                ring = rings.setdefault(taken.alloc, _Ring(taken.alloc.slots.data, memory_of(pointer)))
                ring.accesses.setdefault((taken.parent, taken.turn), []).append(op)

    # Rings that turn together share their flags: A and B are then handed over as one.
    merged: dict[Hashable, _Ring] = {}
    position = {op: number for number, op in enumerate(instructions)}
    for ring in rings.values():
        if unit_flag and ring.memory is Memory.L0C:
            _interlock({op for ops in ring.accesses.values() for op in ops})
        elif len(ring.cycle) > 1:
            twin = merged.setdefault((ring.slots, ring.cycle, *ring.accesses), ring)
            for use, ops in ring.accesses.items():
                twin.accesses[use] = sorted({*twin.accesses[use], *ops}, key=position.__getitem__)
    for ring in merged.values():
        _hand_over(ring, flags, find(kernel, CoresOp))


def _hand_over(ring: _Ring, flags: Flags, sections: list[CoresOp]) -> None:
    cycle = ring.cycle
    onward = {agent: flags.between(agent, cycle[(i + 1) % len(cycle)], ring.slots) for i, agent in enumerate(cycle)}
    for (block, turn), ops in ring.accesses.items():
        for agent, first, last in _phases(block, ops):
            with before(first):
                onward[cycle[cycle.index(agent) - 1]].wait(Index.of(turn))
            with after(last):
                onward[agent].set(Index.of(turn))
    # Every slot starts free, and no flag may stay raised for the next kernel.
    is_free, reader = onward[cycle[-1]], cycle[-1].section
    if (
        ring.memory is Memory.GM and reader is not cycle[0].section
    ):  # Its writer need not wait for the reader's earlier work.
        reader = next(other for other in sections if (other.kind, other.count) == (reader.kind, reader.count))
    with at_start(reader):
        for number in range(ring.slots):
            is_free.set(Index(number))
    with at_end(cycle[0].section):
        for number in range(ring.slots):
            is_free.wait(Index(number))


def _phases(block: Block, ops: list[Instruction]) -> list[tuple[Agent, Operation, Operation]]:
    """Each agent's first and last op in `block`. Those run once a turn, whatever loops and branches they hold."""
    runs = [(agent, [in_block(block, op) for op in run]) for agent, run in groupby(ops, _agent)]
    phases = [(agent, run[0], run[-1]) for agent, run in runs]
    firsts = {first for _, first, _ in phases[1:]}
    if len({agent for agent, _ in runs}) < len(runs) or any(last in firsts - {first} for _, first, last in phases[:-1]):
        raise UnsupportedError("pipes take turns on one slot within a loop; take a new slot in each iteration")
    return phases


def _interlock(ops: set[Instruction]) -> None:
    for op in ops:
        with before(op):
            mode = Index(cube.UNIT_FLAG_FLIP)
            if isinstance(op, cube.MmadOp):
                is_last = Index(True)
                for loop in reduction_loops(op, op.c):
                    is_last &= Index(induction(loop)) + loop.step >= loop.ub
                mode = select(is_last, mode, cube.UNIT_FLAG_KEEP).named("unit_flag")
            op.set_optional_operand("unit_flag", mode.ssa)
