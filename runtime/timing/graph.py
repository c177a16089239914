"""Folds a core's flags into edges between the instructions that take time.

Two thirds of a kernel's instructions are flags. NumPy resolves them here, so that the scheduler's loop skips them.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ...dialects.machine import Pipe
from ...dialects.machine.timing import Timing
from ..trace.lanes import Array
from ..trace.wiring import NOTHING, PIPES, SCALAR_PIPE, Role, Wiring

Node = tuple[float, int, int, int, float, float, float, bool, int]
"""Issue cycles since the last node, `room`, pipe, `source`, `lead`, busy cycles, latency, `drains` and a `Special`."""


class Special(IntEnum):
    """The nodes that take more than adding and comparing."""

    NO = 0
    TRANSFER = 1
    SCALAR_WAIT = 2
    DRAIN = 3
    CROSS_SET = 4
    CROSS_WAIT = 5


@dataclass(eq=False)
class Graph:
    """Nodes are numbered from 1. Number 0 stands for no instruction, and happens at time 0."""

    wiring: Wiring
    busy: Array
    latency: Array
    is_transfer: Array
    issue: Array
    drains: Array
    """Whether an instruction's call begins with a barrier on its pipe."""
    timing: Timing

    @cached_property
    def by_pipe(self) -> Array:
        return np.argsort(self.wiring.pipe, kind="stable")

    def behind(self, places: int) -> Array:
        """For each instruction, the one that many places before it on its pipe, or NOTHING."""
        order, pipe = self.by_pipe, self.wiring.pipe
        found = np.full(len(order), NOTHING)
        later, earlier = order[places:], order[: max(len(order) - places, 0)]
        found[later] = np.where(pipe[later] == pipe[earlier], earlier, NOTHING)
        return found

    def latest(self, is_marked: Array) -> Array:
        """For each instruction, the last marked one up to it on its pipe. One more entry serves index NOTHING."""
        order, size = self.by_pipe, len(self.by_pipe)
        floor = self.wiring.pipe[order].astype(np.int64) * (size + 1)
        found = np.full(size + 1, NOTHING)
        found[order] = np.maximum.accumulate(np.where(is_marked[order], order, NOTHING) + floor) - floor
        return found

    @cached_property
    def previous(self) -> Array:
        return self.behind(1)

    @cached_property
    def is_work(self) -> Array:
        return self.wiring.role == Role.WORK

    @cached_property
    def is_hold(self) -> Array:
        return (self.wiring.role == Role.WAIT) | (self.wiring.role == Role.BARRIER)

    @cached_property
    def absorbs(self) -> Array:
        """Whether an instruction takes over the wait or barrier just before it on its pipe."""
        previous = self.previous
        return self.is_work & (self.wiring.source == NOTHING) & (previous != NOTHING) & self.is_hold[previous]

    @cached_property
    def is_node(self) -> Array:
        is_node = self.wiring.role != Role.SET
        is_node[self.previous[self.absorbs]] = False
        return is_node

    @cached_property
    def number(self) -> Array:
        """For a node's position, its number."""
        return np.append(self.is_node.cumsum(), 0)

    @cached_property
    def last_node(self) -> Array:
        return self.latest(self.is_node)

    @cached_property
    def source(self) -> Array:
        """The node that must be done before each instruction can start."""
        wiring = self.wiring
        source = self.last_node[np.where(wiring.role == Role.BARRIER, self.previous, wiring.source)]
        source[self.absorbs] = source[self.previous[self.absorbs]]
        return source

    @cached_property
    def room(self) -> Array:
        """The instruction whose start makes room for this one in its pipe's queue."""
        return np.where(self.is_work, self.latest(self.is_work)[self.behind(int(self.timing.queue_depth))], NOTHING)

    @cached_property
    def lead(self) -> Array:
        """How long before its source is done an instruction can start.

        Under the unit flag one follows the other block by block, and Mmad need not wait for Fixpipe's data to land.
        """
        source, lead = self.source, np.zeros(len(self.source))
        follows = np.flatnonzero(self.is_work & (self.wiring.source != NOTHING))
        ahead = source[follows]
        in_flight = np.where(self.wiring.pipe[ahead] == PIPES.index(Pipe.FIX), self.latency[ahead], 0)
        lead[follows] = np.minimum(self.busy[follows], self.busy[ahead]) + in_flight
        return lead

    @cached_property
    def issue_cycles(self) -> Array:
        """The scalar unit's own time, up to and with each instruction."""
        return self.issue.cumsum()

    @cached_property
    def special(self) -> Array:
        role, on_scalar = self.wiring.role, self.wiring.pipe == SCALAR_PIPE
        special = self.is_transfer * Special.TRANSFER.value
        special[on_scalar & (role == Role.WAIT)] = Special.SCALAR_WAIT
        special[on_scalar & (role == Role.BARRIER)] = Special.DRAIN
        special[role == Role.CROSS_SET] = Special.CROSS_SET
        special[role == Role.CROSS_WAIT] = Special.CROSS_WAIT
        return special

    @cached_property
    def nodes(self) -> list[Node]:
        at = np.flatnonzero(self.is_node)
        columns = (
            np.diff(self.issue_cycles[at], prepend=0.0),
            self.number[self.room[at]],
            self.wiring.pipe[at],
            self.number[self.source[at]],
            *(column[at] for column in (self.lead, self.busy, self.latency, self.drains, self.special)),
        )
        return list(zip(*(column.tolist() for column in columns), strict=True))
