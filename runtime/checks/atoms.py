"""Cuts a memory into the sets of bytes that the checks need to tell apart."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..trace.distinct import distinct
from ..trace.lanes import Array
from ..trace.limits import MAX_INDEX
from .footprints import Footprints, Strips, pieces, ranges, sorted_set


class _Bands:
    """Sees a memory as a matrix with rows of `pitch` bytes, in which a tile is a rectangle.

    A *band* is the rows from one top or bottom of a rectangle to the next. All its rows are cut alike, so the *folded*
    memory has one row for each band. A tile is then a run of bytes for each band that it spans, and not for each row.
    """

    def __init__(self, strips: Strips, pitch: int) -> None:
        self._pitch = pitch
        firsts, lasts = strips.start // pitch, (strips.stop - 1) // pitch
        self._tops = sorted_set(np.concatenate(([0], firsts, firsts + strips.lines, lasts, lasts + strips.lines)))

    def fold(self, strips: Strips) -> tuple[Array, Array, Array]:
        """Runs of the folded memory: whose each is, its first byte and the one past its last."""
        pitch = self._pitch
        first_row, last_row = strips.start // pitch, (strips.stop - 1) // pitch
        first, last, end = (np.searchsorted(self._tops, x) for x in (first_row, last_row, first_row + strips.lines))
        strip, down = pieces(end - first)
        start, stop = strips.start - (first_row - first) * pitch, strips.stop - (last_row - last) * pitch
        return strips.owner[strip], start[strip] + down * pitch, stop[strip] + down * pitch

    def fold_bytes(self, addresses: Array) -> Array:
        rows, columns = np.divmod(addresses, self._pitch)
        return (np.searchsorted(self._tops, rows, "right") - 1) * self._pitch + columns

    def unfold(self, starts: Array, stops: Array) -> tuple[Array, Array]:
        """The runs of the memory that these disjoint ones of the folded memory stand for, in order."""
        pitch = self._pitch
        run, down = pieces((stops - 1) // pitch - starts // pitch + 1)
        band = starts[run] // pitch + down
        left, right = np.maximum(starts[run] - band * pitch, 0), np.minimum(stops[run] - band * pitch, pitch)
        top, height, is_whole = self._tops[band], np.diff(self._tops)[band], right - left == pitch
        right = np.where(is_whole, height * pitch, right)
        run, down = pieces(np.where(is_whole, 1, height))
        starts, stops = (np.sort((top[run] + down) * pitch + column[run]) for column in (left, right))
        return starts[starts != np.roll(stops, 1)], stops[stops != np.roll(starts, -1)]


def _weights(count: int) -> Array:
    """Random odd numbers for hashing: two sets have one weighted sum with a chance of about 2**-64."""
    return np.random.default_rng(0).integers(2**63, size=count) * 2 + 1


def _best_pitch(groups: Sequence[Footprints]) -> int:
    """The stride in bytes that most lines have. If there are none, the memory is one row."""
    lines = sum((group.lines_by_pitch() for group in groups), Counter[int]())
    return max(lines, key=lines.__getitem__, default=MAX_INDEX)


class Atoms:
    """Cuts a memory into the fewest sets of bytes such that every footprint is a union of some.

    Those sets are the *atoms*. All the bytes of one are touched by the same instructions, so a check that looks at each
    atom once has looked at every byte. Footprints are numbered through all the groups.
    """

    def __init__(self, groups: Sequence[Footprints]) -> None:
        self.first_of_group = np.cumsum([0, *map(len, groups)])
        pitch = _best_pitch(groups)
        parts = (group.strips(pitch, first) for group, first in zip(groups, self.first_of_group, strict=False))
        strips = Strips(*map(np.concatenate, zip(*parts, strict=True)))
        self.end = int((strips.stop + (strips.lines - 1) * pitch).max(initial=0))
        """The byte past the last that any footprint holds."""
        self._bands = _Bands(strips, pitch)
        owner, start, stop = self._bands.fold(strips)
        self._cuts = sorted_set(np.concatenate(([0], start, stop)))
        start, stop = np.searchsorted(self._cuts, start), np.searchsorted(self._cuts, stop)
        weight, change = _weights(self.first_of_group[-1])[owner], np.zeros(len(self._cuts), np.int64)
        np.add.at(change, start, weight)
        np.subtract.at(change, stop, weight)
        # The bytes between two cuts are an interval. One interval of each atom stands for it.
        samples, self._atom_of_interval = distinct([change.cumsum()], len(change))
        self.count = len(samples)
        is_sample = np.zeros(len(change) + 1, np.int32)
        is_sample[samples + 1] = 1
        earlier = is_sample.cumsum()
        counts = earlier[stop] - earlier[start]
        members = np.argsort(samples)[ranges(earlier[start], counts)]
        pairs = sorted_set(members * self.first_of_group[-1] + owner.repeat(counts))
        self.atom, self.footprint = np.divmod(pairs, self.first_of_group[-1])
        """Each atom with each footprint that holds it, in order of atom."""

    @cached_property
    def _by_footprint(self) -> tuple[Array, Array]:
        order = np.argsort(self.footprint)
        counts = np.bincount(self.footprint, minlength=int(self.first_of_group[-1]))
        return self.atom[order], np.append(0, counts.cumsum())

    def of(self, footprint: int) -> Array:
        """The atoms that it holds."""
        atoms, starts = self._by_footprint
        return atoms[starts[footprint] : starts[footprint + 1]]

    def at(self, addresses: Array) -> Array:
        """The atom of each of these bytes."""
        return self._atom_of_interval[np.searchsorted(self._cuts, self._bands.fold_bytes(addresses), "right") - 1]

    def within(self, footprints: Array | int) -> Array:
        """For each atom, whether any of these footprints holds it."""
        return np.bincount(self.atom[np.isin(self.footprint, footprints)], minlength=self.count) > 0

    def intervals(self, is_chosen: Array) -> tuple[Array, Array]:
        """The starts and stops of the runs of bytes that these atoms make up."""
        edges = self._cuts[np.diff(is_chosen[self._atom_of_interval], prepend=False)]
        return self._bands.unfold(edges[::2], edges[1::2])

    def hull(self, is_chosen: Array) -> tuple[int, int]:
        starts, stops = self.intervals(is_chosen)
        return int(starts[0]), int(stops[-1])
