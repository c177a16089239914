"""Layers times variants: the distinct jobs that they need, and the ranked rows that come of them."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from itertools import product
from typing import NamedTuple, TypeVar

from ...dialects.errors import CubelineError
from ...dialects.machine import Chip
from ..driver.selection import Policy
from ..problems.matmul import Matmul
from .jobs import Job, run_all
from .results import Sweep
from .rows import UNFINISHED, Outcome, Row, Variant
from .workload import Layer, Workload

_T = TypeVar("_T")
_LIKE_THE_VENDOR = "vendor"
"""The policy that predicts a measured time."""


class _Cell(NamedTuple):
    variant: Variant
    problem: Matmul
    jobs: dict[str, Job]
    """By policy. The row shows the fastest."""
    error: str | None = None


class Grid:
    def __init__(
        self,
        workload: Workload,
        chips: Sequence[Chip],
        dtypes: Sequence[str | None],
        policies: Sequence[str | Policy],
        cache: str,
    ) -> None:
        self._workload, self._cache, self._is_measured = workload, cache, workload.is_measured
        self._chips = _by_name((chip.name, chip) for chip in chips)
        self._policies = _by_name((str(getattr(policy, "__name__", policy)), policy) for policy in policies)
        compared = [None] if self._is_measured else self._policies
        variants = [Variant(*each) for each in product(self._chips, dtypes, compared)]
        self._cells = [[self._cell(layer, variant) for variant in variants] for layer in workload.layers]
        # Whichever variant a row shows, what was measured is the layer as it stands, on the first chip.
        measured = [layer.problem for layer in workload.layers if self._is_measured]
        self._as_measured = {problem: Job(problem, chips[0], _LIKE_THE_VENDOR, cache) for problem in measured}
        self._outcomes: dict[Job, Outcome] = {}

    def run(self, executor: Executor | None, workers: int | None, progress: Callable[[int, int], None]) -> None:
        shown = (job for cells in self._cells for cell in cells for job in cell.jobs.values())
        jobs = list(dict.fromkeys([*shown, *self._as_measured.values()]))

        def record(job: Job, outcome: Outcome) -> None:
            self._outcomes[job] = outcome
            progress(len(self._outcomes), len(jobs))

        progress(0, len(jobs))
        run_all(jobs, record, executor, workers)

    def result(self) -> Sweep:
        """With whatever has finished. A layer's rows stay together, and its first variant ranks it."""
        layers = self._workload.layers
        passes = list(dict.fromkeys(layer.tokens for layer in layers))
        table = [[self._row(layer, cell) for cell in cells] for layer, cells in zip(layers, self._cells, strict=True)]

        def rank(rows: list[Row]) -> tuple[float, ...]:
            row = next((row for row in rows if row.time_us is not None), rows[0])
            return passes.index(row.layer.tokens), row.time_us is None, -(row.gain_us or 0), -(row.total_us or 0)

        ranked = tuple(row for rows in sorted(table, key=rank) for row in rows)
        return Sweep(self._workload, self._cache, ranked, len(self._outcomes))

    def _cell(self, layer: Layer, variant: Variant) -> _Cell:
        try:
            problem = self._workload.retyped(layer.problem, variant.dtype)
        except CubelineError as error:
            return _Cell(variant, layer.problem, {}, f"as {variant.dtype}, {error}")
        chip, names = self._chips[variant.target], [variant.policy] if variant.policy else self._policies
        jobs = {name: Job(problem, chip, self._policies[name], self._cache) for name in names}
        if self._is_measured:
            jobs[_LIKE_THE_VENDOR] = Job(problem, chip, _LIKE_THE_VENDOR, self._cache)
        return _Cell(variant, problem, jobs)

    def _row(self, layer: Layer, cell: _Cell) -> Row:
        outcomes = {name: self._outcomes.get(job, UNFINISHED) for name, job in cell.jobs.items()}
        predicted = self._outcomes.get(self._as_measured[layer.problem], UNFINISHED) if self._is_measured else Outcome()
        # A failure comes before any time: without that policy's answer, the best is not known.
        policy, best = min(
            outcomes.items(),
            key=lambda item: -1 if item[1].time_us is None else item[1].time_us,
            default=(cell.variant.policy or "", Outcome(error=cell.error)),
        )
        return Row(layer, cell.variant, cell.problem, policy, predicted.time_us, *best)


def _by_name(named: Iterable[tuple[str, _T]]) -> dict[str, _T]:
    """Without repeats. Different things of one name, such as two lambdas, are numbered."""
    found: dict[str, _T] = {}
    for name, value in dict.fromkeys(named):
        found[f"{name} #{len(found) + 1}" if name in found else name] = value
    return found
