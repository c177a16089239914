"""Passes blocks from each cube core to its two vector cores, while it goes on multiplying."""

from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.machine import FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, CoreKind, Layout, Memory, ceil_div, round_up
from ..dialects.machine.quantisation import fixpipe_converts
from ..dialects.spec.schedule import Structure
from ..dialects.support.attributes import target_of
from .builder import Index, after, before, emit, even_share, maximum, minimum, offset, param, pieces
from .kernel import KernelPass, Replay, allocate, cores, enclosing_section, find, next_turn, slot
from .matrix import Matrix, Output

RING_SLOTS = 4
UB_SLOTS, UB_SLOT_BYTES = 2, 64 * 1024
_UB_TO_WORK_IN = 64 * 1024


@dataclass(frozen=True)
class HandoffPass(KernelPass):
    """Moves what Fixpipe cannot do of a store to the vector cores.

    That is an epilogue, some conversions, turning rows into columns, and with `local_c` the copy to C's unaligned rows.
    The vector cores follow their cube core's loops, and take half the lines each. Where Fixpipe reaches UB it writes
    the halves there, in strips. Otherwise, and with columns, `local_c` or several L0 blocks, each cube core has a ring
    in GM.
    """

    name = "cubeline-handoff"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        chip = target_of(kernel)
        has_room = chip.usable(Memory.UB) >= UB_SLOTS * UB_SLOT_BYTES + _UB_TO_WORK_IN
        is_ub_free = not (structure.prefetch or structure.has_pad_phases)  # Those use it while the cube runs.
        reaches_ub = (Memory.L0C, Memory.UB) in chip.arch.routes and has_room and is_ub_free
        for store in find(kernel, tile.StoreOp):
            converts = fixpipe_converts(tile.kind_of(store.src).dtype, tile.kind_of(store.dst).dtype)
            is_done_by_fixpipe = bool(store.scale or store.scales or converts) and not store.steps
            is_copied = structure.local_c or tile.kind_of(store.dst).layout is Layout.COL
            if is_done_by_fixpipe and not is_copied:
                continue
            if reaches_ub and not (is_copied or structure.has_l0_blocks):
                _through_ub(store, structure)
            else:
                _through_gm(store, structure, is_done_by_fixpipe)


def _through_gm(store: tile.StoreOp, structure: Structure, is_done_by_fixpipe: bool) -> None:
    section, output = enclosing_section(store), Output.of(store)
    # With local_c a slot holds a whole region, whose longer rows copy faster.
    by_region = structure.local_c and len(output.dst.slices) > 1
    unit = Output(output.dst.parent, tuple(x.parent for x in output.inputs), output.epilogue) if by_region else output
    anchor: Operation = unit.dst.op if by_region else store
    with before(section):
        height = param("m1") * (param("region_rows") if by_region else 1)
        width = param("n1") * (param("region_cols") if by_region else 1)
        dtype = tile.kind_of(store.dst if is_done_by_fixpipe else store.src).dtype
        ring = allocate("ring", dtype, Memory.GM, height * width * section.count, RING_SLOTS)

    def take_slot(core: Index, rows: Index, cols: Index) -> Matrix:
        return Matrix.view(offset(slot(ring, next_turn()), core * height * width), Layout.ROW, rows, cols, width)

    with _partners(anchor, unit, structure) as (core, followed):
        src = take_slot(core // VECTOR_CORES_PER_CUBE, followed.dst.rows, followed.dst.cols)
        layout, (all_lines, length) = followed.dst.layout, followed.dst.lines_and_length
        line, lines = even_share(all_lines, Index(VECTOR_CORES_PER_CUBE), core % VECTOR_CORES_PER_CUBE)
        half = *layout.outer_inner(line, Index(0)), *layout.outer_inner(lines, length)
        followed.slice(*half).map(src.slice(*half))

    with before(anchor):
        staged = take_slot(Index(section.core), unit.dst.rows, unit.dst.cols)
    with before(store):
        dst = staged.sliced_by(output.dst.slices[-1:] if by_region else []).value
        emit(tile.StoreOp, src=store.src, dst=dst, scales=store.scales, scale=store.scale, relu=store.relu)
    Rewriter.erase_op(store)


def _through_ub(store: tile.StoreOp, structure: Structure) -> None:
    output, dtype = Output.of(store), tile.kind_of(store.src).dtype
    room = dtype.elements(UB_SLOT_BYTES)
    with before(enclosing_section(store)):
        ring = allocate("ring", dtype, Memory.UB, room, UB_SLOTS)

    with _partners(store, output, structure) as (core, followed), _strips(followed.dst, ring, room) as (col, strip):
        half = ceil_div(strip.rows, VECTOR_CORES_PER_CUBE)
        row = core % VECTOR_CORES_PER_CUBE * half
        rows = minimum(half, strip.rows - row)
        followed.slice(row, col, rows, strip.cols).map(strip.slice(0, 0, rows, strip.cols))

    with before(store), _strips(output.dst, ring, room) as (col, strip):
        sums = emit(tile.SliceOp, store.src.type, source=store.src, row=0, col=col, rows=strip.rows, cols=strip.cols)
        Output(strip).store(sums.result)
    Rewriter.erase_op(store)


@contextmanager
def _strips(block: Matrix, ring: SSAValue, room: int) -> Generator[tuple[Index, Matrix]]:
    """A loop over the block's columns, as many at a time as a slot holds half the rows of."""
    half = maximum(ceil_div(block.rows, VECTOR_CORES_PER_CUBE), 1)
    with pieces("strip", block.cols, maximum(Index(room // FRACTAL_ROWS) // half, 1) * FRACTAL_ROWS) as (col, cols):
        yield col, Matrix.view(slot(ring, next_turn()), Layout.ROW, block.rows, cols, round_up(cols, FRACTAL_ROWS))


@contextmanager
def _partners(anchor: Operation, output: Output, structure: Structure) -> Generator[tuple[Index, Output]]:
    """A section in which each vector core comes by as often as its cube core passes `anchor`."""
    section = enclosing_section(anchor)
    with after(section), cores(CoreKind.VECTOR, structure) as (core, _), ExitStack() as nest:
        replay = Replay(section, {section.core: (core // VECTOR_CORES_PER_CUBE).named("cube_core")})
        replay.follow(anchor, nest)
        dst, *inputs = (Matrix(replay(matrix.value)) for matrix in (output.dst, *output.inputs))
        yield core, Output(dst, tuple(inputs), output.epilogue)
