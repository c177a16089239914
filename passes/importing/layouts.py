"""Chooses which axes of a kernel are its batch, rows and columns, so that few operands need a copy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

from xdsl.ir import SSAValue

from ...dialects.machine import DType, Layout
from ...dialects.spec.storage import Storage
from ...dialects.support.attributes import storage_of
from .graph import Array, Buffer, Node, constant, rearrange, reshape
from .sizes import ONE, Axis, Index, Shape, Size, atoms, span

_TYPICAL_SIZE = 256
"""What a `?` counts as when copies are weighed."""
_MANY_LINES = 256

Groups = Sequence[Sequence[Axis]]
"""The axes that make up each dimension of an operand."""


@dataclass(frozen=True, eq=False)
class Access:
    """A tensor or a constant, as a kernel reads it. It repeats along every axis that it does not name."""

    source: SSAValue | Array
    dtype: DType
    axes: Sequence[Axis]
    """In the order of memory."""

    @property
    def order(self) -> list[Axis]:
        return atoms(self.axes)

    @property
    def gapped(self) -> Storage | None:
        """Its storage, if it is a slice with gaps between its lines."""
        storage = storage_of(self.source.type) if isinstance(self.source, SSAValue) else None
        return None if storage is None or storage.is_dense else storage

    def keeps_gaps_as(self, groups: "Groups", layout: Layout) -> bool:
        """Whether any gaps are those of a tensor of `groups`, which is not broadcast."""
        lines, line = groups[-2:] if layout is Layout.ROW else groups[:-3:-1]
        return not self.gapped or bool(lines and line and span(line).extent == self.gapped.inner)


@dataclass(frozen=True)
class Grouping:
    batch: Sequence[Axis]
    rows: Sequence[Axis]
    cols: Sequence[Axis]
    summed: Sequence[Axis] = ()

    @property
    def result(self) -> Groups:
        return self.batch, self.rows, self.cols

    def of_a(self, a: Access) -> Groups:
        return *touched(a, [self.batch]), self.rows, self.summed

    def of_b(self, b: Access) -> Groups:
        return *touched(b, [self.batch]), self.summed, self.cols


def touched(access: Access, groups: Groups) -> Groups:
    """`groups`, with those emptied that the access broadcasts over."""
    return [group if set(group) & set(access.order) else () for group in groups]


def placed(result: Access, index: Index, shape: Shape) -> Node:
    """A kernel's result, seen as the tensor that `index` runs over."""
    axes, order = atoms(*index), result.order
    if not isinstance(result.source, SSAValue):
        source = constant(result.source.reshape([axis.size.extent for axis in order]), result.dtype)
    else:
        source = Buffer(tuple(axis.size for axis in order), result.dtype, (), result.source)
    sorted_axes = rearrange(source, [axes.index(axis) for axis in order], tuple(axis.size for axis in axes))
    return reshape(sorted_axes, shape)


def order_in(layout: Layout, groups: Groups) -> list[Axis]:
    return atoms(*groups) if layout is Layout.ROW else atoms(*groups[:-2], groups[-1], groups[-2])


def layout_of(order: Sequence[Axis], groups: Groups) -> Layout | None:
    """The layout in which memory of this order is a tensor of `groups`, if there is one."""
    return next((layout for layout in (Layout.ROW, Layout.COL) if order_in(layout, groups) == order), None)


def _copied(access: Access, groups: Groups) -> int:
    """Elements that must be copied before `access` is a tensor of `groups`."""
    is_free = not isinstance(access.source, SSAValue) and len(access.order) == len(atoms(*groups))
    is_in_place = (layout := layout_of(access.order, groups)) and access.keeps_gaps_as(groups, layout)
    return 0 if is_free or is_in_place else _elements(atoms(*groups))


def _elements(axes: Sequence[Axis]) -> int:
    size = span(axes).resolved
    return size.factor * math.prod(_TYPICAL_SIZE for _ in size.symbols)


def _copied_for_epilogue(grouping: Grouping, inputs: Sequence[Access], wanted: Sequence[Axis]) -> int:
    result = 0 if layout_of(wanted, grouping.result) else _elements(wanted)
    return result + sum(_copied(access, touched(access, grouping.result)) for access in inputs)


def group_elementwise(axes: Sequence[Axis], inputs: Sequence[Access]) -> Grouping:
    """`axes` are in the order that the result's user wants. It may be cheaper to transpose that than the inputs."""
    candidates = (group_in_order(order, inputs) for order in (axes, as_read(axes, inputs)))
    return min(candidates, key=lambda grouping: _copied_for_epilogue(grouping, inputs, axes))


def group_in_order(axes: Sequence[Axis], inputs: Sequence[Access]) -> Grouping:
    cuts = sorted(combinations_with_replacement(range(max(len(axes), 1)), 2), key=lambda cut: (cut[0], -cut[1]))
    candidates = (Grouping(axes[:i], axes[i:j], axes[j:]) for i, j in cuts)
    return min(candidates, key=lambda grouping: _copied_for_epilogue(grouping, inputs, axes))


def is_better_transposed(lines: Size, width: Size) -> bool:
    """Whether a slice or a part of this shape is one long column, which a copy would move an element at a time."""
    return width == ONE and lines.extent >= _MANY_LINES


def as_read(axes: Sequence[Axis], inputs: Sequence[Access]) -> list[Axis]:
    """`axes` in the order of the first input in memory that has them all."""
    orders = (access.order for access in inputs if isinstance(access.source, SSAValue))
    return [axis for axis in next((order for order in orders if set(axes) <= set(order)), axes) if axis in axes]


def group_lines(lines: Sequence[Axis], cols: Sequence[Axis], inputs: Sequence[Access]) -> Grouping:
    """For a kernel whose columns are given."""
    candidates = (Grouping(lines[:cut], lines[cut:], cols) for cut in range(max(len(lines), 1)))
    return min(candidates, key=lambda grouping: _copied_for_epilogue(grouping, inputs, [*lines, *cols]))


def group_product(
    axes: Sequence[Axis], summed: Sequence[Axis], a: Access, b: Access, inputs: Sequence[Access]
) -> Grouping:
    """`axes` are the result's, in the order that its user wants."""

    def copied(grouping: Grouping) -> int:
        factors = _copied(a, grouping.of_a(a)) + _copied(b, grouping.of_b(b))
        return factors + _copied_for_epilogue(grouping, inputs, axes)

    return min(_product_groupings(axes, summed, a.order, b.order), key=copied)


def _product_groupings(
    axes: Sequence[Axis], summed: Sequence[Axis], a: Sequence[Axis], b: Sequence[Axis]
) -> Iterator[Grouping]:
    """An axis of both factors is a batch axis. So may outer axes of one factor be, since the other can lack a batch."""

    def sorted_as(leading: Sequence[Axis], members: Sequence[Axis]) -> list[Axis]:
        return [axis for axis in dict.fromkeys((*leading, *members)) if axis in members]

    for order in (axes, sorted_as((*a, *b), axes), sorted_as((*b, *a), axes)):
        rows, cols = _rows_and_columns(order, a, b)
        for outer_rows in range(max(len(rows), 1)):
            for outer_cols in range(max(len(cols), 1)):
                m, n = rows[outer_rows:], cols[outer_cols:]
                batch = [axis for axis in order if axis not in (*m, *n)]
                yield from (Grouping(batch, m, n, sorted_as(factor, summed)) for factor in (a, b))


def _rows_and_columns(order: Sequence[Axis], a: Sequence[Axis], b: Sequence[Axis]) -> Groups:
    """An axis of neither factor is a row, unless B has no columns, as a weight of one repeated value has not."""
    cols = [axis for axis in order if axis in b and axis not in a]
    if not cols:
        free = [axis for axis in order if axis not in (*a, *b)]
        has_rows = any(axis in a and axis not in b for axis in order)
        cols = free if has_rows else free[-1:]
    return [axis for axis in order if axis not in (*b, *cols)], cols
