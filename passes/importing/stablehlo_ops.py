"""Reads the StableHLO ops that are not plain arithmetic."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Block, Operation

from ...dialects.errors import UnsupportedError
from ...dialects.machine.dtypes import BF16, F8E4M3, F8E5M2, F16, F32, DType
from . import arithmetic, common_ops, truth
from .contractions import accumulated, convolved, over_loops, sliding_of, unpadded
from .graph import Node, cast, constant, product, rearrange, transpose
from .pieces import flipped
from .reader import Reader, Rule, Value, dtype_of, extents_of, field_of, integers, is_truth
from .reductions import reduced
from .sizes import static

_PREDICATES = {"GT": "ogt", "GE": "oge", "LT": "olt", "LE": "ole", "EQ": "oeq", "NE": "une"}
_PRECISIONS = {str(dtype.mlir): dtype for dtype in (F32, F16, BF16, F8E4M3, F8E5M2)}
_RAW_ROLES = (
    ("input_batch", "input_feature", "input_spatial"),
    ("kernel_output_feature", "kernel_input_feature", "kernel_spatial"),
    ("output_batch", "output_feature", "output_spatial"),
)


def _dimension_lists(text: str) -> dict[str, list[int]]:
    """Each `name_dimensions = [...]` of an attribute. Its printed form is all that every definition of it shares."""
    found = re.findall(r"(\w+)_dimensions?\s*=\s*(\[[^]]*]|\d+)", text)
    return defaultdict(list, {name: [int(dim) for dim in re.findall(r"-?\d+", dims)] for name, dims in found})


def read_dot_general(reader: Reader, op: Operation) -> Value:
    lists = _dimension_lists(str(field_of(op, "dot_dimension_numbers")))
    batch_a, batch_b, summed_a, summed_b = (
        lists[key] for key in ("lhs_batching", "rhs_batching", "lhs_contracting", "rhs_contracting")
    )
    batch, summed = zip(batch_a, batch_b, strict=True), zip(summed_a, summed_b, strict=True)
    return _dot(reader, op, list(batch), list(summed))


def read_dot(reader: Reader, op: Operation) -> Value:
    return _dot(reader, op, [], [(len(reader.node(op.operands[0]).shape) - 1, 0)])


def _dot(reader: Reader, op: Operation, batch: Sequence[tuple[int, int]], summed: Sequence[tuple[int, int]]) -> Node:
    a, b = (_as_factor(reader.node(operand), op, position) for position, operand in enumerate(op.operands))
    left, right = [f"a{dim}" for dim in range(len(a.shape))], [f"b{dim}" for dim in range(len(b.shape))]
    for own, other in (*batch, *summed):
        right[other] = left[own]
    result = [left[own] for own, _ in batch] + [label for label in left + right if (left + right).count(label) == 1]
    (a, b), _ = over_loops([a, b], [left, right], result)
    return _as_result(product(a, b, len(result)), op)


def _as_factor(node: Node, op: Operation, position: int) -> Node:
    """An operand of a dot or a convolution, as it is multiplied."""
    result, is_boolean = dtype_of(op.result_types[0]), is_truth(op.operands[position])
    if is_truth(op.results[0]) and not is_boolean:
        raise UnsupportedError("cubeline cannot sum numbers as i1")
    if precision := _precision(op, ("lhs", "rhs")[position]):
        node = cast(node, precision)
    elif is_boolean:
        node = truth.as_number(node, result)
    elif node.dtype.is_float and not result.is_float:
        raise UnsupportedError(f"cubeline cannot sum floats as {result}")
    return cast(node, result) if result.is_float and not node.dtype.is_float else node


def _precision(op: Operation, side: str) -> DType | None:
    """The type that a dot's `algorithm` rounds one operand to. The specification forbids using another algorithm."""
    if (algorithm := field_of(op, "algorithm")) is None:
        return None
    fields = dict(re.findall(r"(\w+)\s*=\s*(\w+)", str(algorithm)))
    counts = {fields[name] for name in ("lhs_component_count", "rhs_component_count", "num_primitive_operations")}
    precision = _PRECISIONS.get(fields[f"{side}_precision_type"])
    if precision is None or counts != {"1"} or fields["accumulation_type"] != "f32":
        raise UnsupportedError(f"cubeline takes an algorithm of one product of {', '.join(_PRECISIONS)}, summed in f32")
    return precision


def _as_result(total: Node, op: Operation) -> Node:
    return accumulated(total, constant(0, dtype_of(op.result_types[0]), total.shape), is_truth(op.results[0]))


def read_convolution(reader: Reader, op: Operation) -> Value:
    layouts = _convolution_layouts(str(field_of(op, "dimension_numbers")))
    for name, plain, kind in (
        ("feature_group_count", 1, "grouped or depthwise"),
        ("batch_group_count", 1, "grouped"),
        ("lhs_dilation", 1, "transposed"),
        ("window_reversal", 0, "reversed"),
    ):
        if set(integers(op, name)) - {plain}:
            raise UnsupportedError(f"cubeline does not compile {kind} convolutions: this one has a {name}")
    image, padding = unpadded(reader.value(op.operands[0]), layouts[0])
    padding = [given + own for given, own in zip(padding, integers(op, "padding") or [0] * 4, strict=True)]
    factors = _as_factor(image, op, 0), _as_factor(reader.node(op.operands[1]), op, 1)
    sliding = sliding_of(integers(op, "window_strides"), integers(op, "rhs_dilation"))
    return _as_result(convolved(*factors, layouts, sliding, padding), op)


def _convolution_layouts(text: str) -> list[str]:
    """From `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`, or from the `raw` form that gives each dimension's place."""
    if "raw" in text:
        places = _dimension_lists(text)
        orders = [[*(places[x] or [0]), *(places[y] or [0]), *places[spatial]] for x, y, spatial in _RAW_ROLES]
    else:
        spelt = [re.findall(r"\w+", dims) for dims in re.findall(r"\[([^]]*)]", text)]
        orders = [
            [dims.index(letter) for letter in (*letters, *sorted(set(dims) - set(letters)))]
            for dims, letters in zip(spelt, ("bf", "oi", "bf"), strict=True)
        ]
    if [len(order) for order in orders] != [4, 4, 4]:
        raise UnsupportedError("cubeline takes only 2-D convolutions")
    return [
        "".join(letters[order.index(place)] for place in range(4))
        for order, letters in zip(orders, ("nchw", "fchw", "nfhw"), strict=True)
    ]


def read_reduce(reader: Reader, op: Operation) -> Value:
    if len(op.results) != 1:
        raise UnsupportedError("cubeline cannot compile a reduction of several tensors, such as argmax")
    combiner = _combiner(op.regions[0].block)
    # The body may compute in a wider type than the operands have.
    source, initial = (common_ops.elementwise("convert", [reader.node(x)], x, op.results[0]) for x in op.operands)
    dropped = integers(op, "dimensions")
    kept = [dim for dim in range(len(source.shape)) if dim not in dropped]
    terms = transpose(source, kept + dropped)
    return reduced(terms, rearrange(initial, (), terms.shape[: len(kept)]), combiner, is_truth(op.results[0]))


def _combiner(body: Block) -> str:
    *_, terminator = body.ops
    combiner = terminator.operands[0].owner
    if not isinstance(combiner, Operation) or set(combiner.operands) != set(body.args):
        raise UnsupportedError("cubeline takes only a reduction whose body returns one op of its two arguments")
    return common_ops.short_name(combiner)


def read_broadcast(reader: Reader, op: Operation) -> Value:
    if reader.has_sizes(op.operands[0]) and extents_of(op.result_types[0]) == (1,):
        return reader.value(op.operands[0])
    declared = extents_of(op.result_types[0])
    shape = common_ops.known(reader.sizes(*op.operands[1:])) if DYNAMIC_INDEX in declared else static(declared)
    return rearrange(reader.node(op.operands[0]), integers(op, "broadcast_dimensions"), shape)


def read_compare(reader: Reader, op: Operation) -> Value:
    if re.search("TOTALORDER|UNSIGNED", str(field_of(op, "compare_type"))) and not is_truth(op.operands[0]):
        raise UnsupportedError("cubeline compares floats and signed integers only")
    (direction,) = re.findall(r"\b[A-Z]{2}\b", str(field_of(op, "comparison_direction")))
    return common_ops.comparison(reader, op, _PREDICATES[direction])


def read_composite(reader: Reader, op: Operation) -> Value | Sequence[Value]:
    """One that stands for a CHLO op is taken as that op, which is shorter than its decomposition."""
    dialect, _, name = field_of(op, "name").data.partition(".")
    if dialect == "chlo" and name in arithmetic.OPERATIONS:
        return common_ops.elementwise(name, reader.nodes(op.operands), op.operands[-1], op.results[0])
    return common_ops.read_call(reader, op)


def read_custom_call(reader: Reader, op: Operation) -> Value | Sequence[Value]:
    if (target := field_of(op, "call_target_name").data) != "shape_assertion":
        raise UnsupportedError(f"cubeline cannot compile a call of {target}")
    return common_ops.read_assertion(reader, op)


def read_pad(reader: Reader, op: Operation) -> Value:
    if any(integers(op, "interior_padding")):
        raise UnsupportedError("cubeline cannot pad between elements")
    source, filler = reader.nodes(op.operands)
    return common_ops.padded(op, source, filler, integers(op, "edge_padding_low"), integers(op, "edge_padding_high"))


def read_slice(reader: Reader, op: Operation) -> Value:
    shape = static(extents_of(op.result_types[0]))
    return common_ops.window(reader.node(op.operands[0]), integers(op, "start_indices"), shape, integers(op, "strides"))


def read_iota(reader: Reader, op: Operation) -> Value:
    return common_ops.iota(integers(op, "iota_dimension")[0], static(extents_of(op.result_types[0])), op)


_RULES: dict[str, Rule] = {
    "broadcast_in_dim": read_broadcast,
    "compare": read_compare,
    "composite": read_composite,
    "concatenate": lambda reader, op: common_ops.concatenation(reader, op, *integers(op, "dimension")),
    "constant": common_ops.read_constant,
    "convolution": read_convolution,
    "custom_call": read_custom_call,
    "dot": read_dot,
    "dot_general": read_dot_general,
    "dynamic_broadcast_in_dim": read_broadcast,
    "dynamic_reshape": common_ops.read_reshape,
    "get_dimension_size": lambda reader, op: common_ops.dimension(reader, op, *integers(op, "dimension")),
    "iota": read_iota,
    "is_finite": lambda reader, op: arithmetic.greater(math.inf, arithmetic.absolute(reader.node(op.operands[0]))),
    "optimization_barrier": lambda reader, op: reader.nodes(op.operands),
    "pad": read_pad,
    "reduce": read_reduce,
    "reshape": common_ops.read_reshape,
    "reverse": lambda reader, op: reduce(flipped, integers(op, "dimensions"), reader.node(op.operands[0])),
    "slice": read_slice,
    "transpose": lambda reader, op: transpose(reader.node(op.operands[0]), integers(op, "permutation")),
}
RULES = {f"stablehlo.{name}": rule for name, rule in _RULES.items()}
