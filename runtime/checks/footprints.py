"""Exact set arithmetic on strided arrays, many at a time."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dialects.errors import LimitError
from ...dialects.machine import DType
from ...dialects.spec.storage import Storage
from ..trace.distinct import distinct
from ..trace.lanes import Array, Lanes, spread
from ..trace.limits import MAX_RUNS


def ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each pair, joined."""
    ends = counts.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)


def pieces(counts: Array) -> tuple[Array, Array]:
    """Cuts each of some things into that many pieces. For each piece: whose it is, and its place among those."""
    if counts.sum() > MAX_RUNS:
        raise LimitError(f"a buffer is touched in more than {MAX_RUNS:,} pieces, which is the checks' limit")
    return np.arange(len(counts)).repeat(counts), ranges(np.zeros_like(counts), counts)


def sorted_set(values: Array) -> Array:
    """`np.unique`, which hashes, takes ten times as long where most values differ."""
    values = np.sort(values)
    return np.append(values[:1], values[1:][values[1:] != values[:-1]])


def distinct_in_order(columns: Iterable[Lanes], size: int) -> tuple[Array, Array]:
    """The first lane of each distinct tuple of the columns' values, in order, and each lane's place among those."""
    varying: list[Array] = [column for column in columns if isinstance(column, np.ndarray)]
    if not varying:
        return np.zeros(1, np.int64), np.zeros(size, np.int32)
    firsts, numbers = distinct(varying, size)
    np.minimum.at(firsts, numbers, np.arange(size))
    order = firsts.argsort()
    return firsts[order], order.argsort().astype(np.int32).take(numbers)


class Strips(NamedTuple):
    """Columns. A strip is the bytes from `start` to `stop`, and the same in the lines that follow at some pitch."""

    owner: Array
    start: Array
    stop: Array
    lines: Array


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

    @cached_property
    def _lines(self) -> tuple[Array, list[tuple[Array, Array]]]:
        """The elements in each one's contiguous lines, and the counts and strides of the axes that step over those."""
        length, axes = np.ones(len(self), np.int64), list[tuple[Array, Array]]()
        for count, stride in self._axes:
            joins = stride <= length
            length += np.where(joins, (count - 1) * stride, 0)
            axes.append((np.where(joins, 1, count), stride))
        return length, axes

    def lines_by_pitch(self) -> Counter[int]:
        """For each stride in bytes, how many times it is stepped from one line to the next."""
        steps = Counter[int]()
        for count, stride in self._lines[1]:
            for each in sorted_set(stride[count > 1]).tolist():
                steps[self.dtype.bytes(each)] += int((count[stride == each] - 1).sum())
        return steps

    def strips(self, pitch: int, first_number: int) -> Strips:
        """The same bytes. Lines that are `pitch` bytes apart stay together, and each other line is a strip."""
        (length, axes), lines = self._lines, np.ones(len(self), np.int64)
        owner = np.flatnonzero((self.shape > 0).all(1))
        offset = np.zeros(len(owner), np.int64)
        for count, stride in axes:
            stays = (lines == 1) & (stride * self.dtype.bits == pitch * 8)
            lines = np.where(stays, count, lines)
            strip, nth = pieces(np.where(stays, 1, count)[owner])
            owner, offset = owner[strip], offset[strip] + nth * stride[owner[strip]]
        address = self.address[owner]
        start, stop = address + offset * self.dtype.bits // 8, address + self.dtype.bytes(offset + length[owner])
        return Strips(owner + first_number, start, stop, lines[owner])

    @cached_property
    def _forms(self) -> Array:
        return distinct((*self.shape.T, *self.strides.T), len(self))[1]

    def place(self, number: int, origin: int) -> tuple[int, int]:
        """Footprints with one place are the same bytes, each counted from its own origin."""
        return self._forms.item(number), self.address.item(number) - origin

    def addresses(self, number: int) -> Array:
        """Of each element of one footprint, in its shape."""
        offsets = np.zeros((), np.int64)
        for count, stride in zip(self.shape[number], self.strides[number], strict=True):
            offsets = np.add.outer(offsets, np.arange(int(count)) * stride)
        return self.address[number] + self.dtype.bytes(offsets)

    def view(self, number: int, marks: Array, start: int = 0) -> Array:
        """One footprint's part of an array that has a byte for each element of the memory from byte `start` on."""
        offset = self.dtype.elements(self.address.item(number) - start)
        return np.ndarray(self.shape[number].tolist(), np.uint8, marks, offset, self.strides[number].tolist())

    def first_to_overlap_itself(self) -> int | None:
        extent, is_suspect = np.ones(len(self), np.int64), np.zeros(len(self), bool)
        for count, stride in self._axes:
            is_suspect |= (count > 1) & (stride < extent)
            extent += (count - 1) * stride
        for number in np.flatnonzero(is_suspect & (self.shape > 0).all(1)).tolist():  # Axes may also interleave.
            shape: list[int] = self.shape[number].tolist()
            if math.prod(shape) > extent[number]:
                return number
            if len(sorted_set(self.addresses(number).ravel())) < math.prod(shape):
                return number
        return None
