"""The memory system that the cores share: L2 and HBM. Like the scheduler it is compiled, with `memory.pxd`."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...dialects.machine import CoreKind
from ..trace import Site, Trace
from ..trace.lanes import Lanes
from ..trace.wiring import NOTHING
from .heap import Heap, view_of
from .traffic import Traffic

COARSEN = _COARSEN = 2.0**36
"""Adding this drops a time's last bits, so that times compare equal if they differ only by rounding."""
_SATURATED = 0.75
"""Above this load, a slow read is put down to HBM's bandwidth and not to its core. It changes no time."""
_LONG_AGO = -np.inf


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


_PORT, _MISS, _L2, _HBM, _SAME_ADDRESS = map(int, Limit)  # As plain numbers, which compile to C's.


class _Channel:
    """Bandwidth that all cores share. Work queues up, but a short transfer slips through at its fair share."""

    def __init__(self, users: int) -> None:
        self.users, self.free = users, 0.0

    def take(self, now: float, cycles: float) -> float:
        """How long it takes to be served."""
        self.free = max(self.free, now) + cycles
        return min(self.free - now, cycles * self.users)


class _Load:
    """The reads from HBM that are under way."""

    def __init__(self, transfers: int) -> None:
        self._share = self._work = 0.0
        self._reads, self._count = Heap(transfers), 0
        """Numbered as they start, and kept by when they end."""
        self._shares, self._works = view_of(np.zeros(transfers), float), view_of(np.zeros(transfers), float)

    def add(self, now: float, cycles: float, work: float) -> None:
        if cycles > 0:
            self._reads.push(now + cycles + _COARSEN, self._count)
            self._shares[self._count], self._works[self._count] = work / cycles, work
            self._count += 1
            self._share += work / cycles
            self._work += work

    def during(self, now: float, work: float, miss_cycles: float, load_cycles: float) -> float:
        """The share of HBM's bandwidth in use during a new read.

        It is the share in use now, unless the read outlasts the others. Their work then spreads over its own time,
        which solves `time = miss_cycles + load_cycles * all_work / time`.
        """
        while self._reads.size and self._reads.earliest() <= now + _COARSEN:
            read = self._reads.pop()
            self._share -= self._shares[read]
            self._work -= self._works[read]
        all_work = self._work + work
        time = (miss_cycles + (miss_cycles**2 + 4 * load_cycles * max(all_work, 0.0)) ** 0.5) / 2
        return min(self._share, all_work / max(time, 1.0), 1.0)


class _Lru:
    """Some of a launch's tiles, in order of use. They are a linked ring, with one more entry for its two ends."""

    def __init__(self, tiles: int) -> None:
        self._ends = tiles
        self._older, self._newer = (view_of(np.full(tiles + 1, NOTHING), np.int32) for _ in range(2))
        self._older[self._ends] = self._newer[self._ends] = self._ends

    def holds(self, tile: int) -> bool:
        return tile >= 0 and self._older[tile] >= 0

    def oldest(self) -> int:
        """Negative if there is none."""
        return -1 if self._newer[self._ends] == self._ends else self._newer[self._ends]

    def remove(self, tile: int) -> None:
        older, newer = self._older[tile], self._newer[tile]
        self._newer[older], self._older[newer], self._older[tile] = newer, older, -1

    def touch(self, tile: int) -> None:
        """Makes it the newest."""
        if self.holds(tile):
            self.remove(tile)
        newest = self._older[self._ends]
        self._older[tile], self._newer[tile] = newest, self._ends
        self._newer[newest] = self._older[self._ends] = tile


class MemorySystem:
    """Serves transfers in order of their start. L2 is write-back, and evicts the least recently used tile."""

    def __init__(self, trace: Trace, cache: Cache) -> None:
        self.trace, self.cache, self.timing = trace, cache, trace.chip.timing
        self.traffic = traffic = Traffic(trace)
        self.limits = np.zeros(len(traffic.tile), np.int8)
        """A `Limit` for each entry of `traffic`."""
        self.l2_rate = self.timing.l2_read_bytes_per_cycle * trace.chip.cube_cores
        """Bytes that all cores together can read in a cycle."""
        self.fetched_bytes = self.written_back_bytes = 0

        users = sum(trace.launched(kind) for kind in CoreKind)
        self._l2_reads, self._l2_writes, self._hbm = _Channel(users), _Channel(users), _Channel(users)
        self._now, self._load, self._miss_latency = 0.0, _Load(len(traffic.tile)), self.timing.miss_latency
        self._limits = view_of(self.limits, np.int8)
        self._tile, self._shape = view_of(traffic.tile, np.int32), view_of(traffic.shape, np.int32)

        # For each shape of transfer:
        shapes, cost = traffic.shapes, traffic.cost
        self._is_write, self._bypasses_l2 = view_of(shapes.is_write, np.int8), view_of(shapes.bypasses_l2, np.int8)
        l2_write_rate = self.timing.l2_write_bytes_per_cycle * trace.chip.cube_cores
        self._l2_cycles = view_of(cost.l2_bytes / np.where(shapes.is_write, l2_write_rate, self.l2_rate), float)
        self._hbm_cycles = view_of(cost.hbm_bytes / trace.chip.hbm_bytes_per_cycle, float)
        self._miss_cycles, self._load_cycles = view_of(cost.miss_cycles, float), view_of(cost.load_cycles, float)
        self._turn_cycles = view_of(cost.turn_cycles, float)

        # For each tile:
        count = len(traffic.tiles.size)
        self._sizes, self._writer = view_of(traffic.tiles.size), view_of(traffic.writers, np.int32)
        self._turn_ends, self._filled_at = view_of(np.zeros(count), float), view_of(np.full(count, _LONG_AGO), float)
        self._is_dirty, self._write_back_cycles = view_of(np.zeros(count), np.int8), view_of(np.zeros(count), float)

        self._l2 = _Lru(count)
        self._room = trace.chip.l2_bytes
        # A workspace is never fetched unless it was evicted, so it starts out in L2, as the first to go.
        resident = traffic.in_workspace & traffic.tiles.is_written, traffic.in_arguments(cache.warm)
        for tile in np.concatenate([np.flatnonzero(tiles) for tiles in resident]).tolist():
            self._admit(tile)
            self._l2.touch(tile)

    def port_cycles(self, site: Site) -> Lanes:
        """How long a transfer holds its pipe, if it stays in L2 and nothing else uses the memory system."""
        return self.traffic.cost.cycles[self.traffic.shape[self.traffic.spans[site]]]

    def latency(self, site: Site) -> float:
        assert site.gm_access is not None
        return self.timing.write_latency if site.gm_access.pointer in site.op.writes else self.timing.read_latency

    def serve(self, entry: int, start: float, busy: float, latency: float) -> tuple[float, float]:
        """For an entry of `traffic`: how long it holds its pipe, and how much later its data has arrived.

        A core can ask a little late, as it reaches its pipes' transfers in program order. So waits count from `now`.
        """
        tile, shape, l2, limit = self._tile[entry], self._shape[entry], self._l2, _PORT
        is_write, bypasses, hbm_cycles = self._is_write[shape], self._bypasses_l2[shape], self._hbm_cycles[shape]
        now = self._now = max(self._now, start)
        if (wait := (self._l2_writes if is_write else self._l2_reads).take(now, self._l2_cycles[shape])) > busy:
            busy, limit = wait, _L2

        if is_write and bypasses:
            if (wait := self._hbm.take(now, hbm_cycles)) > busy:
                busy, limit = wait, _HBM
            self._write_through(tile)
        elif is_write:
            write_backs = 0.0 if l2.holds(tile) else self._admit(tile)
            if write_backs and (wait := self._hbm.take(now, write_backs)) > busy:
                busy, limit = wait, _HBM
            l2.touch(tile)
            self._filled_at[tile], self._is_dirty[tile], self._write_back_cycles[tile] = _LONG_AGO, True, hbm_cycles
        else:
            turn_end = self._turn_ends[tile] = max(self._turn_ends[tile], now) + self._turn_cycles[shape]
            if turn_end - now > busy:
                busy, limit = turn_end - now, _SAME_ADDRESS
            held = tile if l2.holds(tile) else self._writer[tile]
            # A read that bypasses L2 is served from there only if HBM's copy is out of date.
            if l2.holds(held) and (self._is_dirty[held] or not bypasses):
                l2.touch(held)
                if (wait := self._filled_at[held] - now) > busy:
                    busy, limit = wait, _MISS
                latency += max(wait + self._miss_latency - busy, 0.0)
            else:
                work = hbm_cycles if bypasses else hbm_cycles + self._admit(tile)
                miss_cycles, load_cycles = self._miss_cycles[shape], self._load_cycles[shape]
                load = self._load.during(now, work, miss_cycles, load_cycles)
                if (wait := miss_cycles + load * load_cycles) > busy:
                    busy, limit = wait, _HBM if load > _SATURATED else _MISS
                if (wait := self._hbm.take(now, work)) > busy:
                    busy, limit = wait, _HBM
                self._load.add(now, busy, work)
                self.fetched_bytes += self._sizes[tile]
                if not bypasses:
                    l2.touch(tile)
                    self._filled_at[tile] = now + busy
                latency += self._miss_latency

        self._limits[entry] = limit
        return busy, latency

    def _write_through(self, tile: int) -> None:
        """The tile goes straight to HBM, and L2 gives up any copy of it."""
        self.written_back_bytes += self._sizes[tile]
        self._is_dirty[tile] = False
        if self._l2.holds(tile):
            self._l2.remove(tile)
            self._room += self._sizes[tile]

    def _admit(self, tile: int) -> float:
        """Makes room for a tile. Gives the cycles of HBM that go to writing others back."""
        cycles = 0.0
        self._room -= self._sizes[tile]
        while self._room < 0 and (evicted := self._l2.oldest()) >= 0:
            self._l2.remove(evicted)
            self._room += self._sizes[evicted]
            if self._is_dirty[evicted]:
                self._is_dirty[evicted] = False
                cycles += self._write_back_cycles[evicted]
                self.written_back_bytes += self._sizes[evicted]
        return cycles

    @property
    def drained(self) -> float:
        """When L2 and HBM have done all that they were asked to. What is still dirty in L2 stays there."""
        return max(self._l2_reads.free, self._l2_writes.free, self._hbm.free)

    @property
    def drained_last(self) -> Limit:
        return Limit.HBM if self._hbm.free == self.drained else Limit.L2
