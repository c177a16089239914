"""An order in which a launch's instructions can run, or the deadlock that rules one out."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dialects import sync
from ...dialects.errors import KernelError, LimitError
from ...dialects.machine import Chip
from ...dialects.support.location import located
from . import Core, Trace
from .lanes import Array, in_lane
from .limits import MAX_CROSSINGS
from .signals import Signal, Signals
from .wiring import Role, Wiring, tag_of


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
    all_signals: Signals

    @property
    def signals(self) -> Array:
        """The number of the signal that each of `wiring.crossings` sets or waits for."""
        return self.all_signals.numbers[self.core]

    @cached_property
    def crossings(self) -> list[Crossing]:
        require_few_crossings(self.all_signals.trace)
        positions, by_number = self.wiring.crossings, self.all_signals.by_number
        is_wait = self.wiring.role[positions] == Role.CROSS_WAIT
        signals = map(by_number.__getitem__, self.signals.tolist())
        return list(map(Crossing, positions.tolist(), is_wait.tolist(), signals))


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


def require_few_crossings(trace: Trace) -> None:
    if sum(site.scope.size for site in trace.sites if isinstance(site.op, sync.CrossCoreOp)) > MAX_CROSSINGS:
        raise LimitError(
            f"the kernel sets or waits for cross-core flags more than {MAX_CROSSINGS:,} times, which is the limit"
        )


class Ordering:
    """Each core's instructions as a stream, and one interleaving of the streams that keeps every flag."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self._is_reordered = trace, False
        tags = trace.column(tag_of, np.int64)
        by_length: dict[int, list[tuple[Array, Array, Wiring, Array | slice]]] = {}
        wirings: dict[Core, Wiring] = {}
        ordered: dict[Core, Array] = {}
        for core, rows in trace.programs.items():
            site, tag = trace.site_numbers.take(rows), tags.take(rows)
            shared = by_length.setdefault(len(rows), [])
            same = next((x for x in reversed(shared) if np.array_equal(site, x[0]) and np.array_equal(tag, x[1])), None)
            if same is None:
                shared.append(same := (site, tag, *self._wire(core, rows, Wiring.of(trace, site, tag))))
            _, _, wirings[core], order = same
            ordered[core] = rows[order]
        self.signals = Signals(trace, wirings)
        self.streams = [Stream(core, ordered[core], wiring, self.signals) for core, wiring in wirings.items()]
        self.segments = self._interleave()
        """Runs of one stream's positions. Executing them in this order keeps every flag."""

    def on(self, chip: Chip) -> "Ordering":
        """For a chip that differs only in its timing. The depth of its queues matters only to a reordered stream."""
        if self._is_reordered:
            return Ordering(self.trace.on(chip))
        other = copy(self)
        other.trace = self.trace.on(chip)
        return other

    def _wire(self, core: Core, rows: Array, wiring: Wiring) -> tuple[Wiring, Array | slice]:
        if wiring.is_in_order:
            return wiring, slice(None)
        self._is_reordered = True
        order, stuck = wiring.executable_order(int(self.trace.chip.timing.queue_depth))
        if stuck:
            raise DeadlockError(self.trace, [(core, rows[position]) for position in stuck])
        return wiring.reordered(order), order

    def _interleave(self) -> list[tuple[Stream, int, int]]:
        segments: list[tuple[Stream, int, int]] = []
        missing: list[int] = self.signals.sets_needed.tolist()
        signals = {stream: stream.signals.tolist() for stream in self.streams}
        is_wait = {x: (x.wiring.role[x.wiring.crossings] == Role.CROSS_WAIT).tolist() for x in self.streams}
        parked: dict[int, list[tuple[Stream, int, int]]] = {}
        runnable = [(stream, 0, 0) for stream in reversed(self.streams)]
        while runnable:
            stream, start, passed = runnable.pop()
            stop, numbers, waits = len(stream.rows), signals[stream], is_wait[stream]
            for crossing in range(passed, len(numbers)):
                signal = numbers[crossing]
                if not waits[crossing]:
                    missing[signal] -= 1
                    if missing[signal] == 0:
                        runnable += parked.pop(signal, ())
                elif missing[signal] > 0:
                    stop = stream.wiring.crossings.item(crossing)
                    parked.setdefault(signal, []).append((stream, stop, crossing))
                    break
            if start < stop:
                segments.append((stream, start, stop))
        if stuck := [(stream.core, stream.rows[stop]) for waiting in parked.values() for stream, stop, _ in waiting]:
            raise DeadlockError(self.trace, stuck)
        return segments
