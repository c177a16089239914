"""A kernel's IR as numbered lines, so that every view cites the same line for an op."""

from dataclasses import dataclass
from io import StringIO

from xdsl.dialects import func
from xdsl.ir import Operation
from xdsl.printer import Printer

from ...dialects.instruction import Instruction
from ...dialects.location import line_of


@dataclass(frozen=True)
class Line:
    number: int | None
    """None for a line of the user's file that starts no op, such as a closing brace."""
    text: str
    op: Operation | None


class Listing:
    """A kernel that was given lowered keeps its file's numbers. Any other counts from its `func.func`."""

    def __init__(self, kernel: func.FuncOp) -> None:
        text, starts = _printed(kernel)
        self.is_from_source = all(line_of(op) for op in kernel.walk() if isinstance(op, Instruction))
        self.lines: list[Line] = []
        for row, content in enumerate(text.split("\n")):
            op = starts.get(row)
            self.lines.append(Line((op and line_of(op)) if self.is_from_source else row + 1, content, op))
        self._lines_by_op = {line.op: line for line in self.lines}

    def __getitem__(self, op: Operation) -> Line:
        return self._lines_by_op[op]


def _printed(kernel: func.FuncOp) -> tuple[str, dict[int, Operation]]:
    """The text, and the op that starts on each row."""
    starts: dict[int, Operation] = {}

    class Recorder(Printer):
        def print_op(self, op: Operation) -> None:
            starts[self._current_line] = op
            super().print_op(op)

    stream = StringIO()
    Recorder(stream).print_op(kernel)
    return stream.getvalue(), starts
