"""A sweep as tables of words and figures, which the terminal and the page both show."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..problems.matmul import Matmul
from ..reports.words import counted, percent
from .rows import UNFINISHED, Group, Ranking, Row, Variant
from .workload import Workload


class Cell(NamedTuple):
    text: str = ""
    value: float | None = None
    """Of a figure, to sort by."""
    is_best: bool = False
    bar: float | None = None
    """A share to draw."""


Line = dict[str, Cell]
"""By heading."""


class Section(NamedTuple):
    title: str
    verdict: str
    lines: list[Line]
    totals: list[Line]

    @property
    def headings(self) -> dict[str, bool]:
        """Of the columns that say something, and whether each holds figures."""
        used = [name for name in self.lines[0] if any(line[name].text for line in self.lines)]
        return {name: name.endswith("µs") or any(line[name].value is not None for line in self.lines) for name in used}


def sections(sweep: Ranking) -> Iterator[Section]:
    if sweep.workload.is_measured:
        yield from map(_against_measurements, sweep.groups)
        return
    for _, groups in groupby(sweep.groups, lambda group: group.tokens):
        first, *others = groups
        yield _side_by_side([first, *others]) if others else _alone(first)


def remarks(sweep: Ranking) -> list[str]:
    """What the reader needs to know of the tables. Notes on single layers are numbered as in the tables."""
    workload = sweep.workload
    found = [f"Interrupted: {sweep.unfinished:,} of {len(sweep.rows):,} rows are unfinished."] * bool(sweep.unfinished)
    found += workload.notes
    if workload.is_measured:
        found += [
            "Times are per call: measured is the file's mean, predicted is the vendor policy's.",
            "To gain is calls × measured × (1 − best found / predicted): what the simulated speed-up would save.",
            "Unexplained is calls × (measured − predicted): the model's error, or whatever else slowed the kernel.",
        ]
    ranks: dict[str, list[str]] = {}
    for rank, row in enumerate(sweep.groups[0].rows, 1):
        if row.layer.note:
            ranks.setdefault(row.layer.note, []).append(f"#{rank}")
    found += [f"{', '.join(marks)}: {note}." for note, marks in ranks.items()]
    if workload.skipped:
        found.append(_skipped(workload))
    return found


def _skipped(workload: Workload) -> str:
    times = workload.skipped_us
    reasons = sorted(workload.skipped.most_common(), key=lambda item: -times.get(item[0], 0))
    parts = [
        f"{reason} ({count:,}, {_duration(times[reason])})" if reason in times else f"{reason} ({count:,})"
        for reason, count in reasons
    ]
    measured = f", measured at {_duration(sum(times.values()))}" if times else ""
    return f"Skipped {counted(workload.skipped.total(), 'row')}{measured}: {'; '.join(parts)}."


def setting(sweep: Ranking) -> str:
    extended = sum(row.is_extended for row in sweep.rows)
    in_part = f"; {counted(extended, 'time')} extended from part of a long kernel" if extended else ""
    return f"{counted(sweep.simulated, 'distinct simulation')}, {sweep.cache} L2{in_part}"


def _alone(group: Group) -> Section:
    total = group.total()
    lines = [
        _what(rank, row)
        | {
            "Time µs": _time(row),
            "Total µs": _figure(row.total_us),
            "Share": _share(row.total_us, total),
            "Cube": _percent(row.cube_utilization),
            "Schedule": Cell(_schedule(row)),
        }
        for rank, row in enumerate(group.rows, 1)
    ]
    verdict = f"{_duration(total)} in all (simulated){_without(group.missing)}" if total else "no layer has a time"
    return Section(_title(group.tokens, group.variant), verdict, lines, [])


def _side_by_side(groups: Sequence[Group]) -> Section:
    varied = [len(set(values)) > 1 for values in zip(*(group.variant for group in groups), strict=True)]
    labels = [
        " ".join(str(part) for part, differs in zip(group.variant, varied, strict=True) if differs) for group in groups
    ]
    headings = [f"{label} µs" for label in labels]
    table = list(zip(*(group.rows for group in groups), strict=True))
    lines = [
        _what(rank, rows[0], with_types=not varied[1]) | _with_best(headings, [_time(row) for row in rows])
        for rank, rows in enumerate(table, 1)
    ]
    common = [part for part, differs in zip(groups[0].variant, varied, strict=True) if not differs]
    title = _title(groups[0].tokens, common)

    # A variant must not look fast for the layers that it failed to run. One that ran none has no total at all.
    able = {label: group.rows for label, group in zip(labels, groups, strict=True) if group.total()}
    whole = [rows for rows in zip(*able.values(), strict=True) if all(row.total_us is not None for row in rows)]
    totals = {label: sum(rows[column].total_us or 0 for rows in whole) for column, label in enumerate(able)}
    if not (totals and all(totals.values())):
        return Section(title, "no layer has a time under every variant", lines, [])
    first, fastest = next(iter(totals.values())), min(totals, key=totals.__getitem__)
    speedups = {f"{label} µs": Cell(f"{first / total:.2f}×") for label, total in totals.items()}
    footer = [
        {"M×N×K": Cell("All calls"), **_with_best(headings, [_figure(totals.get(label)) for label in labels])},
        {"M×N×K": Cell("Speed-up"), **speedups},
    ]
    verdict = f"{fastest} is fastest, at {_duration(totals[fastest])} in all (simulated)"
    return Section(title, verdict + _without(len(table) - len(whole)), lines, footer)


def _against_measurements(group: Group) -> Section:
    gain = group.total(lambda row: row.gain_us)
    measured = group.total(lambda row: row.layer.count * (row.layer.measured_us or 0) * (row.time_us is not None))
    lines = [
        _what(rank, row)
        | {
            "Measured µs": _figure(row.layer.measured_us),
            "Predicted µs": _figure(row.predicted_us),
            "Best found µs": _time(row),
            "To gain µs": _figure(row.gain_us)._replace(bar=_share(row.gain_us, gain).bar),
            "Unexplained µs": _figure(row.unexplained_us),
            "Schedule": Cell(_schedule(row)),
        }
        for rank, row in enumerate(group.rows, 1)
    ]
    title = _title(group.tokens, group.variant)
    if not measured:
        return Section(title, "no measured layer has a time", lines, [])
    verdict = f"{_duration(gain)} to gain (simulated), of {_duration(measured)} measured: {percent(gain / measured)}"
    unexplained = group.total(lambda row: None if row.time_us is None else row.unexplained_us)
    verdict += (
        f". The chip took {_duration(abs(unexplained))} {'less' if unexplained < 0 else 'more'} than the model explains"
    )
    return Section(title, verdict + _without(group.missing), lines, [])


def _what(rank: int, row: Row, *, with_types: bool = True) -> Line:
    problem = row.problem
    batch = f"{problem.batch} of " * (problem.batch is not None)
    return {
        "#": Cell(str(rank), rank),
        "Layer": Cell(row.layer.name),
        "M×N×K": Cell(f"{batch}{problem.m}×{problem.n}×{problem.k}"),
        "Types": Cell(_types(problem) * with_types),
        "A/B": Cell(f"{problem.layout_a}/{problem.layout_b}" + "*" * bool(row.layer.note)),
        "Calls": Cell(f"{row.layer.count:,}", row.layer.count),
    }


def _types(problem: Matmul) -> str:
    a, b, c = (each.dtype.name for each in (problem.problem.a, problem.problem.b, problem.problem.c))
    return (
        a
        + f"·{b}" * (b != a)
        + f"→{c}" * (c != a)
        + f" {problem.mode}" * (problem.mode != "plain")
        + " +bias" * problem.bias
    )


def _schedule(row: Row) -> str:
    if row.schedule is None:
        return ""
    tile = "×".join(str(size) for size in row.schedule.l1 if size)
    return f"{row.schedule.template} {tile}" + f" /{row.schedule.split_k}" * (row.schedule.split_k > 1)


def _title(tokens: int | None, variant: Variant | Sequence[str | None]) -> str:
    return ", ".join(filter(None, [counted(tokens, "token") if tokens else None, *variant])) or "All layers"


def _with_best(headings: Sequence[str], cells: Sequence[Cell]) -> Line:
    values = {cell.value for cell in cells if cell.value is not None}
    marked = (cell._replace(is_best=len(values) > 1 and cell.value == min(values)) for cell in cells)
    return dict(zip(headings, marked, strict=True))


def _time(row: Row) -> Cell:
    return Cell("unfinished" if row.error == UNFINISHED.error else "failed") if row.error else _figure(row.time_us)


def _figure(value: float | None) -> Cell:
    return Cell() if value is None else Cell(f"{value:,.1f}", value)


def _percent(share: float | None) -> Cell:
    return Cell() if share is None else Cell(f"{share:.0%}", share)


def _share(part: float | None, whole: float) -> Cell:
    return Cell() if part is None or not whole else Cell(percent(part / whole), part, bar=max(part / whole, 0))


def _duration(microseconds: float) -> str:
    return f"{microseconds / 1000:,.2f} ms" if abs(microseconds) >= 1000 else f"{microseconds:.1f} µs"


def _without(missing: int) -> str:
    return f", without {counted(missing, 'layer')}" * bool(missing)
