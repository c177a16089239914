"""Runs every core's instructions against the shared memory system.

A core runs ahead on its own until it needs GM or another core. Only then does it meet the others, in order of time.

This is the loop that a profile spends its time in, so the build compiles it with the types in `scheduler.pxd`.
"""

from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...dialects.machine import Pipe
from ..trace import wiring
from ..trace.lanes import Lanes
from ..trace.ordering import Ordering, Stream
from ..trace.wiring import PIPES, Role
from . import memory, timeline
from .costs import busy_cycles, issue_cycles, latency_of, starts_with_barrier
from .heap import Heap, View, view_of
from .memory import MemorySystem
from .timeline import Cause, Timeline

# As plain numbers, which compile to C's.
_WORK, _SET, _WAIT, _BARRIER, _CROSS_SET, _CROSS_WAIT = map(int, Role)
_BY_PIPE, _BY_ISSUE, _BY_QUEUE, _BY_FLAG, _BY_BARRIER, _BY_UNIT_FLAG, _BY_CROSS_CORE = map(int, Cause)
_SCALAR, _FIX = PIPES.index(Pipe.S), PIPES.index(Pipe.FIX)
_NOTHING, _ROUNDING, _COARSEN = wiring.NOTHING, timeline.ROUNDING, memory.COARSEN


class Moment(NamedTuple):
    """A time on one core, and what decided it."""

    time: float
    core: int
    """Its place among the runs."""
    cause: int
    blocker: int


class CoreRun(NamedTuple):
    stream: Stream
    times: Timeline
    end: Moment
    issue_cycles: float
    """The scalar unit's own time."""
    sender: Callable[[int], Moment]
    """For one of the launch's signals, when the last core to set its flag did."""


def schedule(ordering: Ordering, memory: MemorySystem) -> list[CoreRun]:
    sites, signals = _Sites(ordering, memory), _Signals(ordering)
    cores = [_Core(stream, number, sites, signals, memory) for number, stream in enumerate(ordering.streams)]
    woken = signals.woken
    woken += range(len(cores))
    transfers = Heap(len(cores))
    while woken or transfers.size:
        number = woken.pop() if woken else transfers.pop()
        core = cores[number]
        if core.advance():
            transfers.push(core.next_start + _COARSEN, number)
    return [core.finish() for core in cores]


class _Column:
    """A number for each row of a trace. A site whose lanes all agree takes one entry."""

    def __init__(self, ordering: Ordering, by_site: list[Lanes], dtype: Any) -> None:
        parts = [np.ravel(value) for value in by_site]
        lengths = np.array([len(part) for part in parts], np.int64)
        steps = np.minimum(lengths - 1, 1)
        first_rows = np.array([site.first for site in ordering.trace.sites], np.int64)
        self._values = view_of(np.concatenate([*parts, np.empty(0)], dtype=dtype), float)
        self._offsets, self._steps = view_of(lengths.cumsum() - lengths - steps * first_rows), view_of(steps)

    def at(self, site: int, row: int) -> float:
        return self._values[self._offsets[site] + self._steps[site] * row]


class _Sites:
    """What the loop must know of each site."""

    def __init__(self, ordering: Ordering, memory: MemorySystem) -> None:
        trace, spans = ordering.trace, memory.traffic.spans
        self.busy = _Column(ordering, busy_cycles(trace, memory), np.float32)
        self.issue = _Column(ordering, issue_cycles(trace), np.float64)
        self.latency = view_of([latency_of(site, memory) for site in trace.sites], float)
        self.drains = view_of([starts_with_barrier(site) for site in trace.sites])
        self.is_transfer = view_of([site in spans for site in trace.sites])
        self.entry_offset = view_of([spans[site].start - site.first if site in spans else 0 for site in trace.sites])


class _Signals:
    """The cross-core flags, by the numbers that `Ordering` gives their signals."""

    def __init__(self, ordering: Ordering) -> None:
        self.latency = ordering.trace.chip.timing.cross_core_latency
        self.missing = view_of(ordering.signals.sets_needed.copy())
        """How many cores have yet to set each."""
        self.sent = view_of(np.zeros(len(self.missing)), float)
        self._core, self._cause, self._blocker = map(view_of, np.zeros((3, len(self.missing)), np.int64))
        self.parked: dict[int, list[int]] = {}
        self.woken: list[int] = []

    def set(self, signal: int, time: float, core: int, cause: int, blocker: int) -> None:
        if time >= self.sent[signal]:
            self.sent[signal] = time
            self._core[signal], self._cause[signal], self._blocker[signal] = core, cause, blocker
        self.missing[signal] -= 1
        if self.missing[signal] == 0:
            self.woken += self.parked.pop(signal, ())

    def sender(self, signal: int) -> Moment:
        return Moment(self.sent[signal], self._core[signal], self._cause[signal], self._blocker[signal])


class _Pipe:
    def __init__(self, queue_depth: int) -> None:
        self.last_work, self.work_free = _NOTHING, 0.0
        self.free, self.cause, self.blocker = 0.0, _BY_ISSUE, _NOTHING
        """When its work, waits and barriers let the next work start; and the wait or barrier that held it last."""
        self.drained, self.finisher = 0.0, _NOTHING
        """When all that it was given is done, and the work that this comes from."""
        self._queue, self._head = array("q", [_NOTHING]) * queue_depth, 0

    def room(self) -> int:
        """The work whose start makes room in the queue for one more instruction."""
        return self._queue[self._head]

    def enqueue(self) -> None:
        """A flag leaves the queue with the work before it."""
        self._queue[self._head] = self.last_work
        self._head = self._head + 1 if self._head + 1 < len(self._queue) else 0

    def hold(self, until: float, cause: int, blocker: int) -> None:
        """Of holds that end together the first is to blame, since the others only stood behind it."""
        if until > self.free + _ROUNDING:
            self.cause, self.blocker = cause, blocker
        self.free = max(self.free, until)
        self.finish_at(until, blocker)

    def finish_at(self, end: float, finisher: int) -> None:
        if end > self.drained:
            self.drained, self.finisher = end, finisher


class _Core:
    """Each core's scalar unit issues its instructions, in order, into a queue for each pipe."""

    def __init__(self, stream: Stream, number: int, sites: _Sites, signals: _Signals, memory: MemorySystem) -> None:
        self.stream, self.number, self.sites, self.signals, self.memory = stream, number, sites, signals, memory
        wiring, times = stream.wiring, Timeline.blank(len(stream.rows))
        self.row, self.site, self.source = (view_of(x, np.int32) for x in (stream.rows, wiring.site, wiring.source))
        self.role, self.pipe, self.signal = wiring.role.data, wiring.pipe.data, view_of(stream.signals)
        self.times = times
        self.start: View = times.start.data
        self.free: View = times.free.data
        self.end: View = times.end.data
        self.cause: View = times.cause.data
        self.blocker: View = times.blocker.data

        queue_depth = max(min(int(memory.timing.queue_depth), len(stream.rows)), 1)
        self.pipes = [_Pipe(queue_depth) for _ in PIPES]
        self.position = self.crossings_passed = 0
        self.clock = self.issue_cycles = self.next_start = 0.0
        self.clock_cause, self.clock_blocker = _BY_ISSUE, _NOTHING
        """What last held the scalar unit back."""
        self.is_stopped = False

    def advance(self) -> bool:
        """Stops at a transfer, to be served at `next_start`, and then gives True; or to wait for other cores."""
        sites = self.sites
        while self.position < len(self.row):
            position, is_resumed = self.position, self.is_stopped
            site, role, pipe = self.site[position], self.role[position], self.pipes[self.pipe[position]]
            if not is_resumed:
                cycles = sites.issue.at(site, self.row[position])
                self.clock += cycles
                self.issue_cycles += cycles
            self.is_stopped = False
            if role == _WORK:
                if not is_resumed:
                    self._start_work(position, site, pipe)
                    if sites.is_transfer[site]:
                        self.next_start, self.is_stopped = self.start[position], True
                        return True
                self._do_work(position, site, pipe)
            elif role in (_SET, _CROSS_SET):
                self._set(position, pipe)
            elif role == _CROSS_WAIT and self.signals.missing[self.signal[self.crossings_passed]] > 0:
                self.signals.parked.setdefault(self.signal[self.crossings_passed], []).append(self.number)
                self.is_stopped = True
                return False
            else:
                self._wait(position, pipe)
            pipe.enqueue()
            self.position += 1
        return False

    def finish(self) -> CoreRun:
        last = self._last_to_drain()
        self._stop_issue(last.drained, _BY_BARRIER, last.finisher)
        end = Moment(self.clock, self.number, self.clock_cause, self.clock_blocker)
        return CoreRun(self.stream, self.times, end, self.issue_cycles, self.signals.sender)

    def _stop_issue(self, until: float, cause: int, blocker: int) -> None:
        if until > self.clock:
            self.clock, self.clock_cause, self.clock_blocker = until, cause, blocker

    def _start_work(self, position: int, site: int, pipe: _Pipe) -> None:
        """It starts once it is issued, its pipe is free, and what it waits for is done."""
        room = pipe.room()
        if room != _NOTHING:
            self._stop_issue(self.start[room], _BY_QUEUE, room)
        drained = pipe.drained if self.sites.drains[site] else 0.0
        handed_over = self._handed_over(position, site) if self.source[position] != _NOTHING else 0.0
        start = self.start[position] = max(self.clock, pipe.free, drained, handed_over)

        about_then = start - _ROUNDING
        if pipe.work_free >= about_then:
            cause, blocker = _BY_PIPE, pipe.last_work
        elif self.clock >= about_then:
            cause, blocker = self.clock_cause, self.clock_blocker
        elif drained >= about_then and pipe.finisher == pipe.last_work:
            cause, blocker = _BY_BARRIER, pipe.last_work
        elif handed_over >= about_then:
            cause, blocker = _BY_UNIT_FLAG, self.source[position]
        else:
            cause, blocker = pipe.cause, pipe.blocker
        self.cause[position], self.blocker[position] = cause, blocker

    def _handed_over(self, position: int, site: int) -> float:
        """Under the unit flag one follows the other block by block, and Mmad need not wait for Fixpipe's data."""
        sites, source = self.sites, self.source[position]
        overlap = min(sites.busy.at(site, self.row[position]), sites.busy.at(self.site[source], self.row[source]))
        in_flight = sites.latency[self.site[source]] if self.pipe[source] == _FIX else 0.0
        return self.end[source] - (overlap + in_flight)

    def _do_work(self, position: int, site: int, pipe: _Pipe) -> None:
        sites, row, start = self.sites, self.row[position], self.start[position]
        busy, latency = sites.busy.at(site, row), sites.latency[site]
        if sites.is_transfer[site]:
            busy, latency = self.memory.serve(sites.entry_offset[site] + row, start, busy, latency)
        pipe.last_work = position
        self.free[position] = pipe.free = pipe.work_free = start + busy
        pipe.finish_at(start + busy + latency, position)
        self.end[position] = pipe.drained

    def _set(self, position: int, pipe: _Pipe) -> None:
        """A flag is raised once all before it on its pipe is done."""
        if pipe.drained > self.clock:
            time, cause, blocker = pipe.drained, _BY_FLAG, pipe.finisher
        else:
            time, cause, blocker = self.clock, self.clock_cause, self.clock_blocker
        self.start[position] = self.free[position] = self.end[position] = time
        self.blocker[position] = blocker
        if self.role[position] == _CROSS_SET:
            self.signals.set(self.signal[self.crossings_passed], time, self.number, cause, blocker)
            self.crossings_passed += 1

    def _wait(self, position: int, pipe: _Pipe) -> None:
        """A wait or a barrier holds its pipe. On the scalar pipe it holds back all that follows."""
        role, on_scalar = self.role[position], self.pipe[position] == _SCALAR
        if role == _WAIT:
            until, cause, blocker = self.end[self.source[position]], _BY_FLAG, self.blocker[self.source[position]]
        elif role == _BARRIER:
            drained = self._last_to_drain() if on_scalar else pipe
            until, cause, blocker = drained.drained, _BY_BARRIER, drained.finisher
        else:
            sent = self.signals.sent[self.signal[self.crossings_passed]]
            until, cause, blocker = sent + self.signals.latency, _BY_CROSS_CORE, position
            self.crossings_passed += 1
        start = self.start[position] = max(self.clock, pipe.work_free)
        self.free[position] = self.end[position] = max(start, until)
        if on_scalar:
            self._stop_issue(until, cause, blocker)
        else:
            pipe.hold(until, cause, blocker)

    def _last_to_drain(self) -> _Pipe:
        last = self.pipes[0]
        for pipe in self.pipes:
            if pipe.drained > last.drained:
                last = pipe
        return last
