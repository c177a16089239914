"""Where a kernel reads bytes that were not meant for it. `unwritten.py` follows them from there."""

from collections import defaultdict
from enum import StrEnum

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.machine import Memory
from ..isa.dma import Copy
from ..trace.lanes import Array
from ..trace.ordering import Ordering
from .finding import Place
from .flow import BOTH_NIBBLES, LABELS
from .spaces import History, Space, Touches
from .stale import OPERAND_MEMORIES, Replacements
from .uses import Use


class Junk(StrEnum):
    """Bytes that no result may depend on."""

    UNWRITTEN = "unwritten bytes of"
    FILLER = "the filler after a ragged run in"
    STALE = "what an earlier tile left in"


class JunkReads:
    """The reads that find nothing written to their buffer before them, or nothing that was meant for them."""

    def __init__(self, ordering: Ordering) -> None:
        self.ordering = ordering
        self.first: dict[tuple[SSAValue, Junk], Place] = {}
        """For each buffer and kind that has any, an instruction to name. A key's place here gives its label."""
        self.atoms: dict[Space, Array] = {}
        """In GM, which atoms they read."""
        self.replaced = defaultdict[int, list[tuple[Use, int]]](list)
        """By row, the earlier writes that go stale there, each as a use and a lane."""
        self._replacements: dict[Touches, tuple[Space, Replacements]] = {}

    def note(self, space: Space, history: History) -> None:
        touches, buffers = history.touches, [use.access.buffer for use in space.uses]
        buffer = np.array([buffers.index(each) for each in buffers])[touches.use][history.touch]
        is_written = (history.last_write >= 0) & (buffer[history.last_write] == buffer)
        is_unwritten = touches.reads[history.touch] & ~is_written
        if space.is_input:
            is_unwritten &= ~space.is_content[history.atom]
        for number in map(int, np.unique(buffer[is_unwritten])):
            row = int(touches.row[history.touch[is_unwritten & (buffer == number)].min()])
            self._add(buffers[number], Junk.UNWRITTEN, row)
        if (memory := space.uses[0].access.memory) is Memory.GM:
            self.atoms.setdefault(space, np.zeros(space.atoms.count, bool))[history.atom[is_unwritten]] = True
        elif memory in OPERAND_MEMORIES:
            if touches not in self._replacements:
                self._note_stale()
                self._replacements[touches] = space, Replacements(touches)
            self._replacements[touches][1].note(history)

    def finish(self, uses: list[Use]) -> None:
        """After the last history."""
        self._note_stale()
        read = {use.access.buffer for use in uses if not use.writes}
        for use in uses:
            if leaves_filler(use) and use.access.buffer in read:
                self._add(use.access.buffer, Junk.FILLER, use.site.first)

    def _note_stale(self) -> None:
        for space, replacements in self._replacements.values():
            for number, written, replaced, read in replacements.read_when_stale():
                use = space.uses[number]
                self.replaced[replaced].append((use, written - use.site.first))
                self._add(use.access.buffer, Junk.STALE, read)
        self._replacements.clear()

    def _add(self, buffer: SSAValue, junk: Junk, row: int) -> None:
        if (buffer, junk) not in self.first:
            self.first[buffer, junk] = Place.at(self.ordering.trace, row)

    def origin(self, mark: int) -> tuple[tuple[SSAValue, Junk], Place]:
        """Past the fifteenth, origins share a label, and this is the first of them."""
        return list(self.first.items())[(mark >> 4 or mark) - 1]

    def mark(self, buffer: SSAValue, junk: Junk = Junk.UNWRITTEN) -> int:
        if (buffer, junk) not in self.first:
            return 0
        return min(list(self.first).index((buffer, junk)) + 1, LABELS) * BOTH_NIBBLES


def leaves_filler(use: Use) -> bool:
    return use.writes and isinstance(use.site.effect, Copy) and use.site.effect.adds_filler
