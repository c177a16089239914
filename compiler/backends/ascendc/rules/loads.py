"""From L1 to L0, the bias table and the Fixpipe buffer."""

from .....dialects import cube
from .....dialects.cube.loads import TileLoad
from .....dialects.machine import E8M0, FRACTAL_BYTES, FRACTAL_ROWS, MX_BLOCK, Memory, ceil_div, round_up
from .....dialects.spec.convolution import Window
from .....dialects.support.instruction import dtype_of, memory_of
from ..expressions import Expr, call, compare, maximum
from ..pointers import C_TYPES
from ..writer import Writer, rule

_TABLE_UNITS = {"2201": {Memory.BT: 64, Memory.FB: 128}, "3510": {Memory.BT: 32, Memory.FB: 128}}
"""Bytes to a unit of `blockLen`. For 3510's Fixpipe buffer the page says 64, but the header doubles the count."""


def _in_l1(op: TileLoad, code: Writer) -> tuple[Expr, Expr]:
    """The padded tile's lines and their length, as it lies in L1."""
    lines, depth = op.padded(code.__getitem__)
    return (depth, lines) if op.transpose else (lines, depth)


def _fractal_params(op: TileLoad, code: Writer) -> Expr:
    (height, width), (lines, _) = _in_l1(op, code), op.padded(code.__getitem__)
    steps = height // FRACTAL_ROWS, width // dtype_of(op.src).c0
    strides = code[op.src_stride] // FRACTAL_ROWS, lines // FRACTAL_ROWS
    return call("LoadData2DParamsV2", 0, 0, *steps, *strides, bool(op.transpose), 0)


@rule(cube.LoadOp)
def load(op: cube.LoadOp, code: Writer) -> None:
    ends = code.tensor(op.dst), code.tensor(op.src)
    if code.arch.loads_any_tile:
        return code.call("LoadData", *ends, _fractal_params(op, code))
    asks_to_transpose = bool(op.transpose) and memory_of(op.dst) is Memory.L0A  # Into L0B it always does.
    code.call("load_tile", *ends, *_in_l1(op, code), code[op.src_stride], asks_to_transpose)


@rule(cube.LoadMxOp)
def load_mx(op: cube.LoadMxOp, code: Writer) -> None:
    lines, depth = op.padded(code.__getitem__)
    down, along = lines // FRACTAL_ROWS, ceil_div(depth, MX_BLOCK * E8M0.c0)
    scales = call("LoadData2DMxParams", 0, 0, down, along, code[op.scales_stride] // E8M0.c0, along)
    code.call("LoadData", *map(code.tensor, (op.dst, op.src, op.src_scales)), _fractal_params(op, code), scales)


@rule(cube.Load2dOp)
def load_2d(op: cube.Load2dOp, code: Writer) -> None:
    dst_gap = 0 if code.arch.loads_any_tile else code[op.dst_stride] - 1
    run = call("LoadData2DParams", 0, code[op.fractals], code[op.src_stride], 0, dst_gap, bool(op.transpose), 0)
    code.call("LoadData", code.tensor(op.dst), code.tensor(op.src), run)


@rule(cube.LoadTransposeOp)
def load_transpose(op: cube.LoadTransposeOp, code: Writer) -> None:
    """3510's second form counts its source stride in fractals, but takes two squares at a time if they have 32 bits."""
    dtype, squares, src_stride = dtype_of(op.src), code[op.squares], code[op.src_stride]
    gaps = (maximum(code[stride] - 1, 0) for stride in (op.dst_stride, op.dst_fractal_stride))
    if code.arch.loads_any_tile and dtype.bits != 32:
        run = call("LoadData2dTransposeParamsV2", 0, squares, src_stride, *gaps, 0)
    else:
        fractals_in_square = dtype.bytes(dtype.square**2) // FRACTAL_BYTES
        run = call("LoadData2dTransposeParams", 0, squares, src_stride // fractals_in_square, *gaps)
    code.call("LoadDataWithTranspose", code.tensor(op.dst), code.tensor(op.src), run)


@rule(cube.LoadSparseOp)
def load_sparse(op: cube.LoadSparseOp, code: Writer) -> None:
    run = call("LoadData2DParams", 0, code[op.fractals], 0, 0, 0, False, 0)
    code.call("LoadDataWithSparse", *map(code.tensor, (op.dst, op.src, op.src_index)), run)


@rule(cube.LoadIm2colOp)
def load_im2col(op: cube.LoadIm2colOp, code: Writer) -> None:
    """The instruction derives the output's size from the padding, so the far sides get the least that gives it."""
    dtype, w = dtype_of(op.src), Window(*(code[value] for value in op.window))
    first_line, lines, first_k, depth = (code[value] for value in (op.first_line, op.lines, op.first_k, op.depth))
    padding = w.pad_left, maximum(w.right_overhang, 0), w.pad_top, maximum(w.bottom_overhang(first_line + lines), 0)
    fields = {
        **{f"padList[{side}]": size for side, size in enumerate(padding)},
        "l1H": w.height,
        "l1W": w.width,
        "channelSize": ceil_div(first_k + depth, w.taps * dtype.c0) * dtype.c0,
        "mStartPt": first_line,
        "mExtension": round_up(lines, FRACTAL_ROWS),
        "kStartPt": first_k,
        "kExtension": depth,
    }
    for axis, size, stride, dilation in (
        ("H", w.filter_h, w.stride_h, w.dilation_h),
        ("W", w.filter_w, w.stride_w, w.dilation_w),
    ):
        fields[f"filter{axis}"] = size % 256
        if size.high >= 256:
            fields[f"filterSize{axis}"] = compare(size, ">=", 256)
        fields |= {f"stride{axis}": stride, f"dilationFilter{axis}": dilation}
    with code.params(Expr(f"LoadData3DParamsV2<{C_TYPES[dtype.name]}> params"), **fields) as params:
        if code.arch.loads_any_tile:
            dst_stride = ceil_div(lines, FRACTAL_ROWS)
            code.call("SetLoadDataRepeatWithStride", call("LoadDataRepeatParamWithStride", 0, 1, 0, dst_stride))
        function = "LoadDataWithStride" if code.arch.loads_any_tile else "LoadData"
        code.call(function, code.tensor(op.dst), code.tensor(op.src), params)


@rule(cube.LoadTableOp)
def load_table(op: cube.LoadTableOp, code: Writer) -> None:
    units = dtype_of(op.src).bytes(code[op.count]) // _TABLE_UNITS[code.arch.name][memory_of(op.dst)]
    run = call("DataCopyParams", 1, units, 0, 0)
    code.call("DataCopy", code.tensor(op.dst), code.tensor(op.src), run)
