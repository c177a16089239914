"""A sweep in a terminal: its progress, then its tables."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from ..reports.words import printable
from .rows import Ranking
from .sections import Cell, Line, Section, remarks, sections, setting

_WIDEST_CELL = 48
_ROWS_IN_A_REPR = 30


@contextmanager
def progress_bar() -> Generator[Callable[[int, int], None]]:
    """On standard error, and only where someone is watching."""
    console = Console(stderr=True)
    columns = "Simulating", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    is_watched = console.is_terminal or console.is_jupyter
    with Progress(*columns, console=console, transient=True, disable=not is_watched) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show(sweep: Ranking, file: IO[str], top: int | None = None) -> None:
    """In colour on a terminal, and plain anywhere else."""
    console = Console(file=file, force_jupyter=False)
    with console.capture() as capture:
        console.print(Text("\n").join(_lines(sweep, top)), soft_wrap=True)
    file.write(capture.get())


def as_text(sweep: Ranking) -> str:
    return "\n".join([*(line.plain for line in _lines(sweep, _ROWS_IN_A_REPR)), *map(printable, sweep.errors)])


def _lines(sweep: Ranking, top: int | None) -> Iterator[Text]:
    yield Text.assemble((printable(sweep.workload.name), "bold"), f": {setting(sweep)}")
    for section in sections(sweep):
        yield Text()
        yield Text.assemble(
            (printable(section.title), "bold"), ": " * bool(section.verdict), (printable(section.verdict), "bold green")
        )
        yield from _table(section, top)
    if found := remarks(sweep):
        yield Text()
        yield from (Text(printable(remark)) for remark in found)


def _table(section: Section, top: int | None) -> Iterator[Text]:
    """Aligned here, since a Rich table is slow for thousands of rows, and cuts figures short to fit the window."""
    headings, shown = section.headings, section.lines
    if top and section.is_ranked:
        shown = [line for line in shown if (line["#"].value or 0) <= top]
    header = {name: Cell(name) for name in headings}
    lines = [header, *shown]
    widths = {name: max(cell_len(_words(line.get(name, Cell()))) for line in lines) for name in headings}

    def aligned(line: Line, style: str = "") -> Text:
        text = Text(style=style)
        for name, is_figure in headings.items():
            cell = line.get(name, Cell())
            words = _words(cell)
            gap = " " * (widths[name] - cell_len(words))
            text.append(f"  {gap}{words}" if is_figure else f"  {words}{gap}", "green" if cell.is_best else None)
        text.rstrip()
        return text

    yield aligned(header, "dim")
    yield from map(aligned, shown)
    if hidden := len(section.lines) - len(shown):
        yield Text(f"  and {hidden:,} more", "dim")


def _words(cell: Cell) -> str:
    words = printable(cell.text)
    return words if len(words) <= _WIDEST_CELL else f"…{words[1 - _WIDEST_CELL :]}"
