"""Two instructions that touch the same bytes, one of them writing, with nothing to order them."""

import numpy as np
from xdsl.ir import Operation

from ...dialects import cube, sync
from ...dialects.machine import FRACTAL_ROWS, Memory, Pipe
from ..trace import Core, Site
from ..trace.lanes import Array, Lanes
from ..trace.wiring import PIPES
from .clocks import ENTRIES, L0C_READS
from .crossings import Crossings
from .finding import Fault, Finding, Place
from .history import History
from .spaces import Space
from .touches import Touches
from .uses import Use


class Pairs:
    """The touches of one memory that race: the earliest pair for each two uses."""

    def __init__(self, space: Space, touches: Touches, races: "Races") -> None:
        self.space, self.touches, self._crossings = space, touches, races.crossings
        self.earliest: dict[tuple[int, int], tuple[int, int, bool]] = {}
        """The later touch, the earlier one, and whether they are meant to run the other way round."""
        self._entry = np.array([_clock_entry(use) for use in space.uses], np.int8).take(touches.use)
        self._pipe = np.array([PIPES.index(use.site.pipe) for use in space.uses], np.int8).take(touches.use)
        self._holds_its_pipe = races.holds_its_pipe.take(touches.variant)

    def note(self, history: History) -> None:
        """Order is transitive, so each touch need only follow the last write, and each read precede the next."""
        # A write after reads need only follow those reads, which themselves follow the write before them.
        is_shielded = history.writes & ~np.roll(history.writes, 1)
        follows = np.flatnonzero((history.last_write >= 0) & ~is_shielded)
        leads = np.flatnonzero((history.next_write >= 0) & ~history.writes)
        earlier, later = np.append(history.last_write[follows], leads), np.append(follows, history.next_write[leads])
        first, second = history.touch.take(earlier), history.touch.take(later)
        racing = np.flatnonzero(~self._precedes(first, second))
        racing = racing[np.lexsort((first[racing], second[racing]))]
        first, second, earlier, use = first[racing], second[racing], earlier[racing], self.touches.use
        # A read with nothing else to read is meant to come second.
        is_reversed = ~history.writes[earlier] & (history.last_write[earlier] < 0) & (not self.space.is_input)
        for pair in np.unique(use[first] * len(self.space.uses) + use[second], return_index=True)[1].tolist():
            key = use.item(first[pair]), use.item(second[pair])
            found = second.item(pair), first.item(pair), is_reversed.item(pair)
            self.earliest[key] = min(found, self.earliest.get(key, found))

    def _precedes(self, first: Array, second: Array) -> Array:
        """For pairs of touches, whether the first is done before the second starts."""
        touches = self.touches
        core, position, entry = (column.take(first) for column in (touches.core, touches.position, self._entry))
        is_held = self._holds_its_pipe.take(first) & (self._pipe.take(first) == self._pipe.take(second))
        is_known = touches.clock.take(second * ENTRIES + entry) >= position
        verdict = is_known | is_held | (position == touches.position.take(second))
        apart = np.flatnonzero(core != touches.core.take(second))
        verdict[apart] = (
            self._crossings.heard(touches.spell[second[apart]], core[apart], entry[apart]) >= position[apart]
        )
        return verdict


class Races:
    def __init__(self, crossings: Crossings) -> None:
        self.crossings = crossings
        self.holds_its_pipe = crossings.variants.column(self._holds, bool)
        """For each variant, whether the hardware keeps the pipe's next instruction behind it."""
        self._found: dict[frozenset[Operation], tuple[tuple[int, ...], Finding]] = {}
        """For each two ops, a finding, after a rank that does not depend on the order in which cores are added."""

    def _holds(self, site: Site) -> Lanes:
        if isinstance(op := site.op, cube.MmadOp):
            m, n = (site.scope[size] // FRACTAL_ROWS for size in (op.m, op.n))
            return m * n >= cube.SMALL_MMAD_FRACTALS
        return site.pipe is Pipe.V and self.crossings.variants.chip.arch.orders_vector_instructions

    def add(self, pairs: Pairs, owner: int) -> None:
        space = pairs.space
        for uses, (second, first, is_reversed) in pairs.earliest.items():
            ops, rank = frozenset(space.uses[use].site.op for use in uses), (space.number, owner, second, first)
            if ops not in self._found or rank < self._found[ops][0]:
                touches = (second, first) if is_reversed else (first, second)
                self._found[ops] = rank, self._finding(space, pairs.touches, *touches)

    def findings(self) -> list[Finding]:
        return [finding for _, finding in sorted(self._found.values(), key=lambda found: found[0])]

    def _finding(self, space: Space, touches: Touches, first: int, second: int) -> Finding:
        first_use, second_use = (space.uses[int(touches.use[touch])] for touch in (first, second))
        other, place = touches.place(first, self.crossings), touches.place(second, self.crossings)
        shared = space.atoms.within(touches.footprint[first]) & space.atoms.within(touches.footprint[second])
        span = second_use.span(*space.atoms.hull(shared))
        message = f"{second_use.verb} {span} while {other} may still {first_use.verb.removesuffix('s')} them"
        return Finding(Fault.RACE, place, message, span, other, _advice(other, place))


def _clock_entry(use: Use) -> int:
    drains = use.site.pipe is Pipe.FIX and use.access.memory is Memory.L0C
    return L0C_READS if drains else PIPES.index(use.site.pipe)


def _advice(first: Place, second: Place) -> str | None:
    if not (first.core and first.pipe and second.core and second.pipe):
        return None
    after, before = (f"line {x.line}" if x.line else f"the {x.op.name}" for x in (first, second))
    if first.core != second.core:
        group = _group(first.core, second.core)
        if group is None:
            return f"No flag joins these two cores: signal `partners` after({first.pipe}), and add a barrier of `all`."
        ends = f"cross_set {group} after({first.pipe})", f"cross_wait {group}"
    elif first.pipe is second.pipe:
        return f"Put `sync.barrier on({first.pipe})` between them."
    elif sync.has_events(first.core.kind, first.pipe, second.pipe):
        ends = f"set {first.pipe} to {second.pipe}", f"wait {first.pipe} to {second.pipe}"
    else:
        return f"No flag leads from {first.pipe} to {second.pipe}: put `sync.barrier` between them."
    return f"Put `sync.{ends[0]}` after {after}, and `sync.{ends[1]}` before {before}."


def _group(first: Core, second: Core) -> sync.Group | None:
    if first.kind is second.kind:
        return sync.Group.SIBLINGS if first.family == second.family else sync.Group.ALL
    return sync.Group.PARTNERS if first.family == second.family else None
