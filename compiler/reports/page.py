"""Reports as one web page that works offline. Jinja writes the text and tables, and Plotly draws the rest."""

import base64
import html
import json
import zlib
from collections.abc import Mapping
from functools import cached_property
from importlib import resources
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.dialects import scf
from xdsl.ir import Operation

from ...dialects.errors import InputError
from ...dialects.machine import Memory
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Engine
from ...runtime.launch import Allocation
from ...runtime.timing.timeline import STALLS
from ...runtime.trace.lanes import Array
from ...runtime.trace.wiring import NOTHING
from . import words
from .blocks import block_maps
from .cycles import KernelReport, ProgramCycles
from .files import write_text
from .roofline import roofline_of
from .tracks import Track, core_tracks, detail_within, title_of

MAX_SLICES = 1_000_000
"""Instructions that a page shows one by one."""
_TICKS_PER_CYCLE = 10


class Page:
    """One report, or two side by side: `Page({"ours": ours, "CATLASS": theirs})`."""

    def __init__(self, reports: ProgramCycles | Mapping[str, ProgramCycles]) -> None:
        given = dict(reports) if isinstance(reports, Mapping) else {"": reports}
        are_reports = all(isinstance(x, ProgramCycles) for x in given.values())  # pyright: ignore[reportUnnecessaryIsInstance]
        if len(given) not in (1, 2) or not are_reports:
            raise InputError("a page shows a Report, or a dict from a label to a Report with one or two entries")
        self.reports = {label: report.whole for label, report in given.items()}

    def save(self, path: str | PathLike[str]) -> None:
        write_text(path, self.html)

    @cached_property
    def html(self) -> str:
        import jinja2

        tabs = list(zip_longest(*(report.kernels for report in self.reports.values())))
        sections = words.numbered(tabs)
        sides = [[kernels[side] for kernels in sections] for side in range(len(self.reports))]
        detail = detail_within(MAX_SLICES, [kernel for side in sides for kernel in side if kernel])
        environment = jinja2.Environment(
            autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        return environment.from_string(asset("page.html")).render(
            words=words,
            asset=asset,
            reports=self.reports,
            tabs=tabs,
            sections=sections,
            section_of={number: section for section, numbers in enumerate(sections.values()) for number in numbers},
            detail=detail,
            settings=dict.fromkeys(map(words.setting, self.reports.values())),
            roles_of=_roles_of,
            lanes_of=_lanes_of,
            plotly=(resources.files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8"),
            data=_packed([[kernel and _kernel_data(kernel, detail) for kernel in side] for side in sides]),
        )

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and scripts stay out of the notebook's."""
        attributes = 'sandbox="allow-scripts allow-downloads" style="width: 100%; height: 900px; border: 0"'
        return f'<iframe {attributes} srcdoc="{html.escape(self.html)}"></iframe>'


def asset(name: str) -> str:
    return (Path(__file__).with_name("assets") / name).read_text(encoding="utf-8")


def _roles_of(kernel: KernelReport) -> dict[Operation, str]:
    """Which view of the IR first shows each op that ran: `work` with its buffers and loops, or `control`."""
    leaves: dict[Operation, str] = {site.op: "control" for site in kernel.launch.trace.sites if not site.effect}
    leaves |= {site.op: "work" for site in kernel.launch.trace.sites if site.effect}
    leaves |= {allocation.op: "work" for allocation in kernel.launch.allocations}
    roles: dict[Operation, str] = {}
    for leaf, role in leaves.items():
        op: Operation | None = leaf
        while op:
            roles[op] = "control" if isinstance(op, scf.IfOp) else role
            op = op.parent_op()
    return roles


def _lanes_of(kernel: KernelReport, memory: Memory) -> list[list[Allocation]]:
    """A memory's buffers in as few rows as keep those that share addresses apart."""
    lanes: list[list[Allocation]] = []
    buffers = (held for held in kernel.launch.allocations if held.memory == memory and held.size)
    for held in sorted(buffers, key=lambda held: held.address):
        free = (lane for lane in lanes if lane[-1].address + lane[-1].size <= held.address)
        if (lane := next(free, None)) is None:
            lanes.append([held])
        else:
            lane.append(held)
    return lanes


def _packed(data: object) -> str:
    """Base64 has no character that could end a script, whatever names the data holds."""
    text = json.dumps(data, separators=(",", ":"), default=np.ndarray.tolist)  # pyright: ignore
    return base64.b64encode(zlib.compress(text.encode(), 3)).decode()


def _kernel_data(kernel: KernelReport, detail: float) -> dict[str, Any]:
    lines = [(site, kernel.listing[site.op]) for site in kernel.launch.trace.sites]
    roofline = roofline_of(kernel)
    return {
        "cycles": kernel.profile.cycles,
        "ticksPerCycle": _TICKS_PER_CYCLE,
        "causes": {cause.value: str(cause) for cause in STALLS},
        "cores": [str(run.stream.core) for run in kernel.profile.runs],
        "sites": [
            {"title": title_of(site.op), "pipe": site.pipe, "line": line.number, "ir": line.statement}
            for site, line in lines
        ],
        "tracks": [
            {"kind": core.stream.core.kind, "core": core.stream.core.number, **_track_data(track)}
            for core in core_tracks(kernel, detail)
            for track in core.tracks
        ],
        "maps": [vars(found) for found in block_maps(kernel.launch, kernel.problem and kernel.problem.c)],
        "block": _cube_block(kernel),
        "roofline": roofline and vars(roofline),
    }


def _cube_block(kernel: KernelReport) -> tuple[int, int] | None:
    """The rows and columns of the result that a cube core multiplies at a time, whichever cores then write them."""
    problem, schedule = kernel.problem, kernel.schedule
    if type(problem) is not Problem or not problem.k or not schedule or schedule.engine is not Engine.CUBE:
        return None
    return (schedule.mirrored if schedule.transposed else schedule).l1[:2]


def _track_data(track: Track) -> dict[str, Any]:
    """Times as whole differences, which repeat and so compress well."""
    start, stop = _ticks(track.start), _ticks(track.stop)
    return {
        "gap": start - np.append(0, stop[:-1]),
        "length": stop - start,
        "latency": _ticks(track.end - track.stop),
        "busy": _ticks(track.busy),
        "awaitedCore": track.awaited_run,
        "awaitedSite": track.awaited_site,
        "awaitedSince": np.where(track.awaited_run == NOTHING, 0, start - _ticks(track.awaited_start)),
        **{name: getattr(track, name) for name in ("pipe", "site", "cause", "count", "bytes")},
    }


def _ticks(cycles: Array) -> Array:
    return np.rint(cycles * _TICKS_PER_CYCLE).astype(np.int64)
