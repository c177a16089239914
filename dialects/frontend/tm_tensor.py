"""torch-mlir's ops for what linalg cannot say, such as sorting. We parse them only to refuse them or leave them out."""

from typing import Self

from xdsl.ir import Dialect, Operation
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.traits import IsTerminator

from .linalg import parse_operands
from .verbatim import parse_until


class TensorOp(Operation):
    """`tm_tensor.sort dimension(1) ins(...) outs(...) {...} -> tensor<8xf32>, tensor<8xi64>`"""

    traits = traits_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parse_until(parser, "ins", "outs")
        operands = [*parse_operands(parser, "ins"), *parse_operands(parser, "outs")]
        region = parser.parse_optional_region()
        parser.parse_punctuation("->")
        results = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        return cls.create(operands=operands, result_types=results, regions=[region] if region else [])


class YieldOp(Operation):
    name = "tm_tensor.yield"
    traits = traits_def(IsTerminator())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start = parser.pos
        operands = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        parser.parse_punctuation(":")
        types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        return cls.create(operands=parser.resolve_operands(operands, types, start))


_NAMES = ("attention", "scan", "scatter", "sort", "topk")
TmTensor = Dialect("tm_tensor", [YieldOp, *(type(x, (TensorOp,), {"name": f"tm_tensor.{x}"}) for x in _NAMES)])
