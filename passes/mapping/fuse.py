"""Moves what it can of a map into the cube core."""

from dataclasses import dataclass
from typing import cast

from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.machine import CoreKind, Layout, Memory
from ...dialects.support.attributes import MatrixKind, ScalarAttr, target_of
from ...dialects.support.instruction import core_kind_in
from ...dialects.tile.compute import can_store
from ..analysis.fusion import WriteOut, fusion_of
from ..pipelining.handoff import RING_SLOTS
from ..support.buffers import vector_cores_of
from ..support.builder import before, emit
from ..support.elementwise import Map
from ..support.matrix import Matrix, accessors_of, is_written
from ..support.replay import available_at
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import enclosing_section
from .spread import write_through_rows


class FuseIntoCube(Pattern[tile.MapOp]):
    def matches(self, op: tile.MapOp) -> bool:
        return len(_accumulators(op)) == 1 and core_kind_in(op.parent) is CoreKind.CUBE

    def rewrite(self, op: tile.MapOp, rewriter: PatternRewriter) -> None:
        [number] = _accumulators(op)
        sums, mma = Matrix(op.inputs[number]), _only_multiply(op, number)
        rows = [i for i, matrix in enumerate(map(Matrix, op.inputs)) if mma and _is_constant_row(matrix, op)]
        factor = Matrix(mma.a).dtype if mma else sums.dtype
        fusion = fusion_of(op.body.block, number, rows, factor, target_of(op).arch)
        if mma and fusion.bias is not None:
            with before(mma):
                mma.set_optional_operand("bias", available_at(mma, op.inputs[fusion.bias], op))
            addition = cast(Operation, op.body.block.args[number].get_user_of_unique_use())
            rewriter.replace(addition, (), [op.body.block.args[number]])
        if fusion.write_out and Matrix(op.dst).memory is Memory.GM:
            _store(op, sums, fusion.write_out)
            rewriter.erase(op)


def _accumulators(op: tile.MapOp) -> list[int]:
    return [number for number, matrix in enumerate(op.inputs) if tile.kind_of(matrix).memory is Memory.L0C]


def _only_multiply(op: tile.MapOp, number: int) -> tile.MmaOp | None:
    """The multiply that makes the sums, if nothing else touches them and it can take a row from GM."""
    sums = op.inputs[number]
    if not isinstance(sums.owner, tile.BufferOp):
        return None
    match [user for user in accessors_of(sums) if user is not op]:
        case [tile.MmaOp(bias=None) as mma] if sums.owner.parent is op.parent:
            return mma
        case _:
            return None


def _is_constant_row(matrix: Matrix, op: tile.MapOp) -> bool:
    is_row = (matrix.layout, matrix.memory) == (Layout.PER_COL, Memory.GM)
    return is_row and not is_written(matrix, enclosing_section(op))


def _store(op: tile.MapOp, sums: Matrix, way: WriteOut) -> None:
    if Matrix(op.dst).layout.is_fractal and not can_store(op.dst):
        write_through_rows(op, vector_cores_of(enclosing_section(op)))
    dst = target = Matrix(op.dst)
    if not can_store(op.dst):
        target = Matrix.buffer(MatrixKind(dst.dtype, Layout.ROW, Memory.GM), *dst.shape, sums.room, RING_SLOTS)
    scales = None if way.scales is None else op.inputs[way.scales]
    scale = None if way.scale is None else ScalarAttr(way.scale)
    emit(tile.StoreOp, src=sums.value, dst=target.value, scales=scales, scale=scale, relu=way.relu)
    if target is not dst:
        Map.copying(target.named("rows"), dst).emit()


@dataclass(frozen=True)
class FusePass(KernelPass):
    """Gives a map's bias to the bias table, and its scale, ReLU and rounding to Fixpipe, where the result is equal.

    - A bias is the first step, and has one value for each column.
    - Fixpipe takes the rest whole or not at all. Its scale is a constant that 10 mantissa bits hold, or an input
      of type `!tile.scale`.
    - Fixpipe writes rows, so the vector cores still transpose them for a result in columns.
    """

    name = "cubeline-fuse"
    needs = {tile.TasksOp: "distribute or cubeline-split-k"}  # noqa: RUF012
    patterns = (FuseIntoCube(),)
