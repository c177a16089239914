"""A report in Chrome's trace event format, which Perfetto opens: a thread for each pipe of each core."""

import json
from collections.abc import Iterable, Iterator
from itertools import count, islice
from os import PathLike
from typing import Any

from ...dialects.machine import CoreKind, Pipe
from ...runtime.timing.timeline import STALLS, Cause
from ...runtime.trace import Core
from . import words
from .arrows import Arrow, Arrows, End
from .cycles import PIPE_ORDER, KernelReport, ProgramCycles
from .files import replacing
from .stalls import blocker_at
from .tracks import Track, core_tracks, detail_within, title_of

MAX_SLICES = 200_000
"""Instructions shown one by one. With their arrows they make a file of about 85 MB."""
_HOST = 1
_PROCESSES = {CoreKind.CUBE: 2, CoreKind.VECTOR: 3}
_EVENTS_PER_WRITE = 10_000

Event = dict[str, Any]


def save_trace(report: ProgramCycles, path: str | PathLike[str]) -> None:
    events = _Writer(report.whole).events()
    about = {"simulated": True, "target": report.chip.name, "clock_mhz": report.chip.clock_mhz, "cache": report.cache}
    with replacing(path) as file:
        file.write(f'{{"displayTimeUnit":"ns","otherData":{json.dumps(about)},"traceEvents":[\n'.encode())
        separator = ""
        while batch := list(islice(events, _EVENTS_PER_WRITE)):
            file.write((separator + json.dumps(batch, separators=(",", ":"))[1:-1]).encode())
            separator = ",\n"
        file.write(b"\n]}\n")


class _Writer:
    """Times are whole nanoseconds until they are written, as in Perfetto, so that rounding makes no slices overlap."""

    def __init__(self, report: ProgramCycles) -> None:
        self.report, self.detail = report, detail_within(MAX_SLICES, report.kernels)
        self.ns_per_cycle = 1000 / report.chip.clock_mhz
        self.origin = 0
        """When the current kernel's first instruction issues."""
        self.arrow_ids = count(1)

    def events(self) -> Iterator[Event]:
        host = {"pid": _HOST, "tid": _HOST}
        yield from _names(host, f"{self.report.chip.name} (simulated)", "kernels")
        launched = 0
        for kernel in self.report.kernels:
            self.origin = launched + round(kernel.profile.launch_us * 1000)
            finished = self._time(kernel.profile.cycles)
            yield _slice(host, "launch", "launch", launched, self.origin, {})
            yield _slice(host, "kernel", kernel.name, self.origin, finished, _verdict(kernel))
            yield from self._kernel(kernel)
            launched = finished

    def _kernel(self, kernel: KernelReport) -> Iterator[Event]:
        lines = [kernel.listing[site.op] for site in kernel.launch.trace.sites]
        titles = [title_of(site.op) for site in kernel.launch.trace.sites]
        places = [{"line": line.number, "ir": line.statement} for line in lines]
        arrows = Arrows()
        for core in core_tracks(kernel, self.detail):
            for track in core.tracks:
                yield from self._track(kernel, core.stream.core, track, titles, places)
            yield from self._arrows(arrows.within(core))
        yield from self._arrows(arrows.between_cores())

    def _track(
        self, kernel: KernelReport, core: Core, track: Track, titles: list[str], places: list[Event]
    ) -> Iterator[Event]:
        thread = _thread(core, track.pipe)
        yield from _names(thread, f"{core.kind} cores", f"{core} {track.pipe}")
        columns = track.site, track.cause, track.start, track.stop, track.end, track.count, track.held, track.bytes
        free, done = self.origin, 0.0
        awaited = zip(track.awaited_run.tolist(), track.awaited_site.tolist(), strict=True)
        for site, cause, start, stop, end, number, held, moved in zip(*(x.tolist() for x in columns), strict=True):
            begin = max(self._time(start), free)
            args: Event = {"cycles": round(held, 1), "latency": round(end - stop, 1), "bytes": moved}
            if cause in STALLS:
                args |= {"stall_cause": str(Cause(cause)), "stall_cycles": round(max(start - done, 0), 1)}
            if blocker := blocker_at(kernel.profile, *next(awaited)):
                args["waited_for"] = words.blocker(kernel, blocker)
            done = end
            free = max(self._time(stop), begin + 1)  # Perfetto would nest an empty slice in the next.
            if number == 1:
                yield _slice(thread, "instruction", titles[int(site)], begin, free, args | places[int(site)])
            else:
                yield _slice(thread, "group", "instructions", begin, free, args | {"count": number})

    def _arrows(self, arrows: Iterable[Arrow]) -> Iterator[Event]:
        for arrow in arrows:
            common = {"cat": "flag", "name": str(arrow.kind), "id": next(self.arrow_ids)}
            yield {"ph": "s", **common, **self._inside(arrow.tail)}
            yield {"ph": "f", "bp": "e", **common, **self._inside(arrow.head)}

    def _inside(self, end: End) -> Event:
        """An arrow binds to the slice around its time, and a slice's edges also belong to its neighbours."""
        return _thread(end.core, end.pipe) | {"ts": (self._time(end.start) + self._time(end.stop)) // 2 / 1000}

    def _time(self, cycles: float) -> int:
        return self.origin + round(cycles * self.ns_per_cycle)


def _verdict(kernel: KernelReport) -> Event:
    args: Event = {"cycles": kernel.cycles, "bottleneck": kernel.bottleneck}
    if advice := kernel.advice:
        suggestions = [f"{each.change} ({each.how}): {words.gain(each)}." for each in advice.suggestions]
        args["try_next"] = " ".join([*suggestions, words.conclusion(advice)]).strip()
    return args


def _slice(thread: Event, category: str, name: str, start: int, stop: int, args: Event) -> Event:
    times = {"ts": start / 1000, "dur": (stop - start) / 1000}
    return {"ph": "X", "cat": category, "name": name, **thread, **times, "args": args}


def _thread(core: Core, pipe: Pipe) -> Event:
    """Perfetto sorts by these ids, and wants no thread's id twice."""
    process = _PROCESSES[core.kind]
    return {"pid": process, "tid": process * 100_000 + core.number * 10 + PIPE_ORDER.index(pipe)}


def _names(thread: Event, process_name: str, thread_name: str) -> Iterator[Event]:
    yield {"ph": "M", "name": "process_name", **thread, "args": {"name": process_name}}
    yield {"ph": "M", "name": "process_sort_index", **thread, "args": {"sort_index": thread["pid"]}}
    yield {"ph": "M", "name": "thread_name", **thread, "args": {"name": thread_name}}
    yield {"ph": "M", "name": "thread_sort_index", **thread, "args": {"sort_index": thread["tid"]}}
