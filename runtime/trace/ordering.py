"""An order in which a launch's instructions can run, or the deadlock that rules one out."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ...dialects import sync
from ...dialects.errors import KernelError, LimitError
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind
from ...dialects.support.location import located
from . import Core, Trace
from .lanes import Array, in_lane
from .limits import MAX_CROSSINGS
from .wiring import Role, Wiring, tag_of


class Channel(NamedTuple):
    """A cross-core flag, and the cores whose counters it raises."""

    group: sync.Group
    flag: int
    kind: CoreKind
    numbers: range

    @property
    def audience(self) -> list[Core]:
        return [Core(self.kind, number) for number in self.numbers]


class Signal(NamedTuple):
    """The `nth` increment of a channel's counters. It happens once `sets_needed` cores have set the flag."""

    channel: Channel
    nth: int
    sets_needed: int


class Crossing(NamedTuple):
    """A cross-core set or wait, by its position in a core's stream."""

    position: int
    is_wait: bool
    signal: Signal


@dataclass(eq=False)
class Stream:
    """One core's instructions, in an order where each follows all that it waits for."""

    core: Core
    rows: Array
    wiring: Wiring
    crossings: list[Crossing]


def awaited(trace: Trace, row: int) -> str:
    """What the instruction in this row waits for."""
    site, lane = trace.site_and_lane(row)
    match site.op:
        case sync.WaitOp(event=event, source=source):
            return f"event {in_lane(site.scope[event], lane)} from {source.data} to {site.pipe}"
        case sync.CrossWaitOp(flag=flag):
            return f"cross-core flag {in_lane(site.scope[flag], lane)}"
        case sync.BarrierOp():
            return "the pipes to drain"
        case _:
            return "the unit flag to hand L0C over"


class DeadlockError(KernelError):
    def __init__(self, trace: Trace, stuck: list[tuple[Core, int]]) -> None:
        self.stuck = stuck
        """Each core that waits for ever, and the row at which it does."""
        core, row = stuck[0]
        site, _ = trace.site_and_lane(row)
        message = f"deadlock: pipe {site.pipe} of {core} waits for ever for {awaited(trace, row)}"
        super().__init__(located(site.op, message))

    def __reduce__(self) -> tuple[type[KernelError], tuple[str]]:
        return KernelError, (str(self),)


class Ordering:
    """Each core's instructions as a stream, and one interleaving of the streams that keeps every flag."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.streams: list[Stream] = []
        if sum(site.scope.size for site in trace.sites if isinstance(site.op, sync.CrossCoreOp)) > MAX_CROSSINGS:
            raise LimitError(
                f"the kernel sets or waits for cross-core flags more than {MAX_CROSSINGS:,} times, which is the limit"
            )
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
        seen = Counter[tuple[Channel, bool]]()
        for position in np.flatnonzero(wiring.role >= Role.CROSS_SET).tolist():
            op = cast(sync.CrossCoreOp, self.trace.sites[int(wiring.site[position])].op)
            group, is_wait = op.group.data, isinstance(op, sync.CrossWaitOp)
            kind, numbers, needed = self._parties(core, group, is_wait)
            channel = Channel(group, int(wiring.tag[position]), kind, numbers)
            crossings.append(Crossing(position, is_wait, Signal(channel, seen[channel, is_wait], needed)))
            seen[channel, is_wait] += 1
        return crossings

    def _parties(self, core: Core, group: sync.Group, is_wait: bool) -> tuple[CoreKind, range, int]:
        """The kind and the numbers of the cores that wait, and how many cores must set."""
        if group is sync.Group.ALL:
            return core.kind, range(self.trace.launched(core.kind)), self.trace.launched(core.kind)
        is_cube = core.kind is CoreKind.CUBE
        family = core.number if is_cube else core.number // VECTOR_CORES_PER_CUBE
        if group is sync.Group.PARTNERS and is_cube == is_wait:
            return CoreKind.CUBE, range(family, family + 1), VECTOR_CORES_PER_CUBE
        vectors = range(family * VECTOR_CORES_PER_CUBE, (family + 1) * VECTOR_CORES_PER_CUBE)
        return CoreKind.VECTOR, vectors, 1 if group is sync.Group.PARTNERS else VECTOR_CORES_PER_CUBE

    def _interleave(self) -> list[tuple[Stream, int, int]]:
        segments: list[tuple[Stream, int, int]] = []
        arrived = Counter[Signal]()
        parked: dict[Signal, list[tuple[Stream, int, int]]] = {}
        runnable = [(stream, 0, 0) for stream in reversed(self.streams)]
        while runnable:
            stream, start, passed = runnable.pop()
            stop = len(stream.rows)
            for number in range(passed, len(stream.crossings)):
                crossing = stream.crossings[number]
                signal = crossing.signal
                if not crossing.is_wait:
                    arrived[signal] += 1
                    if arrived[signal] == signal.sets_needed:
                        runnable += parked.pop(signal, ())
                elif arrived[signal] < signal.sets_needed:
                    stop = crossing.position
                    parked.setdefault(signal, []).append((stream, stop, number))
                    break
            if start < stop:
                segments.append((stream, start, stop))
        if stuck := [(stream.core, stream.rows[stop]) for waiting in parked.values() for stream, stop, _ in waiting]:
            raise DeadlockError(self.trace, stuck)
        return segments
