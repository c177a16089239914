"""Simulates schedules within a budget of work, so that a search takes a bounded time and always ends the same."""

import math
from dataclasses import dataclass, field

import numpy as np

from ....dialects.errors import CapacityError, LimitError, ScheduleError, UnsupportedError
from ....dialects.machine import Chip, CoreKind
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Schedule
from ....passes.analysis.legality import check_schedule
from ....runtime.launch import Launch
from ....runtime.timing.memory import Cache
from ....runtime.timing.profile import Profile
from ....runtime.timing.steady_state import EXTENSION_ERROR, within_budget
from ...driver.kernels import L2Contents, launch_of
from ..decision import Candidate
from ..reserves import takes_reserved_l1
from .doubts import CUBE_BARRIER_DOUBT_US, Launched, Pace, launch_setbacks_us, mixed_doubt_us, with_guesses_at

# Work counts in simulated instructions. A small kernel's trial is charged less than it takes, as it gains the most.
_SET_UP, _PER_OP, _PER_CORE = 3_000, 500, 500
_COMPILATION = 100_000
"""Charged whether or not the kernel is cached, so that the result does not depend on what ran before."""
_MOST_TO_RETIME = 1_500_000
"""A larger kernel is not simulated again on other chips. Most unsure parameters are latencies, which it hides."""
_CLOSE_ENOUGH = 1.12
"""Of the floor, which no kernel quite reaches. From there, further trials gain under 0.3% on average."""
_TIE = 1.01
"""At the end of a range, a time within this of the baseline's has not lost."""
_MIXED = "it starts the vector cores too, and gains less than that launch may cost beyond the model"


@dataclass(frozen=True)
class Setup:
    """A launch, and what L2 holds when it starts."""

    launch: Launch
    cache: Cache

    def profile(self) -> Profile:
        return within_budget(self.launch, lambda launch: launch.profile(self.cache))

    def time_us_on(self, chip: Chip) -> float:
        """On a chip with other parameters. The launch is not traced again."""
        return Profile(self.launch.ordering.on(chip), self.cache).time_us


def set_up(problem: Problem, schedule: Schedule, chip: Chip, is_warm: bool) -> Setup:
    launch = launch_of(problem, schedule, chip)
    arguments = list(range(len(launch.buffers) - 1)) if is_warm else []
    if schedule.transposed and not problem.convolution:
        arguments[:2] = reversed(arguments[:2])
    cache = L2Contents([x.nbytes for x in launch.buffers], chip, arguments).cache_for(range(len(launch.buffers)))
    return Setup(launch, cache)


def _floor_us(profile: Profile) -> float:
    """What no schedule with this launch can beat: the cube, or HBM as fast as it goes, between a read and a write."""
    chip, timing = profile.chip, profile.chip.timing
    reading = profile.compulsory_bytes / chip.hbm_bytes_per_cycle / min(timing.hbm_efficiency, 1)
    working = max(profile.mmad_cycles / chip.cube_cores, reading)
    return profile.launch_us + (timing.read_latency + working + timing.write_latency) / chip.clock_mhz


@dataclass(frozen=True)
class Trial:
    time_us: float
    cautious_us: float
    """If a mixed launch costs as much as it may."""
    cores: Launched
    work: int
    is_extended: bool
    critical_path: dict[str, float] | None
    """Only of a kernel that is too long to simulate again."""
    setup: Setup | None
    """Of any other."""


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
    _floor_us: float = math.inf
    _retimed: dict[tuple[Schedule, Pace], float] = field(default_factory=dict[tuple[Schedule, Pace], float])

    def can_afford(self, schedule: Schedule, credit: float) -> bool:
        return not self.is_over(credit) and self._price(schedule) <= self.budget + credit

    def is_over(self, credit: float = 0) -> bool:
        """Whether no trial can be afforded, or none can gain much. Unlimited credit always buys one."""
        if credit == math.inf or not self.results:
            return self.is_too_large
        is_spent = self._last_work > self.budget + credit
        return self.is_too_large or is_spent or self.results[self.best].time_us <= self._floor_us * _CLOSE_ENOUGH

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

    def _simulate(self, schedule: Schedule) -> Trial:
        setup = set_up(self.problem, schedule, self.chip, self.is_warm)
        profile = setup.profile()
        trace, self._floor_us = profile.trace, min(self._floor_us, _floor_us(profile))
        cores = Launched(trace.launched(CoreKind.CUBE), trace.launched(CoreKind.VECTOR))
        overhead = _SET_UP + _PER_OP * len(trace.sites) + _PER_CORE * sum(map(trace.launched, CoreKind))
        work = profile.simulated_instructions + overhead
        times = profile.time_us, profile.time_us + float(mixed_doubt_us(self.chip, cores))
        if not profile.is_extended and work <= _MOST_TO_RETIME:
            return Trial(*times, cores, work, False, None, setup)
        return Trial(*times, cores, work, profile.is_extended, profile.critical_path, None)

    @property
    def is_extended(self) -> bool:
        return any(trial.is_extended for trial in self.results.values())

    @property
    def best(self) -> Schedule:
        """The fastest that nothing speaks against, if a mixed launch costs as much as it may."""
        most_us = self.results[self.baseline].time_us if self.baseline else math.inf
        cautious_us = {
            schedule: trial.cautious_us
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
        return self.results[schedule].setup is not None

    def time_at(self, pace: Pace, schedule: Schedule) -> float:
        """With the guesses at one end of their ranges."""
        if (schedule, pace) not in self._retimed:
            setup = self.results[schedule].setup
            assert setup is not None
            self._retimed[schedule, pace] = setup.time_us_on(with_guesses_at(self.chip, pace))
        return self._retimed[schedule, pace]

    def launch_of(self, schedule: Schedule) -> Launch | None:
        """With its trace, unless that is too large to keep."""
        setup = self.results[schedule].setup
        return setup and setup.launch

    def ranking(self, chosen: Schedule) -> tuple[Candidate, ...]:
        """The chosen one, and then the rest by time. Those that are faster say why they were passed over."""

        def candidate(schedule: Schedule) -> Candidate:
            trial = self.results[schedule]
            why = self.objections.get(schedule, _MIXED) if trial.time_us < self.results[chosen].time_us else ""
            return Candidate(schedule, trial.time_us, why, trial.critical_path)

        others = (candidate(schedule) for schedule in self.results if schedule != chosen)
        return candidate(chosen), *sorted(others, key=lambda other: other.time_us)
