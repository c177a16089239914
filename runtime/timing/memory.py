"""The memory system that the cores share: L2 and HBM."""

import heapq
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain

import numpy as np

from ...dialects.machine import CoreKind
from ..trace import Site, Trace
from ..trace.lanes import Array, Lanes
from .traffic import Traffic

COARSEN = 2.0**36
"""Adding this drops a time's last bits, so that times compare equal if they differ only by rounding."""
_CHUNK = 4096
_SATURATED = 0.75
"""Above this load, a slow read is put down to HBM's bandwidth and not to its core. It changes no time."""

Request = tuple[int, int, int, bool, bool, float, float, float, float, float]
"""Its entry in `Traffic`, tile, writer, whether it writes, whether it bypasses L2, the cycles that it takes of L2 and
of HBM, and its `TransferCost`'s miss, load and turn cycles."""


@dataclass(frozen=True)
class Cache:
    """What L2 holds when a kernel starts."""

    warm: frozenset[int] = frozenset()
    """The kernel's arguments that are in L2, by position."""


class Limit(IntEnum):
    """What decided how long a transfer took."""

    PORT = 0
    """The core's own rate."""
    MISS = 1
    """The lower rate at which one core reads from HBM, be it this core or one that asked first."""
    L2 = 2
    HBM = 3
    SAME_ADDRESS = 4


class _Channel:
    """Bandwidth that all cores share. Work queues up, but a short transfer slips through at its fair share."""

    def __init__(self, users: int) -> None:
        self.users, self.free = users, 0.0

    def take(self, now: float, cycles: float) -> float:
        """How long it takes to be served."""
        self.free = (self.free if self.free > now else now) + cycles
        queued, shared = self.free - now, cycles * self.users
        return queued if queued < shared else shared


class _Load:
    """The reads from HBM that are under way."""

    def __init__(self) -> None:
        self._share = self._work = 0.0
        self._reads: list[tuple[float, float, float]] = []

    def add(self, now: float, cycles: float, work: float) -> None:
        if cycles > 0:
            heapq.heappush(self._reads, (now + cycles + COARSEN, work / cycles, work))
            self._share += work / cycles
            self._work += work

    def during(self, now: float, work: float, miss_cycles: float, load_cycles: float) -> float:
        """The share of HBM's bandwidth in use during a new read.

        It is the share in use now, unless the read outlasts the others. Their work then spreads over its own time,
        which solves `time = miss_cycles + load_cycles * all_work / time`.
        """
        while self._reads and self._reads[0][0] <= now + COARSEN:
            _, share, done = heapq.heappop(self._reads)
            self._share -= share
            self._work -= done
        all_work = self._work + work
        time = (miss_cycles + (miss_cycles**2 + 4 * load_cycles * max(all_work, 0)) ** 0.5) / 2
        return min(self._share, all_work / max(time, 1), 1)


class MemorySystem:
    """Serves transfers in order of their start. L2 is write-back, and evicts the least recently used tile."""

    def __init__(self, trace: Trace, cache: Cache) -> None:
        self.trace, self.cache, self.timing = trace, cache, trace.chip.timing
        self.traffic = traffic = Traffic(trace)
        self.limits = bytearray(len(traffic.tile))
        """A `Limit` for each entry of `traffic`."""
        self.l2_rate = self.timing.l2_read_bytes_per_cycle * trace.chip.cube_cores
        """Bytes that all cores together can read in a cycle."""
        self.fetched_bytes = self.written_back_bytes = 0

        users = sum(trace.launched(kind) for kind in CoreKind)
        self._l2_reads, self._l2_writes, self._hbm = _Channel(users), _Channel(users), _Channel(users)
        self._now, self._load = 0.0, _Load()
        self._sizes: list[int] = traffic.tiles.size.tolist()
        self._turn_ends = [0.0] * len(self._sizes)
        self._filled_at = OrderedDict[int, float]()
        """The tiles in L2, least recently used first, and when each had come in."""
        self._dirty: dict[int, float] = {}
        """The cycles of HBM that it takes to write each changed tile back."""
        self._room = trace.chip.l2_bytes
        # A workspace is never fetched unless it was evicted, so it starts out in L2, as the first to go.
        resident = traffic.in_workspace & traffic.tiles.is_written, traffic.in_arguments(cache.warm)
        for tile in np.concatenate([np.flatnonzero(tiles) for tiles in resident]).tolist():
            self._admit(tile)
            self._filled_at[tile] = -np.inf

    def port_cycles(self, site: Site) -> Lanes:
        """How long a transfer holds its pipe, if it stays in L2 and nothing else uses the memory system."""
        return self.traffic.cost.cycles[self.traffic.shape[self.traffic.spans[site]]]

    def latency(self, site: Site) -> float:
        assert site.gm_access is not None
        return self.timing.write_latency if site.gm_access.pointer in site.op.writes else self.timing.read_latency

    def requests(self, rows: Array) -> Iterator[Request]:
        """Made a chunk at a time, as every core holds its own until it ends."""
        chunks = (rows[first : first + _CHUNK] for first in range(0, len(rows), _CHUNK))
        return chain.from_iterable(map(self._requests, chunks))

    def _requests(self, rows: Array) -> Iterator[Request]:
        traffic, chip, timing = self.traffic, self.trace.chip, self.timing
        entry = traffic.entry_of_row[rows]
        tile, shape, is_write, cost = traffic.tile[entry], traffic.shape[entry], traffic.is_write[entry], traffic.cost
        l2_rate = np.where(is_write, timing.l2_write_bytes_per_cycle * chip.cube_cores, self.l2_rate)
        shared = cost.l2_bytes[shape] / l2_rate, cost.hbm_bytes[shape] / chip.hbm_bytes_per_cycle
        own = cost.miss_cycles[shape], cost.load_cycles[shape], cost.turn_cycles[shape]
        columns = entry, tile, traffic.tiles.writer[tile], is_write, traffic.bypasses_l2[entry], *shared, *own
        return zip(*(column.tolist() for column in columns), strict=True)

    def serve(self, request: Request, start: float, busy: float, latency: float) -> tuple[float, float]:
        """When the transfer frees its pipe, and when its data has arrived.

        A core can ask a little late, as it reaches its pipes' transfers in program order. So waits count from `now`.
        This runs for every transfer, so it spells out `max`.
        """
        entry, tile, writer, is_write, bypasses, l2_cycles, hbm_cycles, miss_cycles, load_cycles, turn_cycles = request
        if start > self._now:
            self._now = start
        now, filled_at, limit = self._now, self._filled_at, Limit.PORT
        if (wait := (self._l2_writes if is_write else self._l2_reads).take(now, l2_cycles)) > busy:
            busy, limit = wait, Limit.L2

        if is_write and bypasses:
            if (wait := self._hbm.take(now, hbm_cycles)) > busy:
                busy, limit = wait, Limit.HBM
            self._write_through(tile)
        elif is_write:
            write_backs = self._admit(tile) if filled_at.pop(tile, None) is None else 0
            if write_backs and (wait := self._hbm.take(now, write_backs)) > busy:
                busy, limit = wait, Limit.HBM
            filled_at[tile], self._dirty[tile] = -np.inf, hbm_cycles
        else:
            turn_end = self._turn_ends[tile]
            turn_end = self._turn_ends[tile] = (turn_end if turn_end > now else now) + turn_cycles
            if turn_end - now > busy:
                busy, limit = turn_end - now, Limit.SAME_ADDRESS
            held = tile if tile in filled_at else writer
            # A read that bypasses L2 is served from there only if HBM's copy is out of date.
            if held in (self._dirty if bypasses else filled_at):
                filled_at.move_to_end(held)
                if (wait := filled_at[held] - now) > busy:
                    busy, limit = wait, Limit.MISS
                if (late := wait + self.timing.miss_latency - busy) > 0:
                    latency += late
            else:
                work = hbm_cycles if bypasses else hbm_cycles + self._admit(tile)
                load = self._load.during(now, work, miss_cycles, load_cycles)
                if (wait := miss_cycles + load * load_cycles) > busy:
                    busy, limit = wait, Limit.HBM if load > _SATURATED else Limit.MISS
                if (wait := self._hbm.take(now, work)) > busy:
                    busy, limit = wait, Limit.HBM
                self._load.add(now, busy, work)
                self.fetched_bytes += self._sizes[tile]
                if not bypasses:
                    filled_at[tile] = now + busy
                latency += self.timing.miss_latency

        self.limits[entry] = limit
        return start + busy, start + busy + latency

    def _write_through(self, tile: int) -> None:
        """The tile goes straight to HBM, and L2 gives up any copy of it."""
        self.written_back_bytes += self._sizes[tile]
        self._dirty.pop(tile, None)
        if self._filled_at.pop(tile, None) is not None:
            self._room += self._sizes[tile]

    def _admit(self, tile: int) -> float:
        """Makes room for a tile. Gives the cycles of HBM that go to writing others back."""
        cycles = 0.0
        self._room -= self._sizes[tile]
        while self._room < 0 and self._filled_at:
            evicted, _ = self._filled_at.popitem(last=False)
            self._room += self._sizes[evicted]
            if evicted in self._dirty:
                cycles += self._dirty.pop(evicted)
                self.written_back_bytes += self._sizes[evicted]
        return cycles

    @property
    def drained(self) -> float:
        """When L2 and HBM have done all that they were asked to. What is still dirty in L2 stays there."""
        return max(self._l2_reads.free, self._l2_writes.free, self._hbm.free)

    @property
    def drained_last(self) -> Limit:
        return Limit.HBM if self._hbm.free == self.drained else Limit.L2
