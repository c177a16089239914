"""The chain of instructions that decides when a kernel ends, and what its cycles went to."""

from collections import defaultdict
from enum import StrEnum
from functools import cached_property

import numpy as np

from ...dialects.machine import Pipe
from ..trace.lanes import Array
from ..trace.ordering import Signal
from ..trace.wiring import NOTHING, PIPES, Role
from .memory import Limit, MemorySystem
from .scheduler import CoreRun
from .timeline import ROUNDING, Cause, Timeline, timeline_of


class Expense(StrEnum):
    LAUNCH = "launch"
    MMAD = "Mmad"
    VECTOR = "vector work"
    ON_CHIP = "on-chip copies"
    L2_READS = "reads from L2"
    HBM_READS = "reads from HBM"
    WRITES = "writes to GM"
    LATENCY = "GM latency"
    L2_BANDWIDTH = "L2 bandwidth"
    HBM_BANDWIDTH = "HBM bandwidth"
    SAME_ADDRESS = "same-address reads"
    ISSUE = "scalar issue"
    CROSS_CORE = "cross-core flags"


_BOTTLENECKS = {
    Expense.LAUNCH: "The launch",
    Expense.MMAD: "The cube",
    Expense.VECTOR: "The vector unit",
    Expense.ON_CHIP: "Copying between on-chip buffers",
    Expense.L2_READS: "The rate at which a core reads from L2",
    Expense.HBM_READS: "The rate at which a core reads from HBM",
    Expense.WRITES: "The rate at which a core writes to GM",
    Expense.LATENCY: "The latency of GM",
    Expense.L2_BANDWIDTH: "L2 bandwidth",
    Expense.HBM_BANDWIDTH: "HBM bandwidth",
    Expense.SAME_ADDRESS: "Contention among cores that read the same addresses",
    Expense.ISSUE: "Scalar issue",
    Expense.CROSS_CORE: "Signalling between cores",
}
_BY_PIPE = {Pipe.M: Expense.MMAD, Pipe.V: Expense.VECTOR, Pipe.S: Expense.ISSUE}
_BY_LIMIT = {
    Limit.PORT: Expense.L2_READS,
    Limit.MISS: Expense.HBM_READS,
    Limit.L2: Expense.L2_BANDWIDTH,
    Limit.HBM: Expense.HBM_BANDWIDTH,
    Limit.SAME_ADDRESS: Expense.SAME_ADDRESS,
}


def bottleneck_sentence(cycles: dict[str, float]) -> str:
    """For the cycles of a critical path by `Expense`, or of several added up."""
    whole = sum(cycles.values())
    if not whole:
        return "The kernel does no work."
    first, *others = sorted(cycles, key=lambda name: -cycles[name])
    then = f", then {others[0]} at {cycles[others[0]] / whole:.0%}" if others else ""
    return (
        f"{_BOTTLENECKS[Expense(first)]} is the bottleneck, at {cycles[first] / whole:.0%} of the critical path{then}."
    )


class _Core:
    def __init__(self, run: CoreRun) -> None:
        self.run, self.role = run, run.graph.wiring.role
        self.meetings = {crossing.position: crossing.signal for crossing in run.stream.crossings}

    @cached_property
    def times(self) -> Timeline:
        return timeline_of(self.run)

    @cached_property
    def _by_end(self) -> tuple[Array, Array]:
        times = self.times
        can_hold = (self.role == Role.WORK) | (self.role == Role.CROSS_WAIT)
        positions = np.flatnonzero(can_hold & (times.end > times.start + 2 * ROUNDING))
        positions = positions[np.argsort(times.end[positions], kind="stable")]
        return positions, times.end[positions]

    def last_done_by(self, time: float) -> int:
        """What a flag or barrier that passes at this time has waited for."""
        positions, ends = self._by_end
        count = ends.searchsorted(time + ROUNDING)
        return int(positions[count - 1]) if count else NOTHING


class _Walk:
    """Goes back in time from the kernel's end, always to what was waited for last."""

    def __init__(self, cores: list[_Core], memory: MemorySystem, end: float) -> None:
        self.memory, self.time = memory, end
        self.cycles = defaultdict[str, float](float)
        self.senders: dict[Signal, tuple[float, _Core]] = {}
        for core in cores:
            for position, meeting in core.meetings.items():
                sent = core.run.done[int(core.run.graph.number[position])]
                if core.role[position] == Role.CROSS_SET and sent >= self.senders.get(meeting, (0.0, core))[0]:
                    self.senders[meeting] = sent, core

    def spend(self, expense: Expense, since: float) -> None:
        if since < self.time:
            self.cycles[expense.value] += self.time - float(since)
            self.time = float(since)

    def follow(self, core: _Core) -> None:
        position = core.last_done_by(self.time)
        while position != NOTHING:
            times, role = core.times, core.role[position]
            self.spend(Expense.ISSUE, times.end[position])
            if role == Role.WORK:
                self.spend_on_work(core, position)
                cause, position = times.cause[position], int(times.blocker[position])
                if cause == Cause.QUEUE:
                    self.spend(Expense.ISSUE, times.start[position])
                continue
            if role == Role.CROSS_WAIT:
                sent, core = self.senders[core.meetings[position]]
                self.spend(Expense.CROSS_CORE, sent)
            position = core.last_done_by(self.time)
        self.spend(Expense.ISSUE, 0)

    def spend_on_work(self, core: _Core, position: int) -> None:
        graph, traffic = core.run.graph, self.memory.traffic
        expense = _BY_PIPE.get(PIPES[int(graph.wiring.pipe[position])], Expense.ON_CHIP)
        if graph.is_transfer[position]:
            entry = int(traffic.entry_of_row[core.run.stream.rows[position]])
            limit = Limit(self.memory.limits[entry])
            expense = Expense.WRITES if traffic.is_write[entry] and limit is Limit.PORT else _BY_LIMIT[limit]
            self.spend(Expense.LATENCY, core.times.free[position])
        self.spend(expense, core.times.start[position])


def critical_path(runs: list[CoreRun], memory: MemorySystem, end: float) -> dict[str, float]:
    """Cycles by `Expense`. They add up to `end`."""
    cores = [_Core(run) for run in runs]
    walk = _Walk(cores, memory, end)
    if last := max(cores, key=lambda core: core.run.end, default=None):
        walk.spend(_BY_LIMIT[memory.drained_last], last.run.end)
        walk.follow(last)
    return dict(walk.cycles)
