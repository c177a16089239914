"""Passes a task's vector work to the two vector cores of its cube core, which goes on multiplying."""

from dataclasses import dataclass
from typing import cast

from xdsl.dialects import func
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation
from xdsl.pattern_rewriter import PatternRewriter

from ...dialects import tile
from ...dialects.errors import UnsupportedError
from ...dialects.machine import FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, CoreKind, Layout, Memory, ceil_div, round_up
from ...dialects.support.attributes import MatrixKind, target_of
from ...dialects.support.instruction import core_kind_in
from ...dialects.support.location import located
from ..mapping.spread import spread_copy, write_through_rows
from ..support.buffers import next_slot_of_new_ring, vector_cores_of, vector_stage
from ..support.builder import Index, before, emit, even_share, maximum, minimum, pieces
from ..support.elementwise import Map
from ..support.matrix import PITCH_GRANULE, Block, Matrix, accessors_of
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import enclosing_section, find, users_of

RING_SLOTS = 4
"""Of a buffer between a cube core and its vector cores."""
_UB_SLOTS, _UB_SLOT_BYTES = 2, 64 * 1024
"""For all of a section's accumulators together."""
_UB_TO_WORK_IN = 64 * 1024
_HALVED = "tile.halved"
"""Marks a buffer while this pass runs."""


class PlaceInL1(Pattern[tile.BufferOp]):
    """Where UB reaches L1, a B that maps write and that is one tile of its multiply need not pass through GM."""

    def matches(self, op: tile.BufferOp) -> bool:
        matrix = Matrix(op.result)
        if matrix.memory is not Memory.GM or (Memory.UB, Memory.L1) not in target_of(op).arch.routes:
            return False
        *writers, mma = accessors_of(op.result) or [op]
        if not isinstance(mma, tile.MmaOp) or mma.b is not op.result or core_kind_in(op.parent) is not CoreKind.CUBE:
            return False
        are_maps = all(isinstance(x, tile.MapOp) and Matrix(x.dst).origin is op for x in writers)
        is_one_tile = bool(op.room and mma.k_tiles) and op.room[0] is mma.k_tiles[0]
        return bool(writers) and are_maps and is_one_tile and not any(map(_reads_own_result, writers))

    def rewrite(self, op: tile.BufferOp, rewriter: PatternRewriter) -> None:
        matrix, mma = Matrix(op.result), cast(tile.MmaOp, accessors_of(op.result)[-1])
        kind = MatrixKind(matrix.dtype, matrix.layout.fractal, Memory.L1)
        staged = Matrix.buffer(kind, *matrix.shape, op.room, mma.staging.slots[0]).named("b_l1")
        matrix.replace_with(staged, enclosing_section(op))


def _reads_own_result(op: Operation) -> bool:
    return isinstance(op, tile.MapOp) and Matrix(op.dst).origin in (Matrix(x).origin for x in op.inputs)


class HalveBuffer(Pattern[tile.BufferOp]):
    """Of a buffer in UB that only the cube core's maps use, each vector core holds the rows that it works on."""

    def matches(self, op: tile.BufferOp) -> bool:
        kind, users = tile.kind_of(op.result), users_of(op.result)
        are_whole_maps = all(isinstance(x, tile.MapOp) and core_kind_in(x.parent) is CoreKind.CUBE for x in users)
        writes_rows = all(tile.kind_of(x.dst).layout is Layout.ROW for x in users if isinstance(x, tile.MapOp))
        return (kind.memory, kind.layout) == (Memory.UB, Layout.ROW) and are_whole_maps and writes_rows

    def rewrite(self, op: tile.BufferOp, rewriter: PatternRewriter) -> None:
        matrix = Matrix(op.result)
        rows, cols = map(Index.of, matrix.room)
        room = ceil_div(rows, VECTOR_CORES_PER_CUBE), cols
        half = Matrix.buffer(tile.kind_of(op.result), *matrix.shape, room, op.slot_count)
        half.op.attributes[_HALVED] = UnitAttr()
        rewriter.replace(op, (), [half.value])


def _in_own_ub(work: Map, col: Index) -> Map:
    """A vector core's rows of a halved buffer start at that buffer's top."""

    def own(part: Matrix) -> Matrix:
        if _HALVED not in part.origin.attributes:
            return part
        return part.whole.slice(0, col, *part.shape)

    return work.each(own)


class HandOffMap(Pattern[tile.MapOp]):
    def matches(self, op: tile.MapOp) -> bool:
        return core_kind_in(op.parent) is CoreKind.CUBE

    def rewrite(self, op: tile.MapOp, rewriter: PatternRewriter) -> None:
        in_ub = (matrix for matrix in map(Matrix, (*op.inputs, op.dst)) if matrix.memory is Memory.UB)
        if any(_HALVED not in matrix.origin.attributes for matrix in in_ub):
            raise UnsupportedError(located(op, "each vector core has its own ub, so this needs a tile.vector_stage"))
        if Matrix(op.dst).layout.is_fractal and Matrix(op.dst).memory is Memory.GM:
            write_through_rows(op, vector_cores_of(enclosing_section(op)))
        work = Map.of(op)
        accumulators = {number: x for number, x in enumerate(work.inputs) if x.memory is Memory.L0C}
        if not (accumulators and _can_pass_through_ub(op, list(accumulators.values()))):
            _through_gm(work, accumulators)
        elif work.dst.memory is Memory.UB:
            _whole_through_ub(work, accumulators)
        else:
            _through_ub(work, accumulators, _UB_SLOT_BYTES // _accumulators_beside(op))
        rewriter.erase(op)


def _accumulators_beside(op: tile.MapOp) -> int:
    """How many pass from this section's cube core to its vector cores, or have already."""
    inputs = (matrix for other in find(enclosing_section(op), tile.MapOp) for matrix in other.inputs)
    return sum(x.memory is not Memory.GM and _HALVED not in x.origin.attributes for x in map(Matrix, inputs))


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
        _in_own_ub(work.slice(work.dst.lines(*share)), Index(0)).emit()


def _whole_through_ub(work: Map, accumulators: dict[int, Matrix]) -> None:
    """Into slots that lie like the halved buffer that the map writes, so that it works in place."""
    (all_rows, cols), (most_rows, most_cols) = work.dst.shape, map(Index.of, work.dst.room)
    half_rows, size = ceil_div(all_rows, VECTOR_CORES_PER_CUBE), most_rows * round_up(most_cols, PITCH_GRANULE)
    slots = {n: next_slot_of_new_ring("ring", x.dtype, Memory.UB, size, RING_SLOTS) for n, x in accumulators.items()}
    for number, slot in slots.items():
        halves = Matrix.view(slot, Layout.ROW, all_rows, cols, round_up(cols, PITCH_GRANULE))
        emit(tile.StoreOp, src=accumulators[number].value, dst=halves.value)
    with vector_stage() as half:
        rows = minimum(half_rows, all_rows - half * half_rows)
        work = _in_own_ub(work.slice(work.dst.lines(half * half_rows, rows)), Index(0))
        for number, slot in slots.items():
            work = work.reading(number, Matrix.view(slot, Layout.ROW, rows, cols, None, pitched=True))
        work.emit()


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
            work = _in_own_ub(work.slice(Block(row, col, rows, cols)), col)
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

    A buffer in UB that such maps share is halved between the two cores. A tile of B that maps make in GM goes straight
    to L1 instead, where UB reaches that.
    """

    name = "cubeline-handoff"
    needs = {tile.TasksOp: "distribute or cubeline-split-k"}  # noqa: RUF012
    patterns = PlaceInL1(), HalveBuffer(), HandOffMap(), HandOffCopy()

    def rewrite(self, kernel: func.FuncOp) -> bool:
        has_changed = super().rewrite(kernel)
        for buffer in find(kernel, tile.BufferOp):
            if buffer.attributes.pop(_HALVED, None):  # The maps have needed its whole height until now.
                with before(buffer):
                    buffer.operands[0] = ceil_div(Index.of(buffer.rows), VECTOR_CORES_PER_CUBE).ssa
        return has_changed
