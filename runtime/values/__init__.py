"""Runs a launch's instructions on byte-addressed memories."""

import mmap
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, repeat
from typing import IO, Any, cast

import numpy as np
from xdsl.ir import BlockArgument

from ...dialects.errors import KernelError
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, Memory
from ...dialects.spec.storage import Bytes
from ...dialects.support.location import located
from ..isa.access import Access
from ..trace import Core, Site
from ..trace.lanes import Array, Lanes
from ..trace.ordering import Ordering, Stream
from ..trace.wiring import Role

POISON = 0xFF
"""What unwritten memory holds. It is NaN in every float type that has one."""
_LARGE_BYTES = 2**21
_CHUNK = 2**13
"""How many of a core's instructions have their fields converted to Python at a time, which bounds the memory."""


def owner_of(core: Core, access: Access) -> Core:
    """The core whose on-chip memory it is, when `core` makes this access."""
    if (access.memory is Memory.UB) == (core.kind is CoreKind.VECTOR):
        return core
    if core.kind is CoreKind.CUBE:
        return Core(CoreKind.VECTOR, core.number * VECTOR_CORES_PER_CUBE + access.partner)
    return Core(CoreKind.CUBE, core.number // VECTOR_CORES_PER_CUBE)


class Memories:
    """GM, and each core's own memories."""

    def __init__(self, ordering: Ordering, arguments: Sequence[Bytes], workspace_bytes: int) -> None:
        self.capacity = ordering.trace.chip.capacity
        self.arguments, self.workspace = arguments, np.full(workspace_bytes, POISON, np.uint8)
        self._on_chip: dict[tuple[Core, Memory], Bytes] = {}

    def on_chip(self, core: Core, memory: Memory) -> Bytes:
        if (core, memory) not in self._on_chip:
            self._on_chip[core, memory] = self._poisoned(self.capacity[memory])
        return self._on_chip[core, memory]

    def _poisoned(self, size: int) -> Bytes:
        """Large memories are private views of one file, so that only the pages that a kernel writes cost anything."""
        if size <= _LARGE_BYTES:
            return np.full(size, POISON, np.uint8)
        return np.frombuffer(mmap.mmap(self._poison.fileno(), size, access=mmap.ACCESS_COPY), np.uint8)

    @cached_property
    def _poison(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        file.write(bytes([POISON]) * max(self.capacity.values()))
        file.flush()
        return file

    def under(self, core: Core, access: Access) -> Bytes:
        if access.memory is not Memory.GM:
            return self.on_chip(owner_of(core, access), access.memory)
        return self.arguments[access.buffer.index] if isinstance(access.buffer, BlockArgument) else self.workspace


def execute(ordering: Ordering, memories: Memories, until: int | None = None) -> None:
    """Runs the whole launch, or stops after the instruction in row `until`."""

    @cache
    def runner_of(number: int) -> _Runner:
        return _Runner(ordering.trace.sites[number], memories)

    steps = {stream: _steps(stream, runner_of) for stream in ordering.streams}
    with np.errstate(all="ignore"):  # Kernels rightly compute on filler that they never store.
        for stream, start, stop in ordering.segments:
            last = np.flatnonzero(stream.rows[start:stop] == (-1 if until is None else until))
            stop = start + int(last[0]) + 1 if len(last) else stop
            work = int(np.count_nonzero(stream.wiring.role[start:stop] == Role.WORK))
            for _ in islice(steps[stream], work):
                pass
            if len(last):
                return


class _Runner:
    """Runs the lanes of one site."""

    def __init__(self, site: Site, memories: Memories) -> None:
        assert site.effect is not None
        self.site, self.memories, self.executor = site, memories, site.effect.executor()
        self.accesses, self.scalars = site.effect.accesses, site.effect.scalars
        self.addresses = [site.scope[access.pointer] for access in self.accesses]

    def steps(self, core: Core, first_row: int, count: int) -> Iterator[None]:
        """Runs one more lane each time that it is asked."""
        op, lanes = self.site.op, slice(first_row - self.site.first, first_row - self.site.first + count)

        def part(value: Lanes) -> Lanes:
            return cast(Array, value)[lanes] if isinstance(value, np.ndarray) else value

        def views(access: Access, address: Lanes) -> Iterator[Array]:
            raw, buffer = access.dtype.raw, self.memories.under(core, access)
            shapes = zip(*(_each(part(size)) for size in access.shape), strict=False)
            strides = zip(*(_each(part(stride) * raw.itemsize) for stride in access.strides), strict=False)
            return map(np.ndarray, shapes, repeat(raw), repeat(buffer), _each(part(address)), strides)

        is_empty = sum(part(access.nbytes) == 0 for access in self.accesses)
        scalars = (_each(part(scalar)) for scalar in self.scalars)
        lanes_of_arguments = zip(*map(views, self.accesses, self.addresses), *scalars, strict=False)
        for skips in _each(is_empty):
            try:
                arguments = next(lanes_of_arguments)
            except (TypeError, ValueError):
                raise KernelError(located(op, f"{op.name} on {core} reaches outside its memory")) from None
            yield None if skips else self.executor(*arguments)


def _each(value: Lanes) -> Iterator[Any]:
    return iter(cast(Array, value).tolist()) if isinstance(value, np.ndarray) else repeat(value)


def _steps(stream: Stream, runner_of: Callable[[int], _Runner]) -> Iterator[None]:
    """Runs one more of a core's instructions, other than flags, each time that it is asked."""
    for first in range(0, len(stream.rows), _CHUNK):
        span = slice(first, first + _CHUNK)
        is_work = stream.wiring.role[span] == Role.WORK
        sites, rows = stream.wiring.site[span][is_work], stream.rows[span][is_work]
        numbers, positions, counts = np.unique(sites, return_index=True, return_counts=True)
        lanes = zip(numbers.tolist(), rows[positions].tolist(), counts.tolist(), strict=True)
        steps = {number: runner_of(number).steps(stream.core, row, count) for number, row, count in lanes}
        for number in sites.tolist():
            yield next(steps[number])
