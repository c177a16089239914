"""What linalg's and StableHLO's contractions have in common."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...dialects.errors import InputError, UnsupportedError
from ...dialects.spec.convolution import Sliding
from ...dialects.support.attributes import convert_fields
from . import arithmetic
from .graph import Node, cast, convolution, rearrange, scalar_of, transpose
from .reader import Padded, Value
from .sizes import ONE, Shape, Size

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


def accumulated(total: Node, initial: Node) -> Node:
    """`initial + total` in the type of `initial`, rounded once."""
    if scalar_of(initial) != 0:
        total = arithmetic.add(total, cast(initial, total.dtype))
    return arithmetic.convert(total, initial.dtype)


def sliding_of(stride: Sequence[int], dilation: Sequence[int], padding: Sequence[int] = ()) -> Sliding:
    """Each list that is empty has its default."""
    given = {"stride": stride, "dilation": dilation, "padding": padding}
    return Sliding(**convert_fields(Sliding, {name: values for name, values in given.items() if values}))


def convolved(image: Value, weights: Node, layouts: Sequence[str], sliding: Sliding) -> Node:
    """A 2-D convolution. `layouts` spell the image's, the weights' and the result's, as `nhwc`, `hwcf` and `nhwf`."""
    if isinstance(image, Padded):
        pads = {letter: pair for letter, *pair in zip(layouts[0], image.low, image.high, strict=True)}
        if any(pads["n"] + pads["c"]):
            raise UnsupportedError("cubeline pads only the height and width of a convolution's input")
        top, bottom, left, right = map(sum, zip(sliding.padding, pads["h"] + pads["w"], strict=True))
        image, sliding = image.source, replace(sliding, padding=(top, bottom, left, right))
    if not isinstance(image, Node):
        raise InputError("a convolution's input is not a tensor")
    image = transpose(image, [layouts[0].index(letter) for letter in "nchw"])
    weights = transpose(weights, [layouts[1].index(letter) for letter in "fchw"])
    return transpose(convolution(image, weights, sliding), ["nfhw".index(letter) for letter in layouts[2]])
