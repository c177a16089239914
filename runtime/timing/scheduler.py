"""Runs every core's nodes against the shared memory system.

A core runs ahead on its own until it needs GM or another core. Only then does it meet the others, in order of time.
"""

import heapq
from array import array
from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from ..trace.ordering import Ordering, Signal, Stream
from ..trace.wiring import PIPES, Wiring
from .costs import busy_cycles, issue_cycles, latency_of, starts_with_barrier
from .graph import Graph, Special
from .memory import COARSEN, MemorySystem


@dataclass(eq=False)
class CoreRun:
    """The times of one core's nodes."""

    stream: Stream
    graph: Graph
    start: "array[float]" = field(default_factory=lambda: array("d", [0]))
    done: "array[float]" = field(default_factory=lambda: array("d", [0]))
    """When a node, and all before it on its pipe, had finished."""
    transfer_free: "array[float]" = field(default_factory=lambda: array("d"))
    """When each GM transfer freed its pipe."""
    end: float = 0.0


def schedule(ordering: Ordering, memory: MemorySystem) -> list[CoreRun]:
    runs = _runs(ordering, memory)
    meetings = _Meetings(ordering.trace.chip.timing.cross_core_latency)
    cores = [_advance(run, number, memory, meetings) for number, run in enumerate(runs)]
    meetings.woken += range(len(cores))
    transfers: list[tuple[float, int]] = []
    while meetings.woken or transfers:
        number = meetings.woken.pop() if meetings.woken else heapq.heappop(transfers)[1]
        if (start := next(cores[number], None)) is not None:
            heapq.heappush(transfers, (start + COARSEN, number))
    return runs


def _runs(ordering: Ordering, memory: MemorySystem) -> list[CoreRun]:
    trace = ordering.trace
    busy_by_row, issue_by_row = busy_cycles(trace, memory), issue_cycles(trace)
    drains = np.array([starts_with_barrier(site) for site in trace.sites], bool)
    latencies = np.array([latency_of(site, memory) for site in trace.sites], float)
    is_transfer = np.array([site.gm_access is not None for site in trace.sites], bool)
    graphs: dict[tuple[Wiring, bytes], Graph] = {}
    runs: list[CoreRun] = []
    for stream in ordering.streams:
        wiring, busy = stream.wiring, busy_by_row.take(stream.rows)
        key = wiring, busy.tobytes()  # A call that issues more instructions is also busy for longer.
        if key not in graphs:
            site, issue = wiring.site, issue_by_row.take(stream.rows)
            graphs[key] = Graph(
                wiring, busy, latencies[site], is_transfer[site], issue, drains[site], trace.chip.timing
            )
        runs.append(CoreRun(stream, graphs[key]))
    return runs


class _Meetings:
    def __init__(self, latency: float) -> None:
        self.latency = latency
        self.arrivals: dict[Signal, list[float]] = {}
        self.held: dict[Signal, float] = {}
        self.parked: dict[Signal, list[int]] = {}
        self.woken: list[int] = []

    def arrive(self, meeting: Signal, time: float) -> None:
        arrivals = self.arrivals.setdefault(meeting, [])
        arrivals.append(time)
        if len(arrivals) == meeting.sets_needed:
            self.held[meeting] = max(arrivals) + self.latency
            self.woken += self.parked.pop(meeting, ())


def _advance(run: CoreRun, number: int, memory: MemorySystem, meetings: _Meetings) -> Generator[float | None]:
    """Yields a transfer's start before it is served, or None to wait for other cores.

    This loop is most of the cost of a profile, so it spells out `max` and keeps to local names.
    """
    starts, done, serve, transfer = run.start, run.done, memory.serve, Special.TRANSFER.value
    requests, crossings = memory.requests(run.stream.rows[run.graph.is_transfer]), iter(run.stream.crossings)
    free, drained = [0.0] * len(PIPES), [0.0] * len(PIPES)
    clock = 0.0
    for issue, room, pipe, source, lead, busy, latency, drains, special in run.graph.nodes:
        clock += issue
        if starts[room] > clock:
            clock = starts[room]
        start = done[source] - lead
        if free[pipe] > start:
            start = free[pipe]
        if clock > start:
            start = clock
        if drains and drained[pipe] > start:
            start = drained[pipe]
        if not special:
            free[pipe] = end = start + busy
            end += latency
        elif special == transfer:
            yield start
            free[pipe], end = serve(next(requests), start, busy, latency)
            run.transfer_free.append(free[pipe])
        elif special == Special.CROSS_SET:
            end = max(start, drained[pipe])
            meetings.arrive(next(crossings).signal, end)
        elif special == Special.CROSS_WAIT:
            meeting = next(crossings).signal
            if meeting not in meetings.held:
                meetings.parked.setdefault(meeting, []).append(number)
                yield None
            clock = end = max(start, meetings.held[meeting])
        else:
            clock = end = max(start, *drained) if special == Special.DRAIN else start
        if end > drained[pipe]:
            drained[pipe] = end
        starts.append(start)
        done.append(drained[pipe])
    run.end = max(clock, *drained)
