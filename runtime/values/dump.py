"""Reads a buffer as a matrix in the middle of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from xdsl.ir import BlockArgument, SSAValue

from ...dialects.errors import InputError
from ...dialects.machine import FRACTAL_ROWS, Layout, Memory, round_up
from ...dialects.spec.storage import Bytes, Storage
from ...dialects.support.instruction import dtype_of, section_of
from ...dialects.support.location import line_of
from ..isa.access import Access
from ..launch import Allocation, Launch
from ..trace import Core, Site
from ..trace.lanes import Array

_LAYOUTS = (Layout.ROW, Layout.COL, Layout.NZ, Layout.ZN, Layout.ZZ)
_USUAL = {Memory.L1: Layout.NZ, Memory.L0B: Layout.ZN, Memory.L0C: Layout.NZ}


@dataclass(frozen=True)
class Probe:
    buffer: str
    line: int
    core: int = 0
    occurrence: int = 0
    """Negative ones count from the last."""
    slot: int = 0
    shape: tuple[int, ...] | None = None
    layout: str | None = None

    def __post_init__(self) -> None:
        if self.layout not in (None, *_LAYOUTS):
            raise InputError(f"a dump's layout is one of {', '.join(_LAYOUTS)}, not {self.layout!r}")
        if self.shape is not None and (len(self.shape) != 2 or min(self.shape) < 1):
            raise InputError(f"a dump's shape is its rows and columns, not {self.shape}")

    def locate(self, launches: Sequence[Launch]) -> tuple[int, int]:
        """The number of the launch in which the occurrence falls, and its row there. Launches can share a kernel."""
        core, left = None, self.occurrence
        for number, launch in sorted(enumerate(launches), reverse=left < 0):
            if site := next((site for site in launch.trace.sites if line_of(site.op) == self.line), None):
                lanes, core = np.flatnonzero(site.scope.core == self.core), Core(site.kind, self.core)
                if -len(lanes) <= left < len(lanes):
                    return number, site.first + int(lanes[left])
                left += len(lanes) if left < 0 else -len(lanes)
        if core is None:
            raise InputError(f"no instruction runs at line {self.line}")
        runs = abs(self.occurrence - left)
        raise InputError(f"{core} runs line {self.line} {runs} times, so it has no occurrence {self.occurrence}")

    def read(self, launch: Launch, row: int, arguments: Sequence[Bytes]) -> Array:
        site, _ = launch.trace.site_and_lane(row)
        core = Core(site.kind, self.core)
        found = self._find(launch, site)
        memories = launch.run(arguments, until=row)
        if isinstance(found, BlockArgument):
            if self.shape is None:
                return launch.buffers[found.index].unpack(arguments[found.index])
            return self._matrix(arguments[found.index], found, Memory.GM, launch.buffers[found.index].layout)
        memory, slots = found.memory, found.op.slots.data
        if not 0 <= self.slot < slots:
            raise InputError(f"%{found.name} has {slots} slots, so it has no slot {self.slot}")
        data = memories.under(core, Access(found.op.result, (0,), (1,)))
        usual = launch.chip.arch.l0a_layout if memory is Memory.L0A else _USUAL.get(memory, Layout.ROW)
        data = data[found.address : found.address + found.size].reshape(slots, -1)[self.slot]
        return self._matrix(data, found.op.result, memory, usual)

    def _find(self, launch: Launch, site: Site) -> Allocation | BlockArgument:
        visible: dict[str, Allocation | BlockArgument] = {x.name_hint or "": x for x in launch.kernel.args}
        visible |= {x.name: x for x in launch.allocations if section_of(x.op) in (None, section_of(site.op))}
        name = self.buffer.removeprefix("%")
        # The parser drops the suffix with which the printer tells equal names apart.
        if found := visible.get(name) or visible.get(name.rstrip("0123456789").removesuffix("_")):
            return found
        raise InputError(f"line {self.line} sees no buffer %{name}, only {', '.join(f'%{x}' for x in visible)}")

    def _matrix(self, data: Bytes, buffer: SSAValue, memory: Memory, usual: Layout) -> Array:
        dtype = dtype_of(buffer)
        elements = Storage((dtype.elements(len(data)),), dtype).unpack(data)
        if self.shape is None:
            return elements[None]
        layout, c0 = Layout(self.layout or usual), FRACTAL_ROWS if memory is Memory.L0C else dtype.c0
        rows, cols = self.shape
        if rows * cols > len(elements) or (offsets := _offsets(layout, rows, cols, c0)).max() >= len(elements):
            raise InputError(f"{rows}×{cols} in {layout} layout does not fit the {len(elements):,} elements there")
        return elements[offsets]


def _offsets(layout: Layout, rows: int, cols: int, c0: int) -> Array:
    line, place = layout.outer_inner(*cast(tuple[Array, Array], np.ogrid[:rows, :cols]))
    if layout is Layout.ZZ:
        fractal_start = (line // FRACTAL_ROWS * round_up(cols, c0) + place // c0 * c0) * FRACTAL_ROWS
        return fractal_start + line % FRACTAL_ROWS * c0 + place % c0
    stride = layout.dense_stride(rows, cols)
    return (place // c0 * stride + line) * c0 + place % c0 if layout.is_fractal else line * stride + place
