"""From lines in GM to fractals in GM, through a vector core."""

from xdsl.ir import SSAValue

from ...dialects import dma, tile, vector
from ...dialects.machine import Memory, ceil_div, round_up
from ...dialects.support.attributes import ScalarAttr, target_of
from ...dialects.support.instruction import dtype_of
from ..builder import Index, emit, for_, if_, offset, select
from ..kernel import allocate, next_turn, outside_loops, slot
from ..matrix import Matrix
from ..spread import conversion_buffer_bytes


def convert_to_fractals(op: tile.CopyOp, conversions: int) -> None:
    """`conversions` is how many share the section's UB."""
    src, dst = Matrix(op.src), Matrix(op.dst)
    dtype, c0, turns = src.dtype, src.dtype.c0, src.layout.fractal is not dst.layout
    with outside_loops(op):
        room = dtype.elements(conversion_buffer_bytes(target_of(op), turns, conversions))
        rings = [allocate(name, dtype, Memory.UB, room, 2) for name in ("lines_ub", "fractals_ub")]
        turned = allocate("turned_ub", dtype, Memory.UB, room) if turns else None
    turn, (lines, length) = next_turn(), src.lines_and_length
    plain, fractal = (slot(ring, turn) for ring in rings)
    pitch = round_up(length, dtype.square if turns else c0)
    emit(dma.CopyOp, src=src.pointer, dst=plain, bursts=lines, length=length, src_stride=src.stride, dst_stride=pitch)
    if turned:
        height = round_up(lines, dtype.square)
        with if_(height > lines):
            emit(vector.DupOp, dst=offset(plain, lines * pitch), count=(height - lines) * pitch, scalar=ScalarAttr(0.0))
        transpose(plain, turned, length, pitch, height)
        plain, lines, length, pitch = turned, length, lines, height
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
