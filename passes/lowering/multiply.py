"""Into L0C, and out of it."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import cube, tile
from ...dialects.errors import InputError
from ...dialects.machine import FRACTAL_ROWS, U8, VECTOR_CORES_PER_CUBE, Layout, Memory, Mode, round_up
from ...dialects.machine.codes import FIXPIPE_PARAMETER
from ...dialects.support.attributes import mode_in
from ..builder import emit, minimum
from ..kernel import progress
from ..matrix import Matrix


def multiply(op: tile.MmaOp) -> None:
    """M and N round up to whole fractals, which also keeps M = 1 out of GEMV mode. K is exact."""
    a, b, c, mode = Matrix(op.a), Matrix(op.b), Matrix(op.c), mode_in(op.mode)
    copies = (use.operation for use in op.a.uses)
    was_transposed = any(isinstance(x, tile.CopyOp) and Matrix(x.src).layout is Layout.ZN for x in copies)
    emit(
        cube.MmadOp,
        a=a.pointer,
        b=b.pointer,
        c=c.pointer,
        m=c.stride,
        n=b.stride,
        k=a.cols,
        accumulate=minimum(progress(op, c.root.pointer), 1).named("accumulate"),
        a_scales=_companion(a),
        **{"b_scales" if mode is Mode.MX else "b_index": _companion(b)},
        bias=op.bias and Matrix(op.bias).pointer,
        k_align=was_transposed and a.layout is Layout.ZZ and a.dtype.c0 < FRACTAL_ROWS,
        hf32=mode is Mode.HF32,
    )


def _companion(matrix: Matrix) -> SSAValue | None:
    op = matrix.op
    return Matrix(op.companion).pointer if isinstance(op, tile.DecodeOp) and op.companion else None


def write_out(op: tile.StoreOp) -> None:
    if op.steps:
        raise InputError("Fixpipe cannot run this store's epilogue; cubeline-handoff must come first")
    src, dst = Matrix(op.src), Matrix(op.dst)
    is_nz, is_dual = dst.layout.is_fractal, dst.memory is Memory.UB
    emit(
        cube.FixpipeOp,
        src=src.pointer,
        dst=dst.pointer,
        rows=round_up(src.rows, VECTOR_CORES_PER_CUBE) if is_dual else src.rows,
        cols=round_up(src.cols, FRACTAL_ROWS) if is_nz or is_dual else src.cols,
        src_stride=src.stride,
        dst_stride=dst.stride,
        scale=op.scale and int(FIXPIPE_PARAMETER.encode(np.array(op.scale.data), signed=dst.dtype != U8)),
        scales=op.scales and Matrix(op.scales).pointer,
        nz=is_nz,
        relu=op.relu,
        dual=cube.HalvesAttr(cube.Halves.ROWS) if is_dual else None,
    )
