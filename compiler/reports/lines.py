"""The long listings, as plain lines: Rich would take minutes to lay out a million rows."""

from collections.abc import Iterator

from .cycles import KernelReport
from .words import blocker, printable, size


def instruction_lines(kernel: KernelReport) -> Iterator[str]:
    """Core by core, in program order."""
    row = "{:<10}{:<5}{:>14}{:>14}{:>9}{:>6}  {:<20}{}".format
    yield row("core", "pipe", "start", "end", "bytes", "line", "instruction", "waited for")
    listing = kernel.listing
    for x, found in zip(kernel.instructions(), kernel.blockers(), strict=True):
        waited = f"{blocker(kernel, found)} ({x.cause})" if found else x.cause or ""
        times = f"{x.start:.1f}", f"{x.end:.1f}"
        yield row(str(x.core), x.pipe, *times, x.bytes or "", listing[x.op].number, x.op.name, waited).rstrip()


def annotated_lines(kernel: KernelReport) -> Iterator[str]:
    """The IR, with what each instruction came to on all cores together."""
    row = "{:>5} {:>11} {:>14} {:>10}  {}".format
    yield row("line", "count", "pipe cycles", "moved", "").rstrip()
    for line in kernel.listing.lines:
        use = line.op and kernel.uses.get(line.op)
        figures = (
            (f"{use.count:,}", f"{use.cycles:,.0f}", size(use.bytes) if use.bytes else "") if use else ("", "", "")
        )
        yield row(line.number or "", *figures, printable(line.text))
