"""The two ends of a flag, and the ids that tell flags apart."""

from collections import Counter, defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint

from ...dialects import sync, tile
from ...dialects.errors import ScheduleError
from ...dialects.machine import EVENT_IDS, CoreKind, Pipe
from ...dialects.support.instruction import core_kind_in
from ...dialects.support.location import located
from ..analysis.liveness import Agent
from ..support.builder import Index, at, at_end, emit


@contextmanager
def on(kind: CoreKind, point: InsertPoint) -> Generator[None]:
    """Inserts for one kind of core. Among a cube core's ops, those for its vector cores need a stage."""
    with at(point):
        if core_kind_in(point.block) is kind:
            yield
        else:
            with at_end(emit(tile.VectorStageOp).body.block):
                yield


def barrier(pipe: Pipe | None = None) -> None:
    emit(sync.BarrierOp, on=pipe and sync.PipeAttr(pipe))


@dataclass(frozen=True)
class Events:
    """A flag from one pipe to another for each slot of a buffer."""

    source: Pipe
    target: Pipe
    first_id: int
    slots: int

    def set(self, turn: Index) -> None:
        self._emit(sync.SetOp, turn)

    def wait(self, turn: Index) -> None:
        self._emit(sync.WaitOp, turn)

    def _emit(self, kind: type[sync.EventOp], turn: Index) -> None:
        event = turn % self.slots + self.first_id
        emit(kind, source=sync.PipeAttr(self.source), target=sync.PipeAttr(self.target), event=event)


@dataclass(frozen=True)
class Drain:
    """Stands in for events that a core lacks: the waiting side lets all of its pipes finish."""

    def set(self, turn: Index) -> None:
        pass

    def wait(self, turn: Index) -> None:
        barrier()


@dataclass(frozen=True)
class CrossCoreFlag:
    """A counter, so one serves all the slots of a buffer."""

    group: sync.Group
    after: Pipe
    id: int
    slots: int = 1
    is_first_use: bool = True
    """Whether no earlier section counts on it."""

    def set(self, turn: Index | None = None) -> None:
        emit(sync.CrossSetOp, group=sync.GroupAttr(self.group), flag=self.id, after=sync.PipeAttr(self.after))

    def wait(self, turn: Index | None = None) -> None:
        emit(sync.CrossWaitOp, group=sync.GroupAttr(self.group), flag=self.id)


class EventIds:
    """Those of one section. The next starts with all pipes drained, and takes the same again."""

    def __init__(self) -> None:
        self._taken = Counter[tuple[Agent, Agent]]()

    def take(self, source: Agent, target: Agent, slots: int) -> Events | Drain:
        first_id = self._taken[source, target]
        if first_id + slots > EVENT_IDS or not sync.has_events(source.kind, source.pipe, target.pipe):
            return Drain()
        self._taken[source, target] += slots
        return Events(source.pipe, target.pipe, first_id, slots)


class CrossCoreFlags:
    """Those of one kernel."""

    def __init__(self) -> None:
        self._taken = 0
        self._reusable = defaultdict[tuple[sync.Group, CoreKind], list[int]](list)
        self._in_section = Counter[tuple[sync.Group, CoreKind]]()

    def start_section(self) -> None:
        self._in_section.clear()

    def take_for_section(self, group: sync.Group, setter: Agent, user: Operation, slots: int) -> CrossCoreFlag:
        """A section leaves its counters at zero, so a later one can count on the same ones, in the same direction."""
        key = group, setter.kind
        ids, number = self._reusable[key], self._in_section[key]
        if is_first_use := number == len(ids):
            ids.append(self.take(group, setter.pipe, user).id)
        self._in_section[key] += 1
        return CrossCoreFlag(group, setter.pipe, ids[number], min(slots, sync.CROSS_CORE_COUNTER_LIMIT), is_first_use)

    def take(self, group: sync.Group, after: Pipe, user: Operation) -> CrossCoreFlag:
        if self._taken == sync.CROSS_CORE_FLAGS:
            message = f"with this, the kernel needs more than the chip's {sync.CROSS_CORE_FLAGS} cross-core flags"
            raise ScheduleError(located(user, message))
        self._taken += 1
        return CrossCoreFlag(group, after, self._taken - 1)
