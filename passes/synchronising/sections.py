"""Orders the sections of a kernel that meet in GM, or in a core's own memory."""

from itertools import pairwise

from xdsl.dialects import func
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ...dialects import dma, sync, tile
from ...dialects.machine import CoreKind, Memory, Pipe
from ...dialects.support.instruction import CoresOp, Instruction, memory_of
from ..builder import before, emit
from ..kernel import at_end, at_start, find
from .flags import Flags

_STORE_PIPE = {CoreKind.CUBE: Pipe.FIX, CoreKind.VECTOR: Pipe.MTE3}


def synchronise_sections(kernel: func.FuncOp, flags: Flags) -> None:
    sections = find(kernel, CoresOp)
    written = {section: _shared_buffers(section, writes=True) for section in sections}
    for position, reader in enumerate(sections):
        read = _shared_buffers(reader, writes=False)
        writers = [section for section in sections[:position] if written[section] & read]
        # A core runs its sections in order, so the last writer of each kind speaks for the earlier ones.
        for writer in {section.kind: section for section in writers}.values():
            if acquires := find(reader, tile.AcquireOp):
                _wait_by_phase(writer, acquires, flags)
            else:
                _wait_for(writer, reader, read, flags)
    for marker in (*find(kernel, tile.PublishOp), *find(kernel, tile.AcquireOp)):
        Rewriter.erase_op(marker)
    for kind in CoreKind:
        for earlier, _ in pairwise(section for section in sections if section.kind is kind):
            with at_end(earlier):
                emit(sync.BarrierOp)  # The next section reuses this one's buffers and event ids.


def _shared_buffers(section: CoresOp, writes: bool) -> set[SSAValue]:
    """The GM buffers that a section touches, but for rings, which have flags of their own."""
    pointers = (pointer for op in find(section, Instruction) for pointer in (op.writes if writes else op.reads))
    buffers = {dma.slot_or_buffer(pointer) for pointer in pointers if memory_of(pointer) is Memory.GM}
    return {buffer for buffer in buffers if not isinstance(buffer.owner, dma.SlotOp)}


def _wait_by_phase(writer: CoresOp, acquires: list[tile.AcquireOp], flags: Flags) -> None:
    """The cube cores hold the barrier, so that the vector cores never stop. FIX is idle until a block is done."""
    signal = flags.cross_core(sync.Group.PARTNERS, _STORE_PIPE[writer.kind])
    barrier = flags.cross_core(sync.Group.ALL, Pipe.FIX)
    for publish in find(writer, tile.PublishOp):
        with before(publish):
            signal.set()
    for acquire in acquires:
        with before(acquire):
            signal.wait()
            barrier.set()
            barrier.wait()


def _wait_for(writer: CoresOp, reader: CoresOp, buffers: set[SSAValue], flags: Flags) -> None:
    """A barrier joins only cores of one kind, so the vector cores hold it, and relay it to or from their partners."""
    pipe = _STORE_PIPE[writer.kind]
    if writer.kind is CoreKind.CUBE and reader.kind is CoreKind.VECTOR:
        signal = flags.cross_core(sync.Group.PARTNERS, pipe)
        barrier = flags.cross_core(sync.Group.ALL, _STORE_PIPE[reader.kind])
        early = [op for op in find(writer, tile.PublishOp) if op.buffer in buffers]
        for place in [before(op) for op in early] or [at_end(writer)]:
            with place:
                signal.set()
        with at_start(reader):
            signal.wait()
            barrier.set()
            barrier.wait()
        return
    barrier = flags.cross_core(sync.Group.ALL, pipe)
    with at_end(writer):
        barrier.set()
        barrier.wait()
        if writer.kind is reader.kind:
            return
        signal = flags.cross_core(sync.Group.PARTNERS, pipe)
        signal.set()
    with at_start(reader):
        signal.wait()
