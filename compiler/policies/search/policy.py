"""The order in which a search spends its simulations."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import numpy as np

from ....dialects.errors import CubelineError, ScheduleError
from ....dialects.machine import Chip
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import NO_PADDING, Engine, Schedule
from ....passes.analysis.footprint import as_computed
from .. import catlass
from ..catlass import Template
from ..catlass.workspace import workspace_bytes
from ..decision import Decision, Pins
from ..reserves import clear_of_reserves
from .doubts import Pace, launch_setbacks_us, mixed_doubt_us, with_guesses_at
from .estimate import estimate_us
from .space import OUTLINE, Candidates, Column, Space
from .trials import Trials

_OUTLINES = 48
"""How many of the best blocks, splits and paddings get every depth and every choice of stages."""
_FINALISTS = 64
_CONTENDERS = 300
"""How many candidates are estimated again, with the guesses at their slow ends."""
_CREDITS = math.inf, 1_000_000
"""How far the first finalists may overdraw the budget, so that a large problem does not rest on the estimate alone."""
_PLAUSIBLE = 1.06
"""The estimate errs by a few percent, so a schedule that it puts this far behind is not worth simulating."""
_TILING_PARAMETERS = ("l1", "split_k", "stream_k", "local_c", "pad", "cores", "swizzle")
"""What CATLASS's kernels take at launch, or choose among by their key."""


@dataclass(frozen=True)
class Search:
    """A policy. CATLASS's choice is always simulated, and stands unless another is faster."""

    is_warm: bool = False
    """Whether to judge with the operands in L2."""
    within_catlass: bool = False
    """Whether to keep to what CATLASS's own kernels can run, so that the result has a TilingKey."""
    budget: float = 500_000
    """In simulated instructions. Timing the result again at the ends of the guesses comes on top."""

    def __call__(self, problem: Problem, chip: Chip, pins: Pins) -> Decision:
        trials, baseline = Trials(problem, chip, self.is_warm, self.budget), None
        try:
            baseline = clear_of_reserves(lambda chip: catlass.decide(problem, chip, pins), problem, chip)
            trials.run_baseline(baseline.schedule)
        except ScheduleError as error:
            trials.refusal = error
        is_searchable = (
            min(problem.batch, problem.m, problem.n, problem.k) > 0 and pins.get("engine") is not Engine.VECTOR
        )
        if is_searchable and not (baseline is None and _is_malformed(pins)):
            self._explore(trials, pins)
        if not trials.results:
            if baseline is not None:  # It is too large to simulate.
                return baseline
            raise trials.refusal or ScheduleError(f"no schedule runs {problem}")
        best, count = trials.choose(), len(trials.results)
        return Decision(
            best,
            reason=f"the best of {count} schedules simulated" if count > 1 else "the only schedule simulated",
            workspace_bytes=None if best.tiling_key is None else workspace_bytes(as_computed(problem, best), best),
            candidates=trials.ranking(best),
            baseline=baseline and baseline.schedule,
            is_warm=self.is_warm,
            is_extended=trials.is_extended,
            launch=trials.launch_of(best),
        )

    def _explore(self, trials: Trials, pins: Pins) -> None:
        problem, chip = trials.problem, trials.chip
        is_limited = self.within_catlass or "template" in pins or "tiling_key" in pins
        fixed = {"transposed": problem.must_be_transposed, **pins}
        if is_limited:
            fixed = {"stages": (2, 2, 1), "pad_phases": 0, "cube_sum": False, "cube_pad": False, **fixed}
        space = Space(problem.transposed if fixed["transposed"] else problem, chip, fixed)

        def attempt(schedule: Schedule, credit: float = 0) -> bool:
            if is_limited:
                with suppress(CubelineError):
                    chosen = {name: getattr(schedule, name) for name in _TILING_PARAMETERS}
                    built = catlass.decide(problem, chip, chosen | dict(pins)).schedule
                    is_built = built.tiling_key is not None or not self.within_catlass
                    return is_built and trials.can_afford(built, credit) and trials.run(built)
                return False
            schedule = replace(schedule, **pins, template=_template_of(schedule), tiling_key=None)
            return trials.can_afford(schedule, credit) and trials.run(schedule)

        finalists = _finalists(space, trials)

        def while_affordable(credit: float = 0) -> Iterator[Schedule]:
            while not trials.is_over(credit) and (schedule := next(finalists, None)):
                yield schedule

        for credit in _CREDITS:
            any(attempt(schedule, credit) for schedule in while_affordable(credit))
        for schedule in islice(while_affordable(), 2):
            attempt(schedule)
        _climb(trials, space, attempt)
        for schedule in while_affordable():
            attempt(schedule)
        _climb(trials, space, attempt)


def _finalists(space: Space, trials: Trials) -> Iterator[Schedule]:
    """The best schedule of each outline by the estimate, and then the rest, for as long as they are plausible."""
    candidates = space.completed(_promising(space, trials), briefly=True)
    candidates = candidates[np.argsort(_cautious_us(space, candidates, trials), kind="stable")]
    candidates = space.completed(candidates[candidates.distinct(*OUTLINE)[:_OUTLINES]])
    times = _cautious_us(space, candidates, trials)
    order = np.argsort(times, kind="stable")
    candidates, times = candidates[order], times[order]
    # An outline's runners-up come in as if they were a little slower, since they tell less.
    times = times * 1.02
    times[candidates.distinct(*OUTLINE)] /= 1.02
    for row in np.argsort(times, kind="stable")[:_FINALISTS].tolist():
        if times[row] <= times.min() * _PLAUSIBLE or row < 4:
            yield space.schedule(candidates, row)


def _promising(space: Space, trials: Trials) -> Candidates:
    """The outlines, less those that start the vector cores if that launch alone is longer than the baseline."""
    outlines, chip = space.outlines(), space.chip
    if trials.baseline is None or trials.results[trials.baseline].time_us > chip.timing.mixed_launch_us:
        return outlines
    is_mixed = space.is_mixed(outlines)
    return outlines if is_mixed.all() else outlines[~is_mixed]


def _cautious_us(space: Space, c: Candidates, trials: Trials) -> Column:
    """The estimate, and what the trials will hold against each candidate."""
    times, cores = estimate_us(space, c, trials.is_warm), space.launched(c)
    cautious = times + mixed_doubt_us(space.chip, cores)
    if trials.baseline is None:
        return cautious
    theirs = trials.results[trials.baseline]
    setback = reduce(np.maximum, launch_setbacks_us(space.chip, cores, theirs.cores).values(), np.zeros(len(c)))
    cautious += np.clip(times + setback - theirs.time_us, 0, setback)
    if trials.can_retime(trials.baseline):
        slow, first = replace(space, chip=with_guesses_at(space.chip, Pace.SLOW)), np.argsort(cautious)[:_CONTENDERS]
        loss = estimate_us(slow, c[first], trials.is_warm) - trials.time_at(Pace.SLOW, trials.baseline)
        losses = np.full(len(c), loss.max(initial=0))
        losses[first] = np.maximum(loss, 0)
        cautious += losses
    return cautious


def _climb(trials: Trials, space: Space, attempt: Callable[[Schedule], bool]) -> None:
    """Tries what the estimate cannot tell apart, one change at a time, and keeps each that helps."""
    start = None
    while trials.results and not trials.is_over() and start != trials.best and trials.best.engine is Engine.CUBE:
        start = trials.best
        for change in space.changes(start):
            attempt(replace(trials.best, **change))


def _template_of(s: Schedule) -> str:
    """The CATLASS template that it is most like."""
    kinds = {
        Template.SPLIT_K: s.split_k > 1,
        Template.STREAM_K: s.stream_k,
        Template.LOCAL_PADDING_C: s.local_c,
        Template.PADDING_COMMON: s.pad != NO_PADDING,
    }
    return next((template for template, matches in kinds.items() if matches), Template.COMMON).value


def _is_malformed(pins: Pins) -> bool:
    """Whether a pinned size is one that no arithmetic should be tried on."""
    sizes = [np.ravel(pins[name]) for name in ("l1", "l0", "cores", "split_k", "stages", "k_depth") if name in pins]
    return any(size.min() < 1 or size.max() > 2**20 for size in sizes)
