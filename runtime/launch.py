"""A lowered kernel with its launch parameters: the one thing that the runtime is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from xdsl.dialects import func

from ..dialects import dma
from ..dialects.errors import CapacityError
from ..dialects.instruction import dtype_of, memory_of
from ..dialects.location import located
from ..dialects.machine import Chip, Memory
from ..dialects.storage import Bytes, Storage
from .ordering import Ordering
from .profile import Profile
from .timing.memory import Cache
from .trace import Trace
from .values import Memories, execute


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


@dataclass(frozen=True, eq=False)
class Launch:
    kernel: func.FuncOp
    parameters: Mapping[str, int]
    chip: Chip
    buffers: tuple[Storage, ...]
    """What each of the kernel's arguments points to."""
    outputs: int = 1
    """How many of those, at the end, the kernel is to write."""

    @cached_property
    def trace(self) -> Trace:
        return Trace(self.kernel, self.parameters, self.chip)

    @cached_property
    def allocations(self) -> list[Allocation]:
        found: list[Allocation] = []
        for op, scope in self.trace.allocations:
            memory = memory_of(op.result)
            size = dma.slot_bytes(dtype_of(op.result), memory, scope[op.size]) * op.slots.data
            found.append(Allocation(op, memory, int(np.max(scope[op.result])), int(np.max(size))))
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
        for memory, capacity in self.chip.capacity.items():
            if (peak := self.peak_bytes.get(memory, 0)) > capacity:
                held = [allocation for allocation in self.allocations if allocation.memory is memory]
                parts = ", ".join(
                    f"{x.name} {x.size:,} ({x.op.slots.data} × {x.size // x.op.slots.data:,})" for x in held
                )
                message = f"{memory} needs {peak:,} bytes and {self.chip.name} has {capacity:,}: {parts}"
                raise CapacityError(located(held[-1].op, message))

    @cached_property
    def ordering(self) -> Ordering:
        self.check_capacity()
        return Ordering(self.trace)

    def profile(self, cache: Cache = Cache()) -> Profile:  # noqa: B008
        return Profile(self.ordering, cache)

    def run(self, arguments: Sequence[Bytes]) -> None:
        """Writes the results into the last of `arguments`."""
        execute(self.ordering, Memories(self.ordering, arguments, self.workspace_bytes))
