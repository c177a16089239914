"""Which cross-core sets release which waits."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple, cast

import numpy as np

from ...dialects import sync
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind
from . import Core, Trace
from .lanes import Array
from .wiring import Wiring


class Channel(NamedTuple):
    """A cross-core flag, and the cores whose counters it raises."""

    group: sync.Group
    flag: int
    kind: CoreKind
    numbers: range
    sets_needed: int
    """How many cores must set the flag for each increment."""

    @property
    def audience(self) -> list[Core]:
        return [Core(self.kind, number) for number in self.numbers]


class Signal(NamedTuple):
    """The `nth` increment of a channel's counters."""

    channel: Channel
    nth: int


class _End(NamedTuple):
    """A core's sets of one flag, or its waits for one."""

    group: sync.Group
    flag: int
    is_wait: bool


class Signals:
    """Numbers a launch's signals, channel by channel."""

    def __init__(self, trace: Trace, wirings: Mapping[Core, Wiring]) -> None:
        self.trace, ends_of = trace, cache(self._ends)
        uses = [
            (core, self._channel(core, end), crossings)
            for core, wiring in wirings.items()
            for end, crossings in ends_of(wiring).items()
        ]
        self._counts: dict[Channel, int] = {}
        for _, channel, crossings in uses:
            self._counts[channel] = max(self._counts.get(channel, 0), len(crossings))
        counts = np.array(list(self._counts.values()), np.int64)
        firsts = dict(zip(self._counts, (counts.cumsum() - counts).tolist(), strict=True))
        self.sets_needed: Array = np.array([channel.sets_needed for channel in self._counts], np.int64).repeat(counts)
        self.numbers = {core: np.empty(len(wiring.crossings), np.int64) for core, wiring in wirings.items()}
        """For each of a core's `Wiring.crossings`, its signal."""
        for core, channel, crossings in uses:
            self.numbers[core][crossings] = np.arange(firsts[channel], firsts[channel] + len(crossings))

    @cached_property
    def by_number(self) -> list[Signal]:
        return [Signal(channel, nth) for channel, count in self._counts.items() for nth in range(count)]

    def _ends(self, wiring: Wiring) -> dict[_End, Array]:
        """Each with its places among the wiring's crossings."""
        found: dict[_End, list[int]] = {}
        ends = cache(self._end)
        pairs: Iterator[tuple[int, int]] = zip(
            wiring.site[wiring.crossings].tolist(), wiring.tag[wiring.crossings].tolist(), strict=True
        )
        for place, (site, flag) in enumerate(pairs):
            found.setdefault(ends(site, flag), []).append(place)
        return {end: np.array(places) for end, places in found.items()}

    def _end(self, site: int, flag: int) -> _End:
        op = cast(sync.CrossCoreOp, self.trace.sites[site].op)
        return _End(op.group.data, flag, isinstance(op, sync.CrossWaitOp))

    def _channel(self, core: Core, end: _End) -> Channel:
        group, flag, is_wait = end
        if group is sync.Group.ALL:
            launched = self.trace.launched(core.kind)
            return Channel(group, flag, core.kind, range(launched), launched)
        is_cube = core.kind is CoreKind.CUBE
        family = core.number if is_cube else core.number // VECTOR_CORES_PER_CUBE
        if group is sync.Group.PARTNERS and is_cube == is_wait:
            return Channel(group, flag, CoreKind.CUBE, range(family, family + 1), VECTOR_CORES_PER_CUBE)
        vectors = range(family * VECTOR_CORES_PER_CUBE, (family + 1) * VECTOR_CORES_PER_CUBE)
        return Channel(group, flag, CoreKind.VECTOR, vectors, 1 if group is sync.Group.PARTNERS else len(vectors))
