"""Chooses two shorter launches that stand for a long one.

Each leaves out the middle of the loop over tasks, and one keeps more iterations than the other. The difference is what
those iterations cost, and the rest are taken to cost the same.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from xdsl.dialects import scf
from xdsl.ir import Operation

from ...dialects import cube, dma
from ...dialects.machine import CoreKind, Memory
from ...dialects.support.instruction import CoresOp, Instruction, memory_of, section_of
from ..launch import Launch
from ..trace.lanes import KEPT_AT_THE_END, Scattered, Scope, Shortened, total

_FEWEST = 64
"""Iterations in the longer stretch, at least. Cores drift apart and together again over tens of them, and their rate
of L2 hits with them, so half as many can be 4% off."""
_BUDGET = 3_000_000
"""Instructions in those iterations, at least. Shallow tasks take more rounds to fill L2, and to drift."""
_SHORT_SHARE = 0.25
"""Of those iterations, in the shorter stretch."""
_WORTHWHILE = 1.5
"""A loop is shortened if it has this many times the iterations of the longer stretch."""


class Stretches(NamedTuple):
    short: Launch
    long: Launch
    factor: float
    """The iterations that the longer one leaves out, as a multiple of those that it has over the shorter."""


def stretches_of(launch: Launch) -> Stretches | None:
    """None if the launch is better simulated whole. Its tasks must be alike, so no table may steer it."""
    if launch.tables or launch.runs_at_most(_BUDGET):
        return None
    trips, loops = _task_loops(launch)
    if not loops or trips < _WORTHWHILE * _FEWEST:
        return None

    def keeping(count: int) -> Launch:
        return replace(launch, shortened=dict.fromkeys(loops, Shortened(trips, count)))

    probed = KEPT_AT_THE_END + 1
    inside = (site for site in keeping(probed).trace.sites if site.scope.shortened_body)
    per_iteration = max(sum(site.scope.size for site in inside) // probed, 1)
    kept = max(_BUDGET // per_iteration, _FEWEST)
    if _WORTHWHILE * kept > trips:
        return None
    fewer = round(kept * _SHORT_SHARE)
    return Stretches(keeping(fewer), keeping(kept), (trips - kept) / (kept - fewer))


def sampled_mmad_cycles(shortened: Launch) -> float:
    """The whole launch's, from as many iterations as this one keeps, but taken from all over each loop."""
    loops = {loop: Scattered(each.trips, each.kept) for loop, each in shortened.shortened.items()}
    trace, cycles = replace(shortened, shortened=loops).traced(only=cube.MmadOp), 0.0
    for site in trace.sites:
        assert site.effect is not None
        cycles += total(site.effect.cycles, site.scope.size) / _share_kept(site.scope)
    return cycles


def _share_kept(scope: Scope) -> float:
    """Of the iterations of the shortened loop around it, if there is one."""
    if not (body := scope.shortened_body):
        return 1.0
    loop, outside = cast(scf.ForOp, body.block.parent_op()), cast(Scope, body.parent)
    return body.size / total(outside.trips_of(loop), outside.size)


def _task_loops(launch: Launch) -> tuple[int, list[scf.ForOp]]:
    """The trips of the longest loop that multiplies, and all loops of that length, as vector cores follow it in one."""
    trips = dict(_outer_loops(launch.skeleton.scope))
    multiplying = [loop for loop in trips if any(isinstance(op, cube.MmadOp) for op in loop.walk())]
    most = max((trips[loop] for loop in multiplying or trips), default=0)
    return most, [loop for loop in trips if trips[loop] == most and not (loop.iter_args or _feeds_cube_cores(loop))]


def _outer_loops(scope: Scope) -> Iterator[tuple[scf.ForOp, int]]:
    """Each with its most trips. Inner loops stay whole: L2's hits depend on all of K, and a part can be 30% off."""
    for op in scope.block.ops if scope.size else ():
        if isinstance(op, scf.ForOp):
            yield op, int(np.max(scope.trips_of(op)))
        elif isinstance(op, CoresOp | scf.IfOp):
            for block in (block for region in op.regions for block in region.blocks):
                yield from _outer_loops(scope.enter(block))


def _feeds_cube_cores(loop: scf.ForOp) -> bool:
    """Whether it fills a workspace for a later section. How much of that stays in L2 depends on all of it."""
    section = section_of(loop)
    written = {dma.buffer_of(x) for op in _instructions(loop) for x in op.writes if memory_of(x) is Memory.GM}
    later = section and section.next_op
    while later is not None:
        is_cube = isinstance(later, CoresOp) and later.kind is CoreKind.CUBE
        if is_cube and any(dma.buffer_of(x) in written for op in _instructions(later) for x in op.reads):
            return True
        later = later.next_op
    return False


def _instructions(root: Operation) -> Iterator[Instruction]:
    return (op for op in root.walk() if isinstance(op, Instruction))
