"""Adds up the parts of a split K on the cube cores, as the product of a row of ones and a matrix of the parts.

Each part is one row of that matrix. A product with 1.0 is exact in f32, and a column of the result depends on no other,
so this is the sum that the vector cores would make, without the cost of launching them.
"""

from ...dialects import tile
from ...dialects.machine import FRACTAL_ROWS, CoreKind, Layout, Memory, ceil_div, round_up
from ...dialects.spec.schedule import Pipeline
from ...dialects.support.attributes import MatrixKind, PipelineAttr, ScalarAttr
from ..support.buffers import cores
from ..support.builder import Index, emit, for_, maximum, minimum
from ..support.elementwise import Map
from ..support.matrix import Block, Matrix

LONGEST_PIECE = 512
"""Sums in one task. Two slices of 16 parts of that length fill L0B."""
LONGEST_PIECE_WITH_INPUTS = 256
"""As many as the bias table holds."""
PIECE_GRANULE = 32
"""One sector of L2, in f32."""
FEW_PARTS = 16
"""So many are read by a plain copy for each, as CATLASS reads a tile of few lines."""
_K_TILES = 2 * FRACTAL_ROWS, FRACTAL_ROWS
_PIPELINE = Pipeline(slots=(4, 2))


def sum_on_cubes(work: Map, number: int, parts: Matrix, count: Index) -> None:
    """Runs `work` on `count` cube cores, with the sums of the columns of `parts` as its input `number`.

    Those columns follow the elements of the result, row after row.
    """
    c, dtype = work.dst, parts.dtype
    longest = LONGEST_PIECE if len(work.inputs) == 1 else LONGEST_PIECE_WITH_INPUTS
    lines = c.matrices * c.rows
    share = round_up(maximum(ceil_div(lines * c.cols, count), 1), PIECE_GRANULE)
    width = minimum(share, longest).named("piece_width")
    per_line = maximum(ceil_div(c.cols, width), 1)
    with cores(CoreKind.CUBE, count) as core:
        ones = Matrix.buffer(MatrixKind(dtype, Layout.NZ, Memory.L1), 1, parts.rows, ()).named("ones")
        emit(tile.FillOp, dst=ones.value, scalar=ScalarAttr(1.0))
        with for_("piece", core, lines * per_line, count) as piece:
            line, col = piece // per_line, piece % per_line * width
            cols = minimum(width, c.cols - col)
            sums = Matrix.buffer(MatrixKind(dtype, Layout.NZ, Memory.L0C), 1, cols, (1, width), slots=2).named("total")
            emit(
                tile.MmaOp,
                a=ones.value,
                b=parts.slice(0, line * c.cols + col, parts.rows, cols).value,
                c=sums.value,
                accumulate=Index(False),
                k_tiles=list(_K_TILES),
                line_reads=FEW_PARTS,
                pipeline=PipelineAttr(_PIPELINE),
            )
            height = maximum(c.rows, 1)
            work.slice(Block(line % height, col, Index(1), cols, line // height)).reading(number, sums).emit()
