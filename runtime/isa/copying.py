"""Copies between fractal and plain layouts.

NumPy pays for each contiguous run, and a fractal's are only 16 elements long. Seen as one element, a run costs a third.
"""

from functools import cache

import numpy as np

from ..trace.lanes import Array


def copy_runs(dst: Array, src: Array) -> None:
    """Both have the same shape and type, and a contiguous last axis."""
    _runs_of(dst)[...] = _runs_of(src)


def gathered(src: Array) -> Array:
    """A contiguous copy of an array whose last axis is contiguous."""
    return _runs_of(src).copy().view(src.dtype)


def _runs_of(array: Array) -> Array:
    return array.view(_opaque(array.shape[-1] * array.itemsize))


@cache
def _opaque(size: int) -> np.dtype[np.void]:
    return np.dtype((np.void, size))
