"""A kernel's IR as numbered lines, so that every view cites the same line for an op."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from io import StringIO

from xdsl.dialects import func
from xdsl.ir import Operation
from xdsl.printer import Printer

from ...dialects.support.instruction import Instruction
from ...dialects.support.location import line_of


@dataclass(frozen=True)
class Line:
    number: int | None
    """None for a line of the user's file that starts no op, such as a closing brace."""
    text: str
    op: Operation | None
    """The op that starts here."""
    owner: Operation
    """That op, or else the one whose brace this is."""

    @property
    def statement(self) -> str:
        """Without the indentation and the types."""
        return self.text.strip().split(" : ")[0]


class Listing:
    """A kernel that was given lowered keeps its file's numbers. Any other has those of its place in `program_text`."""

    def __init__(self, kernel: func.FuncOp, program_text: Callable[[], str]) -> None:
        text, starts, owners = _printed(kernel)
        is_from_source = all(line_of(op) for op in kernel.walk() if isinstance(op, Instruction))
        first = 1 if is_from_source else _first_line(text, program_text())
        self.lines: list[Line] = []
        for row, content in enumerate(text.split("\n")):
            op = starts.get(row)
            number = (op and line_of(op)) if is_from_source else first + row
            self.lines.append(Line(number, content, op, owners[row]))
        self._lines_by_op = {line.op: line for line in self.lines}

    def __getitem__(self, op: Operation) -> Line:
        return self._lines_by_op[op]


def _first_line(kernel: str, program: str) -> int:
    """The kernel's name and indentation differ there. A program with `?` shapes has no kernel yet, and that gives 1."""
    body, program = (re.sub(r"\n +", "\n", text) for text in (kernel[kernel.index("(") :], program))
    return program.count("\n", 0, max(program.find(body), 0)) + 1


def _printed(kernel: func.FuncOp) -> tuple[str, dict[int, Operation], dict[int, Operation]]:
    """The text, the op that starts on each row, and the innermost op that covers each."""
    starts: dict[int, Operation] = {}
    owners: dict[int, Operation] = {}

    class Recorder(Printer):
        def print_op(self, op: Operation) -> None:
            starts[first := self._current_line] = op
            super().print_op(op)
            for row in range(first, self._current_line + 1):
                owners.setdefault(row, op)

    stream = StringIO()
    Recorder(stream).print_op(kernel)
    return stream.getvalue(), starts, owners
