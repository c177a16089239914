"""Values that come from unwritten memory and reach an output.

Kernels rightly compute on filler that they never store, so a read of unwritten bytes is no fault in itself. Where there
is one, the kernel runs on marks in place of values. A core's marks soon repeat, so each step is worked out only once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any, cast

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import dma
from ...dialects.errors import LimitError
from ...dialects.machine import Memory
from ...dialects.support.instruction import dtype_of
from ..trace import Site
from ..trace.lanes import Array, in_lane
from ..trace.ordering import Ordering
from .finding import Fault, Finding, Place, name_of
from .flow import BOTH_NIBBLES, LABELS, flow
from .footprints import distinct
from .spaces import History, Space
from .uses import Use

Marks = bytes
"""One for each element of a slot, or of an operand in GM."""
_SOUND: Marks = b""
"""An operand in GM with no mark."""
_GM_CELL = 0
_MEMO_BYTES = 2**28


class UnwrittenReads:
    """The reads that find nothing written to their buffer before them."""

    def __init__(self, ordering: Ordering) -> None:
        self.ordering = ordering
        self.first: dict[SSAValue, Place] = {}
        """Of each buffer that has any. A buffer's place here gives its label."""
        self.atoms: dict[Space, Array] = {}
        """In GM, which atoms they read."""

    def note(self, space: Space, history: History) -> None:
        touches, buffers = history.touches, [use.access.buffer for use in space.uses]
        buffer = np.array([buffers.index(each) for each in buffers])[touches.use][history.touch]
        is_written = (history.last_write >= 0) & (buffer[history.last_write] == buffer)
        is_unwritten = touches.reads[history.touch] & ~is_written
        if space.is_input:
            is_unwritten &= ~space.is_content[history.atom]
        for number in map(int, np.unique(buffer[is_unwritten])):
            row = int(touches.row[history.touch[is_unwritten & (buffer == number)].min()])
            self.first.setdefault(buffers[number], Place.at(self.ordering.trace, row))
        if space.uses[0].access.memory is Memory.GM:
            self.atoms.setdefault(space, np.zeros(space.atoms.count, bool))[history.atom[is_unwritten]] = True

    def origin(self, mark: int) -> tuple[SSAValue, Place]:
        """Past the fifteenth, buffers share a label, and this is the first of them."""
        return list(self.first.items())[(mark >> 4 or mark) - 1]

    def mark(self, buffer: SSAValue) -> int:
        return min(list(self.first).index(buffer) + 1, LABELS) * BOTH_NIBBLES if buffer in self.first else 0


def _view(use: Use, lane: int, marks: Array, start: int) -> Array:
    """The marks of one access, given those of the memory from byte `start` on."""
    shape, strides = ([in_lane(axis, lane) for axis in axes] for axes in (use.access.shape, use.access.strides))
    return np.ndarray(shape, np.uint8, marks, use.access.dtype.elements(in_lane(use.address, lane) - start), strides)


class _GlobalMarks:
    """The marks of a buffer in GM. They take memory only where they are written."""

    def __init__(self, space: Space, buffer: SSAValue, reads: UnwrittenReads) -> None:
        is_own = [use.access.buffer is buffer for use in space.uses]
        self.space, self.dtype = space, space.uses[is_own.index(True)].access.dtype
        self.has_marks = buffer in reads.first
        if self.has_marks:
            self._fill(reads.atoms[space] & space.touched_by(is_own), reads.mark(buffer))
        self._seen: dict[tuple[Use, int], Marks] = {}
        self._stores: dict[tuple[Use, int], int] = {}

    @cached_property
    def marks(self) -> Array:
        try:
            return np.zeros(self.dtype.elements(self.space.atoms.end), np.uint8)
        except MemoryError:
            raise LimitError(f"there is no memory to check a buffer of {self.space.atoms.end:,} bytes") from None

    def _fill(self, is_chosen: Array, mark: int) -> None:
        starts, stops = (self.dtype.elements(ends).tolist() for ends in self.space.atoms.intervals(is_chosen))
        for start, stop in zip(starts, stops, strict=True):
            self.marks[start:stop] = mark

    def read(self, use: Use, lane: int) -> Marks:
        if not self.has_marks:
            return _SOUND
        if (key := (use, use.footprint_numbers[lane])) not in self._seen:
            view = _view(use, lane, self.marks, 0)
            self._seen[key] = view.tobytes() if view.any() else _SOUND
        return self._seen[key]

    def write(self, use: Use, lane: int, marks: Marks) -> None:
        if marks:
            view = _view(use, lane, self.marks, 0)
            view[...] = np.frombuffer(marks, np.uint8).reshape(view.shape)
            self._stores.setdefault((use, use.footprint_numbers[lane]), lane)
            self.has_marks = True
            self._seen.clear()
        elif self.read(use, lane):
            _view(use, lane, self.marks, 0)[...] = 0
            self._seen.clear()

    def remaining_stores(self) -> Iterator[tuple[Use, int, Array]]:
        """Each store that has left marks on the argument's elements, with the offsets of those."""
        if self._stores:
            self._fill(~self.space.is_content & self.space.atoms.is_held, 0)
        reported: set[Use] = set()
        for (use, _), lane in self._stores.items():
            if use not in reported and (view := _view(use, lane, self.marks, 0)).any():
                reported.add(use)
                yield use, lane, np.argwhere(view) @ view.strides + self.dtype.elements(in_lane(use.address, lane))


@dataclass(frozen=True)
class _Home:
    """The slot that an on-chip access lies in, or the whole buffer if the kernel does not always name a slot."""

    buffer: SSAValue
    start: int
    size: int


@dataclass(frozen=True)
class _Step:
    """A kind of step, on one core. Cells number the homes of all cores."""

    uses: list[Use]
    lane: int
    homes: list[_Home | None]
    cells: list[int]
    gather: Callable[[list[Marks]], Any]
    written: list[int]
    in_gm: Use | None


class _Run:
    def __init__(self, uses: dict[Site, list[Use]], reads: UnwrittenReads) -> None:
        self.uses, self.reads, self.trace = uses, reads, reads.ordering.trace
        self.gm = {
            buffer: _GlobalMarks(space, buffer, reads)
            for space in reads.atoms
            for buffer in dict.fromkeys(use.access.buffer for use in space.uses)
        }
        self._whole = {dma.slot_or_buffer(use.access.pointer) for group in uses.values() for use in group}
        self._cells: dict[tuple[_Home, int], int] = {}
        self._state: list[Marks] = [_SOUND]
        self._memo: dict[tuple[int, Any], list[Marks]] = {}
        self._interned: dict[Marks, Marks] = {}
        self._held = 0

    def _kinds(self, site: Site) -> Array | int:
        """For each lane, the row of one that does the same but for its place in GM, or -1 if it does nothing."""
        if not site.effect:
            return -1
        uses, columns = self.uses[site], list(site.effect.scalars)
        for use in uses:
            columns += use.access.shape if use.access.memory is Memory.GM else [use.footprint_numbers]
        lanes, numbers = distinct(columns, site.scope.size)
        return np.where(uses[0].is_empty, -1, (lanes + site.first)[numbers])

    def run(self) -> None:
        ordering, state, memo = self.reads.ordering, self._state, self._memo
        kinds = self.trace.column(self._kinds, np.int32)
        steps = {stream: dict[int, _Step]() for stream in ordering.streams}
        for stream, start, stop in ordering.segments:
            known, rows = steps[stream], stream.rows[start:stop]
            rows = rows[kinds[rows] >= 0]
            for kind, row in zip(kinds[rows].tolist(), rows.tolist(), strict=True):
                step = known.get(kind) or known.setdefault(kind, self._step(row))
                if (use := step.in_gm) is not None:
                    marks = self.gm.get(use.access.buffer)
                    state[_GM_CELL] = marks.read(use, row - use.site.first) if marks and not use.writes else _SOUND
                key = kind, step.gather(state)
                for cell, result in zip(step.written, memo.get(key) or self._work_out(key, step), strict=True):
                    state[cell] = result
                if use is not None and use.writes:
                    self.gm[use.access.buffer].write(use, row - use.site.first, state[_GM_CELL])

    def _step(self, row: int) -> _Step:
        site, lane = self.trace.site_and_lane(row)
        uses = self.uses[site]
        homes = [None if use.access.memory is Memory.GM else self._home(use, lane) for use in uses]
        cells = [self._cell(use, lane, home) if home else _GM_CELL for use, home in zip(uses, homes, strict=True)]
        written = [cell for cell, use in zip(cells, uses, strict=True) if use.writes]
        in_gm = uses[homes.index(None)] if None in homes else None
        return _Step(uses, lane, homes, cells, itemgetter(*cells), written, in_gm)

    def _home(self, use: Use, lane: int) -> _Home:
        buffer, scope = use.access.buffer, use.site.scope
        alloc, is_whole = cast(dma.AllocOp, buffer.owner), buffer in self._whole
        size = dma.slot_bytes(dtype_of(buffer), use.access.memory, in_lane(scope[alloc.size], lane))
        start = in_lane(scope[buffer if is_whole else dma.slot_or_buffer(use.access.pointer)], lane)
        return _Home(buffer, start, size * (alloc.slots.data if is_whole else 1))

    def _cell(self, use: Use, lane: int, home: _Home) -> int:
        if (key := (home, int(use.owners[use.site.scope.core[lane]]))) not in self._cells:
            self._cells[key] = len(self._state)
            self._state.append(
                self._intern(bytes([self.reads.mark(home.buffer)]) * use.access.dtype.elements(home.size))
            )
        return self._cells[key]

    def _work_out(self, key: tuple[int, Any], step: _Step) -> list[Marks]:
        effect, lane = step.uses[0].site.effect, step.lane
        assert effect is not None
        arrays: dict[int, Array] = {}
        views: list[Array] = []
        for use, home, cell in zip(step.uses, step.homes, step.cells, strict=True):
            marks = np.frombuffer(self._state[cell], np.uint8)
            if home:
                arrays.setdefault(cell, marks.copy() if use.writes else marks)
                views.append(_view(use, lane, arrays[cell], home.start))
            else:
                shape = [in_lane(size, lane) for size in use.access.shape]
                arrays[cell] = marks.reshape(shape) if len(marks) else np.zeros(shape, np.uint8)
                views.append(arrays[cell])
        flow(effect, *views, *(in_lane(scalar, lane) for scalar in effect.scalars))
        results = [
            _SOUND if cell == _GM_CELL and not arrays[cell].any() else self._intern(arrays[cell].tobytes())
            for cell in step.written
        ]
        self._memo[key] = results
        return results

    def _intern(self, marks: Marks) -> Marks:
        """Equal marks become one object, which a dictionary then finds without comparing bytes."""
        if marks not in self._interned:
            self._held += len(marks)
            if self._held > _MEMO_BYTES:
                self._held = 0
                self._interned.clear()
                self._memo.clear()
        return self._interned.setdefault(marks, marks)


def check_unwritten(uses: dict[Site, list[Use]], reads: UnwrittenReads) -> Iterator[Finding]:
    if not reads.first:
        return
    run = _Run(uses, reads)
    run.run()
    for marks in run.gm.values():
        for use, lane, offsets in marks.remaining_stores() if marks.space.is_output else ():
            buffer, reader = reads.origin(int(marks.marks[offsets[0]]))
            span = use.span(marks.dtype.bytes(int(offsets.min())), marks.dtype.bytes(int(offsets.max()) + 1))
            message = f"stores {len(offsets):,} values in {span} that come from unwritten bytes of {name_of(buffer)}"
            advice = f"The first read of such bytes is {reader}."
            yield Finding(Fault.UNWRITTEN, Place.of(use.site, lane), message, span, reader, advice)
