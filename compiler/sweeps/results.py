"""What a sweep found, as Python values, JSON and CSV."""

import io
import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ...dialects.errors import InputError
from ...dialects.spec.schedule import Schedule
from ..problems.matmul import Matmul
from ..reports.files import write_text
from .workload import Layer, Workload

FORMAT_VERSION = 1
_SCHEDULE_COLUMNS = ("template", "l1", "l0", "split_k", "cores")
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@])")
"""Where a formula could start. In many locales a spreadsheet starts a new cell at a semicolon."""


class Outcome(NamedTuple):
    cycles: int | None = None
    time_us: float | None = None
    cube_utilization: float | None = None
    schedule: Schedule | None = None
    error: str | None = None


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
    """For a measured layer: the model's time for a kernel like the vendor's."""
    cycles: int | None
    time_us: float | None
    cube_utilization: float | None
    schedule: Schedule | None
    error: str | None

    @property
    def total_us(self) -> float | None:
        return None if self.time_us is None else self.layer.count * self.time_us

    @property
    def gain_us(self) -> float | None:
        """What all the calls would save, if they took `time_us` and not their measured time."""
        if self.time_us is None or self.layer.measured_us is None:
            return None
        return self.layer.count * max(0.0, self.layer.measured_us - self.time_us)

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
            "note": layer.note or None,
            "error": self.error,
            "schedule": self.schedule and asdict(self.schedule),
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
        gains = [row.gain_us for row in self.rows if row.gain_us is not None]
        totals = {"total_us": self.total(), "gain_us": sum(gains) if gains else None, "missing": self.missing}
        return {"tokens": self.tokens, **self.variant._asdict(), **totals}


@dataclass(frozen=True, repr=False)
class Sweep:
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

    def as_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "simulated": True,
            "source": self.workload.name,
            "cache": self.cache,
            "interrupted": self.unfinished > 0,
            "notes": self.workload.notes,
            "skipped": dict(self.workload.skipped.most_common()),
            "bad_rows": [{"line": line, "error": error} for line, error in self.workload.bad_rows],
            "totals": [group.as_dict() for group in self.groups],
            "rows": [row.as_dict() for row in self.rows],
        }

    def to_json(self) -> str:
        return json.dumps(self.as_dict(), indent=2, allow_nan=False) + "\n"

    def to_csv(self) -> str:
        """The rows, then the lines that could not be read. Text that a spreadsheet would run gets a leading `'`."""
        import csv

        records = [row.as_dict() for row in self.rows]
        for record in records:
            schedule: dict[str, object] = record.pop("schedule") or {}
            record.update({name: schedule.get(name) for name in _SCHEDULE_COLUMNS})
        records += [{"line": line, "error": error} for line, error in self.workload.bad_rows]
        text = io.StringIO()
        writer = csv.DictWriter(text, list(records[0]))
        writer.writeheader()
        writer.writerows({name: _csv_cell(value) for name, value in record.items()} for record in records)
        return text.getvalue()

    def to_html(self) -> str:
        """One page that needs no other file."""
        from .page import page

        return page(self)

    def write(self, path: str | PathLike[str]) -> None:
        """In the format that the suffix names: .csv, .json or .html."""
        write_text(path, writer_for(path)(self))

    def __repr__(self) -> str:
        from .terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from .page import fragment

        return fragment(self)


def writer_for(path: str | PathLike[str]) -> Callable[[Sweep], str]:
    writers = {".csv": Sweep.to_csv, ".json": Sweep.to_json, ".html": Sweep.to_html}
    if (suffix := Path(path).suffix.lower()) not in writers:
        raise InputError(f"cannot tell the format of {path}: its suffix is not one of {', '.join(writers)}")
    return writers[suffix]


def _csv_cell(value: Any) -> object:
    match value:
        case str():
            return _FORMULA.sub(r"\1'", value)
        case float():
            return round(value, 4)
        case (int(m), int(n), int(k)):
            return f"{m}x{n}x{k}"
        case _:
            return value
