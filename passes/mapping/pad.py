"""Stages matrices in the workspace, in layouts that the cube cores move faster."""

from dataclasses import dataclass

from xdsl.ir import SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import round_up
from ...dialects.support.instruction import Accessor
from ...dialects.support.location import located
from ..support.builder import Index, after
from ..support.matrix import Matrix, storage_of
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import find, phase_of
from .cube_pad import convert_on_cubes
from .spread import copy_whole

LINE_ALIGNMENT_BYTES = 512


class StageInWorkspace(Pattern[tile.PadOp]):
    def matches(self, op: tile.PadOp) -> bool:
        return not op.phases

    def rewrite(self, op: tile.PadOp, rewriter: PatternRewriter) -> None:
        source, staged, count = Matrix(op.source), workspace_for(op), Index.of(op.cores)
        users = find(phase_of(op).parent_op() or op, Accessor)
        readers = [user for user in users if any(_is_part(x, op) for x in user.reads)]
        writers = [user for user in users if any(_is_part(x, op) for x in user.writes)]
        if readers and writers:
            raise UnsupportedError(located(op, "a padded matrix is either read or written, not both"))
        if writers and (op.blocks or staged.layout.is_fractal):
            raise UnsupportedError(located(op, "a matrix that is written can be padded only in lines"))
        later = [user for user in users if op.is_before_in_block(phase_of(user))]
        for user in later:
            is_beside_writes = bool(writers) and not phase_of(writers[-1]).is_before_in_block(phase_of(user))
            clashing = (*user.reads, *user.writes) if is_beside_writes else user.writes if readers else ()
            if source.storage in map(storage_of, clashing):
                raise UnsupportedError(located(user, "this uses a matrix while its padded copy stands in for it"))
        if op.on_cubes:
            convert_on_cubes(source, staged, count)
        elif writers:
            with after(phase_of(writers[-1]), like=op):
                copy_whole(staged, source, count)
        else:
            copy_whole(source, staged, count, staged.layout.outer_inner(*map(Index.of, op.blocks)) if op.blocks else ())
        rewriter.replace(op, (), [staged.value])


def _is_part(operand: SSAValue, pad: tile.PadOp) -> bool:
    return storage_of(operand) is pad.result


def workspace_for(op: tile.PadOp) -> Matrix:
    source, layout, name = Matrix(op.source), tile.kind_of(op.result).layout, op.result.name_hint or "padded"
    lines, length = layout.outer_inner(*source.shape)
    if op.blocks:
        block_lines, block_length = layout.outer_inner(*map(Index.of, op.blocks))
        stride = round_up(length, block_length)
        return source.in_workspace(name, layout, stride, round_up(lines, block_lines) * stride, blocks=list(op.blocks))
    stride = layout.dense_stride(*source.shape)
    if not layout.is_fractal:
        stride = round_up(stride, source.dtype.elements(LINE_ALIGNMENT_BYTES))
    return source.in_workspace(name, layout, stride, layout.size(*source.shape, stride, source.dtype.c0))


@dataclass(frozen=True)
class PadPass(KernelPass):
    """Replaces each `tile.pad` with a matrix in the workspace, and a copy to it or from it.

    One with phases is left to `cubeline-overlap`.
    """

    name = "cubeline-pad"
    patterns = (StageInWorkspace(),)
