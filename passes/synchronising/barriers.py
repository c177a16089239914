"""Barriers within a pipe, whose instructions start in order but may overlap."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint

from ...dialects import cube
from ...dialects.machine import FRACTAL_ROWS, Pipe
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp
from ..analysis.dependences import Sharing
from ..analysis.liveness import Agent
from ..support.builder import Index, after, if_
from ..support.walk import find, positions_in
from .flags import barrier, on


def insert_barriers(section: CoresOp, sharing: Sequence[Sharing]) -> None:
    positions = positions_in(section)
    in_order = {Pipe.M, Pipe.V} if target_of(section).arch.orders_vector_instructions else {Pipe.M}
    needed = [
        (cast(Operation, x.source), cast(Operation, x.target), x.consumer, x.carried_by is not None)
        for shared in sharing
        for x in shared.dependences
        if x.producer == x.consumer and x.consumer.pipe not in in_order and not x.joins_siblings
    ]
    # One barrier serves every buffer. Each goes as late as it can, where it is the likeliest to serve another.
    placed: dict[tuple[Agent, object], list[int]] = {}
    for source, target, agent, is_carried in sorted(needed, key=lambda x: (x[3], positions[x[1]])):
        start, stop, earlier = positions[source], positions[target], placed.setdefault((agent, target.parent), [])
        if is_carried:
            is_served = any(place <= stop or (start < place and source.parent is target.parent) for place in earlier)
        else:
            is_served = any(start < place <= stop for place in earlier)
        if not is_served:
            earlier.append(stop)
            with on(agent.kind, InsertPoint.before(target)):
                barrier(agent.pipe)
    for mmad in find(section, cube.MmadOp):
        _hold_small_mmad(mmad)


def _hold_small_mmad(mmad: cube.MmadOp) -> None:
    """The chip keeps the next Mmad behind this one only if this one is large."""
    with after(mmad):
        fractals = (Index.of(mmad.m) // FRACTAL_ROWS) * (Index.of(mmad.n) // FRACTAL_ROWS)
        with if_(fractals < cube.SMALL_MMAD_FRACTALS):
            barrier(Pipe.M)
