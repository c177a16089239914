"""Times a long kernel from its start, a stretch of its steady state, and its end."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import TypeVar

from ...dialects.machine import Memory
from ..launch import Launch
from ..trace.limits import MAX_INSTRUCTIONS
from ..trace.ordering import DeadlockError
from .profile import OpUse, PipeUse, Profile, TimedInstruction
from .stretches import sampled_mmad_cycles, stretches_of

EXTENSION_ERROR = 0.02
"""How far from the whole simulation's an extended time is held to lie."""

Timer = Callable[[Launch], Profile]
Key = TypeVar("Key", bound=Hashable)


def within_budget(launch: Launch, time: Timer) -> Profile:
    """The whole kernel's profile, unless it is long and two stretches can stand for it."""
    if not (stretches := stretches_of(launch)):
        return time(launch)
    try:
        short = _Totals.of(time(replace(stretches.short)))  # A launch keeps its trace, and this copy is dropped.
        extended = ExtendedProfile(short, time(stretches.long), stretches.factor, launch, time)
    except DeadlockError:  # Its flags count on every iteration.
        return time(launch)
    # The first tasks need not be typical: a ragged band of blocks, or the shallower slices of K, may come last.
    is_typical = math.isclose(extended.mmad_cycles, sampled_mmad_cycles(stretches.long), rel_tol=EXTENSION_ERROR)
    return extended if is_typical or not launch.runs_at_most(MAX_INSTRUCTIONS) else time(launch)


@dataclass(frozen=True)
class _Totals:
    """What is kept of the shorter run, so that its instructions take no memory during the longer one."""

    core_cycles: float
    memory_cycles: float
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
        return _Totals(*(getattr(profile, field.name) for field in fields(_Totals)))


class ExtendedProfile(Profile):
    """Each total is the longer run's, and `factor` times what that has over the shorter run's.

    Only a simulation of the whole kernel has each instruction's times, so `instructions` runs one.
    """

    is_extended = True

    def __init__(self, short: _Totals, long: Profile, factor: float, launch: Launch, time: Timer) -> None:
        self._short, self._long, self._factor, self._launch = short, long, factor, launch
        self._whole = cache(lambda: time(launch))
        self.trace, self.memory, self.chip = long.trace, long.memory, launch.chip
        # Each by itself: the shorter run can end while HBM still has a backlog from padding, and the longer one not.
        self.core_cycles = max(self._extend(short.core_cycles, long.core_cycles), self.bound_cycles)
        self.memory_cycles = self._extend(short.memory_cycles, long.memory_cycles)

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
        return {cause: part * self.core_cycles / sum(cycles.values()) for cause, part in cycles.items() if part}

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
