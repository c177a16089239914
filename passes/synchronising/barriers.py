"""Barriers within a pipe, whose instructions start in order but may overlap."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, Operation
from xdsl.rewriter import InsertPoint

from ...dialects import cube
from ...dialects.machine import FRACTAL_ROWS, Pipe
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import CoresOp
from ..analysis.dependences import Dependence, Sharing
from ..analysis.liveness import Agent, Positions
from ..support.builder import Index, after, if_
from ..support.walk import find, positions_in
from .flags import barrier, on


def insert_barriers(section: CoresOp, sharing: Sequence[Sharing]) -> None:
    positions = positions_in(section)
    in_order = {Pipe.M, Pipe.V} if target_of(section).arch.orders_vector_instructions else {Pipe.M}
    needed = [
        (x, shared)
        for shared in sharing
        for x in shared.dependences
        if x.producer == x.consumer and x.consumer.pipe not in in_order and not x.joins_siblings
    ]
    # One barrier serves every buffer. Each goes as late as it can, where it is the likeliest to serve another.
    needed.sort(key=lambda need: (need[0].carried_by is not None, positions[cast(Operation, need[0].target)]))
    placed: dict[tuple[Agent, Block | None], list[int]] = {}
    for x, shared in needed:
        target = cast(Operation, x.target)
        places = placed.setdefault((x.consumer, target.parent), [])
        if not any(_serves(place, x, shared, positions) for place in places):
            places.append(positions[target])
            with on(x.consumer.kind, InsertPoint.before(target)):
                barrier(x.consumer.pipe)
    mmads = find(section, cube.MmadOp)
    if not (len(mmads) == 1 and any(_is_reloaded_between_runs(mmads[0], shared) for shared in sharing)):
        for mmad in mmads:
            _hold_small_mmad(mmad)


def _serves(place: int, x: Dependence, shared: Sharing, positions: Positions) -> bool:
    """Whether a barrier there, in the target's block, comes between the two ends."""
    source, target = cast(Operation, x.source), cast(Operation, x.target)
    if place > positions[target]:  # It does if the target's next run is meant.
        is_next_run = x.carried_by is not None and len(shared.lifetimes) == 1
        return is_next_run and source.parent is target.parent and positions[source] < place
    return not any(place <= positions[access.op] < positions[target] for access in shared.accesses)


def _is_reloaded_between_runs(mmad: cube.MmadOp, shared: Sharing) -> bool:
    """If an operand's only slot is, the flags to its load and back keep the Mmads apart."""
    first, last = shared.accesses[0], shared.accesses[-1]
    is_load_and_use = first.writes and first.agent != last.agent and last.op is mmad
    return is_load_and_use and shared.slots == 1 and first.op.parent is mmad.parent


def _hold_small_mmad(mmad: cube.MmadOp) -> None:
    """The chip keeps the next Mmad behind this one only if this one is large."""
    with after(mmad):
        fractals = (Index.of(mmad.m) // FRACTAL_ROWS) * (Index.of(mmad.n) // FRACTAL_ROWS)
        with if_(fractals < cube.SMALL_MMAD_FRACTALS):
            barrier(Pipe.M)
