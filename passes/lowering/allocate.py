"""Gives every buffer an address."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import cast

from xdsl.dialects import func
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation
from xdsl.rewriter import Rewriter

from ...dialects import dma, tile
from ...dialects.machine import Memory, round_up
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp, dtype_of, memory_of
from ...dialects.tile import host
from ..analysis.liveness import accesses_in, are_disjoint, lifetimes_of
from ..support.buffers import invariant
from ..support.builder import Index, before, maximum
from ..support.rewriting import KernelPass
from ..support.tidy import evaluated
from ..support.walk import enclosing, find, positions_in
from ..synchronising.marker import UNSYNCHRONISED, first_flag_in

_Launch = Mapping[str, int]


@dataclass(frozen=True)
class AllocatePass(KernelPass):
    """Lays out the buffers of each memory one after another. Those in GM make up the workspace.

    Each section reuses the on-chip memories, beside the buffers outside all sections that it uses. Where a section's
    own would overflow, two of one type and depth that are never live together become one. Sizes may depend on launch
    parameters, so capacity is checked when those are bound.
    """

    name = "cubeline-allocate"
    needs = {tile.BufferOp: "lower"}  # noqa: RUF012

    def apply_to(self, kernel: func.FuncOp) -> None:
        if any(alloc.address is None for alloc in find(kernel, dma.AllocOp)):
            super().apply_to(kernel)

    def rewrite(self, kernel: func.FuncOp) -> bool:
        if first_flag_in(kernel) is None:
            kernel.attributes[UNSYNCHRONISED] = UnitAttr()
            for section in find(kernel, CoresOp):
                _reuse_dead_buffers(section, _launches_of(kernel))
        _place(kernel.body.block, dict.fromkeys(Memory, Index(0)))
        return True


def _launches_of(kernel: func.FuncOp) -> list[_Launch]:
    launches = find(kernel.parent_op() or kernel, host.LaunchOp)
    return [op.arguments for op in launches if op.kernel.root_reference == kernel.sym_name] or [{}]


def _reuse_dead_buffers(section: CoresOp, launches: list[_Launch]) -> None:
    chip = target_of(section)
    for memory in chip.capacity:
        sizes = _sizes_in(section, memory, launches)
        while sum(sizes.values()) > chip.usable(memory) and (pair := _best_pair(section, sizes)):
            kept, dropped = pair
            with before(kept):
                kept.operands[0] = maximum(kept.size, invariant(dropped.size, dropped, "the size")).ssa
            sizes[kept] = max(sizes[kept], sizes.pop(dropped))
            Rewriter.replace_op(dropped, (), [kept.result])


def _sizes_in(section: CoresOp, memory: Memory, launches: list[_Launch]) -> dict[dma.AllocOp, int]:
    """The most bytes that each of its unplaced buffers takes, of those whose size is known."""
    sizes: dict[dma.AllocOp, int] = {}
    for op in section.block.ops:
        if isinstance(op, dma.AllocOp) and op.address is None and memory_of(op.result) is memory:
            known = [size for launch in launches if (size := evaluated(op.size, launch)) is not None]
            if known:
                sizes[op] = dma.slot_bytes(dtype_of(op.result), memory, max(known)) * op.slots.data
    return sizes


def _best_pair(section: CoresOp, sizes: dict[dma.AllocOp, int]) -> tuple[dma.AllocOp, dma.AllocOp] | None:
    """The two that free the most by becoming one, and of those the closest in size."""
    accesses, positions = accesses_in(section), positions_in(section)

    def can_merge(first: dma.AllocOp, second: dma.AllocOp) -> bool:
        used = [accesses.get(op.result, []) for op in (first, second)]
        is_one_cores = len({access.agent.kind for found in used for access in found}) == 1
        if not (all(used) and is_one_cores and (first.result.type, first.slots) == (second.result.type, second.slots)):
            return False
        lifetimes = [lifetime for found in used for lifetime in lifetimes_of(found, section.block, positions)]
        # A stage that runs ahead overlaps the others in time, though not in the text.
        stages = {enclosing(cast(Operation, lifetime.block.first_op), tile.AheadOp) for lifetime in lifetimes}
        return len(stages) == 1 and are_disjoint(lifetimes, positions)

    pairs = [pair for pair in combinations(sizes, 2) if can_merge(*pair)]
    return max(
        pairs, key=lambda pair: (min(map(sizes.__getitem__, pair)), -max(map(sizes.__getitem__, pair))), default=None
    )


def _place(block: Block, free: dict[Memory, Index]) -> None:
    for op in list(block.ops):
        if isinstance(op, CoresOp):
            shared = {memory_of(buffer) for buffer in accesses_in(op) if not op.is_ancestor(buffer.owner)}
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
