"""Copies."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ...dialects import dma
from ...dialects.machine import BLOCK_BYTES, Memory, ceil_div
from ...dialects.support.instruction import dtype_of
from ..trace.lanes import Array, Lanes, where
from .access import Access
from .effect import MAX_FIELD, Effect, Expansion, Limit, MoveEffect

_MAX_BURSTS = 4095


class Copy(MoveEffect[dma.CopyOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope = self.op, self.scope
        shape = scope[op.bursts], scope[op.length]
        return Access(op.dst, shape, (scope[op.dst_stride], 1)), Access(op.src, shape, (scope[op.src_stride], 1))

    def limits(self) -> Iterator[Limit]:
        dtype, (bursts, length) = self.accesses[0].dtype, self.accesses[0].shape
        is_padded = {access.memory for access in self.accesses} == {Memory.GM, Memory.UB}
        longest, granule = (2**21 - 1, 1) if is_padded else (MAX_FIELD * BLOCK_BYTES, BLOCK_BYTES)
        yield Limit("bursts", bursts, _MAX_BURSTS)
        yield Limit("length in bytes", dtype.bytes(length), longest, multiple=granule)
        for name, access in zip(("dst", "src"), self.accesses, strict=True):
            stride = where(bursts > 1, dtype.bytes(access.strides[0]), 0)
            gap = where(bursts > 1, stride - dtype.bytes(length), 0)
            if is_padded and access.memory is Memory.GM:
                yield Limit(f"{name} gap in bytes", gap, 2**32 - 1)
            else:
                yield Limit(f"{name} gap in bytes", gap, 2**32 - 1 if is_padded else longest)
                yield Limit(f"{name}_stride in bytes", stride, 2**62, multiple=BLOCK_BYTES)


class Nd2Nz(MoveEffect[dma.Nd2NzOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.src).elements(BLOCK_BYTES)
        lines, length = scope[op.lines], scope[op.length]
        return (
            Access(op.dst, (lines, ceil_div(length, c0), c0), (c0, scope[op.dst_stride] * c0, 1)),
            Access(op.src, (lines, length), (scope[op.src_stride], 1)),
        )

    @property
    def moved_bytes(self) -> Lanes:
        return self.accesses[1].nbytes

    def executor(self) -> Callable[..., None]:
        def convert(dst: Array, src: Array) -> None:
            if src.size < dst.size:
                padded = np.zeros((len(src), dst[0].size), src.dtype)
                padded[:, : src.shape[1]] = src
                src = padded
            dst[...] = src.reshape(dst.shape)

        return convert

    def limits(self) -> Iterator[Limit]:
        op, scope, src = self.op, self.scope, self.accesses[1]
        yield Limit("lines", scope[op.lines], 16384)
        yield Limit("length", src.shape[1], MAX_FIELD)
        yield Limit("src_stride", src.strides[0], MAX_FIELD, lowest=1)
        yield Limit("dst_stride", scope[op.dst_stride], 16384, lowest=1)

    @property
    def expansion(self) -> Expansion:
        return Expansion(register_writes=self.chip.arch.nd2nz_register_writes)


EFFECTS: dict[type[Operation], type[Effect[Any]]] = {dma.CopyOp: Copy, dma.Nd2NzOp: Nd2Nz}
