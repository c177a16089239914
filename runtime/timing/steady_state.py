"""Times a long kernel from its start, a stretch of its steady state, and its end.

The kernel runs twice with the middle of its longest loop left out, once with more iterations kept than the other time.
The difference is what those iterations cost, and the rest are taken to cost the same.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import TypeVar

import numpy as np
from xdsl.dialects import scf
from xdsl.ir import Operation

from ...dialects import dma
from ...dialects.machine import CoreKind, Memory
from ...dialects.support.instruction import CoresOp, Instruction, memory_of, section_of
from ..launch import Launch
from ..trace.lanes import KEPT_AT_THE_END, Scope, Shortened
from ..trace.ordering import DeadlockError
from .profile import OpUse, PipeUse, Profile, TimedInstruction

EXTENSION_ERROR = 0.02
"""How far from the whole simulation's an extended time is held to lie."""
_FEWEST = 64
"""Iterations in the longer run, at least. Cores drift apart and together again over tens of them, and their rate of
L2 hits with them, so half as many can be 4% off."""
_BUDGET = 3_000_000
"""Instructions in those iterations, at least. Shallow tasks take more rounds to fill L2, and to drift."""
_SHORT_SHARE = 0.25
"""Of those iterations, in the shorter run."""
_WORTHWHILE = 1.5
"""A loop is shortened if it has this many times the iterations of the longer run."""

Timer = Callable[[Launch], Profile]
Key = TypeVar("Key", bound=Hashable)


def within_budget(launch: Launch, time: Timer, budget: int = _BUDGET) -> Profile:
    """The whole kernel's profile, unless it is long and has a loop over tasks that is worth shortening.

    The tasks must be alike, as those of a product are unless a table steers it.
    """
    if launch.tables or launch.runs_at_most(budget) or not (groups := _long_loops(launch)):
        return time(launch)
    loops = max(groups, key=lambda group: group.trips * group.instructions_per_iteration)
    kept = max(budget // loops.instructions_per_iteration, _FEWEST)
    if _WORTHWHILE * kept > loops.trips:
        return time(launch)
    fewer = round(kept * _SHORT_SHARE)
    try:
        short, long = _Totals.of(time(loops.keeping(fewer))), time(loops.keeping(kept))
    except DeadlockError:  # Its flags count on every iteration.
        return time(launch)
    return ExtendedProfile(short, long, (loops.trips - kept) / (kept - fewer), launch, time)


@dataclass
class _Loops:
    """Loops of one length, which are shortened alike: a cube core's, and the one that its vector cores follow it in."""

    launch: Launch
    trips: int
    loops: list[scf.ForOp]

    @cached_property
    def instructions_per_iteration(self) -> int:
        count = KEPT_AT_THE_END + 1
        inside = (site for site in self.keeping(count).trace.sites if any(x.is_ancestor(site.op) for x in self.loops))
        return max(sum(site.scope.size for site in inside) // count, 1)

    def keeping(self, count: int) -> Launch:
        return replace(self.launch, shortened=dict.fromkeys(self.loops, Shortened(self.trips, count)))


def _long_loops(launch: Launch) -> list[_Loops]:
    by_length: dict[int, list[scf.ForOp]] = {}
    for loop, trips in _outer_loops(launch.skeleton.scope):
        if trips >= _WORTHWHILE * _FEWEST and not loop.iter_args and not _feeds_cube_cores(loop):
            by_length.setdefault(trips, []).append(loop)
    return [_Loops(launch, trips, loops) for trips, loops in by_length.items()]


def _outer_loops(scope: Scope) -> Iterator[tuple[scf.ForOp, int]]:
    """Each with its most trips. An inner loop stays whole: what L2 holds when it starts again depends on all of it."""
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


@dataclass(frozen=True)
class _Totals:
    """What is kept of the shorter run, so that its instructions take no memory during the longer one."""

    cycles: float
    simulated_instructions: int
    mmad_cycles: float
    compulsory_bytes: int
    hbm_bytes: int
    read_and_fetched_bytes: tuple[float, float]
    cycles_by_cause: dict[str, float]
    pipes: list[PipeUse]
    ops: list[OpUse]
    paths: dict[tuple[Memory, Memory], int]

    @staticmethod
    def of(profile: Profile) -> "_Totals":
        totals = _Totals(*(getattr(profile, field.name) for field in fields(_Totals)))
        profile.trace.release()
        return totals


class ExtendedProfile(Profile):
    """Each total is the longer run's, and `factor` times what that has over the shorter run's.

    Only a simulation of the whole kernel has each instruction's times, so `instructions` runs one.
    """

    is_extended = True

    def __init__(self, short: _Totals, long: Profile, factor: float, launch: Launch, time: Timer) -> None:
        self._short, self._long, self._factor, self._launch = short, long, factor, launch
        self._whole = cache(lambda: time(launch))
        self.trace, self.memory, self.chip = long.trace, long.memory, launch.chip
        self.cycles = max(self._extend(short.cycles, long.cycles), self.bound_cycles)

    def _extend(self, short: float, long: float) -> float:
        return max(long + self._factor * (long - short), 0)

    def _extend_each(self, short: Mapping[Key, float], long: Mapping[Key, float]) -> dict[Key, float]:
        return {key: self._extend(short.get(key, 0), value) for key, value in long.items()}

    @property
    def simulated_instructions(self) -> int:
        return self._short.simulated_instructions + self._long.simulated_instructions

    @cached_property
    def mmad_cycles(self) -> float:
        return self._extend(self._short.mmad_cycles, self._long.mmad_cycles)

    @cached_property
    def compulsory_bytes(self) -> int:
        """An operand that is read again and again still looks new to both runs, so the arguments' sizes cap this."""
        launch, warm = self._launch, self.memory.cache.warm
        sizes = [0 if position in warm else buffer.nbytes for position, buffer in enumerate(launch.buffers)]
        inputs, outputs = sum(sizes[: -launch.outputs]), sum(sizes[-launch.outputs :])
        extended = self._extend(self._short.compulsory_bytes, self._long.compulsory_bytes)
        return int(min(extended, inputs + max(outputs - self.chip.l2_bytes, 0)))

    @property
    def hbm_bytes(self) -> int:
        return round(self._extend(self._short.hbm_bytes, self._long.hbm_bytes))

    @property
    def read_and_fetched_bytes(self) -> tuple[float, float]:
        read, fetched = map(self._extend, self._short.read_and_fetched_bytes, self._long.read_and_fetched_bytes)
        return read, min(fetched, read)

    @cached_property
    def cycles_by_cause(self) -> dict[str, float]:
        cycles = self._extend_each(self._short.cycles_by_cause, self._long.cycles_by_cause)
        return {cause: part * self.cycles / sum(cycles.values()) for cause, part in cycles.items() if part}

    @cached_property
    def pipes(self) -> list[PipeUse]:
        short = {(use.core, use.pipe): use for use in self._short.pipes}
        pairs = ((short.get((use.core, use.pipe), use), use) for use in self._long.pipes)
        return [
            replace(y, busy=min(self._extend(x.busy, y.busy), self.cycles), stalled=self._extend(x.stalled, y.stalled))
            for x, y in pairs
        ]

    @cached_property
    def ops(self) -> list[OpUse]:
        short = {use.op: use for use in self._short.ops}
        return [
            OpUse(
                long.op,
                round(self._extend(short.get(long.op, long).count, long.count)),
                self._extend(short.get(long.op, long).cycles, long.cycles),
                round(self._extend(short.get(long.op, long).bytes, long.bytes)),
            )
            for long in self._long.ops
        ]

    @cached_property
    def paths(self) -> dict[tuple[Memory, Memory], int]:
        return {path: round(size) for path, size in self._extend_each(self._short.paths, self._long.paths).items()}

    @property
    def whole(self) -> Profile:
        return self._whole()

    def instructions(self) -> Iterator[TimedInstruction]:
        return self.whole.instructions()
