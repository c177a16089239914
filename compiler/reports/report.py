"""A program's simulated cycles, with the ways to show them."""

from os import PathLike
from typing import TYPE_CHECKING

from .cycles import ProgramCycles

if TYPE_CHECKING:
    from .page import Page


class Report(ProgramCycles):
    """What `profile` and `cost` give: the figures of each kernel and of all, as text, a trace or a page."""

    # The views are imported when they are asked for: most reports are only asked for their time.

    def save_trace(self, path: str | PathLike[str]) -> None:
        """Writes a Chrome trace, which Perfetto opens."""
        from .chrome import save_trace

        save_trace(self, path)

    def page(self) -> "Page":
        """The interactive page, to save or to display in a notebook."""
        from .page import Page

        return Page(self)

    def __str__(self) -> str:
        from .terminal import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return f"<Report: {self.time_us:.2f} µs on {self.chip.name}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from .terminal import as_html

        return {"text/plain": str(self), "text/html": as_html(self)}
