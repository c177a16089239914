"""Which instruction of a core waits for which. None of it depends on timing or data."""

from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ...dialects import cube, sync
from ...dialects.machine import FRACTAL_BYTES, Memory, Pipe, ceil_div
from . import Site, Trace
from .lanes import Array, Lanes, where

PIPES = tuple(Pipe)
SCALAR_PIPE = PIPES.index(Pipe.S)
NOTHING = -1
"""As a source: the instruction waits for no other."""


class Role(IntEnum):
    WORK = 0
    SET = 1
    WAIT = 2
    BARRIER = 3
    CROSS_SET = 4
    CROSS_WAIT = 5


_ROLES = {
    sync.SetOp: Role.SET,
    sync.WaitOp: Role.WAIT,
    sync.BarrierOp: Role.BARRIER,
    sync.CrossSetOp: Role.CROSS_SET,
    sync.CrossWaitOp: Role.CROSS_WAIT,
}
_MODE_BITS = 2
_MODE_MASK = 2**_MODE_BITS - 1
_BLOCK_BITS = 18
_BLOCK_MASK = 2**_BLOCK_BITS - 1


def role_of(site: Site) -> Role:
    return _ROLES.get(type(site.op), Role.WORK)  # pyright: ignore


def tag_of(site: Site) -> Lanes:
    """What pairs an instruction with another: its flag, or its unit flag's mode and blocks of L0C."""
    op, scope = site.op, site.scope
    if isinstance(op, sync.EventOp):
        pair = PIPES.index(op.source.data) * len(PIPES) + PIPES.index(op.target.data)
        return scope[op.event] * len(PIPES) ** 2 + pair
    if isinstance(op, sync.CrossCoreOp):
        return scope[op.flag]
    if isinstance(op, cube.MmadOp | cube.FixpipeOp) and op.unit_flag and site.effect:
        l0c, mode = next(x for x in site.effect.accesses if x.memory is Memory.L0C), scope[op.unit_flag]
        first = (scope[l0c.pointer] // FRACTAL_BYTES) & _BLOCK_MASK
        stop = (ceil_div(scope[l0c.pointer] + l0c.extent, 2 * FRACTAL_BYTES) * 2) & _BLOCK_MASK
        blocks = (stop << _BLOCK_BITS) | first
        is_flagged = (mode >= cube.UNIT_FLAG_KEEP) & (l0c.extent > 0)
        return where(is_flagged, (blocks << _MODE_BITS) | (mode & _MODE_MASK), 0)
    return 0


def unit_flag_fields(tags: Array) -> tuple[Array, Array, Array]:
    """The mode, and the range of 512-byte blocks."""
    blocks = tags >> _MODE_BITS
    return tags & _MODE_MASK, blocks & _BLOCK_MASK, blocks >> _BLOCK_BITS


@dataclass(eq=False)
class Wiring:
    """One core's instructions, as columns. Cores that differ only in addresses and sizes share one."""

    site: Array
    role: Array
    pipe: Array
    tag: Array

    @staticmethod
    def of(trace: Trace, site: Array, tag: Array) -> "Wiring":
        roles = np.array([role_of(each) for each in trace.sites], np.int8)
        pipes = np.array([PIPES.index(each.pipe) for each in trace.sites], np.int8)
        return Wiring(site.astype(np.int32), roles[site], pipes[site], tag)

    def __len__(self) -> int:
        return len(self.site)

    def reordered(self, order: Array) -> "Wiring":
        return Wiring(self.site[order], self.role[order], self.pipe[order], self.tag[order])

    @cached_property
    def source(self) -> Array:
        """For a wait, its set; under a unit flag, the Mmad or Fixpipe that hands L0C over.

        It is past the end where that never comes.
        """
        source = np.full(len(self), NOTHING, np.int32)
        self._pair_flags(source)
        self._pair_unit_flags(source)
        return source

    @cached_property
    def crossings(self) -> Array:
        """The positions of the cross-core sets and waits."""
        return np.flatnonzero(self.role >= Role.CROSS_SET)

    def _pair_flags(self, source: Array) -> None:
        """The n-th wait on a flag takes its n-th set."""
        sets, waits = (np.flatnonzero(self.role == role) for role in (Role.SET, Role.WAIT))
        sets, waits = (ends[np.argsort(self.tag[ends], kind="stable")] for ends in (sets, waits))
        set_tags, wait_tags = self.tag[sets], self.tag[waits]
        nth = np.searchsorted(set_tags, wait_tags) + np.arange(len(waits)) - np.searchsorted(wait_tags, wait_tags)
        exists = nth < np.searchsorted(set_tags, wait_tags, "right")
        source[waits] = len(self)
        source[waits[exists]] = sets[nth[exists]]

    def _pair_unit_flags(self, source: Array) -> None:
        """At each block of L0C, the Mmads that fill it and the Fixpipes that empty it alternate."""
        flagged = np.flatnonzero((self.role == Role.WORK) & (self.tag != 0))
        mode, first, stop = unit_flag_fields(self.tag[flagged])
        is_mmad, flips = self.pipe[flagged] == PIPES.index(Pipe.M), mode == cube.UNIT_FLAG_FLIP
        for block in set(first.tolist()) | set(stop.tolist()):
            here = (first <= block) & (block < stop)
            for own, ahead in ((is_mmad, 0), (~is_mmad, 1)):
                waiting, own_flips = flagged[here & own], flips[here & own]
                handovers = np.concatenate(([NOTHING], flagged[here & ~own & flips], [len(self)]))
                needed = (own_flips.cumsum() - own_flips + ahead).clip(max=len(handovers) - 1)
                # The pipe is in order, so only the first instruction to need a hand-over waits for it.
                is_first = np.diff(needed, prepend=0) > 0
                source[waiting[is_first]] = np.maximum(source[waiting[is_first]], handovers[needed[is_first]])

    @property
    def is_in_order(self) -> bool:
        return not (self.source > np.arange(len(self))).any()

    def executable_order(self, queue_depth: int) -> tuple[Array, list[int]]:
        """Program order, but with what waits for a later instruction moved behind that. Also what waits for ever."""
        source: list[int] = self.source.tolist()
        pipes: list[int] = self.pipe.tolist()
        queues = [deque[int]() for _ in PIPES]
        ran, order = [False] * (len(self) + 1), list[int]()

        def is_ready(position: int) -> bool:
            if self.role[position] == Role.BARRIER and pipes[position] == SCALAR_PIPE:
                return sum(map(len, queues)) == 1
            return source[position] == NOTHING or ran[source[position]]

        for position, pipe in enumerate(pipes):
            if queues[SCALAR_PIPE] or len(queues[pipe]) > queue_depth:
                break
            queues[pipe].append(position)
            while ready := [queue for queue in queues if queue and is_ready(queue[0])]:
                order.append(ready[0].popleft())
                ran[order[-1]] = True
        stuck = sorted(queue[0] for queue in queues if queue)
        never_set = [position for position in stuck if source[position] == len(self)]  # These hold up the others.
        return np.array(order, np.int64), never_set or stuck
