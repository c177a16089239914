"""A priority queue of numbers. `heapq` keeps Python's objects, which would take most of the compiled loop's time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

View = Any
"""A memoryview of an array. Compiled it is a C array, and otherwise it gives Python's own numbers."""


def view_of(values: ArrayLike, dtype: DTypeLike = np.int64) -> View:
    return np.ascontiguousarray(values, dtype).data


class Heap:
    """Items by their time, and equal times by item. It has room for `capacity` of them."""

    def __init__(self, capacity: int) -> None:
        self.size = 0
        self._times, self._items = view_of(np.zeros(capacity), float), view_of(np.zeros(capacity, np.int64))

    def earliest(self) -> float:
        return self._times[0]

    def push(self, time: float, item: int) -> None:
        place = self.size
        self.size += 1
        while place > 0 and not self._is_before((parent := (place - 1) // 2), time, item):
            self._put(place, self._times[parent], self._items[parent])
            place = parent
        self._put(place, time, item)

    def pop(self) -> int:
        """The earliest item."""
        self.size -= 1
        first, place, time, item = self._items[0], 0, self._times[self.size], self._items[self.size]
        while (child := 2 * place + 1) < self.size:
            if child + 1 < self.size and self._is_before(child + 1, self._times[child], self._items[child]):
                child += 1
            if not self._is_before(child, time, item):
                break
            self._put(place, self._times[child], self._items[child])
            place = child
        self._put(place, time, item)
        return first

    def _is_before(self, place: int, time: float, item: int) -> bool:
        return self._times[place] < time or (self._times[place] == time and self._items[place] < item)

    def _put(self, place: int, time: float, item: int) -> None:
        self._times[place], self._items[place] = time, item
