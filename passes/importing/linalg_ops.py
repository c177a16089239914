"""Reads linalg ops by their indexing and their bodies."""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr

from ...dialects.errors import UnsupportedError
from ...dialects.frontend.linalg import CONTRACTIONS, CONVOLUTIONS, ELEMENTWISE
from ...dialects.spec.convolution import Sliding
from ...dialects.support.location import name_of
from . import arithmetic, truth
from .common_ops import elementwise, iota, short_name
from .contractions import Labels, accumulated, convolved, over_loops, sliding_of, unpadded
from .graph import Node, product, rearrange, scalar_of, total, transpose
from .reader import Reader, Rule, SizeTest, Value, dtype_of, element_of, field_of, integers, is_truth
from .sizes import ONE, Size, require_shape
from .windows import as_convolution


def _writing(compute: Callable[[Reader, Operation], Node]) -> Rule:
    """The rule of an op whose last operand is its destination."""

    def read(reader: Reader, op: Operation) -> Value:
        if "unsigned" in str(field_of(op, "cast")):
            raise UnsupportedError("the chip has no unsigned integers")
        result = compute(reader, op)
        require_shape(result.shape, reader.node(op.operands[-1]).shape)
        if isinstance(op.operands[-1].type, MemRefType):
            reader.values[op.operands[-1]] = result
        return result

    return read


def _label(expression: AffineExpr) -> int | None:
    if isinstance(expression, AffineDimExpr):
        return expression.position
    if expression == AffineConstantExpr(0):
        return None
    raise UnsupportedError(f"cubeline cannot compile the index {expression}")


def _indexing(op: Operation) -> list[Labels] | None:
    maps = field_of(op, "indexing_maps")
    return maps and [[_label(result) for result in attribute.data.results] for attribute in maps]


def _as_output(node: Node, source: SSAValue, output: SSAValue) -> Node:
    """A named op first casts each input, as a signed number, to the type of its `outs`."""
    if element_of(source.type) == element_of(output.type):
        return node
    if is_truth(output):
        raise UnsupportedError("cubeline cannot cast a number to i1")
    dtype = dtype_of(output.type)
    return truth.as_number(truth.signed(node), dtype) if is_truth(source) else arithmetic.convert(node, dtype)


def read_contraction(reader: Reader, op: Operation) -> Node:
    labels = _indexing(op) or CONTRACTIONS[short_name(op)].replace("->", ",").split(",")
    operands = reader.nodes(op.operands)
    if any(scalar_of(zero_point) != 0 for zero_point in operands[2:-1]):
        raise UnsupportedError("cubeline takes only zero points of 0")
    initial, output = operands[-1], op.operands[-1]
    operands[:2] = (_as_output(operands[i], op.operands[i], output) for i in range(2))
    (a, b, *_), _ = over_loops(operands, labels, labels[-1])
    return accumulated(product(a, b, len(initial.shape)), initial, is_truth(output))


def read_convolution(reader: Reader, op: Operation) -> Node:
    image, weights = short_name(op).split("_")[-2:]
    sliding = sliding_of(integers(op, "strides"), integers(op, "dilations"))
    return _convolve(reader, op.operands, (image, weights, image.replace("c", "f")), sliding)


def _convolve(reader: Reader, operands: Sequence[SSAValue], layouts: Sequence[str], sliding: Sliding) -> Node:
    image, weights, output = operands
    pixels, padding = unpadded(reader.value(image), layouts[0])
    factors = _as_output(pixels, image, output), _as_output(reader.node(weights), weights, output)
    return accumulated(convolved(*factors, layouts, sliding, padding), reader.node(output), is_truth(output))


def read_generic(reader: Reader, op: Operation) -> Node:
    if integers(op, "operandSegmentSizes")[-1] != 1:
        raise UnsupportedError("cubeline takes a generic with one result, which is elementwise or a sum")
    maps = [attribute.data for attribute in field_of(op, "indexing_maps")]
    if len(maps) == 3 and _multiplies_and_adds(op.regions[0].block):
        for image, weights in ((0, 1), (1, 0)):
            if found := as_convolution(maps[image], maps[weights], maps[2]):
                return _convolve(reader, [op.operands[i] for i in (image, weights, 2)], *found)
    return _evaluate(reader, op, _indexing(op) or ())


def _multiplies_and_adds(body: Block) -> bool:
    """Whether it adds the product of its two inputs, perhaps widened, to its output."""

    def operands(value: SSAValue, *names: str) -> Sequence[SSAValue]:
        return value.owner.operands if isinstance(value.owner, Operation) and name_of(value.owner) in names else ()

    terms = operands(body.ops.last.operands[0], "arith.addf", "arith.addi") if body.ops.last else ()
    factors = [factor for term in terms for factor in operands(term, "arith.mulf", "arith.muli")]
    sources = {(*operands(factor, "arith.extf", "arith.extsi"), factor)[0] for factor in factors}
    return not is_truth(body.args[2]) and body.args[2] in terms and sources == set(body.args[:2])


def read_map(reader: Reader, op: Operation) -> Node:
    return _evaluate(reader, op, [range(len(reader.node(op.operands[-1]).shape))] * len(op.operands))


def read_reduce(reader: Reader, op: Operation) -> Node:
    if len(op.operands) != 2:
        raise UnsupportedError("cubeline cannot compile a reduction of several tensors")
    dims = range(len(reader.node(op.operands[0]).shape))
    return _evaluate(reader, op, [dims, [dim for dim in dims if dim not in integers(op, "dimensions")]])


def _evaluate(reader: Reader, op: Operation, labels: Sequence[Labels]) -> Node:
    """The op's body over whole tensors. Loops that the result lacks must be sums."""
    operands, body = reader.nodes(op.operands), op.regions[0].block
    initial, rank = operands[-1], len(labels[-1])
    arguments, loops = over_loops(operands, labels, labels[-1])
    reader.loops, reader.loop_shape = loops, arguments[-1].shape
    reader.values.update(zip(body.args, arguments, strict=False))  # A map's body may lack the output.
    *ops, terminator = body.ops
    addition = _addition(body) if len(loops) > rank else None
    for inner in ops:
        if inner is not addition:
            reader.read(inner)
    results = addition.operands if addition else terminator.operands
    (result,) = reader.nodes([value for value in results if not addition or value is not body.args[-1]])
    result = result if result.shape else rearrange(result, (), arguments[-1].shape)
    return accumulated(total(result, rank), initial, is_truth(body.args[-1])) if addition else result


def _addition(body: Block) -> Operation:
    """The op that adds a term to the running sum."""
    last = body.ops.last.operands[0].owner if body.ops.last else None
    if last is not body.args[-1].get_user_of_unique_use() or not isinstance(last, Operation):
        raise UnsupportedError("cubeline cannot compile a reduction other than a sum")
    additions = ("arith.ori",) if is_truth(body.args[-1]) else ("arith.addf", "arith.addi")
    if name_of(last) not in additions or not last.results[0].has_one_use():
        raise UnsupportedError(f"cubeline cannot compile a reduction by {name_of(last)}, only sums")
    return last


def read_index(reader: Reader, op: Operation) -> Value:
    return iota(reader.loops.index(*integers(op, "dim")), reader.loop_shape, op)


def read_extract(reader: Reader, op: Operation) -> Value:
    """A lookup by the loops of the enclosing generic, which is how PyTorch broadcasts along a `?`."""
    source = reader.node(op.operands[0])
    dims = [_dimension_of(reader, index) for index in op.operands[1:]]
    if any(dim is None and size != ONE for dim, size in zip(dims, source.shape, strict=True)):
        raise UnsupportedError("cubeline cannot look up single elements of a tensor")
    return rearrange(source, dims, reader.loop_shape if set(dims) - {None} else ())


def _dimension_of(reader: Reader, index: SSAValue) -> int | None:
    if reader.sizes(index) == (Size(0),):
        return None
    if isinstance(op := index.owner, Operation):
        if name_of(op) == "linalg.index":
            return reader.loops.index(*integers(op, "dim"))
        # `size == 1 ? 0 : i` is `i`, once the size is required to be the loop's.
        test = name_of(op) == "arith.select" and reader.value(op.operands[0])
        if isinstance(test, SizeTest) and test.sides[1] == (ONE,) and _dimension_of(reader, op.operands[1]) is None:
            return _dimension_of(reader, op.operands[2])
    raise UnsupportedError("cubeline cannot look up single elements of a tensor")


def read_named_elementwise(reader: Reader, op: Operation) -> Node:
    operands = reader.nodes(op.operands)
    if labels := _indexing(op):
        operands, _ = over_loops(operands, labels, labels[-1])
    *inputs, result = operands
    name = kind.data if (kind := field_of(op, "kind")) else short_name(op).replace("fill", "copy")
    if name not in arithmetic.OPERATIONS:
        raise UnsupportedError(f"cubeline cannot compile {name}")
    output, first = op.operands[-1], int(name == "select")  # A condition is not cast.
    inputs[first:] = (_as_output(inputs[i], op.operands[i], output) for i in range(first, len(inputs)))
    value = inputs[0] if name == "copy" else elementwise(name, inputs, output, output)
    return value if value.shape else rearrange(value, (), result.shape)


def read_transpose(reader: Reader, op: Operation) -> Node:
    return transpose(reader.node(op.operands[0]), integers(op, "permutation"))


def read_broadcast(reader: Reader, op: Operation) -> Node:
    source, result = reader.nodes(op.operands)
    dims = [dim for dim in range(len(result.shape)) if dim not in integers(op, "dimensions")]
    return rearrange(source, dims, result.shape)


_COMPUTATIONS = {
    **dict.fromkeys(CONTRACTIONS, read_contraction),
    **dict.fromkeys(CONVOLUTIONS, read_convolution),
    **dict.fromkeys(ELEMENTWISE, read_named_elementwise),
    "generic": read_generic,
    "map": read_map,
    "reduce": read_reduce,
    "transpose": read_transpose,
    "broadcast": read_broadcast,
}
RULES: dict[str, Rule] = {
    **{f"linalg.{name}": _writing(compute) for name, compute in _COMPUTATIONS.items()},
    "linalg.index": read_index,
    "tensor.extract": read_extract,
}
