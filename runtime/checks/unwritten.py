"""Values that come from unwritten or stale memory and reach an output.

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
from .finding import Fault, Finding, Place, name_of
from .flow import flow
from .footprints import distinct
from .junk import Junk, JunkReads, leaves_filler
from .spaces import Space
from .uses import Use

Marks = bytes
"""One for each element of a slot, or of an operand in GM."""
_SOUND: Marks = b""
"""An operand in GM with no mark."""
_GM_CELL = 0
_MEMO_BYTES = 2**28
_ADVICE = {
    Junk.UNWRITTEN: "The first read of such bytes is {}.",
    Junk.FILLER: "{} fills each run up to the end of its 32-byte block.",
    Junk.STALE: "Such bytes are read by {}. Give Mmad the k, and Fixpipe the rows and columns, that were last loaded.",
}


def _view(use: Use, lane: int, marks: Array, start: int) -> Array:
    """The marks of one access, given those of the memory from byte `start` on."""
    shape, strides = ([in_lane(axis, lane) for axis in axes] for axes in (use.access.shape, use.access.strides))
    return np.ndarray(shape, np.uint8, marks, use.access.dtype.elements(in_lane(use.address, lane) - start), strides)


class _GlobalMarks:
    """The marks of a buffer in GM. They take memory only where they are written."""

    def __init__(self, space: Space, buffer: SSAValue, reads: JunkReads) -> None:
        is_own = [use.access.buffer is buffer for use in space.uses]
        self.space, self.dtype = space, space.uses[is_own.index(True)].access.dtype
        self.has_marks = reads.mark(buffer) != 0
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
    def __init__(self, uses: dict[Site, list[Use]], reads: JunkReads) -> None:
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
        self._stale: dict[tuple[Use, int, Marks], Marks] = {}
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
        replaced, steps = self.reads.replaced, {stream: dict[int, _Step]() for stream in ordering.streams}
        for stream, start, stop in ordering.segments:
            known, rows = steps[stream], stream.rows[start:stop]
            rows = rows[kinds[rows] >= 0]
            for kind, row in zip(kinds[rows].tolist(), rows.tolist(), strict=True):
                if row in replaced:
                    for use, lane in replaced[row]:
                        self._go_stale(use, lane)
                step = known.get(kind) or known.setdefault(kind, self._step(row))
                if (use := step.in_gm) is not None:
                    marks = self.gm.get(use.access.buffer)
                    state[_GM_CELL] = marks.read(use, row - use.site.first) if marks and not use.writes else _SOUND
                key = kind, step.gather(state)
                for cell, result in zip(step.written, memo.get(key) or self._work_out(key, step), strict=True):
                    state[cell] = result
                if use is not None and use.writes:
                    self.gm[use.access.buffer].write(use, row - use.site.first, state[_GM_CELL])

    def _go_stale(self, use: Use, lane: int) -> None:
        home = self._home(use, lane)
        cell = self._cell(use, lane, home)
        key = use, int(use.footprint_numbers[lane]), self._state[cell]
        if key not in self._stale:
            marks = np.frombuffer(self._state[cell], np.uint8).copy()
            _view(use, lane, marks, home.start)[...] = self.reads.mark(use.access.buffer, Junk.STALE)
            self._stale[key] = self._intern(marks.tobytes())
        self._state[cell] = self._stale[key]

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
        if leaves_filler(step.uses[0]):
            views[0][:, views[1].shape[1] :] = self.reads.mark(step.uses[0].access.buffer, Junk.FILLER)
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
                self._stale.clear()
        return self._interned.setdefault(marks, marks)


def check_unwritten(uses: dict[Site, list[Use]], reads: JunkReads) -> Iterator[Finding]:
    reads.finish([use for group in uses.values() for use in group])
    if not reads.first:
        return
    run = _Run(uses, reads)
    run.run()
    for marks in run.gm.values():
        if not marks.space.is_output:
            continue
        for use, lane, offsets in marks.remaining_stores():
            (buffer, junk), reader = reads.origin(int(marks.marks[offsets[0]]))
            span = use.span(marks.dtype.bytes(int(offsets.min())), marks.dtype.bytes(int(offsets.max()) + 1))
            message = f"stores {len(offsets):,} values in {span} that come from {junk} {name_of(buffer)}"
            fault = Fault.STALE if junk is Junk.STALE else Fault.UNWRITTEN
            yield Finding(fault, Place.of(use.site, lane), message, span, reader, _ADVICE[junk].format(reader))
