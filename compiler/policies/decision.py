"""What a policy is given besides the problem, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...dialects.machine import Chip
from ...dialects.spec.schedule import Schedule
from ...runtime.launch import Launch

Pins = Mapping[str, Any]
"""Schedule fields that the user has fixed. A policy honours or refuses each, and alters none."""


@dataclass(frozen=True)
class Candidate:
    schedule: Schedule
    time_us: float
    """Simulated."""
    passed_over: str = ""
    """Why it was not chosen, if it is faster than the one that was."""
    critical_path: Mapping[str, float] | None = field(default=None, compare=False, repr=False)
    """Cycles by cause, if the kernel is too long to simulate again."""


@dataclass(frozen=True)
class Decision:
    """A schedule, and how the policy came to it."""

    schedule: Schedule
    declined: tuple[tuple[str, str], ...] = ()
    """Each template that was asked before the chosen one, and why it declined."""
    reason: str = ""
    """Why the chosen template matched."""
    workspace_bytes: int | None = None
    """The workspace by CATLASS's formula, if the policy is CATLASS's."""
    candidates: tuple[Candidate, ...] = ()
    """What a search simulated: its choice, and then the rest, fastest first."""
    baseline: Schedule | None = None
    """CATLASS's choice, which is among them."""
    is_warm: bool = False
    """Whether their times are with the operands in L2."""
    is_extended: bool = False
    """Whether any of them was simulated in part, and extended."""
    timed_on: Chip | None = None
    """The target with another library's overheads added, if the schedule stands in for that library's kernel."""
    launch: Launch | None = field(default=None, compare=False, repr=False)
    """The chosen trial's, inside a compiled program, so that a profile or a check need not trace it again."""
