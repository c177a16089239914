"""The chain of instructions that decides when a kernel ends, and what its cycles went to."""

from collections import defaultdict
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dialects.machine import Pipe
from ..trace.lanes import Array
from ..trace.ordering import Signal
from ..trace.wiring import NOTHING, PIPES, Role
from .memory import Limit, MemorySystem
from .scheduler import CoreRun
from .timeline import ROUNDING, STALLS, Cause, Timeline, timeline_of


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


_UNITS = {
    "the launch": (Expense.LAUNCH,),
    "the cube": (Expense.MMAD,),
    "the vector unit": (Expense.VECTOR,),
    "on-chip copying": (Expense.ON_CHIP,),
    "L2": (Expense.L2_READS, Expense.L2_BANDWIDTH, Expense.SAME_ADDRESS, Expense.WRITES),
    "HBM": (Expense.HBM_READS, Expense.HBM_BANDWIDTH),
    "GM latency": (Expense.LATENCY,),
    "scalar issue": (Expense.ISSUE,),
    "signalling between cores": (Expense.CROSS_CORE,),
}
"""The part of the chip behind each expense. A bottleneck is one of these, since its expenses have one cure."""
_BY_PIPE = {Pipe.M: Expense.MMAD, Pipe.V: Expense.VECTOR, Pipe.S: Expense.ISSUE}
_BY_LIMIT = {
    Limit.PORT: Expense.L2_READS,
    Limit.MISS: Expense.HBM_READS,
    Limit.L2: Expense.L2_BANDWIDTH,
    Limit.HBM: Expense.HBM_BANDWIDTH,
    Limit.SAME_ADDRESS: Expense.SAME_ADDRESS,
}


def by_unit(cycles: dict[str, float]) -> dict[str, float]:
    """The cycles of a critical path by `Expense`, added up for each part of the chip. The largest comes first."""
    totals = {unit: sum(cycles.get(expense, 0.0) for expense in expenses) for unit, expenses in _UNITS.items()}
    return {unit: spent for unit, spent in sorted(totals.items(), key=lambda item: -item[1]) if spent}


def bottleneck_sentence(cycles: dict[str, float]) -> str:
    """For the cycles of a critical path by `Expense`, or of several added up."""
    whole, units = sum(cycles.values()), by_unit(cycles)
    if not units:
        return "The kernel does no work."
    first, *others = units
    sentence = f"{first[0].upper()}{first[1:]} is the bottleneck, at {units[first] / whole:.0%} of the critical path"
    if len(_UNITS[first]) > 1:
        shares = sorted(((cycles.get(expense, 0.0) / whole, expense) for expense in _UNITS[first]), reverse=True)
        sentence += f" ({', '.join(f'{expense} {share:.0%}' for share, expense in shares if share >= 0.01)})"
    return f"{sentence}, then {others[0]} at {units[others[0]] / whole:.0%}." if others else f"{sentence}."


class _Core:
    def __init__(self, number: int, run: CoreRun) -> None:
        self.number, self.run, self.role = number, run, run.graph.wiring.role
        self.meetings = {crossing.position: crossing.signal for crossing in run.stream.crossings}

    @cached_property
    def times(self) -> Timeline:
        return timeline_of(self.run)

    @cached_property
    def _by_end(self) -> tuple[Array, Array]:
        """What can hold others back, after one entry for NOTHING, and when each ends."""
        times = self.times
        can_hold = (self.role == Role.WORK) | (self.role == Role.CROSS_WAIT)
        positions = np.flatnonzero(can_hold & (times.end > times.start + 2 * ROUNDING))
        # Where flags take no time, a core's wait can end with the work that it reports. The work is then the cause.
        positions = positions[np.lexsort((self.role[positions] == Role.WORK, times.end[positions]))]
        return np.append(NOTHING, positions), times.end[positions]

    def last_done_by(self, time: float) -> int:
        """What a flag or barrier that passes at this time has waited for."""
        return int(self.each_last_done_by(time))

    def each_last_done_by(self, times: Array | float) -> Array:
        positions, ends = self._by_end
        return positions[ends.searchsorted(times + ROUNDING)]


def _senders(cores: list[_Core]) -> dict[Signal, tuple[float, _Core]]:
    """For each signal, the last core to set its flag, and when."""
    senders: dict[Signal, tuple[float, _Core]] = {}
    for core in cores:
        for position, meeting in core.meetings.items():
            sent = core.run.done[int(core.run.graph.number[position])]
            if core.role[position] == Role.CROSS_SET and sent >= senders.get(meeting, (0.0, core))[0]:
                senders[meeting] = sent, core
    return senders


class _Walk:
    """Goes back in time from the kernel's end, always to what was waited for last."""

    def __init__(self, cores: list[_Core], memory: MemorySystem, end: float) -> None:
        self.memory, self.time = memory, end
        self.cycles = defaultdict[str, float](float)
        self.senders = _senders(cores)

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
    cores = [_Core(*each) for each in enumerate(runs)]
    walk = _Walk(cores, memory, end)
    if last := max(cores, key=lambda core: core.run.end, default=None):
        walk.spend(_BY_LIMIT[memory.drained_last], last.run.end)
        walk.follow(last)
    return dict(walk.cycles)


class Awaited(NamedTuple):
    """Columns in the order of a core's stream: the work that each stalled instruction waited for, or NOTHING."""

    run: Array
    """Its core, as a position among the runs."""
    position: Array


class Stalls:
    """Follows each stall through the flags and barriers between, to the work that was waited for."""

    def __init__(self, runs: list[CoreRun]) -> None:
        self._cores = [_Core(*each) for each in enumerate(runs)]
        self._senders = _senders(self._cores)

    def timeline(self, run: int) -> Timeline:
        return self._cores[run].times

    def awaited(self, run: int) -> Awaited:
        core = self._cores[run]
        times, role = core.times, np.append(core.role, Role.WORK)
        position = np.where(np.isin(times.cause, STALLS), times.blocker, NOTHING)
        is_hold = (role[position] != Role.WORK) & (role[position] != Role.CROSS_WAIT)
        position[is_hold] = core.each_last_done_by(times.end[position[is_hold]])

        runs = np.where(position == NOTHING, NOTHING, run)
        crossing = np.flatnonzero(role[position] == Role.CROSS_WAIT)
        waits, which = np.unique(position[crossing], return_inverse=True)
        found = np.array([self._behind(core, wait) for wait in waits.tolist()], np.int64).reshape(-1, 2)
        runs[crossing], position[crossing] = found[which].T
        return Awaited(runs, position)

    def _behind(self, core: _Core, position: int) -> tuple[int, int]:
        """The sender may itself have only waited for a third core."""
        while position != NOTHING and core.role[position] == Role.CROSS_WAIT:
            sent, core = self._senders[core.meetings[position]]
            position = core.last_done_by(sent)
        return NOTHING if position == NOTHING else core.number, position
