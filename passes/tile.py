"""Walks a block's product through L1 and L0."""

from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.attributes import target_of
from ..dialects.geometry import Factor, accumulator_elements, l1_depth_and_stages
from ..dialects.machine import Layout, Memory, ceil_div, round_up
from ..dialects.schedule import Structure
from .builder import Index, IndexLike, after, before, emit, for_, minimum, offset, param, pieces
from .kernel import KernelPass, allocate, find, next_turn, outside_loops, slot
from .matrix import Matrix, Output

K_TILES = "k_tiles"


@dataclass(frozen=True)
class TilePass(KernelPass):
    """Turns a `tile.product` into loops over K tiles in L1, and over slices of those in L0.

    Each operand gets a ring of `stages` slots at each level. Tiles at an edge are simply smaller.
    """

    name = "cubeline-tile"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for product in find(kernel, tile.ProductOp):
            _Tiling(product, structure).apply()


@dataclass(frozen=True)
class _Operand:
    """A factor, with its rings."""

    factor: Factor
    l1: SSAValue
    l0: SSAValue
    l0_layout: Layout

    def extent(self, matrix: Matrix) -> tuple[Index, Index]:
        return self.factor.orient(matrix.rows, matrix.cols)

    def part(self, matrix: Matrix, k: IndexLike, depth: Index, across: tuple[Index, Index] | None = None) -> Matrix:
        start, side = across or (Index(0), self.extent(matrix)[0])
        return matrix.slice(*self.factor.orient(start, Index.of(k)), *self.factor.orient(side, depth))

    def to_l1(self, matrix: Matrix, turn: Index) -> Matrix:
        return self._copy(matrix, slot(self.l1, turn), matrix.layout.fractal).named(f"{self.factor.name}_staged")

    def to_l0(self, matrix: Matrix, turn: Index) -> Matrix:
        return self._copy(matrix, slot(self.l0, turn), self.l0_layout).named(f"{self.factor.name}_loaded")

    def _copy(self, matrix: Matrix, pointer: SSAValue, layout: Layout) -> Matrix:
        lines, length = layout.outer_inner(*self.factor.orient(*self.factor.padded(*self.extent(matrix))))
        copy = Matrix.view(pointer, layout, matrix.rows, matrix.cols, length if layout is Layout.ZZ else lines)
        emit(tile.CopyOp, src=matrix.value, dst=copy.value)
        return copy


class _Tiling:
    def __init__(self, product: tile.ProductOp, structure: Structure) -> None:
        self.product, self.structure = product, structure
        self.matrices = Matrix(product.a), Matrix(product.b)
        with outside_loops(product):
            self.operands = (
                self._operand("a", self.matrices[0], "m", Memory.L0A, target_of(product).arch.l0a_layout),
                self._operand("b", self.matrices[1], "n", Memory.L0B, Layout.ZN),
            )
            self.l0_block = param("m0"), param("n0")
            self.l0_block_size = accumulator_elements(self.operands[0].factor, self.operands[1].factor, *self.l0_block)
            self.l0_grid = [
                ceil_div(param(name), side) if structure.has_l0_blocks else Index(1)
                for name, side in zip(("m1", "n1"), self.l0_block, strict=True)
            ]
            size = self.l0_block_size * self.l0_grid[0] * self.l0_grid[1]
            self.l0c = allocate("c_l0", tile.kind_of(product.result).dtype, Memory.L0C, size, structure.stages[2])

    def _operand(self, name: str, matrix: Matrix, side: str, l0: Memory, l0_layout: Layout) -> _Operand:
        factor = Factor(name, matrix.dtype, matrix.layout)
        depth, stages = l1_depth_and_stages(factor, self.structure, param("k1"), param("k"))
        l1_size, l0_size = factor.elements(param(f"{side}1"), depth), factor.elements(param(f"{side}0"), param("k0"))
        return _Operand(
            factor,
            allocate(f"{name}_l1", matrix.dtype, Memory.L1, l1_size, stages),
            allocate(f"{name}_l0", matrix.dtype, l0, l0_size, self.structure.stages[1]),
            l0_layout,
        )

    def apply(self) -> None:
        with before(self.product):
            accumulators = slot(self.l0c, next_turn())
            with self._l1_tiles() as (a, b):
                self._multiply(a, b, accumulators)
        for store in [use.operation for use in self.product.result.uses]:
            assert isinstance(store, tile.StoreOp)
            output = Output.of(store)
            with before(store), self._l0_blocks(0) as down, self._l0_blocks(1) as across:
                part = output.slice(down[0], across[0], down[1], across[1]) if self.structure.has_l0_blocks else output
                part.store(self._accumulator(accumulators, down, across).value)
            Rewriter.erase_op(store)
        Rewriter.erase_op(self.product)

    @contextmanager
    def _l1_tiles(self) -> Generator[list[Matrix]]:
        """The loops over K tiles. An operand is loaded in the outermost one whose tile is no deeper than its own."""
        matrices = [self._if_resident(*pair) for pair in zip(self.operands, self.matrices, strict=True)]
        with ExitStack() as nest:
            for level, tiles in enumerate(sorted(set(self.structure.k_depth), reverse=True)):
                step, depth = param("k1") * tiles, matrices[0].cols
                number = nest.enter_context(for_("k_tile", 0, ceil_div(depth, step), label="" if level else K_TILES))
                k, turn = (number * step).named("k_offset"), next_turn()
                depth = minimum(step, depth - k).named("depth")
                for i, operand in enumerate(self.operands):
                    matrices[i] = operand.part(matrices[i], k, depth)
                    if matrices[i].memory is Memory.GM and self.structure.k_depth[i] == tiles:
                        matrices[i] = operand.to_l1(matrices[i], turn)
            yield matrices

    def _if_resident(self, operand: _Operand, matrix: Matrix) -> Matrix:
        if self.structure.resident != operand.factor.name:
            return matrix
        task = Matrix(matrix.slices[0].result)
        with after(task.op):
            return operand.to_l1(task, next_turn())

    def _multiply(self, a: Matrix, b: Matrix, accumulators: SSAValue) -> None:
        left, right = self.operands
        with pieces("k_slice", a.cols, param("k0")) as (k, depth), self._l0_blocks(0) as down:
            turn = next_turn()
            a = left.to_l0(left.part(a, k, depth, down), turn)
            with self._l0_blocks(1) as across:
                b = right.to_l0(right.part(b, k, depth, across), next_turn() if self.structure.has_l0_blocks else turn)
                emit(tile.MmaOp, a=a.value, b=b.value, c=self._accumulator(accumulators, down, across).value)

    @contextmanager
    def _l0_blocks(self, axis: int) -> Generator[tuple[Index, Index]]:
        """The start and length of each L0 tile, down the block or across it."""
        side = self.operands[axis].extent(self.matrices[axis])[0]
        if not self.structure.has_l0_blocks:
            yield Index(0), side
            return
        with pieces(("l0_row", "l0_col")[axis], side, self.l0_block[axis]) as piece:
            yield piece

    def _accumulator(self, accumulators: SSAValue, down: tuple[Index, Index], across: tuple[Index, Index]) -> Matrix:
        """Mmad takes no strides, so each L0 block has an accumulator of its own."""
        if self.structure.has_l0_blocks:
            number = down[0] // self.l0_block[0] * self.l0_grid[1] + across[0] // self.l0_block[1]
            accumulators = offset(accumulators, number * self.l0_block_size)
        stride = round_up(down[1], self.operands[0].factor.side_granule)
        return Matrix.view(accumulators, Layout.NZ, down[1], across[1], stride).named("acc")
