"""A kernel must write all of each output, and nothing else that its caller owns."""

from collections.abc import Iterator

import numpy as np

from ...dialects.machine import Memory
from ..launch import Launch
from ..trace.lanes import Array
from .finding import Fault, Finding, Place, Span, name_of
from .spaces import Space


def check_argument(launch: Launch, space: Space) -> Iterator[Finding]:
    if space.storage is None or space.argument is None:
        return
    atoms, is_written = space.atoms, space.touched_by([use.writes for use in space.uses])
    is_trespass = is_written & ~(space.is_output & (space.is_content | space.storage.layout.is_fractal))
    for number in map(int, np.unique(space.user[is_trespass[atoms.atom]])):
        if number < len(space.uses) and space.uses[number].writes:
            yield _trespass(space, number, is_trespass)
    if space.is_output and (is_missing := space.is_content & ~is_written).any():
        starts, stops = atoms.intervals(is_missing)
        span = Span(name_of(launch.kernel.args[space.argument]), Memory.GM, int(starts[0]), int(stops[0]))
        more = f", nor {int((stops - starts)[1:].sum()):,} more bytes of it" if len(starts) > 1 else ""
        yield Finding(Fault.UNWRITTEN, Place(launch.kernel), f"never writes the output {span}{more}", span)


def _trespass(space: Space, number: int, is_trespass: Array) -> Finding:
    atoms, use = space.atoms, space.uses[number]
    guilty = atoms.footprint[is_trespass[atoms.atom] & (space.user == number)]
    footprint = guilty[use.samples[guilty - atoms.first_of_group[number]].argmin()]
    starts, stops = atoms.intervals(is_trespass & atoms.within(footprint))
    span, lane = use.span(int(starts[0]), int(stops[0])), use.samples[footprint - atoms.first_of_group[number]]
    what = "which lie between the output's lines" if space.is_output else "which is an input"
    return Finding(Fault.BOUNDS, Place.of(use.site, int(lane)), f"writes {span}, {what}", span)
