"""One core's script, worked out: where each op runs, and what the core knows of its own pipes there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from xdsl.ir import Operation

from ..trace import Core
from ..trace.lanes import Array
from .clocks import OwnClocks
from .crossings import Crossings
from .finding import Place
from .summary import Script


class Reading:
    """What follows from a script alone. It is far larger than the script, so only a few are held at a time."""

    def __init__(self, script: Script) -> None:
        self.script, self.wiring, variants = script, script.wiring(), script.variants
        self.clocks = OwnClocks(self.wiring)
        numbers = variants.site_numbers.take(script.rows)
        ends = np.bincount(numbers, minlength=len(variants.sites)).cumsum()
        by_site = np.split(np.argsort(numbers, kind="stable").astype(np.int32), ends)
        self.positions: dict[Operation, Array] = {
            x.op: y for x, y in zip(variants.sites, by_site, strict=False) if len(y)
        }
        """Of each op that the script runs."""


@dataclass(eq=False)
class Runner:
    """A core that runs a script, and hears from other cores."""

    core: Core
    reading: Reading
    crossings: Crossings

    @cached_property
    def _heard_of_itself(self) -> Array:
        return self.crossings.clock_heard(self.core, self.core)

    def known(self, positions: Array, entries: int | slice) -> Array:
        """As each of these instructions starts, how far those entries of the core's own clock have come."""
        known = self.reading.clocks.at_start(positions, entries)
        if self._heard_of_itself.max() < 0:
            return known
        spells = self.crossings.spell_at(self.core, positions) - self.crossings.spells(self.core)[0]
        return np.maximum(known, self._heard_of_itself[:, entries].take(spells, axis=0))

    def place(self, position: int) -> Place:
        return self.reading.script.place(self.core, position)
