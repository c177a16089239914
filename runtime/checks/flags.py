"""Flags that are set twice, counted too high, or left raised for the next kernel."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

import numpy as np

from ...dialects import cube, dma, sync
from ...dialects.machine import FRACTAL_BYTES, Memory, Pipe
from ..trace import Core
from ..trace.lanes import Array, first_lane
from ..trace.ordering import Stream
from ..trace.signals import Channel
from ..trace.wiring import NOTHING, PIPES, SCALAR_PIPE, Role, unit_flag_fields
from .crossings import Crossings
from .finding import Fault, Finding, Span, name_of
from .runner import Runner

_COUNTER_LIMIT = sync.CROSS_CORE_COUNTER_LIMIT


def check_events(runner: Runner) -> Iterator[Finding]:
    """The flags within one core."""
    yield from _events(runner)
    yield from _unit_flags(runner)


def _events(runner: Runner) -> Iterator[Finding]:
    wiring, issued = runner.reading.wiring, runner.reading.script.issued
    if issued is None:
        issued = np.arange(len(wiring))
    all_sets, all_waits = (np.flatnonzero(wiring.role == role) for role in (Role.SET, Role.WAIT))
    set_tags, wait_tags = wiring.tag[all_sets], wiring.tag[all_waits]
    for tag in map(int, np.unique(set_tags)):
        sets, waits = all_sets[set_tags == tag], all_waits[wait_tags == tag]
        event, pair = divmod(tag, len(PIPES) ** 2)
        source, target = (PIPES[pipe] for pipe in divmod(pair, len(PIPES)))
        flag = f"event {event} from {source} to {target}"
        paired = min(len(sets) - 1, len(waits))
        is_lowered = _is_lowered(runner, sets[:paired], waits[:paired], sets[1 : paired + 1])
        is_lowered &= issued[waits[:paired]] < issued[sets[1 : paired + 1]]  # Two sets in a row are undefined.
        if (nth := int(np.append(is_lowered, False).argmin())) < len(sets) - 1:
            first = runner.place(sets[nth])
            message = f"sets {flag}, which may still be raised by {first}"
            advice = f"Use another event, or make {source} wait for {target} in between."
            yield Finding(Fault.FLAG, runner.place(sets[nth + 1]), message, other=first, advice=advice)
        elif len(sets) > len(waits):
            advice = f"Add `sync.wait {source} to {target}` before the kernel ends."
            yield Finding(Fault.FLAG, runner.place(sets[-1]), f"leaves {flag} raised", advice=advice)


def _is_lowered(runner: Runner, sets: Array, waits: Array, next_sets: Array) -> Array:
    """Whether each wait has lowered its flag by the next set.

    It has if that set knows so. It also has if nothing else holds the wait up and work lies between the two sets,
    which is how CATLASS hands both halves of L0 to Mmad with one event.
    """
    if not len(waits):
        return np.zeros(0, bool)
    wiring = runner.reading.wiring
    source, target = int(wiring.pipe[sets[0]]), int(wiring.pipe[waits[0]])
    if target == SCALAR_PIPE:
        return waits < next_sets
    known = runner.known(next_sets, target)
    if (is_known := known >= waits).all():
        return is_known
    holds = np.append(NOTHING, np.flatnonzero((wiring.pipe == target) & (wiring.role != Role.SET)))
    work = np.flatnonzero((wiring.pipe == source) & (wiring.role == Role.WORK))
    is_next = (known >= holds[np.searchsorted(holds, waits) - 1]) & (waits < next_sets)
    return is_known | is_next & (np.searchsorted(work, sets) < np.searchsorted(work, next_sets))


def _unit_flags(runner: Runner) -> Iterator[Finding]:
    wiring = runner.reading.wiring
    flagged = np.flatnonzero((wiring.role == Role.WORK) & (wiring.tag != 0))
    mode, first, stop = unit_flag_fields(wiring.tag[flagged])
    flips = mode == cube.UNIT_FLAG_FLIP
    flagged, first, stop = flagged[flips], first[flips], stop[flips]
    fills = wiring.pipe[flagged] == PIPES.index(Pipe.M)
    for block, end in pairwise(np.unique([first, stop]).tolist()):
        here = (first <= block) & (block < stop)
        if (here & fills).sum() > (here & ~fills).sum():
            place = runner.place(flagged[here & fills][-1])
            name = name_of(dma.buffer_of(cast(cube.MmadOp, place.op).c))
            span = Span(name, Memory.L0C, block * FRACTAL_BYTES, end * FRACTAL_BYTES)
            advice = "A Fixpipe with unit_flag 3 must drain all that the Mmad wrote."
            yield Finding(Fault.UNIT_FLAG, place, f"leaves {span} marked full", span, advice=advice)


def check_counters(crossings: Crossings) -> Iterator[Finding]:
    """The flags between cores."""
    streams = {stream.core: stream for stream in crossings.streams}
    positions = defaultdict[tuple[Channel, Core, bool], list[int]](list)
    for core, stream in streams.items():
        for crossing in stream.crossings:
            positions[crossing.signal.channel, core, crossing.is_wait].append(crossing.position)
    for (channel, core, is_wait), sets in positions.items():
        if is_wait:
            continue
        for listener in channel.audience:
            flag, waits = f"cross-core flag {channel.flag}", positions.get((channel, listener, True), [])
            if len(waits) < len(sets):
                message = f"leaves {flag} raised: it is set {len(sets)} times, and {listener} waits {len(waits)} times"
                yield Finding(Fault.FLAG, crossings.place(streams[core], sets[-1]), message)
            elif len(sets) > 1:
                yield from _running_ahead(
                    crossings, flag, streams[core], np.array(sets), streams[listener], np.array(waits)
                )


def _running_ahead(
    crossings: Crossings, flag: str, setter: Stream, sets: Array, listener: Stream, waits: Array
) -> Iterator[Finding]:
    passed = sets if listener is setter else crossings.last_known(setter, sets, listener.core, SCALAR_PIPE)
    pending = np.arange(len(sets)) - np.searchsorted(waits, passed, "right")
    if (nth := first_lane(pending >= _COUNTER_LIMIT)) is not None:
        message = f"can count {flag} of {listener.core} past {_COUNTER_LIMIT}"
        advice = f"Hold {setter.core} back with a flag in the other direction."
        yield Finding(Fault.FLAG, crossings.place(setter, int(sets[nth])), message, advice=advice)
    pipes = setter.wiring.pipe[sets]
    is_behind = (pipes[1:] == pipes[:-1]) | (
        crossings.last_known(setter, sets[1:], setter.core, pipes[:-1]) >= sets[:-1]
    )
    if (nth := first_lane((pending[1:] > 0) & ~is_behind)) is not None:
        first, second = (crossings.place(setter, int(position)) for position in sets[nth : nth + 2])
        message = f"may set {flag} before {first} does, and so release the wait that is meant for that"
        yield Finding(Fault.FLAG, second, message, other=first, advice="Give each pipe a flag of its own.")
