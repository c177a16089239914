"""Reads linalg ops by their indexing and their bodies."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr

from ...dialects.errors import UnsupportedError
from ...dialects.frontend.linalg import CONTRACTIONS, CONVOLUTIONS, ELEMENTWISE
from ...dialects.spec.convolution import Sliding
from ...dialects.support.location import name_of
from . import arithmetic, truth
from .common_ops import elementwise, iota, short_name
from .contractions import Labels, accumulated, convolved, over_loops, sliding_of, unpadded
from .graph import MAX_FOLDED_ELEMENTS, Constant, Node, constant, product, rearrange, reshape, scalar_of, transpose
from .pieces import flipped
from .reader import Deferred, Reader, Rule, SizeTest, Value, dtype_of, element_of, field_of, integers, is_truth
from .reductions import reduced
from .sizes import ONE, Shape, Size, extents, require_shape, volume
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


def read_generic(reader: Reader, op: Operation) -> Value | Sequence[Value]:
    """PyTorch's `max` also gives where the maximum lies. That second result is taken only if nothing uses it."""
    outputs = integers(op, "operandSegmentSizes")[-1]
    if outputs == 1:
        return _writing(_read_single_generic)(reader, op)
    if len(op.results) != outputs or any(result.first_use for result in op.results[1:]):
        raise UnsupportedError("cubeline cannot compile a generic with several results, such as argmax")
    labels = (_indexing(op) or ())[: 1 - outputs]
    return [_evaluate(reader, op, labels), *[Deferred(op)] * (outputs - 1)]


def _read_single_generic(reader: Reader, op: Operation) -> Node:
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
    """The op's first result over whole tensors. `labels` end with that result's, and loops that it lacks reduce."""
    operands, body = reader.nodes(op.operands[: len(labels)]), op.regions[0].block
    arguments, loops = over_loops(operands, labels, labels[-1])
    reader.loops, reader.loop_shape = loops, arguments[-1].shape
    reader.values.update(zip(body.args, arguments, strict=False))  # A map's body may lack the output.
    *_, terminator = body.ops
    value, combiner = terminator.operands[0], None
    if len(loops) > len(labels[-1]):
        running = body.args[len(labels) - 1]
        combiner, value = _combination(value, running)
    needed = _ops_behind(value, body)
    if combiner and any(argument in inner.operands for inner in needed for argument in body.args[len(labels) - 1 :]):
        raise UnsupportedError("cubeline cannot compile a reduction whose terms depend on its result")
    for inner in body.ops:
        if inner in needed:
            reader.read(inner)
    result = reader.node(value)
    result = result if result.shape else rearrange(result, (), arguments[-1].shape)
    return reduced(result, operands[-1], combiner, is_truth(terminator.operands[0])) if combiner else result


def _combination(yielded: SSAValue, running: SSAValue) -> tuple[str, SSAValue]:
    """The name of the op that combines the running result with a term, and that term."""
    last = yielded.owner
    if not isinstance(last, Operation) or len(last.operands) != 2 or list(last.operands).count(running) != 1:
        raise UnsupportedError("cubeline takes only a reduction that ends in one op of its running result and a term")
    return short_name(last), next(operand for operand in last.operands if operand is not running)


def _ops_behind(value: SSAValue, body: Block) -> set[Operation]:
    """The ops of `body` that `value` or an assertion depends on."""
    wanted, needed = {value}, set[Operation]()
    for op in reversed(body.ops):
        if op is not body.last_op and (not op.results or wanted.intersection(op.results)):
            needed.add(op)
            wanted.update(op.operands)
    return needed


def read_index(reader: Reader, op: Operation) -> Value:
    return iota(reader.loops.index(*integers(op, "dim")), reader.loop_shape, op)


def read_extract(reader: Reader, op: Operation) -> Value:
    """A lookup by the loops of the enclosing generic, which is how PyTorch broadcasts along a `?`."""
    source, indices = reader.node(op.operands[0]), [reader.value(index) for index in op.operands[1:]]
    is_in_generic = (parent := op.parent_op()) is not None and name_of(parent) == "linalg.generic"
    if is_in_generic and (found := _constant_lookup(source, indices, reader.loop_shape)):
        return found
    dims: list[int | None] = []
    for dim, index in enumerate(op.operands[1:]):
        if forwards := _counted_back(reader, index, source.shape[dim]):
            source = flipped(source, dim)
        dims.append(_dimension_of(reader, forwards or index))
    if any(dim is None and size != ONE for dim, size in zip(dims, source.shape, strict=True)):
        raise UnsupportedError("cubeline does not compile gathers, which look up single elements of a tensor")
    return rearrange(source, dims, reader.loop_shape if set(dims) - {None} else ())


def _constant_lookup(source: Node, indices: Sequence[Value], shape: Shape) -> Node | None:
    """One that takes every element in order, as in PyTorch's GroupNorm, is a reshape. One in a constant folds."""
    arrays = [index.array for index in indices if isinstance(index, Constant)]
    sizes = extents(source.shape)
    if not arrays or len(arrays) < len(indices) or DYNAMIC_INDEX in (*sizes, *extents(shape)):
        return None
    if isinstance(source, Constant):
        found = np.broadcast_to(source.array, sizes)[tuple(arrays)]
        return constant(found, source.dtype, shape if found.ndim else ())
    if volume(source.shape) != volume(shape) or math.prod(sizes) > MAX_FOLDED_ELEMENTS:
        return None
    places = np.broadcast_to(np.ravel_multi_index(arrays, sizes), extents(shape))
    return reshape(source, shape) if np.array_equal(places.ravel(), np.arange(places.size)) else None


def _counted_back(reader: Reader, index: SSAValue, size: Size) -> SSAValue | None:
    """`i`, if the index is `size - 1 - i`, as in PyTorch's `flip`."""
    if isinstance(op := index.owner, Operation) and name_of(op) == "arith.subi":
        return op.operands[1] if reader.sizes(op.operands[0]) == (Size(size.extent - 1),) else None
    return None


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
    raise UnsupportedError("cubeline does not compile gathers, which look up single elements of a tensor")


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
    "map": read_map,
    "reduce": read_reduce,
    "transpose": read_transpose,
    "broadcast": read_broadcast,
}
RULES: dict[str, Rule] = {
    **{f"linalg.{name}": _writing(compute) for name, compute in _COMPUTATIONS.items()},
    "linalg.generic": read_generic,
    "linalg.index": read_index,
    "tensor.extract": read_extract,
}
