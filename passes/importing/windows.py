"""Recognises a 2-D convolution by its indexing maps."""

from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineBinaryOpKind,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
)

from ...dialects.spec.convolution import Sliding
from .contractions import sliding_of


def as_convolution(image: AffineMap, weights: AffineMap, result: AffineMap) -> tuple[list[str], Sliding] | None:
    """The three layouts, spelt as `nhwc`, `hwcf` and `nhwf` are, and how the filter slides."""
    pixels, taps, outputs = ([_terms(index) for index in each.results] for each in (image, weights, result))
    in_weights, in_result = ([loop for terms in each for loop in terms] for each in (taps, outputs))
    if any(list(terms.values()) != [1] for terms in (*taps, *outputs)):
        return None
    letters: dict[int, str] = {}
    layout, stride, dilation, spatial = "", list[int](), list[int](), iter("hw")
    for terms in pixels:
        own, summed = ([loop for loop in terms if loop in loops] for loops in (in_result, in_weights))
        if len(terms) == 2 and len(own) == len(summed) == 1 and own != summed:
            layout += next(spatial, "?")
            stride.append(terms[own[0]])
            dilation.append(terms[summed[0]])
        elif list(terms.values()) == [1] and len(own + summed) == 1:
            layout += "n" if own else "c"
        else:
            return None
        letters |= dict.fromkeys(terms, layout[-1])
    filters = set(in_weights) & set(in_result)
    others = ("".join("f" if x in filters else letters.get(x, "?") for x in loops) for loops in (in_weights, in_result))
    layouts = [layout, *others]
    is_convolution = [sorted(each) for each in layouts] == [sorted(each) for each in ("nchw", "fchw", "nfhw")]
    return (layouts, sliding_of(stride, dilation)) if is_convolution else None


def _terms(index: AffineExpr) -> dict[int, int]:
    """Each loop's coefficient, or nothing if the index is not a sum of multiples of distinct loops."""
    match index:
        case AffineDimExpr():
            return {index.position: 1}
        case AffineBinaryOpExpr(kind=AffineBinaryOpKind.Mul, rhs=AffineConstantExpr(value=factor)):
            return {loop: factor * coefficient for loop, coefficient in _terms(index.lhs).items()}
        case AffineBinaryOpExpr(kind=AffineBinaryOpKind.Add):
            left, right = _terms(index.lhs), _terms(index.rhs)
            return left | right if left and right and not left.keys() & right.keys() else {}
        case _:
            return {}
