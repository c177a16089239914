"""Fits a target to the suite's times, and works out how well those decide each parameter."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, partial
from itertools import compress
from statistics import median

import numpy as np

from ...dialects.errors import InputError
from ...dialects.machine import Chip, chip_named
from ...dialects.machine.timing import Status
from ...runtime.launch import Launch
from .cases import Case, Settings, fields_for
from .results import Results
from .solver import Fit, Floats
from .suite import Suite

_ROUNDS, _ANCHOR = 8, 0.002
"""A guess may be wrong many times over, so the solver may go far, and is hardly held back."""
_LEAST_ERROR, _TIMER_US = 0.01, 0.02
"""No time is trusted to better than this share, or than a tick of the profiler's 50 MHz timer."""
_ERRORS_PER_DEVIATION = 1.86
"""For normal noise, the standard error of a median of n is this times the median deviation, over √n."""
_DETERMINED, _LOOSE = 0.1, 0.5
"""The most that a standard error may be for each verdict, as a share of the parameter's scale."""
_UNBOUNDED = 0.8
"""With a larger error on one side of a value, the times say next to nothing about that side."""
_ENTANGLED = 0.95
"""Two parameters whose errors correlate more than this are known only together."""
_POOR_MATCH = 0.1
_ABSURD_RATIO = 10
"""Of the typical measured time to the simulated one, or the other way round."""
_CLOCK_TOLERANCE = 0.01


class Verdict(StrEnum):
    DETERMINED = "determined"
    LOOSE = "loose"
    AT_LEAST = "at least"
    """A higher value would give the same times, as another cost hides it."""
    AT_MOST = "at most"
    UNDETERMINED = "undetermined"


@dataclass(frozen=True)
class Estimate:
    name: str
    unit: str
    before: float
    value: float
    error: float | None
    """One standard error, in its unit. None if it is undetermined."""
    verdict: Verdict
    entangled_with: tuple[str, ...]
    keeps_old_value: bool


@dataclass(frozen=True)
class KernelTime:
    name: str
    is_fitted: bool
    launches: int
    measured_us: float
    """The median of its launches."""
    before_us: float
    after_us: float
    """Simulated, on the suite's target and on the fitted one."""

    @property
    def error(self) -> float:
        return self.after_us / self.measured_us - 1


@dataclass(frozen=True)
class Calibration:
    chip: Chip
    estimates: list[Estimate]
    kernels: list[KernelTime]
    warnings: list[str]

    def target_file(self) -> str:
        notes = {x.name: f"  # ± {x.error:.3g} {x.unit}, {x.verdict}" for x in self.estimates if not x.keeps_old_value}
        lines = ["# Fitted by `cubeline calibrate`.", f"base = {json.dumps(self.chip.soc)}"]
        lines += [f"{name} = {value}{notes.get(name, '')}" for name, value in self.chip.overrides]
        lines += [f"# {x.name} keeps its old value." for x in self.estimates if x.keeps_old_value]
        return "\n".join(lines) + "\n"


def unsure_parameters(chip: Chip) -> list[str]:
    """Those that are fitted or guessed for its SoC."""
    return [name for name, x in chip_named(chip.soc).parameters.items() if x.status is not Status.DOCUMENTED]


def calibrate(suite: Suite, results: Results) -> Calibration:
    chip, warnings = suite.chip, list(results.warnings)
    if results.clock_mhz is None:
        warnings.append(f"the profile counts no cycles, so the clock is taken to be {chip.clock_mhz:g} MHz")
    elif abs(results.clock_mhz / chip.clock_mhz - 1) > _CLOCK_TOLERANCE:
        warnings.append(f"the card ran at {results.clock_mhz:g} MHz, not {chip.clock_mhz:g}; the target now says so")
        chip = chip.replace(clock_mhz=results.clock_mhz)

    cases = [_case(suite, name, chip, results.times[name]) for name in suite.launches if name in results.times]
    before = {case.name: case.model(suite.chip)["time"] for case in cases}
    ratio = median(case.measured["time"] / before[case.name] for case in cases)
    if not 1 / _ABSURD_RATIO < ratio < _ABSURD_RATIO:
        raise InputError(f"the times are {ratio:.3g} times those of a {suite.chip.name}; are they in microseconds?")

    deciding = [case for case in cases if case.parameters]
    estimates = _estimates(chip, deciding, results.times)
    fitted = _settings(chip, deciding, estimates)
    estimates = [replace(x, value=fitted[x.name]) if x.name in fitted else x for x in estimates]
    kernels = [
        KernelTime(
            name=case.name,
            is_fitted=bool(case.parameters),
            launches=len(results.times[case.name]),
            measured_us=case.measured["time"],
            before_us=before[case.name],
            after_us=case.predicted(fitted)["time"],
        )
        for case in cases
    ]
    if poor := [f"{x.name} ({x.error:+.0%})" for x in kernels if x.is_fitted and abs(x.error) > _POOR_MATCH]:
        warnings.append(f"no values match these kernels, so the card was busy or the model is wrong: {', '.join(poor)}")
    return Calibration(chip.replace(**fitted), estimates, kernels, warnings)


def _case(suite: Suite, name: str, chip: Chip, times: Sequence[float]) -> Case:
    model = cache(partial(_simulated, suite.launches[name]))  # The solver comes back to each point.
    return Case(name, name, chip, {"time": median(times)}, model, suite.parameters_of(name))


def _simulated(launch: Launch, chip: Chip) -> dict[str, float]:
    return {"time": replace(launch, chip=chip).profile().time_us}


def _estimates(chip: Chip, cases: Sequence[Case], times: Mapping[str, Sequence[float]]) -> list[Estimate]:
    names, stock = unsure_parameters(chip), chip_named(chip.soc).parameters
    # The solver only scales, so a cost of zero starts from the middle of its range.
    start = {name: chip.settings[name] or stock[name].value or sum(stock[name].range) / 2 for name in names}
    fit = Fit(names, cases, start, anchor=_ANCHOR)
    values = fit.solve(_ROUNDS) if cases else start

    scales = np.array([max(values[name], start[name]) for name in names])
    below, above = (_covariance(fit, values, scales, times, upwards=upwards) for upwards in (False, True))
    shares_below, shares_above = np.sqrt(below.diagonal()), np.sqrt(above.diagonal())
    is_entangled = np.abs(below) > _ENTANGLED * np.outer(shares_below, shares_below)
    np.fill_diagonal(is_entangled, False)

    estimates: list[Estimate] = []
    for number, name in enumerate(names):
        verdict, share = _verdict(shares_below[number], shares_above[number])
        error = None if verdict is Verdict.UNDETERMINED else share * float(scales[number])
        others = tuple(compress(names, is_entangled[number]))
        before, value = chip.settings[name], values[name]
        keeps = error is None or _keeps_old_value(before, value, error, verdict)
        estimates.append(Estimate(name, stock[name].unit, before, value, error, verdict, others, keeps))
    return estimates


def _keeps_old_value(before: float, value: float, error: float, verdict: Verdict) -> bool:
    """A vague estimate replaces only a value that it rules out, since it may well be the worse of the two."""
    lowest = 0 if verdict is Verdict.AT_MOST else value - error
    highest = math.inf if verdict is Verdict.AT_LEAST else value + error
    return verdict is not Verdict.DETERMINED and lowest <= before <= highest


def _settings(chip: Chip, cases: Sequence[Case], estimates: Sequence[Estimate]) -> dict[str, float]:
    """If some parameters keep their old values, the others are fitted again around those."""
    changed = {x.name: x.value for x in estimates if not x.keeps_old_value}
    if changed and len(changed) < len(estimates):
        changed = Fit(list(changed), cases, changed, anchor=_ANCHOR).solve(rounds=1)
    return fields_for(chip, changed)


def _verdict(below: float, above: float) -> tuple[Verdict, float]:
    """From the standard error on each side of a value, as shares. It comes with the error that it rests on."""
    nearer, farther = sorted((float(below), float(above)))
    if nearer > _LOOSE:
        return Verdict.UNDETERMINED, farther
    if farther > _UNBOUNDED:
        return Verdict.AT_LEAST if below < above else Verdict.AT_MOST, nearer
    return Verdict.DETERMINED if farther <= _DETERMINED else Verdict.LOOSE, farther


def _covariance(
    fit: Fit, values: Settings, scales: Floats, times: Mapping[str, Sequence[float]], *, upwards: bool
) -> Floats:
    """Of the parameters, as shares of their `scales`. One that no kernel depends on has an error of its whole scale.

    A kernel's time is as unsure as its launches scatter, and as far as the fitted model misses it.
    """
    information = np.eye(len(scales))
    if fit.cases:
        errors = np.hypot([_relative_error(times[case.name]) for case in fit.cases], fit.errors(values))
        slopes = fit.slopes(values, upwards=upwards) * scales / [values[name] for name in fit.names] / errors[:, None]
        information += slopes.T @ slopes
    return np.linalg.inv(information).astype(np.float64)


def _relative_error(times: Sequence[float]) -> float:
    """Of the median. It goes by the typical deviation, so that one slow launch does not count."""
    middle = median(times)
    scatter = _ERRORS_PER_DEVIATION * median(abs(time - middle) for time in times) / len(times) ** 0.5
    return max(scatter / middle, _TIMER_US / middle, _LEAST_ERROR)
