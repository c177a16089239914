"""Tells a kernel that is still to get its flags from one whose author has left some out."""

from collections.abc import Sequence

from xdsl.dialects import func
from xdsl.ir import Operation

from ...dialects.errors import InputError
from ...dialects.support.instruction import Accessor, Instruction
from ...dialects.support.location import located
from ..support.walk import find, ops_in

UNSYNCHRONISED = "sync.derive"
"""A kernel's attribute. Any command finishes a kernel that has it, and takes one without it as it stands."""


def first_flag_in(kernel: func.FuncOp) -> Operation | None:
    return next((op for op in ops_in(kernel) if op.name.startswith("sync.")), None)


def require_synchronised(stages: Sequence[Operation], kernel: func.FuncOp, running: str) -> None:
    """A stage can move only once its flags are in it."""
    has_tile_ops = stages and any(not isinstance(op, Instruction) for op in find(kernel, Accessor))
    if has_tile_ops or (stages and UNSYNCHRONISED in kernel.attributes):
        raise InputError(located(stages[0], f"cubeline-sync must come before {running}"))
