"""Runs a launch's instructions on byte-addressed memories."""

import mmap
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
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
_CHUNK = 2**15
"""How many instructions have their fields converted from NumPy to Python at a time, which bounds the memory."""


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
    executors = {site: site.effect.executor() for site in ordering.trace.sites if site.effect}
    with np.errstate(all="ignore"):  # Kernels rightly compute on filler that they never store.
        for stream, start, stop in ordering.segments:
            last = np.flatnonzero(stream.rows[start:stop] == (-1 if until is None else until))
            stop = start + int(last[0]) + 1 if len(last) else stop
            for first in range(start, stop, _CHUNK):
                _run(ordering.trace.sites, executors, stream, slice(first, min(first + _CHUNK, stop)), memories)
            if len(last):
                return


def _run(
    sites: list[Site], executors: dict[Site, Callable[..., None]], stream: Stream, span: slice, memories: Memories
) -> None:
    is_work = stream.wiring.role[span] == Role.WORK
    numbers, rows = stream.wiring.site[span][is_work], stream.rows[span][is_work]
    steps: dict[int, Iterator[None]] = {}
    for number, position, count in zip(*np.unique(numbers, return_index=True, return_counts=True), strict=True):
        site = sites[int(number)]
        lanes = slice(rows[position] - site.first, rows[position] - site.first + count)
        steps[int(number)] = _steps(site, executors[site], lanes, stream.core, memories)
    for number in numbers.tolist():
        next(steps[number])


def _steps(site: Site, executor: Callable[..., None], lanes: slice, core: Core, memories: Memories) -> Iterator[None]:
    """Runs one more of the site's lanes each time that it is asked."""
    effect = site.effect
    assert effect is not None

    def each(value: Lanes) -> Iterator[Any]:
        return iter(cast(Array, value)[lanes].tolist()) if isinstance(value, np.ndarray) else repeat(value)

    def views(access: Access) -> Iterator[Array]:
        raw = access.dtype.raw
        shapes = zip(*map(each, access.shape), strict=False)
        strides = zip(*(each(stride * raw.itemsize) for stride in access.strides), strict=False)
        buffer = memories.under(core, access)
        return map(np.ndarray, shapes, repeat(raw), repeat(buffer), each(site.scope[access.pointer]), strides)

    is_empty = sum(access.nbytes == 0 for access in effect.accesses)
    lanes_of_arguments = zip(*map(views, effect.accesses), *map(each, effect.scalars), strict=False)
    for skips in each(is_empty):
        try:
            arguments = next(lanes_of_arguments)
        except (TypeError, ValueError):
            raise KernelError(located(site.op, f"{site.op.name} on {core} reaches outside its memory")) from None
        yield None if skips else executor(*arguments)
