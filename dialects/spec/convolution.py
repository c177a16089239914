"""A convolution as a product: the image's im2col matrix is A, and the weights are B.

A has a row for each output pixel. Its K runs over groups of C0 channels, then the filter's taps, then the group.
The image has to be A because the im2col load always transposes on its way to L0B.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import numpy as np

from ..errors import InputError, UnsupportedError
from ..machine import FRACTAL_ROWS, Architecture, Number, ceil_div, round_up

WINDOW_LIMITS = {"size": 32767, "filter": 511, "stride": 63, "dilation": 255, "padding": 255}
"""What the fields of the im2col load can hold."""
MAX_FIRST_LINE, MAX_FIRST_K = 32767, 65535
"""How far into the im2col matrix a load can start."""


@dataclass(frozen=True)
class Sliding:
    """How a filter moves over an image. Pairs are down, then across."""

    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Zeros at the top, bottom, left and right."""
    dilation: tuple[int, int] = (1, 1)

    def __post_init__(self) -> None:
        if min(*self.stride, *self.dilation) < 1 or min(self.padding) < 0:
            raise InputError("a stride or dilation is at least 1, and padding at least 0")


class Window(NamedTuple, Generic[Number]):
    """All that says which of an image's pixels each element of its im2col matrix is."""

    height: Number
    width: Number
    filter_h: Number
    filter_w: Number
    stride_h: Number
    stride_w: Number
    dilation_h: Number
    dilation_w: Number
    pad_top: Number
    pad_left: Number
    out_width: Number

    @property
    def taps(self) -> Number:
        return self.filter_h * self.filter_w

    def rows_under(self, out_rows: Number) -> Number:
        """The image rows, padding included, that so many rows of the output read."""
        return (out_rows - 1) * self.stride_h + (self.filter_h - 1) * self.dilation_h + 1

    @property
    def right_overhang(self) -> Number:
        """How far the last filter of a row reaches past the image. Where positive, it is the padding at the right."""
        reach = (self.out_width - 1) * self.stride_w + (self.filter_w - 1) * self.dilation_w + 1
        return reach - self.pad_left - self.width

    def bottom_overhang(self, pixels: Number) -> Number:
        """Likewise at the bottom, for the filters of the first `pixels` outputs."""
        return self.rows_under(ceil_div(pixels, self.out_width)) - self.pad_top - self.height


@dataclass(frozen=True)
class Convolution:
    channels: int
    size: tuple[int, int]
    filter: tuple[int, int]
    sliding: Sliding

    def __post_init__(self) -> None:
        if min(self.channels, *self.size, *self.filter) < 1:
            raise InputError("a convolution's channels, image and filter cannot be empty")
        if min(self.out_size) < 1:
            raise InputError(f"the filter {self.filter}, once dilated, is larger than the padded image")
        for name, limit in WINDOW_LIMITS.items():
            if max(values := (vars(self) | vars(self.sliding))[name]) > limit:
                raise UnsupportedError(f"the convolution's {name} is {values}; the im2col load takes at most {limit}")

    def __str__(self) -> str:
        (height, width), (down, across) = self.size, self.sliding.stride
        stride = f" stride {down}×{across}" * (self.sliding.stride != (1, 1))
        return f"conv {self.filter[0]}×{self.filter[1]}{stride} on {self.channels}×{height}×{width}"

    @property
    def out_size(self) -> tuple[int, int]:
        stride, padding, dilation = self.sliding.stride, self.sliding.padding, self.sliding.dilation
        height, width = (
            (self.size[i] + sum(padding[2 * i : 2 * i + 2]) - (self.filter[i] - 1) * dilation[i] - 1) // stride[i] + 1
            for i in range(2)
        )
        return height, width

    @property
    def window(self) -> Window[int]:
        s = self.sliding
        return Window(*self.size, *self.filter, *s.stride, *s.dilation, s.padding[0], s.padding[2], self.out_size[1])

    def depth(self, c0: int) -> int:
        """The product's K, in which zeros fill the last group of channels."""
        return round_up(self.channels, c0) * self.window.taps

    def patch_elements(self, pixels: Any, depth: Any, k_step: Any, c0: int) -> Any:
        """The most of the image that a tile of A reads, if it starts at a multiple of `k_step`. Sizes may be arrays."""
        window, group = self.window, self.window.taps * c0
        latest_start = group - np.gcd(k_step, group)
        groups = np.minimum(ceil_div(latest_start + depth, group), ceil_div(self.channels, c0))
        out_rows = np.minimum(ceil_div(pixels - 1, window.out_width) + 1, self.out_size[0])
        return groups * c0 * np.minimum(window.rows_under(out_rows), window.height) * window.width

    def objections(self, pixels: int, depth: int, c0: int, arch: Architecture) -> Iterator[str]:
        """Why the im2col load cannot address a tile of A of this size in L1. `Patch` says how it does so."""
        window, out_rows = self.window, self.out_size[0]
        rows_between_starts = arch.im2col_line_multiple // math.gcd(arch.im2col_line_multiple, window.out_width)
        skipped_rows = min(rows_between_starts, out_rows) - 1
        rows_in_padding = max(out_rows - 1 - (window.height - 1 + window.pad_top) // window.stride_h, 0)
        end = min((skipped_rows + rows_in_padding + 1) * window.out_width + pixels, out_rows * window.out_width)
        if end - FRACTAL_ROWS > MAX_FIRST_LINE:
            yield f"a tile can end {end:,} pixels into its patch, and an im2col load starts within {MAX_FIRST_LINE:,}"
        if skipped_rows * window.stride_h > WINDOW_LIMITS["padding"]:
            yield (
                f"on architecture {arch} an im2col load starts at a multiple of {arch.im2col_line_multiple} pixels, "
                f"which is too far up with a stride of {window.stride_h} and an output {window.out_width} wide"
            )
        if (end := min(window.taps * c0 - c0 + depth, self.depth(c0))) > MAX_FIRST_K + 1:
            yield f"a tile can end {end:,} along K in its patch, and an im2col load starts within {MAX_FIRST_K:,}"
