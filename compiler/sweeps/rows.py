"""What a sweep found: a row for each layer and variant, ranked, and grouped into totals."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ...dialects.spec.schedule import Schedule
from ..problems.matmul import Matmul
from .workload import Layer, Workload


class Outcome(NamedTuple):
    cycles: int | None = None
    time_us: float | None = None
    cube_utilization: float | None = None
    schedule: Schedule | None = None
    error: str | None = None
    is_extended: bool = False


UNFINISHED = Outcome(error="interrupted")


class Variant(NamedTuple):
    """One of the things that a sweep compares."""

    target: str
    dtype: str | None
    """None for each layer's own."""
    policy: str | None
    """None for the best of all policies, which is what a measurement is set against."""


@dataclass(frozen=True)
class Row:
    """One layer under one variant. Every time is simulated, but for the layer's `measured_us`."""

    layer: Layer
    variant: Variant
    problem: Matmul
    """The layer's, in the variant's type."""
    policy: str
    predicted_us: float | None
    """For a measured layer: the model's time for the kernel that was measured, whatever the variant."""
    cycles: int | None
    time_us: float | None
    cube_utilization: float | None
    schedule: Schedule | None
    error: str | None
    is_extended: bool = False
    """Whether the time comes from a stretch of the kernel's steady state."""

    @property
    def total_us(self) -> float | None:
        return None if self.time_us is None else self.layer.count * self.time_us

    @property
    def gain_us(self) -> float | None:
        """What all the calls would save. Two simulations are compared, so the model's error is no gain."""
        if self.time_us is None or self.layer.measured_us is None or not self.predicted_us:
            return None
        return self.layer.count * self.layer.measured_us * (1 - self.time_us / self.predicted_us)

    @property
    def unexplained_us(self) -> float | None:
        """How much longer all the calls took than the model predicts. It is negative if they were faster."""
        if self.predicted_us is None or self.layer.measured_us is None:
            return None
        return self.layer.count * (self.layer.measured_us - self.predicted_us)

    def as_dict(self) -> dict[str, Any]:
        layer = self.layer
        return {
            "name": layer.name,
            "line": layer.line,
            "tokens": layer.tokens,
            "count": layer.count,
            **asdict(self.problem),
            "target": self.variant.target,
            "policy": self.policy,
            "cycles": self.cycles,
            "time_us": self.time_us,
            "cube_utilization": self.cube_utilization,
            "total_us": self.total_us,
            "measured_us": layer.measured_us,
            "predicted_us": self.predicted_us,
            "gain_us": self.gain_us,
            "unexplained_us": self.unexplained_us,
            "note": layer.note or None,
            "error": self.error,
            "schedule": self.schedule and asdict(self.schedule),
            "role": layer.role,
            "extended": self.is_extended,
        }


class Group(NamedTuple):
    """The rows whose times add up: one variant of one forward pass."""

    tokens: int | None
    variant: Variant
    rows: list[Row]

    def total(self, figure: Callable[[Row], float | None] = lambda row: row.total_us) -> float:
        return sum(figure(row) or 0.0 for row in self.rows)

    @property
    def missing(self) -> int:
        return sum(row.time_us is None for row in self.rows)

    def as_dict(self) -> dict[str, Any]:
        totals: dict[str, float | None] = {"total_us": self.total(), "missing": self.missing}
        for name in ("gain_us", "unexplained_us"):
            known = [value for row in self.rows if (value := getattr(row, name)) is not None]
            totals[name] = sum(known) if known else None
        return {"tokens": self.tokens, **self.variant._asdict(), **totals}


@dataclass(frozen=True, repr=False)
class Ranking:
    """All that a sweep's tables are made from."""

    workload: Workload
    cache: str
    rows: tuple[Row, ...]
    """Ranked within each forward pass: by time to gain if there are measurements, and else by total time."""
    simulated: int
    """The number of distinct simulations that finished."""

    @property
    def groups(self) -> list[Group]:
        groups: dict[tuple[int | None, Variant], list[Row]] = {}
        for row in self.rows:
            groups.setdefault((row.layer.tokens, row.variant), []).append(row)
        return [Group(*key, rows) for key, rows in groups.items()]

    @property
    def unfinished(self) -> int:
        return sum(row.error == UNFINISHED.error for row in self.rows)

    @property
    def errors(self) -> list[str]:
        """A message for each row that could not be read or simulated."""
        found = list(self.workload.bad_rows)
        for row in self.rows:
            if row.error not in (None, UNFINISHED.error):
                what = f"{row.layer.name} {row.problem.problem}".strip()
                found.append((row.layer.line or 0, f"{what} on {row.variant.target}: {row.error}"))
        return [f"line {line}: {text}" if line else text for line, text in sorted(set(found))]
