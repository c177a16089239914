"""Sections, buffers and their slots."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import cast

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import cube, dma, tile, vector
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, DType, Memory
from ...dialects.support.attributes import CountAttr, buffer_type
from ...dialects.support.instruction import CoresOp
from ...dialects.support.syntax import INDEX
from .builder import FRESH, Index, IndexLike, at, at_end, before, emit
from .replay import Replay
from .walk import in_block, phase_of


@contextmanager
def cores(kind: CoreKind, count: IndexLike) -> Generator[Index]:
    """A new section. It gives the core's number."""
    section = emit(cube.CubeCoresOp if kind is CoreKind.CUBE else vector.VectorCoresOp, count=count)
    with at_end(section.block):
        yield Index(section.core).named("core")


def vector_cores_of(section: CoresOp) -> Index:
    """How many vector cores run the section, or belong to the cube cores that do."""
    return Index.of(section.count) * (VECTOR_CORES_PER_CUBE if section.kind is CoreKind.CUBE else 1)


def invariant(value: SSAValue, user: Operation, what: str) -> Index:
    """A value that must be the same throughout `user`'s section, computed at the insertion point."""
    return Replay(phase_of(user), {}, user, what).index(value)


def allocate(name: str | None, dtype: DType, memory: Memory, size: IndexLike, slots: int = 1) -> SSAValue:
    buffer = emit(dma.AllocOp, buffer_type(dtype, memory), size=size, slots=CountAttr(slots)).result
    buffer.name_hint = name
    return buffer


def turn_in(block: Block) -> Index:
    """How many times this core has run `block` before. Its buffers share the count, and so can share their flags."""
    if not isinstance(block.first_op, dma.TurnOp):
        with at(InsertPoint.at_start(block)):
            dma.TurnOp.of(INDEX).result.name_hint = "turn"
    return Index(cast(dma.TurnOp, block.first_op).result)


def next_slot(ring: SSAValue) -> SSAValue:
    """Another slot each time that the core passes the insertion point."""
    taken = emit(dma.SlotOp, ring.type, ring=ring, turn=0)
    taken.operands[1] = turn_in(cast(Block, taken.parent)).ssa
    taken.attributes[FRESH] = UnitAttr()
    taken.result.name_hint = ring.name_hint and f"{ring.name_hint}_slot"
    return taken.result


def next_slot_of_new_ring(name: str | None, dtype: DType, memory: Memory, size: Index, slots: int) -> SSAValue:
    """A buffer of `slots` slots for this place alone. `size` must be the same each time that the core passes it."""
    ring = allocate(name, dtype, memory, size, slots)
    pointer = next_slot(ring)
    alloc = cast(dma.AllocOp, ring.owner)
    hoist(alloc, out_of_section=memory is Memory.GM)
    return pointer


def hoist(alloc: dma.AllocOp, out_of_section: bool = False) -> None:
    """Moves a buffer out of all loops."""
    phase = phase_of(alloc)
    place = phase if out_of_section else in_block(phase.regions[0].block, alloc)
    if place is not alloc:
        with before(place, like=alloc):
            alloc.operands = [invariant(operand, alloc, "the size").ssa for operand in alloc.operands]
        alloc.detach()
        Rewriter.insert_op(alloc, InsertPoint.before(place))


@contextmanager
def vector_stage() -> Generator[Index]:
    """A new stage. It gives the number of the core's half."""
    stage = emit(tile.VectorStageOp)
    with at_end(stage.body.block):
        yield Index(stage.half).named("half")
