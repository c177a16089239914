"""Reads the StableHLO ops that are not plain arithmetic."""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Operation

from ...dialects.errors import UnsupportedError
from ...dialects.support.location import name_of
from . import arithmetic, common_ops
from .contractions import accumulated, convolved, over_loops, sliding_of
from .graph import Node, cast, product, rearrange, total, transpose
from .reader import Reader, Rule, Value, dtype_of, extents_of, field_of, integers
from .sizes import static

_PREDICATES = {"GT": "ogt", "GE": "oge", "LT": "olt", "LE": "ole", "EQ": "oeq", "NE": "une"}


def read_dot_general(reader: Reader, op: Operation) -> Value:
    # The printed form is the one thing that every definition of this attribute shares.
    text = str(field_of(op, "dot_dimension_numbers"))
    lists = dict(re.findall(r"(\w+)_dimensions\s*=\s*\[([^]]*)]", text))
    batch_a, batch_b, summed_a, summed_b = (
        [int(dim) for dim in re.findall(r"-?\d+", lists.get(key, ""))]
        for key in ("lhs_batching", "rhs_batching", "lhs_contracting", "rhs_contracting")
    )
    batch, summed = zip(batch_a, batch_b, strict=True), zip(summed_a, summed_b, strict=True)
    return _dot(reader, op, list(batch), list(summed))


def read_dot(reader: Reader, op: Operation) -> Value:
    return _dot(reader, op, [], [(len(reader.node(op.operands[0]).shape) - 1, 0)])


def _dot(reader: Reader, op: Operation, batch: Sequence[tuple[int, int]], summed: Sequence[tuple[int, int]]) -> Node:
    dtype = dtype_of(op.result_types[0])
    a, b = (cast(node, dtype) if dtype.is_float > node.dtype.is_float else node for node in reader.nodes(op.operands))
    left, right = [f"a{dim}" for dim in range(len(a.shape))], [f"b{dim}" for dim in range(len(b.shape))]
    for own, other in (*batch, *summed):
        right[other] = left[own]
    result = [left[own] for own, _ in batch] + [label for label in left + right if (left + right).count(label) == 1]
    (a, b), _ = over_loops([a, b], [left, right], result)
    return arithmetic.convert(product(a, b, len(result)), dtype)


def read_convolution(reader: Reader, op: Operation) -> Value:
    layouts = [re.sub(r"[\s,]", "", dims) for dims in re.findall(r"\[([^]]*)]", str(field_of(op, "dimension_numbers")))]
    if [len(layout) for layout in layouts] != [4, 4, 4]:
        raise UnsupportedError("cubeline takes only 2-D convolutions")
    for name, plain in (
        ("feature_group_count", 1),
        ("batch_group_count", 1),
        ("lhs_dilation", 1),
        ("window_reversal", 0),
    ):
        if set(integers(op, name)) - {plain}:
            raise UnsupportedError(f"cubeline cannot compile a convolution with a {name}")
    letters = [("bf01", "nchw"), ("oi01", "fchw"), ("bf01", "nfhw")]
    layouts = [layout.translate(str.maketrans(*pair)) for layout, pair in zip(layouts, letters, strict=True)]
    sliding = sliding_of(*(integers(op, name) for name in ("window_strides", "rhs_dilation", "padding")))
    result = convolved(reader.value(op.operands[0]), reader.node(op.operands[1]), layouts, sliding)
    return arithmetic.convert(result, dtype_of(op.result_types[0]))


def read_reduce(reader: Reader, op: Operation) -> Value:
    body = op.regions[0].block
    combiner, *others = body.ops
    if name_of(combiner) != "stablehlo.add" or len(others) != 1 or set(combiner.operands) != set(body.args):
        raise UnsupportedError(f"cubeline cannot compile a reduction by {name_of(combiner)}, only sums")
    source, initial = reader.nodes(op.operands)
    summed = integers(op, "dimensions")
    kept = [dim for dim in range(len(source.shape)) if dim not in summed]
    result = total(transpose(source, kept + summed), len(kept))
    return accumulated(result, rearrange(initial, (), result.shape))


def read_broadcast(reader: Reader, op: Operation) -> Value:
    if not isinstance(reader.value(op.operands[0]), Node) and extents_of(op.result_types[0]) == (1,):
        return reader.value(op.operands[0])
    declared = extents_of(op.result_types[0])
    shape = common_ops.known(reader.sizes(*op.operands[1:])) if DYNAMIC_INDEX in declared else static(declared)
    return rearrange(reader.node(op.operands[0]), integers(op, "broadcast_dimensions"), shape)


def read_compare(reader: Reader, op: Operation) -> Value:
    if re.search("TOTALORDER|UNSIGNED", str(field_of(op, "compare_type"))):
        raise UnsupportedError("cubeline compares floats and signed integers only")
    (direction,) = re.findall(r"\b[A-Z]{2}\b", str(field_of(op, "comparison_direction")))
    return common_ops.comparison(reader, op, _PREDICATES[direction])


def read_composite(reader: Reader, op: Operation) -> Value | Sequence[Value]:
    """One that stands for a CHLO op is taken as that op, which is shorter than its decomposition."""
    dialect, _, name = field_of(op, "name").data.partition(".")
    if dialect == "chlo" and name in arithmetic.OPERATIONS:
        return cast(arithmetic.OPERATIONS[name](*reader.nodes(op.operands)), dtype_of(op.result_types[0]))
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
    "concatenate": common_ops.read_size_arithmetic,
    "constant": common_ops.read_constant,
    "convolution": read_convolution,
    "custom_call": read_custom_call,
    "dot": read_dot,
    "dot_general": read_dot_general,
    "dynamic_broadcast_in_dim": read_broadcast,
    "dynamic_reshape": common_ops.read_reshape,
    "get_dimension_size": lambda reader, op: common_ops.dimension(reader, op, *integers(op, "dimension")),
    "iota": read_iota,
    "optimization_barrier": lambda reader, op: reader.nodes(op.operands),
    "pad": read_pad,
    "reduce": read_reduce,
    "reshape": common_ops.read_reshape,
    "slice": read_slice,
    "transpose": lambda reader, op: transpose(reader.node(op.operands[0]), integers(op, "permutation")),
}
RULES = {f"stablehlo.{name}": rule for name, rule in _RULES.items()}
