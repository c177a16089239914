"""Whether a program's results are the expected ones, given that a float sum depends on its order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...dialects.errors import InputError
from .program import Program
from .reference import Values, reference_results, relative_error, tolerance


@dataclass(frozen=True)
class Agreement:
    error: float
    """The largest, as a share of the largest value expected."""
    tolerance: float
    borderline: int = 0
    """Elements left out of `error`: their sum is so near a rounding or a threshold that either side is right."""

    @property
    def matches(self) -> bool:
        return self.error <= self.tolerance

    def as_dict(self) -> dict[str, object]:
        error = self.error if math.isfinite(self.error) else None
        return {"matches": self.matches, "error": error, "tolerance": self.tolerance, "borderline": self.borderline}

    def describe(self, other: str) -> str:
        if not self.error and not self.borderline:
            return f"The result matches {other} exactly."
        verb = "matches" if self.matches else "DIFFERS from"
        error = f"the largest error is {self.error:.1e} of the largest value (tolerance {self.tolerance:.1e})"
        aside = f", apart from {self.borderline:,} whose sums could round either way" if self.borderline else ""
        return f"The result {verb} {other}: {error}{aside}."


def compare(
    program: Program, arrays: Sequence[Values], results: Sequence[Values], expected: Sequence[Values]
) -> Agreement:
    shapes, wanted = [result.shape for result in results], [array.shape for array in expected]
    if shapes != wanted:
        raise InputError(f"the program's results have the shapes {shapes}, and the expected ones {wanted}")
    limit = tolerance(program.plan([array.shape for array in arrays]))
    plain = Agreement(max(map(relative_error, results, expected), default=0.0), limit)
    if plain.matches or not limit:
        return plain
    lower, higher = (reference_results(*program.load(arrays, copy=False), lean) for lean in (-1, 1))
    if lower is None or higher is None:
        return plain
    error, borderline = 0.0, 0
    for got, right, *sides in zip(results, expected, lower, higher, strict=True):
        got, right, *sides = (array.astype(np.float64) for array in (got, right, *sides))
        excused = _is_borderline(got, right, sides, limit)
        error = max(error, relative_error(np.where(excused, right, got), right))
        borderline += int(excused.sum())
    return Agreement(error, limit, borderline)


def _is_borderline(got: Values, right: Values, sides: Sequence[Values], limit: float) -> Values:
    """Where the two differ, but both lie between what a slightly lower and a slightly higher sum give."""
    slack = limit * np.abs(right[np.isfinite(right)]).max(initial=0)
    low, high = np.minimum(*sides) - slack, np.maximum(*sides) + slack
    with np.errstate(invalid="ignore"):
        return (np.abs(got - right) > slack) & (low <= np.minimum(got, right)) & (np.maximum(got, right) <= high)
