"""The convolution load."""

from xdsl.irdl import operand_def, var_operand_def

from ..spec.convolution import Window
from ..support.instruction import MOVE, dtype_of, require
from ..support.syntax import INDEX, operation
from .loads import OperandLoad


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
