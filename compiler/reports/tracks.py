"""What each pipe of each core did, as slices of time. The trace and the page both draw these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...dialects import dma
from ...dialects.machine import Pipe, ceil_div
from ...dialects.support.instruction import Instruction, Move, memory_of
from ...runtime.timing.timeline import Cause, Timeline
from ...runtime.trace.lanes import Array
from ...runtime.trace.ordering import Stream
from ...runtime.trace.wiring import PIPES, Role, role_of
from .cycles import PIPE_ORDER, KernelReport

STALLS = {cause.value: str(cause) for cause in Cause if cause not in (Cause.PIPE, Cause.ISSUE)}
"""The causes that stall a pipe. With the other two it was busy, or had been given nothing to do."""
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
    busy: Array
    bytes: Array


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
    for stream, times in zip(kernel.launch.ordering.streams, kernel.profile.timelines, strict=True):
        is_work, sizes = stream.wiring.role == Role.WORK, moved[stream.rows]
        places = {pipe: np.flatnonzero(is_work & (stream.wiring.pipe == PIPES.index(pipe))) for pipe in PIPE_ORDER}
        tracks = [_track(pipe, at, stream, times, sizes, detail) for pipe, at in places.items() if len(at)]
        yield CoreTracks(stream, times, tracks)


def _track(pipe: Pipe, at: Array, stream: Stream, times: Timeline, sizes: Array, detail: float) -> Track:
    single = int(len(at) * detail)
    step = max(ceil_div(len(at) - single, _MAX_GROUPS), round(1 / detail))
    firsts = np.concatenate((np.arange(single), np.arange(single, len(at), step)))
    count, heads = np.diff(firsts, append=len(at)), at[firsts]
    tails = at[firsts + count - 1]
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
        np.add.reduceat(sizes[at], firsts),
    )


def title_of(op: Instruction) -> str:
    """Such as `dma.nd2nz a_gm→a_l1`."""
    if not isinstance(op, Move):
        return op.name
    source, destination = (dma.buffer_of(end).name_hint or memory_of(end) for end in (op.src, op.dst))
    return f"{op.name} {source}→{destination}"
