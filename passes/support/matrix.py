"""A `!tile.matrix` value, with the sizes and the address that its views and slices give it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ...dialects import dma, tile
from ...dialects.errors import InputError
from ...dialects.machine import F32, FRACTAL_ROWS, DType, Layout, Memory, round_up
from ...dialects.spec.factors import Factor
from ...dialects.support.attributes import CountAttr, MatrixKind, MatrixType
from ...dialects.support.instruction import Accessor, dtype_of, memory_of
from ...dialects.support.location import located
from .buffers import allocate
from .builder import Index, IndexLike, before, emit, offset, select
from .walk import find, phase_of, positions_in, users_of

PITCH_GRANULE = 32
"""A line in UB is padded to a multiple of this many elements, which aligns it in every type."""

_Root = tile.ViewOp | tile.BufferOp | tile.PadOp | tile.Im2colOp | tile.LoadOp
_NOT_PASSED_ON = "a matrix must go straight from one tile op to the next; choose its place instead"
_Origin = _Root | tile.DecodeOp | tile.JoinOp | tile.SumOp


class Block(NamedTuple):
    """A part of a matrix, or of one matrix of a batch."""

    row: Index
    col: Index
    rows: Index
    cols: Index
    batch: Index | None = None


@dataclass(frozen=True)
class Matrix:
    value: SSAValue

    @staticmethod
    def view(
        pointer: SSAValue, layout: Layout, rows: IndexLike, cols: IndexLike, stride: IndexLike | None, **more: Any
    ) -> "Matrix":
        kind = MatrixType(MatrixKind(dtype_of(pointer), layout, memory_of(pointer)))
        return Matrix(emit(tile.ViewOp, kind, pointer=pointer, rows=rows, cols=cols, stride=stride, **more).result)

    @staticmethod
    def buffer(
        kind: MatrixKind, rows: IndexLike, cols: IndexLike, room: Sequence[IndexLike], slots: int = 1, **more: Any
    ) -> "Matrix":
        fields = {"rows": rows, "cols": cols, "room": list(room), "slots": CountAttr(slots) if slots > 1 else None}
        return Matrix(emit(tile.BufferOp, MatrixType(kind), **fields, **more).result)

    @property
    def op(self) -> _Origin | tile.SliceOp:
        owner = self.value.owner
        if not isinstance(owner, _Origin | tile.SliceOp):
            holder = owner if isinstance(owner, Operation) else owner.parent_op()
            assert holder is not None
            raise InputError(located(holder, _NOT_PASSED_ON))
        return owner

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
    def shape(self) -> tuple[Index, Index]:
        op = self.op
        if isinstance(op, tile.PadOp | tile.SumOp | tile.LoadOp):
            return Matrix(op.operands[0]).shape
        return Index.of(op.rows), Index.of(op.cols)

    @property
    def rows(self) -> Index:
        return self.shape[0]

    @property
    def cols(self) -> Index:
        return self.shape[1]

    @property
    def lines_and_length(self) -> tuple[Index, Index]:
        return self.layout.outer_inner(*self.shape)

    @property
    def piece_length(self) -> int:
        """The elements of a line that are moved as one. That is 32 bytes, but an accumulator's fractals are square."""
        return FRACTAL_ROWS if self.memory is Memory.L0C else self.dtype.c0

    @property
    def slices(self) -> list[tile.SliceOp]:
        """The slices that lead from its origin to this matrix, in order."""
        op = self.op
        return [*Matrix(op.source).slices, op] if isinstance(op, tile.SliceOp) else []

    @property
    def origin(self) -> _Origin:
        op = self.op
        return Matrix(op.source).origin if isinstance(op, tile.SliceOp) else op

    @property
    def whole(self) -> "Matrix":
        return Matrix(self.origin.result)

    @property
    def root(self) -> _Root:
        """The op that gives the stored values a place."""
        origin = self.origin
        return origin if isinstance(origin, _Root) else Matrix(origin.operands[0]).root

    @property
    def storage(self) -> SSAValue:
        """What matrices that can overlap have in common: a kernel's argument, an allocation or a buffer."""
        root = self.root
        return dma.buffer_of(root.pointer) if isinstance(root, tile.ViewOp) else root.result

    @property
    def start(self) -> tuple[Index, Index]:
        """The row and column in its origin."""
        slices = self.slices
        return sum((Index.of(op.row) for op in slices), Index(0)), sum((Index.of(op.col) for op in slices), Index(0))

    @property
    def batch_number(self) -> Index:
        return sum((Index.of(op.batch) for op in self.slices if op.batch is not None), Index(0))

    @property
    def batch(self) -> tuple[Index, Index] | None:
        """How many matrices the root holds, and their stride. That is zero where a batch shares one matrix."""
        root = self.root
        if isinstance(root, tile.PadOp | tile.Im2colOp):
            return Matrix(root.operands[0]).batch
        if isinstance(root, tile.ViewOp) and root.batch:
            return Index.of(root.batch[0]), Index.of(root.batch[1])
        return None

    @property
    def matrices(self) -> Index:
        """How many of a batch this is."""
        is_one = any(op.batch is not None for op in self.slices)
        return Index(1) if self.batch is None or is_one else self.batch[0]

    @property
    def room(self) -> list[SSAValue]:
        """The most rows and columns that it has, which a buffer says and a view is."""
        root = self.root
        assert isinstance(root, tile.BufferOp | tile.ViewOp)
        return list(root.room) if isinstance(root, tile.BufferOp) and root.room else [root.rows, root.cols]

    def named(self, name: str) -> "Matrix":
        self.value.name_hint = name
        return self

    def slice(
        self, row: IndexLike, col: IndexLike, rows: IndexLike, cols: IndexLike, batch: IndexLike | None = None
    ) -> "Matrix":
        place = {"row": row, "col": col, "rows": rows, "cols": cols, "batch": batch if self.batch else None}
        return Matrix(emit(tile.SliceOp, self.value.type, source=self.value, **place).result)

    def lines(self, first: Index, count: Index) -> Block:
        """Some of its lines, whole."""
        length = self.lines_and_length[1]
        return Block(*self.layout.outer_inner(first, Index(0)), *self.layout.outer_inner(count, length))

    def sliced_by(self, slices: Sequence[tile.SliceOp]) -> "Matrix":
        """The same part of this matrix as `slices` take of another."""
        part = self
        for op in slices:
            part = part.slice(op.row, op.col, op.rows, op.cols, op.batch)
        return part

    def decoded(self, rows: IndexLike, cols: IndexLike, **how: Any) -> "Matrix":
        return Matrix(emit(tile.DecodeOp, self.value.type, stored=self.value, rows=rows, cols=cols, **how).result)

    def joined(self, right: "Matrix", start: Index) -> "Matrix":
        place = {"rows": self.rows, "cols": start + right.cols, "start": start}
        return Matrix(emit(tile.JoinOp, self.value.type, left=self.value, right=right.value, **place).result)

    @property
    def sides(self) -> list[tuple[Index, "Matrix"]]:
        """The matrices that these rows of a join are made of, each with its first column. Any other is its own."""
        if not isinstance(origin := self.origin, tile.JoinOp):
            return [(Index(0), self)]
        parts = (Index(0), Matrix(origin.left)), (Index.of(origin.start), Matrix(origin.right))
        return [(start, part.slice(self.start[0], 0, self.rows, part.cols)) for start, part in parts]

    def summed(self, planes: Index, stride: Index) -> "Matrix":
        return Matrix(emit(tile.SumOp, self.value.type, first=self.value, planes=planes, stride=stride).result)

    def stored(self, factor: Factor) -> list["Matrix"]:
        """The values that hold this part of a factor, and then its scales or indices if it has them."""
        origin, part = self.origin, factor.auxiliary
        if not (isinstance(origin, tile.DecodeOp) and origin.auxiliary and part):
            return [self]
        (start, k), (side, depth) = factor.orient(*self.start), factor.orient(*self.shape)
        return [
            Matrix(matrix).slice(
                *factor.orient(start, k // step), *factor.orient(side, depth // step), self.batch_number
            )
            for matrix, step in ((origin.stored, factor.k_per_element), (origin.auxiliary, part.k_per_element))
        ]

    def in_workspace(self, name: str, layout: Layout, stride: Index | None, size: Index, **more: Any) -> "Matrix":
        """A matrix of this one's shape and type in the workspace, where each of the batch takes `size` elements."""
        buffer = allocate(name, self.dtype, Memory.GM, size * self.matrices)
        if self.batch:
            more["batch"] = [self.matrices, select(self.batch[1] > 0, size, 0)]
        return Matrix.view(buffer, layout, *self.shape, stride, **more)

    def replace_with(self, other: "Matrix", within: Operation) -> None:
        """Makes the ops `within` one take `other`, whose layout may differ, and its slices for this one's."""
        for user in filter(within.is_ancestor, users_of(self.value)):
            if not isinstance(user, tile.SliceOp):
                user.operands = [other.value if operand is self.value else operand for operand in user.operands]
        for user in users_of(self.value):
            if isinstance(user, tile.SliceOp):
                with before(user if within.is_ancestor(user) else within):
                    Matrix(user.result).replace_with(other.sliced_by([user]), within)

    @property
    def stride(self) -> Index:
        """Elements from line to line, or lines in a panel."""
        view = self._view
        if view.blocks:
            return self.layout.outer_inner(*map(Index.of, view.blocks))[1]
        return self._root_stride

    @property
    def pointer(self) -> SSAValue:
        """To the first element."""
        view, (row, col) = self._view, self.start
        if view.pitched:
            line, place = self.layout.outer_inner(row, col)
            return offset(view.pointer, line * self.stride + (0 if self.layout.is_broadcast else place))
        start = Index(0)
        if view.blocks:
            height, width = map(Index.of, view.blocks)
            line, place = self.layout.outer_inner(row - row % height, col - col % width)
            start = line * self._root_stride + place * self.layout.outer_inner(height, width)[0]
            row, col = row % height, col % width
        if view.batch:
            start += self.batch_number * view.batch[1]
        return offset(view.pointer, start + self.layout.offset(row, col, self.stride, self.piece_length))

    @property
    def is_pitched(self) -> bool:
        """Whether it is whole lines of a pitched view, so that an instruction can run on from one to the next."""
        root = self.root
        if not (isinstance(root, tile.ViewOp) and root.pitched):
            return False
        return self.layout.is_broadcast or self.lines_and_length[1] == self.whole.lines_and_length[1]

    @property
    def _view(self) -> tile.ViewOp:
        root = self.root
        assert isinstance(root, tile.ViewOp)
        return root

    @property
    def _root_stride(self) -> Index:
        view = self._view
        if view.pitched:
            return pitch_of(self.layout, *Matrix(view.result).shape)
        return Index.of(view.stride) if view.stride else self.layout.dense_stride(*Matrix(view.result).shape)


def pitch_of(layout: Layout, rows: Index, cols: Index) -> Index:
    """The elements from line to line of a pitched view."""
    return Index(F32.c0) if layout is Layout.PER_ROW else round_up(layout.outer_inner(rows, cols)[1], PITCH_GRANULE)


def is_written(matrix: Matrix, within: Operation) -> bool:
    """Whether a tile op or an instruction there writes the matrix, or another that may overlap it."""
    return any(storage_of(target) is matrix.storage for op in find(within, Accessor) for target in op.writes)


def storage_of(operand: SSAValue) -> SSAValue:
    return Matrix(operand).storage if isinstance(operand.type, MatrixType) else dma.buffer_of(operand)


def accessors_of(matrix: SSAValue) -> list[Operation]:
    """The ops that take the matrix, or a slice of it, in program order."""
    found: list[Operation] = []
    for user in users_of(matrix):
        if user.dialect_name() != "tile":
            raise InputError(located(user, _NOT_PASSED_ON))
        found += accessors_of(user.result) if isinstance(user, tile.SliceOp) else [user]
    if len(found) < 2:
        return found
    return sorted(set(found), key=positions_in(cast(Operation, phase_of(found[0]).parent_op())).__getitem__)
