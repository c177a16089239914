"""Copies."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ...dialects import dma
from ...dialects.machine import BLOCK_BYTES, Memory, ceil_div, round_up
from ...dialects.support.instruction import dtype_of, memory_of
from ..trace.lanes import Array, Lanes, any_lane
from .access import Access
from .copying import copy_runs
from .effect import Effect, Expansion, MoveEffect


def _filler(runs: Array) -> Array:
    """By Huawei's page it is each run's first element."""
    return runs[:, :1]


class Copy(MoveEffect[dma.CopyOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope = self.op, self.scope
        bursts, length = scope[op.bursts], scope[op.length]
        written = round_up(length, dtype_of(op.dst).elements(BLOCK_BYTES)) if self.adds_filler else length
        return (
            Access(op.dst, (bursts, written), (scope[op.dst_stride], 1)),
            Access(op.src, (bursts, length), (scope[op.src_stride], 1)),
        )

    @cached_property
    def adds_filler(self) -> bool:
        """Whether any run that it brings to UB ends inside a block."""
        is_ragged = dtype_of(self.op.dst).bytes(self.scope[self.op.length]) % BLOCK_BYTES != 0
        return self.op.is_padded and memory_of(self.op.dst) is Memory.UB and any_lane(is_ragged)

    @property
    def moved_bytes(self) -> Lanes:
        return self.accesses[1].nbytes

    def executor(self) -> Callable[..., None]:
        def copy_and_fill(dst: Array, src: Array) -> None:
            dst[:, : src.shape[1]], dst[:, src.shape[1] :] = src, _filler(src)

        return copy_and_fill if self.adds_filler else np.copyto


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
            # Lines far apart in GM evict each other from the host's cache, so each is read only once.
            copy_runs(dst, np.ascontiguousarray(src).reshape(dst.shape))

        return convert

    @property
    def expansion(self) -> Expansion:
        return Expansion(register_writes=self.chip.arch.nd2nz_register_writes)


EFFECTS: dict[type[Operation], type[Effect[Any]]] = {dma.CopyOp: Copy, dma.Nd2NzOp: Nd2Nz}
