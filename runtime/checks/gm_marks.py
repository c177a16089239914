"""The marks that `unwritten.py` follows, where they lie in GM."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.errors import LimitError
from ..trace.lanes import Array
from .junk import JunkReads
from .spaces import Space
from .uses import Use

Marks = bytes
"""One for each element of a slot, or of an operand in GM."""
SOUND: Marks = b""
"""An operand in GM with no mark."""


class GlobalMarks:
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
            return SOUND
        footprint = use.footprint_numbers.item(lane)
        if (key := (use, footprint)) not in self._seen:
            view = use.footprints.view(footprint, self.marks)
            self._seen[key] = view.tobytes() if view.any() else SOUND
        return self._seen[key]

    def write(self, use: Use, lane: int, marks: Marks) -> None:
        footprint = use.footprint_numbers.item(lane)
        if marks:
            view = use.footprints.view(footprint, self.marks)
            view[...] = np.frombuffer(marks, np.uint8).reshape(view.shape)
            self._stores.setdefault((use, footprint), lane)
            self.has_marks = True
            self._seen.clear()
        elif self.read(use, lane):
            use.footprints.view(footprint, self.marks)[...] = 0
            self._seen.clear()

    def remaining_stores(self) -> Iterator[tuple[Use, int, Array]]:
        """Each store that has left marks on the argument's elements, with the offsets of those."""
        if self._stores:
            self._fill(~self.space.is_content & self.space.atoms.is_held, 0)
        reported: set[Use] = set()
        for (use, footprint), lane in self._stores.items():
            if use not in reported and (view := use.footprints.view(footprint, self.marks)).any():
                reported.add(use)
                start = self.dtype.elements(use.footprints.address.item(footprint))
                yield use, lane, np.argwhere(view) @ view.strides + start
