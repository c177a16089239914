"""Reads the suite's times from what Huawei's msprof wrote: `op_summary_*.csv`, with a row for each launch."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from ...dialects.errors import InputError, TargetError
from ...dialects.machine import chip_named
from ..sweeps.reading.cells import duration, profiler_mark_of, whole_number
from ..sweeps.reading.table import Form, Table
from ..sweeps.workload import Workload
from .suite import RESULTS_FOLDER, SCRIPT, Suite

_COLUMNS = Form(
    "a profile",
    {
        "op name": ("name",),
        "task duration us": ("duration us",),
        "block dim": ("block num",),
        "aicore time us": (),
        "aic total cycles": (),
    },
    required=[{"op name", "task duration us"}],
    labels=["op name"],
)
_MAX_FILE_BYTES = 2**26
_BAD_ROWS_SHOWN = 3
_CLOCK_STEP_MHZ = 10
_LEAST_CLOCKED_US = 5


@dataclass
class Results:
    times: dict[str, list[float]] = field(default_factory=dict[str, list[float]])
    """Of each launch of each probe, in microseconds."""
    clocks: list[float] = field(default_factory=list[float])
    """Cycles over time, for each launch that shows both."""
    warnings: list[str] = field(default_factory=list[str])

    @property
    def clock_mhz(self) -> float | None:
        return round(median(self.clocks) / _CLOCK_STEP_MHZ) * _CLOCK_STEP_MHZ if self.clocks else None


def read_results(directory: Path, suite: Suite) -> Results:
    """From every run in the suite's folder. What is missing or unreadable is left out, with a warning."""
    folder, results = directory / RESULTS_FOLDER, Results()
    if not (files := sorted(folder.rglob("op_summary*.csv"))):
        raise InputError(f"{folder} has no op_summary*.csv; {_why_no_summary(folder)}")
    for log in folder.rglob("run.log"):
        _require_same_soc(log, suite)
    for path in files:
        try:
            _read_summary(path, suite, results)
        except InputError as error:
            results.warnings.append(f"{path} is left out: {error}")
    if not results.times:
        raise InputError("\n  ".join([f"{folder} has no time of this suite's kernels", *results.warnings]))
    if missing := [name for name in suite.launches if name not in results.times]:
        results.warnings.append(f"{len(missing)} of {len(suite.launches)} kernels have no time: {', '.join(missing)}")
    return results


def _why_no_summary(folder: Path) -> str:
    if any(folder.rglob("OpBasicInfo*.csv")):
        return f"these results are msopprof's, which replays each kernel and so changes what L2 holds; use {SCRIPT}"
    if unparsed := min(folder.rglob("PROF_*"), default=None):
        return f"msprof did not finish, so see its run.log, and try `msprof --export=on --output={unparsed}`"
    return f"run {SCRIPT} on the card, and copy the folder back"


def _require_same_soc(log: Path, suite: Suite) -> None:
    """The kernels' numbers of cores, and the size of L2 that they empty, are those of the suite's SoC."""
    for name in re.findall(r"(?m)^Card: +(\S+)", log.read_text(encoding="utf-8", errors="replace")):
        with suppress(TargetError):  # cubeline may not know the card, and a target file then stands for it.
            if (soc := chip_named(name).soc) != suite.chip.soc:
                advice = f"write the suite again with --target {soc}"
                raise InputError(f"{log}: the card is a {soc}, and the suite is for a {suite.chip.soc}; {advice}")


def _read_summary(path: Path, suite: Suite, results: Results) -> None:
    unread = Workload(path.name)
    try:
        table = _table_in(path)
        rows = list(table.rows(unread))
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text") from None
    # The compiler may mangle a name, or add a suffix such as `_mix_aic`.
    probes = "|".join(sorted(suite.launches, key=len, reverse=True))
    pattern, columns = re.compile(f"{suite.prefix}_({probes})"), table.columns
    ours = [(line, found[1], cells) for line, cells in rows if (found := pattern.search(cells[columns["op name"]]))]
    if not ours:
        is_stale = any("cubeline_" in cells[columns["op name"]] for _, cells in rows)
        raise InputError("its kernels are another suite's" if is_stale else f"no kernel's name has {suite.prefix}")

    position = columns["task duration us"]
    mark = profiler_mark_of({cells[position] for *_, cells in ours}, table.delimiter)
    for line, probe, cells in ours:
        try:
            if any(table.headings[position + 1 :]) and not any(cells[position + 1 :]):
                raise InputError("the row is cut short")
            time = duration("the duration", cells[position], mark)
            results.times.setdefault(probe, []).append(time)
            if clock := _clock_mhz({name: cells[place] for name, place in columns.items()}, mark):
                results.clocks.append(clock)
        except InputError as error:
            unread.bad_rows.append((line, str(error)))
    results.warnings += [f"{path}:{line} is left out: {why}" for line, why in sorted(unread.bad_rows)[:_BAD_ROWS_SHOWN]]
    if (more := len(unread.bad_rows) - _BAD_ROWS_SHOWN) > 0:
        results.warnings.append(f"{path}: {more} more rows are left out")


def _table_in(path: Path) -> Table:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"it is larger than {_MAX_FILE_BYTES >> 20} MiB")
    lacking = "no header names the columns Op Name and Task Duration(us)"
    return Table.find(path.read_bytes(), _COLUMNS, no_header=lacking)


def _clock_mhz(cells: dict[str, str], mark: str | None) -> float | None:
    """None for a vector kernel or a short one, or if the profiler did not count cycles."""
    try:
        cycles, blocks = (whole_number(name, cells.get(name, ""), mark) for name in ("aic total cycles", "block dim"))
        time = duration("the time", cells.get("aicore time us", ""), mark)
    except InputError:
        return None
    return cycles / blocks / time if cycles > 0 and blocks > 0 and time >= _LEAST_CLOCKED_US else None
