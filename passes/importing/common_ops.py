"""Reads the ops that all frontends share: constants, arithmetic, shapes and calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects import arith, func
from xdsl.dialects.builtin import DYNAMIC_INDEX, Builtin, DenseIntOrFPElementsAttr, DenseResourceAttr, MemRefType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)
from xdsl.traits import SymbolTable

from ...dialects.errors import InputError, UnsupportedError
from ...dialects.machine import F32
from ...dialects.support.location import name_of
from . import arithmetic, truth
from .contractions import cropped
from .graph import Array, Constant, Node, cast, constant, rearrange, require_foldable, reshape, scalar_of
from .pieces import concatenated, inserted, stepped, surrounded
from .reader import (
    Deferred,
    Padded,
    Reader,
    Rule,
    Sizes,
    SizeTest,
    Value,
    dtype_of,
    extents_of,
    field_of,
    integers,
    is_truth,
)
from .sizes import ONE, Shape, Size, extents, require_shape, static, volume

_RESOURCE_HEADER = len("0x") + 8
"""Characters before a resource's data: its alignment takes four bytes."""


def short_name(op: Operation) -> str:
    return name_of(op).rpartition(".")[2]


def read_constant(reader: Reader, op: Operation) -> Value:
    kind, attribute = op.result_types[0], field_of(op, "value")
    dtype, shape, is_boolean = dtype_of(kind), extents_of(kind), is_truth(op.results[0])
    if isinstance(attribute, DenseIntOrFPElementsAttr):
        data = attribute.data.data
    elif isinstance(attribute, DenseResourceAttr):
        resources: Any = Builtin.get_interface(OpAsmDialectInterface)
        if not (blob := resources.lookup(attribute.resource_handle.data)):
            raise InputError(f"there is no data for the resource {attribute.resource_handle.data}")
        data = bytes.fromhex(blob[_RESOURCE_HEADER:])
    else:
        return constant(bool(attribute.value.data) if is_boolean else attribute.value.data, dtype)
    array: Array = np.frombuffer(data, np.bool_ if is_boolean else dtype.numpy)
    is_repeated = array.size > 0 and data.startswith(memoryview(data)[array.itemsize :])
    return constant(array[0] if is_repeated else array.reshape(shape), dtype, static(shape))


def iota(dim: int, shape: Shape, op: Operation) -> Value:
    """Each element's place along `dim`."""
    if shape[dim].extent == DYNAMIC_INDEX:
        return Deferred(op)
    require_foldable([shape[dim].extent])
    return rearrange(constant(np.arange(shape[dim].extent), dtype_of(op.result_types[0])), [dim], shape)


def read_elementwise(reader: Reader, op: Operation) -> Value:
    if isinstance(op.result_types[0], MemRefType):
        raise UnsupportedError("cubeline cannot choose between memrefs")
    if reader.has_sizes(*op.operands):
        return read_size_arithmetic(reader, op)
    if any(integers(op, "roundingmode")):
        raise UnsupportedError("cubeline rounds only to nearest even")
    return elementwise(short_name(op), reader.nodes(op.operands), op.operands[-1], op.results[0])


def elementwise(name: str, operands: Sequence[Node], source: SSAValue, result: SSAValue) -> Node:
    """The operation `name`, from the element type of `source` to that of `result`."""
    dtype = dtype_of(result.type)
    if name == "select":
        return cast(arithmetic.select(*operands), dtype)
    if is_truth(source):
        if name not in truth.LOGIC:
            raise UnsupportedError("cubeline cannot compile this op on truth values")
        return truth.as_number(truth.LOGIC[name](*operands), dtype)
    if is_truth(result) and name == "convert":
        return arithmetic.invert(arithmetic.equal(operands[0], 0))
    if is_truth(result) or name not in arithmetic.OPERATIONS:
        raise UnsupportedError(f"cubeline cannot compile {name} on the bits of integers")
    return arithmetic.convert(arithmetic.OPERATIONS[name](*operands), dtype)


def read_size_arithmetic(reader: Reader, op: Operation) -> Value:
    """Follows sizes as far as shapes need. The rest serves assertions, and is refused if a tensor needs it."""
    if len(extents_of(op.result_types[0])) > 1:
        reader.nodes(op.operands)
    match short_name(op), reader.sizes(*op.operands):
        case "index_cast" | "convert" | "reshape" | "concatenate" | "from_elements", [*sizes]:
            return Sizes(op, tuple(sizes))
        case "muli" | "multiply", [a, b]:
            return Sizes(op, (a * b,))
        case "divsi" | "floordivsi" | "divui" | "divide", [a, b] if quotient := a.over(b):
            return Sizes(op, (quotient,))
        case "apply", [*sizes] if size := _affine_size(field_of(op, "map").data, sizes):
            return Sizes(op, (size,))
        case "select", _ if isinstance(condition := reader.value(op.operands[0]), Constant):
            return reader.value(op.operands[1 if condition.array.all() else 2])
        case _:
            return Deferred(op)


def _affine_size(function: AffineMap, sizes: Sequence[Size]) -> Size | None:
    def evaluate(expression: AffineExpr) -> Size | None:
        match expression:
            case AffineConstantExpr():
                return Size(expression.value)
            case AffineDimExpr():
                return sizes[expression.position]
            case AffineSymExpr():
                return sizes[function.num_dims + expression.position]
            case AffineBinaryOpExpr() if (a := evaluate(expression.lhs)) and (b := evaluate(expression.rhs)):
                return {AffineBinaryOpKind.Mul: a * b, AffineBinaryOpKind.FloorDiv: a.over(b)}.get(expression.kind)
            case _:
                return None

    return evaluate(function.results[0])


def comparison(reader: Reader, op: Operation, predicate: str) -> Value:
    if not reader.has_sizes(*op.operands):
        return arithmetic.compare(predicate, *reader.nodes(op.operands))
    left, right = (reader.sizes(operand) for operand in op.operands)
    if left and right == (Size(0),) and predicate in ("olt", "oge") and left[0].factor >= 0:
        return constant(predicate == "oge", F32)
    return SizeTest(op, (left, right)) if left and right and predicate == "oeq" else Deferred(op)


def read_cmpf(reader: Reader, op: Operation) -> Value:
    return comparison(reader, op, arith.CMPF_COMPARISON_OPERATIONS[integers(op, "predicate")[0]])


def read_cmpi(reader: Reader, op: Operation) -> Value:
    predicate = arith.CMPI_COMPARISON_OPERATIONS[integers(op, "predicate")[0]]
    ordered = f"o{predicate[-2:]}"
    if is_truth(op.operands[0]) and predicate[0] == "s":
        return arithmetic.compare(ordered, *map(truth.signed, reader.nodes(op.operands)))
    return comparison(reader, op, "unsigned" if predicate[0] == "u" and not is_truth(op.operands[0]) else ordered)


def read_assertion(reader: Reader, op: Operation) -> Sequence[Value]:
    condition = reader.value(op.operands[0])
    if isinstance(condition, SizeTest):
        require_shape(*condition.sides)
    elif isinstance(condition, Node) and scalar_of(condition) != 1:
        raise UnsupportedError("cubeline takes assertions on shapes only")
    return ()


def read_call(reader: Reader, op: Operation) -> Sequence[Value]:
    symbol = field_of(op, "callee") or field_of(op, "decomposition")
    callee = SymbolTable.lookup_symbol(op, symbol)
    if not isinstance(callee, func.FuncOp) or len(callee.body.blocks) != 1:
        raise UnsupportedError(f"{symbol} is not a function of one block in this module")
    if callee.is_ancestor(op):
        raise UnsupportedError(f"{symbol} calls itself")
    body = callee.body.block
    memrefs = [pair for pair in zip(op.operands, body.args, strict=True) if isinstance(pair[0].type, MemRefType)]
    if len(dict(memrefs)) < len(memrefs) or any(isinstance(kind, MemRefType) for kind in op.result_types):
        raise UnsupportedError("cubeline cannot follow a memref that a call takes twice, or returns")
    results = reader.evaluate(body, [reader.value(operand) for operand in op.operands])
    reader.values.update((operand, reader.values[argument]) for operand, argument in memrefs)
    return results


def result_shape(reader: Reader, op: Operation, dynamic: Sequence[SSAValue]) -> list[Size | None]:
    """The shape of the result, with `dynamic` for its `?` dimensions. A size that we cannot follow is None."""
    return _mixed(reader, extents_of(op.result_types[0]), dynamic)


def _mixed(reader: Reader, declared: Sequence[int], dynamic: Sequence[SSAValue]) -> list[Size | None]:
    given = iter(dynamic)
    return [(reader.sizes(next(given)) or [None])[0] if size == DYNAMIC_INDEX else Size(size) for size in declared]


def known(shape: Sequence[Size | None] | None) -> Shape:
    sizes = tuple(size for size in shape or () if size)
    if shape is None or len(sizes) < len(shape):
        raise UnsupportedError("cubeline follows a ? dimension through products and exact quotients only")
    return sizes


def completed(shape: Sequence[Size | None], total: Size) -> Shape:
    """`shape` with its one unknown size, if it has one, set so that it holds `total` elements."""
    if sum(size is None for size in shape) != 1:
        return known(shape)
    missing = total.divided(volume(size or ONE for size in shape))
    return tuple(size or missing for size in shape)


def read_reshape(reader: Reader, op: Operation) -> Value:
    """Of any op whose operands are the source and perhaps the new shape."""
    if reader.has_sizes(op.operands[0]):
        return read_size_arithmetic(reader, op)
    source = reader.node(op.operands[0])
    declared = [None if extent == DYNAMIC_INDEX else Size(extent) for extent in extents_of(op.result_types[0])]
    given = reader.sizes(*op.operands[1:]) if declared.count(None) > 1 else None
    return reshape(source, given or completed(declared, volume(source.shape)))


def read_collapse(reader: Reader, op: Operation) -> Value:
    source = reader.node(op.operands[0])
    return reshape(source, tuple(volume(source.shape[dim] for dim in group) for group in _groups(op)))


def read_expand(reader: Reader, op: Operation) -> Value:
    source, shape = reader.node(op.operands[0]), result_shape(reader, op, op.operands[1:])
    groups = [completed([shape[dim] for dim in group], n) for group, n in zip(_groups(op), source.shape, strict=True)]
    return reshape(source, sum(groups, ()) or known(shape))


def _groups(op: Operation) -> list[list[int]]:
    return [[dim.value.data for dim in group] for group in field_of(op, "reassociation")]


def window(source: Node, starts: Sequence[int], shape: Shape, steps: Sequence[int]) -> Node:
    for dim, (start, size, step) in enumerate(zip(starts, shape, steps, strict=True)):
        if start == DYNAMIC_INDEX:
            raise UnsupportedError("cubeline takes only slices with a fixed start")
        source = stepped(source, dim, start, size, step)
    return source


def read_extract_slice(reader: Reader, op: Operation) -> Value:
    starts, sizes, steps = (integers(op, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    shape = known(_mixed(reader, sizes, op.operands[1 + starts.count(DYNAMIC_INDEX) :]))
    part = window(reader.node(op.operands[0]), starts, shape, steps)
    # The result's type may leave out dimensions of 1.
    dynamic = (size for size, extent in zip(shape, sizes, strict=True) if extent == DYNAMIC_INDEX)
    return reshape(
        part, tuple(next(dynamic) if n == DYNAMIC_INDEX else Size(n) for n in extents_of(op.result_types[0]))
    )


def read_insert_slice(reader: Reader, op: Operation) -> Value:
    starts, sizes, steps = (integers(op, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    if DYNAMIC_INDEX in starts:
        raise UnsupportedError("cubeline takes only slices with a fixed start")
    part, whole = reader.nodes(op.operands[:2])
    return inserted(reshape(part, known(_mixed(reader, sizes, op.operands[2:]))), whole, starts, steps)


def concatenation(reader: Reader, op: Operation, dim: int) -> Value:
    if reader.has_sizes(*op.operands):
        return read_size_arithmetic(reader, op)
    return concatenated(reader.nodes(op.operands), dim)


def read_empty(reader: Reader, op: Operation) -> Value:
    return constant(0, dtype_of(op.result_types[0]), known(result_shape(reader, op, op.operands)))


def read_splat(reader: Reader, op: Operation) -> Value:
    return rearrange(reader.node(op.operands[0]), (), known(result_shape(reader, op, op.operands[1:])))


def dimension(reader: Reader, op: Operation, dim: int) -> Value:
    source = reader.value(op.operands[0])
    if isinstance(source, Padded):
        return Deferred(op)
    return Sizes(op, (reader.node(op.operands[0]).shape[dim],))


def read_dim(reader: Reader, op: Operation) -> Value:
    return dimension(reader, op, *extents(known(reader.sizes(op.operands[1]))))


def padded(op: Operation, source: Node, filler: Value, low: Sequence[int], high: Sequence[int]) -> Value:
    if DYNAMIC_INDEX in (*low, *high) or not isinstance(filler, Node) or filler.shape:
        raise UnsupportedError("cubeline pads only with a fixed number of one value")
    source, low, high = cropped(source, low, high)
    if any((*low, *high)) and scalar_of(filler) == 0:
        return Padded(op, source, low, high)
    return surrounded(source, filler, low, high)


def read_pad(reader: Reader, op: Operation) -> Value:
    body = op.regions[0].block
    (filler,) = reader.evaluate(body, [Deferred(op)] * len(body.args))
    return padded(op, reader.node(op.operands[0]), filler, integers(op, "static_low"), integers(op, "static_high"))


def read_copy(reader: Reader, op: Operation) -> Sequence[Value]:
    source, target = reader.nodes(op.operands)
    require_shape(source.shape, target.shape)
    reader.values[op.operands[1]] = source
    return ()


RULES: dict[str, Rule] = {
    **{
        f"{dialect}.{name}": read_elementwise
        for dialect in ("arith", "math", "stablehlo", "chlo")
        for name in (*arithmetic.OPERATIONS, *truth.LOGIC)
    },
    **dict.fromkeys(("arith.divsi", "arith.divui", "arith.floordivsi", "arith.remsi"), read_size_arithmetic),
    "affine.apply": read_size_arithmetic,
    "tensor.from_elements": read_size_arithmetic,
    "arith.constant": read_constant,
    "arith.cmpf": read_cmpf,
    "arith.cmpi": read_cmpi,
    "cf.assert": read_assertion,
    "func.call": read_call,
    "tensor.cast": lambda reader, op: reader.node(op.operands[0]),
    "tensor.collapse_shape": read_collapse,
    "tensor.concat": lambda reader, op: concatenation(reader, op, *integers(op, "dim")),
    "tensor.dim": read_dim,
    "tensor.empty": read_empty,
    "tensor.expand_shape": read_expand,
    "tensor.extract_slice": read_extract_slice,
    "tensor.insert_slice": read_insert_slice,
    "tensor.pad": read_pad,
    "tensor.reshape": read_reshape,
    "tensor.splat": read_splat,
    "memref.alloc": read_empty,
    "memref.alloca": read_empty,
    "memref.copy": read_copy,
    "memref.dealloc": lambda reader, op: (),
    "memref.dim": read_dim,
}
