"""From L1 to L0."""

from ...dialects import cube
from ...dialects.geometry import Factor
from ...dialects.machine import FRACTAL_ROWS, Architecture, Layout, Memory
from ..builder import Index, emit, first_match, for_, offset
from ..matrix import Matrix


def load_to_l0(src: Matrix, dst: Matrix, arch: Architecture) -> None:
    factor = Factor("a" if dst.memory is Memory.L0A else "b", src.dtype, src.layout)
    side, depth = factor.orient(src.rows, src.cols)
    transposes = factor.is_transposed
    if arch.loads_any_tile or (src.dtype.bits >= 16 if transposes else dst.memory is Memory.L0A):
        ends = {"src": src.pointer, "dst": dst.pointer}
        emit(cube.LoadOp, **ends, lines=side, depth=depth, src_stride=src.stride, transpose=transposes)
    elif transposes:
        _load_squares(src, dst, *factor.padded(side, depth))
    else:
        _load_panels(src, dst, *factor.padded(side, depth))


def _load_panels(src: Matrix, dst: Matrix, side: Index, depth: Index) -> None:
    """The layouts agree, so a tile as tall as its source is one run of fractals."""
    c0, source, destination = src.dtype.c0, src.pointer, dst.pointer

    def load(k: Index, panels: Index) -> None:
        ends = {"src": offset(source, k * src.stride), "dst": offset(destination, k * dst.stride)}
        emit(cube.Load2dOp, **ends, fractals=side // FRACTAL_ROWS * panels, src_stride=1, dst_stride=1)

    def load_each_panel() -> None:
        with for_("k", 0, depth, c0) as k:
            load(k, Index(1))

    first_match([(src.stride.equals(dst.stride), lambda: load(Index(0), depth // c0))], load_each_panel)


def _load_squares(src: Matrix, dst: Matrix, side: Index, depth: Index) -> None:
    """One instruction turns the squares across the tile, at one depth."""
    square, source, destination = src.dtype.square, src.pointer, dst.pointer
    is_zz = dst.layout is Layout.ZZ
    fractal_stride = depth // square if is_zz else Index(1)
    with for_("k", 0, depth, square) as k:
        emit(
            cube.LoadTransposeOp,
            src=offset(source, k * square),
            dst=offset(destination, k * (FRACTAL_ROWS if is_zz else side)),
            squares=side // square,
            src_stride=src.stride // FRACTAL_ROWS,
            dst_stride=fractal_stride * (square // FRACTAL_ROWS),
            dst_fractal_stride=fractal_stride,
        )
