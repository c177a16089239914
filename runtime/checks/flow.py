"""Which of an instruction's results depend on which of its operands.

A rule takes what an executor takes, but with a mark in place of each element: zero if it is sound, and else the
label of the buffer whose unwritten bytes it came from.
"""

from functools import reduce, singledispatch
from typing import Any

import numpy as np

from ...dialects.machine import FRACTAL_ROWS, SPARSE_GROUP, ceil_div
from ...dialects.machine.codes import unpack_bits
from ...dialects.support.instruction import dtype_of
from ..isa import Effect, cube, dma, vector
from ..trace.lanes import Array

LABELS = 15
BOTH_NIBBLES = 0x11
"""A mark holds its label twice, so that a byte of two 4-bit elements can be taken apart."""


@singledispatch
def flow(effect: Effect[Any], dst: Array, *sources: Any) -> None:
    """By default each element follows from those at the same place."""
    dst[...] = reduce(np.maximum, sources[: len(effect.accesses) - 1], np.uint8(0))


@flow.register
def _(
    effect: dma.Copy | dma.Nd2Nz | cube.Load | cube.LoadMx | cube.LoadSparse | cube.LoadTranspose | cube.LoadIm2col,
    *views: Any,
) -> None:
    """These only move elements, and fill with zeros."""
    effect.executor()(*views)


@flow.register
def _(effect: cube.Mmad, c: Array, a: Array, b: Array, *rest: Any) -> None:
    op, (*others, k, accumulate) = effect.op, rest

    def worst(lines: Array, depth: int, bits: int = dtype_of(op.a).bits) -> Array:
        if bits >= 8:
            return lines[:, :depth].max(1)
        return unpack_bits(lines, 4).reshape(len(lines), -1)[:, : ceil_div(depth * bits, 4)].max(1) * BOTH_NIBBLES

    kept = ceil_div(k, SPARSE_GROUP) * 2 if op.b_index else k
    rows, cols = worst(a.reshape(len(a) * a.shape[1], -1), k), worst(b.reshape(len(b), -1), kept)
    if op.b_index:
        cols = np.maximum(cols, worst(others[0].reshape(len(b), -1), kept, dtype_of(op.b_index).bits))
    if op.a_scales:
        rows, cols = (np.maximum(x, s.max((2, 3)).flat[: len(x)]) for x, s in zip((rows, cols), others, strict=False))
    if op.bias and not accumulate:
        cols = np.maximum(cols, others[-1].reshape(-1))
    sums, product = c[:, : len(rows)], np.maximum(rows[:, None], cols.reshape(-1, 1, FRACTAL_ROWS))
    sums[...] = np.maximum(sums, product) if accumulate else product


@flow.register
def _(effect: cube.Fixpipe, *views: Any) -> None:
    destinations, (src, *scales) = views[: effect.written], views[effect.written :]
    tile = effect.tile_in(src, destinations[0])
    effect.place(np.maximum(tile, scales[0]) if effect.op.scales else tile, destinations)


@flow.register
def _(effect: vector.Arithmetic, dst: Array, *sources: Array) -> None:
    """A source of 4 bits has one mark for two results."""
    dst[...] = reduce(np.maximum, sources).repeat(len(dst) // len(sources[0]))


@flow.register
def _(effect: vector.Compare, mask: Array, lhs: Array, rhs: Array) -> None:
    """A byte may hold results and then filler, so its low nibble is ahead of its label by its leading sound bits."""
    bits = np.pad(np.maximum(lhs, rhs), (0, -len(lhs) % 8)).reshape(-1, 8)
    label, sound = bits.max(1) >> 4, (bits != 0).argmax(1)
    mask[...] = label << 4 | (label + sound) & LABELS


@flow.register
def _(effect: vector.Select, dst: Array, lhs: Array, rhs: Array, mask: Array) -> None:
    label = mask[:, None] >> 4
    bits = np.where(np.arange(8) < (mask[:, None] - label) & LABELS, 0, label * BOTH_NIBBLES)
    dst[...] = np.maximum(np.maximum(lhs, rhs), bits.ravel()[: len(dst)])


@flow.register
def _(effect: vector.Strided, dst: Array, lhs: Array, rhs: Array) -> None:
    dst[...] = np.maximum(lhs.reshape(dst.shape), rhs.reshape(dst.shape))


@flow.register
def _(effect: vector.Reduction, dst: Array, src: Array) -> None:
    dst[...] = effect.groups(src, 0)[:, : dst.shape[1]].max(-1)
