"""Reads MLIR text into a verified module whose ops know their lines.

xDSL's parser does the work. Each override says why it is there: xDSL 0.75 is wrong at that point, or too slow to read a
model in a few seconds. The times are CPU seconds for a file with 32 MiB of weights, an eighth of our limit.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Generator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import (
    AnyFloat,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FileLineColLoc,
    IntAttr,
    LocationAttr,
    ModuleOp,
    StringAttr,
    TensorType,
    UnknownLoc,
    i1,
)
from xdsl.ir import AttributeInvT, Dialect, Operation, SSAValue
from xdsl.parser import AttrParser, Parser, ParserState, UnresolvedOperand
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRTokenKind

from ...dialects.errors import CubelineError, InputError, LimitError, UnsupportedError
from ...dialects.frontend.verbatim import parse_until
from ...dialects.machine import Chip
from ...dialects.registry import register
from ...dialects.support.attributes import TargetAttr
from ...dialects.support.location import describe, place_of
from ..reports.files import STDIN

MAX_SOURCE_BYTES = 512 * 2**20
MAX_CODE_BYTES = 8 * 2**20
"""Of the text outside hexadecimal constants, which takes a thousand times longer to parse than they do."""
MAX_CONSTANT_BYTES = 2**30
MAX_NESTING = 64

_FRONTEND = {
    "arith": ("arith", "Arith"),
    "memref": ("memref", "MemRef"),
    "linalg": ("linalg", "Linalg"),
    "tensor": ("tensor", "Tensor"),
    "stablehlo": ("stablehlo", "StableHLO"),
    "tm_tensor": ("tm_tensor", "TmTensor"),
    "chlo": ("stablehlo", "CHLO"),
}
_HEX = re.compile(r'"0x([0-9A-Fa-f]*+)"')
_RESOURCE = re.compile(r'(?<![\w.$"])("[^"\n]*+"|[\w.$]++)\s*+:\s*+"0x([0-9A-Fa-f]*+)"')
_ONE_LITERAL = re.compile(r'<\s*(?:"0x(?P<hex>[0-9A-Fa-f]*+)"|[-+.\w]+)\s*>\s*:')
_REPEATED = re.compile(r"dense<[-+.\w]+>\s*:\s*tensor<(?P<shape>\d{1,18}(?:x\d{1,18})*)x")
_LARGE_CONSTANT = 2**20
"""In elements."""
_ALIGNMENT_DIGITS = 8
"""A resource starts with its alignment, in four bytes."""


def new_context() -> Context:
    """A Context with our dialects, and with xDSL's and the frontends' ready to load on first use."""

    def frontend(module: str, name: str) -> Dialect:
        return getattr(import_module(f"...dialects.frontend.{module}", __package__), name)

    context = Context()
    overrides = {name: partial(frontend, *place) for name, place in _FRONTEND.items()}
    for name, factory in (get_all_dialects() | overrides).items():
        context.register_dialect(name, factory)
    register(context)
    return context


def read_source(path: str | Path) -> str:
    """The text of a file, or of standard input for `-`."""
    try:
        with open(STDIN if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    _check_size(str(path), "the text", len(data), MAX_SOURCE_BYTES)
    if data.startswith(b"ML\xefR"):
        raise InputError(f"{path} is MLIR bytecode; print the module as text")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: see byte {error.start}") from None


def parse(text: str, name: str = "<input>", chip: Chip | None = None) -> ModuleOp:
    """The verified module. Any fault is one of our errors, and starts with `name:line:column`.

    What is legal depends on the chip, so text that names none is verified for `chip`.
    """
    module = LocatingParser(new_context(), text, name).parse_module()
    if chip is not None:
        module.attributes.setdefault(TargetAttr.name, TargetAttr(chip))
    verify(module)
    return module


def verify(module: ModuleOp) -> None:
    """Reports the first op that does not verify, by its location. xDSL's `module.verify()` gives no location."""
    for op in module.walk(region_first=True):
        try:
            op.verify(verify_nested_ops=False)
            for block in (block for region in op.regions for block in region.blocks if block.is_empty):
                block.verify()  # A block with ops has its terminator checked through them.
        except CubelineError as error:
            raise type(error)(f"{describe(op)}: {error}") from None
        except (DiagnosticException, AssertionError, LookupError, ValueError) as error:
            raise InputError(f"{describe(op)}: {_first_line(error)}") from None


def _first_line(error: Exception) -> str:
    return " ".join(str(error).split())[:400] or "it is malformed"


def _check_size(place: str, what: str, size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(f"{place}: {what} is larger than the limit of {limit // 2**20} MiB")


def check_code_size(name: str, text: str) -> None:
    code = len(text) - sum(match.end() - match.start() for match in _HEX.finditer(text))
    _check_size(name, "the text outside hexadecimal constants", code, MAX_CODE_BYTES)


def _unpacked(tensor: Any, data: bytes) -> bytes:
    """Older MLIR writes a hexadecimal constant of i1 with eight elements to a byte. A single byte is repeated."""
    count = math.prod(tensor.get_shape())
    if tensor.element_type != i1 or len(data) == 1 or len(data) != math.ceil(count / 8):
        return data
    return np.unpackbits(np.frombuffer(data, np.uint8), count=count, bitorder="little").tobytes()


class _Lexer(MLIRLexer):
    # xDSL's pattern takes exponential time on a string that is cut off.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


class _Bits(Parser._TensorLiteralElement):  # pyright: ignore[reportPrivateUsage]
    """A hexadecimal element. For a float it is the bit pattern, which xDSL would take as a whole number."""

    def to_type(self, parser: AttrParser, type: Any) -> Any:
        if isinstance(type, AnyFloat) and isinstance(self.value, int):
            return next(type.iter_unpack(self.value.to_bytes(type.compile_time_size, "little")))
        return super().to_type(parser, type)


class LocatingParser(Parser):
    """Locates each op in the text being read, reads weights quickly, and raises only our errors."""

    def __init__(self, ctx: Context, input: str, name: str = "<input>") -> None:
        _check_size(name, "the text", len(input), MAX_SOURCE_BYTES)
        self._text = text = input.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if "\0" in text:
            raise InputError(f"{name} is not UTF-8 text: it holds a zero byte")
        check_code_size(name, text)
        self._name = StringAttr(name)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._depth = self._constant_bytes = 0
        super().__init__(ctx, "", name)  # It takes no lexer, and would read the first token with its own.
        with self._reporting():
            self._parser_state = ParserState(_Lexer(Input(text, name)))

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        if self._current_token.kind is MLIRTokenKind.EOF:
            raise InputError(f"{self._name.data} is empty: it holds no MLIR")
        with self._reporting():
            return super().parse_module(allow_implicit_module)

    def parse_operation(self) -> Operation:
        start = self.pos
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise RecursionError
        op = super().parse_operation()
        self._depth -= 1
        op.location = self._location(start)
        return op

    def resolve_operand(self, operand: UnresolvedOperand, type: AttributeInvT) -> SSAValue[AttributeInvT]:
        # Only a branch can make a later definition come first, and xDSL never checks.
        if operand.operand_name not in self.ssa_values and len(self.blocks) < 2:
            self.raise_error(f"%{operand.operand_name} is used before it is defined", operand.span)
        return super().resolve_operand(operand, type)

    def parse_optional_location(self) -> LocationAttr | None:
        """Skips `loc(...)`, whose aliases may come later: messages cite this text, not the framework's source."""
        if not self.parse_optional_keyword("loc"):
            return None
        with self.in_parens():
            parse_until(self, ")")
        return UnknownLoc()

    def parse_dense_int_or_fp_elements_attr(self, type: Any) -> DenseIntOrFPElementsAttr:
        """Reads hexadecimal and repeated constants as bytes, once their size is known to be within the limit.

        With xDSL's reader a hexadecimal one takes 0.7 s, not 0.3 s, and a repeated one 0.5 s, not 0.01 s.
        """
        if type is not None or not (literal := _ONE_LITERAL.match(self._text, self.pos)):
            return super().parse_dense_int_or_fp_elements_attr(type)
        self._resume_from(literal.end())
        tensor, end = self._parse_constant_type(), self.pos
        if literal["hex"] is not None:
            return self._dense(tensor, _unpacked(tensor, bytes.fromhex(literal["hex"])))
        self._resume_from(literal.start())
        element = super().parse_dense_int_or_fp_elements_attr(TensorType(tensor.element_type, []))
        self._resume_from(end)
        return self._dense(tensor, element.data.data)

    def _parse_tensor_literal_element(self) -> Any:
        element = super()._parse_tensor_literal_element()
        return _Bits(element.is_negative, element.value, element.span) if element.span.text[:2] == "0x" else element

    def _parse_builtin_dense_resource_attr(self) -> Any:
        """Gives a plain dense constant. xDSL keeps resources in one table for the whole process, where two files'
        names clash, and takes 0.7 s, not 0.3 s.
        """
        with self.in_angle_brackets():
            key = self.parse_optional_str_literal() or self.parse_identifier()
        if key not in self._resources:
            self.raise_error(f"the file has no data for the resource {key}; export it with its weights")
        self.parse_punctuation(":")
        start, end = self._resources[key]
        return self._dense(self._parse_constant_type(), bytes.fromhex(self._text[start + _ALIGNMENT_DIGITS : end]))

    def _parse_file_metadata_dictionary(self) -> None:
        if (end := self._text.find("#-}", self.pos)) < 0:
            self.raise_error("the text ends inside its resources")
        self._resume_from(end + len("#-}"))

    @cached_property
    def _resources(self) -> dict[str, tuple[int, int]]:
        start = self._text.find("{-#")
        return {match[1].strip('"'): match.span(2) for match in _RESOURCE.finditer(self._text, max(start, 0))}

    def _parse_constant_type(self) -> Any:
        tensor = self._parse_dense_literal_type()
        self._constant_bytes += math.prod(tensor.get_shape()) * tensor.element_type.compile_time_size
        _check_size(self._place(self.pos), "the sum of the constants", self._constant_bytes, MAX_CONSTANT_BYTES)
        return tensor

    def _dense(self, tensor: Any, data: bytes) -> DenseIntOrFPElementsAttr:
        count, size = math.prod(tensor.get_shape()), tensor.element_type.compile_time_size
        if len(data) not in (size, size * count):
            self.raise_error(f"a constant of {tensor} takes {size * count} bytes, not {len(data)}")
        return DenseIntOrFPElementsAttr(tensor, BytesAttr(data * count if len(data) == size else data))

    def _get_op_by_name(self, name: str) -> type[Operation]:
        """Tells an op that we cannot compile from a syntax error."""
        if name == "arith.constant" and self._is_at_large_repeated_constant():
            return import_module("...dialects.frontend.arith", __package__).RepeatedConstantOp
        is_generic = self._current_token.kind is MLIRTokenKind.L_PAREN
        with suppress(ParseError):
            op = super()._get_op_by_name(name)
            if is_generic or op.parse.__code__ is not Operation.parse.__code__:  # Some lack their custom syntax.
                return op
        if self._current_token.kind is MLIRTokenKind.EOF or "." not in name:
            self.raise_error(f"expected an op, not {name[:40]!r}", self._text.rfind(name, 0, self.pos))
        advice = '; export with output_type="linalg-on-tensors"' if name.startswith(("torch.", "tosa.")) else ""
        if name == "ml_program.global_load":  # torch-mlir keeps its random seed in a global.
            advice = "; if it comes from dropout, call eval() before exporting"
        place = self._place(self._text.rfind(name, 0, self.pos))
        raise UnsupportedError(f"{place}: {name}: cubeline cannot compile this op{advice}")

    def _is_at_large_repeated_constant(self) -> bool:
        """In a function for the import. PyTorch's attention has one with a zero for each score."""
        match = _REPEATED.match(self._text, self.pos)
        if not match or math.prod(map(int, match["shape"].split("x"))) < _LARGE_CONSTANT:
            return False
        user = self._text.find("= linalg.", self.pos)
        return user > 0 and self._text.find("func.func", self.pos, user) < 0

    def _location(self, position: int) -> FileLineColLoc:
        """`Span.get_location` counts lines from the top for each op, which takes 8.6 s for 400 ops, not 0.5 s."""
        line = bisect_right(self._line_starts, max(position, 0))
        return FileLineColLoc(self._name, IntAttr(line), IntAttr(position - self._line_starts[line - 1] + 1))

    def _place(self, position: int) -> str:
        return place_of(self._location(position))

    @contextmanager
    def _reporting(self) -> Generator[None]:
        try:
            yield
        except CubelineError:
            raise
        except RecursionError:
            raise LimitError(f"{self._place(self.pos)}: nesting is deeper than the limit of {MAX_NESTING}") from None
        except ParseError as error:
            is_cut = not self._text[error.span.end :].strip() and self._depth > 0
            message = error.msg[:400]
            if is_cut:
                message = f"the text ends early: {message}"
            raise InputError(f"{self._place(error.span.start)}: {message}") from None
        except Exception as error:  # xDSL's ops answer malformed text with assertions and lookups of every kind.
            raise InputError(f"{self._place(self.pos)}: {_first_line(error)}") from None
