"""xDSL's `memref`, with the custom syntax that its `copy` and `cast` lack."""

from typing import Self

from xdsl.dialects import memref
from xdsl.ir import Dialect, Operation
from xdsl.parser import Parser


class CopyOp(memref.CopyOp):
    """`memref.copy %a, %b : memref<4xf32> to memref<4xf32>`"""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        source = parser.parse_type()
        parser.parse_keyword("to")
        resolved = parser.resolve_operands(operands, [source, parser.parse_type()], parser.pos)
        return cls.create(operands=resolved, attributes=attributes)


class CastOp(memref.CastOp):
    """`memref.cast %a : memref<4xf32> to memref<*xf32>`"""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operand, attributes = parser.parse_unresolved_operand(), parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        source = parser.resolve_operand(operand, parser.parse_type())
        parser.parse_keyword("to")
        return cls.create(operands=[source], result_types=[parser.parse_type()], attributes=attributes)


_REPLACED: dict[type[Operation], type[Operation]] = {memref.CopyOp: CopyOp, memref.CastOp: CastOp}

MemRef = Dialect("memref", [_REPLACED.get(op, op) for op in memref.MemRef.operations], list(memref.MemRef.attributes))
