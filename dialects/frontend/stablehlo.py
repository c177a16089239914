"""The StableHLO and CHLO ops of matmul programs, as JAX prints them.

They parse to the attributes of StableHLO's generic form, in which they print. The import checks their shapes.
"""

import re
from collections.abc import Sequence
from typing import ClassVar, Self

from xdsl.dialects.builtin import DenseArrayBase, FunctionType, StringAttr, TensorType, i64
from xdsl.ir import Attribute, Block, Dialect, Operation, Region
from xdsl.irdl import traits_def
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.traits import IsTerminator, Pure

from .verbatim import parse_until, verbatim

_KINDS = ("dot", "dot_algorithm", "conv", "precision", "comparison_direction", "comparison_type", "gather", "scatter")
_ATTRIBUTES = {kind: verbatim(f"stablehlo.{kind}") for kind in _KINDS}


def _text(kind: str, text: str) -> Attribute:
    return _ATTRIBUTES[kind].new(text)  # pyright: ignore


def _integers(text: str) -> DenseArrayBase:
    words = re.findall(r"-?\d+|true|false", text)
    return DenseArrayBase.from_list(i64, [int(word == "true") if word.isalpha() else int(word) for word in words])


class HloOp(Operation):
    """`stablehlo.name %a, %b, key = value, ... : type`, where the type is the result's or the function type."""

    traits = traits_def(Pure())
    renamed: ClassVar[dict[str, str]] = {}
    """The generic names of the keys that hold integers."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands: list[UnresolvedOperand] = []
        fields: dict[str, str] = {}
        while True:
            if operand := parser.parse_optional_unresolved_operand():
                operands.append(operand)
            elif key := parser.parse_optional_identifier():
                fields[key] = parse_until(parser, ":", ",", "{") if parser.parse_optional_punctuation("=") else ""
            elif (name := parser.parse_optional_str_literal()) is not None:
                fields["name"] = name
                continue
            if not parser.parse_optional_punctuation(","):
                return cls.finish(parser, operands, cls.properties_of(fields))

    @classmethod
    def properties_of(cls, fields: dict[str, str]) -> dict[str, Attribute]:
        return {name: _integers(fields[key]) for key, name in cls.renamed.items() if key in fields}

    @classmethod
    def finish(cls, parser: Parser, operands: Sequence[UnresolvedOperand], properties: dict[str, Attribute]) -> Self:
        """Parses the attribute dictionary and the types."""
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        start, types = parser.pos, parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        if isinstance(signature := types[0], FunctionType):
            inputs, results = signature.inputs.data, signature.outputs.data
        else:
            # The last type that is written serves all the remaining operands.
            inputs = [types[number] if number < len(types) else types[-1] for number in range(len(operands))]
            results = [parser.parse_type()] if parser.parse_optional_punctuation("->") else types[-1:]
        return cls.create(
            operands=parser.resolve_operands(operands, inputs, start),
            result_types=() if cls is ReturnOp else results,
            properties=properties,
            attributes=attributes,
        )


class ReturnOp(HloOp):
    name = "stablehlo.return"
    traits = traits_def(IsTerminator())


class ConstantOp(HloOp):
    """`stablehlo.constant dense<1.0> : tensor<f32>`"""

    name = "stablehlo.constant"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes, value = parser.parse_optional_attr_dict(), parser.parse_attribute()
        if not isinstance(tensor := getattr(value, "type", None), TensorType):
            parser.raise_error("expected a dense tensor")
        return cls.create(result_types=[tensor], properties={"value": value}, attributes=attributes)  # pyright: ignore


class CompareOp(HloOp):
    """`stablehlo.compare GT, %a, %b, FLOAT : ...`"""

    name = "stablehlo.compare"

    @classmethod
    def properties_of(cls, fields: dict[str, str]) -> dict[str, Attribute]:
        kinds = {"comparison_direction": "comparison_direction", "compare_type": "comparison_type"}
        return {name: _text(kind, word) for (name, kind), word in zip(kinds.items(), fields, strict=False)}


class CompositeOp(HloOp):
    """`stablehlo.composite "chlo.erf" %x {decomposition = @f} : ...`"""

    name = "stablehlo.composite"

    @classmethod
    def properties_of(cls, fields: dict[str, str]) -> dict[str, Attribute]:
        return {"name": StringAttr(fields.get("name", ""))}


class CustomCallOp(HloOp):
    """`stablehlo.custom_call @shape_assertion(%holds) {...} : ...`"""

    name = "stablehlo.custom_call"
    traits = traits_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        target = parser.parse_symbol_name()
        operands = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand)
        return cls.finish(parser, operands, {"call_target_name": target})


class DotGeneralOp(HloOp):
    """`stablehlo.dot_general %a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1] : ...`"""

    name = "stablehlo.dot_general"

    @classmethod
    def properties_of(cls, fields: dict[str, str]) -> dict[str, Attribute]:
        entries = [
            f"{side}_{kind}_dimensions = {dimensions.strip()}"
            for kind in ("batching", "contracting")
            for side, dimensions in zip(("lhs", "rhs"), fields.get(f"{kind}_dims", "[]x[]").split("x"), strict=True)
        ]
        properties = {"dot_dimension_numbers": _text("dot", ", ".join(entries))}
        if "algorithm" in fields:
            properties["algorithm"] = _text("dot_algorithm", fields["algorithm"].strip("<>"))
        return properties


class ConvolutionOp(HloOp):
    """`stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {...} : ...`"""

    name = "stablehlo.convolution"
    renamed: ClassVar[dict[str, str]] = {
        "stride": "window_strides",
        "pad": "padding",
        "lhs_dilate": "lhs_dilation",
        "rhs_dilate": "rhs_dilation",
        "reverse": "window_reversal",
    }

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_field() -> tuple[str, str]:
            key = parser.parse_identifier()
            parser.parse_punctuation("=")
            return key, parse_until(parser, ",", "}")

        operands = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_unresolved_operand)
        _, numbers = parse_field()
        for word in (",", "window", "="):
            parser.parse_characters(word)
        window = cls.properties_of(dict(parser.parse_comma_separated_list(parser.Delimiter.BRACES, parse_field)))
        return cls.finish(parser, operands, window | {"dimension_numbers": _text("conv", numbers)})


class ReduceOp(HloOp):
    """`stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : ...`

    Without `applies`, the body follows: `reducer(%a: tensor<f32>, %b: tensor<f32>) {...}`.
    """

    name = "stablehlo.reduce"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_input() -> tuple[UnresolvedOperand, UnresolvedOperand]:
            with parser.in_parens():
                source = parser.parse_unresolved_operand()
                parser.parse_keyword("init")
                parser.parse_punctuation(":")
                return source, parser.parse_unresolved_operand()

        sources, initials = zip(*parser.parse_comma_separated_list(parser.Delimiter.NONE, parse_input), strict=True)
        combiner = parser.parse_optional_keyword("applies") and parser.ctx.get_op(parser.parse_identifier())
        for word in ("across", "dimensions", "="):
            parser.parse_characters(word)
        op = cls.finish(parser, [*sources, *initials], {"dimensions": _integers(parse_until(parser, ":", "{"))})
        if not combiner:
            parser.parse_keyword("reducer")
            pairs = [parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_argument) for _ in sources]
            op.add_region(parser.parse_region([argument for side in zip(*pairs, strict=True) for argument in side]))
            return op
        body = Block(arg_types=[op.operands[1].type] * 2)
        combined = combiner.create(operands=body.args, result_types=body.arg_types[:1])
        body.add_ops([combined, ReturnOp.create(operands=combined.results)])
        op.add_region(Region(body))
        return op


class SliceOp(HloOp):
    """`stablehlo.slice %x [0:24, 32:64:2] : ...`"""

    name = "stablehlo.slice"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_range() -> tuple[int, int, int]:
            start = parser.parse_integer()
            parser.parse_punctuation(":")
            return (
                start,
                parser.parse_integer(),
                parser.parse_integer() if parser.parse_optional_punctuation(":") else 1,
            )

        source = parser.parse_unresolved_operand()
        ranges = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_range)
        names = enumerate(("start_indices", "limit_indices", "strides"))
        return cls.finish(
            parser, [source], {name: DenseArrayBase.from_list(i64, [x[i] for x in ranges]) for i, name in names}
        )


class TopKOp(HloOp):
    """`chlo.top_k(%x, k = 2) : tensor<8xf32> -> (tensor<2xf32>, tensor<2xi32>)`"""

    name = "chlo.top_k"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        with parser.in_parens():
            source = parser.parse_unresolved_operand()
            parse_until(parser, ")")
        parser.parse_punctuation(":")
        operand = parser.resolve_operand(source, parser.parse_type())
        parser.parse_punctuation("->")
        results = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
        return cls.create(operands=[operand], result_types=results)


class WhileOp(HloOp):
    """`stablehlo.while(%i = %zero) : tensor<i32> cond {...} do {...}`"""

    name = "stablehlo.while"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_carried() -> tuple[Parser.UnresolvedArgument, UnresolvedOperand]:
            argument = parser.parse_argument(expect_type=False)
            parser.parse_punctuation("=")
            return argument, parser.parse_unresolved_operand()

        carried = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_carried)
        parser.parse_punctuation(":")
        types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        operands = parser.resolve_operands([operand for _, operand in carried], types, parser.pos)
        arguments = [argument.resolve(kind) for (argument, _), kind in zip(carried, types, strict=True)]
        regions: list[Region] = []
        for keyword in ("cond", "do"):
            parser.parse_keyword(keyword)
            regions.append(parser.parse_region(arguments))
        return cls.create(operands=operands, result_types=types, regions=regions)


def _ops(dialect: str, names: str, **renamed: str) -> list[type[Operation]]:
    return [type(name, (HloOp,), {"name": f"{dialect}.{name}", "renamed": renamed}) for name in names.split()]


StableHLO = Dialect(
    "stablehlo",
    [
        *(ReturnOp, ConstantOp, CompareOp, CompositeOp, CustomCallOp, DotGeneralOp, ConvolutionOp, ReduceOp),
        SliceOp,
        *_ops("stablehlo", "add subtract multiply divide maximum minimum power and or xor not select clamp convert"),
        *_ops("stablehlo", "negate abs sign exponential exponential_minus_one log log_plus_one sqrt rsqrt tanh"),
        *_ops("stablehlo", "sine cosine logistic floor ceil round_nearest_even round_nearest_afz is_finite"),
        *_ops("stablehlo", "dot reshape dynamic_reshape optimization_barrier"),
        *_ops("stablehlo", "broadcast_in_dim dynamic_broadcast_in_dim", dims="broadcast_dimensions"),
        *_ops("stablehlo", "transpose", dims="permutation"),
        *_ops("stablehlo", "get_dimension_size concatenate", dim="dimension"),
        *_ops("stablehlo", "reverse", dims="dimensions"),
        *_ops("stablehlo", "iota", dim="iota_dimension"),
        *_ops("stablehlo", "pad", low="edge_padding_low", high="edge_padding_high", interior="interior_padding"),
        # We parse these only so that the import can refuse them by name, or leave them out.
        WhileOp,
        *_ops("stablehlo", "gather scatter sort reduce_window select_and_scatter if case remainder atan2 tan"),
        *_ops("stablehlo", "dynamic_slice dynamic_update_slice bitcast_convert shift_left shift_right_logical"),
        *_ops("stablehlo", "shift_right_arithmetic"),
    ],
    list(_ATTRIBUTES.values()),
)
CHLO = Dialect("chlo", [TopKOp, *_ops("chlo", "erf erfc square")])
