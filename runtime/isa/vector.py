"""Vector arithmetic and rearrangements."""

import math
from abc import ABC
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, ClassVar, TypeVar

import numpy as np
from xdsl.ir import Operation, SSAValue

from ...dialects import vector
from ...dialects.machine import BLOCK_BYTES, ceil_div
from ...dialects.spec.reduction import Combiner
from ...dialects.support.attributes import Comparison
from ...dialects.support.instruction import dtype_of
from ..trace.lanes import Array, Lanes, where
from .access import Access
from .effect import Effect, Expansion
from .numerics import decoder

_COUNT_MASK_WRITES = 4
"""A call with a count turns counter mode on, sets the count, and afterwards restores both."""
_COMPARE_REPEATS = 252
"""The most that the library gives one Compare instruction, so that the next one's mask starts on a block."""
_TRANS_BLOCKS = 16
"""What one repeat of TransDataTo5HD reads. Four registers hold the addresses of these and of as many results."""
_TRANS_ADDRESS_REGISTERS = 4
_FUNCTIONS: dict[type[Operation], Callable[..., Array]] = {
    vector.AddOp: np.add,
    vector.SubOp: np.subtract,
    vector.MulOp: np.multiply,
    vector.DivOp: np.divide,
    vector.MaxOp: np.maximum,
    vector.MinOp: np.minimum,
    vector.AbsOp: np.abs,
    vector.ExpOp: np.exp,
    vector.LnOp: np.log,
    vector.SqrtOp: np.sqrt,
    vector.CastOp: np.asarray,
}
_COMPARISONS = {Comparison.GT: np.greater, Comparison.GE: np.greater_equal, Comparison.EQ: np.equal}
_COMBINERS = {Combiner.SUM: np.add, Combiner.MAX: np.maximum, Combiner.MIN: np.minimum}

Op = TypeVar("Op", bound=vector.VectorOp)
RatedOp = TypeVar("RatedOp", bound=vector.RatedOp)
RepeatedOp = TypeVar("RepeatedOp", bound=vector.RepeatedOp)


class VectorEffect(Effect[Op], ABC):
    """By default a rearrangement, which moves one repeat's worth in a cycle."""

    mask_writes: ClassVar[int] = 1

    def run_of(self, pointer: SSAValue, count: Lanes) -> Access:
        return Access(pointer, (count,), (1,))

    @property
    def cycles(self) -> Lanes:
        return ceil_div(self.accesses[0].nbytes, vector.REPEAT_BYTES)

    @property
    def latency(self) -> float:
        return self.chip.timing.vector_latency

    @property
    def expansion(self) -> Expansion:
        return Expansion(register_writes=self.mask_writes if self.chip.arch.has_vector_masks else 0)


class Rated(VectorEffect[RatedOp], ABC):
    mask_writes = _COUNT_MASK_WRITES

    def describe(self) -> tuple[Access, ...]:
        return tuple(self.run_of(pointer, self.scope[self.op.count]) for pointer in (self.op.dst, *self.op.reads))

    @property
    def cycles(self) -> Lanes:
        return ceil_div(self.scope[self.op.count], self.op.elements_per_cycle)


class Arithmetic(Rated[vector.RatedOp]):
    def executor(self) -> Callable[..., None]:
        op, function, dtype = self.op, _FUNCTIONS[type(self.op)], dtype_of(self.op.dst)
        decode = decoder(dtype_of(op.reads[0]))
        scalar = op.scalar if isinstance(op, vector.BinaryOp) else None
        constants = [decode(dtype.encode(np.array([scalar.data])))] if scalar else []

        def compute(dst: Array, *sources: Array) -> None:
            dst[...] = dtype.encode(function(*map(decode, sources), *constants))

        return compute


class Compare(Rated[vector.CompareOp]):
    def describe(self) -> tuple[Access, ...]:
        return self.run_of(self.op.dst, ceil_div(self.scope[self.op.count], 8)), *super().describe()[1:]

    def executor(self) -> Callable[..., None]:
        holds, decode = _COMPARISONS[self.op.comparison.data], decoder(dtype_of(self.op.lhs))

        def compare(mask: Array, lhs: Array, rhs: Array) -> None:
            mask[...] = np.packbits(holds(decode(lhs), decode(rhs)), bitorder="little")

        return compare

    @property
    def expansion(self) -> Expansion:
        if not self.chip.arch.has_vector_masks:
            return Expansion()
        return Expansion(self.accesses[1].nbytes // (_COMPARE_REPEATS * vector.REPEAT_BYTES) + 1)


class Select(Rated[vector.SelectOp]):
    def describe(self) -> tuple[Access, ...]:
        op, count = self.op, self.scope[self.op.count]
        return *(self.run_of(x, count) for x in (op.dst, op.lhs, op.rhs)), self.run_of(op.mask, ceil_div(count, 8))

    def executor(self) -> Callable[..., None]:
        def select(dst: Array, lhs: Array, rhs: Array, mask: Array) -> None:
            dst[...] = np.where(np.unpackbits(mask, count=len(dst), bitorder="little"), lhs, rhs)

        return select

    @property
    def expansion(self) -> Expansion:
        """With masks, a Duplicate first puts the mask's address in UB, and a register takes it from there."""
        if not self.chip.arch.has_vector_masks:
            return Expansion()
        return Expansion(instructions=2, register_writes=_COUNT_MASK_WRITES + 2, barriers=3)


class Dup(VectorEffect[vector.DupOp]):
    mask_writes = _COUNT_MASK_WRITES

    def describe(self) -> tuple[Access, ...]:
        return (self.run_of(self.op.dst, self.scope[self.op.count]),)

    def executor(self) -> Callable[..., None]:
        raw = dtype_of(self.op.dst).encode(np.array([self.op.scalar.data]))
        return partial(np.copyto, src=raw)


class BlockCopy(VectorEffect[vector.CopyOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.dst).c0
        shape = scope[op.repeats], scope[op.blocks], c0
        return (
            Access(op.dst, shape, (scope[op.dst_repeat_stride] * c0, scope[op.dst_block_stride] * c0, 1)),
            Access(op.src, shape, (scope[op.src_repeat_stride] * c0, scope[op.src_block_stride] * c0, 1)),
        )

    @property
    def cycles(self) -> Lanes:
        return self.scope[self.op.repeats]


class Brcb(VectorEffect[vector.BrcbOp]):
    def describe(self) -> tuple[Access, ...]:
        c0 = dtype_of(self.op.dst).c0
        shape = self.scope[self.op.repeats] * vector.BLOCKS_PER_REPEAT, c0
        return Access(self.op.dst, shape, (c0, 1)), Access(self.op.src, shape, (1, 0))


class Trans(VectorEffect[vector.TransOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, square = self.op, self.scope, dtype_of(self.op.dst).square
        shape = scope[op.repeats], square, square
        return (
            Access(op.dst, shape, (scope[op.dst_repeat_stride], scope[op.dst_pitch], 1)),
            Access(op.src, shape, (scope[op.src_repeat_stride], 1, scope[op.src_pitch])),
        )

    @property
    def cycles(self) -> Lanes:
        repeats = self.scope[self.op.repeats] * self.op.instructions
        return repeats * (_TRANS_BLOCKS * BLOCK_BYTES // vector.REPEAT_BYTES)

    @property
    def expansion(self) -> Expansion:
        return Expansion(self.op.instructions, self.op.instructions * _TRANS_ADDRESS_REGISTERS)


class Repeated(VectorEffect[RepeatedOp], ABC):
    def source(self, pointer: SSAValue, block_stride: SSAValue, repeat_stride: SSAValue) -> Access:
        """By repeat, run and element. Contiguous blocks are one run, which may end inside a block."""
        scope, c0 = self.scope, dtype_of(pointer).c0
        count, is_one_run = scope[self.op.count], scope[block_stride] == 1
        shape = scope[self.op.repeats], where(is_one_run, 1, count // c0), where(is_one_run, count, c0)
        return Access(pointer, shape, (scope[repeat_stride] * c0, scope[block_stride] * c0, 1))

    @property
    def cycles(self) -> Lanes:
        return self.scope[self.op.repeats] * self.op.cycles_per_repeat


class Strided(Repeated[vector.StridedOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.dst).c0
        return (
            Access(op.dst, (scope[op.repeats], scope[op.count]), (scope[op.dst_repeat_stride] * c0, 1)),
            self.source(op.lhs, op.lhs_block_stride, op.lhs_repeat_stride),
            self.source(op.rhs, op.rhs_block_stride, op.rhs_repeat_stride),
        )

    def executor(self) -> Callable[..., None]:
        name, dtype = f"vector.{self.op.arithmetic.data}", dtype_of(self.op.dst)
        function, decode = next(function for op, function in _FUNCTIONS.items() if op.name == name), decoder(dtype)

        def compute(dst: Array, lhs: Array, rhs: Array) -> None:
            dst[...] = dtype.encode(function(decode(lhs).reshape(dst.shape), decode(rhs).reshape(dst.shape)))

        return compute


class Reduction(Repeated[vector.ReductionOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, results = self.op, self.scope, self.op.results_per_repeat
        written = ceil_div(scope[op.count], self._group_size) if self.chip.arch.has_vector_masks else results
        return (
            Access(op.dst, (scope[op.repeats], written), (scope[op.dst_repeat_stride] * results, 1)),
            self.source(op.src, op.src_block_stride, op.src_repeat_stride),
        )

    @cached_property
    def _group_size(self) -> int:
        return dtype_of(self.op.src).elements(vector.REPEAT_BYTES) // self.op.results_per_repeat

    def groups(self, src: Array, filler: float) -> Array:
        """By repeat, result and element, with `filler` for the elements past the count."""
        shape = len(src), self.op.results_per_repeat, self._group_size
        if src.size == math.prod(shape):
            return src.reshape(shape)
        groups = np.full(shape, filler, src.dtype)
        groups.reshape(len(src), -1)[:, : src[0].size] = src.reshape(len(src), -1)
        return groups

    def executor(self) -> Callable[..., None]:
        combiner, dtype = self.op.combiner.data, dtype_of(self.op.dst)
        combine, decode = _COMBINERS[combiner], decoder(dtype)

        def reduce(dst: Array, src: Array) -> None:
            groups = self.groups(decode(src).astype(dtype.numpy, copy=False), combiner.identity)
            values = groups.reshape(-1)
            for _ in range(groups.shape[-1].bit_length() - 1):  # A tree of neighbours, which lie in the same group.
                values = combine(values[::2], values[1::2])
            dst[...] = dtype.encode(values.reshape(len(dst), -1)[:, : dst.shape[1]])

        return reduce


EFFECTS: dict[type[Operation], type[Effect[Any]]] = {
    **dict.fromkeys(_FUNCTIONS, Arithmetic),
    vector.CompareOp: Compare,
    vector.SelectOp: Select,
    vector.DupOp: Dup,
    vector.CopyOp: BlockCopy,
    vector.BrcbOp: Brcb,
    vector.TransOp: Trans,
    vector.StridedOp: Strided,
    vector.ReduceRepeatsOp: Reduction,
    vector.ReduceBlocksOp: Reduction,
}
