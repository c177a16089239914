"""The report in a terminal: the verdict, then the schedule, the pipes and the buffers."""

from collections.abc import Iterator, Mapping
from io import StringIO
from typing import IO

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from ...dialects.machine import Memory
from .cycles import Advice, KernelReport, ProgramCycles
from .words import (
    blocker,
    conclusion,
    counted,
    duration,
    figures,
    gain,
    kernels_numbered,
    numbered,
    percent,
    printable,
    schedule_rows,
    simulated,
    size,
    speedup,
    traffic,
    whole,
)

_BAR_WIDTH = 28
_PLAIN_WIDTH = 110
_ROW_NAMES = {"with launch": "time", "the physical bound": "over the bound"}


def show(shown: RenderableType, file: IO[str]) -> None:
    """In colour on a terminal, and plain anywhere else."""
    console = _console(file)
    with console.capture() as capture:
        console.print(shown)
    file.writelines(f"{line.rstrip()}\n" for line in capture.get().splitlines())


def as_text(report: ProgramCycles) -> str:
    text = StringIO()
    show(summary(report), text)
    return text.getvalue().rstrip()


def as_html(report: ProgramCycles) -> str:
    """The same in colour, for a notebook."""
    console = _console(StringIO(), record=True)
    console.print(summary(report))
    return console.export_html(inline_styles=True, code_format='<pre style="line-height: 1.3">{code}</pre>')


def _console(file: IO[str], record: bool = False) -> Console:
    """Markup is off, so that a name such as `[red]` stays a name."""
    width = None if file.isatty() else _PLAIN_WIDTH
    return Console(
        file=file, width=width, record=record, markup=False, emoji=False, highlight=False, force_jupyter=False
    )


def summary(report: ProgramCycles, *, per_core: bool = False) -> RenderableType:
    setting = f" on {printable(report.chip.name)}, {report.cache} L2 ({simulated(report.is_extended)})"
    setting += "".join(f"\nwith {printable(table)}" for table in report.tables)
    if len(report.kernels) == 1:
        return Group(*_kernel(report.kernels[0], "", setting, per_core))
    parts = [Text.assemble((counted(len(report.kernels), "kernel"), "bold"), setting), _verdict(report)]
    if report.kernels:
        parts += ["", _shares(report)]
    for kernel, numbers in numbered(report.kernels).items():
        parts += ["", *_kernel(kernel, f"{kernels_numbered(numbers)}: ", "", per_core)]
    return Group(*parts)


def comparison(reports: Mapping[str, ProgramCycles]) -> RenderableType:
    """Two reports, a column each."""
    (winner, fast), (loser, slow) = sorted(reports.items(), key=lambda item: item[1].time_us)
    verdict = f"{winner} and {loser} take the same time"
    if slow.time_us > fast.time_us > 0:
        verdict = f"{winner} is {speedup(slow.time_us / fast.time_us)} as {loser}"
    columns = [figures(report) | _schedules(report) for report in reports.values()]
    table = _table("", *(Text(printable(label), "bold") for label in reports))
    for name in columns[0] | columns[1]:
        table.add_row(_ROW_NAMES.get(name, name), *(printable(column.get(name, "")) for column in columns))
    basis = simulated(any(report.is_extended for report in reports.values()))
    return Group(Text(f"{printable(verdict)} ({basis})", "bold"), table)


def _schedules(report: ProgramCycles) -> dict[str, str]:
    has_several = len(report.kernels) > 1
    return {
        f"kernel {number} {name.lower()}" if has_several else name.lower(): text
        for number, kernel in enumerate(report.kernels, 1)
        for name, text in schedule_rows(kernel.schedule).items()
    }


def _kernel(kernel: KernelReport, prefix: str, suffix: str, per_core: bool) -> Iterator[RenderableType]:
    yield Text.assemble((prefix + printable(kernel.name), "bold"), suffix)
    yield _verdict(kernel)
    if kernel.advice:
        yield Padding(_advice(kernel.advice), (1, 0, 0, 0), expand=False)
    first = _schedule(kernel), _pipes(kernel, per_core), _stalls(kernel), _buffers(kernel)
    for table in (*first, _critical_path(kernel), _traffic(kernel), _kinds(kernel)):
        if table.row_count:
            yield Padding(table, (1, 0, 0, 0), expand=False)


def _verdict(report: ProgramCycles | KernelReport) -> Text:
    parts = [Text.assemble((figure, "bold"), f" {name}") for name, figure in figures(report).items()]
    parts[0].stylize("green")
    return Text.assemble(Text(", ").join(parts), "\n", report.bottleneck)


def _shares(report: ProgramCycles) -> Table:
    table = _table("Kernels", "", right=("time", "share", "cube"))
    for number, kernel in enumerate(report.kernels, 1):
        share = kernel.time_us / report.time_us if report.time_us else 0
        cells = duration(kernel.time_us), percent(share), percent(kernel.cube_utilization)
        table.add_row(f"{number} {printable(kernel.name)}", _bar(share, width=_BAR_WIDTH // 2), *cells)
    return table


def _advice(advice: Advice) -> RenderableType:
    if not advice.suggestions:
        return Text(conclusion(advice))
    table = _table("Try next", "", right=("time", "simulated gain"))
    for each in advice.suggestions:
        table.add_row(each.change, each.how, duration(each.time_us), Text(gain(each), "green"))
    return Group(table, Text(conclusion(advice), "dim"))


def _stalls(kernel: KernelReport) -> Table:
    table = _table("Longest stalls", "waited for", right=("cycles",))
    for stall in kernel.longest_stalls:
        table.add_row(f"{stall.core} {stall.pipe}", blocker(kernel, stall.blocker), whole(stall.cycles))
    return table


def _schedule(kernel: KernelReport) -> Table:
    rows = schedule_rows(kernel.schedule)
    table = _table("Schedule", printable(rows.pop("Template", "")))
    for label, text in rows.items():
        table.add_row(label.lower(), text)
    return table


def _pipes(kernel: KernelReport, per_core: bool) -> Table:
    legend = Text.assemble(("█", "cyan"), " busy ", ("░", "yellow"), " stalled · idle")
    cycles = kernel.profile.cycles or 1
    if per_core:
        table = _table("Pipes", legend, right=("busy", "stalled", "busy cycles", "stalled cycles"))
        rows = [(f"{x.core} {x.pipe}", x, (whole(x.busy), whole(x.stalled))) for x in kernel.pipes]
    else:
        table = _table("Pipes", legend, right=("busy", "stalled", "busiest", "cores"))
        rows = [(f"{x.kind} {x.pipe}", x, (percent(x.busiest / cycles), str(x.cores))) for x in kernel.mean_pipes]
    for name, use, more in rows:
        busy, stalled = use.busy / cycles, use.stalled / cycles
        table.add_row(name, _bar(busy, stalled), percent(busy), percent(stalled), *more)
    return table


def _buffers(kernel: KernelReport) -> Table:
    table, capacity = _table("Buffers", "", right=("peak", "capacity")), kernel.launch.chip.capacity
    for memory in (memory for memory in capacity if memory in kernel.buffers):
        peak = kernel.buffers[memory]
        table.add_row(memory.name, _bar(peak / capacity[memory]), size(peak), size(capacity[memory]))
    if workspace := kernel.buffers.get(Memory.GM):
        table.add_row("workspace", "in GM", size(workspace))
    return table


def _critical_path(kernel: KernelReport) -> Table:
    table, cycles = _table("Critical path", "", right=("share", "cycles")), sum(kernel.critical_path.values())
    for cause, spent in kernel.critical_path.items():
        if spent:
            table.add_row(cause, _bar(spent / cycles), percent(spent / cycles), whole(spent))
    return table


def _traffic(kernel: KernelReport) -> Table:
    table = _table("Traffic", right=("moved",))
    for path, moved in traffic(kernel).items():
        table.add_row(path, size(moved))
    return table


def _kinds(kernel: KernelReport) -> Table:
    table = _table("Instructions", right=("count", "pipe cycles", "moved"))
    for name, use in sorted(kernel.kinds.items(), key=lambda item: -item[1].cycles):
        table.add_row(name, whole(use.count), whole(use.cycles), size(use.bytes) if use.bytes else "")
    return table


def _table(title: str, *left: str | Text, right: tuple[str, ...] = ()) -> Table:
    columns = (
        Column(title, header_style="bold", min_width=18, overflow="fold"),
        *(Column(header) for header in left),
        *(Column(header, header_style="dim", justify="right", no_wrap=True) for header in right),
    )
    return Table(*columns, box=None, pad_edge=False, header_style="")


def _bar(share: float, second: float = 0, width: int = _BAR_WIDTH) -> Text:
    first, both = (min(round(part * width), width) for part in (share, share + second))
    bar = Text.assemble(("█" * first, "cyan"), ("░" * (both - first), "yellow"), ("·" * (width - both), "dim"))
    bar.no_wrap, bar.overflow = True, "crop"
    return bar
