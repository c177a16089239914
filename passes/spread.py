"""Cuts a whole matrix's vector work into pieces, and deals them to the vector cores."""

from collections.abc import Generator
from contextlib import contextmanager

from ..dialects import tile
from ..dialects.machine import FRACTAL_BYTES, FRACTAL_ROWS, Chip, CoreKind, Memory, ceil_div, round_up
from ..dialects.spec.schedule import Engine, Structure
from ..dialects.vector import MAX_REPEATS
from .builder import Index, emit, for_, maximum, minimum, param, select
from .kernel import cores
from .matrix import Matrix, Output

MIN_CHUNK = 64
"""Elements: 256 bytes of an accumulator, which is one vector repeat."""
_NARROW_LINES = 1024
"""A matrix with more lines than this, and short ones, is converted in tall pieces."""
_NARROW_BYTES = 768
_TALLEST_PIECE = 128

Place = tuple[Index, Index, Index, Index, Index]
"""Row, column, rows, columns, and number in the batch."""


@contextmanager
def dealt(matrix: Matrix, lines: Index, length: Index, core: Index, count: Index) -> Generator[Place]:
    """A loop over this core's pieces of `lines` by `length`, dealt round-robin along the lines first."""
    outer, inner = matrix.lines_and_length
    down, across = ceil_div(outer, lines), ceil_div(inner, length)
    with for_("piece", core, down * across * matrix.batch, count) as piece:
        line, place = piece // across % down * lines, piece % across * length
        row, col = matrix.layout.outer_inner(line, place)
        rows, cols = matrix.layout.outer_inner(minimum(lines, outer - line), minimum(length, inner - place))
        yield row, col, rows, cols, piece // (across * down)


def spread_map(
    output: Output, src: Matrix | None, structure: Structure, planes: tuple[Index, Index] | tuple[()] = ()
) -> None:
    """Gives each core an even share of the lines, or of their length where the lines are few."""
    dst = output.dst
    with cores(CoreKind.VECTOR, structure) as (core, count):
        if dst.root.blocks:
            lines, length = dst.layout.outer_inner(*map(Index.of, dst.root.blocks))
        elif structure.engine is Engine.VECTOR:
            lines, length = param("m1"), param("n1")
        else:
            outer, inner = dst.lines_and_length
            cores_per_matrix = maximum(count // maximum(dst.batch, 1), 1)
            cores_per_line = maximum(cores_per_matrix // maximum(outer, 1), 1)
            lines = maximum(ceil_div(outer, cores_per_matrix), 1)
            length = maximum(round_up(ceil_div(inner, cores_per_line), MIN_CHUNK), MIN_CHUNK)
        with dealt(dst, lines, length, core, count) as place:
            output.slice(*place).map(src and src.slice(*place), *planes)


def conversion_buffer_bytes(chip: Chip, turns: bool, conversions: int = 1) -> int:
    """Each of a section's conversions to fractals has two buffers in and two out, and one more if it turns lines."""
    fractals = chip.usable(Memory.UB) // conversions // (4 + turns) // FRACTAL_BYTES
    return max(min(fractals, MAX_REPEATS), 1 + turns) * FRACTAL_BYTES


def spread_copy(src: Matrix, dst: Matrix, structure: Structure, chip: Chip) -> None:
    turns = src.layout.fractal is not dst.layout
    room = src.dtype.elements(conversion_buffer_bytes(chip, turns))
    piece = (_turned_piece if turns else _piece)(dst, room)
    with cores(CoreKind.VECTOR, structure) as section, dealt(dst, *piece, *section) as place:
        emit(tile.CopyOp, src=src.slice(*place).value, dst=dst.slice(*place).value)


def _piece(dst: Matrix, room: int) -> tuple[Index, Index]:
    """One fractal tall and as even in length as fits a buffer, but taller where the matrix is narrow."""
    dtype, (outer, inner) = dst.dtype, dst.lines_and_length
    length = maximum(round_up(inner // maximum(ceil_div(inner, room // FRACTAL_ROWS), 1), dtype.c0), dtype.c0)
    is_narrow = (outer > _NARROW_LINES) & (inner < dtype.elements(_NARROW_BYTES))
    tall = minimum(Index(room) // length // FRACTAL_ROWS * FRACTAL_ROWS, _TALLEST_PIECE)
    return select(is_narrow, tall, FRACTAL_ROWS), length


def _turned_piece(dst: Matrix, room: int) -> tuple[Index, Index]:
    """As tall as a repeat stride can span, since the new lines lie along the old ones in GM."""
    square = dst.dtype.square
    tallest = min(MAX_REPEATS, room // square) // square * square
    lines = minimum(round_up(dst.lines_and_length[0], square), tallest)
    return lines, Index(room) // lines // square * square
