"""Converts a matrix to fractals on the cube cores: ND2NZ brings each piece to L1, and a plain copy writes it back."""

from ...dialects import tile
from ...dialects.machine import CoreKind, Memory, ceil_div, round_up
from ...dialects.support.attributes import MatrixKind
from ..support.buffers import cores
from ..support.builder import Index, emit, maximum, minimum
from ..support.matrix import Matrix
from .spread import own_pieces

LONGEST_LINE_BYTES = 4096
PIECE_BYTES = 64 * 1024
FEWEST_PIECES = 2
"""For each core, so that one is written while the next is read."""
_SLOTS = 3
_LINES_IN_SECTOR = 4
"""Of a panel. Pieces are that many lines tall, or a multiple, so that no two write parts of one sector."""


def convert_on_cubes(src: Matrix, dst: Matrix, count: Index) -> None:
    """Pieces have lines as long as can be, which ND2NZ reads fastest, and come to about the same for every core."""
    dtype, (outer, inner) = src.dtype, (maximum(size, 1) for size in src.lines_and_length)
    room, matrices = dtype.elements(PIECE_BYTES), maximum(src.matrices, 1)
    rounds = maximum(ceil_div(outer * inner * matrices, count * room), FEWEST_PIECES)
    pieces = maximum(rounds * count // matrices, 1)
    across = maximum(ceil_div(inner, dtype.elements(LONGEST_LINE_BYTES)), pieces // ceil_div(outer, _LINES_IN_SECTOR))
    length = round_up(ceil_div(inner, across), dtype.c0).named("piece_length")
    lines = round_up(ceil_div(outer, maximum(pieces // across, 1)), _LINES_IN_SECTOR)
    tallest = Index(room) // length // dtype.square * dtype.square
    lines = minimum(lines, maximum(tallest, dtype.square)).named("piece_lines")
    with cores(CoreKind.CUBE, count) as core, own_pieces(src, lines, length, core, count) as piece:
        kind, largest = MatrixKind(dtype, dst.layout, Memory.L1), src.layout.outer_inner(lines, length)
        staged = Matrix.buffer(kind, piece.rows, piece.cols, largest, _SLOTS).named("piece_l1")
        emit(tile.CopyOp, src=src.slice(*piece).value, dst=staged.value)
        emit(tile.CopyOp, src=staged.value, dst=dst.slice(*piece).value)
