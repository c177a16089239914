"""What stalled pipes waited for: an instruction, on a pipe of a core."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...dialects.machine import Pipe
from ...dialects.support.instruction import Instruction
from ...runtime.timing.critical import Awaited, awaited_on
from ...runtime.timing.profile import Profile
from ...runtime.trace import Core
from ...runtime.trace.lanes import Array
from ...runtime.trace.wiring import NOTHING, PIPES, Role

_STALLS_SHOWN = 5


class Blocker(NamedTuple):
    core: Core
    pipe: Pipe
    op: Instruction


class Stall(NamedTuple):
    """All the waits of one pipe for one op."""

    core: Core
    pipe: Pipe
    blocker: Blocker
    cycles: float


def blocker_at(profile: Profile, run: int, site: int) -> Blocker | None:
    if run == NOTHING:
        return None
    return Blocker(profile.runs[run].stream.core, profile.trace.sites[site].pipe, profile.trace.sites[site].op)


def awaited_sites(profile: Profile, awaited: Awaited) -> Array:
    sites = np.full(len(awaited.run), NOTHING)
    for run in np.unique(awaited.run[awaited.run != NOTHING]).tolist():
        here = awaited.run == run
        sites[here] = profile.runs[int(run)].stream.wiring.site[awaited.position[here]]
    return sites


def blockers_of(profile: Profile) -> Iterator[Blocker | None]:
    for run in range(len(profile.runs)):
        awaited = awaited_on(profile.runs, run)
        for other, site in zip(awaited.run.tolist(), awaited_sites(profile, awaited).tolist(), strict=True):
            yield blocker_at(profile, other, site)


def longest_stalls(profile: Profile) -> list[Stall]:
    firsts = {run.stream.core.kind: number for number, run in reversed(list(enumerate(profile.runs)))}
    totals = Counter[tuple[Core, Pipe, Blocker]]()
    for run in firsts.values():
        stream, times, awaited = profile.runs[run].stream, profile.runs[run].times, awaited_on(profile.runs, run)
        sources = awaited.run * len(profile.trace.sites) + awaited_sites(profile, awaited)
        for number, pipe in enumerate(PIPES):
            work = np.flatnonzero((stream.wiring.pipe == number) & (stream.wiring.role == Role.WORK))
            gaps = times.start[work] - np.append(0, times.end[work])[:-1]
            is_stall = (gaps > 0) & (awaited.run[work] != NOTHING)
            keys, which = np.unique(sources[work][is_stall], return_inverse=True)
            for key, cycles in zip(keys.tolist(), np.bincount(which, gaps[is_stall]).tolist(), strict=True):
                if blocker := blocker_at(profile, *divmod(key, len(profile.trace.sites))):
                    totals[stream.core, pipe, blocker] += round(cycles)
    return [Stall(*key, cycles) for key, cycles in totals.most_common(_STALLS_SHOWN) if cycles]
