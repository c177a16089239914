"""Each flag as an arrow: from the last work before its set, to the first work after its wait."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...dialects.machine import Pipe
from ...runtime.timing.timeline import Cause
from ...runtime.trace import Core
from ...runtime.trace.lanes import Array
from ...runtime.trace.signals import Signal
from ...runtime.trace.wiring import NOTHING, PIPES, Role
from .tracks import CoreTracks


class End(NamedTuple):
    """The slice that an arrow touches."""

    core: Core
    pipe: Pipe
    start: float
    stop: float


@dataclass(frozen=True)
class Arrow:
    kind: Cause
    tail: End
    head: End


class Arrows:
    """Takes the cores one at a time. An arrow is left out if one of its ends lies in a group."""

    def __init__(self) -> None:
        self._sets = defaultdict[Signal, list[End]](list)
        self._waits: list[tuple[Signal, End]] = []

    def within(self, core: CoreTracks) -> Iterator[Arrow]:
        wiring, ends = core.stream.wiring, _ends(core)
        is_work = wiring.role == Role.WORK
        before, after = np.empty(len(wiring), np.int64), np.empty(len(wiring), np.int64)
        for pipe in range(len(PIPES)):
            here = np.flatnonzero(wiring.pipe == pipe)
            before[here], after[here] = _neighbours(here[is_work[here]], here)

        waits = np.flatnonzero(wiring.source != NOTHING)
        is_shown = np.zeros(len(wiring) + 1, bool)  # One more entry serves index NOTHING.
        is_shown[list(ends)] = True
        waits = waits[is_shown[after[waits]]]
        columns = before[wiring.source[waits]], after[waits], is_work[waits]
        for tail, head, is_unit_flag in dict.fromkeys(zip(*(column.tolist() for column in columns), strict=True)):
            if tail in ends:
                yield Arrow(Cause.UNIT_FLAG if is_unit_flag else Cause.FLAG, ends[tail], ends[head])

        crossings = core.stream.crossings
        _, following = _neighbours(np.flatnonzero(is_work), np.array([x.position for x in crossings], np.int64))
        for crossing, head in zip(crossings, following.tolist(), strict=True):
            if crossing.is_wait and head in ends:
                self._waits.append((crossing.signal, ends[head]))
            elif not crossing.is_wait and (tail := int(before[crossing.position])) in ends:
                self._sets[crossing.signal].append(ends[tail])

    def between_cores(self) -> Iterator[Arrow]:
        """Once all cores are in. Where many cores set a flag, the arrow comes from the last."""
        last = {signal: max(tails, key=lambda end: end.stop) for signal, tails in self._sets.items()}
        return (Arrow(Cause.CROSS_CORE, last[signal], head) for signal, head in self._waits if signal in last)


def _neighbours(work: Array, positions: Array) -> tuple[Array, Array]:
    """For each position, the last of `work` up to it and the first from it on, or NOTHING."""
    padded = np.append(work, NOTHING)
    return padded[np.searchsorted(work, positions, "right") - 1], padded[np.searchsorted(work, positions)]


def _ends(core: CoreTracks) -> dict[int, End]:
    ends: dict[int, End] = {}
    for track in core.tracks:
        columns = (column[track.count == 1].tolist() for column in (track.position, track.start, track.stop))
        ends |= {at: End(core.stream.core, track.pipe, start, stop) for at, start, stop in zip(*columns, strict=True)}
    return ends
