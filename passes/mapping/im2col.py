"""Reads an image as its im2col matrix, which only ever exists in L0A."""

from dataclasses import dataclass

from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.machine import Architecture, Layout, round_up
from ...dialects.spec.convolution import Window
from ..support.builder import Index, emit, maximum, minimum, select
from ..support.matrix import Matrix
from ..support.rewriting import KernelPass, Pattern


class GroupChannels(Pattern[tile.Im2colOp]):
    def rewrite(self, op: tile.Im2colOp, rewriter: PatternRewriter) -> None:
        images = in_channel_groups("images", Matrix(op.image), Index.of(op.cores))
        channels, batch = round_up(images.cols, images.dtype.c0), list(images.batch or ())
        filled = Matrix.view(images.storage, Layout.NZ, images.rows, channels, images.rows, batch=batch)
        rewriter.replace(op, (), [filled.decoded(op.rows, op.cols, window=list(op.window), room=op.room).value])


@dataclass(frozen=True)
class Im2colPass(KernelPass):
    """Has the vector cores put each image of a `tile.im2col` in NC1HWC0 layout, which the im2col load reads."""

    name = "cubeline-im2col"
    patterns = (GroupChannels(),)


def in_channel_groups(name: str, matrices: Matrix, cores: Index) -> Matrix:
    """Matrices with a column for each channel, in nz layout with no room between the panels."""
    size = matrices.rows * round_up(matrices.cols, matrices.dtype.c0)
    grouped = matrices.in_workspace(name, Layout.NZ, matrices.rows, size)
    emit(tile.CopyOp, src=matrices.value, dst=grouped.value, cores=cores)
    return grouped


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
