"""A lowered kernel with its launch parameters: the one thing that the runtime is given."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np
from xdsl.dialects import func, scf
from xdsl.ir import SSAValue

from ..dialects import dma, sync
from ..dialects.errors import CapacityError, KernelError, LimitError
from ..dialects.machine import Chip, Memory
from ..dialects.spec.storage import Bytes, Storage
from ..dialects.support.instruction import CoresOp, Instruction, dtype_of, memory_of, section_of
from ..dialects.support.location import located
from .timing.memory import Cache
from .timing.profile import Profile
from .trace import Trace
from .trace.lanes import Array, Shortened, any_lane, in_lane
from .trace.limits import MAX_INDEX, MAX_STREAMED_INSTRUCTIONS, too_many_instructions
from .trace.ordering import Ordering, require_few_crossings
from .values import Memories, execute

PART_INSTRUCTIONS = 2**21
"""The most that a part of a launch has, unless its cores of one number have more."""


@dataclass(frozen=True)
class Allocation:
    op: dma.AllocOp
    memory: Memory
    address: int
    size: int
    """In bytes, for all its slots."""

    @property
    def name(self) -> str:
        return self.op.result.name_hint or "buffer"

    @cached_property
    def lifetime(self) -> range:
        """Places in the kernel. A buffer lives in its section; one in none, from the first to use it to the last."""
        if section := section_of(self.op):
            sections = [section]
        elif self.memory is Memory.GM:
            return range(sys.maxsize)
        else:
            pointers, sections = [cast(SSAValue, self.op.result)], list[CoresOp]()
            while pointers:
                users = [use.operation for use in pointers.pop().uses]
                pointers += (op.result for op in users if isinstance(op, dma.AtOp | dma.SlotOp))
                sections += filter(None, map(section_of, users))
        places = [section.parent.get_operation_index(section) for section in set(sections) if section.parent]
        return range(min(places, default=0), max(places, default=-1) + 1)

    def lives_with(self, other: "Allocation") -> bool:
        return max(self.lifetime.start, other.lifetime.start) < min(self.lifetime.stop, other.lifetime.stop)


@dataclass(frozen=True, eq=False)
class Launch:
    kernel: func.FuncOp
    parameters: Mapping[str, int]
    chip: Chip
    buffers: tuple[Storage, ...]
    """What each of the kernel's arguments points to."""
    outputs: int = 1
    """How many of those, at the end, the kernel is to write."""
    tables: Mapping[int, Array] = field(default_factory=dict[int, Array])
    """The values of each argument that the kernel reads with `dma.read`, by its position."""
    shortened: Mapping[scf.ForOp, Shortened] = field(default_factory=dict[scf.ForOp, Shortened])
    """Loops that leave out iterations, which only an estimate of the time may do."""

    @cached_property
    def table_positions(self) -> list[int]:
        readers = (use.operation for argument in self.kernel.args for use in argument.uses)
        return sorted({op.position for op in readers if isinstance(op, dma.ReadOp)})

    @cached_property
    def plain_inputs(self) -> set[int]:
        """The positions of the inputs that have no filler between their elements, and that the kernel only reads."""
        inputs = enumerate(self.buffers[: len(self.buffers) - self.outputs])
        without_filler = {position for position, x in inputs if x.dtype.bytes(x.batch * x.rows * x.cols) >= x.nbytes}
        return without_filler - written_arguments(self.kernel)

    @cached_property
    def trace(self) -> Trace:
        return self.traced()

    def traced(self, **options: Any) -> Trace:
        """A trace that is not kept, with some of `Trace`'s options."""
        return Trace(self.kernel, self.parameters, self.chip, tables=self.tables, shortened=self.shortened, **options)

    def runs_at_most(self, instructions: int) -> bool:
        """It stops counting there, so it is quick for any size."""
        if "trace" not in vars(self):
            try:
                vars(self)["trace"] = self.traced(most_instructions=instructions)
            except LimitError:
                return False
        return self.trace.size <= instructions

    @cached_property
    def instructions(self) -> int:
        """How many it issues. They are counted without a trace of them all."""
        return self.trace.size if self.runs_at_most(PART_INSTRUCTIONS) else sum(self._sizes)

    @cached_property
    def _sizes(self) -> list[int]:
        """The instructions of the cube core and the vector core of each number."""
        sizes: list[int] = []
        for number in range(max(self.chip.cube_cores, self.chip.vector_cores)):
            trace = self.traced(cores=range(number, number + 1))
            sizes.append(trace.size)
            trace.release()
            if sum(sizes) > MAX_STREAMED_INSTRUCTIONS:
                raise too_many_instructions(self.kernel, MAX_STREAMED_INSTRUCTIONS)
        return sizes

    def parts(self) -> Iterator[Trace]:
        """Traces of a few cores each, in order, which together hold every instruction. Use each before the next."""
        if self.runs_at_most(PART_INSTRUCTIONS):
            yield self.trace
            return
        sizes, first = self._sizes, 0
        require_few_crossings(self.traced(only=sync.CrossCoreOp))  # Before the time is spent.
        for stop in range(1, len(sizes) + 1):
            if stop == len(sizes) or sum(sizes[first : stop + 1]) > PART_INSTRUCTIONS:
                yield (trace := self.traced(cores=range(first, stop)))
                trace.release()
                first = stop

    @property
    def skeleton(self) -> Trace:
        """A trace with at least the outermost loops and the allocations, which is quick for any size."""
        return vars(self).get("trace") or self.traced(only=dma.AllocOp)

    @cached_property
    def allocations(self) -> list[Allocation]:
        found: list[Allocation] = []
        for op, scope in self.skeleton.allocations:
            memory = memory_of(op.result)
            size = dma.slot_bytes(dtype_of(op.result), memory, scope[op.size]) * op.slots.data
            address = in_lane(scope[op.result], 0)
            if any_lane((scope[op.result] != address) | (address < 0) | (size < 0) | (address + size > MAX_INDEX)):
                raise KernelError(
                    located(op, "a buffer needs a size and an address, the same on all cores, from 0 to 2**56")
                )
            found.append(Allocation(op, memory, address, int(np.max(size))))
        return found

    @cached_property
    def peak_bytes(self) -> dict[Memory, int]:
        """The end of the highest buffer in each memory. For GM that is the workspace."""
        peaks: dict[Memory, int] = {}
        for allocation in self.allocations:
            peaks[allocation.memory] = max(peaks.get(allocation.memory, 0), allocation.address + allocation.size)
        return peaks

    @property
    def workspace_bytes(self) -> int:
        return self.peak_bytes.get(Memory.GM, 0)

    def check_capacity(self) -> None:
        for memory, peak in self.peak_bytes.items():
            if memory is not Memory.GM and peak > (capacity := self.chip.capacity.get(memory, 0)):
                held = [allocation for allocation in self.allocations if allocation.memory is memory]
                parts = ", ".join(
                    f"{x.name} {x.size:,} ({x.op.slots.data} × {x.size // x.op.slots.data:,})" for x in held
                )
                message = f"{memory} needs {peak:,} bytes and {self.chip.name} has {capacity:,}: {parts}"
                raise CapacityError(located(held[-1].op, message + _remedy(held, capacity)))

    @cached_property
    def ordering(self) -> Ordering:
        self.check_capacity()
        return Ordering(self.trace)

    def profile(self, cache: Cache = Cache()) -> Profile:  # noqa: B008
        return Profile(self.ordering, cache)

    def run(self, arguments: Sequence[Bytes], until: int | None = None) -> Memories:
        """Writes the results into the last of `arguments`, or stops after the instruction in row `until`."""
        memories = Memories(self.ordering, arguments, self.workspace_bytes)
        execute(self.ordering, memories, until)
        return memories


def written_arguments(kernel: func.FuncOp) -> set[int]:
    """The positions of those that any of its instructions writes to."""
    written = {dma.buffer_of(pointer) for op in kernel.walk() if isinstance(op, Instruction) for pointer in op.writes}
    return {argument.index for argument in kernel.args if argument in written}


def _remedy(held: list[Allocation], capacity: int) -> str:
    """What the largest buffer must shrink to, beside those that live with it."""
    largest = max(held, key=lambda allocation: allocation.size)
    room = capacity - sum(x.size for x in held if x is not largest and x.lives_with(largest))
    if room >= largest.size:
        return "; they fit if they follow each other from address 0"
    slot = room // largest.op.slots.data // largest.memory.alignment * largest.memory.alignment
    elements = dtype_of(largest.op.result).elements(slot)
    return f"; {largest.name} fits with at most {elements:,} elements in a slot" if slot > 0 else ""
