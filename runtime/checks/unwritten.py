"""Values that come from unwritten or stale memory and reach an output.

Kernels rightly compute on filler that they never store, so a read of unwritten bytes is no fault in itself. Where there
is one, the kernel runs on marks in place of values. A core's marks soon repeat, so each step is worked out only once,
and so is each *passage*: the steps from one touch of GM or cross-core flag to the next.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from operator import itemgetter
from typing import Any, cast

import numpy as np
from xdsl.ir import SSAValue

from ...dialects import dma
from ...dialects.machine import Memory
from ...dialects.support.instruction import Instruction, dtype_of
from ..trace import Core
from ..trace.lanes import Array, in_lane
from ..values import owner_of
from .finding import Fault, Finding, Place, name_of
from .flow import flow
from .footprints import sorted_set
from .gm_marks import SOUND, GlobalMarks, Marks
from .junk import Junk, JunkReads, leaves_filler
from .spaces import Space
from .uses import Use

_GM_CELL = 0
_MEMO_BYTES = 2**27
_BYTES_PER_PASSAGE = 500
_ADVICE = {
    Junk.UNWRITTEN: "The first read of such bytes is {}.",
    Junk.FILLER: "{} fills each run up to the end of its 32-byte block.",
    Junk.STALE: "Such bytes are read by {}. Give Mmad the k, and Fixpipe the rows and columns, that were last loaded.",
}

_State = list[Marks]
"""Of one family of cores: the marks in each of its cells."""


@dataclass(frozen=True)
class _Home:
    """The slot that an on-chip access lies in, or the whole buffer if the kernel does not always name a slot."""

    buffer: SSAValue
    start: int
    size: int


@dataclass(frozen=True, eq=False)
class _Step:
    """A variant, on the cores in one seat. Cells number the homes of a family's cores."""

    row: int
    uses: list[Use]
    lane: int
    homes: list[_Home | None]
    cells: list[int]
    gather: Callable[[_State], Any]
    written: list[int]


@dataclass(frozen=True, eq=False)
class _Passage:
    steps: list[_Step]
    gather: Callable[[_State], Any]
    written: list[int]
    transfer: Use | None
    """The access to GM with which it starts, unless that reads a plain input."""
    marks: GlobalMarks | None
    """What that touches, unless it is empty."""


class _Run:
    def __init__(self, uses: list[Use], spaces: list[Space], reads: JunkReads) -> None:
        self.reads, self.variants = reads, reads.crossings.variants
        spaces = [space for space in spaces if space.memory is Memory.GM]
        self.transfers = {use.site.op: use for space in spaces for use in space.uses}
        self.uses: dict[Instruction, list[Use]] = {}
        for use in uses:
            self.uses.setdefault(use.site.op, []).append(use)
        self.gm = {
            buffer: GlobalMarks(space, buffer, reads.mark(buffer))
            for space in spaces
            for buffer in dict.fromkeys(use.access.buffer for use in space.uses)
        }
        self._whole = {dma.slot_or_buffer(use.access.pointer) for use in uses}
        self._touches_gm = self.variants.column(lambda site: site.gm_access is not None, bool)
        self._is_idle = self.variants.column(lambda x: self.uses[x.op][0].is_empty if x.effect else True, bool)
        self._states = {core.family: [SOUND] for core in reads.crossings.scripts}
        self._cells: dict[tuple[_Home, int], int] = {}
        self._steps: dict[tuple[int, int], _Step] = {}
        self._passages: dict[tuple[int, bytes], _Passage] = {}
        self._memo: dict[tuple[Any, ...], list[Marks]] = {}
        self._interned: dict[Marks, Marks] = {}
        self._held = 0

    def run(self) -> None:
        players = {core: self._play(core) for core in self.reads.crossings.scripts}
        for core, _, stop in self.reads.crossings.segments:
            while next(players[core]) < stop:
                pass

    def _play(self, core: Core) -> Iterator[int]:
        """Runs a core's script, and gives its position after each passage."""
        script, replaced = self.reads.crossings.scripts[core], self.reads.replaced[core]
        rows, seat, state, memo = script.rows, core.seat, self._states[core.family], self._memo
        lanes = {use: count(use.lanes_of(core).start) for use in self.transfers.values()}
        starts = [0, len(rows), *replaced], script.crossings, np.flatnonzero(self._touches_gm.take(rows))
        starts = sorted_set(np.concatenate(starts).astype(np.int32))
        for start, stop in pairwise(starts.data):
            for use, footprint in replaced.get(start, ()):
                self._go_stale(core, use, footprint)
            passage = self._passages.get((seat, rows[start:stop].tobytes())) or self._passage(core, rows[start:stop])
            use, marks = passage.transfer, passage.marks
            lane = next(lanes[use]) if use else 0
            state[_GM_CELL] = marks.read(use, lane) if use and marks and not use.writes else SOUND
            if (results := memo.get(key := (passage, passage.gather(state)))) is None:
                results = memo[key] = self._step_through(passage, state)
            for cell, result in zip(passage.written, results, strict=True):
                state[cell] = result
            if use and marks and use.writes:
                marks.write(use, lane, state[_GM_CELL])
            yield stop

    def _step_through(self, passage: _Passage, state: _State) -> list[Marks]:
        for step in passage.steps:
            if (results := self._memo.get(key := (step.row, step.gather(state)))) is None:
                results = self._memo[key] = self._work_out(step, state)
            for cell, result in zip(step.written, results, strict=True):
                state[cell] = result
        self._hold(_BYTES_PER_PASSAGE)
        return [state[cell] for cell in passage.written]

    def _go_stale(self, core: Core, use: Use, footprint: int) -> None:
        step = self._step(core, use.site.first + use.samples.item(footprint))
        state, operand = self._states[core.family], step.uses.index(use)
        home, cell = cast(_Home, step.homes[operand]), step.cells[operand]
        if (results := self._memo.get(key := (use, footprint, state[cell]))) is None:
            marks = np.frombuffer(state[cell], np.uint8).copy()
            use.footprints.view(footprint, marks, home.start)[...] = self.reads.mark(use.access.buffer, Junk.STALE)
            results = self._memo[key] = [self._intern(marks.tobytes())]
        (state[cell],) = results

    def _passage(self, core: Core, rows: Array) -> _Passage:
        steps = [self._step(core, row) for row in rows[~self._is_idle[rows]].tolist()]
        cells = {_GM_CELL, *(cell for step in steps for cell in step.cells)}
        written = list({cell for step in steps for cell in step.written})
        transfer = self.transfers.get(self.variants.site_and_lane(rows[0])[0].op)
        marks = self.gm[transfer.access.buffer] if transfer and not self._is_idle[rows[0]] else None
        passage = self._passages[core.seat, rows.tobytes()] = _Passage(
            steps, itemgetter(*cells), written, transfer, marks
        )
        return passage

    def _step(self, core: Core, row: int) -> _Step:
        if (key := (core.seat, row)) not in self._steps:
            site, lane = self.variants.site_and_lane(row)
            uses = self.uses[site.op]
            homes = [None if use.access.memory is Memory.GM else self._home(use, lane) for use in uses]
            cells = [self._cell(core, use, home) if home else _GM_CELL for use, home in zip(uses, homes, strict=True)]
            written = [cell for cell, use in zip(cells, uses, strict=True) if use.writes]
            self._steps[key] = _Step(row, uses, lane, homes, cells, itemgetter(*cells), written)
        return self._steps[key]

    def _home(self, use: Use, lane: int) -> _Home:
        buffer, scope = use.access.buffer, use.site.scope
        alloc, is_whole = cast(dma.AllocOp, buffer.owner), buffer in self._whole
        size = dma.slot_bytes(dtype_of(buffer), use.access.memory, in_lane(scope[alloc.size], lane))
        start = in_lane(scope[buffer if is_whole else dma.slot_or_buffer(use.access.pointer)], lane)
        return _Home(buffer, start, size * (alloc.slots.data if is_whole else 1))

    def _cell(self, core: Core, use: Use, home: _Home) -> int:
        if (key := (home, owner_of(core, use.access).seat)) not in self._cells:
            self._cells[key] = len(self._cells) + 1
            marks = self._intern(bytes([self.reads.mark(home.buffer)]) * use.access.dtype.elements(home.size))
            for state in self._states.values():
                state.append(marks)
        return self._cells[key]

    def _work_out(self, step: _Step, state: _State) -> list[Marks]:
        effect, lane = step.uses[0].site.effect, step.lane
        assert effect is not None
        arrays: dict[int, Array] = {}
        views: list[Array] = []
        for use, home, cell in zip(step.uses, step.homes, step.cells, strict=True):
            marks, footprint = np.frombuffer(state[cell], np.uint8), use.footprint_numbers[lane]
            if home:
                arrays.setdefault(cell, marks.copy() if use.writes else marks)
                views.append(use.footprints.view(footprint, arrays[cell], home.start))
            else:
                shape = use.footprints.shape[footprint]
                arrays[cell] = marks.reshape(shape) if len(marks) else np.zeros(shape, np.uint8)
                views.append(arrays[cell])
        flow(effect, *views, *(in_lane(scalar, lane) for scalar in effect.scalars))
        if leaves_filler(step.uses[0]):
            views[0][:, views[1].shape[1] :] = self.reads.mark(step.uses[0].access.buffer, Junk.FILLER)
        return [
            SOUND if cell == _GM_CELL and not arrays[cell].any() else self._intern(arrays[cell].tobytes())
            for cell in step.written
        ]

    def _intern(self, marks: Marks) -> Marks:
        """Equal marks become one object, which a dictionary then finds without comparing bytes."""
        if marks not in self._interned:
            self._hold(len(marks))
        return self._interned.setdefault(marks, marks)

    def _hold(self, size: int) -> None:
        self._held += size
        if self._held > _MEMO_BYTES:
            self._held = 0
            self._interned.clear()
            self._memo.clear()


def check_unwritten(uses: list[Use], spaces: list[Space], reads: JunkReads) -> Iterator[Finding]:
    """`uses` are those of the variants."""
    reads.add_filler(uses)
    if not reads.first:
        return
    run = _Run(uses, spaces, reads)
    run.run()
    for marks in run.gm.values():
        for use, lane, addresses, mark in marks.remaining_stores():
            (buffer, junk), reader = reads.origin(mark)
            span = use.span(int(addresses.min()), int(addresses.max()) + marks.dtype.bytes(1))
            message = f"stores {len(addresses):,} values in {span} that come from {junk} {name_of(buffer)}"
            fault = Fault.STALE if junk is Junk.STALE else Fault.UNWRITTEN
            yield Finding(fault, Place.of(use.site, lane), message, span, reader, _ADVICE[junk].format(reader))
