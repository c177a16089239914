"""The memory system that the cores share: L2 and HBM."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.ir import BlockArgument

from ..lanes import Array, Lanes, maximum
from ..trace import Site, Trace

Request = tuple[Any, ...]


@dataclass(frozen=True)
class Cache:
    """What L2 holds when a kernel starts."""

    warm: frozenset[int] = frozenset()
    """The kernel's arguments that are in L2, by position."""


class MemorySystem:
    """Serves transfers in order of their start. Each level is a queue that drains at its bandwidth."""

    def __init__(self, trace: Trace, cache: Cache) -> None:
        self.trace, self.cache, self.timing = trace, cache, trace.chip.timing
        self.l2_rate = self.timing.l2_read_bytes_per_cycle * trace.chip.cube_cores
        self.hbm_rate = trace.chip.hbm_bytes_per_cycle * self.timing.hbm_efficiency
        self.now = self.l2_free = self.hbm_free = self.fetched = 0.0
        self.fetched_at: dict[int, float] = {}
        self._bytes = trace.column(lambda site: site.gm_access.nbytes if site.gm_access else 0, np.int32)
        self._keys = trace.column(self._key, np.int64)

    def _key(self, site: Site) -> Lanes:
        """The address of a read that may miss, or else -1."""
        access = site.gm_access
        if access is None or access.pointer in site.op.writes or not isinstance(access.buffer, BlockArgument):
            return -1
        return -1 if access.buffer.index in self.cache.warm else site.scope[access.pointer] << 8 | access.buffer.index

    def port_cycles(self, site: Site) -> Lanes:
        """How long a transfer holds its pipe, if nothing else uses the memory system."""
        access, timing = site.gm_access, self.timing
        assert access is not None
        is_write = access.pointer in site.op.writes
        rate = timing.core_write_bytes_per_cycle if is_write else timing.core_read_bytes_per_cycle
        return maximum(access.nbytes / rate, timing.transfer_cycles)

    def latency(self, site: Site) -> float:
        return self.timing.gm_latency

    def requests(self, rows: Array) -> Iterator[Request]:
        return zip(self._bytes[rows].tolist(), self._keys[rows].tolist(), strict=True)

    def serve(self, request: Request, start: float, busy: float, latency: float) -> tuple[float, float]:
        """When the transfer frees its pipe, and when its data has arrived."""
        size, key = request
        now = self.now = max(self.now, start)
        served = self.l2_free = max(self.l2_free, now) + size / self.l2_rate
        if key >= 0 and self.fetched - self.fetched_at.get(key, -np.inf) > self.trace.chip.l2_bytes:
            self.fetched_at[key] = self.fetched = self.fetched + size
            self.hbm_free = max(self.hbm_free, now) + size / self.hbm_rate
            served = max(served, self.hbm_free)
        free = start + max(busy, served - now)
        return free, free + latency

    @property
    def drained(self) -> float:
        return max(self.l2_free, self.hbm_free)
