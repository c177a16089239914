"""Shares a vector core's UB among the maps of a section."""

from collections import Counter
from collections.abc import Generator, Hashable
from contextlib import contextmanager
from typing import cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import dma, tile
from ...dialects.errors import CapacityError
from ...dialects.machine import DType, Memory, Pipe, round_up
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp, dtype_of, memory_of
from ...dialects.support.location import located
from ...dialects.support.syntax import INDEX
from ..support.buffers import allocate, invariant, next_slot
from ..support.builder import Index, at, before, maximum
from ..support.walk import enclosing, find
from .arithmetic import Scratch

_WHOLE_REPEATS = 128
"""A buffer holds a multiple of this many elements, so that Compare can round its count up to whole repeats."""


class UnifiedBuffer:
    """Maps with no `room` work in chunks of one size. It is settled last, when all buffers are known."""

    def __init__(self, section: CoresOp, first_map: tile.MapOp) -> None:
        self.first_map, self.chip = first_map, target_of(section)
        self.bits_per_element, self.fixed_bytes, self.smallest = 0, 0, _WHOLE_REPEATS
        kernel = section.parent_op() or section
        allocs = [op for op in find(kernel, dma.AllocOp) if op.parent_op() in (section, kernel)]
        self._others = [op for op in allocs if memory_of(op.result) is Memory.UB]
        self._pools: dict[Hashable, MapBuffers] = {}
        with at(InsertPoint.at_start(section.block)):
            self._placeholder, self._end_of_buffers = (arith.ConstantOp(IntegerAttr(0, INDEX)) for _ in range(2))
        self.chunk_size = Index(self._placeholder.result)

    @contextmanager
    def buffers_for(self, op: tile.MapOp) -> Generator["MapBuffers"]:
        """A map is done with its buffers when the next starts, unless one of the two runs ahead."""
        pool = self._pools.setdefault((enclosing(op, tile.AheadOp), op.room), MapBuffers(self, op))
        yield pool
        pool.release_all()

    def allocate(self, user: tile.MapOp, name: str, dtype: DType, chunks: int, elements: int, slots: int) -> SSAValue:
        if user.room:
            with before(self._end_of_buffers, like=user):
                room = round_up(invariant(user.room, user, "the room"), _WHOLE_REPEATS)
                buffer = allocate(name, dtype, Memory.UB, room * chunks + elements, slots)
            self._others.append(cast(dma.AllocOp, buffer.owner))
            return buffer
        self.bits_per_element += dtype.bits * chunks * slots
        self.fixed_bytes += dtype.bytes(elements) * slots
        with before(self._end_of_buffers, like=user):
            return allocate(name, dtype, Memory.UB, self.chunk_size * chunks + elements, slots)

    def settle_chunk_size(self) -> None:
        capacity, bits_per_element = self.chip.usable(Memory.UB), max(self.bits_per_element, 1)
        with before(self._placeholder):
            taken = Index(self.fixed_bytes)
            for op in self._others:
                size = invariant(op.size, op, "the size")
                taken += dma.slot_bytes(dtype_of(op.result), Memory.UB, size) * op.slots.data
            size = (capacity - taken) * 8 // bits_per_element // _WHOLE_REPEATS * _WHOLE_REPEATS
            if isinstance(size.value, int) and size.value < self.smallest:
                needed = self.smallest * self.bits_per_element // 8 + cast(int, taken.value)
                message = f"this epilogue needs at least {needed:,} bytes of ub, which has {capacity:,}"
                raise CapacityError(located(self.first_map, message))
            size = maximum(size, self.smallest).ssa
        Rewriter.replace_op(self._placeholder, (), [size])


class MapBuffers:
    """The buffers of maps that run one after another. Each map takes again what the last has left."""

    def __init__(self, ub: UnifiedBuffer, first_map: tile.MapOp) -> None:
        self._ub, self._first_map = ub, first_map
        self._rings: dict[Hashable, SSAValue] = {}
        self._taken = Counter[Hashable]()
        self.chunk_size = ub.chunk_size
        self.scratch = Scratch(
            lambda dtype, elements: ub.allocate(first_map, "scratch", dtype, 0 if elements else 1, elements, 1),
            ub.chip.arch,
        )

    def need_chunks_of(self, elements: int) -> None:
        self._ub.smallest = max(self._ub.smallest, elements)

    def slot(self, name: str, dtype: DType, reader: Pipe, chunks: int = 1, elements: int = 0) -> SSAValue:
        """Of a double buffer. Only those with the same `reader` are shared, so that a slot always takes one route."""
        kind = name, dtype, reader, chunks, elements
        self._taken[kind] += 1
        if (key := (kind, self._taken[kind])) not in self._rings:
            self._rings[key] = self._ub.allocate(self._first_map, name, dtype, chunks, elements, 2)
        return next_slot(self._rings[key])

    def release_all(self) -> None:
        self._taken.clear()
        self.scratch.reset()
