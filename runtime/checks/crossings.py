"""What cores learn of each other through cross-core flags.

Only the sets and waits themselves are traced for this, so a position in one of `ordering.streams` counts crossings.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...dialects import sync
from ...dialects.machine import VECTOR_CORES_PER_CUBE
from ..launch import Launch
from ..trace import Core, Trace
from ..trace.lanes import Array, Lanes
from ..trace.ordering import DeadlockError, Ordering, Stream
from ..trace.signals import Signal
from ..trace.wiring import NOTHING, Role
from .clocks import ENTRIES, OwnClocks
from .deadlock import waits_for_ever
from .finding import CheckError, Place
from .summary import Script

_SEATS = 1 + VECTOR_CORES_PER_CUBE


def index_of(core: Core) -> int:
    """A number for each core, whatever its kind. Those of a family follow each other."""
    return core.family * _SEATS + core.seat


class _News(NamedTuple):
    """Every core's clock, as someone knows it.

    Most flags stay within a family, so the clocks that they pass on are kept apart from the far larger rest.
    """

    near: Array
    """The clocks of the family's cores."""
    far: int
    """The number of a table with the clocks of all cores, which holds what came through flags for `all`."""


class Crossings:
    """A *spell* is a core's time from one cross-core wait to the next. Spells are numbered through all cores."""

    def __init__(self, launch: Launch, variants: Trace, scripts: dict[Core, Script]) -> None:
        """The scripts are in running order. Raises a `CheckError` if the cores wait for each other for ever."""
        self.variants, self.scripts, self.ordering = variants, scripts, _ordering(launch, scripts)
        self.cores = {index_of(core): core for core in scripts}
        self.segments = [(core, start, stop) for core, start, stop in self._segments() if start < stop]
        """Runs of one script's positions. Executing them in this order keeps every flag."""
        self._times = self._times_of_segments()
        self._waits = {x.core: scripts[x.core].crossings[x.wiring.role == Role.CROSS_WAIT] for x in self.streams}
        counts = np.array([len(waits) + 1 for waits in self._waits.values()], np.int64)
        self._first_spell: dict[Core, int] = dict(zip(scripts, (counts.cumsum() - counts).tolist(), strict=True))
        self._family = np.array([core.family for core in scripts], np.int32).repeat(counts)
        self._own = {script: _at_crossings(script) for script in set(scripts.values())}
        self._near = np.full((counts.sum(), _SEATS, ENTRIES), NOTHING, np.int32)
        self._far = np.zeros(counts.sum(), np.int32)
        """With `_near`, the `_News` that a core has in each spell."""
        self._tables = self._pass_news()

    @property
    def streams(self) -> list[Stream]:
        return self.ordering.streams

    def _segments(self) -> Iterator[tuple[Core, int, int]]:
        """The ordering's, which start the cores one by one, with the instructions between the crossings put back."""
        bounds = {core: [*script.crossings.tolist(), len(script.rows)] for core, script in self.scripts.items()}
        unstarted = dict(reversed(bounds.items()))
        for stream, start, stop in self.ordering.segments:
            while stream.core in unstarted:
                core, positions = unstarted.popitem()
                yield core, 0, positions[0]
            yield stream.core, bounds[stream.core][start], bounds[stream.core][stop]
        yield from ((core, 0, positions[0]) for core, positions in reversed(unstarted.items()))

    def _times_of_segments(self) -> dict[Core, Array]:
        """For each core, the positions at which its segments start, and their times less those."""
        found, now = {core: [(0, 0)] for core in self.scripts}, 0
        for core, start, stop in self.segments:
            found[core].append((start, now - start))
            now += stop - start
        return {core: np.array(pairs, np.int32).T for core, pairs in found.items()}

    def _pass_news(self) -> Array:
        """A cross-core set passes on all that its core knows to be done, and each wait for it learns that."""
        families = max((core.family for core in self.scripts), default=0) + 1
        tables = _Tables(np.full((families, _SEATS, ENTRIES), NOTHING, np.int32))
        spells, told, listened = self._first_spell.copy(), dict[Signal, _News](), Counter[Signal]()
        for stream, start, stop in self.ordering.segments:
            core = stream.core
            seat, spell, (_, when_done) = core.seat, spells[core], self._own[self.scripts[core]]
            for position, is_wait, signal in stream.crossings[start:stop]:
                news = _News(self._near[spell].copy(), self._far.item(spell))
                if is_wait:
                    spell += 1
                    self._near[spell], self._far[spell] = tables.join(news, told[signal])
                    listened[signal] += 1
                    if listened[signal] == len(signal.channel.numbers):
                        del told[signal], listened[signal]
                else:
                    np.maximum(news.near[seat], when_done[position], out=news.near[seat])
                    if signal.channel.group is sync.Group.ALL:
                        news = tables.for_all(news, core.family)
                    told[signal] = tables.join(news, told[signal]) if signal in told else news
            spells[core] = spell
        return np.array(tables.by_number).reshape(-1, families * _SEATS, ENTRIES)

    def time(self, core: Core, positions: Array) -> Array:
        """The place of each of these instructions in the order of `segments`."""
        starts, shifts = self._times[core]
        return positions + shifts[np.searchsorted(starts, positions, "right") - 1]

    def spells(self, core: Core) -> Array:
        return self._first_spell[core] + np.arange(len(self._waits[core]) + 1)

    def spell_at(self, core: Core, positions: Array) -> Array:
        return self._first_spell[core] + np.searchsorted(self._waits[core], positions)

    def heard(self, spells: Lanes, cores: Lanes, entries: Lanes) -> Array:
        """How far that entry of the clock of the core with that `index_of` has come, by the news in each spell."""
        families, seats = divmod(cores, _SEATS)
        near = np.where(families == self._family[spells], self._near[spells, seats, entries], NOTHING)
        return np.maximum(near, self._tables[self._far[spells], cores, entries])

    def clock_heard(self, listener: Core, core: Core) -> Array:
        """A core's whole clock, by the news in each of the listener's spells."""
        return self.heard(self.spells(listener)[:, None], index_of(core), np.arange(ENTRIES))

    def last_known(self, stream: Stream, crossings: Array, core: Core, entries: Array | int) -> Array:
        """As each of these crossings starts: the last of `core`'s that this entry of its clock is known to be past."""
        script = self.scripts[stream.core]
        known = self.heard(self.spell_at(stream.core, script.crossings[crossings]), index_of(core), entries)
        if core == stream.core:
            at_start, _ = self._own[script]
            known = np.maximum(known, at_start[crossings, entries])
        return np.searchsorted(self.scripts[core].crossings, known, "right") - 1

    def place(self, stream: Stream, crossing: int) -> Place:
        return Place.at(self.ordering.trace, stream.rows[crossing])


class _Tables:
    """Numbers the tables that `_News.far` stands for. The first knows nothing."""

    def __init__(self, nothing: Array) -> None:
        self.by_number, self._numbers = [nothing], {nothing.tobytes(): 0}

    def _number(self, table: Array) -> int:
        if (key := table.tobytes()) not in self._numbers:
            self._numbers[key] = len(self.by_number)
            self.by_number.append(np.frombuffer(key, table.dtype).reshape(table.shape))
        return self._numbers[key]

    def join(self, first: _News, second: _News) -> _News:
        far = first.far
        if far != second.far:
            far = self._number(np.maximum(self.by_number[far], self.by_number[second.far]))
        return _News(np.maximum(first.near, second.near), far)

    def for_all(self, news: _News, family: int) -> _News:
        """The same news, in the form in which it leaves its family."""
        table = self.by_number[news.far].copy()
        table[family] = np.maximum(table[family], news.near)
        return _News(np.full_like(news.near, NOTHING), self._number(table))


def _ordering(launch: Launch, scripts: dict[Core, Script]) -> Ordering:
    trace = launch.traced(only=sync.CrossCoreOp)
    for core, script in scripts.items():
        if script.issued is not None:
            ranks = script.issued[script.crossings].argsort().argsort()
            trace.programs[core] = trace.programs[core][ranks]
    try:
        return Ordering(trace)
    except DeadlockError as deadlock:
        raise CheckError([waits_for_ever(Place.at(trace, row), trace, row) for _, row in deadlock.stuck]) from None


def _at_crossings(script: Script) -> tuple[Array, Array]:
    """A core's own clocks as each of its crossings starts, and once it is done."""
    positions = script.crossings
    up_to_the_last = replace(script, rows=script.rows[: positions.max(initial=NOTHING) + 1])
    clocks = OwnClocks(up_to_the_last.wiring())
    return clocks.at_start(positions, slice(None)), clocks.when_done(positions)
