"""The start, end and cause of waiting of every instruction of a core, flags included."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..trace.lanes import Array

ROUNDING = 1e-3
"""Times that differ by less are taken as equal."""


class Cause(IntEnum):
    """What an instruction waited for last."""

    PIPE = 0
    """The one before it on its pipe, so the pipe never idled."""
    ISSUE = 1
    QUEUE = 2
    """The scalar unit, which a full queue had stopped."""
    FLAG = 3
    BARRIER = 4
    UNIT_FLAG = 5
    CROSS_CORE = 6

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


STALLS = [cause for cause in Cause if cause not in (Cause.PIPE, Cause.ISSUE)]
"""The causes that stall a pipe. With the other two it was busy, or had been given nothing to do."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Columns in the order of the core's stream."""

    start: Array
    free: Array
    """When the pipe could take the next instruction."""
    end: Array
    """When it, and all before it on its pipe, had finished."""
    cause: Array
    """For work. Flags and barriers have `PIPE`."""
    blocker: Array
    """For work and sets, the position of the work or the cross-core wait that it waited for last, or NOTHING."""

    @staticmethod
    def blank(length: int) -> "Timeline":
        start, free, end = np.zeros((3, length))
        return Timeline(start, free, end, np.zeros(length, np.int8), np.zeros(length, np.int32))
