"""Where a kernel reads bytes that were not meant for it. `unwritten.py` follows them from there."""

import sys
from collections import defaultdict
from enum import StrEnum
from functools import cached_property

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.machine import Memory
from ..isa.dma import Copy
from ..trace import Core
from .crossings import Crossings
from .finding import Place
from .flow import BOTH_NIBBLES, LABELS
from .history import NOBODY, History
from .spaces import Space
from .stale import OPERAND_MEMORIES, Replacements
from .touches import Touches
from .uses import Use


class Junk(StrEnum):
    """Bytes that no result may depend on."""

    UNWRITTEN = "unwritten bytes of"
    FILLER = "the filler after a ragged run in"
    STALE = "what an earlier tile left in"


Origin = tuple[SSAValue, Junk]
"""A buffer, and a kind of junk in it."""
Replaced = dict[int, list[tuple[Use, int]]]
"""By position in a script, the earlier writes that go stale there, each as a use and the number of its footprint."""


class Finds:
    """What the reads of one memory find there."""

    def __init__(self, space: Space, touches: Touches) -> None:
        self.space, self.touches = space, touches
        buffers = [use.access.buffer for use in space.uses]
        self.buffer = np.array([buffers.index(each) for each in buffers], np.int32).take(touches.use)
        """For each touch, the first use of its buffer."""
        self.is_unwritten = np.zeros(len(touches.use), bool)
        """For each touch, whether it reads bytes that nothing has written to its buffer."""
        self.replacements = Replacements(touches) if space.memory in OPERAND_MEMORIES else None

    def note(self, history: History) -> None:
        written = np.where(history.writer == NOBODY, NOBODY, self.buffer.take(history.writer))
        reads = np.flatnonzero(written.repeat(history.read_count) != self.buffer.take(history.reader))
        if self.space.is_input:
            reads = reads[~self.space.is_content[history.atom_of_reads(reads)]]
        self.is_unwritten[history.reader[reads]] = True
        if self.space.memory is Memory.L0C:  # An Mmad may add to what it finds.
            adders = history.next_writer[written != self.buffer.take(history.next_writer)]
            adders = adders[adders != NOBODY]
            self.is_unwritten[adders] |= self.touches.reads[adders]
        if self.replacements:
            self.replacements.note(history)


class JunkReads:
    """The reads that find nothing written to their buffer before them, or nothing that was meant for them."""

    def __init__(self, crossings: Crossings) -> None:
        self.crossings = crossings
        self.replaced = defaultdict[Core, Replaced](dict)
        self._found: dict[Origin, tuple[tuple[int, ...], Place]] = {}
        """The instruction to name, after a rank that does not depend on the order in which cores are added."""

    def add(self, finds: Finds, owner: int) -> None:
        space, touches = finds.space, finds.touches
        unwritten = np.flatnonzero(finds.is_unwritten)
        for number, first in zip(*np.unique(finds.buffer[unwritten], return_index=True), strict=True):
            origin = space.uses[int(number)].access.buffer, Junk.UNWRITTEN
            self._add(origin, (space.number, owner, int(number)), touches, int(unwritten[first]))
        for write, replacement, read in finds.replacements.read_when_stale() if finds.replacements else ():
            number, core = int(touches.use[write]), self.crossings.cores[touches.core.item(replacement)]
            use, footprint = space.uses[number], int(touches.footprint[write] - space.atoms.first_of_group[number])
            self.replaced[core].setdefault(touches.position.item(replacement), []).append((use, footprint))
            self._add((use.access.buffer, Junk.STALE), (space.number, owner, len(space.uses), write), touches, read)

    def _add(self, origin: Origin, rank: tuple[int, ...], touches: Touches, touch: int) -> None:
        if origin not in self._found or rank < self._found[origin][0]:
            self._found[origin] = rank, touches.place(touch, self.crossings)

    def add_filler(self, uses: list[Use]) -> None:
        read = {use.access.buffer for use in uses if not use.writes}
        for use in uses:
            if leaves_filler(use) and use.access.buffer in read:
                self._found.setdefault((use.access.buffer, Junk.FILLER), ((sys.maxsize,), Place.of(use.site, 0)))

    @cached_property
    def first(self) -> dict[Origin, Place]:
        """Once all is added: an instruction to name for each origin. A key's place here gives its label."""
        return {origin: place for origin, (_, place) in sorted(self._found.items(), key=lambda item: item[1][0])}

    def origin(self, mark: int) -> tuple[Origin, Place]:
        """Past the fifteenth, origins share a label, and this is the first of them."""
        return list(self.first.items())[(mark >> 4 or mark) - 1]

    def mark(self, buffer: SSAValue, junk: Junk = Junk.UNWRITTEN) -> int:
        if (buffer, junk) not in self.first:
            return 0
        return min(list(self.first).index((buffer, junk)) + 1, LABELS) * BOTH_NIBBLES


def leaves_filler(use: Use) -> bool:
    return use.writes and isinstance(use.site.effect, Copy) and use.site.effect.adds_filler
