"""Two instructions that touch the same bytes, one of them writing, with nothing to order them."""

import numpy as np
from xdsl.ir import Operation

from ...dialects import cube, sync
from ...dialects.machine import FRACTAL_ROWS, Memory, Pipe
from ..trace import Core, Site
from ..trace.lanes import Array, Lanes
from ..trace.wiring import PIPES
from .clocks import L0C_READS
from .crossings import Crossings
from .finding import Fault, Finding, Place
from .history import NOBODY, History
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
        self._clocks = touches.clock.T.ravel()  # Entry by entry, since a memory's touches ask for few of them.
        self._entry_start = self._entry * np.int64(len(touches.use))
        self._pipe = np.array([PIPES.index(use.site.pipe) for use in space.uses], np.int8).take(touches.use)
        self._holds_its_pipe = races.holds_its_pipe.take(touches.variant)
        self._has_many_cores = (touches.core != touches.core[0]).any()

    def note(self, history: History) -> None:
        """Order is transitive, so the touches of a version need only follow its write, and precede the next."""
        writer, next_writer, count, reader = history.writer, history.next_writer, history.read_count, history.reader
        unread = np.flatnonzero(count == 0)
        for first, second in (writer.repeat(count), reader), (writer.take(unread), next_writer.take(unread)):
            racing = self._racing(first, second)
            self._keep_earliest(first[racing], second[racing], np.zeros(len(racing), bool))
        racing = self._racing(reader, second := next_writer.repeat(count))
        # A read with nothing else to read is meant to come second.
        is_reversed = (writer[history.version_of_reads(racing)] == NOBODY) & (not self.space.is_input)
        self._keep_earliest(reader[racing], second[racing], is_reversed)

    def _racing(self, first: Array, second: Array) -> Array:
        """Of pairs of touches, those whose first may not be done when the second starts."""
        touches = self.touches
        is_open = self._clocks.take(self._entry_start.take(first) + second) < touches.position.take(first)
        if self._has_many_cores:
            is_open |= touches.core.take(first) != touches.core.take(second)
        pairs = np.flatnonzero(is_open & (first != NOBODY) & (second != NOBODY))
        first, second = first.take(pairs), second.take(pairs)
        core, position = touches.core.take(first), touches.position.take(first)
        is_held = self._holds_its_pipe.take(first) & (self._pipe.take(first) == self._pipe.take(second))
        is_ordered = is_held | (position == touches.position.take(second))
        if len(apart := np.flatnonzero(core != touches.core.take(second))):
            heard = self._crossings.heard(touches.spell[second[apart]], core[apart], self._entry[first[apart]])
            is_ordered[apart] = heard >= position[apart]
        return pairs[~is_ordered]

    def _keep_earliest(self, first: Array, second: Array, is_reversed: Array) -> None:
        if not len(first):
            return
        order, use = np.lexsort((is_reversed, first, second)), self.touches.use
        _, earliest = np.unique(use[first[order]] * len(self.space.uses) + use[second[order]], return_index=True)
        for pair in order[earliest].tolist():
            key = use.item(first[pair]), use.item(second[pair])
            found = second.item(pair), first.item(pair), is_reversed.item(pair)
            self.earliest[key] = min(found, self.earliest.get(key, found))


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
