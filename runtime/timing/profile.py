"""Where one kernel's cycles went. All of it is simulated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...dialects.machine import CoreKind, Memory, Pipe
from ...dialects.support.instruction import Instruction, Move, memory_of
from ..trace import Core
from ..trace.lanes import total
from ..trace.ordering import Ordering
from ..trace.wiring import PIPES, Role
from .critical import Expense, backlog_expense, bottleneck_sentence, critical_path
from .memory import Cache, MemorySystem
from .scheduler import schedule
from .timeline import Cause


@dataclass(frozen=True)
class PipeUse:
    core: Core
    pipe: Pipe
    busy: float
    """Cycles with at least one instruction under way."""
    stalled: float
    """Cycles spent waiting for another pipe or core, with work to do."""


@dataclass(frozen=True)
class OpUse:
    """What all runs of one op came to."""

    op: Instruction
    count: int
    cycles: float
    """For which they held their pipes."""
    bytes: int


@dataclass(frozen=True)
class TimedInstruction:
    core: Core
    pipe: Pipe
    op: Instruction
    start: float
    end: float
    bytes: int
    cause: Cause | None
    """Why its pipe stood still before it, if it did."""


class Profile:
    """`cycles` and `time_us` are ready at once. The rest is worked out when asked for."""

    is_extended = False
    """Whether the totals are extended from a stretch of the kernel's steady state."""

    def __init__(self, ordering: Ordering, cache: Cache) -> None:
        self.ordering, self.trace, self.chip = ordering, ordering.trace, ordering.trace.chip
        self.memory = MemorySystem(self.trace, cache)
        self.runs = schedule(ordering, self.memory)
        self.core_cycles: float = max((run.end.time for run in self.runs), default=0.0)
        """From the first instruction to the last core's end."""
        self.memory_cycles: float = self.memory.drained
        """To when L2 and HBM have done what they were asked to."""
        assert self.cycles >= self.bound_cycles * (1 - 1e-6), "the model gave a time below the physical bound"

    @property
    def cycles(self) -> float:
        return max(self.core_cycles, self.memory_cycles)

    @property
    def whole(self) -> "Profile":
        """From a simulation of every instruction."""
        return self

    @property
    def simulated_instructions(self) -> int:
        return self.trace.size

    @property
    def launch_us(self) -> float:
        cores = self.trace.launched(CoreKind.CUBE), self.trace.launched(CoreKind.VECTOR)
        return float(self.chip.timing.launch_time_us(*cores))

    @property
    def time_us(self) -> float:
        return self.launch_us + self.cycles / self.chip.clock_mhz

    @cached_property
    def mmad_cycles(self) -> float:
        """Summed over the cores."""
        mmads = (site for site in self.trace.sites if site.pipe is Pipe.M)
        return sum(total(site.effect.cycles, site.scope.size) for site in mmads if site.effect)

    @cached_property
    def compulsory_bytes(self) -> int:
        """What must cross HBM, however the kernel's transfers were ordered."""
        return self.memory.traffic.compulsory_bytes(self.memory.cache.warm)

    @property
    def bound_cycles(self) -> float:
        """The physical bound: the Mmads spread over all cube cores, or the compulsory bytes at HBM's nominal rate."""
        return max(self.mmad_cycles / self.chip.cube_cores, self.compulsory_bytes / self.chip.hbm_bytes_per_cycle)

    @property
    def hbm_bytes(self) -> int:
        """Fetched and written back."""
        return self.memory.fetched_bytes + self.memory.written_back_bytes

    @property
    def read_and_fetched_bytes(self) -> tuple[float, float]:
        return self.memory.traffic.read_bytes, self.memory.fetched_bytes

    @cached_property
    def l2_hit_rate(self) -> float | None:
        """The share of the bytes read that HBM did not have to send, or None if nothing was read."""
        read, fetched = self.read_and_fetched_bytes
        return 1 - fetched / read if read else None

    @cached_property
    def cycles_by_cause(self) -> dict[str, float]:
        """Along the critical path, as far as the last core's end, and without the launch."""
        return critical_path(self.runs, self.memory)

    @cached_property
    def critical_path(self) -> dict[str, float]:
        """Cycles by cause, the largest first. With the launch among them, they add up to `time_us`."""
        cycles = self.cycles_by_cause | {Expense.LAUNCH.value: self.launch_us * self.chip.clock_mhz}
        if backlog := self.cycles - self.core_cycles:
            expense = backlog_expense(self.memory).value
            cycles[expense] = cycles.get(expense, 0.0) + backlog
        return dict(sorted(cycles.items(), key=lambda entry: -entry[1]))

    @property
    def bottleneck(self) -> str:
        """One sentence."""
        return bottleneck_sentence(self.critical_path)

    @cached_property
    def pipes(self) -> list[PipeUse]:
        uses: list[PipeUse] = []
        for run in self.runs:
            times, work = run.times, np.flatnonzero(run.stream.wiring.role == Role.WORK)
            pipes = run.stream.wiring.pipe[work]
            for number in np.flatnonzero(np.bincount(pipes)).tolist():
                here = work[pipes == number]
                end = times.end[here]
                gaps = times.start[here] - np.concatenate(([0], end[:-1]))
                stalled = gaps[(gaps > 0) & (times.cause[here] != Cause.ISSUE)].sum()
                busy = end[-1] - gaps[gaps > 0].sum()
                uses.append(PipeUse(run.stream.core, PIPES[number], float(busy), float(stalled)))
        return uses

    @cached_property
    def ops(self) -> list[OpUse]:
        """Each op that ran, in program order."""
        sites = self.trace.sites
        cycles = np.zeros(len(sites))
        for run in self.runs:
            held = np.where(run.stream.wiring.role == Role.WORK, run.times.free - run.times.start, 0)
            cycles += np.bincount(run.stream.wiring.site, held, len(sites))
        return [
            OpUse(site.op, site.scope.size, held, total(site.effect.moved_bytes, site.scope.size) if site.effect else 0)
            for site, held in zip(sites, cycles.tolist(), strict=True)
        ]

    @cached_property
    def paths(self) -> dict[tuple[Memory, Memory], int]:
        """Bytes moved from one memory to another."""
        moved = Counter[tuple[Memory, Memory]]()
        for site in self.trace.sites:
            if isinstance(site.op, Move) and site.effect:
                moved[memory_of(site.op.src), memory_of(site.op.dst)] += total(site.effect.moved_bytes, site.scope.size)
        return dict(moved)

    def instructions(self) -> Iterator[TimedInstruction]:
        """Core by core, in program order."""
        sites = self.trace.sites
        moved = self.trace.column(lambda site: site.effect.moved_bytes if site.effect else 0, np.int64)
        for run in self.runs:
            times, stream = run.times, run.stream
            columns = stream.wiring.site, times.start, times.end, moved[stream.rows], times.cause
            for number, start, end, size, cause in zip(*(column.tolist() for column in columns), strict=True):
                site = sites[int(number)]
                yield TimedInstruction(stream.core, site.pipe, site.op, start, end, size, Cause(cause) or None)
