"""Cross-core flags that do not suit the groups of cores that they join."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from ...dialects import sync
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind
from ..trace import Trace
from ..trace.ordering import Crossing, Stream
from ..trace.signals import Signal
from ..trace.wiring import SCALAR_PIPE
from .crossings import Crossings
from .finding import Fault, Finding, Place

_End = tuple[Stream, int]
"""A set or a wait, by its position in a core's stream."""


def check_launched_groups(trace: Trace) -> Iterator[Finding]:
    """A card launches one or two vector cores with each cube core, and `all` waits for the idle ones too."""
    cubes, vectors = (trace.launched(kind) for kind in (CoreKind.CUBE, CoreKind.VECTOR))
    if not cubes or not vectors or vectors in (cubes, cubes * VECTOR_CORES_PER_CUBE):
        return
    short = CoreKind.VECTOR if vectors < cubes * VECTOR_CORES_PER_CUBE else CoreKind.CUBE
    for site in trace.sites:
        if isinstance(site.op, sync.CrossWaitOp) and site.op.group.data is sync.Group.ALL and site.kind is short:
            message = f"also waits for idle {short} cores, which a card launches beside these {cubes} and {vectors}"
            advice = "Ask for two vector cores for each cube core."
            yield Finding(Fault.RULE, Place.of(site, 0), message, advice=advice)


def check_modes(crossings: Crossings) -> Iterator[Finding]:
    """A core has one counter for each id, so it must be done with an id in one mode before it uses it in another."""
    modes = {(signal.channel.flag, signal.channel.group) for signal in crossings.ordering.signals.by_number}
    if len(modes) == len({flag for flag, _ in modes}):
        return
    ends = defaultdict[tuple[Signal, bool], list[_End]](list)
    for stream in crossings.streams:
        for crossing in stream.crossings:
            ends[crossing.signal, crossing.is_wait].append((stream, crossing.position))
    for stream in crossings.streams:
        by_flag = defaultdict[int, list[Crossing]](list)
        for crossing in stream.crossings:
            by_flag[crossing.signal.channel.flag].append(crossing)
        for same_flag in by_flag.values():
            stretches = [list(stretch) for _, stretch in groupby(same_flag, lambda x: x.signal.channel.group)]
            for old, (new, *_) in pairwise(stretches):
                # A wait's counter rises when the last set arrives, so any one of its sets may vouch for it.
                starts = ends[new.signal, False] if new.is_wait else [(stream, new.position)]
                for crossing in old:
                    waits = ends[crossing.signal, True]
                    waits = [wait for wait in waits if wait[0] is stream] or waits
                    if not all(any(_precedes(crossings, wait, start) for start in starts) for wait in waits):
                        yield _finding(crossings, starts[0], new, (stream, crossing.position), crossing)
                        break


def _precedes(crossings: Crossings, wait: _End, start: _End) -> bool:
    if wait[0] is start[0]:
        return wait[1] < start[1]
    return bool(crossings.last_known(start[0], np.array([start[1]]), wait[0].core, SCALAR_PIPE)[0] >= wait[1])


def _finding(crossings: Crossings, start: _End, new: Crossing, end: _End, old: Crossing) -> Finding:
    place, other = (crossings.place(stream, position) for stream, position in (start, end))
    now, before = new.signal.channel, old.signal.channel
    pending = f"it may be pending for `{before.group}` at {other}"
    message = f"sets cross-core flag {now.flag} for `{now.group}` while {pending}"
    return Finding(Fault.FLAG, place, message, other=other, advice="Give each group a flag id of its own.")
