"""From L1 to L0, the bias table and the Fixpipe buffer."""

from abc import ABC
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ....dialects import cube
from ....dialects.cube.loads import TileLoad
from ....dialects.machine import E8M0, FRACTAL_ROWS, I8, MX_BLOCK, Layout, Memory, ceil_div, round_up
from ....dialects.machine.codes import pack_bits, unpack_bits
from ....dialects.support.instruction import dtype_of, memory_of
from ...trace.lanes import Array, Lanes
from ..access import Access
from ..effect import Expansion, MoveEffect
from ..numerics import decoder

ROWS = FRACTAL_ROWS
_NIBBLE_SQUARE = 64

TileOp = TypeVar("TileOp", bound=TileLoad)


def l0_strides(layout: Layout, lines: Lanes, depth: Lanes, c0: int) -> tuple[Lanes, Lanes]:
    """Elements to the next 16 lines, and to the next 32 bytes of K, in a padded tile."""
    return (ROWS * depth, ROWS * c0) if layout is Layout.ZZ else (ROWS * c0, lines * c0)


def _transpose_nibbles(dst: Array, src: Array) -> None:
    """Strides cannot step over half a byte, so 4-bit squares are described whole and transposed here."""
    squares = unpack_bits(src, 4).reshape(-1, _NIBBLE_SQUARE, _NIBBLE_SQUARE)
    dst[...] = pack_bits(squares.swapaxes(1, 2), 4).reshape(dst.shape)


def _with_auxiliary(copy: Callable[..., None]) -> Callable[..., None]:
    def copy_both(dst: Array, dst_auxiliary: Array, src: Array, src_auxiliary: Array) -> None:
        copy(dst, src)
        dst_auxiliary[...] = src_auxiliary

    return copy_both


class _Tile(MoveEffect[TileOp], ABC):
    @property
    def padded(self) -> tuple[Lanes, Lanes]:
        return self.op.padded(self.scope.__getitem__)

    def describe(self) -> tuple[Access, ...]:
        op, dtype, (lines, depth) = self.op, dtype_of(self.op.src), self.padded
        c0, square, panel = dtype.c0, dtype.square, self.scope[op.src_stride] * dtype.c0
        down, along = l0_strides(self.chip.arch.operand_layout(memory_of(op.dst)), lines, depth, c0)
        if not op.transpose:
            shape = lines // ROWS, depth // c0, ROWS * c0
            return Access(op.dst, shape, (down, along, 1)), Access(op.src, shape, (ROWS * c0, panel, 1))
        if dtype.bits < 8:
            squares, fractals = (lines // square, depth // square), square // ROWS
            return (
                Access(op.dst, (*squares, fractals, ROWS * c0), (down * fractals, along, down, 1)),
                Access(op.src, (*squares, square * c0), (panel, square * c0, 1)),
            )
        # A square's lines split into runs that stay within one fractal on both sides.
        run = min(ROWS, c0)
        shape = lines // square, square // run, depth // c0, run, c0
        next_run = (down, run) if c0 > ROWS else (run * c0, panel)
        return (
            Access(op.dst, shape, (down * (square // ROWS), next_run[0], along, c0, 1)),
            Access(op.src, shape, (panel * (square // c0), next_run[1], c0 * c0, 1, c0)),
        )

    def executor(self) -> Callable[..., None]:
        return _transpose_nibbles if self.op.transpose and dtype_of(self.op.src).bits < 8 else np.copyto


class Load(_Tile[cube.LoadOp]):
    @property
    def expansion(self) -> Expansion:
        """The convolution load takes the image's size and the padding value from registers."""
        return Expansion(register_writes=0 if self.chip.arch.loads_any_tile else 2)


class LoadMx(_Tile[cube.LoadMxOp]):
    @property
    def written(self) -> int:
        return 2

    def describe(self) -> tuple[Access, ...]:
        op, (dst, src), (lines, depth) = self.op, super().describe(), self.padded
        run = ROWS * round_up(ceil_div(depth, MX_BLOCK), E8M0.c0)
        shape, stride = (lines // ROWS, run), ROWS * self.scope[op.scales_stride]
        return dst, Access(op.dst_scales, shape, (run, 1)), src, Access(op.src_scales, shape, (stride, 1))

    def executor(self) -> Callable[..., None]:
        return _with_auxiliary(super().executor())

    @property
    def cycles(self) -> Lanes:
        scales = self.accesses[1]
        return super().cycles + ceil_div(scales.nbytes, self.chip.arch.routes[Memory.L1, scales.memory].bytes_per_cycle)


class Load2d(MoveEffect[cube.Load2dOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.src).c0
        shape, within = (scope[op.fractals], ROWS, c0), ((1, c0) if op.transpose else (c0, 1))
        return (
            Access(op.dst, shape, (scope[op.dst_stride] * ROWS * c0, c0, 1)),
            Access(op.src, shape, (scope[op.src_stride] * ROWS * c0, *within)),
        )

    @property
    def expansion(self) -> Expansion:
        """3510 emulates this load, and transposes one fractal at a time."""
        is_looped = self.op.transpose and self.chip.arch.loads_any_tile
        return Expansion(self.scope[self.op.fractals] if is_looped else 1)


class LoadTranspose(MoveEffect[cube.LoadTransposeOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, dtype = self.op, self.scope, dtype_of(self.op.src)
        c0, square, fractal, run = dtype.c0, dtype.square, ROWS * dtype.c0, min(ROWS, dtype.c0)
        squares, gap = scope[op.squares], scope[op.dst_fractal_stride] * fractal
        dst_step, src_step = scope[op.dst_stride] * fractal, scope[op.src_stride] * fractal
        if dtype.bits < 8:
            whole = Access(op.src, (squares, square * c0), (src_step, 1))
            return Access(op.dst, (squares, square // ROWS, fractal), (dst_step, gap, 1)), whole
        shape = squares, square // run, square // c0, run, c0
        next_run = (gap, run) if c0 > ROWS else (run * c0, fractal)
        return (
            Access(op.dst, shape, (dst_step, next_run[0], gap, c0, 1)),
            Access(op.src, shape, (src_step, next_run[1], c0 * c0, 1, c0)),
        )

    def executor(self) -> Callable[..., None]:
        return _transpose_nibbles if dtype_of(self.op.src).bits < 8 else np.copyto

    @property
    def cycles(self) -> Lanes:
        return ceil_div(self.moved_bytes, self.chip.arch.load_transpose_bytes_per_cycle[memory_of(self.op.dst)])


class LoadSparse(MoveEffect[cube.LoadSparseOp]):
    @property
    def written(self) -> int:
        return 2

    def describe(self) -> tuple[Access, ...]:
        count = self.scope[self.op.fractals] * ROWS * I8.c0
        return tuple(Access(pointer, (count,), (1,)) for pointer in self.op.writes + self.op.reads)

    def executor(self) -> Callable[..., None]:
        return _with_auxiliary(np.copyto)


class LoadTable(MoveEffect[cube.LoadTableOp]):
    def describe(self) -> tuple[Access, ...]:
        return tuple(Access(pointer, (self.scope[self.op.count],), (1,)) for pointer in (self.op.dst, self.op.src))

    def executor(self) -> Callable[..., None]:
        source, destination = dtype_of(self.op.src), dtype_of(self.op.dst)

        def widen(dst: Array, src: Array) -> None:
            dst[...] = destination.encode(decoder(source)(src))

        return np.copyto if source == destination else widen
