"""Simulates schedules within a budget of work, so that a search takes a bounded time and always ends the same."""

import gc
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ....dialects.errors import CapacityError, LimitError, ScheduleError, UnsupportedError
from ....dialects.machine import Chip
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Schedule
from ....passes.analysis.legality import check_schedule
from ....runtime.timing.memory import Cache
from ....runtime.timing.profile import Profile
from ...driver.kernels import held_in_l2, launch_of
from ..decision import Candidate
from ..reserves import takes_reserved_l1

# Work counts in simulated instructions, of which three take about a microsecond.
_SET_UP, _PER_OP, _PER_CORE = 3_000, 200, 150
_COMPILATION = 100_000
"""Charged whether or not the kernel is cached, so that the result does not depend on what ran before."""


def profile_of(problem: Problem, schedule: Schedule, chip: Chip, is_warm: bool) -> Profile:
    launch = launch_of(problem, schedule, chip)
    arguments = list(range(len(launch.buffers) - 1)) if is_warm else []
    if schedule.transposed and not problem.convolution:
        arguments[:2] = reversed(arguments[:2])
    return launch.profile(Cache(frozenset(held_in_l2(arguments, [x.nbytes for x in launch.buffers], chip))))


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


@dataclass
class Trials:
    problem: Problem
    chip: Chip
    is_warm: bool
    budget: float
    times: dict[Schedule, float] = field(default_factory=dict[Schedule, float])
    refusal: Exception | None = None
    """Why the first schedule that could not run was refused."""
    is_too_large: bool = False
    """Whether a schedule was past the simulator's limits. Others would be too, and each takes seconds to say so."""
    _structures: set[Schedule] = field(default_factory=set[Schedule])
    _last_work: int = 0

    def can_afford(self, schedule: Schedule, credit: float) -> bool:
        return self._price(schedule) <= self.budget + credit

    def _price(self, schedule: Schedule) -> int:
        return self._last_work + _COMPILATION * (schedule.structure not in self._structures)

    def run(self, schedule: Schedule) -> bool:
        """Whether the schedule was new, and can run."""
        if schedule in self.times or self.is_too_large:
            return False
        try:
            check_schedule(self.problem, schedule, self.chip)
            if takes_reserved_l1(self.problem, schedule, self.chip):
                raise CapacityError(f"l1 {schedule.l1} leaves no room for what Ascend C reserves in L1")
            self.times[schedule], self._last_work = self._simulate(schedule)
        except (ScheduleError, UnsupportedError, LimitError) as error:
            self.refusal = self.refusal or error.with_traceback(None)  # Its frames would keep the trace alive.
            self.is_too_large = isinstance(error, LimitError)
            return False
        self.budget -= self._price(schedule)
        self._structures.add(schedule.structure)
        return True

    @_collector_paused()
    def _simulate(self, schedule: Schedule) -> tuple[float, int]:
        profile = profile_of(self.problem, schedule, self.chip, self.is_warm)
        trace = profile.trace
        return profile.time_us, trace.size + _SET_UP + _PER_OP * len(trace.sites) + _PER_CORE * len(profile.runs)

    @property
    def best(self) -> Schedule:
        return min(self.times, key=self.times.__getitem__)

    @property
    def ranking(self) -> tuple[Candidate, ...]:
        return tuple(Candidate(*each) for each in sorted(self.times.items(), key=lambda each: each[1]))
