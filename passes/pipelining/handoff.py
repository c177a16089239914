"""Passes a task's vector work to the two vector cores of its cube core, which goes on multiplying."""

from dataclasses import dataclass

from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, CoreKind, Layout, Memory, ceil_div, round_up
from ...dialects.support.attributes import MatrixKind, target_of
from ...dialects.support.instruction import core_kind_in
from ...dialects.support.location import located
from ..mapping.spread import spread_copy, write_through_rows
from ..support.buffers import next_slot_of_new_ring, vector_cores_of, vector_stage
from ..support.builder import Index, emit, even_share, maximum, minimum, pieces
from ..support.elementwise import Map
from ..support.matrix import Block, Matrix
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import enclosing_section, find

RING_SLOTS = 4
"""Of a buffer in GM between a cube core and its vector cores."""
_UB_SLOTS, _UB_SLOT_BYTES = 2, 64 * 1024
"""For all of a section's accumulators together."""
_UB_TO_WORK_IN = 64 * 1024


class HandOffMap(Pattern[tile.MapOp]):
    def matches(self, op: tile.MapOp) -> bool:
        return core_kind_in(op.parent) is CoreKind.CUBE

    def rewrite(self, op: tile.MapOp, rewriter: PatternRewriter) -> None:
        if any(tile.kind_of(matrix).memory is Memory.UB for matrix in (*op.inputs, op.dst)):
            raise UnsupportedError(located(op, "each vector core has its own ub, so this needs a tile.vector_stage"))
        if Matrix(op.dst).layout.is_fractal:
            write_through_rows(op, vector_cores_of(enclosing_section(op)))
        work = Map.of(op)
        accumulators = {number: x for number, x in enumerate(work.inputs) if x.memory is Memory.L0C}
        if accumulators and _can_pass_through_ub(op, list(accumulators.values())):
            _through_ub(work, accumulators, _UB_SLOT_BYTES // _accumulators_beside(op))
        else:
            _through_gm(work, accumulators)
        rewriter.erase(op)


def _accumulators_beside(op: tile.MapOp) -> int:
    """How many pass from this section's cube core to its vector cores, or have already."""
    inputs = (matrix for other in find(enclosing_section(op), tile.MapOp) for matrix in other.inputs)
    return sum(tile.kind_of(matrix).memory is not Memory.GM for matrix in inputs)


def _can_pass_through_ub(op: tile.MapOp, accumulators: list[Matrix]) -> bool:
    chip = target_of(op)
    has_room = chip.usable(Memory.UB) >= _UB_SLOTS * _UB_SLOT_BYTES + _UB_TO_WORK_IN
    in_blocks = any(isinstance(x.root, tile.BufferOp) and x.root.blocks for x in accumulators)
    is_in_rows = Matrix(op.dst).layout is Layout.ROW
    return (Memory.L0C, Memory.UB) in chip.arch.routes and has_room and is_in_rows and not in_blocks


def _through_gm(work: Map, accumulators: dict[int, Matrix]) -> None:
    for number, sums in accumulators.items():
        ring = Matrix.buffer(MatrixKind(sums.dtype, Layout.ROW, Memory.GM), *sums.shape, sums.room, RING_SLOTS)
        emit(tile.StoreOp, src=sums.value, dst=ring.named("ring").value)
        work = work.reading(number, ring)
    with vector_stage() as half:
        share = even_share(work.dst.lines_and_length[0], Index(VECTOR_CORES_PER_CUBE), half)
        work.slice(work.dst.lines(*share)).emit()


def _through_ub(work: Map, accumulators: dict[int, Matrix], slot_bytes: int) -> None:
    """In strips of as many columns as a slot holds half the rows of."""
    (all_rows, all_cols), room = work.dst.shape, next(iter(accumulators.values())).dtype.elements(slot_bytes)
    half_rows = ceil_div(all_rows, VECTOR_CORES_PER_CUBE)
    widest = maximum(Index(room // FRACTAL_ROWS) // maximum(half_rows, 1), 1) * FRACTAL_ROWS
    with pieces("strip", all_cols, widest) as (col, cols):
        strips: dict[int, Matrix] = {}
        for number, sums in accumulators.items():
            pointer = next_slot_of_new_ring("ring", sums.dtype, Memory.UB, Index(room), _UB_SLOTS)
            strips[number] = Matrix.view(pointer, Layout.ROW, all_rows, cols, round_up(cols, FRACTAL_ROWS))
            emit(tile.StoreOp, src=sums.slice(0, col, all_rows, cols).value, dst=strips[number].value)
        with vector_stage() as half:
            row = half * half_rows
            rows = minimum(half_rows, all_rows - row)
            work = work.slice(Block(row, col, rows, cols))
            for number, strip in strips.items():
                work = work.reading(number, strip.slice(0, 0, rows, cols))
            work.emit()


class HandOffCopy(Pattern[tile.CopyOp]):
    def matches(self, op: tile.CopyOp) -> bool:
        return core_kind_in(op.parent) is CoreKind.CUBE and op.is_conversion

    def rewrite(self, op: tile.CopyOp, rewriter: PatternRewriter) -> None:
        with vector_stage() as half:
            spread_copy(op, half, Index(VECTOR_CORES_PER_CUBE))
        rewriter.erase(op)


@dataclass(frozen=True)
class HandoffPass(KernelPass):
    """Puts each map and conversion that a cube core meets into a vector stage, in which each core takes half the lines.

    An accumulator that the map reads gets a multi-buffer between the two stages. Where Fixpipe reaches UB it writes the
    halves there, in strips. Otherwise the buffer is in GM, one for each cube core.
    """

    name = "cubeline-handoff"
    needs = {tile.TasksOp: "distribute or cubeline-split-k"}  # noqa: RUF012
    patterns = HandOffMap(), HandOffCopy()
