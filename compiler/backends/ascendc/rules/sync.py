"""Flags and barriers."""

from .....dialects import sync
from ..writer import Writer, rule

_MODES = {sync.Group.ALL: 0, sync.Group.SIBLINGS: 1, sync.Group.PARTNERS: 2}


@rule(sync.SetOp, sync.WaitOp)
def event(op: sync.EventOp, code: Writer) -> None:
    function = "SetFlag" if isinstance(op, sync.SetOp) else "WaitFlag"
    code.call(f"{function}<HardEvent::{op.source.data}_{op.target.data}>", code[op.event])


@rule(sync.BarrierOp)
def barrier(op: sync.BarrierOp, code: Writer) -> None:
    code.call(f"PipeBarrier<PIPE_{op.on.data if op.on else 'ALL'}>")


@rule(sync.CrossSetOp)
def cross_set(op: sync.CrossSetOp, code: Writer) -> None:
    code.call(f"CrossCoreSetFlag<{_MODES[op.group.data]}, PIPE_{op.pipe}>", code[op.flag])


@rule(sync.CrossWaitOp)
def cross_wait(op: sync.CrossWaitOp, code: Writer) -> None:
    """On the default pipe, the scalar one, which stops issue."""
    code.call(f"CrossCoreWaitFlag<{_MODES[op.group.data]}>", code[op.flag])
