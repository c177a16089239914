"""Happens-before: what is certain to be done when an instruction starts, whatever the timing.

A clock holds, for each pipe, the position in the core's stream up to which that pipe's work is known to be done.
"""

from collections import Counter
from functools import cached_property

import numpy as np

from ...dialects.machine import Pipe
from ..trace.lanes import Array
from ..trace.ordering import Ordering, Stream
from ..trace.signals import Signal
from ..trace.wiring import NOTHING, PIPES, SCALAR_PIPE, Role, Wiring

L0C_READS = len(PIPES)
"""One more entry of a clock. The unit flag tells Mmad that Fixpipe has read L0C, but not that its data has landed."""
_ENTRIES = L0C_READS + 1
_FIX = PIPES.index(Pipe.FIX)


class _CoreClocks:
    """What a core learns from its own flags and barriers. Only the instructions that wait have clocks of their own."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        learners = np.flatnonzero((wiring.source != NOTHING) | (wiring.role == Role.BARRIER))
        self._table = np.full((len(learners) + 1, _ENTRIES), NOTHING, np.int32)
        by_pipe = {pipe: np.flatnonzero(wiring.pipe[learners] == pipe) for pipe in set(wiring.pipe[learners].tolist())}
        self._last_on_pipe, self._last_on_scalar = np.full((2, len(wiring)), NOTHING, np.int32)
        for pipe, numbers in by_pipe.items():
            last = np.full(len(wiring), NOTHING, np.int32)
            last[learners[numbers]] = numbers
            last = np.maximum.accumulate(last)
            np.copyto(self._last_on_pipe, last, where=wiring.pipe == pipe)
            if pipe == SCALAR_PIPE:
                self._last_on_scalar = last
        # Iterate to a fixed point. A chain of flags need not visit a pipe twice, so it takes at most a round a pipe.
        while sum(self._learn(pipe, numbers, learners[numbers]) for pipe, numbers in by_pipe.items()):
            pass

    def _learn(self, pipe: int, numbers: Array, positions: Array) -> bool:
        """Gives a pipe's waits the clocks of what they wait for, and says whether any of them changed."""
        role = self.wiring.role[positions]
        is_barrier = role == Role.BARRIER
        teller = np.where(is_barrier, positions, self.wiring.source[positions])
        news = self.when_done(teller)
        if pipe == SCALAR_PIPE:
            news[is_barrier] = positions[is_barrier, None]
        elif (by_unit_flag := role == Role.WORK).any() and pipe != _FIX:
            news[by_unit_flag, _FIX] = self.at_start(teller[by_unit_flag], _FIX)
        clocks = np.maximum.accumulate(news)
        has_changed = not np.array_equal(clocks, self._table[numbers])
        self._table[numbers] = clocks
        return has_changed

    def at_start(self, positions: Array, entries: Array | int | slice) -> Array:
        """What a wait on the scalar pipe learns holds for all that is issued after it."""
        return np.maximum(
            *(self._table[last[positions], entries] for last in (self._last_on_pipe, self._last_on_scalar))
        )

    def when_done(self, positions: Array) -> Array:
        """Whole clocks, once these instructions and all before them on their pipes are done."""
        clocks, pipes = self.at_start(positions, slice(None)), self.wiring.pipe[positions]
        clocks[np.arange(len(positions)), pipes] = clocks[:, SCALAR_PIPE] = positions
        clocks[pipes == _FIX, L0C_READS] = positions[pipes == _FIX]
        return clocks


class Clocks:
    """The order between any two rows of a trace. Cores are known by their place in `ordering.streams`."""

    def __init__(self, ordering: Ordering) -> None:
        self.ordering, streams = ordering, ordering.streams
        self.core = np.empty(ordering.trace.size, np.int16)
        self.position = np.empty(ordering.trace.size, np.int32)
        for number, stream in enumerate(streams):
            self.core[stream.rows], self.position[stream.rows] = number, np.arange(len(stream.rows))
        self._own = {wiring: _CoreClocks(wiring) for wiring in {stream.wiring for stream in streams}}
        self._waits = [np.array([x.position for x in stream.crossings if x.is_wait], np.int32) for stream in streams]
        self._heard = [np.full((len(waits) + 1, len(streams), _ENTRIES), NOTHING, np.int32) for waits in self._waits]
        """For each core, every core's clock as it knows it after each number of cross-core waits."""
        self._pass_between_cores()

    def _pass_between_cores(self) -> None:
        """A cross-core set passes on all that its core knows to be done, and each wait for it learns that."""
        streams = self.ordering.streams
        numbers = {stream: number for number, stream in enumerate(streams)}
        passed = [0] * len(streams)  # How many cross-core sets and waits each core has passed,
        waited = [0] * len(streams)  # and how many of those were waits.
        own = [self._own[x.wiring].when_done(np.array([y.position for y in x.crossings], np.int64)) for x in streams]
        told: dict[Signal, Array] = {}
        listened = Counter[Signal]()
        for stream, _, stop in self.ordering.segments:
            core = numbers[stream]
            heard, crossings = self._heard[core], stream.crossings
            while passed[core] < len(crossings) and (crossing := crossings[passed[core]]).position < stop:
                known = heard[waited[core]]
                if crossing.is_wait:
                    waited[core] += 1
                    np.maximum(known, told[crossing.signal], out=heard[waited[core]])
                    listened[crossing.signal] += 1
                    if listened[crossing.signal] == len(crossing.signal.channel.numbers):
                        del told[crossing.signal]
                else:
                    news = told[crossing.signal] = np.maximum(known, told.get(crossing.signal, NOTHING))
                    news[core] = np.maximum(news[core], own[core][passed[core]])
                passed[core] += 1

    @cached_property
    def time(self) -> Array:
        """For each row, its place in one order that keeps every flag."""
        time, now = np.empty(len(self.core), np.int32), 0
        for stream, start, stop in self.ordering.segments:
            time[stream.rows[start:stop]] = np.arange(now, now + stop - start)
            now += stop - start
        return time

    def number_of(self, stream: Stream) -> int:
        """Of a stream that is not empty."""
        return int(self.core[stream.rows[0]])

    def known(self, stream: Stream, positions: Array, cores: Array | int, entries: Array | int) -> Array:
        """As each of a stream's instructions starts: how far that entry of that core's clock has come."""
        core = self.number_of(stream)
        known = np.where(cores == core, self._own[stream.wiring].at_start(positions, entries), NOTHING)
        if len(waits := self._waits[core]):
            known = np.maximum(known, self._heard[core][np.searchsorted(waits, positions), cores, entries])
        return known

    def precedes(self, earlier: Array, entries: Array, later: Array) -> Array:
        """For pairs of rows, whether the first is done before the second starts."""
        verdict, later_cores = np.empty(len(later), bool), self.core[later]
        cores = np.flatnonzero(np.bincount(later_cores)).tolist()
        for core in cores:
            here = np.flatnonzero(later_cores == core) if len(cores) > 1 else slice(None)
            first = earlier[here]
            known = self.known(self.ordering.streams[core], self.position[later[here]], self.core[first], entries[here])
            verdict[here] = known >= self.position[first]
        return verdict
