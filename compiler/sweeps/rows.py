"""What a sweep found: a row for each layer and variant, ranked, and grouped into totals."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.schedule import Schedule
from ..problems.matmul import Matmul
from ..reports.words import spelled
from .workload import Deployment, Kernel, Layer, Workload

Pinned = tuple[tuple[str, object], ...]
"""Fields of a schedule, with their values."""


class Outcome(NamedTuple):
    cycles: int | None = None
    time_us: float | None = None
    cube_utilization: float | None = None
    schedule: Schedule | None = None
    error: str | None = None
    is_extended: bool = False
    bound_cycles: float | None = None
    bound_by: str | None = None
    bottleneck: str | None = None


UNFINISHED = Outcome(error="interrupted")


class Variant(NamedTuple):
    """One of the things that a sweep compares."""

    target: str
    dtype: str | None
    """None for each layer's own."""
    policy: str | None
    """None for the best of all policies, which is what a measurement is set against."""
    tp: int | None = None
    ep: int | None = None
    layout_b: str | None = None
    pins: Pinned = ()

    @property
    def words(self) -> list[str]:
        """For each field, or empty for one that is the source's own."""
        sizes = (f"{name} {size}" if size else "" for name, size in (("tp", self.tp), ("ep", self.ep)))
        layout = f"B {self.layout_b}" if self.layout_b else ""
        pins = " ".join(f"{name}={spelled(value)}" for name, value in self.pins)
        return [self.target, self.dtype or "", self.policy or "", *sizes, layout, pins]

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"pins": dict(self.pins)}


@dataclass(frozen=True)
class Row:
    """One layer under one variant. Every time is simulated, but for the layer's `measured_us`."""

    layer: Layer
    variant: Variant
    problem: Kernel
    """The layer's, in the variant's type."""
    policy: str
    predicted_us: float | None
    """For a measured layer: the model's time for the kernel that was measured, whatever the variant."""
    cycles: int | None
    time_us: float | None
    cube_utilization: float | None
    schedule: Schedule | None
    error: str | None
    is_extended: bool
    """Whether the time comes from a stretch of the kernel's steady state."""
    bound_cycles: float | None
    """The physical bound, as in a report."""
    bound_by: str | None
    """`cube` or `HBM`: which of the two sets that bound."""
    bottleneck: str | None
    """The part of the chip with the largest share of the critical path."""
    rank: int = 0
    """Within its forward pass. The rows of one layer share it."""
    first_us: float | None = None
    """The layer's total under the first variant that has one."""

    @property
    def over_bound(self) -> float | None:
        return self.cycles / self.bound_cycles if self.cycles and self.bound_cycles else None

    @property
    def speedup(self) -> float | None:
        return self.first_us / self.total_us if self.first_us and self.total_us else None

    @property
    def total_us(self) -> float | None:
        return None if self.time_us is None else self.layer.count * self.time_us

    @property
    def has_vendor_kernel(self) -> bool:
        """The vendor policy has no rules for the others, and stands in with an unsearched kernel of ours."""
        return isinstance(self.layer.problem, Matmul) and not isinstance(self.layer.problem.problem, LayerProblem)

    @property
    def gain_us(self) -> float | None:
        """What all the calls would save. Two simulations are compared, so the model's error is no gain."""
        if (
            self.time_us is None
            or self.layer.measured_us is None
            or not self.predicted_us
            or not self.has_vendor_kernel
        ):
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
            "kind": type(self.problem).__name__.lower(),
            "group_sizes": layer.group_sizes,
            "rank": self.rank,
            "variant": self.variant.as_dict(),
            "bound_cycles": self.bound_cycles,
            "over_bound": self.over_bound,
            "bound_by": self.bound_by,
            "bottleneck": self.bottleneck,
            "speedup": self.speedup,
        }


class Group(NamedTuple):
    """The rows whose times add up: one variant of one forward pass."""

    tokens: int | None
    variant: Variant
    rows: list[Row]
    deployment: Deployment | None = None

    @property
    def kv_bytes(self) -> int | None:
        return self.deployment.kv_bytes.get(self.tokens or 0) if self.deployment else None

    @property
    def spare_bytes(self) -> int | None:
        """What a model's weights and KV cache leave of the chip's HBM. It is negative if they do not fit."""
        held = self.deployment
        return held.capacity - held.weight_bytes - (self.kv_bytes or 0) if held else None

    @property
    def fits(self) -> bool | None:
        return None if self.spare_bytes is None else self.spare_bytes >= 0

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
        held = self.deployment
        memory = {
            "weights": held and held.weights,
            "weight_bytes": held and held.weight_bytes,
            "kv_bytes": self.kv_bytes,
            "capacity_bytes": held and held.capacity,
            "fits": self.fits,
        }
        return {"tokens": self.tokens, **self.variant.as_dict(), **totals, **memory}


@dataclass(frozen=True, repr=False)
class Ranking:
    """All that a sweep's tables are made from."""

    workload: Workload
    cache: str
    rows: tuple[Row, ...]
    """Ranked within each forward pass: by time to gain if there are measurements, and else by total time."""
    simulated: int
    """The number of distinct simulations that finished."""
    variants: tuple[Variant, ...]
    deployments: Mapping[Variant, Deployment]
    """Of a `config.json`."""

    @property
    def notes(self) -> list[str]:
        of_deployments = (note for deployment in self.deployments.values() for note in deployment.notes)
        return list(dict.fromkeys([*self.workload.notes, *of_deployments]))

    @property
    def groups(self) -> list[Group]:
        groups: dict[tuple[int | None, Variant], list[Row]] = {
            (tokens, variant): []
            for tokens in dict.fromkeys(row.layer.tokens for row in self.rows)
            for variant in self.variants
        }
        for row in self.rows:
            groups[row.layer.tokens, row.variant].append(row)
        return [
            Group(tokens, variant, rows, self.deployments.get(variant)) for (tokens, variant), rows in groups.items()
        ]

    @property
    def unfinished(self) -> int:
        return sum(row.error == UNFINISHED.error for row in self.rows)

    @property
    def errors(self) -> list[str]:
        """A message for each row that could not be read or simulated."""
        found = list(self.workload.bad_rows)
        for row in self.rows:
            if (deployment := self.deployments.get(row.variant)) and deployment.error:
                found.append((0, f"{row.variant.dtype} on {row.variant.target}: {deployment.error}"))
            elif row.error not in (None, UNFINISHED.error):
                what = f"{row.layer.name} {row.problem.problem}".strip()
                found.append((row.layer.line or 0, f"{what} on {row.variant.target}: {row.error}"))
        return [f"line {line}: {text}" if line else text for line, text in sorted(set(found))]
