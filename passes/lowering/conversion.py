"""From lines in GM to fractals in GM, through a vector core."""

from ...dialects import dma, tile, vector
from ...dialects.attributes import target_of
from ...dialects.machine import Memory, ceil_div
from ..builder import emit, offset, pieces
from ..kernel import allocate, next_turn, outside_loops, slot
from ..matrix import Matrix
from ..spread import conversion_buffer_bytes


def convert_to_fractals(op: tile.CopyOp) -> None:
    src, dst = Matrix(op.src), Matrix(op.dst)
    dtype, c0, (lines, length) = src.dtype, src.dtype.c0, src.lines_and_length
    with outside_loops(op):
        room = dtype.elements(conversion_buffer_bytes(target_of(op)))
        rings = [allocate(name, dtype, Memory.UB, room, 2) for name in ("lines_ub", "fractals_ub")]
    turn, panels = next_turn(), ceil_div(length, c0)
    plain, fractal = (slot(ring, turn) for ring in rings)
    emit(
        dma.CopyOp,
        src=src.pointer,
        dst=plain,
        bursts=lines,
        length=length,
        src_stride=src.stride,
        dst_stride=panels * c0,
    )
    with pieces("line", lines, vector.BLOCKS_PER_REPEAT) as (line, count):
        emit(
            vector.CopyOp,
            src=offset(plain, line * panels * c0),
            dst=offset(fractal, line * c0),
            repeats=panels,
            blocks=count,
            src_block_stride=panels,
            src_repeat_stride=1,
            dst_block_stride=1,
            dst_repeat_stride=lines,
        )
    emit(
        dma.CopyOp,
        src=fractal,
        dst=dst.pointer,
        bursts=panels,
        length=lines * c0,
        src_stride=lines * c0,
        dst_stride=dst.stride * c0,
    )
