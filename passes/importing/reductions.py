"""Reductions along axes, whichever dialect wrote them."""

from xdsl.dialects.builtin import DYNAMIC_INDEX

from ...dialects.errors import UnsupportedError
from ...dialects.machine import F32, I32
from ...dialects.spec.reduction import Combiner
from . import arithmetic, truth
from .contractions import accumulated
from .graph import (
    Constant,
    Node,
    Product,
    Rearrange,
    Reduction,
    Sum,
    View,
    cast,
    is_widening,
    require_on_chip,
    reshape,
    scalar_of,
    sliced,
    total,
)
from .sizes import ONE, Size, extents, volume

_ON_NUMBERS = {
    **dict.fromkeys(("add", "addf", "addi"), Combiner.SUM),
    **dict.fromkeys(("maximum", "maximumf", "maxsi"), Combiner.MAX),
    **dict.fromkeys(("minimum", "minimumf", "minsi"), Combiner.MIN),
    **dict.fromkeys(("multiply", "mulf", "muli", "maxnumf", "minnumf"), None),
}
_ON_TRUTH = {
    **dict.fromkeys(("or", "ori", "add", "maximum", "maxui"), Combiner.MAX),
    **dict.fromkeys(("and", "andi", "multiply", "minimum", "minui"), Combiner.MIN),
    **dict.fromkeys(("xor", "xori"), None),
}
"""The ops that may combine terms in any order, each with the vector unit's reduction for it if there is one."""

_LONG_ROW, _MANY_ROWS = 2**16, 32
"""A vector core sums whole rows, so a few long ones are left to the cube cores, which can split them."""


def reduced(terms: Node, initial: Node, name: str, is_truth: bool) -> Node:
    """`initial`, combined with `terms` over the trailing dimensions that it lacks, by the op of this name."""
    rank, known = len(initial.shape), _ON_TRUTH if is_truth else _ON_NUMBERS
    if name not in known:
        raise UnsupportedError(f"cubeline cannot compile a reduction by {name}")
    if (combiner := known[name]) is Combiner.SUM:
        return accumulated(total(terms, rank), initial)
    if 0 in extents(terms.shape):
        return initial
    require_on_chip(terms.dtype)
    combine = (truth.LOGIC if is_truth else arithmetic.OPERATIONS)[name]
    if combiner is None or terms.dtype == I32:
        result = _by_halves(reshape(terms, (*initial.shape, volume(terms.shape[rank:]))), combine)
    else:
        result = cast(Reduction(initial.shape, F32, (cast(terms, F32),), combiner), initial.dtype)
        if scalar_of(initial) == (float(combiner is Combiner.MIN) if is_truth else combiner.identity):
            return result
    return arithmetic.convert(combine(result, initial), initial.dtype)


def on_vector_cores(node: Node) -> Node | None:
    """A sum of floats along rows, where the cube unit would multiply each element only once."""
    if not isinstance(node, Product) or node.dtype != F32 or 0 in extents(node.args[0].shape):
        return None
    rows, length = volume(node.shape).extent, volume(node.args[0].shape[len(node.shape) :]).extent
    factors = node.args[:1] if isinstance(node, Sum) else node.args
    if length == DYNAMIC_INDEX:  # It may turn out to be 0, which a vector reduction cannot take.
        return None
    if not all(map(_is_in_order, factors)) or (length > _LONG_ROW and 0 < rows < _MANY_ROWS):
        return None
    if not isinstance(node, Sum) and _source(factors[0]) is not _source(factors[1]):
        return None
    terms = cast(factors[0], F32) if isinstance(node, Sum) else arithmetic.mul(*factors)
    return Reduction(node.shape, F32, (terms,), Combiner.SUM)


def _source(node: Node) -> Node:
    while isinstance(node, Rearrange) or is_widening(node):
        (node,) = node.args
    return node


def _is_in_order(node: Node) -> bool:
    """Whether it is neither transposed nor repeated."""
    if isinstance(node, Rearrange):
        kept = [dim for dim in node.dims if dim is not None]
        if kept != sorted(kept) or volume(node.shape) != volume(node.args[0].shape):
            return False
    return _is_in_order(node.args[0]) if isinstance(node, View) or is_widening(node) else not isinstance(node, Constant)


def _by_halves(rows: Node, combine: arithmetic.Binary) -> Node:
    """For what the vector unit cannot reduce: each row's halves are combined, until one element is left."""
    dim = len(rows.shape) - 1
    if rows.shape[dim].extent == DYNAMIC_INDEX:
        raise UnsupportedError("cubeline cannot compile this reduction along a ? dimension; make it static")
    left_over: list[Node] = []
    while (length := rows.shape[dim].extent) > 1:
        half = Size(length // 2)
        if length % 2:
            left_over.append(sliced(rows, dim, length - 1, ONE))
        rows = combine(sliced(rows, dim, 0, half), sliced(rows, dim, half.extent, half))
    for last in left_over:
        rows = combine(rows, last)
    return reshape(rows, rows.shape[:dim])
