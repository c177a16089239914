"""The convolution load."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ....dialects import cube
from ....dialects.machine import FRACTAL_ROWS, Layout, ceil_div, round_up
from ....dialects.spec.convolution import Window
from ....dialects.support.instruction import dtype_of, memory_of
from ....dialects.support.limits import MAX_FIELD
from ...trace.lanes import Array, Lanes, where
from ..access import Access
from ..effect import Expansion, MoveEffect
from .loads import l0_strides

ROWS = FRACTAL_ROWS


class LoadIm2col(MoveEffect[cube.LoadIm2colOp]):
    @property
    def window(self) -> Window[Lanes]:
        return Window(*(self.scope[value] for value in self.op.window))

    def describe(self) -> tuple[Access, ...]:
        """It counts as reading the whole image, up to the last group of channels that it needs."""
        op, scope, c0, window = self.op, self.scope, dtype_of(self.op.src).c0, self.window
        lines, depth = round_up(scope[op.lines], ROWS), round_up(scope[op.depth], c0)
        down, along = l0_strides(self.chip.arch.operand_layout(memory_of(op.dst)), lines, depth, c0)
        groups = op.channels(scope.__getitem__) // c0
        return (
            Access(op.dst, (lines // ROWS, depth // c0, ROWS, c0), (down, along, c0, 1)),
            Access(op.src, (groups * window.height * window.width, c0), (c0, 1)),
        )

    @property
    def scalars(self) -> tuple[Lanes, ...]:
        return self.scope[self.op.first_line], self.scope[self.op.first_k] // dtype_of(self.op.src).c0, *self.window

    def executor(self) -> Callable[..., None]:
        def gather(dst: Array, image: Array, first_line: int, first_panel: int, *window: int) -> None:
            places, is_inside = _places(Window(*window), first_line, first_panel, *dst.shape[:2])
            np.multiply(image.take(places, axis=0, mode="clip"), is_inside, out=dst)

        return gather

    @property
    def cycles(self) -> Lanes:
        """Each fractal costs whole cycles, by the rows of the output that its 16 pixels span."""
        op, scope, window = self.op, self.scope, self.window
        (fractals, panels), width = self.accesses[0].shape[:2], _positive(window.out_width)
        first, count = scope[op.first_line], min(int(np.max(fractals)), ceil_div(MAX_FIELD, ROWS))
        fields = np.stack(np.broadcast_arrays(first % width, scope[op.lines], width, window.stride_w)).reshape(4, -1)
        # The steps along K repeat their tile's fields, so only the changes are worked out.
        is_new = np.concatenate(([True], np.diff(fields).any(axis=0)))
        place, lines, width, stride = fields[:, is_new, None]
        start = place + np.arange(count) * ROWS
        stop = np.minimum(start + ROWS, place + lines)
        costs = self.chip.arch.im2col_cycles(memory_of(op.dst), stride, (stop - 1) // width - start // width + 1)
        totals = np.where(start < stop, costs, 0).sum(axis=1)
        return (totals[is_new.cumsum() - 1] if len(totals) > 1 else int(totals[0])) * panels

    @property
    def expansion(self) -> Expansion:
        """Registers hold the image's size and the padding value, and on 3510 the destination's stride."""
        return Expansion(register_writes=2 if self.chip.arch.l0a_layout is Layout.ZZ else 3)


def _positive(divisor: Lanes) -> Lanes:
    """A field of zero is the checks' to report."""
    return where(divisor > 0, divisor, 1)


@lru_cache(maxsize=1024)
def _places(window: Window[int], first_line: int, first_panel: int, fractals: int, panels: int) -> tuple[Array, Array]:
    """For each line of each fractal, the image's 32-byte piece that it is, and whether that lies inside the image."""
    out_row, out_col = np.divmod(first_line + np.arange(fractals * ROWS).reshape(-1, 1, ROWS), window.out_width)
    group, tap = np.divmod(first_panel + np.arange(panels)[:, None], window.taps)
    row = out_row * window.stride_h + tap // window.filter_w * window.dilation_h - window.pad_top
    col = out_col * window.stride_w + tap % window.filter_w * window.dilation_w - window.pad_left
    is_inside = (row >= 0) & (row < window.height) & (col >= 0) & (col < window.width)
    return (group * window.height + row) * window.width + col, is_inside[..., None]
