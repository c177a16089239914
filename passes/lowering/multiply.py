"""Into L0C, and out of it."""

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import cube, tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import FRACTAL_ROWS, U8, VECTOR_CORES_PER_CUBE, Layout, Memory, Mode, round_up
from ...dialects.machine.codes import FIXPIPE_PARAMETER
from ...dialects.support.attributes import mode_in, target_of
from ...dialects.support.location import located
from ..support.builder import Index, emit, select
from ..support.matrix import Matrix
from ..support.walk import enclosing_section, find


def multiply(op: tile.MmaOp) -> None:
    """M and N round up to whole fractals, which also keeps M = 1 out of GEMV mode. K is exact."""
    a, b, c, mode = Matrix(op.a), Matrix(op.b), Matrix(op.c), mode_in(op.mode)
    for matrix in (a, b, c):
        require_whole_in_l0(matrix, op)
    emit(
        cube.MmadOp,
        a=a.pointer,
        b=b.pointer,
        c=c.pointer,
        m=c.stride,
        n=b.stride,
        k=a.cols,
        accumulate=select(Index.of(op.accumulate), 1, 0),
        unit_flag=op.unit_flag and select(Index.of(op.unit_flag), cube.UNIT_FLAG_FLIP, cube.UNIT_FLAG_KEEP),
        a_scales=_auxiliary(a),
        **{"b_scales" if mode is Mode.MX else "b_index": _auxiliary(b)},
        bias=op.bias and Matrix(op.bias).pointer,
        k_align=a.layout is Layout.ZZ and a.dtype.c0 < FRACTAL_ROWS and _was_transposed(a, op),
        hf32=mode is Mode.HF32,
    )


def require_whole_in_l0(matrix: Matrix, op: tile.MmaOp | tile.CopyOp) -> None:
    """Neither Mmad nor a load takes a stride or a layout there."""
    chip = target_of(op)
    if matrix.slices:
        raise UnsupportedError(located(op, f"in {matrix.memory} this takes a whole matrix; give the part its own view"))
    if matrix.memory is Memory.L0A and matrix.layout is not chip.arch.l0a_layout:
        raise UnsupportedError(
            located(op, f"l0a of {chip.name} has {chip.arch.l0a_layout} layout, not {matrix.layout}")
        )


def _was_transposed(a: Matrix, op: tile.MmaOp) -> bool:
    """A transposing load leaves f32 with K in multiples of 16, which Mmad must be told."""
    loads = (copy for copy in find(enclosing_section(op), tile.CopyOp) if Matrix(copy.dst).storage is a.storage)
    layouts = {Matrix(copy.src).layout for copy in loads}
    if len(layouts) > 1:
        raise UnsupportedError(located(op, "A's buffer is loaded both with and without a transpose; use one for each"))
    return Layout.ZN in layouts


def _auxiliary(matrix: Matrix) -> SSAValue | None:
    op = matrix.op
    return Matrix(op.auxiliary).pointer if isinstance(op, tile.DecodeOp) and op.auxiliary else None


def write_out(op: tile.StoreOp) -> None:
    src, dst = Matrix(op.src), Matrix(op.dst)
    is_nz, is_dual = dst.layout.is_fractal, dst.memory is Memory.UB
    if (Memory.L0C, dst.memory) not in target_of(op).arch.routes:
        raise UnsupportedError(located(op, f"the Fixpipe of {target_of(op).name} cannot reach ub; use tile.map"))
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
        unit_flag=op.unit_flag and cube.UNIT_FLAG_FLIP,
        nz=is_nz,
        relu=op.relu,
        dual=cube.HalvesAttr(cube.Halves.ROWS) if is_dual else None,
    )
