"""What a check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from xdsl.ir import BlockArgument, Operation, SSAValue

from ...dialects.errors import KernelError
from ...dialects.machine import Memory, Pipe
from ...dialects.support.location import line_of, located
from ..trace import Core, Site, Trace

_SHOWN = 10
COMPILE_AGAIN = "If an earlier cubeline made this kernel, make it again: `cubeline compile` its shape or source."


class Fault(StrEnum):
    FIELD = "field"
    RULE = "rule"
    BOUNDS = "bounds"
    RESERVED = "reserved"
    ALIGNMENT = "alignment"
    OVERLAP = "overlap"
    DEADLOCK = "deadlock"
    FLAG = "flag"
    UNIT_FLAG = "unit flag"
    RACE = "race"
    UNWRITTEN = "unwritten"
    STALE = "stale"


@dataclass(frozen=True)
class Place:
    """An op, and for an instruction one run of it."""

    op: Operation
    core: Core | None = None
    pipe: Pipe | None = None
    occurrence: int | None = None
    """How many times this core has run the op before."""

    @staticmethod
    def of(site: Site, lane: int) -> "Place":
        return Place(site.op, Core(site.kind, int(site.scope.core[lane])), site.pipe, int(site.scope.occurrence(lane)))

    @staticmethod
    def at(trace: Trace, row: int) -> "Place":
        return Place.of(*trace.site_and_lane(row))

    @property
    def line(self) -> int | None:
        return line_of(self.op)

    @property
    def runner(self) -> str:
        return f" ({self.core}, pipe {self.pipe}, occurrence {self.occurrence})" if self.core else ""

    def __str__(self) -> str:
        return f"{self.op.name}{f' at line {self.line}' if self.line else ''}{self.runner}"

    def as_dict(self) -> dict[str, object]:
        core = self.core and str(self.core)
        return {"op": self.op.name, "line": self.line, "core": core, "pipe": self.pipe, "occurrence": self.occurrence}


@dataclass(frozen=True)
class Span:
    """Bytes of a buffer. They count from the start of the memory, or in GM of the argument or the workspace."""

    buffer: str
    memory: Memory
    start: int
    stop: int

    def __str__(self) -> str:
        return f"{self.buffer} ({self.memory} bytes {self.start}..{self.stop})"


@dataclass(frozen=True)
class Finding:
    fault: Fault
    place: Place
    message: str
    """What the op at `place` does wrong."""
    span: Span | None = None
    other: Place | None = None
    """The second party: for a race, the instruction that should have come first."""
    advice: str | None = None

    def __str__(self) -> str:
        text = located(self.place.op, f"{self.fault}: {self.place.op.name}{self.place.runner} {self.message}")
        return f"{text}\n  {self.advice}" if self.advice else text

    def as_dict(self) -> dict[str, object]:
        span, other = self.span and vars(self.span), self.other and self.other.as_dict()
        described = {"message": self.message, "span": span, "other": other, "advice": self.advice}
        return {"fault": self.fault} | self.place.as_dict() | described


class CheckError(KernelError):
    """The checks found faults in a kernel."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = list(findings)
        lines = [str(finding) for finding in findings[:_SHOWN]]
        if len(findings) > _SHOWN:
            lines.append(f"and {len(findings) - _SHOWN} more")
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[type[KernelError], tuple[str]]:
        return KernelError, (str(self),)  # IR does not pickle.


def name_of(buffer: SSAValue) -> str:
    if buffer.name_hint:
        return f"%{buffer.name_hint}"
    if isinstance(buffer, BlockArgument):
        return f"argument {buffer.index}"
    return (
        f"the buffer of line {line}"
        if isinstance(buffer.owner, Operation) and (line := line_of(buffer.owner))
        else "a buffer"
    )
