"""xDSL's `arith`, with casts, comparisons and selects that also take tensors and MLIR's flags."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, TensorType, i1, i32, i64
from xdsl.ir import Attribute, Dialect, Operation
from xdsl.irdl import IRDLOperation, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.hints import isa

from .verbatim import parse_until

ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


class _StandIn(Operation):
    """Becomes xDSL's own op wherever that can hold it, as in every kernel. Otherwise it prints in generic form."""

    traits = traits_def(Pure())
    stock: ClassVar[type[IRDLOperation]]

    @classmethod
    def create(cls, **fields: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        on_tensors = any(isinstance(operand.type, TensorType) for operand in fields["operands"])
        unknown = fields.get("properties", {}).keys() - cls.stock.get_irdl_definition().properties.keys()
        return super().create(**fields) if on_tensors or unknown else cls.stock.create(**fields)

    @classmethod
    def parse_fields(cls, parser: Parser, properties: dict[str, Attribute]) -> dict[str, Any]:
        """What stands between the operands and the types."""
        for number, mode in enumerate(ROUNDING_MODES):
            if parser.parse_optional_keyword(mode):
                properties["roundingmode"] = IntegerAttr(number, i32)
        if parser.parse_optional_keyword("fastmath"):
            properties["fastmath"] = arith.FastMathFlagsAttr(arith.FastMathFlagsAttr.parse_parameter(parser))
        if parser.parse_optional_keyword("overflow"):
            properties["overflowFlags"] = arith.IntegerOverflowAttr(arith.IntegerOverflowAttr.parse_parameter(parser))
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        return {"properties": properties, "attributes": attributes}


class _Cast(_StandIn):
    """`arith.extsi %x : tensor<4xi8> to tensor<4xi32>`"""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operand, fields = parser.parse_unresolved_operand(), cls.parse_fields(parser, {})
        source = parser.resolve_operand(operand, parser.parse_type())
        parser.parse_keyword("to")
        return cls.create(operands=[source], result_types=[parser.parse_type()], **fields)


class _Comparison(_StandIn):
    """`arith.cmpf ogt, %x, %y : tensor<4xf32>`"""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        known = arith.CMPF_COMPARISON_OPERATIONS if cls.stock is arith.CmpfOp else arith.CMPI_COMPARISON_OPERATIONS
        if (predicate := parser.parse_identifier()) not in known:
            parser.raise_error(f"{cls.name} has no predicate {predicate}")
        parser.parse_punctuation(",")
        operands = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        fields = cls.parse_fields(parser, {"predicate": IntegerAttr(known.index(predicate), i64)})
        kind = parser.parse_type()
        result = TensorType(i1, kind.shape) if isa(kind, TensorType) else i1
        resolved = parser.resolve_operands(operands, [kind, kind], parser.pos)
        return cls.create(operands=resolved, result_types=[result], **fields)


class _Select(_StandIn):
    """`arith.select %holds, %x, %y : tensor<4xi1>, tensor<4xf32>`, or with one type if the condition is an i1."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        fields = cls.parse_fields(parser, {})
        condition, kind = i1, parser.parse_type()
        if parser.parse_optional_punctuation(","):
            condition, kind = kind, parser.parse_type()
        resolved = parser.resolve_operands(operands, [condition, kind, kind], parser.pos)
        return cls.create(operands=resolved, result_types=[kind], **fields)


class RepeatedConstantOp(Operation):
    """`arith.constant dense<0.0> : tensor<32x4096x4096xf32>`, whose `value` holds the element only once.

    xDSL's own op would write it out. Only the import reads this one.
    """

    name = "arith.constant"
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.parse_keyword("dense")
        start = parser.pos
        parse_until(parser, ":")
        parser.parse_punctuation(":")
        kind, end = parser.parse_type(), parser.pos
        if not isa(kind, TensorType):
            parser.raise_error("expected a tensor type", start)
        parser._resume_from(start)  # pyright: ignore[reportPrivateUsage]
        value = parser.parse_dense_int_or_fp_elements_attr(TensorType(kind.element_type, []))  # pyright: ignore
        parser._resume_from(end)  # pyright: ignore[reportPrivateUsage]
        return cls.create(result_types=[kind], properties={"value": value})

    def print(self, printer: Printer) -> None:
        literal, _, _ = str(self.properties["value"]).partition(" : ")
        printer.print_string(f" {literal} : {self.result_types[0]}")


def _stand_ins(form: type[_StandIn], ops: Iterable[type[Operation]]) -> dict[type[Operation], type[Operation]]:
    return {op: type(op.__name__, (form,), {"name": op.name, "stock": op}) for op in ops}


_CASTS = (
    *(arith.ExtFOp, arith.TruncFOp, arith.ExtSIOp, arith.ExtUIOp, arith.TruncIOp, arith.IndexCastOp),
    *(arith.SIToFPOp, arith.UIToFPOp, arith.FPToSIOp, arith.FPToUIOp),
)
_REPLACED = (
    _stand_ins(_Cast, _CASTS)
    | _stand_ins(_Comparison, (arith.CmpfOp, arith.CmpiOp))
    | _stand_ins(_Select, (arith.SelectOp,))
)

Arith = Dialect(
    "arith",
    [_REPLACED.get(op, op) for op in arith.Arith.operations],
    list(arith.Arith.attributes),
    arith.Arith._interfaces,  # pyright: ignore[reportPrivateUsage]
)
