"""The buffers through which a multiply's operands pass: in L1, in L0, and in the tables of biases and scales."""

from dataclasses import dataclass

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import SSAValue

from ...dialects import tile
from ...dialects.machine import Architecture, DType, Layout, Memory, round_up
from ...dialects.spec.factors import TABLE_GRANULE, TABLE_SLOTS, Auxiliary, Factor, table_room
from ..support.buffers import next_slot_of_new_ring
from ..support.builder import DISJOINT, Index, emit
from ..support.matrix import Matrix
from .im2col import Patch

_DEFAULT_K_TILE_BYTES = 512, 128


def k_tiles_of(mma: tile.MmaOp) -> tuple[Index, Index]:
    """The depth of a tile in L1, and in L0."""
    in_l1, in_l0 = mma.k_tiles or (Matrix(mma.a).dtype.elements(size) for size in _DEFAULT_K_TILE_BYTES)
    return Index.of(in_l1), Index.of(in_l0)


@dataclass(frozen=True)
class L1Stage:
    """Brings tiles of a factor to L1. Its scales or indices have buffers of their own, whose slots go with them."""

    factor: Factor
    room: tuple[Index, Index]
    """The largest side and depth."""
    slots: int
    line_reads: Index | None = None
    preload: bool = False

    def load(self, matrix: Matrix, arch: Architecture) -> Matrix:
        factor, origin = self.factor, matrix.origin
        if isinstance(origin, tile.DecodeOp) and origin.window:
            assert origin.room is not None
            patch = Patch.under(matrix, arch)
            pointer = next_slot_of_new_ring("patch_l1", factor.dtype, Memory.L1, Index.of(origin.room), self.slots)
            copy = Matrix.view(pointer, Layout.NZ, *patch.image.shape, patch.image.rows).named("patch")
            return patch.tile_in(self._copy(patch.image, copy), *matrix.shape)
        sizes = [factor.elements(*self.room, part) for part in _parts(factor)]
        copies = _slots(factor, matrix, matrix.layout.fractal, sizes, self.slots, "l1")
        staged = _joined(copies, matrix).named(f"{factor.name}_staged")
        for start, side in matrix.sides:
            places = copies if side is matrix else staged.slice(0, start, *side.shape).stored(factor)
            for source, place in zip(side.stored(factor), places, strict=True):
                self._copy(source, place, is_beside=start != Index(0))
        return staged

    def _copy(self, source: Matrix, destination: Matrix, is_beside: bool = False) -> Matrix:
        copy = emit(
            tile.CopyOp, src=source.value, dst=destination.value, line_reads=self.line_reads, preload=self.preload
        )
        if is_beside:
            copy.attributes[DISJOINT] = UnitAttr()
        return destination


def load_to_l0(factor: Factor, matrix: Matrix, room: tuple[Index, Index], slots: int, arch: Architecture) -> Matrix:
    sizes = [factor.elements(*room)]
    if part := factor.auxiliary:  # It lies at a fixed fraction of its factor's address.
        sizes.append(part.dtype.elements(factor.dtype.bytes(sizes[0]) // part.memory.address_ratio))
    copy = _joined(
        _slots(factor, matrix, arch.l0a_layout if factor.name == "a" else Layout.ZN, sizes, slots, "l0"), matrix
    )
    emit(tile.CopyOp, src=matrix.value, dst=copy.value)
    return copy.named(f"{factor.name}_loaded")


def _parts(factor: Factor) -> list[Auxiliary | None]:
    return [None, factor.auxiliary] if factor.auxiliary else [None]


def _slots(factor: Factor, like: Matrix, layout: Layout, sizes: list[Index], slots: int, level: str) -> list[Matrix]:
    """A matrix for the values, and one for the scales or indices."""
    side, depth = factor.orient(*like.shape)
    padded_side, padded_depth = factor.padded(side, depth)
    matrices: list[Matrix] = []
    for part, size in zip(_parts(factor), sizes, strict=True):
        held, own_layout = part or factor, part.layout if part else layout
        memory = Memory.L1 if level == "l1" else held.memory
        pointer = next_slot_of_new_ring(f"{held.name}_{level}", held.dtype, memory, size, slots)
        lines, length = own_layout.outer_inner(*factor.orient(padded_side, padded_depth // held.k_per_element))
        shape = factor.orient(side, depth // held.k_per_element)
        matrices.append(Matrix.view(pointer, own_layout, *shape, lines if own_layout.has_panels else length))
    return matrices


def _joined(parts: list[Matrix], like: Matrix) -> Matrix:
    return parts[0].decoded(*like.shape, auxiliary=parts[1].value) if parts[1:] else parts[0]


@dataclass(frozen=True)
class Table:
    """A block's row of biases or scales, in L1 on its way to their table."""

    name: str
    row: Matrix

    @staticmethod
    def load(name: str, row: SSAValue, room: Index, preload: bool = False) -> "Table":
        pointer = next_slot_of_new_ring(f"{name}_l1", Matrix(row).dtype, Memory.L1, table_room(room), TABLE_SLOTS)
        return Table(name, _copy_row(Matrix(row), pointer, preload))

    def to_table(self, memory: Memory, dtype: DType, room: Index, start: Index, cols: Index) -> SSAValue:
        pointer = next_slot_of_new_ring(f"{self.name}_{memory}", dtype, memory, round_up(room, TABLE_GRANULE), 1)
        return _copy_row(self.row.slice(0, start, self.row.rows, cols), pointer).value


def _copy_row(row: Matrix, pointer: SSAValue, preload: bool = False) -> Matrix:
    copy = Matrix.view(pointer, Layout.PER_COL, *row.shape, 1)
    emit(tile.CopyOp, src=row.value, dst=copy.value, preload=preload)
    return copy
