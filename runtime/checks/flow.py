"""Which of an instruction's results depend on which of its operands.

A rule takes what an executor takes, but with a mark in place of each element: zero if it is sound, and else the
label of the buffer whose unwritten bytes it came from.
"""

from functools import reduce, singledispatch
from typing import Any

import numpy as np

from ...dialects.machine import FRACTAL_ROWS
from ..isa import Effect, cube, dma, vector
from ..lanes import Array


@singledispatch
def flow(effect: Effect[Any], dst: Array, *sources: Any) -> None:
    """By default each element follows from those at the same place."""
    dst[...] = reduce(np.maximum, sources[: len(effect.accesses) - 1], np.uint8(0))


@flow.register
def _(effect: dma.Nd2Nz, dst: Array, src: Array) -> None:
    effect.executor()(dst, src)


@flow.register
def _(effect: cube.Mmad, c: Array, a: Array, b: Array, k: int, accumulate: int) -> None:
    rows, cols = a.reshape(-1, b[0].size)[:, :k].max(1), b.reshape(len(b), -1)[:, :k].max(1)
    sums, product = c[:, : len(rows)], np.maximum(rows[:, None], cols.reshape(-1, 1, FRACTAL_ROWS))
    sums[...] = np.maximum(sums, product) if accumulate else product


@flow.register
def _(effect: cube.Fixpipe, dst: Array, src: Array) -> None:
    dst[...] = src.swapaxes(0, 1).reshape(dst.shape) if effect.op.nz else src.reshape(len(src), -1)[:, : dst.shape[1]]


@flow.register
def _(effect: vector.Compare, mask: Array, lhs: Array, rhs: Array) -> None:
    mask[...] = np.maximum.reduceat(np.maximum(lhs, rhs), np.arange(0, len(lhs), 8))


@flow.register
def _(effect: vector.Select, dst: Array, lhs: Array, rhs: Array, mask: Array) -> None:
    dst[...] = np.maximum(np.maximum(lhs, rhs), mask.repeat(8)[: len(dst)])
