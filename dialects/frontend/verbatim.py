"""Foreign attributes that are kept as text."""

from xdsl.ir import Attribute, Data
from xdsl.parser import AttrParser
from xdsl.printer import Printer


class VerbatimAttr(Data[str]):
    """Holds what stands between an attribute's angle brackets."""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        return parse_verbatim(parser)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


def verbatim(name: str) -> type[Attribute]:
    return type(name, (VerbatimAttr,), {"name": name})


def parse_verbatim(parser: AttrParser) -> str:
    """The text inside `<...>`, or up to the `>` of `#dialect<name ...>`."""
    is_bracketed = parser.parse_optional_punctuation("<")
    text = parse_until(parser, ">")
    if is_bracketed:
        parser.parse_punctuation(">")
    return text


def parse_until(parser: AttrParser, *ends: str) -> str:
    """The text before the first of `ends` that is outside brackets."""
    start, depth = parser.pos, 0
    while (token := parser._current_token.text) not in ends or depth:  # pyright: ignore[reportPrivateUsage]
        if not token or depth < 0:
            parser.raise_error(f"expected '{ends[0]}'")
        if token in ("<", "[", "{", "("):
            depth += 1
        elif token in (">", "]", "}", ")"):
            depth -= 1
        parser._consume_token()  # pyright: ignore[reportPrivateUsage]
    return parser.lexer.input.content[start : parser.pos].strip()
