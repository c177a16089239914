"""From L1 to L0, the bias table and the Fixpipe buffer."""

from ...dialects import cube, tile
from ...dialects.machine import E8M0, FRACTAL_ROWS, Architecture, Layout, Memory, Mode, round_up
from ...dialects.spec.factors import TABLE_GRANULE, Factor
from ..support.builder import Index, emit, first_match, for_, offset
from ..support.matrix import Matrix


def load_table(src: Matrix, dst: Matrix) -> None:
    emit(cube.LoadTableOp, src=src.pointer, dst=dst.pointer, count=round_up(src.cols, TABLE_GRANULE))


def load_to_l0(src: Matrix, dst: Matrix, arch: Architecture) -> None:
    origin, mode = src.origin, Mode.PLAIN
    if isinstance(origin, tile.DecodeOp) and origin.auxiliary:
        mode = Mode.MX if Matrix(origin.auxiliary).dtype == E8M0 else Mode.SPARSE
    factor = Factor("a" if dst.memory is Memory.L0A else "b", src.dtype, src.layout, mode)
    (side, depth), transposes = factor.orient(src.rows, src.cols), factor.is_transposed
    if isinstance(origin, tile.DecodeOp) and origin.window:
        place = {"first_line": src.start[0], "first_k": src.start[1], "lines": side, "depth": depth}
        emit(cube.LoadIm2colOp, src=Matrix(origin.stored).pointer, dst=dst.pointer, **place, window=list(origin.window))
    elif mode is Mode.MX:
        (values, scales), (_, dst_scales) = src.stored(factor), dst.stored(factor)
        emit(
            cube.LoadMxOp,
            **{"src": values.pointer, "dst": dst.pointer, "lines": side, "depth": depth, "src_stride": src.stride},
            **{"src_scales": scales.pointer, "dst_scales": dst_scales.pointer, "scales_stride": scales.stride},
            transpose=transposes,
        )
    elif arch.loads_any_tile or (src.dtype.bits >= 16 if transposes else dst.memory is Memory.L0A):
        ends = {"src": src.pointer, "dst": dst.pointer}
        emit(cube.LoadOp, **ends, lines=side, depth=depth, src_stride=src.stride, transpose=transposes)
    elif transposes:
        _load_squares(src, dst, *factor.padded(side, depth))
    else:
        side, depth = factor.padded(side, depth)
        _load_panels(src.stored(factor), dst.stored(factor), side, depth // factor.k_per_element)


def _load_panels(src: list[Matrix], dst: list[Matrix], side: Index, depth: Index) -> None:
    """The layouts agree, so a tile as tall as its source is one run of fractals. Indices lie like their values."""
    c0, src_stride, dst_stride = src[0].dtype.c0, src[0].stride, dst[0].stride

    def load(k: Index, panels: Index) -> None:
        source, *src_index = (offset(matrix.pointer, k * src_stride) for matrix in src)
        destination, *dst_index = (offset(matrix.pointer, k * dst_stride) for matrix in dst)
        run = {"src": source, "dst": destination, "fractals": side // FRACTAL_ROWS * panels}
        if src_index:
            emit(cube.LoadSparseOp, **run, src_index=src_index[0], dst_index=dst_index[0])
        else:
            emit(cube.Load2dOp, **run, src_stride=1, dst_stride=1)

    def load_each_panel() -> None:
        with for_("k", 0, depth, c0) as k:
            load(k, Index(1))

    first_match([(src_stride.equals(dst_stride), lambda: load(Index(0), depth // c0))], load_each_panel)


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
