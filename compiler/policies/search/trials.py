"""Simulates schedules within a budget of work, so that a search takes a bounded time and always ends the same."""

import gc
import math
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ....dialects.errors import CapacityError, LimitError, ScheduleError, UnsupportedError
from ....dialects.machine import Chip, CoreKind
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Schedule
from ....passes.analysis.legality import check_schedule
from ....runtime.timing.profile import Profile
from ....runtime.timing.steady_state import EXTENSION_ERROR, within_budget
from ...driver.kernels import L2Contents, launch_of
from ..decision import Candidate
from ..reserves import takes_reserved_l1
from .doubts import CUBE_BARRIER_DOUBT_US, Launched, Pace, launch_setbacks_us, mixed_doubt_us, with_guesses_at

# Work counts in simulated instructions, of which three take about a microsecond.
_SET_UP, _PER_OP, _PER_CORE = 3_000, 200, 150
_COMPILATION = 100_000
"""Charged whether or not the kernel is cached, so that the result does not depend on what ran before."""
_MOST_TO_RETIME = 1_500_000
"""A larger kernel is not simulated again on other chips. Most unsure parameters are latencies, which it hides."""
_TIE = 1.01
"""At the end of a range, a time within this of the baseline's has not lost."""
_MIXED = "it starts the vector cores too, and gains less than that launch may cost beyond the model"


def profile_of(problem: Problem, schedule: Schedule, chip: Chip, is_warm: bool) -> Profile:
    launch = launch_of(problem, schedule, chip)
    arguments = list(range(len(launch.buffers) - 1)) if is_warm else []
    if schedule.transposed and not problem.convolution:
        arguments[:2] = reversed(arguments[:2])
    cache = L2Contents([x.nbytes for x in launch.buffers], chip, arguments).cache_for(range(len(launch.buffers)))
    return within_budget(launch, lambda launch: launch.profile(cache))


def retimer(profile: Profile) -> Callable[[Chip], float]:
    """The kernel's time on a chip with other parameters. It keeps the instructions, and not their times."""
    ordering, cache = profile.ordering, profile.memory.cache
    return lambda chip: Profile(ordering.on(chip), cache).time_us


@contextmanager
def _collector_paused() -> Generator[None]:
    """A simulation's many short-lived tuples would make the collector go through every cached kernel, over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True)
class Trial:
    time_us: float
    cores: Launched
    work: int
    is_extended: bool
    critical_path: dict[str, float] | None
    """Only of a kernel that is too long to simulate again."""
    retime: Callable[[Chip], float] | None
    """Of any other: its time on a chip with other parameters."""


@dataclass
class Trials:
    problem: Problem
    chip: Chip
    is_warm: bool
    budget: float
    baseline: Schedule | None = None
    """CATLASS's choice, which no other may lose to."""
    results: dict[Schedule, Trial] = field(default_factory=dict[Schedule, Trial])
    objections: dict[Schedule, str] = field(default_factory=dict[Schedule, str])
    """Why a schedule cannot be chosen, however fast it is as modelled."""
    refusal: Exception | None = None
    """Why the first schedule that could not run was refused."""
    is_too_large: bool = False
    """Whether a schedule was past the simulator's limits. Others would be too, and each takes seconds to say so."""
    _structures: set[Schedule] = field(default_factory=set[Schedule])
    _last_work: int = 0
    _retimed: dict[tuple[Schedule, Pace], float] = field(default_factory=dict[tuple[Schedule, Pace], float])

    def can_afford(self, schedule: Schedule, credit: float) -> bool:
        return self._price(schedule) <= self.budget + credit

    def _price(self, schedule: Schedule) -> int:
        return self._last_work + _COMPILATION * (schedule.structure not in self._structures)

    def run_baseline(self, schedule: Schedule) -> None:
        if self.run(schedule):
            self.baseline = schedule

    def run(self, schedule: Schedule) -> bool:
        """Whether the schedule was new, and can run."""
        if schedule in self.results or self.is_too_large:
            return False
        try:
            check_schedule(self.problem, schedule, self.chip)
            if takes_reserved_l1(self.problem, schedule, self.chip):
                raise CapacityError(f"l1 {schedule.l1} leaves no room for what Ascend C reserves in L1")
            self.results[schedule] = trial = self._simulate(schedule)
        except (ScheduleError, UnsupportedError, LimitError) as error:
            self.refusal = self.refusal or error.with_traceback(None)  # Its frames would keep the trace alive.
            self.is_too_large = isinstance(error, LimitError)
            return False
        self._last_work = trial.work
        self.budget -= self._price(schedule)
        self._structures.add(schedule.structure)
        if objection := self._objection_without_retiming(schedule, trial):
            self.objections[schedule] = objection
        return True

    @_collector_paused()
    def _simulate(self, schedule: Schedule) -> Trial:
        profile = profile_of(self.problem, schedule, self.chip, self.is_warm)
        trace = profile.trace
        cores = Launched(trace.launched(CoreKind.CUBE), trace.launched(CoreKind.VECTOR))
        set_up = _SET_UP + _PER_OP * len(trace.sites) + _PER_CORE * sum(map(trace.launched, CoreKind))
        work = profile.simulated_instructions + set_up
        if not profile.is_extended and work <= _MOST_TO_RETIME:
            return Trial(profile.time_us, cores, work, False, None, retimer(profile))
        trial = Trial(profile.time_us, cores, work, profile.is_extended, profile.critical_path, None)
        trace.release()
        return trial

    @property
    def best(self) -> Schedule:
        """The fastest that nothing speaks against, if a mixed launch costs as much as it may."""
        most_us = self.results[self.baseline].time_us if self.baseline else math.inf
        cautious_us = {
            schedule: trial.time_us + float(mixed_doubt_us(self.chip, trial.cores))
            for schedule, trial in self.results.items()
            if trial.time_us <= most_us and schedule not in self.objections
        }
        return min(cautious_us, key=cautious_us.__getitem__)

    def choose(self) -> Schedule:
        """The best that also holds its lead over the baseline on the slowest and the fastest plausible chip."""
        while (best := self.best) != self.baseline and (objection := self._objection_at_extremes(best)):
            self.objections[best] = objection
        return best

    def _objection_without_retiming(self, schedule: Schedule, trial: Trial) -> str | None:
        if self.baseline is None:
            return None
        theirs = self.results[self.baseline]
        setbacks_us = launch_setbacks_us(self.chip, trial.cores, theirs.cores)
        if (schedule.cube_sum or schedule.cube_pad) and not theirs.cores.vectors:
            condition = f"cube cores that wait for each other take {CUBE_BARRIER_DOUBT_US} µs more to launch"
            setbacks_us[condition] = np.array(CUBE_BARRIER_DOUBT_US, float)
        if trial.is_extended or theirs.is_extended:
            condition = f"its time, which is extended from part of it, is {EXTENSION_ERROR:.0%} too short"
            setbacks_us[condition] = np.array(EXTENSION_ERROR * trial.time_us)
        for condition, setback_us in setbacks_us.items():
            if trial.time_us + setback_us > theirs.time_us * _TIE:
                return f"it loses to CATLASS's choice if {condition}"
        return None

    def _objection_at_extremes(self, ours: Schedule) -> str | None:
        theirs = self.baseline
        if theirs is None or not (self.can_retime(ours) and self.can_retime(theirs)):
            return None
        for pace in Pace.SLOW, Pace.FAST:
            # Ours only gains on a faster chip, so it needs no simulation there if it leads without that gain.
            if pace is Pace.FAST and self.results[ours].time_us <= self.time_at(pace, theirs):
                continue
            if self.time_at(pace, ours) > self.time_at(pace, theirs) * _TIE:
                return f"it loses to CATLASS's choice if the guessed parameters are at their {pace.name.lower()} ends"
        return None

    def can_retime(self, schedule: Schedule) -> bool:
        return self.results[schedule].retime is not None

    @_collector_paused()
    def time_at(self, pace: Pace, schedule: Schedule) -> float:
        """With the guesses at one end of their ranges."""
        if (schedule, pace) not in self._retimed:
            retime = self.results[schedule].retime
            assert retime is not None
            self._retimed[schedule, pace] = retime(with_guesses_at(self.chip, pace))
        return self._retimed[schedule, pace]

    def ranking(self, chosen: Schedule) -> tuple[Candidate, ...]:
        """The chosen one, and then the rest by time. Those that are faster say why they were passed over."""

        def candidate(schedule: Schedule) -> Candidate:
            trial = self.results[schedule]
            why = self.objections.get(schedule, _MIXED) if trial.time_us < self.results[chosen].time_us else ""
            return Candidate(schedule, trial.time_us, why, trial.critical_path)

        others = (candidate(schedule) for schedule in self.results if schedule != chosen)
        return candidate(chosen), *sorted(others, key=lambda other: other.time_us)
