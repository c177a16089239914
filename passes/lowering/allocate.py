"""Gives every buffer an address."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations
from typing import cast

from xdsl.dialects import func
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Block, Operation
from xdsl.rewriter import Rewriter

from ...dialects import dma, tile
from ...dialects.machine import Memory, Number, round_up
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp, dtype_of, memory_of
from ..analysis.liveness import Access, Lifetime, Positions, accesses_in, are_disjoint, lifetimes_of
from ..support.buffers import invariant
from ..support.builder import FRESH, POOL, Index, before, maximum
from ..support.replay import available_at
from ..support.rewriting import KernelPass
from ..support.tidy import evaluated
from ..support.walk import enclosing, find, launches_of, positions_in
from ..synchronising.marker import UNSYNCHRONISED, first_flag_in

_Launch = dict[str, int]


@dataclass(frozen=True)
class AllocatePass(KernelPass):
    """Lays out the buffers of each memory one after another. Those in GM make up the workspace.

    Each section reuses the on-chip memories, beside the buffers that are made outside all sections. Where a section's
    own would overflow, two of one type and depth that are never live together become one; so do those that
    multiplies ask to share. Sizes may depend on launch parameters, so capacity is checked when those are bound.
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
                _join_pools(section)
                _reuse_dead_buffers(section, launches_of(kernel))
        _place(kernel.body.block, dict.fromkeys(Memory, Index(0)))
        return True


def _reuse_dead_buffers(section: CoresOp, launches: list[_Launch]) -> None:
    chip = target_of(section)
    for memory in chip.capacity:
        sizes = _sizes_in(section, memory, launches)
        while sum(sizes.values()) > chip.usable(memory) and (pair := _best_pair(section, sizes)):
            kept, dropped = pair
            sizes[kept] = max(sizes[kept], sizes.pop(dropped))
            _merge(kept, dropped)


def _merge(kept: dma.AllocOp, dropped: dma.AllocOp) -> None:
    with before(kept):
        kept.operands[0] = maximum(kept.size, invariant(dropped.size, dropped, "the size")).ssa
    Rewriter.replace_op(dropped, (), [kept.result])


def _join_pools(section: CoresOp) -> None:
    pools: dict[Hashable, list[dma.AllocOp]] = {}
    for op in section.block.ops:
        if isinstance(op, dma.AllocOp) and POOL in op.attributes:
            pools.setdefault((op.attributes.pop(POOL), op.result.type, op.slots), []).append(op)
    accesses, positions = (accesses_in(section), positions_in(section)) if pools else ({}, {})
    for kept, *others in pools.values():
        used = [accesses[op.result] for op in (kept, *others) if op.result in accesses]
        if are_disjoint([lifetime for found in used for lifetime in _lifetimes(found, section, positions)], positions):
            for dropped in others:
                _merge(kept, dropped)


def _sizes_in(section: CoresOp, memory: Memory, launches: list[_Launch]) -> dict[dma.AllocOp, int]:
    """The most bytes that each of its unplaced buffers takes, of those whose size is known."""
    sizes: dict[dma.AllocOp, int] = {}
    for op in section.block.ops:
        if isinstance(op, dma.AllocOp) and op.address is None and memory_of(op.result) is memory:
            known = [size for launch in launches if (size := evaluated(op.size, launch)) is not None]
            if known:
                sizes[op] = _bytes(op, max(known))
    return sizes


def _best_pair(section: CoresOp, sizes: dict[dma.AllocOp, int]) -> tuple[dma.AllocOp, dma.AllocOp] | None:
    """The two that free the most by becoming one, and of those the closest in size."""
    accesses, positions = accesses_in(section), positions_in(section)

    def can_merge(first: dma.AllocOp, second: dma.AllocOp) -> bool:
        used = [accesses.get(op.result, []) for op in (first, second)]
        is_one_cores = len({access.agent.kind for found in used for access in found}) == 1
        if not (all(used) and is_one_cores and (first.result.type, first.slots) == (second.result.type, second.slots)):
            return False
        lifetimes = [lifetime for found in used for lifetime in _lifetimes(found, section, positions)]
        # A stage that runs ahead overlaps the others in time, though not in the text.
        stages = {enclosing(cast(Operation, lifetime.block.first_op), tile.AheadOp) for lifetime in lifetimes}
        return len(stages) == 1 and are_disjoint(lifetimes, positions)

    def merit(pair: tuple[dma.AllocOp, dma.AllocOp]) -> tuple[int, int]:
        smaller, larger = sorted(sizes[op] for op in pair)
        return smaller, -larger

    return max((pair for pair in combinations(sizes, 2) if can_merge(*pair)), key=merit, default=None)


def _lifetimes(accesses: list[Access], section: CoresOp, positions: Positions) -> list[Lifetime]:
    """An author's own slot may carry a value from one iteration to a later one."""
    taken = (dma.slot_or_buffer(access.pointer).owner for access in accesses)
    if all(isinstance(op, dma.SlotOp) and FRESH in op.attributes for op in taken):
        return lifetimes_of(accesses, section.block, positions)
    return [Lifetime(section.block, tuple(accesses))]


def _place(block: Block, free: dict[Memory, Index]) -> None:
    """Above all of the block's buffers that have an address already."""
    placed = [op for op in block.ops if isinstance(op, dma.AllocOp) and op.address is not None]
    for op in list(block.ops):
        if isinstance(op, CoresOp | dma.AllocOp):
            with before(op):
                while placed:
                    memory = memory_of(placed[-1].result)
                    free[memory] = maximum(free[memory], _end_of(placed.pop(), op))
        if isinstance(op, CoresOp):
            _place(op.block, dict(free))
        elif isinstance(op, dma.AllocOp) and op.address is None:
            with before(op):
                op.set_optional_operand("address", free[memory_of(op.result)].ssa)
                free[memory_of(op.result)] += _bytes(op, Index.of(op.size))


def _end_of(alloc: dma.AllocOp, place: Operation) -> Index:
    size, address = (Index.of(available_at(place, operand, alloc)) for operand in alloc.operands)
    return round_up(address + _bytes(alloc, size), dma.slot_alignment(memory_of(alloc.result)))


def _bytes(alloc: dma.AllocOp, size: Number) -> Number:
    return dma.slot_bytes(dtype_of(alloc.result), memory_of(alloc.result), size) * alloc.slots.data
