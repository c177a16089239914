"""Writes host ops: views where the bytes already lie right, and copies on the vector cores where they do not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import takewhile
from typing import cast

import numpy as np
from xdsl.dialects import arith, cf, tensor
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyDenseElement,
    BytesAttr,
    DenseIntOrFPElementsAttr,
    IntegerAttr,
    NoneAttr,
    TensorType,
    i64,
)
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ...dialects.errors import UnsupportedError
from ...dialects.machine import F32, DType, Layout
from ...dialects.spec.epilogue import Epilogue, Step
from ...dialects.spec.reduction import Combiner
from ...dialects.support.attributes import CombinerAttr, EpilogueAttr, Placement, StorageAttr, storage_of
from ...dialects.support.syntax import INDEX
from ...dialects.tile.host import (
    AttentionOp,
    ColumnsOp,
    ComputeOp,
    ConcatOp,
    ElementwiseOp,
    MatmulOp,
    ReduceOp,
    ReinterpretOp,
    is_static,
    shape_of,
)
from .graph import Array, require_foldable
from .layouts import Access, Groups, layout_of, order_in, touched
from .sizes import Axis, Shape, Size, Symbol, atoms, extents, span


def _tensor_type(
    dtype: DType, shape: Sequence[int], layout: Layout = Layout.ROW, stride: int | None = None
) -> TensorType:
    placement = Placement(layout, stride)
    return TensorType(dtype.mlir, shape, NoneAttr() if placement == Placement() else StorageAttr(placement))


def _copy_to(dtype: DType) -> Epilogue:
    return Epilogue((Step(dtype.name, ("in0",)),))


def _shape(groups: Groups, least_rank: int) -> Shape:
    """Leading dimensions that no axis runs over are left out."""
    while len(groups) > least_rank and not groups[0]:
        groups = groups[1:]
    return tuple(map(span, groups))


def _is_read(group: Sequence[Axis], inputs: Sequence[Access]) -> bool:
    return any(set(group) & set(access.order) for access in inputs)


@dataclass
class Emitter:
    before: Operation
    """New ops go before this one, which only ever moves down its block."""
    origin: Operation | None = None
    """The op whose location they take."""
    _indices: dict[object, SSAValue] = field(default_factory=dict[object, SSAValue])

    def add(self, op: Operation) -> SSAValue:
        self._insert(op)
        return op.results[0]

    def _insert(self, op: Operation) -> None:
        op.location = (self.origin or self.before).location
        if isinstance(op, ComputeOp) and is_static(op.operands):
            _ = op.problem  # What the op refuses is then blamed on its origin.
        Rewriter.insert_op(op, InsertPoint.before(self.before))

    def _integer(self, value: int) -> SSAValue:
        if value not in self._indices:
            self._indices[value] = self.add(arith.ConstantOp(IntegerAttr(value, INDEX)))
        return self._indices[value]

    def _symbol(self, symbol: Symbol) -> SSAValue:
        if symbol not in self._indices:
            size = self.add(tensor.DimOp(symbol.tensor, self._integer(symbol.axis)))
            is_whole = symbol.divisor == 1
            self._indices[symbol] = size if is_whole else self.add(arith.DivSIOp(size, self._integer(symbol.divisor)))
        return self._indices[symbol]

    def _size(self, size: Size) -> SSAValue:
        size = size.resolved
        terms = [self._symbol(symbol) for symbol in size.symbols]
        terms += [self._integer(size.factor)] if size.factor != 1 or not terms else []
        return reduce(lambda a, b: self.add(arith.MuliOp(a, b)), terms)

    def check(self, symbol: Symbol, name: str) -> None:
        """Asserts what the program requires of a `?`. A kernel cannot, if it sees the tensor through a view."""
        if symbol.equal:
            is_equal = self.add(arith.CmpiOp(self._symbol(symbol), self._size(symbol.equal), "eq"))
            self._insert(cf.AssertOp(is_equal, f"dimension {symbol.axis} of {name} does not fit the other shapes"))

    def view(
        self, value: SSAValue, shape: Shape, layout: Layout = Layout.ROW, declared: Sequence[int] | None = None
    ) -> SSAValue:
        """The bytes of `value` under this shape and layout. Its type may be `declared` with more `?` than it needs."""
        declared = extents(shape) if declared is None else declared
        source = storage_of(value.type)
        kind = _tensor_type(source.dtype, declared, layout, source.leading_stride)
        # Two `?` could share out the same elements otherwise.
        if kind == value.type and declared.count(DYNAMIC_INDEX) < 2:
            return value
        sizes = [self._size(size) for size, extent in zip(shape, declared, strict=True) if extent == DYNAMIC_INDEX]
        return self.add(ReinterpretOp.of(kind, source=value, sizes=sizes))

    def columns(self, matrix: SSAValue, start: int, count: int) -> SSAValue:
        whole = storage_of(matrix.type)
        kind = _tensor_type(whole.dtype, (whole.rows, count), stride=None if whole.rows == 1 else whole.cols)
        return self.add(ColumnsOp.of(kind, source=matrix, start=IntegerAttr(start, i64)))

    def _without_gaps(self, access: Access) -> SSAValue:
        source = cast(SSAValue, access.source)
        if not access.gapped:
            return source
        kind = _tensor_type(access.dtype, shape_of(source.type))
        return self.add(ElementwiseOp.of(kind, inputs=[source], epilogue=EpilogueAttr(_copy_to(access.dtype))))

    def constant(self, array: Array, dtype: DType) -> SSAValue:
        require_foldable(array.shape)
        kind = TensorType(cast(AnyDenseElement, dtype.mlir), array.shape)
        return self.add(arith.ConstantOp(DenseIntOrFPElementsAttr(kind, BytesAttr(array.tobytes()))))

    def operand(self, access: Access, groups: Groups, least_rank: int = 0) -> SSAValue:
        """A tensor of `groups`, in either plain layout."""
        shape = _shape(groups, least_rank)
        if not isinstance(access.source, SSAValue):
            return self.constant(_arranged(access, atoms(*groups)).reshape(extents(shape)), access.dtype)
        while not (layout := layout_of(access.order, groups)):
            access = self._copy_towards(access, atoms(*groups))
        source = cast(SSAValue, access.source) if access.keeps_gaps_as(groups, layout) else self._without_gaps(access)
        return self.view(source, shape, layout)

    def row_major(self, access: Access, groups: Groups) -> SSAValue:
        """A tensor of `groups`, for an op that takes no other layout."""
        if not isinstance(access.source, SSAValue):
            return self.operand(access, groups, len(groups))
        return self.view(self.dense(access, atoms(*groups)), _shape(groups, len(groups)))

    def dense(self, access: Access, order: Sequence[Axis]) -> SSAValue:
        """A tensor of some shape, whose bytes are in `order`."""
        if not isinstance(access.source, SSAValue):
            return self.constant(_arranged(access, order), access.dtype)
        while access.order != order:
            access = self._copy_towards(access, order)
        return self._without_gaps(access)

    def _copy_towards(self, access: Access, wanted: Sequence[Axis]) -> Access:
        """One batched 2-D transpose or broadcast, which puts at least one more axis in its place."""
        order = access.order
        kept = [axis for axis in wanted if axis in order]
        if order != kept:
            done = next(i for i, axis in enumerate(order) if axis is not kept[i])
            turn = order.index(kept[done])
            groups = (order[:done], order[turn:], order[done:turn])
        else:
            done = next(i for i, axis in enumerate(wanted) if axis not in order)
            added = list(takewhile(lambda axis: axis not in order, wanted[done:]))
            groups = (order[:done], added, order[done:])
        return self.elementwise([access], _copy_to(access.dtype), access.dtype, groups)

    def inputs(self, inputs: Sequence[Access], groups: Groups) -> list[SSAValue]:
        return [self.operand(access, touched(access, groups)) for access in inputs]

    def elementwise(self, inputs: Sequence[Access], epilogue: Epilogue, dtype: DType, groups: Groups) -> Access:
        return Access(self.part(inputs, epilogue, dtype, groups), dtype, atoms(*groups))

    def part(
        self, inputs: Sequence[Access], epilogue: Epilogue, dtype: DType, groups: Groups, width: int | None = None
    ) -> SSAValue:
        """An elementwise kernel's result, which may be some columns of a matrix of this `width`."""
        for group in groups:
            if span(group).extent == DYNAMIC_INDEX and not _is_read(group, inputs):
                raise UnsupportedError("cubeline cannot repeat a tensor along a ? dimension here; make it static")
        kind = _tensor_type(dtype, extents(_shape(groups, 1)), stride=width if atoms(*groups[:-1]) else None)
        return self.add(ElementwiseOp.of(kind, inputs=self.inputs(inputs, groups), epilogue=EpilogueAttr(epilogue)))

    def reduce(self, combiner: Combiner, inputs: Sequence[Access], epilogue: Epilogue, groups: Groups) -> SSAValue:
        """Along the last group. The op takes its sizes from its inputs, so terms that are repeated are stored."""
        if inputs and all(_is_read(group, inputs) for group in groups if group):
            operands = self.inputs(inputs, groups)
        else:
            operands, epilogue = [self.part(inputs, epilogue, F32, groups)], _copy_to(F32)
        rank = max(len(shape_of(operand.type)) for operand in operands)
        shape = (*extents(map(span, groups[:-1])), 1)[-max(rank, 1) :]
        fields = {"combiner": CombinerAttr(combiner), "inputs": operands, "epilogue": EpilogueAttr(epilogue)}
        return self.add(ReduceOp.of(_tensor_type(F32, shape), **fields))

    def attention(self, dtype: DType, shape: Shape, **fields: object) -> SSAValue:
        return self.add(AttentionOp.of(_tensor_type(dtype, extents(shape)), **fields))

    def concat(self, parts: Sequence[SSAValue], shape: Shape) -> SSAValue:
        kind = _tensor_type(storage_of(parts[0].type).dtype, extents(shape))
        return self.add(ConcatOp.of(kind, parts=parts))

    def contraction(
        self, op: type[ComputeOp], epilogue: Epilogue, dtype: DType, groups: Groups, layout: Layout, **fields: object
    ) -> Access:
        kind = _tensor_type(dtype, extents(_shape(groups, 2 if op is MatmulOp else len(groups))), layout)
        result = self.add(op.of(kind, epilogue=EpilogueAttr(epilogue) if epilogue else None, **fields))
        return Access(result, dtype, order_in(layout, groups))


def _arranged(access: Access, order: Sequence[Axis]) -> Array:
    """A constant, with one dimension for each axis of `order`."""
    shape = extents(axis.size for axis in order)
    if DYNAMIC_INDEX in shape:
        raise UnsupportedError("cubeline cannot repeat a constant along a ? dimension here; make it static")
    require_foldable(shape)
    array = cast(Array, access.source).reshape(extents(axis.size for axis in access.order))
    array = array.transpose([access.order.index(axis) for axis in order if axis in access.order])
    repeated = tuple(i for i, axis in enumerate(order) if axis not in access.order)
    return np.broadcast_to(np.expand_dims(array, repeated), shape)
