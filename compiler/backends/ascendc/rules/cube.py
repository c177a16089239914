"""The multiply, and Fixpipe."""

from collections.abc import Generator
from contextlib import contextmanager
from functools import partial

import numpy as np

from .....dialects import cube
from .....dialects.machine import BLOCK_BYTES, Memory, Mode
from .....dialects.support.instruction import CoresOp, dtype_of, memory_of
from ..expressions import Expr, Value, call, compare
from ..pointers import C_TYPES
from ..writer import Writer, rule

_MMADS = {Mode.MX: "MmadMx", Mode.SPARSE: "MmadWithSparse"}
_DUAL_MODES = {cube.Halves.ROWS: 1, cube.Halves.COLS: 2}


@contextmanager
def mmad_order(section: CoresOp, code: Writer) -> Generator[None]:
    """Under the unit flag, Mmad must fill L0C in the order that Fixpipe drains it. By default that is by columns."""
    stores = (op for op in section.walk() if isinstance(op, cube.FixpipeOp) and op.unit_flag)
    drains_rows = any(dtype_of(op.dst).bits == 8 if op.nz else not op.dn for op in stores)
    if drains_rows:
        code.call("SetMMRowMajor")
    yield
    if drains_rows:
        code.call("SetMMColumnMajor")


@rule(cube.FillOp)
def fill(op: cube.FillOp, code: Writer) -> None:
    """As bits, so that no compiler's conversion has a say."""
    dtype = dtype_of(op.dst)
    c_type, bits = f"uint{max(dtype.bits, 16)}_t", int(dtype.encode(np.array([op.scalar.data]))[0])
    blocks = dtype.bytes(code[op.count]) // BLOCK_BYTES
    params = call(f"InitConstValueParams<{c_type}>", 1, blocks, 0, f"{c_type}({bits:#x})")
    code.call("Fill", code.pointer(op.dst).viewed_as(c_type), params)


@rule(cube.MmadOp)
def mmad(op: cube.MmadOp, code: Writer) -> None:
    if op.hf32:
        code.call("SetHF32Mode", "HF32Mode::ENABLE")
        code.call("SetHF32TransMode", "HF32TransMode::NEAREST_ZERO" if op.ties_away else "HF32TransMode::NEAREST_EVEN")
    starts = compare(code[op.accumulate], "==", 0)
    if op.bias:
        code.branch(
            starts, partial(_multiply, op, code, False, code.tensor(op.bias)), partial(_multiply, op, code, False)
        )
    else:
        _multiply(op, code, starts)
    if op.hf32:
        code.call("SetHF32Mode", "HF32Mode::DISABLE")


def _multiply(op: cube.MmadOp, code: Writer, from_zero: Value, *bias: Expr) -> None:
    function, tensors = _MMADS.get(op.mode, "Mmad"), (*map(code.tensor, (op.c, op.a, op.b)), *bias)
    fields = code[op.m], code[op.n], code[op.k], code.optional(op.unit_flag), bool(bias), from_zero
    if not (op.k_align or op.no_gemv):
        return code.call(function, *tensors, call("MmadParams", *fields))
    switches = {"kDirectionAlign": op.k_align and True, "disableGemv": op.no_gemv and True}
    with code.params(call("MmadParams params", *fields), **switches) as params:
        code.call(function, *tensors, params)


@rule(cube.FixpipeOp)
def fixpipe(op: cube.FixpipeOp, code: Writer) -> None:
    """With scales for each column it uses the form without a workspace, as CATLASS does: they are loaded already."""
    dtype, layout = dtype_of(op.dst), "NZ" if op.nz else "COLUMN_MAJOR" if op.dn else "ROW_MAJOR"
    is_3510, dst_stride = code.arch.fixpipe_writes_any_layout, code[op.dst_stride]
    if op.nz:
        panel = dst_stride * op.fractal_width
        dst_stride = panel if is_3510 else dtype.bytes(panel) // BLOCK_BYTES
    sizes = code[op.cols], code[op.rows], code[op.src_stride], dst_stride
    if is_3510:
        declaration = call(f"FixpipeParamsArch3510<CO2Layout::{layout}> params", *sizes)
    else:
        declaration = call("FixpipeParamsV220 params", *sizes, False)
    fields: dict[str, Value | None] = {
        "quantPre": None if op.quantisation == "NoQuant" else f"QuantMode_t::{op.quantisation}",
        "deqScalar": op.scale and code[op.scale],
        "reluEn": op.relu and True,
        "unitFlag": op.unit_flag and code[op.unit_flag],
        "isChannelSplit": op.channel_split and True,
        "params.srcNzC0Stride": op.dn and code.optional(op.row_step, 1),
        "dualDstCtl": op.dual and _DUAL_MODES[op.dual.data],
        "subBlockId": op.second and True,
    }
    config = f"{layout}_TO_UB" if memory_of(op.dst) is Memory.UB else f"CFG_{layout}"
    with code.params(declaration, **fields) as params:
        if op.scales:
            code.call("SetFixPipeConfig<uint64_t>", code.tensor(op.scales))
        function = f"Fixpipe<{C_TYPES[dtype.name]}, {C_TYPES[dtype_of(op.src).name]}, {config}>"
        code.call(function, *code.hinted(op, code.tensor(op.dst), code.tensor(op.src)), params)
