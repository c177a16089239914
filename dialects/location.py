"""Where an op stands in the text that it was parsed from."""

from xdsl.dialects.builtin import FileLineColLoc
from xdsl.ir import Operation


def line_of(op: Operation) -> int | None:
    return op.location.line.data if isinstance(op.location, FileLineColLoc) else None


def located(op: Operation, message: str) -> str:
    """`message`, after the op's file, line and column if it has them."""
    place = op.location
    if not isinstance(place, FileLineColLoc):
        return message
    return f"{place.filename.data}:{place.line.data}:{place.column.data}: {message}"
