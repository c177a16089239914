"""What linalg's and StableHLO's contractions have in common."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...dialects.errors import InputError, UnsupportedError
from ...dialects.machine import I8, I32
from ...dialects.spec.convolution import Sliding
from ...dialects.support.attributes import convert_fields
from . import arithmetic
from .graph import I64, Convolution, Node, View, cast, convolution, rearrange, scalar_of, sliced, transpose
from .reader import Padded, Value
from .sizes import ONE, Shape, Size, volume

Labels = Sequence[Hashable | None]
"""The loop that runs over each dimension of an operand; None where the index is always 0."""


def over_loops(operands: Sequence[Node], labels: Sequence[Labels], result: Labels) -> tuple[list[Node], list[Hashable]]:
    """The operands repeated over all loops, and those loops: first the result's dimensions, then the summed ones."""
    sizes: dict[Hashable, Size] = {}
    for operand, own in zip(operands, labels, strict=True):
        if len(own) != len(operand.shape):
            raise InputError(f"an operand has {len(operand.shape)} dimensions where {len(own)} are expected")
        for label, size in zip(own, operand.shape, strict=True):
            size.require(ONE if label is None else sizes.setdefault(label, size))
    loops = [*result, *(label for label in sizes if label not in result)]
    shape: Shape = tuple(sizes.get(label, ONE) for label in loops)
    placed = [[None if label is None else loops.index(label) for label in own] for own in labels]
    return [rearrange(operand, dims, shape) for operand, dims in zip(operands, placed, strict=True)], loops


def accumulated(total: Node, initial: Node, is_truth: bool = False) -> Node:
    """`initial + total` in the type of `initial`, rounded once. A sum of truth values is their OR."""
    if is_truth:
        total = arithmetic.greater(total, 0)
        return total if scalar_of(initial) == 0 else arithmetic.maximum(total, initial)
    if initial.dtype == I64 and (scalar_of(initial) != 0 or not _fits_i32(total)):
        raise UnsupportedError("the chip sums integers in i32, which this sum in i64 could overflow")
    if scalar_of(initial) != 0:
        total = arithmetic.add(total, cast(initial, total.dtype))
    return arithmetic.convert(total, initial.dtype)


def _fits_i32(total: Node) -> bool:
    while isinstance(total, View):
        (total,) = total.args
    summed = total.args[1].shape[1:] if isinstance(total, Convolution) else total.args[1].shape[len(total.shape) :]
    return 0 <= volume(summed).extent * I8.integers[0] ** 2 <= I32.integers[-1]


def cropped(source: Node, low: Sequence[int], high: Sequence[int]) -> tuple[Node, list[int], list[int]]:
    """`source` less what negative padding cuts off, and the padding that is left."""
    for dim, (before, after) in enumerate(zip(low, high, strict=True)):
        if cut := max(-before, 0) + max(-after, 0):
            if cut >= source.shape[dim].extent:
                raise UnsupportedError("negative padding must leave part of a static dimension")
            source = sliced(source, dim, max(-before, 0), Size(source.shape[dim].extent - cut))
    return source, [max(size, 0) for size in low], [max(size, 0) for size in high]


def sliding_of(stride: Sequence[int], dilation: Sequence[int]) -> Sliding:
    """Each list that is empty has its default."""
    given = {"stride": stride, "dilation": dilation}
    return Sliding(**convert_fields(Sliding, {name: values for name, values in given.items() if values}))


def unpadded(image: Value, layout: str) -> tuple[Node, list[int]]:
    """A convolution's input without its zeros, and how many it has at the top, bottom, left and right."""
    if isinstance(image, Node):
        return image, [0, 0, 0, 0]
    if not isinstance(image, Padded):
        raise InputError("a convolution's input is not a tensor")
    pads = {letter: pair for letter, *pair in zip(layout, image.low, image.high, strict=True)}
    if any(pads["n"] + pads["c"]):
        raise UnsupportedError("cubeline pads only the height and width of a convolution's input")
    return image.source, pads["h"] + pads["w"]


def convolved(image: Node, weights: Node, layouts: Sequence[str], sliding: Sliding, padding: Sequence[int]) -> Node:
    """A 2-D convolution. `layouts` spell the image's, the weights' and the result's, as `nhwc`, `hwcf` and `nhwf`."""
    image = transpose(image, [layouts[0].index(letter) for letter in "nchw"])
    weights = transpose(weights, [layouts[1].index(letter) for letter in "fchw"])
    image, (*_, top, left), (*_, bottom, right) = cropped(image, [0, 0, *padding[::2]], [0, 0, *padding[1::2]])
    result = convolution(image, weights, replace(sliding, padding=(top, bottom, left, right)))
    return transpose(result, ["nfhw".index(letter) for letter in layouts[2]])
