"""Exact set arithmetic on strided arrays, many at a time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from ...dialects.errors import LimitError
from ...dialects.machine import DType
from ...dialects.spec.storage import Storage
from ..trace.lanes import Array, Lanes, spread
from ..trace.limits import MAX_RUNS


def ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each pair, joined."""
    ends = counts.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)


def _weights(count: int) -> Array:
    """Random odd numbers for hashing: two sets or tuples have one weighted sum with a chance of about 2**-64."""
    return np.random.default_rng(0).integers(2**63, size=count) * 2 + 1


def distinct(columns: Iterable[Lanes], size: int) -> tuple[Array, Array]:
    """A lane for each distinct tuple of the columns' values, and for each lane the number of its tuple."""
    varying: list[Array] = [column for column in columns if isinstance(column, np.ndarray)]
    if not varying:
        return np.zeros(1, np.int64), np.zeros(size, np.int32)
    digest: Lanes = sum(column * weight for column, weight in zip(varying, _weights(len(varying)), strict=True))
    digests = np.unique(digest)
    numbers = cast(Array, np.searchsorted(digests, digest)).astype(np.int32)
    lanes = np.empty(len(digests), np.int64)
    lanes[numbers] = np.arange(size)
    return lanes, numbers


@dataclass(frozen=True)
class Footprints:
    """Strided arrays of one type and rank. `shape` and `strides` have a row for each, and count elements."""

    dtype: DType
    address: Array
    shape: Array
    strides: Array

    @staticmethod
    def of(dtype: DType, address: Array, shape: Sequence[Lanes], strides: Sequence[Lanes]) -> "Footprints":
        tables = (np.stack([spread(column, len(address)) for column in axes], 1) for axes in (shape, strides))
        return Footprints(dtype, address, *tables)

    @staticmethod
    def of_contents(storage: Storage) -> "Footprints":
        """The elements of a buffer, without its filler."""
        dtype, c0, size = storage.dtype, storage.dtype.c0, storage.matrix_size
        if not storage.layout.is_fractal:
            shape = storage.batch, storage.outer, storage.inner
            return Footprints.of(dtype, np.zeros(1, np.int64), shape, (size, storage.stride, 1))
        panels, rest = divmod(storage.inner, c0)
        address = np.array([0, dtype.bytes(panels * storage.stride * c0)])
        shape = storage.batch, np.array([panels, 1]), storage.outer, np.array([c0, rest])
        return Footprints.of(dtype, address, shape, (size, storage.stride * c0, c0, 1))

    def __len__(self) -> int:
        return len(self.address)

    @cached_property
    def _axes(self) -> list[tuple[Array, Array]]:
        """Counts and strides, from the finest stride up."""
        order = np.argsort(self.strides, axis=1, kind="stable")
        return list(zip(*(np.take_along_axis(table, order, 1).T for table in (self.shape, self.strides)), strict=True))

    def runs(self) -> tuple[Array, Array, Array]:
        """The contiguous pieces: whose each is, and its first byte and the one past its last."""
        length = np.ones(len(self), np.int64)
        owner = np.flatnonzero((self.shape > 0).all(1))
        offset = np.zeros(len(owner), np.int64)
        for count, stride in self._axes:
            joins = stride <= length
            length += np.where(joins, (count - 1) * stride, 0)
            pieces = np.where(joins, 1, count)[owner]
            if pieces.sum() > MAX_RUNS:
                raise LimitError(f"a buffer is touched in more than {MAX_RUNS:,} pieces, which is the checks' limit")
            if (pieces > 1).any():
                owner = owner.repeat(pieces)
                offset = offset.repeat(pieces) + ranges(np.zeros_like(pieces), pieces) * stride[owner]
        address = self.address[owner]
        return owner, address + offset * self.dtype.bits // 8, address + self.dtype.bytes(offset + length[owner])

    def first_to_overlap_itself(self) -> int | None:
        extent, is_suspect = np.ones(len(self), np.int64), np.zeros(len(self), bool)
        for count, stride in self._axes:
            is_suspect |= (count > 1) & (stride < extent)
            extent += (count - 1) * stride
        for number in np.flatnonzero(is_suspect & (self.shape > 0).all(1)).tolist():  # Axes may also interleave.
            shape: list[int] = self.shape[number].tolist()
            if math.prod(shape) > extent[number]:
                return number
            offsets = np.dot(self.strides[number], np.indices(shape).reshape(len(shape), -1))
            if len(np.unique(offsets)) < len(offsets):
                return number
        return None


class Atoms:
    """Cuts a memory into the fewest sets of bytes such that every footprint is a union of some.

    Those sets are the *atoms*. All the bytes of one are touched by the same instructions, so a check that looks at each
    atom once has looked at every byte. Footprints are numbered through all the groups.
    """

    def __init__(self, groups: Sequence[Footprints]) -> None:
        self.first_of_group = np.cumsum([0, *map(len, groups)])
        owners, starts, stops = zip(*(group.runs() for group in groups), strict=True)
        owner = np.concatenate([numbers + first for numbers, first in zip(owners, self.first_of_group, strict=False)])
        start, stop = np.concatenate(starts), np.concatenate(stops)
        del owners, starts, stops
        self._cuts = np.unique(np.concatenate(([0], start, stop)))
        start, stop = np.searchsorted(self._cuts, start), np.searchsorted(self._cuts, stop)
        weights, change = _weights(self.first_of_group[-1])[owner], np.zeros(len(self._cuts), np.int64)
        np.add.at(change, start, weights)
        np.subtract.at(change, stop, weights)
        # The bytes between two cuts are an interval. One interval of each atom stands for it.
        samples, self._atom_of_interval = distinct([change.cumsum()], len(change))
        self.count = len(samples)
        is_sample = np.zeros(len(change) + 1, np.int32)
        is_sample[samples + 1] = 1
        earlier = is_sample.cumsum()
        counts = earlier[stop] - earlier[start]
        members = np.argsort(samples)[ranges(earlier[start], counts)]
        pairs = np.unique(members * self.first_of_group[-1] + owner.repeat(counts))
        self.atom, self.footprint = np.divmod(pairs, self.first_of_group[-1])
        """Each atom with each footprint that holds it, in order of atom."""

    @property
    def end(self) -> int:
        """The byte past the last that any footprint holds."""
        return int(self._cuts[-1])

    @property
    def is_held(self) -> Array:
        """For each atom, whether any footprint holds it."""
        return np.bincount(self.atom, minlength=self.count) > 0

    def within(self, footprints: Array | int) -> Array:
        """For each atom, whether any of these footprints holds it."""
        return np.bincount(self.atom[np.isin(self.footprint, footprints)], minlength=self.count) > 0

    def intervals(self, is_chosen: Array) -> tuple[Array, Array]:
        """The starts and stops of the runs of bytes that these atoms make up."""
        edges = self._cuts[np.diff(is_chosen[self._atom_of_interval], prepend=False)]
        return edges[::2], edges[1::2]

    def hull(self, is_chosen: Array) -> tuple[int, int]:
        starts, stops = self.intervals(is_chosen)
        return int(starts[0]), int(stops[-1])
