"""Finds `softmax(q @ k.T * scale + mask) @ v` by its indexing, whatever views lie between its ops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ...dialects.machine import BF16, F16, F32, DType
from ...dialects.spec.reduction import Combiner
from . import arithmetic
from .graph import (
    Attention,
    Cast,
    Constant,
    Map,
    Node,
    Product,
    Rearrange,
    Reduction,
    Reshape,
    Sum,
    cast,
    is_widening,
    narrowed,
    rearrange,
    reshape,
    scalar_of,
    step,
)
from .layouts import Groups
from .sizes import Axis, Index, atoms, extents, new_index, regroup, span

_HIDDEN = -1e9
"""A score this low has no weight beside any that is not hidden."""
_ABSORBING = -1e30
"""Adding a score to this leaves it as it is, so to add it is to select it."""
_MAX_SCORE_STEPS = 6
"""Scales and masks between the product and the softmax."""


@dataclass(frozen=True)
class _Term:
    """One element of a node, for each value of the loops that `index` names."""

    node: Node
    index: Index

    @staticmethod
    def at(node: Node, index: Index) -> "_Term":
        """Looks through views and widenings."""
        while True:
            if isinstance(node, Rearrange):
                index = [() if dim is None else index[dim] for dim in node.dims]
            elif isinstance(node, Reshape) and (regrouped := regroup(index, node.args[0].shape)) is not None:
                index = regrouped
            elif not is_widening(node):
                return _Term(node, index)
            (node,) = node.args

    @property
    def axes(self) -> list[Axis]:
        """Those that its value may depend on."""
        if isinstance(self.node, Constant):
            return atoms(*(axes for axes, size in zip(self.index, self.node.array.shape, strict=True) if size != 1))
        return atoms(*self.index)

    @property
    def scalar(self) -> float | None:
        return scalar_of(self.node)

    def operands(self, op: str) -> "list[_Term]":
        """Nothing, unless it is this step."""
        is_step = isinstance(self.node, Map) and self.node.op == op
        return [_Term.at(arg, self.index) for arg in self.node.args] if is_step else []

    def is_same(self, other: "_Term | None") -> bool:
        if other is None or other.node is not self.node:
            return False
        return list(map(atoms, self.index)) == list(map(atoms, other.index))

    def reducing(self, combiner: Combiner, axes: Sequence[Axis]) -> "_Term | None":
        """What it combines along `axes`, if it is such a reduction."""
        node = self.node
        found = Combiner.SUM if isinstance(node, Sum) else node.combiner if isinstance(node, Reduction) else None
        if found is not combiner or node.args[0].shape[len(node.shape) :] != (span(axes),):
            return None
        return _Term.at(node.args[0], [*self.index, axes])

    def arranged(self, *groups: Sequence[Axis]) -> Node:
        """As a tensor with a dimension for each group of axes."""
        own, wanted = atoms(*self.index), atoms(*groups)
        split = reshape(self.node, tuple(axis.size for axis in own))
        moved = rearrange(split, [wanted.index(axis) for axis in own], tuple(axis.size for axis in wanted))
        return reshape(moved, tuple(map(span, groups)))


@dataclass(frozen=True)
class _Scores:
    """`q @ k.T * scale`, plus each mask."""

    factors: tuple[_Term, _Term]
    depth: Sequence[Axis]
    scale: float
    masks: tuple[_Term, ...] = ()
    needs_a_shown_key: bool = False
    """Whether the masks stand for the program only in rows that show a key, so that no further one may follow."""


def as_attention(node: Node, users: Sequence[Node | None]) -> Node | None:
    """The product of a softmax with values, as one kernel."""
    if type(node) is not Product or len(node.args[0].shape) != len(node.shape) + 1 or 0 in extents(node.args[0].shape):
        return None
    for weights, values in (node.args, node.args[::-1]):
        *index, keys = new_index(weights.shape)
        weight, rounding = _Term.at(weights, [*index, keys]), None
        if isinstance(weight.node, Cast):
            weight, rounding = _Term.at(weight.node.args[0], weight.index), weight.node.dtype
        if (logits := _softmax_input(weight, keys)) and (scores := _scores(logits, keys)):
            value = _Term.at(values, [*index, keys])
            types = _types([*scores.factors, value], rounding, users)
            return types and _fused(scores, value, logits, index, keys, *types)
    return None


def _softmax_input(weight: _Term, keys: Sequence[Axis]) -> _Term | None:
    """`x`, if `weight` is `exp(x - max(x)) / sum(exp(x - max(x)))`."""
    if choice := weight.operands("if_gt"):  # PyTorch gives zeros for a row that is all -inf.
        logits = _softmax_input(choice[3], keys)
        is_zero = choice[1].scalar == choice[2].scalar == 0
        return logits if logits and is_zero and _tests_for_empty_row(choice[0], logits, keys) else None
    if not (quotient := weight.operands("div")):
        return None
    power, total = quotient
    difference = [term for exponent in power.operands("exp") for term in exponent.operands("sub")]
    if not difference or not power.is_same(total.reducing(Combiner.SUM, keys)):
        return None
    logits, largest = difference
    bounds = [term for term in largest.operands("max") if term.scalar != -math.inf]
    if len(bounds) == 1:  # JAX takes the larger of it and -inf.
        (largest,) = bounds
    return logits if logits.is_same(largest.reducing(Combiner.MAX, keys)) else None


def _tests_for_empty_row(test: _Term, logits: _Term, keys: Sequence[Axis]) -> bool:
    each = test.reducing(Combiner.MIN, keys)
    if not (operands := each and each.operands("if_eq")):
        return False
    return logits.is_same(operands[0]) and [term.scalar for term in operands[1:]] == [-math.inf, 1, 0]


def _unscaled(term: _Term) -> tuple[_Term, float]:
    """Without a multiplication or division by a positive number, in f32, and the factor that this is."""
    factors, quotient = term.operands("mul"), term.operands("div")
    for operands, exponent in ((factors, 1), (factors[::-1], 1), (quotient, -1)):
        number = operands[1].scalar if operands and term.node.dtype == F32 else None
        if number is not None and 0 < number < math.inf:
            return operands[0], number**exponent
    return term, 1.0


def _scores(term: _Term, keys: Sequence[Axis], steps: int = _MAX_SCORE_STEPS) -> _Scores | None:
    """A rounding among these steps is the program's to keep, so it prevents the fusion."""
    node = term.node
    if type(node) is Product and len(node.args[0].shape) == len(node.shape) + 1:
        (depth,) = new_index(node.args[0].shape[-1:])
        (a, a_scale), (b, b_scale) = (_unscaled(_Term.at(factor, [*term.index, depth])) for factor in node.args)
        return _Scores((a, b), depth, a_scale * b_scale)
    if not steps or not isinstance(node, Map) or node.dtype != F32:
        return None
    inner, scale = _unscaled(term)
    if inner is not term:
        if (scores := _scores(inner, keys, steps - 1)) is None:
            return None
        masks = (_Term(step("mul", F32, mask.node, scale), mask.index) for mask in scores.masks)
        return replace(scores, scale=scores.scale * scale, masks=tuple(masks))
    addends = term.operands("add")
    for inner, mask in zip(addends, addends[::-1], strict=True):
        if (scores := _scores(inner, keys, steps - 1)) and not scores.needs_a_shown_key:
            return replace(scores, masks=(*scores.masks, mask))
    return _chosen_scores(term, node, keys, steps - 1) if node.op.startswith("if_") else None


def _chosen_scores(term: _Term, node: Map, keys: Sequence[Axis], steps: int) -> _Scores | None:
    """`where(shown, scores, low)`, as scores plus a mask."""
    operands = term.operands(node.op)
    for shown, hidden in ((2, 3), (3, 2)):
        low = operands[hidden].scalar
        scores = _scores(operands[shown], keys, steps) if low is not None and low <= _HIDDEN else None
        if low is None or scores is None or scores.needs_a_shown_key:
            continue
        # A finite `low` replaces the earlier masks. Added to them, it would hide some keys more than others.
        kept, replaced = (scores.masks, ()) if low == -math.inf else ((), scores.masks)
        earlier = reduce(arithmetic.add, [mask.arranged(*term.index) for mask in replaced]) if replaced else 0
        choices = (earlier, low) if shown < hidden else (low, earlier)
        mask = _Term(step(node.op, F32, *node.args[:2], *choices), term.index)
        if low <= _ABSORBING or _shows_a_key_in_each_row(mask, keys):
            return replace(scores, masks=(*kept, mask), needs_a_shown_key=low > _ABSORBING)
    return None


def _shows_a_key_in_each_row(mask: _Term, keys: Sequence[Axis]) -> bool:
    ends_in_keys = bool(mask.index) and atoms(mask.index[-1]) == atoms(keys)
    return isinstance(mask.node, Constant) and ends_in_keys and bool((mask.node.array == 0).any(-1).all())


def _types(terms: Sequence[_Term], rounding: DType | None, users: Sequence[Node | None]) -> tuple[DType, DType] | None:
    """The kernel's operands' and its result's.

    It rounds the weights to the operands' type, so that is narrow only where the program rounds them or the result so.
    """
    given = {narrowed(term.node).dtype for term in terms}
    rounded = {user.dtype if isinstance(user, Cast) else F32 for user in users}
    result = rounded.pop() if rounded in ({F16}, {BF16}) else F32
    if not given <= {F16, BF16, F32} or (rounding and given != {rounding}):
        return None
    return rounding or (result if given == {result} else F32), result


def _fused(
    scores: _Scores, value: _Term, logits: _Term, index: Index, keys: Sequence[Axis], dtype: DType, result: DType
) -> Node | None:
    key, query = sorted(scores.factors, key=lambda factor: not set(atoms(keys)) & set(factor.axes))
    outer = [axis for axis in atoms(*index) if axis in atoms(*logits.index)]
    width = [axis for axis in atoms(*index) if axis not in outer]
    if not atoms(keys) or set(atoms(keys)) & set(atoms(*query.index)):
        return None
    own = atoms(*key.index, *value.index)
    shared = [axis for axis in dict.fromkeys(own) if axis in outer]
    rows = [axis for axis in dict.fromkeys((*query.axes, *outer)) if axis in outer and axis not in shared]
    queries = _query_axes(rows, scores.masks)
    group = [axis for axis in rows if axis not in queries]

    causal = [mask for mask in scores.masks if _is_causal(mask, queries, keys, is_alone=len(scores.masks) == 1)]
    masks = [mask.arranged(shared, group, queries, keys) for mask in scores.masks if mask not in causal]
    while len(masks) > 1:
        masks = [arithmetic.add(*masks[:2]), *masks[2:]]
    layouts: Sequence[tuple[_Term, Groups]] = (
        (query, (shared, group, queries, scores.depth)),
        (key, (shared, keys, scores.depth)),
        (value, (shared, keys, width)),
    )
    operands = [replace(term, node=cast(term.node, dtype)).arranged(*groups) for term, groups in layouts]
    groups = (shared, group, queries, width)
    fused = Attention(tuple(map(span, groups)), result, (*operands, *masks), scores.scale, bool(causal))
    return cast(_Term(fused, groups).arranged(*index), F32)


def _query_axes(rows: Sequence[Axis], masks: Sequence[_Term]) -> list[Axis]:
    """Of the axes that only the queries have, the one for their length. The rest are heads that share keys.

    Any choice is right. This one lets a causal mask be seen as such, and any other stay small.
    """
    masked = [axis for axis in rows if any(axis in mask.axes for mask in masks if isinstance(mask.node, Constant))]
    return sorted(masked or rows, key=lambda axis: (axis.size.extent < 0, axis.size.extent))[-1:]


def _is_causal(mask: _Term, queries: Sequence[Axis], keys: Sequence[Axis], is_alone: bool) -> bool:
    """Whether it hides just the keys after each query, where the last query sees them all."""
    if not isinstance(mask.node, Constant) or mask.axes != atoms(queries, keys):
        return False
    rows, cols = span(queries).extent, span(keys).extent
    array, shown = mask.node.array.reshape(rows, cols), np.tri(rows, cols, cols - rows, dtype=bool)
    hidden = array.astype(np.float32) <= (_HIDDEN if is_alone else -math.inf)
    return rows <= cols and np.array_equal(array == 0, shown) and np.array_equal(hidden, ~shown)
