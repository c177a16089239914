"""Tensors that are put together from pieces: concatenations, and the slices and paddings that come down to them."""

from collections.abc import Sequence

import numpy as np
from xdsl.dialects.builtin import DYNAMIC_INDEX

from ...dialects.errors import InputError, UnsupportedError
from .graph import (
    Concatenation,
    Constant,
    Node,
    cast,
    constant,
    narrowed,
    rearrange,
    require_foldable,
    require_on_chip,
    reshape,
    sliced,
)
from .sizes import ONE, Shape, Size, extents, require_shape

_MAX_FLIPPED = 8


def _resized(shape: Shape, dim: int, *sizes: int) -> Shape:
    return *shape[:dim], *map(Size, sizes), *shape[dim + 1 :]


def concatenated(parts: Sequence[Node], dim: int) -> Node:
    first = parts[0]
    if not 0 <= dim < len(first.shape) or any(part.dtype != first.dtype for part in parts):
        raise InputError(f"the parts must have one element type, and a dimension {dim}")
    for part in parts:
        require_shape(_resized(part.shape, dim), _resized(first.shape, dim))
        if DYNAMIC_INDEX in extents(part.shape[dim:]):
            raise UnsupportedError("cubeline cannot concatenate along a ? or a dimension that one follows")
    shape = _resized(first.shape, dim, sum(part.shape[dim].extent for part in parts))
    parts = [part for part in parts if part.shape[dim].extent] or [first]
    if len(parts) == 1:
        return parts[0]
    narrow = [narrowed(part) for part in parts]
    parts = narrow if len({part.dtype for part in narrow}) == 1 else parts
    constants = [part for part in narrow if isinstance(part, Constant)]
    if len(constants) == len(parts):
        return cast(constant(_joined(constants, dim), parts[0].dtype, shape), first.dtype)
    require_on_chip(parts[0].dtype)
    return cast(Concatenation(shape, parts[0].dtype, tuple(parts), dim), first.dtype)


def _joined(parts: Sequence[Constant], dim: int) -> np.ndarray:
    """It stays repeated along each dimension that all the parts are repeated along."""
    shape = np.max([part.array.shape for part in parts], axis=0).tolist()
    shapes = [(*shape[:dim], part.shape[dim].extent, *shape[dim + 1 :]) for part in parts]
    require_foldable((*shape[:dim], sum(own[dim] for own in shapes), *shape[dim + 1 :]))
    arrays = [np.broadcast_to(part.array, own) for part, own in zip(parts, shapes, strict=True)]
    return np.concatenate(arrays, dim, dtype=np.result_type(*arrays) if len({x.dtype for x in arrays}) == 1 else float)


def stepped(node: Node, dim: int, start: int, size: Size, step: int) -> Node:
    """Every `step`-th place along `dim`. With the dimension cut into rows of that length, it is one column."""
    count, whole = size.extent, node.shape[dim].extent
    if step == 1 or count in (0, 1):
        return sliced(node, dim, start, size)
    if DYNAMIC_INDEX in (count, whole):
        raise UnsupportedError("cubeline cannot slice along a ? dimension; make it static")
    if step < 1:
        raise UnsupportedError("cubeline takes only slices with a fixed step above 0")
    last = start + (count - 1) * step
    if not 0 <= start <= last < whole:
        raise InputError(f"the slice {start}:{last + 1}:{step} does not fit a dimension of {whole}")
    if count * step > whole:  # The last row is cut short.
        return concatenated([stepped(node, dim, start, Size(count - 1), step), sliced(node, dim, last, ONE)], dim)
    begin = min(start, whole - count * step)
    rows = reshape(sliced(node, dim, begin, Size(count * step)), _resized(node.shape, dim, count, step))
    return reshape(sliced(rows, dim + 1, start - begin, ONE), _resized(node.shape, dim, count))


def inserted(part: Node, whole: Node, starts: Sequence[int], steps: Sequence[int], dim: int = 0) -> Node:
    """`whole`, with `part` in the places of a slice. They already agree in the dimensions before `dim`."""
    if dim == len(whole.shape):
        return part
    start, size, step = starts[dim], part.shape[dim], steps[dim]
    part = inserted(part, stepped(whole, dim, start, size, step), starts, steps, dim + 1)
    if size == whole.shape[dim]:
        return part
    count, length = size.extent, whole.shape[dim].extent
    if step == 1 or count < 2:
        return _replaced(part, whole, dim, start)
    if count * step > length:
        whole = _replaced(sliced(part, dim, count - 1, ONE), whole, dim, start + (count - 1) * step)
        part, count = sliced(part, dim, 0, Size(count - 1)), count - 1
    begin = min(start, length - count * step)
    rows = reshape(sliced(whole, dim, begin, Size(count * step)), _resized(whole.shape, dim, count, step))
    rows = _replaced(reshape(part, _resized(part.shape, dim, count, 1)), rows, dim + 1, start - begin)
    return _replaced(reshape(rows, _resized(whole.shape, dim, count * step)), whole, dim, begin)


def _replaced(part: Node, whole: Node, dim: int, start: int) -> Node:
    end = start + part.shape[dim].extent
    before, after = sliced(whole, dim, 0, Size(start)), sliced(whole, dim, end, Size(whole.shape[dim].extent - end))
    return concatenated([before, part, after], dim)


def flipped(node: Node, dim: int) -> Node:
    """Each place is a part of its own, so this suits short dimensions such as RoPE's pairs."""
    length = node.shape[dim].extent
    if isinstance(node, Constant):
        return constant(np.flip(node.array, dim), node.dtype, node.shape)
    if not 0 < length <= _MAX_FLIPPED:
        raise UnsupportedError(f"cubeline reverses only a static dimension of at most {_MAX_FLIPPED}")
    return concatenated([sliced(node, dim, place, ONE) for place in reversed(range(length))], dim)


def surrounded(node: Node, filler: Node, low: Sequence[int], high: Sequence[int]) -> Node:
    """`node`, with this many of a value before and after it in each dimension."""
    for dim, sizes in enumerate(zip(low, high, strict=True)):
        if any(sizes):
            before, after = (rearrange(filler, (), _resized(node.shape, dim, size)) for size in sizes)
            node = concatenated([before, node, after], dim)
    return node
