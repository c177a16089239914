"""A program's simulated cycles, with the ways to show them."""

from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

from .cycles import ProgramCycles

if TYPE_CHECKING:
    from .page import Page

_NEGLIGIBLE_SHARE = 0.05


class Report(ProgramCycles):
    """What `profile` and `cost` give: the figures of each kernel and of all, as text, a trace or a page."""

    # The views are imported when they are asked for: most reports are only asked for their time.

    def advised(self) -> "Report":
        """This report, with what to try next for each kernel that takes a twentieth of the time or more.

        Each suggestion costs a search and a simulation.
        """
        from .advice import advice_for

        longest = max((kernel.time_us for kernel in self.kernels), default=0)
        least = min(_NEGLIGIBLE_SHARE * self.time_us, longest)
        advised = {x: replace(x, advice=advice_for(x)) for x in dict.fromkeys(self.kernels) if x.time_us >= least}
        return replace(self, kernels=tuple(advised.get(kernel, kernel) for kernel in self.kernels))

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
