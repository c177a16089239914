"""Stages matrices in the workspace, in layouts that the cube cores move faster."""

from dataclasses import dataclass

from xdsl.dialects import func

from ..dialects import tile
from ..dialects.machine import FRACTAL_ROWS, Layout, round_up
from ..dialects.spec.schedule import Engine, Padding, Split, Structure
from .builder import after, before, emit, param
from .fuse import fusion_for
from .kernel import KernelPass, find
from .matrix import Matrix, Output

LINE_ALIGNMENT_BYTES = 512


@dataclass(frozen=True)
class PadPass(KernelPass):
    """Converts A and B before the product, and C after it, as the structure's `pad` says.

    A C in fractals is staged too, unless Fixpipe can write it directly. So is one in columns, if K is split: the
    parts are summed in rows.
    """

    name = "cubeline-pad"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for op in find(kernel, tile.EpilogueOp):
            if op.parent is not kernel.body.block:
                continue
            if isinstance(op, tile.GemmOp):
                for name, padding, sides in zip("ab", structure.pad, (("m1", "k1"), ("k1", "n1")), strict=False):
                    if padding is not Padding.NONE:
                        with before(op):
                            source = Matrix(op.a if name == "a" else op.b)
                            layout = source.layout.fractal if padding is Padding.NZ else source.layout.plain
                            staged = _stage(f"{name}_padded", source, layout, padding, sides)
                            _convert(source, staged)
                        _replace_operand(op, source, staged)
            output = Matrix(op.dst)
            is_padded = structure.pad[2] is Padding.ND and not structure.local_c
            is_summed_in_rows = output.layout is Layout.COL and structure.split is not Split.NONE
            needs_converting = output.layout.is_fractal and not _is_written_by_fixpipe(op, structure)
            if is_padded or is_summed_in_rows or needs_converting:
                with before(op):
                    staged = _stage("c_padded", output, Layout.ROW, Padding.ND if is_padded else Padding.NONE)
                with after(op):
                    _convert(staged, output)
                _replace_operand(op, output, staged)


def _stage(name: str, matrix: Matrix, layout: Layout, padding: Padding, tile_sides: tuple[str, ...] = ()) -> Matrix:
    lines, length = matrix.lines_and_length
    if padding is Padding.BLOCK:
        block = [param(side) for side in tile_sides]
        block_lines, block_length = layout.outer_inner(*block)
        stride = round_up(length, block_length)
        return matrix.staged(name, layout, stride, round_up(lines, block_lines) * stride, blocks=block)
    stride = layout.dense_stride(matrix.rows, matrix.cols)
    if padding is Padding.ND:
        stride = round_up(stride, matrix.dtype.elements(LINE_ALIGNMENT_BYTES))
    return matrix.staged(name, layout, stride, layout.size(matrix.rows, matrix.cols, stride, matrix.dtype.c0))


def _convert(source: Matrix, destination: Matrix) -> None:
    if destination.layout.is_fractal:
        emit(tile.CopyOp, src=source.value, dst=destination.value)
    else:
        Output(destination).map(source)


def _replace_operand(op: tile.EpilogueOp, old: Matrix, new: Matrix) -> None:
    op.operands[op.operands.index(old.value)] = new.value


def _is_written_by_fixpipe(op: tile.EpilogueOp, structure: Structure) -> bool:
    output = tile.kind_of(op.dst)
    return (
        isinstance(op, tile.GemmOp)
        and (structure.engine, structure.split, structure.local_c) == (Engine.CUBE, Split.NONE, False)
        and not fusion_for(op, tile.kind_of(op.a).dtype).needs_vector_cores
        and (output.layout, output.dtype.c0) == (Layout.NZ, FRACTAL_ROWS)
    )
