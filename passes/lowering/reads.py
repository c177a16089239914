"""From GM to L1, and fractals back again."""

from xdsl.dialects.builtin import UnitAttr

from ...dialects import dma
from ...dialects.machine import BLOCK_BYTES, E8M0, FRACTAL_ROWS, Memory, ceil_div, round_up
from ..support.builder import DISJOINT, Index, emit, first_match, for_, if_, offset
from ..support.matrix import Matrix


def read_to_l1(src: Matrix, dst: Matrix, line_reads: Index | None) -> None:
    if src.layout.is_broadcast:
        emit(dma.Nd2NzOp, src=src.pointer, dst=dst.pointer, lines=1, length=src.cols, src_stride=1, dst_stride=1)
    elif src.dtype == E8M0:
        _read_scales(src, dst)
    elif src.layout.is_fractal:
        copy_fractals(src, dst)
    else:
        _read_lines(src, dst, line_reads)


def _read_lines(src: Matrix, dst: Matrix, line_reads: Index | None) -> None:
    """Picks the transfer for each tile as CATLASS does."""
    c0, (lines, length) = src.dtype.c0, src.lines_and_length
    source, destination, stride, panel_lines = src.pointer, dst.pointer, src.stride, dst.stride

    def nd2nz(line: Index, lines: Index, start: Index, src_stride: Index) -> dma.Nd2NzOp:
        return emit(
            dma.Nd2NzOp,
            src=offset(source, line * stride + start),
            dst=offset(destination, start * panel_lines + line * c0),
            lines=lines,
            length=length - start,
            src_stride=src_stride,
            dst_stride=panel_lines,
        )

    def copy_each_line() -> None:
        pieces = length // c0
        with for_("line", 0, lines) as line:
            with if_(pieces > 0):
                ends = {"src": offset(source, line * stride), "dst": offset(destination, line * c0)}
                emit(dma.CopyOp, **ends, bursts=pieces, length=c0, src_stride=c0, dst_stride=panel_lines * c0)
            with if_((length % c0 > 0) & is_far):
                nd2nz(line, Index(1), pieces * c0, Index(c0)).attributes[DISJOINT] = UnitAttr()
        # A plain copy moves whole blocks, and the last of a ragged line could lie past the matrix's end.
        with if_((length % c0 > 0) & (stride < dma.STRIDE_LIMIT)):
            nd2nz(Index(0), lines, pieces * c0, stride).attributes[DISJOINT] = UnitAttr()

    def convert_each_line() -> None:
        with for_("line", 0, lines) as line:
            nd2nz(line, Index(1), Index(0), length)

    def copy_all() -> None:
        size = lines * c0
        emit(dma.CopyOp, src=source, dst=destination, bursts=1, length=size, src_stride=size, dst_stride=size)

    is_far = stride >= dma.STRIDE_LIMIT
    first_match(
        [
            *([] if line_reads is None else [(lines <= line_reads, copy_each_line)]),
            (is_far, convert_each_line),
            (length.equals(c0) & stride.equals(c0), copy_all),
        ],
        lambda: nd2nz(Index(0), lines, Index(0), stride),
    )


def copy_fractals(src: Matrix, dst: Matrix) -> None:
    c0, (lines, length) = src.dtype.c0, src.lines_and_length
    source, destination, panels = src.pointer, dst.pointer, ceil_div(length, c0)
    run, src_stride, dst_stride = (
        round_up(lines, BLOCK_BYTES // src.dtype.line_bytes) * c0,
        src.stride * c0,
        dst.stride * c0,
    )

    def copy_each_panel() -> None:
        with for_("panel", 0, panels) as panel:
            ends = {"src": offset(source, panel * src_stride), "dst": offset(destination, panel * dst_stride)}
            emit(dma.CopyOp, **ends, bursts=1, length=run, src_stride=run, dst_stride=run)

    def copy_all() -> None:
        strides = {"src_stride": src_stride, "dst_stride": dst_stride}
        emit(dma.CopyOp, src=source, dst=destination, bursts=panels, length=run, **strides)

    first_match([((dst if dst.memory is Memory.GM else src).stride >= dma.STRIDE_LIMIT, copy_each_panel)], copy_all)


def _read_scales(src: Matrix, dst: Matrix) -> None:
    """To the copy, a panel of GM is a line, and each 32 bytes of it are one fractal of scales."""
    c0, (lines, length) = src.dtype.c0, src.lines_and_length
    source, destination, panels, stride = src.pointer, dst.pointer, length // c0, src.stride * c0
    sizes = {"length": round_up(lines, FRACTAL_ROWS) * c0, "dst_stride": dst.stride // c0}

    def convert_each_panel() -> None:
        with for_("panel", 0, panels) as panel:
            ends = {"src": offset(source, panel * stride), "dst": offset(destination, panel * BLOCK_BYTES)}
            emit(dma.Nd2NzOp, **ends, lines=1, src_stride=1, **sizes)

    first_match(
        [(stride >= dma.STRIDE_LIMIT, convert_each_panel)],
        lambda: emit(dma.Nd2NzOp, src=source, dst=destination, lines=panels, src_stride=stride, **sizes),
    )
