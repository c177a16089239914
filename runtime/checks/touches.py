"""The accesses that cores make to one memory, each with what its core knows to be done when it starts."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...dialects.machine import Memory
from ..trace import Core
from ..trace.lanes import Array, in_lanes, spread
from ..trace.wiring import PIPES
from ..values import owner_of
from .crossings import Crossings, index_of
from .finding import Place
from .runner import Runner
from .spaces import Space


class Touches(NamedTuple):
    """Columns, in order of time. An instruction reads before it writes."""

    core: Array
    """Its `index_of`."""
    position: Array
    time: Array
    spell: Array
    clock: Array
    """The core's own, with a row for each touch."""
    variant: Array
    use: Array
    footprint: Array
    reads: Array

    @staticmethod
    def of(space: Space, runner: Runner, owner: Core | None) -> "Touches | None":
        """What one core does to `owner`'s memory, or to GM."""
        core, reading, crossings = runner.core, runner.reading, runner.crossings
        parts: list[tuple[Array, ...]] = []
        for number, use in enumerate(space.uses):
            if (positions := reading.positions.get(use.site.op)) is None:
                continue
            if use.access.memory is Memory.GM:
                lanes = use.lanes_of(core)
            elif owner_of(core, use.access) == owner:
                lanes = reading.script.rows.take(positions).astype(np.intp) - use.site.first
            else:
                continue
            footprints = use.footprint_numbers[lanes] + int(space.atoms.first_of_group[number])
            reads = spread(in_lanes(use.reads, lanes), len(positions))
            parts.append((positions, np.full(len(positions), number, np.int32), footprints, reads))
        if not parts:
            return None
        position, *columns = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(position, kind="stable")
        position = position.take(order)
        return Touches(
            np.full(len(order), index_of(core), np.int16),
            position,
            crossings.time(core, position),
            crossings.spell_at(core, position).astype(np.int32),
            runner.known(position, slice(None)),
            reading.script.rows.take(position),
            *(column.take(order) for column in columns),
        )

    @staticmethod
    def merged(parts: Sequence["Touches"]) -> "Touches":
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate([part.time for part in parts]), kind="stable")
        return Touches(*(np.concatenate(columns).take(order, axis=0) for columns in zip(*parts, strict=True)))

    def place(self, touch: int, crossings: Crossings) -> Place:
        core = crossings.cores[int(self.core[touch])]
        return crossings.scripts[core].place(core, int(self.position[touch]))


class GlobalTouches:
    """Gathers the touches of a space in GM, core by core.

    A read that is known to follow every write has no race, and finds what any other such read of its bytes does. Only
    the earliest of them is kept, so a padded operand costs little however often it is read.
    """

    def __init__(self, space: Space, crossings: Crossings) -> None:
        self.space, self._crossings = space, crossings
        self.parts: list[Touches] = []
        self._earliest = np.full(space.atoms.first_of_group[-1], np.iinfo(np.int32).max, np.int32)
        """For each footprint, the time of such a read."""
        last_writes = [
            (index_of(core), PIPES.index(use.site.pipe), script.last_positions[use.site.op])
            for use in space.uses
            if use.writes
            for core, script in crossings.scripts.items()
            if use.site.op in script.last_positions
        ]
        self._last_writes = np.array(last_writes, np.int64).reshape(-1, 3).T

    def add(self, runner: Runner) -> None:
        if (touches := Touches.of(self.space, runner, None)) is None:
            return
        spells = self._crossings.spells(runner.core)
        is_settled = touches.spell >= spells[0] + bisect_left(spells, True, key=self._follows_every_write)
        np.minimum.at(self._earliest, touches.footprint[is_settled], touches.time[is_settled])
        kept = np.flatnonzero(~is_settled | (touches.time == self._earliest[touches.footprint]))
        self.parts.append(Touches(*(column.take(kept, axis=0) for column in touches)))

    def _follows_every_write(self, spell: int) -> bool:
        cores, pipes, positions = self._last_writes
        return bool((self._crossings.heard(spell, cores, pipes) >= positions).all())
