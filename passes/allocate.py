"""Gives every buffer an address."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block
from xdsl.passes import ModulePass

from ..dialects import dma
from ..dialects.machine import Memory, round_up
from ..dialects.support.instruction import CoresOp, Instruction, dtype_of, memory_of
from .builder import Index, before, maximum
from .kernel import find, functions_in
from .tidy import tidy


@dataclass(frozen=True)
class AllocatePass(ModulePass):
    """Lays out the buffers of each memory one after another. Those in GM make up the workspace.

    A buffer lives as long as the section that holds it, so each section reuses the on-chip memories.
    One that lies outside all sections takes room in those that use it.
    Sizes depend on launch parameters, so capacity is checked when those are bound.
    """

    name = "cubeline-allocate"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for kernel in functions_in(op):
            if any(alloc.address is None for alloc in find(kernel, dma.AllocOp)):
                _place(kernel.body.block, dict.fromkeys(Memory, Index(0)))
                tidy(kernel)


def _place(block: Block, free: dict[Memory, Index]) -> None:
    for op in list(block.ops):
        if isinstance(op, CoresOp):
            shared = _shared_memories(op)
            _place(op.block, {memory: free[memory] if memory in shared else Index(0) for memory in Memory})
        elif isinstance(op, dma.AllocOp):
            memory = memory_of(op.result)
            with before(op):
                size = dma.slot_bytes(dtype_of(op.result), memory, Index.of(op.size)) * op.slots.data
                if op.address is None:
                    op.set_optional_operand("address", free[memory].ssa)
                    free[memory] += size
                else:
                    end = round_up(size + op.address, dma.slot_alignment(memory))
                    free[memory] = maximum(free[memory], end)


def _shared_memories(section: CoresOp) -> set[Memory]:
    pointers = (pointer for op in find(section, Instruction) for pointer in op.reads + op.writes)
    return {memory_of(pointer) for pointer in pointers if not section.is_ancestor(dma.buffer_of(pointer).owner)}
