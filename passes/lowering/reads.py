"""From GM to L1."""

from ...dialects import dma
from ...dialects.machine import ceil_div
from ..builder import Index, emit, first_match, for_, if_, offset, param
from ..matrix import Matrix


def read_to_l1(src: Matrix, dst: Matrix) -> None:
    """Picks the transfer for each tile as CATLASS does."""
    if src.layout.is_fractal:
        _read_fractals(src, dst)
        return
    c0, (lines, length) = src.dtype.c0, src.lines_and_length
    source, destination, stride, panel_lines = src.pointer, dst.pointer, src.stride, dst.stride

    def nd2nz(line: Index, lines: Index, start: Index, src_stride: Index) -> None:
        emit(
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
                nd2nz(line, Index(1), pieces * c0, Index(c0))
        # A plain copy moves whole blocks, and the last of a ragged line could lie past the matrix's end.
        with if_((length % c0 > 0) & (stride < dma.STRIDE_LIMIT)):
            nd2nz(Index(0), lines, pieces * c0, stride)

    def convert_each_line() -> None:
        with for_("line", 0, lines) as line:
            nd2nz(line, Index(1), Index(0), length)

    def copy_all() -> None:
        size = lines * c0
        emit(dma.CopyOp, src=source, dst=destination, bursts=1, length=size, src_stride=size, dst_stride=size)

    is_far = stride >= dma.STRIDE_LIMIT
    first_match(
        [
            (lines <= param("line_reads"), copy_each_line),
            (is_far, convert_each_line),
            (length.equals(c0) & stride.equals(c0), copy_all),
        ],
        lambda: nd2nz(Index(0), lines, Index(0), stride),
    )


def _read_fractals(src: Matrix, dst: Matrix) -> None:
    c0, (lines, length) = src.dtype.c0, src.lines_and_length
    source, destination, panels = src.pointer, dst.pointer, ceil_div(length, c0)
    run, src_stride, dst_stride = lines * c0, src.stride * c0, dst.stride * c0

    def copy_each_panel() -> None:
        with for_("panel", 0, panels) as panel:
            ends = {"src": offset(source, panel * src_stride), "dst": offset(destination, panel * dst_stride)}
            emit(dma.CopyOp, **ends, bursts=1, length=run, src_stride=run, dst_stride=run)

    def copy_all() -> None:
        strides = {"src_stride": src_stride, "dst_stride": dst_stride}
        emit(dma.CopyOp, src=source, dst=destination, bursts=panels, length=run, **strides)

    first_match([(src.stride >= dma.STRIDE_LIMIT, copy_each_panel)], copy_all)
