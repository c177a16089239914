"""A layer's weights, with the scales that change along K."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from ...dialects.machine import BF16, F32, VECTOR_CORES_PER_CUBE, DType, Layout, ceil_div, round_up
from ...dialects.spec.form import SCALE_BLOCK, Form, Scales
from ..support.builder import Index, even_share, for_, maximum, minimum, select
from ..support.elementwise import Map, converted
from ..support.matrix import Block, Matrix
from .operands import Operands

_NOWHERE = Index(0)


def scales_in(layout: Layout, scales: Matrix, vector_cores: Index) -> Matrix:
    """A vector core reads the scales of one stretch of K as one line, so others are transposed first."""
    if scales.layout is layout:
        return scales
    lines, length = layout.outer_inner(*scales.shape)
    stride = round_up(length, scales.dtype.c0)
    turned = scales.in_workspace("turned_scales", layout, stride, lines * stride)
    Map.copying(scales, turned).emit(cores=vector_cores)
    return turned


def broadcast(line: Matrix, layout: Layout, like: Matrix) -> Matrix:
    """One row, column or element in GM, repeated to the shape of `like`."""
    return Matrix.view(line.pointer, layout, *like.shape, None)


@dataclass(frozen=True)
class Weights:
    """One matrix of weights. A task takes some of its columns, from `col` on."""

    form: Form
    values: Matrix
    scales: Matrix | None
    offsets: Matrix | None
    col: Index = _NOWHERE
    cols: Index = _NOWHERE
    group: Index | None = None

    @staticmethod
    def of(operands: Operands, form: Form, name: str, values: Matrix, vector_cores: Index) -> "Weights":
        stretches = ceil_div(operands.k, form.scale_depth) if form.scale_depth else Index(1)
        cols = ceil_div(values.cols, SCALE_BLOCK) if form.scales is Scales.BLOCKS else values.cols

        def optional(part: str) -> Matrix | None:
            if part not in operands.pointers:
                return None
            return scales_in(Layout.ROW, operands.matrix(part, stretches, cols), vector_cores)

        if form.scales is Scales.NONE:  # MX scales belong to the values.
            return Weights(form, values, None, None)
        return Weights(form, values, optional(f"{name}_scales"), optional(f"{name}_offsets"))

    def for_task(self, task: Block, first_col: Index) -> "Weights":
        return replace(self, col=first_col + task.col, cols=task.cols, group=task.batch)

    def stretch(self, k: Index, depth: Index) -> Matrix:
        return self.values.slice(k, self.col, depth, self.cols, self.group)

    def scales_for(self, stretch: Index, like: Matrix) -> Matrix:
        """The scales of this stretch of K, for each element of `like`."""
        assert self.scales is not None
        if self.form.scales is Scales.BLOCKS:
            return broadcast(self.scales.slice(stretch, self.col // SCALE_BLOCK, 1, 1, self.group), Layout.SCALAR, like)
        return self._row(self.scales, stretch, like)

    def _row(self, matrix: Matrix, stretch: Index, like: Matrix) -> Matrix:
        return broadcast(matrix.slice(stretch, self.col, 1, self.cols, self.group), Layout.PER_COL, like)

    def widen(self, k: Index, dst: Matrix, half: Index) -> None:
        """One vector core's half of converting the rows from `k` on into `dst`, a scale group at a time."""
        size, cores = self.form.scale_group, Index(VECTOR_CORES_PER_CUBE)
        if self.form.scales is not Scales.WEIGHTS or not size:
            return self._widen_stretch(Index(0), k, dst, (cores, half))
        # Whole groups make larger pieces of work, so the cores share each one's lines only if the number is odd.
        first, stop = k // size, ceil_div(k + dst.rows, size)
        take_turns = ((stop - first) % cores).equals(0)
        share = select(take_turns, 1, cores), select(take_turns, 0, half)
        with for_("scale_group", first + half - share[1], stop, select(take_turns, cores, 1)) as stretch:
            start = maximum(stretch * size, k)
            depth = minimum((stretch + 1) * size, k + dst.rows) - start
            self._widen_stretch(stretch, start, dst.slice(start - k, 0, depth, dst.cols), share)

    def _widen_stretch(self, stretch: Index, k: Index, dst: Matrix, share: tuple[Index, Index]) -> None:
        """`share` is how many cores share the lines, and which of them this is."""
        rows = (self.scales, self.offsets) if self.form.scales is Scales.WEIGHTS else ()
        inputs = self.stretch(k, dst.rows), *(self._row(matrix, stretch, dst) for matrix in rows if matrix)
        lines = even_share(dst.lines_and_length[0], *share)
        Map(dst, inputs, lambda elements: _dequantized(elements, dst.dtype)).slice(dst.lines(*lines)).emit()


def _dequantized(elements: Sequence[SSAValue], dtype: DType) -> SSAValue:
    """`(weight + offset) * scale`, rounded once. f16 alone would round the sum too, and there is no bf16 arithmetic."""
    if len(elements) == 1:
        return converted(elements[0], dtype)
    working = F32 if dtype == BF16 or len(elements) > 2 else dtype
    weight, scale, *offsets = (converted(element, working) for element in elements)
    for offset in offsets:
        weight = arith.AddfOp(weight, offset).result
    return converted(arith.MulfOp(weight, scale).result, dtype)
