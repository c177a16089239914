"""Who touches each byte of a memory, and in which order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...dialects.machine import Memory
from ...dialects.spec.storage import Storage
from ..launch import Launch
from ..trace.lanes import Array, in_lanes, spread
from .clocks import Clocks
from .footprints import Atoms, Footprints, ranges
from .uses import Use

_CHUNK = 2**20
"""How many entries of a history are built at a time, which bounds the memory that a check takes."""


@dataclass(eq=False)
class Touches:
    """The accesses to one core's memory, or to a buffer in GM, in an order that keeps every flag."""

    row: Array
    use: Array
    footprint: Array
    reads: Array


@dataclass(eq=False)
class History:
    """For some atoms, each touch of each. Entries are in order of atom, and then of time."""

    touches: Touches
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


class Space:
    """What addresses count from: an argument, the workspace, or one kind of memory on the cores."""

    def __init__(
        self, uses: list[Use], storage: Storage | None = None, argument: int | None = None, is_output: bool = False
    ) -> None:
        self.uses, self.storage, self.argument, self.is_output = uses, storage, argument, is_output
        self.is_input = storage is not None and not is_output
        contents = [Footprints.of_contents(storage)] if storage else []
        self.atoms = atoms = Atoms([*(use.footprints for use in uses), *contents])
        self.is_content = atoms.within(np.arange(*map(int, atoms.first_of_group[[len(uses), -1]])))
        """For each atom, whether it holds elements of the argument, and not filler."""

    @cached_property
    def user(self) -> Array:
        """For each pair of `atoms`, the number of the use whose footprint it is. The contents come after the last."""
        return np.searchsorted(self.atoms.first_of_group, self.atoms.footprint, "right") - 1

    def touched_by(self, is_chosen: list[bool]) -> Array:
        """For each atom, whether any of these uses touches it."""
        return np.bincount(self.atoms.atom[np.array([*is_chosen, False])[self.user]], minlength=self.atoms.count) > 0

    def histories(self, clocks: Clocks) -> Iterator[History]:
        writes = np.array([use.writes for use in self.uses])
        for owner in range(max((int(use.owners[-1]) + 1 for use in self.uses), default=0)):
            touches = self._touches(owner, clocks)
            by_footprint = np.argsort(touches.footprint, kind="stable")
            counts = np.bincount(touches.footprint, minlength=self.atoms.first_of_group[-1])
            starts, sizes = (counts.cumsum() - counts)[self.atoms.footprint], counts[self.atoms.footprint]
            ends = np.searchsorted(sizes.cumsum(), np.arange(0, int(sizes.sum()), _CHUNK), "right")
            for first, stop in pairwise([*np.unique(np.searchsorted(self.atoms.atom, self.atoms.atom[ends])), None]):
                pairs = slice(first, stop)
                keys = (
                    self.atoms.atom[pairs].repeat(sizes[pairs]) << 32
                    | by_footprint[ranges(starts[pairs], sizes[pairs])]
                )
                keys.sort()
                touch = keys & 2**32 - 1
                yield History(touches, keys >> 32, touch, writes[touches.use[touch]])

    def _touches(self, owner: int, clocks: Clocks) -> Touches:
        parts: list[tuple[Array, ...]] = []
        for number, use in enumerate(self.uses):
            lanes = use.lanes_at(owner)
            rows: Array = use.site.first + np.arange(int(lanes.start), int(lanes.stop))
            footprint = use.footprint_numbers[lanes] + self.atoms.first_of_group[number]
            parts.append((rows, np.full(len(rows), number), footprint, spread(in_lanes(use.reads, lanes), len(rows))))
        row, use_number, footprint, reads = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(clocks.time[row], kind="stable")
        return Touches(row[order], use_number[order], footprint[order], reads[order])


def spaces_of(launch: Launch, uses: Iterable[Use]) -> Iterator[Space]:
    """All but the inputs that are only read and have no filler, where nothing can go wrong."""
    first_output = len(launch.buffers) - launch.outputs
    groups = defaultdict[int | Memory, list[Use]](list)
    for use in sorted(uses, key=lambda use: use.writes):  # An instruction reads before it writes.
        groups[use.access.memory if use.argument is None else use.argument].append(use)
    for number, storage in enumerate(launch.buffers):
        group, is_output = groups.pop(number, []), number >= first_output
        has_filler = storage.dtype.bytes(storage.batch * storage.rows * storage.cols) < storage.nbytes
        if is_output or (group and has_filler) or any(use.writes for use in group):
            yield Space(group, storage, number, is_output)
    for group in groups.values():
        yield Space(group)
