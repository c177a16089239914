"""The marks that `unwritten.py` follows, where they lie in GM.

A buffer there can be gigabytes, so it has no array of marks. Each atom remembers the store that last wrote it, and a
read pieces its marks together from those. Tiles lie alike, so each way of piecing them together is worked out once.
"""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from xdsl.ir import SSAValue

from ...dialects.errors import LimitError
from ..trace.lanes import Array
from .spaces import Space
from .uses import Use

Marks = bytes
"""One for each element of a slot, or of an operand in GM."""
SOUND: Marks = b""
"""An operand in GM with no mark."""
_MOST_COLLAGES = 2**10


@dataclass(frozen=True, eq=False, slots=True)
class _Store:
    time: int
    use: Use
    footprint: int
    marks: Marks


class GlobalMarks:
    """Of one buffer. `unwritten` is the mark of its unwritten bytes, or 0 if none are ever read."""

    def __init__(self, space: Space, buffer: SSAValue, unwritten: int) -> None:
        self.space, self._unwritten = space, unwritten
        self.dtype = next(use.access.dtype for use in space.uses if use.access.buffer is buffer)
        self._has_marks, self._times = unwritten != 0, count()
        self._firsts = dict(zip(space.uses, space.atoms.first_of_group.tolist(), strict=False))
        self._last_store = np.full(space.atoms.count, None)
        """For each atom, once there are marks."""
        self._is_given = space.is_content & space.is_input
        self._marked: dict[tuple[Use, int], int] = {}
        """The first lane to store marks in each footprint of an output."""
        self._seen: dict[tuple[Use, int], Marks] = {}
        """What reads have found since the last store."""
        self._collages: dict[tuple[object, ...], Marks] = {}

    def write(self, use: Use, lane: int, marks: Marks) -> None:
        self._has_marks |= bool(marks)
        if self._has_marks:
            footprint = use.footprint_numbers.item(lane)
            self._last_store[self._atoms(use, footprint)] = _Store(next(self._times), use, footprint, marks)
            self._seen.clear()
            if marks and self.space.is_output:
                self._marked.setdefault((use, footprint), lane)

    def read(self, use: Use, lane: int) -> Marks:
        if not self._has_marks:
            return SOUND
        if (marks := self._seen.get(key := (use, use.footprint_numbers.item(lane)))) is None:
            marks = self._seen[key] = self._read(*key)
        return marks

    def _atoms(self, use: Use, footprint: int) -> Array:
        return self.space.atoms.of(self._firsts[use] + footprint)

    def _read(self, use: Use, footprint: int) -> Marks:
        atoms = self._atoms(use, footprint)
        found: set[_Store | None] = set(self._last_store[atoms].tolist())
        stores = sorted(filter(None, found), key=lambda store: store.time)
        meets_unwritten = self._unwritten and None in found and not self._is_given[atoms].all()
        if not meets_unwritten and not any(store.marks for store in stores):
            return SOUND
        address = origin = use.footprints.address.item(footprint)
        if self.space.storage and self.space.is_input:  # All its matrices have their filler in the same places.
            origin -= address % self.dtype.bytes(self.space.storage.matrix_size)
        layers = ((x.use, x.use.footprints.place(x.footprint, address), x.marks) for x in stores)
        key = use, use.footprints.place(footprint, origin), *layers
        if key not in self._collages:
            if len(self._collages) == _MOST_COLLAGES:
                self._collages.clear()
            self._collages[key] = self._collage(use, footprint, stores)
        return self._collages[key]

    def _collage(self, use: Use, footprint: int, stores: list[_Store]) -> Marks:
        """Lays the stores over each other, and cuts the footprint out."""
        canvas = self._canvas()
        view = use.footprints.view(footprint, canvas)
        view[...] = self._unwritten
        if self.space.is_input:
            view[self._is_given[self.space.atoms.at(use.footprints.addresses(footprint))]] = 0
        for store in stores:
            layer = store.use.footprints.view(store.footprint, canvas)
            layer[...] = np.frombuffer(store.marks, np.uint8).reshape(layer.shape) if store.marks else 0
        return view.tobytes() if view.any() else SOUND

    def _canvas(self) -> Array:
        """A mark for each element of the space. Only the pages that are touched take memory."""
        try:
            return np.frombuffer(mmap.mmap(-1, self.dtype.elements(self.space.atoms.end)), np.uint8)
        except (OSError, OverflowError):
            raise LimitError(f"there is no memory to check a buffer of {self.space.atoms.end:,} bytes") from None

    def remaining_stores(self) -> Iterator[tuple[Use, int, Array, int]]:
        """Each use that has left marks on an output's elements: a lane, their addresses, and the first mark."""
        reported: set[Use] = set()
        for (use, footprint), lane in self._marked.items():
            if use in reported or not (marks := self.read(use, lane)):
                continue
            codes = np.frombuffer(marks, np.uint8)
            places = np.flatnonzero(codes)
            addresses = use.footprints.addresses(footprint).take(places)
            if (is_content := self.space.is_content[self.space.atoms.at(addresses)]).any():
                reported.add(use)
                yield use, lane, addresses[is_content], int(codes[places[is_content][0]])
