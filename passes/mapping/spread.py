"""Cuts a matrix's vector work into pieces, for several cores to take in turn."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager
from typing import cast

from xdsl.ir import Operation

from ...dialects import tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import FRACTAL_BYTES, FRACTAL_ROWS, Chip, CoreKind, Layout, Memory, ceil_div, round_up
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import section_of
from ...dialects.support.location import located
from ...dialects.vector import MAX_REPEATS
from ..support.buffers import cores
from ..support.builder import Index, after, before, emit, for_, maximum, minimum, select
from ..support.elementwise import Map
from ..support.matrix import Block, Matrix
from ..support.walk import find, phase_of

MIN_CHUNK = 64
"""Elements: 256 bytes of an accumulator, which is one vector repeat."""
_NARROW_LINES = 1024
"""A matrix with more lines than this, and short ones, is converted in tall pieces."""
_NARROW_BYTES = 768
_TALLEST_PIECE = 128


@contextmanager
def own_pieces(matrix: Matrix, lines: Index, length: Index, core: Index, count: Index) -> Generator[Block]:
    """A loop over one core's pieces of `lines` by `length`, in a cyclic distribution along the lines first."""
    outer, inner = matrix.lines_and_length
    down, across = ceil_div(outer, lines), ceil_div(inner, length)
    with for_("piece", core, down * across * matrix.matrices, count) as piece:
        line, place = piece // across % down * lines, piece % across * length
        size = minimum(lines, outer - line), minimum(length, inner - place)
        yield Block(
            *matrix.layout.outer_inner(line, place), *matrix.layout.outer_inner(*size), piece // (across * down)
        )


def spread_map(work: Map, count: Index, piece: Sequence[Index] = ()) -> None:
    """By default each core gets an even share of the lines, or of their length where the lines are few."""
    dst = work.dst
    with cores(CoreKind.VECTOR, count) as core:
        if piece:
            lines, length = piece
        else:
            outer, inner = dst.lines_and_length
            cores_per_matrix = maximum(count // maximum(dst.matrices, 1), 1)
            cores_per_line = maximum(cores_per_matrix // maximum(outer, 1), 1)
            lines = maximum(ceil_div(outer, cores_per_matrix), 1)
            length = maximum(round_up(ceil_div(inner, cores_per_line), MIN_CHUNK), MIN_CHUNK)
        if work.reduce:  # A row stays with one core.
            length = maximum(dst.cols, 1)
        with own_pieces(dst, lines, length, core, count) as block:
            work.slice(block).emit()


def conversion_room(chip: Chip, src: Matrix, dst: Matrix, sharers: int) -> int:
    """Elements. A conversion to fractals has two buffers in and two out, and one more if it transposes."""
    transposes = src.layout.fractal is not dst.layout
    fractals = chip.usable(Memory.UB) // sharers // (4 + transposes) // FRACTAL_BYTES
    return src.dtype.elements(max(min(fractals, MAX_REPEATS), 1 + transposes) * FRACTAL_BYTES)


def spread_copy(op: tile.CopyOp, core: Index, count: Index) -> None:
    """A copy within GM, as copies of pieces that fit its share of UB."""
    src, dst, section = Matrix(op.src), Matrix(op.dst), section_of(op)
    room = conversion_room(target_of(op), src, dst, _users_of_ub(section) if section else 1)
    piece = _piece(dst, room) if src.layout.fractal is dst.layout else _transposed_piece(dst, room)
    with own_pieces(dst, *piece, core, count) as block:
        emit(tile.CopyOp, src=src.slice(*block).value, dst=dst.slice(*block).value, room=room)


def _users_of_ub(section: Operation) -> int:
    conversions = [op for op in find(section, tile.CopyOp) if op.is_conversion]
    has_maps, has_accumulators = bool(find(section, tile.MapOp)), bool(find(section, tile.MmaOp))
    return len(conversions) + has_maps + 6 * (has_maps and has_accumulators)  # Those may be handed off through UB.


def _piece(dst: Matrix, room: int) -> tuple[Index, Index]:
    """One fractal tall and as even in length as fits a buffer, but taller where the matrix is narrow."""
    dtype, (outer, inner) = dst.dtype, dst.lines_and_length
    length = maximum(round_up(inner // maximum(ceil_div(inner, room // FRACTAL_ROWS), 1), dtype.c0), dtype.c0)
    is_narrow = (outer > _NARROW_LINES) & (inner < dtype.elements(_NARROW_BYTES))
    tall = minimum(Index(room) // length // FRACTAL_ROWS * FRACTAL_ROWS, _TALLEST_PIECE)
    return select(is_narrow, tall, FRACTAL_ROWS), length


def _transposed_piece(dst: Matrix, room: int) -> tuple[Index, Index]:
    """As tall as a repeat stride can span, since the new lines lie along the old ones in GM."""
    square = dst.dtype.square
    tallest = min(MAX_REPEATS, room // square) // square * square
    lines = minimum(round_up(dst.lines_and_length[0], square), tallest)
    return lines, Index(room) // lines // square * square


def copy_whole(src: Matrix, dst: Matrix, count: Index, piece: Sequence[Index] = ()) -> Operation:
    """For all vector cores to share, in whatever layout `dst` has."""
    if dst.layout.is_fractal:
        return emit(tile.CopyOp, src=src.value, dst=dst.value, cores=count)
    return Map.copying(src, dst).emit(cores=count, piece=list(piece))


def write_through_rows(op: tile.MapOp, count: Index) -> None:
    """Sends all that `op`'s section writes of its matrix to the workspace, in rows, and converts that afterwards."""
    phase, whole = phase_of(op), Matrix(op.dst).whole
    if phase.is_ancestor(whole.op):
        message = f"a map can write {whole.layout} layout only to a matrix that is made outside all tasks"
        raise UnsupportedError(located(op, message))
    with before(phase):
        rows = whole.in_workspace("rows", Layout.ROW, None, whole.rows * whole.cols)
    whole.replace_with(rows, within=phase)
    with after(phase):
        if not whole.layout.is_fractal:
            spread_map(Map.copying(rows, whole), count)
            return
        copy = cast(tile.CopyOp, copy_whole(rows, whole, count))
        with cores(CoreKind.VECTOR, count) as core:
            spread_copy(copy, core, count)
    copy.detach()
    copy.erase()
