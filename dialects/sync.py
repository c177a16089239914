"""Flags and barriers, within a core and between cores."""

from collections.abc import Iterator

from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Dialect, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition, operand_def, opt_prop_def, prop_def
from xdsl.utils.str_enum import StrEnum

from .machine import EVENT_IDS, CoreKind, Pipe
from .support.instruction import CORE_PIPES, Instruction, require
from .support.limits import Limit, Values
from .support.syntax import INDEX, operation

CROSS_CORE_FLAGS = 11
"""Cross-core flag ids that a kernel may use."""
CROSS_CORE_COUNTER_LIMIT = 15

_CUBE_EVENT_TARGETS = {
    Pipe.M: (Pipe.MTE1, Pipe.MTE2, Pipe.FIX),
    Pipe.MTE1: (Pipe.M, Pipe.MTE2, Pipe.MTE3, Pipe.FIX),
    Pipe.MTE2: (Pipe.M, Pipe.MTE1, Pipe.MTE3, Pipe.FIX),
    Pipe.MTE3: (Pipe.MTE1, Pipe.MTE2),
    Pipe.FIX: (Pipe.M, Pipe.MTE1, Pipe.MTE2, Pipe.MTE3),
}
_UNNAMED_EVENT = (Pipe.MTE3, Pipe.FIX)
"""Huawei's table of events has this one, and its `HardEvent` does not."""


def has_events(kind: CoreKind, source: Pipe, target: Pipe) -> bool:
    """Whether a core of this kind has flags from the one pipe to the other."""
    if kind is CoreKind.CUBE:
        return target in _CUBE_EVENT_TARGETS.get(source, ())
    return source != target and {source, target} <= set(CORE_PIPES[kind])


class Group(StrEnum):
    """The cores that a cross-core flag joins."""

    ALL = "all"
    """Mode 0: every core of the same kind."""
    SIBLINGS = "siblings"
    """Mode 1: the two vector cores of one cube core."""
    PARTNERS = "partners"
    """Mode 2: a cube core's set releases both its vector cores, and its wait needs a set from both."""


@irdl_attr_definition
class PipeAttr(EnumAttribute[Pipe], SpacedOpaqueSyntaxAttribute):
    """A pipe: `MTE2`."""

    name = "sync.pipe"


@irdl_attr_definition
class GroupAttr(EnumAttribute[Group], SpacedOpaqueSyntaxAttribute):
    """The cores that a cross-core flag joins: `all`, `siblings` or `partners`."""

    name = "sync.group"


class EventOp(Instruction):
    source = prop_def(PipeAttr)
    target = prop_def(PipeAttr)
    event = operand_def(INDEX)

    def verify_operands(self) -> None:
        source, target, kind = self.source.data, self.target.data, self.core_kind
        exists = has_events(kind, source, target) or (kind is CoreKind.CUBE and self.pipes == _UNNAMED_EVENT)
        require(exists, f"a {kind} core has no flags from {source} to {target}")

    @property
    def pipes(self) -> tuple[Pipe, ...]:
        return self.source.data, self.target.data

    def objections(self) -> Iterator[str]:
        yield from super().objections()
        if self.pipes == _UNNAMED_EVENT:
            yield "needs an event from MTE3 to FIX, which Ascend C has no name for"

    def limits(self, value: Values) -> Iterator[Limit]:
        yield Limit("event", value(self.event), EVENT_IDS - 1)


@operation("$source `to` $target")
class SetOp(EventOp):
    """Raises a flag once all earlier work on `source` is done. It does not hold `source` up.

    sync.set MTE2 to MTE1 event(%id)
    """

    name = "sync.set"

    @property
    def pipe(self) -> Pipe:
        return self.source.data


@operation("$source `to` $target")
class WaitOp(EventOp):
    """Holds `target` up until the flag is raised, and lowers it.

    sync.wait MTE2 to MTE1 event(%id)
    """

    name = "sync.wait"

    @property
    def pipe(self) -> Pipe:
        return self.target.data


@operation("")
class BarrierOp(Instruction):
    """Holds a pipe up until its earlier work is done. With no pipe, it stops issue until every pipe has drained.

    sync.barrier on(M)
    """

    name = "sync.barrier"
    on = opt_prop_def(PipeAttr)

    @property
    def pipe(self) -> Pipe:
        return self.on.data if self.on else Pipe.S

    def verify_operands(self) -> None:
        require(self.on is None or self.on.data is not Pipe.S, "a barrier on the scalar pipe is illegal")


class CrossCoreOp(Instruction):
    group = prop_def(GroupAttr)
    flag = operand_def(INDEX)

    def verify_operands(self) -> None:
        has_siblings = self.core_kind is CoreKind.VECTOR
        require(has_siblings or self.group.data is not Group.SIBLINGS, "only vector cores have siblings")

    def limits(self, value: Values) -> Iterator[Limit]:
        yield Limit("flag", value(self.flag), CROSS_CORE_FLAGS - 1)


@operation("$group")
class CrossSetOp(CrossCoreOp):
    """Counts towards a cross-core flag once all earlier work on the pipe `after` is done.

    sync.cross_set partners flag(%id) after(FIX)
    """

    name = "sync.cross_set"
    after = prop_def(PipeAttr)

    @property
    def pipe(self) -> Pipe:
        return self.after.data

    def verify_operands(self) -> None:
        super().verify_operands()
        require(self.pipe is not Pipe.S, "a cross-core flag cannot be set from the scalar pipe")


@operation("$group")
class CrossWaitOp(CrossCoreOp):
    """Stops issue until every core of the group has set the flag.

    sync.cross_wait partners flag(%id)
    """

    name = "sync.cross_wait"

    @property
    def pipe(self) -> Pipe:
        return Pipe.S


Sync = Dialect("sync", [SetOp, WaitOp, BarrierOp, CrossSetOp, CrossWaitOp], [PipeAttr, GroupAttr])
