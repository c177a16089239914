"""A `!tile.matrix` value, with the sizes and the address that its views and slices give it."""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ..dialects import dma, tile
from ..dialects.errors import InputError
from ..dialects.machine import DType, Layout, Memory
from ..dialects.spec.epilogue import Epilogue
from ..dialects.spec.factors import Factor
from ..dialects.support.attributes import EpilogueAttr, MatrixKind, MatrixType
from ..dialects.support.instruction import dtype_of, memory_of
from .builder import Index, IndexLike, emit, minimum, offset, param, select
from .kernel import allocate, find


@dataclass(frozen=True)
class Matrix:
    value: SSAValue

    @staticmethod
    def view(
        pointer: SSAValue, layout: Layout, rows: IndexLike, cols: IndexLike, stride: IndexLike, **more: Any
    ) -> "Matrix":
        kind = MatrixType(MatrixKind(dtype_of(pointer), layout, memory_of(pointer)))
        return Matrix(emit(tile.ViewOp, kind, pointer=pointer, rows=rows, cols=cols, stride=stride, **more).result)

    @property
    def op(self) -> tile.ViewOp | tile.SliceOp | tile.DecodeOp:
        if not isinstance(self.value.owner, tile.ViewOp | tile.SliceOp | tile.DecodeOp):
            raise InputError("a matrix must come from a tile.view, or from a tile.slice or tile.decode of one")
        return self.value.owner

    @property
    def dtype(self) -> DType:
        return tile.kind_of(self.value).dtype

    @property
    def layout(self) -> Layout:
        return tile.kind_of(self.value).layout

    @property
    def memory(self) -> Memory:
        return tile.kind_of(self.value).memory

    @property
    def rows(self) -> Index:
        return Index.of(self.op.rows)

    @property
    def cols(self) -> Index:
        return Index.of(self.op.cols)

    @property
    def lines_and_length(self) -> tuple[Index, Index]:
        return self.layout.outer_inner(self.rows, self.cols)

    @property
    def slices(self) -> list[tile.SliceOp]:
        """The slices that lead from its origin to this matrix, in order."""
        op = self.op
        return [*Matrix(op.source).slices, op] if isinstance(op, tile.SliceOp) else []

    @property
    def origin(self) -> tile.ViewOp | tile.DecodeOp:
        op = self.op
        return Matrix(op.source).origin if isinstance(op, tile.SliceOp) else op

    @property
    def root(self) -> tile.ViewOp:
        """The view of the stored values."""
        origin = self.origin
        return origin if isinstance(origin, tile.ViewOp) else Matrix(origin.stored).root

    @property
    def start(self) -> tuple[Index, Index]:
        """The row and column in its origin."""
        slices = self.slices
        return sum((Index.of(op.row) for op in slices), Index(0)), sum((Index.of(op.col) for op in slices), Index(0))

    @property
    def batch_number(self) -> Index:
        return sum((Index.of(op.batch) for op in self.slices if op.batch is not None), Index(0))

    @property
    def is_im2col(self) -> bool:
        return isinstance(origin := self.origin, tile.DecodeOp) and bool(origin.window)

    def decoded(self, rows: IndexLike, cols: IndexLike, **how: Any) -> "Matrix":
        return Matrix(emit(tile.DecodeOp, self.value.type, stored=self.value, rows=rows, cols=cols, **how).result)

    def stored(self, factor: Factor) -> list["Matrix"]:
        """The values that hold this part of a factor, and then its scales or indices if it has them."""
        origin, part = self.origin, factor.companion
        if not (isinstance(origin, tile.DecodeOp) and origin.companion and part):
            return [self]
        (start, k), (side, depth) = factor.orient(*self.start), factor.orient(self.rows, self.cols)
        return [
            Matrix(matrix).slice(
                *factor.orient(start, k // step), *factor.orient(side, depth // step), self.batch_number
            )
            for matrix, step in ((origin.stored, factor.k_per_element), (origin.companion, part.k_per_element))
        ]

    @property
    def whole(self) -> "Matrix":
        return Matrix(self.origin.result)

    @property
    def parent(self) -> "Matrix":
        return Matrix(self.slices[-1].source)

    @property
    def is_batched(self) -> bool:
        return self.root.batch_stride is not None

    @property
    def batch(self) -> Index:
        """How many matrices a whole view holds. A stride of zero means that the batch shares one, or is empty."""
        stride = self.root.batch_stride
        if self.root.matrices is not None:
            return Index.of(self.root.matrices)
        if stride is None:
            return Index(1)
        return select(Index.of(stride) > 0, param("batch"), minimum(param("batch"), 1))

    def named(self, name: str) -> "Matrix":
        self.value.name_hint = name
        return self

    def slice(
        self, row: IndexLike, col: IndexLike, rows: IndexLike, cols: IndexLike, batch: IndexLike | None = None
    ) -> "Matrix":
        batch = batch if self.is_batched else None
        place = {"row": row, "col": col, "rows": rows, "cols": cols, "batch": batch}
        return Matrix(emit(tile.SliceOp, self.value.type, source=self.value, **place).result)

    def sliced_by(self, slices: list[tile.SliceOp]) -> "Matrix":
        """The same part of this matrix as `slices` take of another."""
        part = self
        for op in slices:
            part = part.slice(op.row, op.col, op.rows, op.cols, op.batch)
        return part

    def staged(
        self, name: str, layout: Layout, stride: Index, size: Index, dtype: DType | None = None, **more: Any
    ) -> "Matrix":
        """A matrix of this one's shape in the workspace, where each of the batch takes `size` elements."""
        buffer = allocate(name, dtype or self.dtype, Memory.GM, size * self.batch)
        if self.root.batch_stride is not None:
            more["batch_stride"] = select(Index.of(self.root.batch_stride) > 0, size, 0)
            more["matrices"] = self.root.matrices
        return Matrix.view(buffer, layout, self.rows, self.cols, stride, **more)

    @property
    def stride(self) -> Index:
        """Elements from line to line, or lines in a panel."""
        view = self.root
        return self.layout.outer_inner(*map(Index.of, view.blocks))[1] if view.blocks else Index.of(view.stride)

    @property
    def pointer(self) -> SSAValue:
        """To the first element."""
        view, (row, col) = self.root, self.start
        start = Index(0)
        if view.blocks:
            height, width = map(Index.of, view.blocks)
            line, place = self.layout.outer_inner(row - row % height, col - col % width)
            start = line * view.stride + place * self.layout.outer_inner(height, width)[0]
            row, col = row % height, col % width
        if view.batch_stride is not None:
            start += self.batch_number * view.batch_stride
        return offset(view.pointer, start + self.layout.offset(row, col, self.stride, self.dtype.c0))


@dataclass(frozen=True)
class Output:
    """Where an op's values go, and the epilogue on the way. Its matrices are always sliced together."""

    dst: Matrix
    inputs: tuple[Matrix, ...] = ()
    epilogue: Epilogue = Epilogue()  # noqa: RUF009

    @staticmethod
    def of(op: tile.EpilogueOp) -> "Output":
        return Output(Matrix(op.dst), tuple(map(Matrix, op.inputs)), op.steps)

    @property
    def whole(self) -> "Output":
        return Output(self.dst.whole, tuple(matrix.whole for matrix in self.inputs), self.epilogue)

    def slice(self, row: IndexLike, col: IndexLike, rows: Index, cols: Index, batch: Index | None = None) -> "Output":
        dst, *inputs = (matrix.slice(row, col, rows, cols, batch) for matrix in (self.dst, *self.inputs))
        return Output(dst, tuple(inputs), self.epilogue)

    @property
    def fields(self) -> dict[str, Any]:
        epilogue = EpilogueAttr(self.epilogue) if self.epilogue else None
        return {"dst": self.dst.value, "inputs": [matrix.value for matrix in self.inputs], "epilogue": epilogue}

    def store(self, accumulator: SSAValue) -> None:
        emit(tile.StoreOp, src=accumulator, **self.fields)

    def map(self, src: Matrix | None = None, planes: Index | None = None, plane_stride: Index | None = None) -> None:
        emit(tile.MapOp, src=src and src.value, planes=planes, plane_stride=plane_stride, **self.fields)


def factor_loads(kernel: Operation) -> dict[tile.CopyOp, Factor]:
    """The copies that bring tiles of A and B into L1, in order. Other copies bring scales, biases and the like."""

    def ring_of(matrix: SSAValue) -> SSAValue:
        return dma.buffer_of(Matrix(matrix).root.pointer)

    copies, names = find(kernel, tile.CopyOp), {Memory.L0A: "a", Memory.L0B: "b"}
    rings = {ring_of(x.src): names[memory] for x in copies if (memory := Matrix(x.dst).memory) in names}
    loads = {copy: Matrix(copy.src) for copy in copies if ring_of(copy.dst) in rings}
    return {copy: Factor(rings[ring_of(copy.dst)], src.dtype, src.layout) for copy, src in loads.items()}
