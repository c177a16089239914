"""Hands out flag ids, and emits the two ends of a flag."""

from collections import Counter
from dataclasses import dataclass

from ...dialects import sync
from ...dialects.errors import ScheduleError
from ...dialects.machine import EVENT_IDS, Pipe
from ...dialects.support.instruction import CoresOp
from ..builder import Index, emit


@dataclass(frozen=True)
class Agent:
    """One pipe of the cores that run one section."""

    section: CoresOp
    pipe: Pipe


@dataclass(frozen=True)
class Events:
    """A flag from one pipe to another for each slot of a ring."""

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
class CrossCoreFlag:
    """A counter, so one serves all the slots of a ring."""

    group: sync.Group
    after: Pipe
    id: int

    def set(self, turn: Index | None = None) -> None:
        emit(sync.CrossSetOp, group=sync.GroupAttr(self.group), flag=self.id, after=sync.PipeAttr(self.after))

    def wait(self, turn: Index | None = None) -> None:
        emit(sync.CrossWaitOp, group=sync.GroupAttr(self.group), flag=self.id)


class Flags:
    def __init__(self) -> None:
        self._events = Counter[tuple[Agent, Agent]]()
        self._cross_core = 0

    def between(self, source: Agent, target: Agent, slots: int) -> Events | CrossCoreFlag:
        if source.section is not target.section:
            return self.cross_core(sync.Group.PARTNERS, source.pipe)
        first_id = self._events[source, target]
        self._events[source, target] += slots
        if first_id + slots > EVENT_IDS:
            raise ScheduleError(f"the buffers need more than {EVENT_IDS} flags from {source.pipe} to {target.pipe}")
        return Events(source.pipe, target.pipe, first_id, slots)

    def cross_core(self, group: sync.Group, after: Pipe) -> CrossCoreFlag:
        if self._cross_core == sync.CROSS_CORE_FLAGS:
            raise ScheduleError(f"the kernel needs more than {sync.CROSS_CORE_FLAGS} cross-core flags")
        self._cross_core += 1
        return CrossCoreFlag(group, after, self._cross_core - 1)
