"""Walks a block's product through L1 and L0."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from xdsl.dialects import func
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.machine import SCALE, DType, Layout, Memory, ceil_div, round_up
from ..dialects.spec.factors import Factor
from ..dialects.spec.geometry import accumulator_elements
from ..dialects.spec.schedule import Structure
from ..dialects.support.attributes import mode_in, target_of
from .builder import Index, after, before, emit, first_match, for_, minimum, offset, param, pieces
from .kernel import KernelPass, allocate, find, next_turn, outside_loops, progress, slot
from .matrix import Matrix, Output
from .staging import Operand, Table

K_TILES = "k_tiles"

_Loader = Callable[[tuple[Index, Index]], SSAValue]


@dataclass(frozen=True)
class TilePass(KernelPass):
    """Turns a `tile.product` into loops over K tiles in L1, and over slices of those in L0.

    Each operand gets a ring of `stages` slots at each level. Tiles at an edge are simply smaller.
    A bias passes through L1 to the bias table for a block's first Mmad, and Fixpipe's scales to their buffer.
    """

    name = "cubeline-tile"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for product in find(kernel, tile.ProductOp):
            _Tiling(product, structure).apply()


class _Tiling:
    def __init__(self, product: tile.ProductOp, structure: Structure) -> None:
        self.product, self.structure = product, structure
        self.matrices = Matrix(product.a), Matrix(product.b)
        mode, arch = mode_in(product.mode), target_of(product).arch
        with outside_loops(product):
            self.operands = [
                Operand(Factor(name, matrix.dtype, matrix.layout, mode), matrix, structure, arch)
                for name, matrix in zip("ab", self.matrices, strict=True)
            ]
            self.l0_block = param("m0"), param("n0")
            self.l0_block_size = accumulator_elements(self.operands[0].factor, self.operands[1].factor, *self.l0_block)
            self.l0_grid = [
                ceil_div(param(name), side) if structure.has_l0_blocks else Index(1)
                for name, side in zip(("m1", "n1"), self.l0_block, strict=True)
            ]
            size = self.l0_block_size * self.l0_grid[0] * self.l0_grid[1]
            self.l0c = allocate("c_l0", tile.kind_of(product.result).dtype, Memory.L0C, size, structure.stages[2])

    def apply(self) -> None:
        product = self.product
        with before(product):
            accumulators = slot(self.l0c, next_turn())
            bias = self._stage("bias", product.bias, Memory.BT, tile.kind_of(product.result).dtype)
            with self._l1_tiles() as (a, b):
                self._multiply(a, b, accumulators, bias)
        for user in [use.operation for use in product.result.uses]:
            if isinstance(user, tile.StoreOp):
                self._store(user, accumulators)
            else:  # A slice, which only a block that is one accumulator has.
                with before(user):
                    down, across = (Index(0), self.matrices[0].rows), (Index(0), self.matrices[1].cols)
                    user.operands[0] = self._accumulator(accumulators, down, across).value
        Rewriter.erase_op(product)

    def _stage(self, name: str, row: SSAValue | None, memory: Memory, dtype: DType) -> _Loader | None:
        """Brings a block's biases or scales to L1, and gives what loads some of them into their table."""
        if row is None:
            return None
        with outside_loops(self.product):
            table = Table.of(name, Matrix(row), memory, dtype)
        staged = table.to_l1(Matrix(row))
        return lambda across: table.to_table(staged, across).value

    def _store(self, store: tile.StoreOp, accumulators: SSAValue) -> None:
        output = Output.of(store)
        with before(store):
            scales = self._stage("scales", store.scales, Memory.FB, SCALE)
            with self._l0_blocks(0) as down, self._l0_blocks(1) as across:
                part = output.slice(down[0], across[0], down[1], across[1]) if self.structure.has_l0_blocks else output
                steps = {"scales": scales and scales(across), "scale": store.scale, "relu": store.relu}
                emit(tile.StoreOp, src=self._accumulator(accumulators, down, across).value, **part.fields, **steps)
        Rewriter.erase_op(store)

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

    def _if_resident(self, operand: Operand, matrix: Matrix) -> Matrix:
        if self.structure.resident != operand.factor.name:
            return matrix
        task = Matrix(matrix.slices[0].result)
        with after(task.op):
            return operand.to_l1(task, next_turn())

    def _multiply(self, a: Matrix, b: Matrix, accumulators: SSAValue, bias: _Loader | None) -> None:
        left, right = self.operands
        with pieces("k_slice", a.cols, param("k0")) as (k, depth), self._l0_blocks(0) as down:
            turn = next_turn()
            a = left.to_l0(left.part(a, k, depth, down), turn)
            with self._l0_blocks(1) as across:
                b = right.to_l0(right.part(b, k, depth, across), next_turn() if self.structure.has_l0_blocks else turn)
                c = self._accumulator(accumulators, down, across)
                mma = partial(emit, tile.MmaOp, a=a.value, b=b.value, c=c.value, mode=self.product.mode)
                if bias:
                    first_match([(progress(c.op, c.root.pointer).equals(0), lambda: mma(bias=bias(across)))], mma)
                else:
                    mma()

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
