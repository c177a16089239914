"""Finds the parameters under which some cases' simulated times match their measured ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # pyright: ignore[reportMissingTypeStubs, reportUnknownVariableType]

from .cases import Case, Settings

Floats = NDArray[np.float64]

_OUTLIER = 0.05
"""A relative error beyond this counts linearly, so that a quirk of one source cannot bend a parameter."""
_SLOPE_STEP = 0.2
"""Simulated times are jagged, so slopes are taken over a wide step."""
_LONGEST_STEP, _SETTLED = 0.7, 0.005
_STEPS_FOR_EACH_SLOPE = 3
_LEAST_EVIDENCE = 0.05
"""The share of a parameter's squared slopes that some cases must hold, to be said to know it."""


@dataclass(frozen=True)
class Fit:
    """A least-squares problem in the logarithms of the parameters, as multiples of their values in `start`.

    Slopes cost a simulation of every case for every parameter, and a step costs only one. So several steps share them.
    """

    names: Sequence[str]
    cases: Sequence[Case]
    start: Settings
    quantities: Sequence[str] = ("time",)
    anchor: float = 0.02
    """The pull towards a parameter's first value, which holds one that no case depends on."""

    def solve(self, rounds: int = 3) -> dict[str, float]:
        logs = np.zeros(len(self.names))
        for _ in range(rounds):
            before, logs = logs, self._descend(logs, self._slopes(logs))
            if np.abs(logs - before).max() < _SLOPE_STEP:
                break
        return self._rounded(logs)

    def without_each_source(self) -> dict[str, dict[str, float]]:
        """For each source, the parameters that the others give, in one step from a `start` that fits them all.

        A cost that only this source reveals becomes zero.
        """
        errors, slopes = self.errors({}), self._slopes(np.zeros(len(self.names)))
        found: dict[str, dict[str, float]] = {}
        for source in dict.fromkeys(case.source for case in self.cases):
            is_kept = np.repeat([case.source != source for case in self.cases], len(self.quantities))
            is_known = np.square(slopes[is_kept]).sum(0) >= _LEAST_EVIDENCE * np.square(slopes).sum(0)
            unknown = {name: 0.0 for name in compress(self.names, ~is_known) if name.endswith(("_cycles", "_us"))}
            names, cases = list(compress(self.names, is_known)), [x for x in self.cases if x.source != source]
            others = replace(self, names=names, cases=cases)
            step = others._step(np.zeros(len(names)), errors[is_kept], slopes[is_kept][:, is_known])
            found[source] = unknown | others._rounded(step)
        return found

    def errors(self, settings: Settings) -> Floats:
        """The logarithm of simulated over measured, for each quantity of each case."""
        pairs = ((case.measured, case.predicted({**self.start, **settings})) for case in self.cases)
        return np.log([predicted[name] / measured[name] for measured, predicted in pairs for name in self.quantities])

    def slopes(self, settings: Settings, *, upwards: bool = False) -> Floats:
        """Of each error, by the logarithm of each parameter, as that falls or else as it rises."""
        settings, step = {**self.start, **settings}, _SLOPE_STEP if upwards else -_SLOPE_STEP
        here = self.errors(settings)
        slopes = np.zeros((len(here), len(self.names)))
        for column, name in enumerate(self.names):
            depends = [case.depends_on(name) for case in self.cases]
            affected = replace(self, cases=list(compress(self.cases, depends)))
            there = affected.errors(settings | {name: settings[name] * float(np.exp(step))})
            rows = np.repeat(depends, len(self.quantities))
            slopes[rows, column] = (there - here[rows]) / step
        return slopes

    def _settings(self, logs: Floats) -> dict[str, float]:
        return {name: self.start[name] * float(np.exp(log)) for name, log in zip(self.names, logs, strict=True)}

    def _rounded(self, logs: Floats) -> dict[str, float]:
        return {name: float(f"{value:.3g}") for name, value in self._settings(logs).items()}

    def _slopes(self, logs: Floats) -> Floats:
        return self.slopes(self._settings(logs))

    def _descend(self, logs: Floats, slopes: Floats) -> Floats:
        """A step that does not help is halved."""
        errors, stride = self.errors(self._settings(logs)), 1.0
        for _ in range(_STEPS_FOR_EACH_SLOPE):
            step = stride * self._step(logs, errors, slopes)
            if np.abs(step).max(initial=0) < _SETTLED:
                break
            after = self.errors(self._settings(logs + step))
            if np.linalg.norm(self._residuals(logs + step, after)) < np.linalg.norm(self._residuals(logs, errors)):
                logs, errors = logs + step, after
            else:
                stride /= 2
        return logs

    def _residuals(self, logs: Floats, errors: Floats) -> Floats:
        """Their squares add up to the loss. A source counts as much as the square root of its number of rows."""
        rows = Counter(case.source for case in self.cases)
        weights = np.repeat([rows[case.source] ** -0.5 for case in self.cases], len(self.quantities))
        softening = 2 / (1 + np.hypot(1, errors / _OUTLIER))
        return np.concatenate((errors * np.sqrt(weights * softening), self.anchor * logs))

    def _step(self, logs: Floats, errors: Floats, slopes: Floats) -> Floats:
        """The best step if the errors were linear."""
        is_share = np.array([name.endswith(("_efficiency", "_share")) for name in self.names])
        to_one = -np.log([self.start[name] for name in self.names]) - logs
        longest = np.where(is_share, np.clip(to_one, 0, _LONGEST_STEP), _LONGEST_STEP)

        def residuals(step: Floats) -> Floats:
            return self._residuals(logs + step, errors + slopes @ step)

        bounds = -_LONGEST_STEP, longest
        return cast(Any, least_squares(residuals, np.zeros(len(logs)), bounds=bounds, method="dogbox")).x
