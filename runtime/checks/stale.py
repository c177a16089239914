"""Finds what a smaller tile leaves of the one before it, in the buffers that feed Mmad.

A fill is the writes that one op makes in a row. It has been replaced once a later write lands on a part of it, if all
of it that is ever read has been read by then. What remains of it is stale. Zeros that a tile is laid over are therefore
not stale, nor is the half of a buffer that has yet to be read.
"""

from collections.abc import Iterator

import numpy as np

from ...dialects.machine import Memory
from ..trace.lanes import Array
from .history import NOBODY, History
from .touches import Touches

OPERAND_MEMORIES = (Memory.L1, Memory.L0A, Memory.L0B)


class Replacements:
    """For one core's memory. Its columns have an entry for each fill, and name touches, which are in order of time."""

    def __init__(self, touches: Touches) -> None:
        count = len(touches.use)
        self._fill: Array = (np.diff(touches.use, prepend=touches.use[:1]) != 0).cumsum()
        """For each touch that writes, its fill."""
        self._overwritten = np.full(count, count)
        """The first write to land on the fill."""
        self._all_read = np.full(count, NOBODY)
        """The last read to take a part of it for the first time."""
        self._last_read = np.full(count, NOBODY)

    def note(self, history: History) -> None:
        versions = np.flatnonzero(history.writer != NOBODY)
        fill, next_writer = self._fill.take(history.writer.take(versions)), history.next_writer.take(versions)
        np.minimum.at(self._overwritten, fill, np.where(next_writer == NOBODY, len(self._fill), next_writer))
        np.maximum.at(self._all_read, fill, history.first_reader.take(versions))
        np.maximum.at(self._last_read, fill, history.last_reader.take(versions))

    def read_when_stale(self) -> Iterator[tuple[int, int, int]]:
        """Each write of a fill that is read once replaced, with the later write and a read."""
        is_stale = (self._all_read < self._overwritten) & (self._overwritten < self._last_read)
        writes = np.flatnonzero(is_stale[self._fill])
        fills = self._fill[writes]
        return zip(writes.tolist(), self._overwritten[fills].tolist(), self._last_read[fills].tolist(), strict=True)
