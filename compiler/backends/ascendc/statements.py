"""C++ statements, and how they are printed: unused values are dropped, and most of the rest go where they are used."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from .expressions import Binds, Expr
from .names import Names

_WIDTH = 120
_INDENT = "    "
_SHORTEST_PART = 28
"""Of a line that is broken."""
_LONGEST_INLINE = 72
"""Characters of a nameless value that is used once. A longer one gets a variable."""
_LONGEST_REPEATED = 22
"""Likewise, if it is used again and again."""


@dataclass
class Define:
    """Where a value would get its variable."""

    value: Expr
    type: str
    fallback: str = "t"
    """Its name, if it needs one and the IR gives none."""


@dataclass
class Nest:
    """`head { body } else { otherwise }`. With no head it is a plain block."""

    head: Expr | None
    body: list["Statement"] = field(default_factory=list["Statement"])
    otherwise: list["Statement"] = field(default_factory=list["Statement"])


Statement = Expr | Define | Nest


def printed(body: list[Statement], names: Names) -> str:
    printer = _Printer(names)
    return "\n".join(printer.lines(printer.live(body), _INDENT))


def text_of(value: Expr) -> str:
    """Of an expression that stands alone."""
    return _Printer(Names()).text(value)[0]


def wrapped(line: str, indent: str = "") -> str:
    """Breaks a long line where the fewest brackets are open, and after a comma if it can."""
    lines, depth, hanging = list[str](), 0, indent + _INDENT * 2
    while len(indent + line) > _WIDTH:
        breaks: list[tuple[int, bool, int]] = []
        for position, letter in enumerate(line[: _WIDTH - len(indent)]):
            if letter == " " and position > _SHORTEST_PART and line[position + 1] != "{":
                breaks.append((depth + _open_brackets(line[:position]), line[position - 1] not in ",;", -position))
        if not breaks:
            break
        depth, _, position = min(breaks)
        lines.append(indent + line[:-position])
        line, indent = line[1 - position :], hanging
    return "\n".join([*lines, indent + line])


def _open_brackets(text: str) -> int:
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")


class _Printer:
    def __init__(self, names: Names) -> None:
        self._names, self._uses = names, Counter[Expr]()
        self._texts: dict[Expr, tuple[str, Binds]] = {}

    def live(self, body: list[Statement]) -> list[Statement]:
        """Going backwards, a value's uses are all counted before its definition is reached."""
        kept: list[Statement] = []
        for statement in reversed(body):
            if isinstance(statement, Nest):
                statement.otherwise, statement.body = self.live(statement.otherwise), self.live(statement.body)
                if not (statement.body or statement.otherwise):
                    continue
                if statement.head:
                    self._use(statement.head)
            elif isinstance(statement, Expr):
                self._use(statement)
            elif not self._uses[statement.value]:
                continue
            kept.append(statement)
        return kept[::-1]

    def _use(self, value: Expr) -> None:
        pending = [value]
        while pending:  # Not recursion: a chain of arithmetic can be longer than Python's stack.
            value = pending.pop()
            self._uses[value] += 1
            if self._uses[value] == 1:
                pending += value.operands

    def lines(self, body: list[Statement], indent: str) -> Iterator[str]:
        for statement in body:
            if isinstance(statement, Define):
                if line := self._define(statement):
                    yield wrapped(line, indent)
            elif isinstance(statement, Expr):
                yield wrapped(f"{self.text(statement)[0]};", indent)
            else:
                yield wrapped(f"{self.text(statement.head)[0]} {{" if statement.head else "{", indent)
                yield from self.lines(statement.body, indent + _INDENT)
                if statement.otherwise:
                    yield f"{indent}}} else {{"
                    yield from self.lines(statement.otherwise, indent + _INDENT)
                yield f"{indent}}}"

    def _define(self, definition: Define) -> str | None:
        value = definition.value
        text, _ = self._texts[value] = self.text(value)
        longest = _LONGEST_INLINE if self._uses[value] == 1 else _LONGEST_REPEATED
        if value.name is None and len(text) <= longest:
            return None
        name = self._names.new(value.name or definition.fallback)
        self._texts[value] = name, Binds.ATOM
        return f"{definition.type} {name} = {text};"

    def text(self, value: Expr) -> tuple[str, Binds]:
        if value in self._texts:
            return self._texts[value]
        if value.form == "{}":
            return self.text(value.operands[0])
        texts = [self._operand(value, position) for position in range(len(value.operands))]
        return value.form.format(*texts), value.binds

    def _operand(self, value: Expr, position: int) -> str:
        text, binds = self.text(value.operands[position])
        if value.binds is Binds.ATOM:
            is_clear = True
        elif value.form == "{} ? {} : {}":
            is_clear = binds > Binds.LOOSE
        elif value.binds is Binds.LOOSE:
            is_clear = binds is Binds.ATOM or (value.form == "{} || {}" and binds is Binds.COMPARISON)
        else:
            chains_to_the_left = position == 0 and value.binds is not Binds.COMPARISON
            is_clear = binds > value.binds or (binds == value.binds and chains_to_the_left)
        return text if is_clear else f"({text})"
