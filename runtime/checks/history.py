"""Who touches each byte of a memory, and in which order."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..trace.lanes import Array
from .footprints import ranges, sorted_set
from .spaces import Space
from .touches import Touches

NOBODY = -1
"""In place of a touch: what writes an atom before its first write, and after its last."""
_TOUCH_BITS = 32
_CHUNK = 2**16
"""How many entries of a history are built at a time, which keeps them in the processor's cache."""


class History:
    """For some atoms, each touch of each, cut into *versions*: a write, and the reads up to the next write.

    Touches are known by their numbers. `writer`, `next_writer` and `read_count` have an entry for each version, and
    `reader` one for each read, version by version.
    """

    def __init__(self, entries: Array, writes: Array) -> None:
        """An entry is an atom above a touch. They are sorted, and `NOBODY` stands first and after each atom's."""
        self._entries = entries
        self._touch = touch = entries << _TOUCH_BITS >> _TOUCH_BITS
        is_write = writes.take(touch)
        self._writes, self._reads = np.flatnonzero(is_write), np.flatnonzero(~is_write)
        writers = touch.take(self._writes)
        self.writer, self.next_writer = writers[:-1], writers[1:]
        self.read_count = np.diff(self._writes) - 1
        self.reader = touch.take(self._reads)

    @property
    def first_reader(self) -> Array:
        """Of each version, or `NOBODY`."""
        return np.where(self.read_count > 0, self._touch.take(self._writes[:-1] + 1), NOBODY)

    @property
    def last_reader(self) -> Array:
        return np.where(self.read_count > 0, self._touch.take(self._writes[1:] - 1), NOBODY)

    def atom_of_reads(self, reads: Array) -> Array:
        return self._entries[self._reads[reads]] >> _TOUCH_BITS

    def version_of_reads(self, reads: Array) -> Array:
        return self._reads[reads] - reads - 1


def histories(space: Space, touches: Touches) -> Iterator[History]:
    atoms = space.atoms
    writes = np.append(np.array([use.writes for use in space.uses]).take(touches.use), True)  # The last is NOBODY.
    by_footprint = np.argsort(touches.footprint, kind="stable")
    counts = np.bincount(touches.footprint, minlength=atoms.first_of_group[-1])
    starts, sizes = (counts.cumsum() - counts)[atoms.footprint], counts[atoms.footprint]
    ends = np.searchsorted(sizes.cumsum(), np.arange(0, int(sizes.sum()), _CHUNK), "right")
    for first, stop in pairwise([*sorted_set(np.searchsorted(atoms.atom, atoms.atom[ends])), None]):
        high, size = atoms.atom[first:stop] << _TOUCH_BITS, sizes[first:stop]
        touched = high.repeat(size) | by_footprint.take(ranges(starts[first:stop], size))
        entries = np.concatenate(([NOBODY], touched, sorted_set(high) | NOBODY % 2**_TOUCH_BITS))
        entries.sort()
        yield History(entries, writes)
