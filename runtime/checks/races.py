"""Two instructions that touch the same bytes, one of them writing, with nothing to order them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...dialects import cube, sync
from ...dialects.machine import FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, CoreKind, Memory, Pipe
from ..trace import Core, Site
from ..trace.lanes import Array, Lanes
from ..trace.wiring import PIPES
from .clocks import L0C_READS, Clocks
from .finding import Fault, Finding, Place
from .spaces import History, Space
from .uses import Use


class Races:
    def __init__(self, clocks: Clocks) -> None:
        self.clocks, self.trace = clocks, clocks.ordering.trace
        self._reported: set[tuple[Site, Site]] = set()

    @cached_property
    def _holds_its_pipe(self) -> Array:
        """For each row, whether the hardware keeps the pipe's next instruction behind it."""

        def holds(site: Site) -> Lanes:
            if isinstance(op := site.op, cube.MmadOp):
                m, n = (site.scope[size] // FRACTAL_ROWS for size in (op.m, op.n))
                return m * n >= cube.SMALL_MMAD_FRACTALS
            return site.pipe is Pipe.V and self.trace.chip.arch.orders_vector_instructions

        return self.trace.column(holds, bool)

    def within(self, space: Space, history: History) -> Iterator[Finding]:
        """Order is transitive, so each touch need only follow the last write, and each read precede the next."""
        touches, clocks = history.touches, self.clocks
        # A write after reads need only follow those reads, which themselves follow the write before them.
        is_shielded = history.writes & ~np.roll(history.writes, 1)
        follows = np.flatnonzero((history.last_write >= 0) & ~is_shielded)
        leads = np.flatnonzero((history.next_write >= 0) & ~history.writes)
        earlier, later = np.append(history.last_write[follows], leads), np.append(follows, history.next_write[leads])
        first_row, second_row = (touches.row[history.touch[entries]] for entries in (earlier, later))
        first_use, second_use = (touches.use[history.touch[entries]] for entries in (earlier, later))
        pipes = np.array([PIPES.index(use.site.pipe) for use in space.uses])
        entries = np.array([_clock_entry(use) for use in space.uses])
        shares_pipe = (pipes[first_use] == pipes[second_use]) & (clocks.core[first_row] == clocks.core[second_row])
        open_pairs = np.flatnonzero((first_row != second_row) & ~(shares_pipe & self._holds_its_pipe[first_row]))
        is_ordered = clocks.precedes(first_row[open_pairs], entries[first_use[open_pairs]], second_row[open_pairs])
        racing = open_pairs[~is_ordered]
        racing = racing[np.argsort(clocks.time[second_row[racing]], kind="stable")]
        _, firsts = np.unique(first_use[racing] * len(space.uses) + second_use[racing], return_index=True)
        for pair in racing[np.sort(firsts)].tolist():
            first, second = earlier[pair], later[pair]
            if not history.writes[first] and history.last_write[first] < 0 and not space.is_input:
                first, second = second, first  # The read has nothing else to read, so it is meant to come second.
            sites = space.uses[first_use[pair]].site, space.uses[second_use[pair]].site
            if sites not in self._reported:
                self._reported |= {sites, (sites[1], sites[0])}
                yield self._finding(space, history, *history.touch[[first, second]].tolist())

    def _finding(self, space: Space, history: History, first: int, second: int) -> Finding:
        touches, atoms = history.touches, space.atoms
        first_use, second_use = (space.uses[int(touches.use[touch])] for touch in (first, second))
        other, place = Place.at(self.trace, touches.row[first]), Place.at(self.trace, touches.row[second])
        shared = atoms.within(touches.footprint[first]) & atoms.within(touches.footprint[second])
        span = second_use.span(*atoms.hull(shared))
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
    families = {x.number // (1 if x.kind is CoreKind.CUBE else VECTOR_CORES_PER_CUBE) for x in (first, second)}
    if first.kind is second.kind:
        return sync.Group.SIBLINGS if len(families) == 1 else sync.Group.ALL
    return sync.Group.PARTNERS if len(families) == 1 else None
