"""What a program computes, whichever dialect said it. The functions that build nodes also fold them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects import builtin
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Operation, SSAValue

from ...dialects.errors import InputError, LimitError, UnsupportedError
from ...dialects.machine import BF16, DTYPES, F16, F32, I8, I32, DType
from ...dialects.spec.convolution import Convolution as Geometry
from ...dialects.spec.convolution import Sliding
from ...dialects.spec.reduction import Combiner
from .sizes import ONE, Shape, Size, extents, require_shape, static, volume

F64 = DType("f64", 64, builtin.f64, "float64")
I64 = DType("i64", 64, builtin.i64, "int64", is_float=False)
"""Like f64, a type for constants, and for values that are narrowed again before any arithmetic."""

MAX_FOLDED_ELEMENTS = 2**28

Array = NDArray[Any]


@dataclass(eq=False)
class Node:
    shape: Shape
    dtype: DType
    args: "tuple[Node, ...]"
    age: int = field(default_factory=count().__next__, init=False)
    """Greater than that of its arguments."""
    origin: Operation | None = field(default=None, init=False)


@dataclass(eq=False)
class Buffer(Node):
    """The bytes of a tensor, in row-major order."""

    value: SSAValue


@dataclass(eq=False)
class Constant(Node):
    array: Array
    """Its size is 1 in each dimension that it is repeated along."""


class View(Node):
    """The elements of its argument in other places."""


class Reshape(View):
    pass


@dataclass(eq=False)
class Rearrange(View):
    """A transpose and a broadcast."""

    dims: tuple[int | None, ...]
    """Where each dimension of the argument goes; nowhere if its size is 1."""


@dataclass(eq=False)
class Slice(View):
    """Some of the places along one dimension."""

    dim: int
    start: int


class Cast(Node):
    """A conversion as the chip does it: to nearest even, and saturating if it is to an integer."""


@dataclass(eq=False)
class Map(Node):
    """An epilogue step on arguments of one shape."""

    op: str


class Standalone(Node):
    """Work that has kernels of its own, which fuse nothing that follows it."""


@dataclass(eq=False)
class Concatenation(Standalone):
    dim: int


@dataclass(eq=False)
class Reduction(Standalone):
    """Of its argument over the trailing dimensions that the result lacks, in f32, on the vector cores."""

    combiner: Combiner


@dataclass(eq=False)
class Attention(Standalone):
    """`softmax(q @ k.T * scale + mask) @ v`, whose mask is optional.

    Each of the four has a first dimension for its sequences and KV heads. Then the queries, the mask and the result
    have one for the heads that share those keys.
    """

    scale: float
    is_causal: bool


class Contraction(Node):
    """Work for the cube unit, in its accumulator's type."""


class Product(Contraction):
    """The product of two factors of one shape, summed over the trailing dimensions that the result lacks."""


class Sum(Product):
    """A product with ones, where the program has only a sum."""


@dataclass(eq=False)
class Convolution(Contraction):
    """Of an NCHW image with FCHW weights."""

    sliding: Sliding


def constant(array: Array | float, dtype: DType, shape: Shape | None = None) -> Constant:
    with np.errstate(all="ignore"):
        array = np.asarray(array).astype(dtype.numpy, copy=False)
    shape = static(array.shape) if shape is None else shape
    return Constant(shape, dtype, (), array if array.ndim else array.reshape((1,) * len(shape)))


def scalar_of(node: Node) -> float | None:
    """The value of a constant that is the same everywhere."""
    return float(node.array.item()) if isinstance(node, Constant) and node.array.size == 1 else None


def _is_quantised_weight(node: Node) -> bool:
    """Such a constant is widened on the chip, like an argument: folding would double the bytes to store and read."""
    return isinstance(node, Constant) and node.dtype == I8 and sum(size > 1 for size in node.array.shape) > 1


def reshape(node: Node, shape: Shape) -> Node:
    volume(node.shape).require(volume(shape))
    if shape == node.shape:
        return node
    match node:
        case Buffer():
            return Buffer(shape, node.dtype, (), node.value)
        case Constant() if node.array.size == 1:
            return constant(node.array.reshape(()), node.dtype, shape)
        case Constant() if node.array.shape == extents(node.shape):
            return constant(node.array.reshape(extents(shape)), node.dtype)
        case Reshape():
            return reshape(node.args[0], shape)
        case _:
            return Reshape(shape, node.dtype, (node,))


def rearrange(node: Node, dims: Sequence[int | None], shape: Shape) -> Node:
    """`node` with each of its dimensions moved to `dims`, and repeated along the other dimensions of `shape`."""
    if len(dims) != len(node.shape) or any(dim is not None and not 0 <= dim < len(shape) for dim in dims):
        raise InputError(f"the dimensions {list(dims)} do not fit a tensor of rank {len(node.shape)}")
    dims = tuple(None if size == ONE else dim for dim, size in zip(dims, node.shape, strict=True))
    require_shape(node.shape, tuple(ONE if dim is None else shape[dim] for dim in dims))
    kept = [dim for dim in dims if dim is not None]
    if len(set(kept)) < len(kept):
        raise UnsupportedError("cubeline cannot take a diagonal")
    if shape == node.shape and all(dim in (None, own) for own, dim in enumerate(dims)):
        return node
    match node:
        case Constant():
            array = node.array.squeeze(tuple(own for own, dim in enumerate(dims) if dim is None))
            repeated = tuple(dim for dim in range(len(shape)) if dim not in kept)
            return constant(np.expand_dims(array.transpose(np.argsort(kept)), repeated), node.dtype, shape)
        case Rearrange():
            return rearrange(node.args[0], [dim if dim is None else dims[dim] for dim in node.dims], shape)
        case _:
            return Rearrange(shape, node.dtype, (node,), dims)


def transpose(node: Node, permutation: Sequence[int]) -> Node:
    if sorted(permutation) != list(range(len(node.shape))):
        raise InputError(f"{list(permutation)} is not a permutation of {len(node.shape)} dimensions")
    dims = [permutation.index(dim) for dim in range(len(permutation))]
    return rearrange(node, dims, tuple(node.shape[dim] for dim in permutation))


def sliced(node: Node, dim: int, start: int, size: Size) -> Node:
    whole, shape = node.shape[dim], (*node.shape[:dim], size, *node.shape[dim + 1 :])
    if not start and size == whole:
        return node
    if DYNAMIC_INDEX in (size.extent, whole.extent):
        raise UnsupportedError("cubeline cannot slice along a ? dimension; make it static")
    if not 0 <= start <= start + size.extent <= whole.extent:
        raise InputError(f"the slice {start}:{start + size.extent} does not fit a dimension of {whole}")
    match node:
        case Constant():
            is_repeated = node.array.shape[dim] == 1
            array = node.array if is_repeated else node.array.take(range(start, start + size.extent), dim)
            return constant(array, node.dtype, shape)
        case Rearrange(args=(source,)):
            source = sliced(source, node.dims.index(dim), start, size) if dim in node.dims else source
            return rearrange(source, node.dims, shape)
        case Concatenation() if node.dim == dim and (found := _part_holding(node, start, size.extent)):
            return sliced(found[0], dim, found[1], size)
        case _ if DYNAMIC_INDEX in extents(shape[dim:]):
            raise UnsupportedError("cubeline cannot slice along a dimension that a ? follows; make it static")
        case _:
            return Slice(shape, node.dtype, (node,), dim, start)


def _part_holding(node: Concatenation, start: int, count: int) -> tuple[Node, int] | None:
    """The part that has all of these places, if one has, and where they start in it."""
    for part in node.args:
        length = part.shape[node.dim].extent
        if 0 <= start <= length - count:
            return part, start
        start -= length
    return None


def viewed_as(view: Node, source: Node) -> Node:
    """The same view of another source."""
    if isinstance(view, Slice):
        return sliced(source, view.dim, view.start, view.shape[view.dim])
    return rearrange(source, view.dims, view.shape) if isinstance(view, Rearrange) else reshape(source, view.shape)


def is_exact(source: DType, target: DType) -> bool:
    """Whether `target` holds every value of `source`."""
    return source == target or (source.bits < target.bits and (target.is_float or not source.is_float))


def is_widening(node: Node) -> bool:
    return isinstance(node, Cast) and is_exact(node.args[0].dtype, node.dtype)


def narrowed(node: Node) -> Node:
    """The same values, from before any widening."""
    if is_widening(node):
        return narrowed(node.args[0])
    if isinstance(node, View) and (source := narrowed(node.args[0])) is not node.args[0]:
        return viewed_as(node, source)
    return node


def require_on_chip(*dtypes: DType) -> None:
    for dtype in dtypes:
        if dtype.name not in DTYPES:
            raise UnsupportedError(f"the chip does not compute in {dtype}; its widest types are f32 and i32")


def cast(node: Node, dtype: DType) -> Node:
    if node.dtype == dtype:
        return node
    source = narrowed(node)
    if source.dtype == dtype:
        return source
    # Weights stay narrow, since a product is likely to want them so.
    if isinstance(source, Constant) and (
        source.array.size == 1 or dtype.bits > 32 or not is_exact(source.dtype, dtype)
    ):
        array = source.array
        if not dtype.is_float and not is_exact(source.dtype, dtype):
            limits = np.iinfo(dtype.numpy)
            array = np.clip(np.nan_to_num(np.rint(array.astype(np.float64))), limits.min, limits.max)
        return constant(array, dtype, node.shape)
    if not is_exact(source.dtype, dtype):
        require_on_chip(dtype)
    return Cast(node.shape, dtype, (source,))


def _choose(test: np.ufunc, x: Array, y: Array, p: Array, q: Array) -> Array:
    return np.where(test(x, y), p, q)


_FOLDS: dict[str, Callable[..., Array]] = {
    "neg": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "sin": np.sin,
    "cos": np.cos,
    "erf": np.vectorize(math.erf, otypes=[np.float64]),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "if_gt": partial(_choose, np.greater),
    "if_ge": partial(_choose, np.greater_equal),
    "if_eq": partial(_choose, np.equal),
}


def step(op: str, dtype: DType, *operands: Node | float) -> Node:
    """An epilogue step whose result `dtype` holds. Numbers and tensors of rank 0 broadcast."""
    nodes = [operand if isinstance(operand, Node) else constant(operand, dtype) for operand in operands]
    shape = max((node.shape for node in nodes), key=len)
    args = [node if node.shape else rearrange(node, (), shape) for node in nodes]
    for arg in args:
        require_shape(arg.shape, shape)
    arrays = [source.array for arg in args if isinstance(source := narrowed(arg), Constant)]
    is_weight = any(_is_quantised_weight(narrowed(arg)) for arg in args) and all(arg.dtype.bits <= 32 for arg in args)
    is_test = op.startswith("if_") and not any(_is_quantised_weight(narrowed(arg)) for arg in args[2:])
    if len(arrays) < len(args) or (is_weight and not is_test):  # PyTorch stores a constant mask as i8, and tests it.
        require_on_chip(*(arg.dtype for arg in args))
        return Map(shape, dtype, tuple(args), op)
    require_foldable(np.broadcast_shapes(*(array.shape for array in arrays)))
    wide = np.result_type(*(arg.dtype.accumulator.numpy if arg.dtype.bits < 32 else arg.dtype.numpy for arg in args))
    with np.errstate(all="ignore"):
        return constant(_FOLDS[op](*(array.astype(wide) for array in arrays)), dtype, shape)


def require_foldable(shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_FOLDED_ELEMENTS:
        raise LimitError(f"a constant of {math.prod(shape):,} elements is past the limit of {MAX_FOLDED_ELEMENTS:,}")


def holds(dtype: DType, node: Node) -> bool:
    """Whether `dtype` has every value that `node` can take."""
    if is_exact(node.dtype, dtype):
        return True
    return isinstance(node, Constant) and np.array_equal(constant(node.array, dtype).array, node.array)


def factors(a: Node, b: Node) -> tuple[Node, Node]:
    """Both in the narrowest type of the cube unit that changes no value."""
    is_float = a.dtype.is_float or b.dtype.is_float
    a, b = narrowed(a), narrowed(b)
    if all(node.dtype.is_float and node.dtype.bits == 8 for node in (a, b)):  # The two fp8 types pair as they are.
        return a, b
    choices = (F16, BF16, F32) if is_float else (I8,)
    own = [node.dtype for node in (a, b) if is_float and node.dtype.is_float and node.dtype != F64]
    for dtype in sorted((*own, *choices), key=lambda dtype: dtype.bits):
        if holds(dtype, a) and holds(dtype, b):
            return _factor(a, dtype), _factor(b, dtype)
    raise UnsupportedError(f"the cube unit cannot multiply {a.dtype} by {b.dtype}; it takes f16, bf16, f32 or i8")


def _factor(node: Node, dtype: DType) -> Node:
    if isinstance(node, Constant) and not _is_quantised_weight(node):
        return constant(node.array, dtype, node.shape)
    if isinstance(node, View) and node.dtype != dtype:
        return viewed_as(node, _factor(node.args[0], dtype))
    return cast(node, dtype)


def product(a: Node, b: Node, rank: int) -> Node:
    """The sum of `a * b` over all but the first `rank` dimensions."""
    a, b = factors(a, b)
    return Product(a.shape[:rank], a.dtype.accumulator, (a, b))


def total(node: Node, rank: int) -> Node:
    """The sum over all but the first `rank` dimensions. The cube unit does it, with ones if there is no product."""
    if pair := _as_factors(node):
        return product(*pair, rank)
    terms, ones = factors(node, constant(1, node.dtype, node.shape))
    return Sum(node.shape[:rank], terms.dtype.accumulator, (terms, ones))


def _as_factors(node: Node) -> tuple[Node, Node] | None:
    """A multiply and a sum in one type are a product, whose terms are not rounded. A cast between them stays."""
    match node:
        case Map(op="mul", args=(a, b)) if node.dtype in (F32, I32):
            return a, b
        case Cast(args=(Map(op="mul", args=(a, b)),)) if a.dtype == b.dtype == node.dtype and node.dtype.is_float:
            return a, b
        case View(args=(source,)) if pair := _as_factors(source):
            return viewed_as(node, pair[0]), viewed_as(node, pair[1])
        case _:
            return None


def convolution(image: Node, weights: Node, sliding: Sliding) -> Node:
    if DYNAMIC_INDEX in extents((*image.shape[1:], *weights.shape)):
        raise UnsupportedError("only the batch of a convolution may be ?")
    image, weights = factors(image, weights)
    image.shape[1].require(weights.shape[1])
    (channels, height, width), (filter_height, filter_width) = extents(image.shape[1:]), extents(weights.shape[2:])
    size = Geometry(channels, (height, width), (filter_height, filter_width), sliding).out_size
    shape = (image.shape[0], weights.shape[0], *static(size))
    is_tiled = sliding == Sliding((filter_height, filter_width)) and not (
        height % filter_height or width % filter_width
    )
    # Gathering patches takes copies, which pay only where im2col would fill its group of channels with zeros.
    if is_tiled and (filter_height * filter_width == 1 or channels < image.dtype.c0):
        return _product_of_patches(image, weights, shape)
    return Convolution(shape, image.dtype.accumulator, (image, weights), sliding)


def _product_of_patches(image: Node, weights: Node, shape: Shape) -> Node:
    """Windows that tile the image, as a 1×1 filter's or a patch embedding's do, are a view of it and need no im2col."""
    loops = (*shape, *weights.shape[1:])
    n, f, y, x, c, i, j = range(len(loops))
    patches = reshape(image, tuple(loops[dim] for dim in (n, c, y, i, x, j)))
    return product(rearrange(weights, (f, c, i, j), loops), rearrange(patches, (n, c, y, i, x, j), loops), len(shape))
