"""`Effect`: what an instruction reads and writes, what it computes, and how long it takes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from ...dialects.machine import Chip, ceil_div
from ...dialects.support.instruction import Instruction, Move
from ...dialects.support.limits import Limit
from ..trace.lanes import Lanes, Scope
from .access import Access

Op = TypeVar("Op", bound=Instruction)
MoveOp = TypeVar("MoveOp", bound=Move)


@dataclass(frozen=True, eq=False)
class Expansion:
    """What Huawei's headers issue for the one call that an op stands for."""

    instructions: Lanes = 1
    register_writes: int = 0
    barriers: int = 0
    """On the op's own pipe. The first holds the op back until earlier work is done, and each other for one latency."""


class Effect(ABC, Generic[Op]):
    """One op's meaning, for all of its lanes."""

    def __init__(self, op: Op, scope: Scope, chip: Chip) -> None:
        self.op, self.scope, self.chip = op, scope, chip

    @cached_property
    def accesses(self) -> tuple[Access, ...]:
        """What it writes, and then all that it reads."""
        return self.describe()

    @property
    def written(self) -> int:
        """How many of `accesses` are writes."""
        return 1

    @abstractmethod
    def describe(self) -> tuple[Access, ...]: ...

    @property
    def scalars(self) -> tuple[Lanes, ...]:
        return ()

    def executor(self) -> Callable[..., None]:
        """Runs one lane, given a raw view for each of `accesses`, and then `scalars`. By default it copies."""
        return np.copyto

    @property
    @abstractmethod
    def cycles(self) -> Lanes:
        """How long it holds its pipe. The memory system decides this instead, if it touches GM."""

    @property
    @abstractmethod
    def latency(self) -> float:
        """Cycles from then until its result can be used, during which the pipe goes on."""

    @property
    def expansion(self) -> Expansion:
        return Expansion()

    @property
    def moved_bytes(self) -> Lanes:
        return 0

    def limits(self) -> Iterator[Limit]:
        return self.op.limits(self.scope.__getitem__)


class MoveEffect(Effect[MoveOp], ABC):
    """Runs at its route's rate."""

    @property
    def moved_bytes(self) -> Lanes:
        return self.accesses[0].nbytes

    @property
    def cycles(self) -> Lanes:
        return ceil_div(self.moved_bytes, self.op.route.bytes_per_cycle)

    @property
    def latency(self) -> float:
        return self.chip.timing.load_latency
