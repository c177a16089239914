"""Turns a convolution into a product."""

from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.machine import Architecture, Layout, round_up
from ..dialects.spec.convolution import Window
from ..dialects.spec.schedule import Structure
from .builder import Index, before, emit, maximum, minimum, select
from .kernel import KernelPass, find
from .matrix import Matrix, Output


@dataclass(frozen=True)
class Im2colPass(KernelPass):
    """Multiplies the image's im2col matrix, which only ever exists in L0A, by the weights.

    First the vector cores put the channels of each image, and of each filter, in groups of C0. That is NC1HWC0 layout
    for the images, and makes each filter a column of B.
    """

    name = "cubeline-im2col"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for op in find(kernel, tile.ConvolveOp):
            with before(op):
                output, weights = Output.of(op), Matrix(op.weights)
                depth = _grouped_size(weights)
                filters, images = _grouped("filters", _stacked(weights)), _grouped("images", Matrix(op.image))
                a = images.decoded(output.dst.rows, depth, window=list(op.window)).named("a")
                b = Matrix.view(filters.root.pointer, Layout.COL, depth, output.dst.cols, depth).named("b")
                emit(tile.GemmOp, a=a.value, b=b.value, mode=op.mode, **output.fields)
            Rewriter.erase_op(op)


def _grouped_size(matrix: Matrix) -> Index:
    return matrix.rows * round_up(matrix.cols, matrix.dtype.c0)


def _grouped(name: str, matrices: Matrix) -> Matrix:
    """The matrices in nz layout, with no room between the panels."""
    staged = matrices.staged(name, Layout.NZ, matrices.rows, _grouped_size(matrices))
    emit(tile.CopyOp, src=matrices.value, dst=staged.value)
    return staged


def _stacked(filters: Matrix) -> Matrix:
    """Filters whose channels fill whole groups convert the same as one wide matrix, and in larger pieces."""
    stack = select((filters.cols % filters.dtype.c0).equals(0), maximum(filters.batch, 1), 1)
    rows, cols = filters.rows, filters.cols * stack
    many = {"batch_stride": rows * cols, "matrices": filters.batch // stack}
    return Matrix.view(filters.root.pointer, Layout.COL, rows, cols, rows, **many)


@dataclass(frozen=True)
class Patch:
    """The whole rows of the image that a tile of its im2col matrix reads."""

    image: Matrix
    window: Window[Index]
    first_k: Index
    first_pixel: Index
    """Where the tile starts in the patch's own im2col matrix."""

    @staticmethod
    def under(part: Matrix, arch: Architecture) -> "Patch":
        origin, (pixel, k), c0 = part.origin, part.start, part.dtype.c0
        assert isinstance(origin, tile.DecodeOp)
        window = Window(*map(Index.of, origin.window))
        group_depth, width = window.taps * c0, window.out_width
        group, end_group = k // group_depth, (k + part.cols - 1) // group_depth + 1
        # A tile that sees only padding still gets a row: the nearest one.
        out_row = minimum(pixel // width, (window.height - 1 + window.pad_top) // window.stride_h)
        row = maximum(out_row * window.stride_h - window.pad_top, 0).named("image_row")
        bottom = window.rows_under((pixel + part.rows - 1) // width + 1) - window.pad_top
        rows = maximum(minimum(bottom, window.height) - row, 1).named("image_rows")
        # The patch's matrix starts at an aligned pixel. Rows from there to the tile are not read, so they are padding.
        first_out_row = out_row - out_row % _rows_between_multiples(width, arch.im2col_line_multiple)
        top = first_out_row * window.stride_h - window.pad_top
        place = row * window.width, group * c0, rows * window.width, (end_group - group) * c0
        return Patch(
            Matrix(origin.stored).slice(*place, part.batch_number),
            window._replace(height=rows, pad_top=row - top),
            k - group * group_depth,
            pixel - first_out_row * width,
        )

    def tile_in(self, copy: Matrix, rows: Index, cols: Index) -> Matrix:
        """The tile, read from a copy of the patch."""
        whole = copy.decoded(self.first_pixel + rows, self.first_k + cols, window=list(self.window))
        return whole.slice(self.first_pixel, self.first_k, rows, cols)


def _rows_between_multiples(width: Index, multiple: int) -> Index:
    """The fewest rows that hold a multiple of `multiple` pixels, which is a power of two."""
    rows = Index(multiple)
    for fewer in (2**power for power in reversed(range(multiple.bit_length() - 1))):
        rows = select((width * fewer % multiple).equals(0), fewer, rows)
    return rows
