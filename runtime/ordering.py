"""An order in which a launch's instructions can run, or the deadlock that rules one out."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import cast

import numpy as np

from ..dialects import sync
from ..dialects.errors import KernelError
from ..dialects.location import located
from ..dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind
from .lanes import Array
from .trace import Core, Trace
from .wiring import Role, Wiring, tag_of


@dataclass(frozen=True)
class Meeting:
    """One increment of a cross-core counter: the `nth`, of this flag, for these cores."""

    group: sync.Group
    flag: int
    audience: Hashable
    nth: int
    sets_needed: int


@dataclass(frozen=True)
class Crossing:
    position: int
    is_wait: bool
    meeting: Meeting


@dataclass(eq=False)
class Stream:
    """One core's instructions, in an order where each follows all that it waits for."""

    core: Core
    rows: Array
    wiring: Wiring
    crossings: list[Crossing]


class DeadlockError(KernelError):
    def __init__(self, trace: Trace, stuck: list[tuple[Core, int]]) -> None:
        self.stuck = stuck
        """Each core that waits for ever, and the row at which it does."""
        core, row = stuck[0]
        site, lane = trace.site_and_lane(row)
        op, what = site.op, "its turn at L0C under the unit flag"
        if isinstance(op, sync.WaitOp | sync.CrossWaitOp):
            flag = np.broadcast_to(site.scope[op.operands[0]], site.scope.size)[lane]
            what = f"event {flag} from {op.source.data}" if isinstance(op, sync.WaitOp) else f"cross-core flag {flag}"
        super().__init__(located(op, f"deadlock: pipe {site.pipe} of {core} waits for ever for {what}"))

    def __reduce__(self) -> tuple[type[KernelError], tuple[str]]:
        return KernelError, (str(self),)


class Ordering:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.streams: list[Stream] = []
        tags = trace.column(tag_of, np.int64)
        shared: dict[tuple[bytes, bytes], tuple[Wiring, Array | slice]] = {}
        for core, rows in trace.programs.items():
            site, tag = trace.site_numbers.take(rows), tags.take(rows)
            key = site.tobytes(), tag.tobytes()
            if key not in shared:
                shared[key] = self._wire(core, rows, Wiring.of(trace, site, tag))
            wiring, order = shared[key]
            self.streams.append(Stream(core, rows[order], wiring, self._crossings(core, wiring)))
        self.segments = self._interleave()
        """Runs of one stream's positions. Executing them in this order keeps every flag."""

    def _wire(self, core: Core, rows: Array, wiring: Wiring) -> tuple[Wiring, Array | slice]:
        if wiring.is_in_order:
            return wiring, slice(None)
        order, stuck = wiring.executable_order(int(self.trace.chip.timing.queue_depth))
        if stuck:
            hopeless = [position for position in stuck if wiring.source[position] == len(wiring)]
            raise DeadlockError(self.trace, [(core, rows[position]) for position in hopeless or stuck])
        return wiring.reordered(order), order

    def _crossings(self, core: Core, wiring: Wiring) -> list[Crossing]:
        crossings: list[Crossing] = []
        seen = Counter[Hashable]()
        is_cube = core.kind is CoreKind.CUBE
        family = core.number if is_cube else core.number // VECTOR_CORES_PER_CUBE
        for position in np.flatnonzero(wiring.role >= Role.CROSS_SET).tolist():
            op = cast(sync.CrossCoreOp, self.trace.sites[int(wiring.site[position])].op)
            group, flag, is_wait = op.group.data, int(wiring.tag[position]), isinstance(op, sync.CrossWaitOp)
            if group is sync.Group.ALL:
                audience, needed = core.kind, self.trace.launched(core.kind)
            else:
                is_from_cube = group is sync.Group.PARTNERS and is_cube != is_wait
                audience, needed = (family, is_from_cube), 1 if is_from_cube else VECTOR_CORES_PER_CUBE
            crossings.append(
                Crossing(position, is_wait, Meeting(group, flag, audience, seen[group, flag, is_wait], needed))
            )
            seen[group, flag, is_wait] += 1
        return crossings

    def _interleave(self) -> list[tuple[Stream, int, int]]:
        segments: list[tuple[Stream, int, int]] = []
        arrived = Counter[Meeting]()
        parked: dict[Meeting, list[tuple[Stream, int, int]]] = {}
        runnable = [(stream, 0, 0) for stream in reversed(self.streams)]
        while runnable:
            stream, start, passed = runnable.pop()
            stop = len(stream.rows)
            for number in range(passed, len(stream.crossings)):
                crossing = stream.crossings[number]
                meeting = crossing.meeting
                if not crossing.is_wait:
                    arrived[meeting] += 1
                    if arrived[meeting] == meeting.sets_needed:
                        runnable += parked.pop(meeting, ())
                elif arrived[meeting] < meeting.sets_needed:
                    stop = crossing.position
                    parked.setdefault(meeting, []).append((stream, stop, number))
                    break
            if start < stop:
                segments.append((stream, start, stop))
        if stuck := [(stream.core, stream.rows[stop]) for waiting in parked.values() for stream, stop, _ in waiting]:
            raise DeadlockError(self.trace, stuck)
        return segments
