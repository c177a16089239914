"""Layers times variants: the distinct jobs that they need, and the ranked rows that come of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypeVar

from ...dialects.errors import CubelineError
from ...dialects.machine import Chip
from ..driver.selection import DEFAULT_POLICY, Policy
from ..problems.attention import Attention
from ..problems.matmul import Matmul
from .jobs import Job, run_all
from .results import Sweep
from .rows import UNFINISHED, Outcome, Pinned, Row, Variant
from .workload import Deployment, Kernel, Layer, Workload

_T = TypeVar("_T")
_LIKE_THE_VENDOR = "vendor"
"""The policy that predicts a measured time."""


class Axes(NamedTuple):
    """The values to compare. Every combination is a variant, and None stands for the source's own."""

    chips: Sequence[Chip]
    dtypes: Sequence[str | None]
    policies: Sequence[str | Policy]
    tps: Sequence[int | None]
    eps: Sequence[int | None]
    layouts_b: Sequence[str | None]
    pins: Sequence[Pinned]


class _Cell(NamedTuple):
    layer: Layer
    variant: Variant
    problem: Kernel
    jobs: dict[str, Job]
    """By policy. The row shows the fastest."""
    error: str | None = None


class Grid:
    def __init__(self, workload: Workload, axes: Axes, cache: str) -> None:
        self._workload, self._cache, self._is_measured = workload, cache, workload.is_measured
        self._chips = _by_name((chip.name, chip) for chip in axes.chips)
        self._policies = _by_name((str(getattr(policy, "__name__", policy)), policy) for policy in axes.policies)
        compared = [None] if self._is_measured else self._policies
        combinations = product(self._chips, axes.dtypes, compared, axes.tps, axes.eps, axes.layouts_b, axes.pins)
        self._variants = [self._with_own_dtype(Variant(*each)) for each in combinations]
        self._deployments: dict[Variant, Deployment] = {}
        self._cells: dict[tuple[int | None, str, int], list[_Cell]] = {}
        """For each layer, those of the variants that have it."""
        for variant in self._variants:
            seen = Counter[tuple[int | None, str]]()
            for layer in self._layers(variant):
                seen[key := (layer.tokens, layer.name)] += 1
                self._cells.setdefault((*key, seen[key]), []).append(self._cell(layer, variant))
        # Whichever variant a row shows, what was measured is the layer as it stands, on the first chip.
        measured = [layer for layer in workload.layers if self._is_measured]
        self._as_measured = {x: Job(x.problem, axes.chips[0], _LIKE_THE_VENDOR, cache, x.group_sizes) for x in measured}
        self._outcomes: dict[Job, Outcome] = {}

    def run(self, executor: Executor | None, workers: int | None, progress: Callable[[int, int], None]) -> None:
        shown = (job for cells in self._cells.values() for cell in cells for job in cell.jobs.values())
        jobs = list(dict.fromkeys([*shown, *self._as_measured.values()]))

        def record(job: Job, outcome: Outcome) -> None:
            self._outcomes[job] = outcome
            progress(len(self._outcomes), len(jobs))

        progress(0, len(jobs))
        run_all(jobs, record, executor, workers)

    def result(self) -> Sweep:
        """With whatever has finished. A layer's rows stay together, and its first variant ranks it."""
        passes = list(dict.fromkeys(layer.tokens for layer in self._workload.layers))

        def rank(rows: list[Row]) -> tuple[float, ...]:
            row = next((row for row in rows if row.time_us is not None), rows[0])
            return passes.index(row.layer.tokens), row.time_us is None, -(row.gain_us or 0), -(row.total_us or 0)

        table = sorted(([self._row(cell) for cell in cells] for cells in self._cells.values()), key=rank)
        ranks, ranked = Counter[int | None](), list[Row]()
        for rows in table:
            ranks[tokens := rows[0].layer.tokens] += 1
            first_us = next((row.total_us for row in rows if row.total_us is not None), None)
            ranked += (replace(row, rank=ranks[tokens], first_us=first_us) for row in rows)
        variants, simulated = tuple(self._variants), len(self._outcomes)
        return Sweep(self._workload, self._cache, tuple(ranked), simulated, variants, self._deployments)

    def _with_own_dtype(self, variant: Variant) -> Variant:
        model = self._workload.model
        return variant._replace(dtype=variant.dtype or (model and model.own_dtype(self._chips[variant.target])))

    def _layers(self, variant: Variant) -> list[Layer]:
        if not (model := self._workload.model):
            return self._workload.layers
        chip = self._chips[variant.target]
        self._deployments[variant] = model.deploy(variant.tp or 1, variant.ep or 1, variant.dtype, chip)
        return self._deployments[variant].layers

    def _cell(self, layer: Layer, variant: Variant) -> _Cell:
        problem, deployment = layer.problem, self._deployments.get(variant)
        if deployment and deployment.error:
            return _Cell(layer, variant, problem, {}, deployment.error)
        try:
            if isinstance(problem, Matmul) and not deployment:
                problem = self._workload.retyped(problem, variant.dtype)
            if isinstance(problem, Matmul) and variant.layout_b not in (None, problem.layout_b):
                problem = replace(problem, layout_b=variant.layout_b, stride_b=None)
        except CubelineError as error:
            changes = " ".join(filter(None, (variant.dtype, variant.layout_b)))
            return _Cell(layer, variant, layer.problem, {}, f"as {changes}, {error}")
        policies: dict[str, str | Policy] = {
            name: self._policies[name] for name in ([variant.policy] if variant.policy else self._policies)
        }
        if self._is_measured and not variant.pins:
            policies[_LIKE_THE_VENDOR] = _LIKE_THE_VENDOR
        if isinstance(problem, Attention):  # No other policy has rules for it.
            policies = {DEFAULT_POLICY: DEFAULT_POLICY}
        chip, pins = self._chips[variant.target], variant.pins if isinstance(problem, Matmul) else ()
        jobs = {name: Job(problem, chip, each, self._cache, layer.group_sizes, pins) for name, each in policies.items()}
        return _Cell(layer, variant, problem, jobs)

    def _row(self, cell: _Cell) -> Row:
        outcomes = {name: self._outcomes.get(job, UNFINISHED) for name, job in cell.jobs.items()}
        predicted = self._outcomes.get(self._as_measured[cell.layer], UNFINISHED) if self._is_measured else Outcome()
        # A failure comes before any time: without that policy's answer, the best is not known.
        policy, best = min(
            outcomes.items(),
            key=lambda item: -1 if item[1].time_us is None else item[1].time_us,
            default=(cell.variant.policy or "", Outcome(error=cell.error)),
        )
        return Row(cell.layer, cell.variant, cell.problem, policy, predicted.time_us, **best._asdict())


def _by_name(named: Iterable[tuple[str, _T]]) -> dict[str, _T]:
    """Without repeats. Different things of one name, such as two lambdas, are numbered."""
    found: dict[str, _T] = {}
    for name, value in dict.fromkeys(named):
        found[f"{name} #{len(found) + 1}" if name in found else name] = value
    return found
