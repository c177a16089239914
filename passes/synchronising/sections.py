"""Orders the sections of a kernel that depend on each other."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects import sync, tile
from ...dialects.errors import InputError
from ...dialects.machine import VECTOR_CORES_PER_CUBE, CoreKind, Memory, Pipe, ceil_div
from ...dialects.support.instruction import CoresOp, memory_of
from ...dialects.support.location import located
from ..analysis.liveness import Access, Agent, accesses_in
from ..support.buffers import cores
from ..support.builder import Index, before, maximum
from ..support.replay import available_at
from ..support.walk import find
from .flags import CrossCoreFlag, CrossCoreFlags, barrier, on

_STORE_PIPE = {CoreKind.CUBE: Pipe.FIX, CoreKind.VECTOR: Pipe.MTE3}
_Accesses = dict[SSAValue, list[Access]]


def synchronise_sections(sections: Sequence[CoresOp], flags: CrossCoreFlags) -> None:
    accesses = {section: accesses_in(section) for section in sections}
    publishers = {section for section in sections if find(section, tile.PublishOp)}
    barriers, busy = _Barriers(sections, flags), set[CoreKind]()
    waited: dict[tuple[Agent, CoreKind], int] = {}
    """How many sections each kind of core has waited for each agent to finish."""
    for position, later in enumerate(sections):
        pipes: dict[tuple[CoreKind, CoreKind], set[Pipe]] = {}
        for number, earlier in enumerate(sections[:position]):
            pending = [x for x in _conflicts(accesses[earlier], accesses[later]) if waited.get(x, 0) <= number]
            if pending and earlier in publishers:
                publishers.remove(earlier)
                barriers.at_publish(earlier, later)
                continue
            for producer, consumer in pending:
                pipes.setdefault((producer.kind, consumer), set()).add(producer.pipe)
        for (producer, consumer), used in sorted(pipes.items()):
            barriers.between(producer, used, consumer, later)
            waited |= {(Agent(producer, pipe), consumer): position for pipe in used}
        kinds = {access.agent.kind for found in accesses[later].values() for access in found}
        for kind in sorted(kinds & busy):
            with on(kind, InsertPoint.at_start(later.block)):
                barrier()  # This section reuses the buffers and event ids of the last.
        busy |= kinds
    for section in sections:
        for marker in (*find(section, tile.PublishOp), *find(section, tile.AcquireOp)):
            Rewriter.erase_op(marker)


def _conflicts(earlier: _Accesses, later: _Accesses) -> set[tuple[Agent, CoreKind]]:
    """Each agent of one section that a kind of core in the other must wait for. A core's own memories need no flag."""
    return {
        (first.agent, second.agent.kind)
        for buffer in earlier.keys() & later.keys()
        for first, second in product(earlier[buffer], later[buffer])
        if (first.writes or second.writes)
        and (memory_of(buffer) is Memory.GM or first.agent.kind is not second.agent.kind)
    }


class _Barriers:
    """Each makes all cores of one kind wait for all cores of one kind, in a section that every launched core runs."""

    def __init__(self, sections: Sequence[CoresOp], flags: CrossCoreFlags) -> None:
        self.sections, self.flags = sections, flags
        self._taken: dict[tuple[sync.Group, CoreKind], CrossCoreFlag] = {}

    def between(self, producer: CoreKind, pipes: set[Pipe], consumer: CoreKind, later: CoresOp) -> None:
        """A barrier joins only cores of one kind, so the vector cores hold it and relay it to or from the cubes."""
        signal = self._flag(sync.Group.PARTNERS, producer, later) if producer is not consumer else None
        with before(later):
            with cores(producer, self._launched(producer, later)):
                if pipes != {_STORE_PIPE[producer]}:
                    barrier()
                if not (signal and producer is CoreKind.CUBE):
                    self._barrier_of_all(producer, later)
                if signal:
                    signal.set()
            if signal:
                with cores(consumer, self._launched(consumer, later)):
                    signal.wait()
                    if consumer is CoreKind.VECTOR:
                        self._barrier_of_all(consumer, later)

    def at_publish(self, earlier: CoresOp, later: CoresOp) -> None:
        """The writers signal and go on. The readers hold the barrier, on a pipe that is idle until they have read."""
        if earlier.kind is later.kind:
            raise InputError(located(later, "tile.publish signals only between cube and vector cores"))
        signal = self.flags.take(sync.Group.PARTNERS, _STORE_PIPE[earlier.kind], earlier)
        for publish in find(earlier, tile.PublishOp):
            with before(publish):
                signal.set()
        for point in [*map(InsertPoint.before, find(later, tile.AcquireOp))] or [InsertPoint.at_start(later.block)]:
            with on(later.kind, point):
                signal.wait()
                self._barrier_of_all(later.kind, later)

    def _barrier_of_all(self, kind: CoreKind, user: Operation) -> None:
        flag = self._flag(sync.Group.ALL, kind, user)
        flag.set()
        flag.wait()

    def _flag(self, group: sync.Group, setter: CoreKind, user: Operation) -> CrossCoreFlag:
        """Barriers follow each other, so they can count on one flag."""
        if (group, setter) not in self._taken:
            self._taken[group, setter] = self.flags.take(group, _STORE_PIPE[setter], user)
        return self._taken[group, setter]

    def _launched(self, kind: CoreKind, place: Operation) -> Index:
        """A cube core's flags count on both of its vector cores."""

        def counts(each: CoreKind) -> list[Index]:
            sections = {section.count: section for section in self.sections if section.kind is each}
            return [Index.of(available_at(place, count, section)) for count, section in sections.items()]

        cubes, vectors = counts(CoreKind.CUBE), counts(CoreKind.VECTOR)
        if not cubes:
            return reduce(maximum, vectors)
        most = reduce(maximum, [*cubes, *(ceil_div(count, VECTOR_CORES_PER_CUBE) for count in vectors)])
        return most if kind is CoreKind.CUBE else most * VECTOR_CORES_PER_CUBE
