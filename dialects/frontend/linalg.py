"""xDSL's `linalg`, with its named ops replaced.

xDSL lacks most named contractions, refuses widening ones, and drops `indexing_maps` when it prints.
"""

from typing import Any, Self

from xdsl.dialects import linalg
from xdsl.dialects.builtin import DenseArrayBase, TensorType, i32, i64
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.ir import Attribute, Block, Dialect, Operation, Region, SSAValue, TypeAttribute
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.hints import isa
from xdsl.utils.type import get_element_type_or_self

from .verbatim import verbatim

CONTRACTIONS = {
    "dot": "k,k->",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "matmul": "mk,kn->mn",
    "matmul_transpose_a": "km,kn->mn",
    "matmul_transpose_b": "mk,nk->mn",
    "quantized_matmul": "mk,kn,,->mn",
    "batch_matvec": "bmk,bk->bm",
    "batch_vecmat": "bk,bkn->bn",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_matmul_transpose_a": "bkm,bkn->bmn",
    "batch_matmul_transpose_b": "bmk,bnk->bmn",
    "quantized_batch_matmul": "bmk,bkn,,->bmn",
    "batch_reduce_matmul": "bmk,bkn->mn",
    "mmt4d": "MKmk,NKnk->MNmn",
    "contract": "",
}
"""Each op's indexing, unless it has `indexing_maps`."""

CONVOLUTIONS = ("conv_2d_nchw_fchw", "conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc")
ELEMENTWISE = (
    *("add", "sub", "mul", "div", "max", "min", "powf", "select", "copy", "fill", "elementwise"),
    *("abs", "negf", "exp", "log", "sqrt", "rsqrt", "square", "reciprocal", "tanh", "erf", "floor", "ceil"),
    "round",
)
_ElementwiseKind = verbatim("linalg.elementwise_kind")


class NamedOp(Operation):
    """`linalg.matmul indexing_maps = [...] ins(%a, %b : ...) outs(%c : ...) -> ...`, whose name implies its body."""

    traits = traits_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = parser.parse_optional_attr_dict()
        if parser.parse_optional_punctuation("<"):  # As newer MLIR spells the kind: `linalg.elementwise <add>`.
            attributes["kind"] = _ElementwiseKind.new(parser.parse_identifier())  # pyright: ignore
            parser.parse_punctuation(">")
        for key in ("kind", "indexing_maps"):
            if parser.parse_optional_keyword(key):
                parser.parse_punctuation("=")
                attributes[key] = parser.parse_attribute()
        attributes |= parser.parse_optional_attr_dict()
        ins, outs = parse_operands(parser, "ins"), parse_operands(parser, "outs")
        attributes |= parser.parse_optional_attr_dict()
        results = _parse_results(parser)
        if len(outs) != 1:
            parser.raise_error(f"{cls.name} takes one operand in outs")
        properties = {"operandSegmentSizes": DenseArrayBase.from_list(i32, [len(ins), 1])}
        return cls.create(operands=[*ins, *outs], result_types=results, properties=properties, attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.properties | self.attributes, reserved_attr_names=["operandSegmentSizes"])
        for keyword, operands in (("ins", self.operands[:-1]), ("outs", self.operands[-1:])):
            printer.print_string(f" {keyword}")
            with printer.in_parens():
                printer.print_list(operands, printer.print_ssa_value)
                printer.print_string(" : ")
                printer.print_list([operand.type for operand in operands], printer.print_attribute)
        for result in self.result_types:
            printer.print_string(" -> ")
            printer.print_attribute(result)


class GenericOp(linalg.ops.GenericOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """As xDSL does, but several result types come in parentheses."""
        attributes: dict[str, Any] = parser.parse_optional_attr_dict()
        if not {"indexing_maps", "iterator_types"} <= attributes.keys():
            parser.raise_error("linalg.generic needs indexing_maps and iterator_types")
        kinds = [IteratorTypeAttr(IteratorType(kind.data)) for kind in attributes["iterator_types"]]
        ins, outs = parse_operands(parser, "ins"), parse_operands(parser, "outs")
        extra: dict[str, Attribute] = {}
        if parser.parse_optional_keyword("attrs"):
            parser.parse_punctuation("=")
            extra = parser.parse_optional_attr_dict()
        op = cls(ins, outs, parser.parse_region(), attributes["indexing_maps"], kinds, _parse_results(parser))
        op.attributes |= extra
        return op


class BodyOp(Operation):
    """`linalg.reduce { arith.addf } ins(...) outs(...) dimensions = [1]`, or with its body last. Likewise `map`."""

    traits = traits_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        payload = None
        if parser.parse_optional_punctuation("{"):
            payload = parser.ctx.get_op(parser.parse_identifier()), parser.parse_optional_attr_dict()
            parser.parse_punctuation("}")
        ins, outs = parse_operands(parser, "ins"), parse_operands(parser, "outs")
        properties: dict[str, Attribute] = {}
        if parser.parse_optional_keyword("dimensions"):
            parser.parse_punctuation("=")
            dimensions = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
            properties["dimensions"] = DenseArrayBase.from_list(i64, dimensions)
        attributes = parser.parse_optional_attr_dict()
        if payload:
            body = cls._body_of(*payload, [get_element_type_or_self(operand.type) for operand in (*ins, *outs)])
        else:
            body = parser.parse_region(parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_argument))
        results = [out.type for out in outs if isa(out.type, TensorType)]
        return cls.create(
            operands=[*ins, *outs], result_types=results, properties=properties, attributes=attributes, regions=[body]
        )

    @classmethod
    def _body_of(cls, kind: type[Operation], properties: dict[str, Attribute], types: list[Attribute]) -> Region:
        body = Block(arg_types=types)
        *inputs, output = body.args
        operands = [output, *inputs] if cls.name == "linalg.reduce" else inputs
        op = kind.create(operands=operands, result_types=[output.type], properties=properties)
        body.add_ops([op, linalg.ops.YieldOp(op)])
        return Region(body)


def _parse_results(parser: Parser) -> list[TypeAttribute]:
    if not parser.parse_optional_punctuation("->"):
        return []
    return parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type) or [
        parser.parse_type()
    ]


def parse_operands(parser: Parser, keyword: str) -> list[SSAValue]:
    if not parser.parse_optional_keyword(keyword):
        return []
    with parser.in_parens():
        operands = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)
        parser.parse_punctuation(":")
        types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
    return list(parser.resolve_operands(operands, types, parser.pos))


_REFUSED = (
    *(
        f"pooling_{layout}_{kind}"
        for layout in ("ncw", "nwc", "nchw", "nhwc", "ndhwc")
        for kind in ("max", "min", "sum")
    ),
    *("conv_1d", "conv_1d_ncw_fcw", "conv_1d_nwc_wcf", "conv_3d", "conv_3d_ncdhw_fcdhw", "conv_3d_ndhwc_dhwcf"),
    *("conv_2d_ngchw_fgchw", "conv_2d_ngchw_gfchw", "conv_2d_nhwgc_gfhwc"),
    *(f"depthwise_conv_{x}" for x in ("1d_ncw_cw", "1d_nwc_wc", "2d_nchw_chw", "2d_nhwc_hwc", "2d_nhwc_hwcm")),
    *(f"depthwise_conv_{x}" for x in ("3d_ncdhw_cdhw", "3d_ndhwc_dhwc")),
)
"""We parse these only so that the import can refuse them by name, or leave them out."""
_NAMES = (*CONTRACTIONS, *CONVOLUTIONS, *ELEMENTWISE, *_REFUSED)
_NAMED = [type(name, (NamedOp,), {"name": f"linalg.{name}"}) for name in _NAMES]
_WITH_BODY = [type(name, (BodyOp,), {"name": f"linalg.{name}"}) for name in ("reduce", "map")]
_KEPT = ("linalg.yield", "linalg.index", "linalg.transpose", "linalg.broadcast")

Linalg = Dialect(
    "linalg",
    [GenericOp, *_NAMED, *_WITH_BODY, *(op for op in linalg.Linalg.operations if op.name in _KEPT)],
    [*linalg.Linalg.attributes, verbatim("linalg.type_fn"), _ElementwiseKind],
)
