"""Sets a search's best candidates beside CATLASS's choice, and says where the difference comes from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from ....dialects.machine import Chip
from ....dialects.spec.problem import Problem
from ..decision import Candidate, Decision
from .doubts import Pace, at_extreme
from .trials import set_up

_ALWAYS_SHOWN = ("l1", "cores")
_LABELS = ("template", "tiling_key")
_NOTABLE = 0.01
"""Of the baseline's time."""


@dataclass(frozen=True)
class Contrast:
    rank: int
    time_us: float
    is_catlass: bool
    speedup: float | None
    """Over CATLASS's choice."""
    changes: dict[str, object]
    """The fields in which it differs from that. For CATLASS's own, its template, tile and cores."""
    why: str
    range_us: tuple[float, float] | None
    """With every unsure parameter at its fast end, and at its slow end. None for a kernel too large to time again."""
    passed_over: str
    """Why it was not chosen, if it is faster than the first."""


def contrasts(problem: Problem, chip: Chip, decision: Decision, count: int) -> list[Contrast]:
    """The first `count` candidates, and CATLASS's choice wherever it ranks."""
    baseline = next((x for x in decision.candidates if x.schedule == decision.baseline), None)

    def examine(candidate: Candidate) -> _Examined:
        return _examine(problem, candidate, chip, decision.is_warm)

    theirs, their_fields = (examine(baseline), asdict(baseline.schedule)) if baseline else (None, {})
    found: list[Contrast] = []
    for rank, candidate in enumerate(decision.candidates, 1):
        fields = asdict(candidate.schedule)
        if candidate is baseline and theirs:
            shown = {name: fields[name] for name in ("template", *_ALWAYS_SHOWN)}
            found.append(
                Contrast(rank, candidate.time_us, True, 1.0, shown, "", theirs.range_us, candidate.passed_over)
            )
        elif rank <= count:
            changes = {name: x for name, x in fields.items() if name not in _LABELS and x != their_fields.get(name)}
            ours = examine(candidate)
            why = _why(ours.expenses_us, theirs.expenses_us) if theirs else ""
            ratio = baseline and baseline.time_us / candidate.time_us
            found.append(
                Contrast(rank, candidate.time_us, False, ratio, changes, why, ours.range_us, candidate.passed_over)
            )
    return found


@dataclass(frozen=True)
class _Examined:
    expenses_us: dict[str, float]
    """Its critical path, by cause."""
    range_us: tuple[float, float] | None


def _examine(problem: Problem, candidate: Candidate, chip: Chip, is_warm: bool) -> _Examined:
    def in_us(path: Mapping[str, float]) -> dict[str, float]:
        return {cause: cycles / chip.clock_mhz for cause, cycles in path.items()}

    if candidate.critical_path is not None:
        return _Examined(in_us(candidate.critical_path), None)
    setup = set_up(problem, candidate.schedule, chip, is_warm)
    profile = setup.profile()
    times = [profile.time_us, *(setup.time_us_on(at_extreme(chip, x)) for x in Pace)]
    return _Examined(in_us(profile.critical_path), (min(times), max(times)))


def _why(ours: dict[str, float], theirs: dict[str, float]) -> str:
    """The largest differences between two critical paths."""
    differences = sorted((ours.get(cause, 0) - theirs.get(cause, 0), cause) for cause in ours | theirs)
    floor = _NOTABLE * sum(theirs.values())
    less = [f"{-change:,.2f} µs less on {cause}" for change, cause in differences[:2] if change < -floor]
    more = [f"{change:,.2f} µs more on {cause}" for change, cause in differences[-1:] if change > floor]
    return f"its critical path spends {', '.join(less + more)}" if less or more else ""
