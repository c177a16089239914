"""Where an op stands in the user's text, for messages."""

from xdsl.dialects.builtin import FileLineColLoc, UnregisteredOp
from xdsl.ir import Attribute, Operation


def place_of(location: Attribute) -> str:
    """`name:line:column`, or nothing if the location is of another kind."""
    if not isinstance(location, FileLineColLoc):
        return ""
    return f"{location.filename.data}:{location.line.data}:{location.column.data}"


def line_of(op: Operation) -> int | None:
    return op.location.line.data if isinstance(op.location, FileLineColLoc) else None


def located(op: Operation, message: str) -> str:
    """`message`, after the op's place if it has one."""
    return ": ".join(filter(None, (place_of(op.location), message)))


def name_of(op: Operation) -> str:
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


def describe(op: Operation) -> str:
    """`model.mlir:12:5: linalg.matmul`"""
    return located(op, name_of(op))
