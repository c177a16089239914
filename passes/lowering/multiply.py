"""Into L0C, and out of it."""

from ...dialects import cube, tile
from ...dialects.errors import InputError
from ...dialects.machine import FRACTAL_ROWS, Layout, round_up
from ..builder import Index, emit, minimum
from ..kernel import induction, reduction_loops
from ..matrix import Matrix


def multiply(op: tile.MmaOp) -> None:
    """M and N round up to whole fractals, which also keeps M = 1 out of GEMV mode. K is exact."""
    a, b, c = Matrix(op.a), Matrix(op.b), Matrix(op.c)
    progress = sum((Index(induction(loop)) - loop.lb for loop in reduction_loops(op, c.root.pointer)), Index(0))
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
        accumulate=minimum(progress, 1).named("accumulate"),
        k_align=was_transposed and a.layout is Layout.ZZ and a.dtype.c0 < FRACTAL_ROWS,
    )


def write_out(op: tile.StoreOp) -> None:
    if op.steps:
        raise InputError("Fixpipe cannot run this store's epilogue; cubeline-handoff must come first")
    src, dst = Matrix(op.src), Matrix(op.dst)
    is_nz = dst.layout.is_fractal
    emit(
        cube.FixpipeOp,
        src=src.pointer,
        dst=dst.pointer,
        rows=src.rows,
        cols=round_up(src.cols, FRACTAL_ROWS) if is_nz else src.cols,
        src_stride=src.stride,
        dst_stride=dst.stride,
        nz=is_nz,
    )
