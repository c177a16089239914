"""Turns a convolution into a product."""

from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.machine import Layout, round_up
from ..dialects.spec.convolution import Window
from ..dialects.spec.schedule import Structure
from .builder import Index, before, emit, maximum, minimum, select
from .kernel import KernelPass, find
from .matrix import Matrix, Output


@dataclass(frozen=True)
class Im2colPass(KernelPass):
    """Multiplies the weights, as A, by the image's im2col matrix, which only ever exists in L0B.

    First the vector cores put the channels of each image, and of each filter, in groups of C0. That is NC1HWC0 layout
    for the images, and makes each filter a row of A.
    """

    name = "cubeline-im2col"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for op in find(kernel, tile.ConvolveOp):
            with before(op):
                output, weights = Output.of(op), Matrix(op.weights)
                depth = _grouped_size(weights)
                filters, images = _grouped("filters", _stacked(weights)), _grouped("images", Matrix(op.image))
                a = Matrix.view(filters.root.pointer, Layout.ROW, output.dst.rows, depth, depth).named("a")
                b = images.decoded(depth, output.dst.cols, window=list(op.window)).named("b")
                emit(tile.GemmOp, a=a.value, b=b.value, mode=op.mode, **output.fields)
            Rewriter.erase_op(op)


def _grouped_size(matrix: Matrix) -> Index:
    return round_up(matrix.rows, matrix.dtype.c0) * matrix.cols


def _grouped(name: str, matrices: Matrix) -> Matrix:
    """The matrices in zn layout, with no room between the panels."""
    staged = matrices.staged(name, Layout.ZN, matrices.cols, _grouped_size(matrices))
    emit(tile.CopyOp, src=matrices.value, dst=staged.value)
    return staged


def _stacked(filters: Matrix) -> Matrix:
    """Filters whose channels fill whole groups convert the same as one tall matrix, and in larger pieces."""
    stack = select((filters.rows % filters.dtype.c0).equals(0), maximum(filters.batch, 1), 1)
    rows, cols = filters.rows * stack, filters.cols
    many = {"batch_stride": rows * cols, "matrices": filters.batch // stack}
    return Matrix.view(filters.root.pointer, Layout.ROW, rows, cols, cols, **many)


@dataclass(frozen=True)
class Patch:
    """The whole rows of the image that a tile of its im2col matrix reads."""

    image: Matrix
    window: Window[Index]
    first_k: Index
    first_pixel: Index
    """Where the tile starts in the patch's own im2col matrix."""

    @staticmethod
    def under(part: Matrix) -> "Patch":
        origin, (k, pixel), c0 = part.origin, part.start, part.dtype.c0
        assert isinstance(origin, tile.DecodeOp)
        window = Window(*map(Index.of, origin.window))
        group_depth, width = window.taps * c0, window.out_width
        group, end_group = k // group_depth, (k + part.rows - 1) // group_depth + 1
        # A tile that sees only padding still gets a row: the nearest one.
        out_row = minimum(pixel // width, (window.height - 1 + window.pad_top) // window.stride_h)
        top = out_row * window.stride_h - window.pad_top
        bottom = window.rows_under((pixel + part.cols - 1) // width + 1) - window.pad_top
        row = maximum(top, 0).named("image_row")
        rows = maximum(minimum(bottom, window.height) - row, 1).named("image_rows")
        place = group * c0, row * window.width, (end_group - group) * c0, rows * window.width
        return Patch(
            Matrix(origin.stored).slice(*place, part.batch_number),
            window._replace(height=rows, pad_top=row - top),
            k - group * group_depth,
            pixel - out_row * width,
        )

    def tile_in(self, copy: Matrix, rows: Index, cols: Index) -> Matrix:
        """The tile, read from a copy of the patch."""
        whole = copy.decoded(self.first_k + rows, self.first_pixel + cols, window=list(self.window))
        return whole.slice(self.first_k, self.first_pixel, rows, cols)
