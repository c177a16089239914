"""Who touches each byte of a memory, and in which order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..trace.lanes import Array
from .footprints import ranges
from .spaces import Space
from .touches import Touches

_CHUNK = 2**16
"""How many entries of a history are built at a time, which keeps them in the processor's cache."""


@dataclass(eq=False)
class History:
    """For some atoms, each touch of each. Entries are in order of atom, and then of time."""

    atom: Array
    touch: Array
    writes: Array

    @cached_property
    def _neighbours(self) -> tuple[Array, Array]:
        written = np.concatenate(([-1], np.flatnonzero(self.writes), [-1]))
        so_far = self.writes.cumsum()
        before, after = written[so_far - self.writes], written[so_far + 1]
        return np.where(self.atom[before] == self.atom, before, -1), np.where(self.atom[after] == self.atom, after, -1)

    @property
    def last_write(self) -> Array:
        """For each entry, the one that last wrote its atom, or -1."""
        return self._neighbours[0]

    @property
    def next_write(self) -> Array:
        return self._neighbours[1]


def histories(space: Space, touches: Touches) -> Iterator[History]:
    atoms, writes = space.atoms, np.array([use.writes for use in space.uses]).take(touches.use)
    by_footprint = np.argsort(touches.footprint, kind="stable")
    counts = np.bincount(touches.footprint, minlength=atoms.first_of_group[-1])
    starts, sizes = (counts.cumsum() - counts)[atoms.footprint], counts[atoms.footprint]
    ends = np.searchsorted(sizes.cumsum(), np.arange(0, int(sizes.sum()), _CHUNK), "right")
    for first, stop in pairwise([*np.unique(np.searchsorted(atoms.atom, atoms.atom[ends])), None]):
        pairs = slice(first, stop)
        keys = atoms.atom[pairs].repeat(sizes[pairs]) << 32 | by_footprint[ranges(starts[pairs], sizes[pairs])]
        keys.sort()
        touch = keys & 2**32 - 1
        yield History(keys >> 32, touch, writes.take(touch))
