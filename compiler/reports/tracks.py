"""What each pipe of each core did, as slices of time. The trace and the page both draw these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...dialects import dma
from ...dialects.machine import Pipe, ceil_div
from ...dialects.support.instruction import Instruction, Move, memory_of
from ...runtime.timing.critical import awaited_on
from ...runtime.timing.timeline import Timeline
from ...runtime.trace.lanes import Array
from ...runtime.trace.ordering import Stream
from ...runtime.trace.wiring import NOTHING, PIPES, Role, role_of
from .cycles import PIPE_ORDER, KernelReport
from .stalls import awaited_sites

_MAX_GROUPS = 256
"""Slices into which the rest of a track is merged."""


@dataclass(frozen=True, eq=False)
class Track:
    """Columns with an entry for each slice: an instruction, or a group of them. No two slices overlap."""

    pipe: Pipe
    position: Array
    """In the core's stream. This, `site` and `cause` are those of a group's first instruction."""
    site: Array
    cause: Array
    start: Array
    stop: Array
    """When the pipe is free again."""
    end: Array
    """When the result has arrived."""
    count: Array
    held: Array
    """For how long it holds the pipe."""
    busy: Array
    """For how long it is under way, latency included, before the next instruction starts."""
    bytes: Array
    awaited_run: Array
    """After a stall, the work that was waited for: its core among the profile's runs, or NOTHING."""
    awaited_site: Array
    awaited_start: Array


@dataclass(frozen=True, eq=False)
class CoreTracks:
    stream: Stream
    times: Timeline
    tracks: list[Track]


def detail_within(limit: int, kernels: Sequence[KernelReport]) -> float:
    """The share of these kernels' instructions that `limit` slices can show one by one."""
    sites = (site for kernel in kernels for site in kernel.launch.trace.sites if role_of(site) is Role.WORK)
    return min(limit / max(sum(site.scope.size for site in sites), 1), 1)


def core_tracks(kernel: KernelReport, detail: float) -> Iterator[CoreTracks]:
    """The first `detail` of each track is instructions, and the rest is groups. A flag has no slice."""
    moved = kernel.launch.trace.column(lambda site: site.effect.moved_bytes if site.effect else 0, np.int64)
    for number, run in enumerate(kernel.profile.runs):
        stream, times, awaited = run.stream, run.times, _awaited(kernel, number)
        is_work, sizes = stream.wiring.role == Role.WORK, moved[stream.rows]
        places = {pipe: np.flatnonzero(is_work & (stream.wiring.pipe == PIPES.index(pipe))) for pipe in PIPE_ORDER}
        tracks = [_track(pipe, at, stream, times, sizes, awaited, detail) for pipe, at in places.items() if len(at)]
        yield CoreTracks(stream, times, tracks)


def _awaited(kernel: KernelReport, run: int) -> tuple[Array, Array, Array]:
    awaited = awaited_on(kernel.profile.runs, run)
    starts = np.zeros(len(awaited.run))
    for other in np.unique(awaited.run[awaited.run != NOTHING]).tolist():
        here = awaited.run == other
        starts[here] = kernel.profile.runs[int(other)].times.start[awaited.position[here]]
    return awaited.run, awaited_sites(kernel.profile, awaited), starts


def _track(
    pipe: Pipe, at: Array, stream: Stream, times: Timeline, sizes: Array, awaited: tuple[Array, ...], detail: float
) -> Track:
    single = int(len(at) * detail)
    step = max(ceil_div(len(at) - single, _MAX_GROUPS), round(1 / detail))
    firsts = np.concatenate((np.arange(single), np.arange(single, len(at), step)))
    count, heads = np.diff(firsts, append=len(at)), at[firsts]
    tails = at[firsts + count - 1]
    busy_until = np.minimum(times.end[at], np.append(times.start[at[1:]], np.inf))
    return Track(
        pipe,
        heads,
        stream.wiring.site[heads],
        times.cause[heads],
        times.start[heads],
        times.free[tails],
        times.end[tails],
        count,
        np.add.reduceat(times.free[at] - times.start[at], firsts),
        np.add.reduceat(busy_until - times.start[at], firsts),
        np.add.reduceat(sizes[at], firsts),
        *(column[heads] for column in awaited),
    )


def title_of(op: Instruction) -> str:
    """Such as `dma.nd2nz a_gm→a_l1`."""
    if not isinstance(op, Move):
        return op.name
    source, destination = (dma.buffer_of(end).name_hint or memory_of(end) for end in (op.src, op.dst))
    return f"{op.name} {source}→{destination}"
