"""Numbers the distinct tuples in a table of integers."""

from collections.abc import Iterable

import numpy as np

from .lanes import Array, Lanes

_WIDEST = 2**31
"""Two numbers below this fit one 64-bit key."""


def distinct(columns: Iterable[Lanes], size: int) -> tuple[Array, Array]:
    """A row for each distinct tuple, in sorted order, and each row's place among those."""
    keys, width = np.zeros(size, np.int64), 1
    for column in columns:
        if type(column) is np.ndarray and size and (low := int(column.min())) < (high := int(column.max())):
            digits, base = _narrowed(column.astype(np.int64, copy=False) - low, high - low + 1)
            keys, width = _narrowed(keys, width)
            keys, width = keys * base + digits, width * base
    places, count = _ranks(keys, width)
    rows = np.empty(count, np.int64)
    rows[places] = np.arange(size)
    return rows, places


def _narrowed(keys: Array, width: int) -> tuple[Array, int]:
    if width <= _WIDEST:
        return keys, width
    ranks, count = _ranks(keys, width)
    return ranks.astype(np.int64), count


def _ranks(keys: Array, width: int) -> tuple[Array, int]:
    """Each key's place among the distinct ones, and their number. Keys are from 0 to below `width`."""
    if width <= 4 * len(keys):  # A table of every possible key is then quicker than a sort.
        is_present = np.zeros(width, bool)
        is_present[keys] = True
        so_far = is_present.cumsum(dtype=np.int32)
        return so_far[keys] - 1, int(so_far[-1])
    present, ranks = np.unique(keys, return_inverse=True)
    return ranks.astype(np.int32), len(present)
