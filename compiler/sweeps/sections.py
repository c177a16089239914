"""A sweep as tables of words and figures, which the terminal and the page both show."""

from collections.abc import Iterator, Sequence
from itertools import compress, groupby
from typing import NamedTuple

from ..problems.attention import Attention
from ..problems.matmul import Matmul
from ..reports.words import counted, percent
from .quantise import Quantise
from .rows import UNFINISHED, Group, Ranking, Row
from .workload import Kernel, Workload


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
    is_ranked: bool = True
    """Whether the lines are ranked layers, of which a terminal may show only the first."""

    @property
    def headings(self) -> dict[str, bool]:
        """Of the columns that say something, and whether each holds figures."""
        every = dict.fromkeys(name for line in self.lines for name in line)
        used = [name for name in every if any(line.get(name, Cell()).text for line in self.lines)]
        return {
            name: name.endswith("µs") or any(line.get(name, Cell()).value is not None for line in self.lines)
            for name in used
        }


def sections(sweep: Ranking) -> Iterator[Section]:
    if sweep.workload.is_measured:
        yield from map(_against_measurements, sweep.groups)
        return
    for _, groups in groupby(sweep.groups, lambda group: group.tokens):
        yield from _simulated(list(groups))


def remarks(sweep: Ranking) -> list[str]:
    """What the reader needs to know of the tables. Notes on single layers are numbered as in the tables."""
    workload = sweep.workload
    found = [f"Interrupted: {sweep.unfinished:,} of {len(sweep.rows):,} rows are unfinished."] * bool(sweep.unfinished)
    found += sweep.notes
    if workload.is_measured:
        found += [
            "Times are per call: measured is the file's mean, predicted is the vendor policy's.",
            "To gain is calls × measured × (1 − best found / predicted): what the simulated speed-up would save.",
            "Unexplained is calls × (measured − predicted): the model's error, or whatever else slowed the kernel.",
        ]
        if unlike := [f"#{row.rank}" for row in sweep.groups[0].rows if not row.has_vendor_kernel]:
            found.append(
                f"{', '.join(unlike)}: the vendor policy has no rules for this kind of kernel, so predicted is an "
                "unsearched kernel of ours, and what a schedule would gain over the measured one is not known."
            )
    ranks: dict[str, list[str]] = {}
    for row in sweep.groups[0].rows:
        if row.layer.note:
            ranks.setdefault(row.layer.note, []).append(f"#{row.rank}")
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


def _simulated(groups: Sequence[Group]) -> Iterator[Section]:
    """One forward pass: the totals of its variants, and then a line for each layer and variant."""
    words = [group.variant.words for group in groups]
    varied = [len(set(values)) > 1 for values in zip(*words, strict=True)]
    labels = [" ".join(filter(None, compress(each, varied))) or "default" for each in words]
    title = _title(groups[0].tokens, [word for word, differs in zip(words[0], varied, strict=True) if not differs])
    is_alone, totals = len(groups) == 1, [group.total() for group in groups]
    lines = [
        _what(row, "" if is_alone else label)
        | {
            "Time µs": _time(row),
            "Total µs": _figure(row.total_us),
            "Share": _share(row.total_us, total),
            "Speed-up": _ratio(None if is_alone else row.speedup),
            **_limits(row),
            "Schedule": Cell(_schedule(row) * is_alone),
        }
        for group, label, total in zip(groups, labels, totals, strict=True)
        for row in group.rows
    ]
    lines.sort(key=lambda line: line["#"].value or 0)
    if not is_alone:
        yield _compared(title, dict(zip(labels, groups, strict=True)))
        yield Section("Layers", "", lines)
    elif totals[0]:
        verdict = f"{_duration(totals[0])} in all (simulated){_without(groups[0].missing)}"
        yield Section(title, verdict + _memory_sentence(groups[0]), lines)
    else:
        yield Section(title, "no layer has a time", lines)


def _compared(title: str, groups: dict[str, Group]) -> Section:
    # A variant must not look fast for the layers that it failed to run. One that ran none has no total at all.
    able = {label: group for label, group in groups.items() if group.total()}
    failed = {row.rank for group in able.values() for row in group.rows if row.total_us is None}
    totals = {label: x.total(lambda row: None if row.rank in failed else row.total_us) for label, x in able.items()}
    if not all(totals.values()):
        totals = {}
    first, least = next(iter(totals.values()), 0), min(totals.values(), default=0)
    lines = [
        {
            "Variant": Cell(label),
            "Total µs": _figure(totals[label])._replace(is_best=totals[label] == least)
            if label in totals
            else Cell("failed"),
            "Speed-up": _ratio(first / totals[label] if label in totals else None),
            **_memory(group),
        }
        for label, group in groups.items()
    ]
    if not totals:
        return Section(title, "no layer has a time under every variant", lines, is_ranked=False)

    ranked = sorted(totals, key=totals.__getitem__)
    verdict = f"{ranked[0]} is fastest, at {_duration(least)} in all (simulated){_without(len(failed))}"
    if groups[ranked[0]].fits:
        verdict += ", and its weights fit" if groups[ranked[0]].kv_bytes is None else ", and it fits"
    elif groups[ranked[0]].fits is not None:
        fitting = next((label for label in ranked if groups[label].fits), None)
        verdict += f", but it does not fit. The fastest that fits is {fitting}" if fitting else ", but none fits"
    return Section(title, verdict, lines, is_ranked=False)


def _memory(group: Group) -> Line:
    if not (held := group.deployment) or held.error or group.spare_bytes is None:
        return {}
    spare = f"yes, {_size(group.spare_bytes)} to spare" if group.fits else f"no, {_size(-group.spare_bytes)} too much"
    return {
        "Weights": Cell(_size(held.weight_bytes), held.weight_bytes),
        "KV cache": Cell() if group.kv_bytes is None else Cell(_size(group.kv_bytes), group.kv_bytes),
        "HBM": Cell(_size(held.capacity), held.capacity),
        "Fits": Cell(spare),
    }


def _memory_sentence(group: Group) -> str:
    if not (held := group.deployment):
        return ""
    cache = "" if group.kv_bytes is None else f" and {_size(group.kv_bytes)} of KV cache"
    verb = "fit" if group.fits else "do not fit"
    return f". {_size(held.weight_bytes)} of weights{cache} {verb} in the chip's {_size(held.capacity)}"


def _limits(row: Row) -> Line:
    return {
        "Over bound": _ratio(row.over_bound),
        "Bound": Cell(row.bound_by or ""),
        "Bottleneck": Cell((row.bottleneck or "").removeprefix("the ")),
    }


def _against_measurements(group: Group) -> Section:
    gain = group.total(lambda row: row.gain_us)
    measured = group.total(lambda row: _measured_us(row) * (row.time_us is not None))
    unknown = group.total(lambda row: _measured_us(row) * (row.time_us is not None and not row.has_vendor_kernel))
    lines = [
        _what(row)
        | {
            "Measured µs": _figure(row.layer.measured_us),
            "Predicted µs": _figure(row.predicted_us),
            "Best found µs": _time(row),
            "To gain µs": _figure(row.gain_us)._replace(bar=_share(row.gain_us, gain).bar),
            "Unexplained µs": _figure(row.unexplained_us),
            **_limits(row),
            "Schedule": Cell(_schedule(row)),
        }
        for row in group.rows
    ]
    title = _title(group.tokens, group.variant.words)
    if not measured:
        return Section(title, "no measured layer has a time", lines)
    verdicts: list[str] = []
    if known := measured - unknown:
        verdicts += [f"{_duration(gain)} to gain (simulated), of {_duration(known)} measured: {percent(gain / known)}"]
    if unknown:
        verdicts += [f"{_duration(unknown)} measured in kernels whose gain is not known"]
    unexplained = group.total(lambda row: None if row.time_us is None else row.unexplained_us)
    verdicts += [
        f"The chip took {_duration(abs(unexplained))} {'less' if unexplained < 0 else 'more'} than the model explains"
    ]
    return Section(title, ". ".join(verdicts) + _without(group.missing), lines)


def _measured_us(row: Row) -> float:
    return row.layer.count * (row.layer.measured_us or 0)


def _what(row: Row, variant: str = "") -> Line:
    problem = row.problem
    layouts = f"{problem.layout_a}/{problem.layout_b}" if isinstance(problem, Matmul) else ""
    return {
        "#": Cell(str(row.rank), row.rank),
        "Layer": Cell(row.layer.name),
        "Variant": Cell(variant),
        "Shape": Cell(_shape(problem)),
        "Types": Cell(_types(problem)),
        "A/B": Cell(layouts + "*" * bool(row.layer.note)),
        "Calls": Cell(f"{row.layer.count:,}", row.layer.count),
    }


def _shape(problem: Kernel) -> str:
    match problem:
        case Matmul():
            batch = f"{problem.batch} of " * (problem.batch is not None)
            return f"{batch}{problem.m}×{problem.n}×{problem.k}" + f" in {problem.groups}" * bool(problem.groups)
        case Attention():
            return f"{problem.batch}×{problem.heads} of {problem.q_len}×{problem.kv_len}×{problem.head_dim}"
        case Quantise():
            return f"{problem.rows}×{problem.channels}"


def _types(problem: Kernel) -> str:
    if isinstance(problem, Attention):
        return problem.dtype + " latent" * problem.latent
    if isinstance(problem, Quantise):
        return f"{problem.dtype}→{problem.out_dtype}"
    a, b, c = (each.dtype.name for each in (problem.problem.a, problem.problem.b, problem.problem.c))
    return (
        a
        + f"·{b}" * (b != a)
        + f"→{c}" * (c != a)
        + f" {problem.mode}" * (problem.mode not in ("plain", "weight_only"))
        + " +bias" * problem.bias
    )


def _schedule(row: Row) -> str:
    if row.schedule is None:
        return ""
    tile = "×".join(str(size) for size in row.schedule.l1 if size)
    return f"{row.schedule.template} {tile}" + f" /{row.schedule.split_k}" * (row.schedule.split_k > 1)


def _title(tokens: int | None, variant: Sequence[str]) -> str:
    return ", ".join(filter(None, [counted(tokens, "token") if tokens else None, *variant])) or "All layers"


def _time(row: Row) -> Cell:
    return Cell("unfinished" if row.error == UNFINISHED.error else "failed") if row.error else _figure(row.time_us)


def _figure(value: float | None) -> Cell:
    return Cell() if value is None else Cell(f"{value:,.1f}", value)


def _ratio(value: float | None) -> Cell:
    return Cell() if value is None else Cell(f"{value:,.2f}×", value)


def _size(size: int) -> str:
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{size / 2**20:,.1f} MiB"


def _share(part: float | None, whole: float) -> Cell:
    return Cell() if part is None or not whole else Cell(percent(part / whole), part, bar=max(part / whole, 0))


def _duration(microseconds: float) -> str:
    return f"{microseconds / 1000:,.2f} ms" if abs(microseconds) >= 1000 else f"{microseconds:.1f} µs"


def _without(missing: int) -> str:
    return f", without {counted(missing, 'layer')}" * bool(missing)
