"""From L1 to L0, the bias table and the Fixpipe buffer."""

from .....dialects import cube
from .....dialects.cube.loads import TileLoad
from .....dialects.machine import E8M0, FRACTAL_ROWS, MX_BLOCK, Memory, ceil_div, round_up
from .....dialects.spec.convolution import Window
from .....dialects.support.instruction import dtype_of, memory_of
from ..expressions import Expr, call, compare, maximum
from ..pointers import C_TYPES
from ..writer import Writer, rule

_TABLE_UNITS = {"2201": {Memory.BT: 64, Memory.FB: 128}, "3510": {Memory.BT: 32, Memory.FB: 128}}
"""Bytes to a unit of `blockLen`. For 3510's Fixpipe buffer the page says 64, but the header doubles the count."""


def _padded(op: TileLoad, code: Writer) -> tuple[Expr, Expr]:
    """The tile's lines and depth, as they lie in L0."""
    dtype = dtype_of(op.src)
    granules = (dtype.square, dtype.square) if op.transpose else (FRACTAL_ROWS, dtype.c0)
    return round_up(code[op.lines], granules[0]), round_up(code[op.depth], granules[1])


def _fractal_params(op: TileLoad, code: Writer) -> Expr:
    lines, depth = _padded(op, code)
    height, width = (depth, lines) if op.transpose else (lines, depth)
    steps = code.field(height // FRACTAL_ROWS, 8), code.field(width // dtype_of(op.src).c0, 8)
    strides = code.field(code[op.src_stride] // FRACTAL_ROWS, 16), code.field(lines // FRACTAL_ROWS, 16)
    return call("LoadData2DParamsV2", 0, 0, *steps, *strides, bool(op.transpose), 0)


@rule(cube.LoadOp)
def load(op: cube.LoadOp, code: Writer) -> None:
    ends = code.tensor(op.dst), code.tensor(op.src)
    if code.arch.loads_any_tile:
        return code.call("LoadData", *ends, _fractal_params(op, code))
    lines, depth = (code.field(size, 16) for size in _padded(op, code))
    height, width = (depth, lines) if op.transpose else (lines, depth)
    asks_to_transpose = bool(op.transpose) and memory_of(op.dst) is Memory.L0A  # Into L0B it always does.
    code.call("load_tile", *ends, height, width, code.field(code[op.src_stride], 15), asks_to_transpose)


@rule(cube.LoadMxOp)
def load_mx(op: cube.LoadMxOp, code: Writer) -> None:
    lines, depth = _padded(op, code)
    steps = code.field(lines // FRACTAL_ROWS, 8), code.field(ceil_div(depth, MX_BLOCK * E8M0.c0), 8)
    scales = call("LoadData2DMxParams", 0, 0, *steps, code.field(code[op.scales_stride] // E8M0.c0, 16), steps[1])
    code.call("LoadData", *map(code.tensor, (op.dst, op.src, op.src_scales)), _fractal_params(op, code), scales)


@rule(cube.Load2dOp)
def load_2d(op: cube.Load2dOp, code: Writer) -> None:
    fractals, src_stride = code.field(code[op.fractals], 8), code.field(code[op.src_stride], 16)
    dst_gap = code.field(code[op.dst_stride] - 1, 16)
    run = call("LoadData2DParams", 0, fractals, src_stride, 0, dst_gap, bool(op.transpose), 0)
    code.call("LoadData", code.tensor(op.dst), code.tensor(op.src), run)


@rule(cube.LoadTransposeOp)
def load_transpose(op: cube.LoadTransposeOp, code: Writer) -> None:
    dtype, squares, src_stride = dtype_of(op.src), code.field(code[op.squares], 8), code[op.src_stride]
    gaps = (code.field(maximum(code[stride] - 1, 0), 16) for stride in (op.dst_stride, op.dst_fractal_stride))
    if code.arch.loads_any_tile:
        run = call("LoadData2dTransposeParamsV2", 0, squares, code.field(src_stride, 16), *gaps, 0)
    else:
        fractals_in_square = dtype.square**2 // (FRACTAL_ROWS * dtype.c0)
        run = call("LoadData2dTransposeParams", 0, squares, code.field(src_stride // fractals_in_square, 16), *gaps)
    code.call("LoadDataWithTranspose", code.tensor(op.dst), code.tensor(op.src), run)


@rule(cube.LoadSparseOp)
def load_sparse(op: cube.LoadSparseOp, code: Writer) -> None:
    run = call("LoadData2DParams", 0, code.field(code[op.fractals], 8), 0, 0, 0, False, 0)
    code.call("LoadDataWithSparse", *map(code.tensor, (op.dst, op.src, op.src_index)), run)


@rule(cube.LoadIm2colOp)
def load_im2col(op: cube.LoadIm2colOp, code: Writer) -> None:
    """The instruction derives the output's size from the padding, so the far sides get the least that gives it."""
    dtype, w = dtype_of(op.src), Window(*(code[value] for value in op.window))
    first_line, lines, first_k, depth = (code[value] for value in (op.first_line, op.lines, op.first_k, op.depth))
    padding = w.pad_left, maximum(w.right_overhang, 0), w.pad_top, maximum(w.bottom_overhang(first_line + lines), 0)
    fields = {
        **{f"padList[{side}]": code.field(size, 8) for side, size in enumerate(padding)},
        "l1H": code.field(w.height, 15),
        "l1W": code.field(w.width, 15),
        "channelSize": code.field(ceil_div(first_k + depth, w.taps * dtype.c0) * dtype.c0, 16),
        "mStartPt": code.field(first_line, 15),
        "mExtension": code.field(round_up(lines, FRACTAL_ROWS), 16),
        "kStartPt": code.field(first_k, 16),
        "kExtension": code.field(depth, 16),
    }
    for axis, size, stride, dilation in (
        ("H", w.filter_h, w.stride_h, w.dilation_h),
        ("W", w.filter_w, w.stride_w, w.dilation_w),
    ):
        code.require(compare(size, "<", 512))
        fields[f"filter{axis}"] = size % 256
        if size.high >= 256:
            fields[f"filterSize{axis}"] = compare(size, ">=", 256)
        fields |= {f"stride{axis}": code.field(stride, 6), f"dilationFilter{axis}": code.field(dilation, 8)}
    with code.params(Expr(f"LoadData3DParamsV2<{C_TYPES[dtype.name]}> params"), **fields) as params:
        if code.arch.loads_any_tile:
            dst_stride = code.field(ceil_div(lines, FRACTAL_ROWS), 16)
            code.call("SetLoadDataRepeatWithStride", call("LoadDataRepeatParamWithStride", 0, 1, 0, dst_stride))
        function = "LoadDataWithStride" if code.arch.loads_any_tile else "LoadData"
        code.call(function, code.tensor(op.dst), code.tensor(op.src), params)


@rule(cube.LoadTableOp)
def load_table(op: cube.LoadTableOp, code: Writer) -> None:
    units = dtype_of(op.src).bytes(code[op.count]) // _TABLE_UNITS[code.arch.name][memory_of(op.dst)]
    run = call("DataCopyParams", 1, code.field(units, 16), 0, 0)
    code.call("DataCopy", code.tensor(op.dst), code.tensor(op.src), run)
