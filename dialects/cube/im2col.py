"""The convolution load."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from xdsl.irdl import operand_def, var_operand_def

from ..machine import FRACTAL_ROWS, Memory, ceil_div
from ..spec.convolution import MAX_FIRST_K, MAX_FIRST_LINE, WINDOW_LIMITS, Window
from ..support.instruction import MOVE, dtype_of, memory_of, require
from ..support.limits import MAX_FIELD, Limit, Values
from ..support.syntax import INDEX, operation
from .loads import OperandLoad

_LIMITED_AS = ("size", "size", "filter", "filter", "stride", "stride", "dilation", "dilation", "padding", "padding")


@operation(*MOVE)
class LoadIm2colOp(OperandLoad):
    """LoadData 3D: `lines` output pixels by `depth` of an image's im2col matrix, from `first_line` and `first_k` on.

    The image is in NC1HWC0 layout, and reads as zero beyond its edges. `window` is its height and width, the filter's,
    the two strides, the two dilations, the padding at the top and left, and the output's width. The destination must
    be L0A: towards L0B the instruction always transposes, so the checks report that.

    It is one `LoadData` with `LoadData3DParamsV2` on 2201. On 3510 it is `SetLoadDataRepeatWithStride`, whose
    `dstStride` is the fractals that `lines` make, and then `LoadDataWithStride`. The fields that it does not name are:

    - `mExtension`: `lines`, rounded up to 16. What the extra lines hold is unspecified.
    - `channelSize`: whole groups of C0 channels, up to the last that `first_k + depth` reaches.
    - The padding at the right and at the bottom: the least that gives the output's width, and the last of `lines`.

    For example:

        cube.load_im2col %image to %a_l0 first_line(%p) first_k(%k) lines(%m) depth(%k0)
          window(%h, %w, %c3, %c3, %c1, %c1, %c1, %c1, %c1, %c1, %w) : memref<?xf16, "l1"> to memref<?xf16, "l0a">
    """

    name = "cube.load_im2col"
    first_line = operand_def(INDEX)
    first_k = operand_def(INDEX)
    lines = operand_def(INDEX)
    depth = operand_def(INDEX)
    window = var_operand_def(INDEX)

    def verify_operands(self) -> None:
        super().verify_operands()
        require(len(self.window) == len(Window._fields), f"a window is {', '.join(Window._fields)}")
        require(dtype_of(self.src).bits >= 8, "the im2col load takes types of 8 bits or more")

    def channels(self, value: Values) -> Any:
        """The call's `channelSize`."""
        taps, c0 = Window(*map(value, self.window)).taps, dtype_of(self.src).c0
        # `limits` reports a filter of no taps. Until then, count it as one tap, in ints and expressions alike.
        group_depth = (taps + (taps == 0)) * c0
        return ceil_div(value(self.first_k) + value(self.depth), group_depth) * c0

    def objections(self) -> Iterator[str]:
        yield from super().objections()
        if memory_of(self.dst) is Memory.L0B:
            yield "writes l0b, where the chip transposes the im2col matrix, so the image must be A and go to l0a"

    def limits(self, value: Values) -> Iterator[Limit]:
        window, c0 = Window(*map(value, self.window)), dtype_of(self.src).c0
        for name, size, kind in zip(Window._fields, window, _LIMITED_AS, strict=False):
            yield Limit(name, size, WINDOW_LIMITS[kind], lowest=0 if kind == "padding" else 1)
        yield Limit("out_width", window.out_width, MAX_FIELD, lowest=1)
        first_line, lines = value(self.first_line), value(self.lines)
        yield Limit("first_line", first_line, MAX_FIELD)
        yield Limit("first_line", first_line, MAX_FIRST_LINE, because="the load's page allows no more")
        yield Limit("first_line", first_line, multiple=self.arch.im2col_line_multiple, because="the header asserts it")
        yield Limit("lines", lines, MAX_FIELD // FRACTAL_ROWS * FRACTAL_ROWS)
        yield Limit("first_k", value(self.first_k), MAX_FIRST_K, multiple=c0)
        yield Limit("depth", value(self.depth), MAX_FIELD, multiple=c0)
        yield Limit("a count of channels", self.channels(value), MAX_FIELD)

        derived = "the chip works the output's size out from the image and its padding"
        window = window._replace(out_width=np.maximum(window.out_width, 1))
        right, bottom = window.right_overhang, window.bottom_overhang(first_line + lines)
        for name, overhang in (("padding at the right", right), ("padding at the bottom", bottom)):
            yield Limit(name, overhang, WINDOW_LIMITS["padding"], when=overhang > 0, because=derived)
        left_out = -right // np.maximum(window.stride_w, 1)
        yield Limit("a count of outputs past out_width", left_out, 0, when=right < 0, because=derived)
