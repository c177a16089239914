"""The rings through which a product's operands pass, in L1 and in the buffers beyond it."""

from dataclasses import dataclass

from xdsl.ir import SSAValue

from ..dialects import tile
from ..dialects.machine import Architecture, DType, Layout, Memory, round_up
from ..dialects.spec.factors import Factor
from ..dialects.spec.geometry import TABLE_GRANULE, TABLE_SLOTS, l1_depth_and_stages, table_room
from ..dialects.spec.schedule import Structure
from .builder import Index, IndexLike, emit, param
from .im2col import Patch
from .kernel import allocate, next_turn, slot
from .matrix import Matrix


class Operand:
    """A factor's rings. Its scales or indices have rings of their own, which turn with them."""

    def __init__(self, factor: Factor, matrix: Matrix, structure: Structure, arch: Architecture) -> None:
        self.factor, self.l0_layout = factor, arch.l0a_layout if factor.name == "a" else Layout.ZN
        self.arch = arch
        side, dtype = "m" if factor.name == "a" else "n", factor.dtype
        depth, stages = l1_depth_and_stages(factor, structure, param("k1"), param("k"))
        l1_size = param("patch") if matrix.is_im2col else factor.elements(param(f"{side}1"), depth)
        l0_size = factor.elements(param(f"{side}0"), param("k0"))
        self.l1 = [allocate(f"{factor.name}_l1", dtype, Memory.L1, l1_size, stages)]
        self.l0 = [allocate(f"{factor.name}_l0", dtype, factor.memory, l0_size, structure.stages[1])]
        if part := factor.companion:
            l1_size = factor.elements(param(f"{side}1"), depth, part)
            l0_size = part.dtype.elements(dtype.bytes(l0_size) // part.memory.address_ratio)
            self.l1.append(allocate(f"{part.name}_l1", part.dtype, Memory.L1, l1_size, stages))
            self.l0.append(allocate(f"{part.name}_l0", part.dtype, part.memory, l0_size, structure.stages[1]))

    def extent(self, matrix: Matrix) -> tuple[Index, Index]:
        return self.factor.orient(matrix.rows, matrix.cols)

    def part(self, matrix: Matrix, k: IndexLike, depth: Index, across: tuple[Index, Index] | None = None) -> Matrix:
        start, side = across or (Index(0), self.extent(matrix)[0])
        return matrix.slice(*self.factor.orient(start, Index.of(k)), *self.factor.orient(side, depth))

    def to_l1(self, matrix: Matrix, turn: Index) -> Matrix:
        if matrix.is_im2col:
            patch = Patch.under(matrix, self.arch)
            image = patch.image
            copy = Matrix.view(slot(self.l1[0], turn), Layout.NZ, image.rows, image.cols, image.rows)
            return patch.tile_in(_copy(image, copy.named("patch")), matrix.rows, matrix.cols)
        copies = self._slots(self.l1, turn, matrix, matrix.layout.fractal)
        for source, copy in zip(matrix.stored(self.factor), copies, strict=True):
            _copy(source, copy)
        return _joined(copies, matrix).named(f"{self.factor.name}_staged")

    def to_l0(self, matrix: Matrix, turn: Index) -> Matrix:
        copy = _joined(self._slots(self.l0, turn, matrix, self.l0_layout), matrix)
        return _copy(matrix, copy).named(f"{self.factor.name}_loaded")

    def _slots(self, rings: list[SSAValue], turn: Index, matrix: Matrix, layout: Layout) -> list[Matrix]:
        factor, (side, depth) = self.factor, self.extent(matrix)
        padded_side, padded_depth = factor.padded(side, depth)

        def view(ring: SSAValue, layout: Layout, k_per_element: int) -> Matrix:
            lines, length = layout.outer_inner(*factor.orient(padded_side, padded_depth // k_per_element))
            shape = factor.orient(side, depth // k_per_element)
            return Matrix.view(slot(ring, turn), layout, *shape, lines if layout.has_panels else length)

        values = view(rings[0], layout, factor.k_per_element)
        return [values, view(rings[1], part.layout, part.k_per_element)] if (part := factor.companion) else [values]


@dataclass(frozen=True)
class Table:
    """The buffers for a block's row of biases or scales."""

    l1: SSAValue
    table: SSAValue

    @staticmethod
    def of(name: str, row: Matrix, memory: Memory, held_as: DType) -> "Table":
        return Table(
            allocate(f"{name}_l1", row.dtype, Memory.L1, table_room(param("n1")), TABLE_SLOTS),
            allocate(f"{name}_{memory}", held_as, memory, round_up(param("n0"), TABLE_GRANULE)),
        )

    def to_l1(self, row: Matrix) -> Matrix:
        return self._copy(row, self.l1)

    def to_table(self, row: Matrix, across: tuple[Index, Index]) -> Matrix:
        return self._copy(row.slice(0, across[0], row.rows, across[1]), self.table)

    def _copy(self, row: Matrix, ring: SSAValue) -> Matrix:
        return _copy(row, Matrix.view(slot(ring, next_turn()), Layout.PER_COL, row.rows, row.cols, 1))


def _copy(source: Matrix, destination: Matrix) -> Matrix:
    emit(tile.CopyOp, src=source.value, dst=destination.value)
    return destination


def _joined(parts: list[Matrix], like: Matrix) -> Matrix:
    return parts[0].decoded(like.rows, like.cols, companion=parts[1].value) if parts[1:] else parts[0]
