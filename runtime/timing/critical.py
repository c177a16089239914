"""The chain of instructions that decides when a kernel ends, and what its cycles went to."""

from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ...dialects.machine import Pipe
from ..trace.lanes import Array
from ..trace.wiring import NOTHING, Role
from .heap import View
from .memory import Limit, MemorySystem
from .scheduler import CoreRun, Moment
from .timeline import STALLS, Cause
from .traffic import WRITES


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


def _sender(run: CoreRun, wait: int) -> Moment:
    """The cross-core set that released this wait."""
    crossing = run.stream.wiring.crossings.searchsorted(wait)
    return run.sender(run.stream.signals.item(crossing))


class _Walk:
    """Goes back in time from the kernel's end, always to what was waited for last."""

    def __init__(self, runs: list[CoreRun], memory: MemorySystem, end: float) -> None:
        self.runs, self.memory, self.time = runs, memory, end
        self.cycles = defaultdict[Expense, float](float)
        self._sites = [(site, _BY_PIPE.get(site.pipe, Expense.ON_CHIP)) for site in memory.trace.sites]

    def spend(self, expense: Expense, since: float) -> None:
        if since < self.time:
            self.cycles[expense] += self.time - since
            self.time = since

    def follow(self, moment: Moment) -> Moment | None:
        """As far as it stays on one core. Gives the flag that led there from another."""
        run, cause, position = self.runs[moment.core], moment.cause, moment.blocker
        times, wiring, queue, work = run.times, run.stream.wiring, Cause.QUEUE.value, Role.WORK.value
        views: list[View] = [x.data for x in (times.start, times.end, times.cause, times.blocker, wiring.role)]
        starts, ends, causes, blockers, roles = views
        while position != NOTHING:
            self.spend(Expense.ISSUE, starts[position] if cause == queue else ends[position])
            if roles[position] != work:
                return _sender(run, position)
            self.spend(self._expense_of(run, position), starts[position])
            cause, position = causes[position], blockers[position]
        self.spend(Expense.ISSUE, 0)
        return None

    def _expense_of(self, run: CoreRun, position: int) -> Expense:
        """A transfer's latency comes last, and is spent here."""
        site, expense = self._sites[int(run.stream.wiring.site[position])]
        traffic = self.memory.traffic
        if site not in traffic.spans:
            return expense
        self.spend(Expense.LATENCY, run.times.free.item(position))
        entry = traffic.spans[site].start + run.stream.rows.item(position) - site.first
        limit = Limit(self.memory.limits.item(entry))
        is_plain_write = limit is Limit.PORT and traffic.shapes.kind.item(traffic.shape.item(entry)) in WRITES
        return Expense.WRITES if is_plain_write else _BY_LIMIT[limit]


def critical_path(runs: list[CoreRun], memory: MemorySystem) -> dict[str, float]:
    """Cycles by `Expense`. They add up to the last core's end."""
    if not (moment := max((run.end for run in runs), key=lambda end: end.time, default=None)):
        return {}
    walk = _Walk(runs, memory, moment.time)
    while moment := walk.follow(moment):
        walk.spend(Expense.CROSS_CORE, moment.time)
    return {expense.value: cycles for expense, cycles in walk.cycles.items()}


def backlog_expense(memory: MemorySystem) -> Expense:
    """Of the work that the memory system still has when the last core ends."""
    return _BY_LIMIT[memory.drained_last]


class Awaited(NamedTuple):
    """Columns in the order of a core's stream: the work that each stalled instruction waited for, or NOTHING."""

    run: Array
    """Its core, as a position among the runs."""
    position: Array


def awaited_on(runs: list[CoreRun], number: int) -> Awaited:
    """Follows each stall of one core through the flags between cores, to the work that was waited for."""
    run = runs[number]
    position = np.where(np.isin(run.times.cause, STALLS), run.times.blocker, NOTHING)
    cores = np.where(position == NOTHING, NOTHING, number)
    crossing = np.flatnonzero((position != NOTHING) & (run.stream.wiring.role[position] == Role.CROSS_WAIT))
    waits, which = np.unique(position[crossing], return_inverse=True)
    found = np.array([_behind(runs, number, wait) for wait in waits.tolist()], np.int64).reshape(-1, 2)
    cores[crossing], position[crossing] = found[which].T
    return Awaited(cores, position)


def _behind(runs: list[CoreRun], core: int, position: int) -> tuple[int, int]:
    """The sender may itself have only waited for a third core."""
    while position != NOTHING and runs[core].stream.wiring.role[position] == Role.CROSS_WAIT:
        _, core, _, position = _sender(runs[core], position)
    return NOTHING if position == NOTHING else core, position
