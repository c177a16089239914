"""The convolution load."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from ....dialects import cube
from ....dialects.machine import FRACTAL_ROWS, ceil_div, round_up
from ....dialects.spec.convolution import MAX_FIRST_K, MAX_FIRST_LINE, WINDOW_LIMITS, Window
from ....dialects.support.instruction import dtype_of, memory_of
from ....dialects.support.limits import MAX_FIELD, Limit
from ...trace.lanes import Array, Lanes, where
from ..access import Access
from ..effect import MoveEffect
from .loads import l0_strides

ROWS = FRACTAL_ROWS
_LIMITED_AS = ("size",) * 2 + ("filter",) * 2 + ("stride",) * 2 + ("dilation",) * 2 + ("padding",) * 2


class LoadIm2col(MoveEffect[cube.LoadIm2colOp]):
    @property
    def window(self) -> Window[Lanes]:
        return Window(*(self.scope[value] for value in self.op.window))

    @property
    def channels(self) -> Lanes:
        """Whole groups, up to the last that it needs."""
        end, c0 = self.scope[self.op.first_k] + self.scope[self.op.depth], dtype_of(self.op.src).c0
        return ceil_div(end, _positive(self.window.taps) * c0) * c0

    def describe(self) -> tuple[Access, ...]:
        """It counts as reading the whole image, up to the last group of channels that it needs."""
        op, scope, c0, window = self.op, self.scope, dtype_of(self.op.src).c0, self.window
        lines, depth = round_up(scope[op.lines], ROWS), round_up(scope[op.depth], c0)
        down, along = l0_strides(self.chip.arch.operand_layout(memory_of(op.dst)), lines, depth, c0)
        return (
            Access(op.dst, (lines // ROWS, depth // c0, ROWS, c0), (down, along, c0, 1)),
            Access(op.src, (self.channels // c0 * window.height * window.width, c0), (c0, 1)),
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
        totals = (costs * (start < stop)).sum(axis=1)
        return (totals[is_new.cumsum() - 1] if len(totals) > 1 else int(totals[0])) * panels

    def limits(self) -> Iterator[Limit]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.src).c0
        for name, value, kind in zip(Window._fields, self.window, _LIMITED_AS, strict=False):
            yield Limit(name, value, WINDOW_LIMITS[kind], lowest=int(kind != "padding"))
        first_line, lines = scope[op.first_line], scope[op.lines]
        yield Limit("first_line", first_line, MAX_FIRST_LINE, multiple=self.chip.arch.im2col_line_multiple)
        yield Limit("lines", lines, MAX_FIELD // ROWS * ROWS)
        yield Limit("first_k", scope[op.first_k], MAX_FIRST_K, multiple=c0)
        yield Limit("depth", scope[op.depth], MAX_FIELD, multiple=c0)
        yield Limit("a count of channels", self.channels, MAX_FIELD)
        yield Limit("out_width", self.window.out_width, MAX_FIELD, lowest=1)
        # The instruction takes no output size. It works that out from the image and its four paddings.
        window = self.window._replace(out_width=_positive(self.window.out_width))
        right, bottom = window.right_overhang, window.bottom_overhang(first_line + lines)
        yield Limit("padding at the right", where(right > 0, right, 0), WINDOW_LIMITS["padding"])
        yield Limit("padding at the bottom", where(bottom > 0, bottom, 0), WINDOW_LIMITS["padding"])
        left_out = where(right < 0, -right // _positive(window.stride_w), 0)
        yield Limit("a count of filters that fit a row after out_width", left_out, 0)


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
