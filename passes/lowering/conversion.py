"""From lines in GM to fractals in GM, through a vector core."""

from xdsl.ir import SSAValue

from ...dialects import dma, vector
from ...dialects.machine import Memory, ceil_div, round_up
from ...dialects.support.attributes import ScalarAttr
from ...dialects.support.instruction import dtype_of
from ..support.buffers import next_slot_of_new_ring
from ..support.builder import Index, emit, for_, if_, offset, select
from ..support.matrix import Matrix


def convert_to_fractals(src: Matrix, dst: Matrix, room: Index) -> None:
    dtype, c0, transposes = src.dtype, src.dtype.c0, src.layout.fractal is not dst.layout
    plain, fractal = (next_slot_of_new_ring(name, dtype, Memory.UB, room, 2) for name in ("lines_ub", "fractals_ub"))
    lines, length = src.lines_and_length
    pitch = round_up(length, dtype.square if transposes else c0)
    emit(dma.CopyOp, src=src.pointer, dst=plain, bursts=lines, length=length, src_stride=src.stride, dst_stride=pitch)
    if transposes:
        transposed = next_slot_of_new_ring("transposed_ub", dtype, Memory.UB, room, 1)
        height = round_up(lines, dtype.square)
        with if_(height > lines):
            emit(vector.DupOp, dst=offset(plain, lines * pitch), count=(height - lines) * pitch, scalar=ScalarAttr(0.0))
        transpose(plain, transposed, length, pitch, height)
        plain, lines, length, pitch = transposed, length, lines, height
    store_as_fractals(plain, fractal, lines, length, pitch, dst)


def store_as_fractals(
    plain: SSAValue, fractal: SSAValue, lines: Index, length: Index, pitch: Index, dst: Matrix
) -> None:
    """From lines in UB, through the buffer `fractal`. Both have room for a multiple of eight lines."""
    c0 = dst.dtype.c0
    panels = ceil_div(length, c0)
    # One instruction takes eight lines of every panel, or every line of one panel: whichever makes fewer.
    group, pitch = vector.BLOCKS_PER_REPEAT, pitch // c0
    groups, height = ceil_div(lines, group), round_up(lines, group)
    by_panel = (panels < groups) & (pitch * group <= vector.MAX_REPEATS)
    with for_("strip", 0, select(by_panel, panels, groups)) as strip:
        emit(
            vector.CopyOp,
            src=offset(plain, strip * select(by_panel, 1, pitch * group) * c0),
            dst=offset(fractal, strip * select(by_panel, height, group) * c0),
            repeats=select(by_panel, groups, panels),
            blocks=group,
            src_block_stride=pitch,
            src_repeat_stride=select(by_panel, pitch * group, 1),
            dst_block_stride=1,
            dst_repeat_stride=select(by_panel, group, height),
        )
    strides = {"src_stride": height * c0, "dst_stride": dst.stride * c0}
    emit(dma.CopyOp, src=fractal, dst=dst.pointer, bursts=panels, length=lines * c0, **strides)


def transpose(src: SSAValue, dst: SSAValue, lines: Index, src_pitch: Index, dst_pitch: Index) -> None:
    """Makes `lines` lines of `dst` from `dst_pitch` lines of `src`, in whole squares."""
    square = dtype_of(src).square
    repeats = dst_pitch // square
    step = select(repeats > 1, square, 0)  # With one repeat, the chip adds the repeat strides to the addresses.
    with for_("square", 0, lines, square) as line:
        emit(
            vector.TransOp,
            src=offset(src, line),
            dst=offset(dst, line * dst_pitch),
            repeats=repeats,
            src_pitch=src_pitch,
            src_repeat_stride=src_pitch * step,
            dst_pitch=dst_pitch,
            dst_repeat_stride=step,
        )
