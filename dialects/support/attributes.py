"""Attributes and types that hold cubeline's plain values, with a syntax that reads like them."""

import math
import operator
from abc import ABC
from collections import Counter
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields
from enum import Enum
from functools import cache
from numbers import Real
from types import UnionType
from typing import Any, ClassVar, Generic, TypeVar, cast, get_args, get_origin, get_type_hints

from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, NoneAttr, StringAttr, TensorType
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute, Data, Operation, SpacedOpaqueSyntaxAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils import str_enum

from ..errors import CubelineError, InputError
from ..machine import DEFAULT_TARGET, Chip, DType, Layout, Memory, Mode, chip_named, dtype_named
from ..spec.attention import Scoring
from ..spec.convolution import Sliding
from ..spec.epilogue import Epilogue, Step
from ..spec.form import Form
from ..spec.reduction import Combiner
from ..spec.schedule import Pipeline, Schedule
from ..spec.storage import Storage

T = TypeVar("T")


def convert(name: str, value: object, kind: Any) -> Any:
    """`value` as the field `name` of type `kind`, or an error that says what the field takes."""
    if isinstance(kind, UnionType):
        return None if value is None else convert(name, value, get_args(kind)[0])
    if get_origin(kind) is tuple:
        parts = get_args(kind)
        if not isinstance(value, tuple | list) or len(items := cast(list[object], value)) != len(parts):
            raise InputError(f"{name} takes {len(parts)} values, not {value!r}")
        return tuple(convert(name, item, part) for item, part in zip(items, parts, strict=True))
    if issubclass(kind, Enum):
        if not isinstance(value, str) or value not in [member.value for member in kind]:
            raise InputError(f"{name} is one of {', '.join(map(str, kind))}, not {value!r}")
        return kind(value)
    if kind is int and not isinstance(value, bool) and hasattr(value, "__index__"):
        with suppress(TypeError):  # Any array has the method, but only a single integer can answer.
            return operator.index(cast(int, value))
    if kind is float and not isinstance(value, bool) and isinstance(value, Real):
        return float(value)
    if kind is int or not isinstance(value, kind):
        wanted = {float: "a number", int: "a whole number", bool: "true or false", str: "text"}
        raise InputError(f"{name} takes {wanted.get(kind, f'an instance of {kind.__name__}')}, not {value!r:.80}")
    return value


def as_flag(name: str, value: object) -> bool:
    """It takes 0, 1 and NumPy's booleans too, but not an array, or text such as "no"."""
    if not isinstance(value, Hashable) or value not in {True, False, None}:
        raise InputError(f"{name} takes true or false, not {value!r:.80}")
    return bool(value)


field_types = cache(get_type_hints)


def convert_fields(record: type, values: Mapping[str, object]) -> dict[str, Any]:
    """`values` as fields of the dataclass `record`."""
    kinds = field_types(record)
    if unknown := [name for name in values if name not in kinds]:
        raise InputError(f"a {record.__name__.lower()} has no field {unknown[0]!r}; it has {', '.join(kinds)}")
    return {name: convert(name, value, kinds[name]) for name, value in values.items()}


def _parse_literal(parser: AttrParser) -> Any:
    items = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, lambda: _parse_literal(parser))
    if items is not None:
        return items
    for parse in (parser.parse_optional_boolean, parser.parse_optional_number, parser.parse_optional_str_literal):
        if (value := parse()) is not None:
            return value
    return parser.parse_identifier()


def _parse_value(parser: AttrParser) -> str | float:
    """A name or a number."""
    value = _parse_literal(parser)
    return float(value) if isinstance(value, int | float) or value in ("inf", "-inf", "nan") else str(value)


def _print_literal(printer: Printer, value: object) -> None:
    if isinstance(value, tuple):
        with printer.in_square_brackets():
            printer.print_list(cast(tuple[object, ...], value), lambda item: _print_literal(printer, item))
    elif isinstance(value, str):
        printer.print_identifier_or_string_literal(str(value))
    elif isinstance(value, float):
        mantissa, e, exponent = repr(value).partition("e")
        if "." not in mantissa:  # MLIR reads a number as a float only if it has a point.
            mantissa += ".0"
        text = f"{mantissa}{e}{exponent}"
        printer.print_string(text if math.isfinite(value) else f'"{value}"')
    else:
        printer.print_string(str(value).lower())


def _parse_entries(parser: AttrParser) -> dict[str, Any]:
    def parse_entry() -> tuple[str, Any]:
        name = parser.parse_identifier()
        parser.parse_punctuation("=")
        return name, _parse_literal(parser)

    start, entries = parser.pos, parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_entry)
    if repeated := [name for name, count in Counter(name for name, _ in entries).items() if count > 1]:
        parser.raise_error(f"{repeated[0]} is given twice", start)
    return dict(entries)


def _print_entries(printer: Printer, entries: Mapping[str, object]) -> None:
    def print_entry(name: str) -> None:
        printer.print_string(f"{name} = ")
        _print_literal(printer, entries[name])

    with printer.in_angle_brackets():
        printer.print_list(entries, print_entry)


class RecordAttr(Data[T], ABC, Generic[T]):
    """Holds a dataclass, and writes the fields that differ from their defaults."""

    record: ClassVar[type[Any]]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> T:
        start, entries = parser.pos, _parse_entries(parser)
        required = (f.name for f in fields(cls.record) if f.default is MISSING)
        if missing := [name for name in required if name not in entries]:
            parser.raise_error(f"{cls.name} needs {', '.join(missing)}", start)
        try:
            return cls.record(**convert_fields(cls.record, entries))
        except CubelineError as error:
            parser.raise_error(str(error), start)

    def print_parameter(self, printer: Printer) -> None:
        values = ((f, getattr(self.data, f.name)) for f in fields(self.record))
        _print_entries(printer, {f.name: value for f, value in values if value != f.default})


@irdl_attr_definition
class ScheduleAttr(RecordAttr[Schedule]):
    """A schedule: `#tile.schedule<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 24>`."""

    name = "tile.schedule"
    record = Schedule


@irdl_attr_definition
class PipelineAttr(RecordAttr[Pipeline]):
    """How a multiply's operands reach L0: `#tile.pipeline<slots = [2, 2], shuffle_k = true, preload = true>`."""

    name = "tile.pipeline"
    record = Pipeline


@irdl_attr_definition
class StructureAttr(Data[None]):
    """It marks a half-lowered kernel of format version 1, whose ops meant something else. It is always refused."""

    name = "tile.structure"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> None:
        parser.raise_error(
            "this kernel is half-lowered IR of cubeline 0.1.0. Compile its tile.matmul again, or finish it with that "
            "release's `cubeline compile`; for a kernel written by hand, see Upgrading in the changelog"
        )

    def print_parameter(self, printer: Printer) -> None:
        raise NotImplementedError


@irdl_attr_definition
class SlidingAttr(RecordAttr[Sliding]):
    """How a filter moves: `#tile.sliding<stride = [2, 2], padding = [1, 1, 1, 1], dilation = [1, 1]>`."""

    name = "tile.sliding"
    record = Sliding


@irdl_attr_definition
class ScoringAttr(RecordAttr[Scoring]):
    """What kind of attention a launch computes: `#tile.scoring<scale = 0.125, causal = true, has_mask = true>`."""

    name = "tile.scoring"
    record = Scoring


@irdl_attr_definition
class FormAttr(RecordAttr[Form]):
    """A product's groups and scales: `#tile.form<groups = counts, widens = true, scales = weights>`."""

    name = "tile.form"
    record = Form


@dataclass(frozen=True)
class Placement:
    layout: Layout = Layout.ROW
    stride: int | None = None


@irdl_attr_definition
class StorageAttr(RecordAttr[Placement]):
    """A tensor's encoding, unless it is dense and row-major: `#tile.storage<layout = col, stride = 512>`."""

    name = "tile.storage"
    record = Placement


@irdl_attr_definition
class ParametersAttr(Data[tuple[tuple[str, int], ...]]):
    """Launch parameters: `#tile.parameters<m = 300, m1 = 128>`."""

    name = "tile.parameters"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[tuple[str, int], ...]:
        start, entries = parser.pos, _parse_entries(parser)
        if not all(isinstance(value, int) for value in entries.values()):
            parser.raise_error("launch parameters are whole numbers", start)
        return tuple(entries.items())

    def print_parameter(self, printer: Printer) -> None:
        _print_entries(printer, dict(self.data))


@irdl_attr_definition
class TargetAttr(Data[Chip]):
    """The chip, as a module's `tile.target`: `#tile.target<soc = "910B2", cube_cores = 3>`."""

    name = "tile.target"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Chip:
        start, entries = parser.pos, _parse_entries(parser)
        try:
            soc = str(entries.pop("soc", DEFAULT_TARGET))
            if soc.lower().endswith(".toml"):
                raise InputError("soc names a SoC, not a file; write the file's fields beside it")
            return chip_named(soc).replace(**entries)
        except CubelineError as error:
            parser.raise_error(str(error), start)

    def print_parameter(self, printer: Printer) -> None:
        _print_entries(printer, {"soc": self.data.soc, **dict(self.data.overrides)})


@irdl_attr_definition
class EpilogueAttr(Data[Epilogue]):
    """Elementwise steps after a product: `#tile.epilogue<add(acc, in0), max(t0, 0.0)>`."""

    name = "tile.epilogue"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Epilogue:
        def parse_step() -> Step:
            start, op = parser.pos, parser.parse_identifier()
            try:
                arguments = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: _parse_value(parser))
                return Step(op, tuple(arguments))
            except CubelineError as error:
                parser.raise_error(str(error), start)

        return Epilogue(tuple(parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_step)))

    def print_parameter(self, printer: Printer) -> None:
        def print_step(step: Step) -> None:
            printer.print_string(step.op)
            with printer.in_parens():
                printer.print_list(step.args, lambda argument: _print_literal(printer, argument))

        with printer.in_angle_brackets():
            printer.print_list(self.data.steps, print_step)


@irdl_attr_definition
class CountAttr(Data[int], SpacedOpaqueSyntaxAttribute):
    """A whole number that is fixed in a kernel's code: `2`."""

    name = "dma.count"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> int:
        return parser.parse_integer(allow_boolean=False)

    def print_parameter(self, printer: Printer) -> None:
        _print_literal(printer, self.data)


@irdl_attr_definition
class ScalarAttr(Data[float], SpacedOpaqueSyntaxAttribute):
    """A scalar operand, which takes the type of its instruction: `0.5`, `"-inf"`."""

    name = "vector.scalar"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> float:
        value = _parse_value(parser)
        return value if isinstance(value, float) else parser.raise_error("expected a number")

    def print_parameter(self, printer: Printer) -> None:
        _print_literal(printer, self.data)


class Comparison(str_enum.StrEnum):
    GT = "gt"
    GE = "ge"
    EQ = "eq"


@irdl_attr_definition
class ComparisonAttr(EnumAttribute[Comparison], SpacedOpaqueSyntaxAttribute):
    """`gt`, `ge` or `eq`. Each is false if either side is NaN."""

    name = "vector.comparison"


@irdl_attr_definition
class CombinerAttr(EnumAttribute[Combiner], SpacedOpaqueSyntaxAttribute):
    """What a reduction takes: the `sum`, `max` or `min`. NaN wins."""

    name = "vector.combiner"


class Arithmetic(str_enum.StrEnum):
    ADD = "add"
    SUB = "sub"
    MUL = "mul"
    DIV = "div"
    MAX = "max"
    MIN = "min"


@irdl_attr_definition
class ArithmeticAttr(EnumAttribute[Arithmetic], SpacedOpaqueSyntaxAttribute):
    """`add`, `sub`, `mul`, `div`, `max` or `min`."""

    name = "vector.arithmetic"


@irdl_attr_definition
class ModeAttr(EnumAttribute[Mode], SpacedOpaqueSyntaxAttribute):
    """How Mmad reads its operands: `plain`, `hf32`, `mx` or `sparse`."""

    name = "tile.mode"


def mode_attr(mode: Mode) -> ModeAttr | None:
    return None if mode is Mode.PLAIN else ModeAttr(mode)


def mode_in(attribute: ModeAttr | None) -> Mode:
    return attribute.data if attribute else Mode.PLAIN


@dataclass(frozen=True)
class MatrixKind:
    dtype: DType
    layout: Layout
    memory: Memory


@irdl_attr_definition
class MatrixType(Data[MatrixKind], TypeAttribute):
    """A matrix inside a kernel, whose sizes are SSA values: `!tile.matrix<f16, row, gm>`."""

    name = "tile.matrix"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> MatrixKind:
        start = parser.pos
        words = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parser.parse_identifier)
        try:
            dtype, layout, memory = convert("a matrix type", words, tuple[str, Layout, Memory])
            return MatrixKind(dtype_named(dtype), layout, memory)
        except CubelineError as error:
            parser.raise_error(str(error), start)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data.dtype}, {self.data.layout}, {self.data.memory}>")


def target_of(op: Operation) -> Chip:
    """The chip that the closest enclosing `tile.target` names."""
    holder: Operation | None = op
    while holder is not None:
        if isinstance(target := holder.attributes.get(TargetAttr.name), TargetAttr):
            return target.data
        if target is not None:
            raise InputError(f'{TargetAttr.name} is written as #tile.target<soc = "910B2">, not {target}')
        holder = holder.parent_op()
    return chip_named(DEFAULT_TARGET)


@cache
def buffer_type(dtype: DType, memory: Memory) -> MemRefType:
    """A pointer into a memory: `memref<?xf16, "l1">`."""
    return MemRefType(dtype.mlir, [DYNAMIC_INDEX], memory_space=StringAttr(memory.value))


def tensor_type(storage: Storage) -> TensorType:
    placement = Placement(storage.layout, storage.leading_stride)
    encoding = NoneAttr() if placement == Placement() else StorageAttr(placement)
    return TensorType(storage.dtype.mlir, storage.shape, encoding)


def storage_of(tensor: Attribute, shape: tuple[int, ...] | None = None) -> Storage:
    """How a tensor of this type is stored. A type with `?` dimensions needs the actual `shape`."""
    if not isinstance(tensor, TensorType):
        raise InputError(f"expected a tensor, not {tensor}")
    tensor = cast(TensorType, tensor)
    placement = tensor.encoding.data if isinstance(tensor.encoding, StorageAttr) else Placement()
    if placement.layout.is_broadcast or placement.layout in (Layout.ZZ, Layout.NN):
        raise InputError(f"a tensor lies in row, col, nz or zn layout, not {placement.layout}")
    shape = tensor.get_shape() if shape is None else shape
    return Storage(shape, dtype_named(tensor.element_type), placement.layout, placement.stride)
