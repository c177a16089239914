"""Passes blocks from each cube core to its two vector cores, while it goes on multiplying."""

from contextlib import ExitStack
from dataclasses import dataclass

from xdsl.dialects import func, scf
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.cube import fixpipe_converts
from ..dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, Layout, Memory
from ..dialects.schedule import Structure
from .builder import Index, after, before, even_share, for_, if_, offset, param, select
from .kernel import KernelPass, Replay, allocate, ancestors, cores, enclosing_section, find, induction, next_turn, slot
from .matrix import Matrix, Output

RING_SLOTS = 4


@dataclass(frozen=True)
class HandoffPass(KernelPass):
    """Moves what Fixpipe cannot do of a store to the vector cores, through a ring in GM for each cube core.

    That is an epilogue, some conversions, and with `local_c` the copy to C's unaligned rows.
    The vector cores follow their cube core's loops, and take half the rows each.
    """

    name = "cubeline-handoff"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for store in find(kernel, tile.StoreOp):
            converts = fixpipe_converts(tile.kind_of(store.src).dtype, tile.kind_of(store.dst).dtype)
            if store.steps or not converts or structure.local_c:
                _hand_off(store, structure, is_plain_copy=converts and not store.steps)


def _hand_off(store: tile.StoreOp, structure: Structure, is_plain_copy: bool) -> None:
    section, output = enclosing_section(store), Output.of(store)
    # With local_c a slot holds a whole region, whose longer rows copy faster.
    by_region = structure.local_c and len(output.dst.slices) > 1
    unit = Output(output.dst.parent, tuple(x.parent for x in output.inputs), output.epilogue) if by_region else output
    anchor: Operation = unit.dst.op if by_region else store
    with before(section):
        height = param("m1") * (param("region_rows") if by_region else 1)
        width = param("n1") * (param("region_cols") if by_region else 1)
        dtype = tile.kind_of(store.dst if is_plain_copy else store.src).dtype
        ring = allocate("ring", dtype, Memory.GM, height * width * section.count, RING_SLOTS)

    def take_slot(core: Index, rows: Index, cols: Index) -> Matrix:
        return Matrix.view(offset(slot(ring, next_turn()), core * height * width), Layout.ROW, rows, cols, width)

    with after(section), cores(CoreKind.VECTOR, structure) as (core, _), ExitStack() as nest:
        partner = (core // VECTOR_CORES_PER_CUBE).named("cube_core")
        replay = Replay(section, {section.core: partner})
        _follow(anchor, replay, nest)
        followed = Output(
            Matrix(replay(unit.dst.value)), tuple(Matrix(replay(x.value)) for x in unit.inputs), unit.epilogue
        )
        src = take_slot(partner, followed.dst.rows, followed.dst.cols)
        row, rows = even_share(src.rows, Index(VECTOR_CORES_PER_CUBE), core % VECTOR_CORES_PER_CUBE)
        followed.slice(row, 0, rows, src.cols).map(src.slice(row, 0, rows, src.cols))

    with before(anchor):
        staged = take_slot(Index(section.core), unit.dst.rows, unit.dst.cols)
    with before(store):
        Output(staged.sliced_by(output.dst.slices[-1:] if by_region else [])).store(store.src)
    Rewriter.erase_op(store)


def _follow(anchor: Operation, replay: Replay, nest: ExitStack) -> None:
    """Opens the loops and branches that lead to `anchor`."""
    for holder in reversed(list(ancestors(anchor))):
        if isinstance(holder, scf.ForOp):
            counter = induction(holder)
            bounds = map(replay, (holder.lb, holder.ub, holder.step))
            replay.values[counter] = nest.enter_context(for_(counter.name_hint or "i", *bounds)).ssa
        elif isinstance(holder, scf.IfOp):
            condition = replay.index(holder.cond)
            nest.enter_context(if_(select(condition, 1, 0).equals(int(holder.true_region.is_ancestor(anchor)))))
