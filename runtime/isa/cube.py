"""Loads into L0, Mmad and Fixpipe."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from xdsl.ir import Operation

from ...dialects import cube
from ...dialects.geometry import MAX_MMAD_EXTENT
from ...dialects.instruction import dtype_of, memory_of
from ...dialects.machine import FRACTAL_ROWS, Layout, Memory, ceil_div, round_up
from ..access import Access
from ..lanes import Array, Lanes, where
from ..numerics import decoder, encode
from .effect import Effect, Limit, MoveEffect

ROWS = FRACTAL_ROWS
_MAX_FRACTALS = 255
_MAX_FIELD = 65535
_EXACT_F32_DEPTH = 1024
"""So many products of 8-bit integers sum exactly in f32, which BLAS multiplies 44 times as fast as NumPy does i32."""


def _l0_strides(layout: Layout, lines: Lanes, depth: Lanes, c0: int) -> tuple[Lanes, Lanes]:
    """Elements to the next 16 lines, and to the next 32 bytes of K, in a padded tile."""
    return (ROWS * depth, ROWS * c0) if layout is Layout.ZZ else (ROWS * c0, lines * c0)


class Load(MoveEffect[cube.LoadOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, dtype = self.op, self.scope, dtype_of(self.op.src)
        c0, panel = dtype.c0, scope[op.src_stride] * dtype.c0
        lines = round_up(scope[op.lines], dtype.square if op.transpose else ROWS)
        depth = round_up(scope[op.depth], dtype.square if op.transpose else c0)
        layout = self.chip.arch.l0a_layout if memory_of(op.dst) is Memory.L0A else Layout.NZ
        down, along = _l0_strides(layout, lines, depth, c0)
        if not op.transpose:
            shape = lines // ROWS, depth // c0, ROWS * c0
            return Access(op.dst, shape, (down, along, 1)), Access(op.src, shape, (ROWS * c0, panel, 1))
        # A square's lines split into runs that stay within one fractal on both sides.
        run = min(ROWS, c0)
        shape = lines // dtype.square, dtype.square // run, depth // c0, run, c0
        next_run = (down, run) if c0 > ROWS else (run * c0, panel)
        return (
            Access(op.dst, shape, (down * (dtype.square // ROWS), next_run[0], along, c0, 1)),
            Access(op.src, shape, (panel * (dtype.square // c0), next_run[1], c0 * c0, 1, c0)),
        )

    def limits(self) -> Iterator[Limit]:
        op, scope, by_fractals = self.op, self.scope, self.chip.arch.loads_any_tile
        yield Limit("lines", scope[op.lines], _MAX_FRACTALS * ROWS if by_fractals else _MAX_FIELD)
        yield Limit("depth", scope[op.depth], _MAX_FRACTALS * dtype_of(op.src).square if by_fractals else _MAX_FIELD)
        yield Limit("src_stride", scope[op.src_stride], _MAX_FIELD, multiple=ROWS if by_fractals else 1)


class Load2d(MoveEffect[cube.Load2dOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.src).c0
        shape, within = (scope[op.fractals], ROWS, c0), ((1, c0) if op.transpose else (c0, 1))
        return (
            Access(op.dst, shape, (scope[op.dst_stride] * ROWS * c0, c0, 1)),
            Access(op.src, shape, (scope[op.src_stride] * ROWS * c0, *within)),
        )

    def limits(self) -> Iterator[Limit]:
        op, scope = self.op, self.scope
        yield Limit("fractals", scope[op.fractals], _MAX_FRACTALS)
        yield Limit("src_stride", scope[op.src_stride], _MAX_FIELD)
        yield Limit("dst_stride", scope[op.dst_stride], _MAX_FIELD + 1, lowest=1)


class LoadTranspose(MoveEffect[cube.LoadTransposeOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, dtype = self.op, self.scope, dtype_of(self.op.src)
        c0, square, fractal, run = dtype.c0, dtype.square, ROWS * dtype.c0, min(ROWS, dtype.c0)
        gap = scope[op.dst_fractal_stride] * fractal
        shape = scope[op.squares], square // run, square // c0, run, c0
        next_run = (gap, run) if c0 > ROWS else (run * c0, fractal)
        return (
            Access(op.dst, shape, (scope[op.dst_stride] * fractal, next_run[0], gap, c0, 1)),
            Access(op.src, shape, (scope[op.src_stride] * fractal, next_run[1], c0 * c0, 1, c0)),
        )

    def limits(self) -> Iterator[Limit]:
        op, scope = self.op, self.scope
        yield Limit("squares", scope[op.squares], _MAX_FRACTALS)
        for name in ("src_stride", "dst_stride", "dst_fractal_stride"):
            yield Limit(name, scope[getattr(op, name)], _MAX_FIELD)


class Mmad(Effect[cube.MmadOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.a).c0
        m, n, panels = round_up(scope[op.m], ROWS), round_up(scope[op.n], ROWS), ceil_div(scope[op.k], c0)
        depth = round_up(panels * c0, ROWS if op.k_align else c0)
        down, along = _l0_strides(self.chip.arch.l0a_layout, m, depth, c0)
        is_gemv = scope[op.m] == 1  # A is then K elements in a row.
        return (
            Access(op.c, (n // ROWS, m, ROWS), (m * ROWS, ROWS, 1)),
            Access(op.a, (m // ROWS, where(is_gemv, 1, ROWS), panels, c0), (down, c0, where(is_gemv, c0, along), 1)),
            Access(op.b, (n, panels, c0), (c0, n * c0, 1)),
        )

    @property
    def scalars(self) -> tuple[Lanes, ...]:
        return self.scope[self.op.k], self.scope[self.op.accumulate]

    def executor(self) -> Callable[..., None]:
        accumulator, decode_a, decode_b = (
            dtype_of(self.op.c),
            decoder(dtype_of(self.op.a)),
            decoder(dtype_of(self.op.b)),
        )

        def multiply(c: Array, a: Array, b: Array, k: int, accumulate: int) -> None:
            left, right = decode_a(a).reshape(-1, b[0].size)[:, :k], decode_b(b).reshape(len(b), -1)[:, :k]
            sums = c[:, : len(left)].view(accumulator.numpy)
            if not accumulator.is_float:
                exact = np.float32 if k <= _EXACT_F32_DEPTH else np.float64
                left, right = left.astype(exact), right.astype(exact)
            product = (left @ right.T).reshape(len(left), -1, ROWS).swapaxes(0, 1)
            if not accumulate:
                sums[...] = product
            elif accumulator.is_float:
                sums += product
            else:
                sums[...] = (sums + product).clip(-(2**31), 2**31 - 1)

        return multiply

    @property
    def k_per_cycle(self) -> int:
        return self.chip.arch.mmad_k_per_cycle[dtype_of(self.op.a).name, dtype_of(self.op.b).name]

    @property
    def cycles(self) -> Lanes:
        op, scope = self.op, self.scope
        depth = round_up(scope[op.k], dtype_of(op.a).c0)
        return ceil_div(scope[op.m], ROWS) * ceil_div(scope[op.n], ROWS) * (depth // self.k_per_cycle)

    @property
    def latency(self) -> float:
        return self.chip.timing.mmad_latency

    def limits(self) -> Iterator[Limit]:
        for name in "mnk":
            yield Limit(name, self.scope[getattr(self.op, name)], MAX_MMAD_EXTENT)


class Fixpipe(MoveEffect[cube.FixpipeOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope = self.op, self.scope
        rows, cols, stride = scope[op.rows], scope[op.cols], scope[op.dst_stride]
        panels = ceil_div(cols, ROWS)
        return (
            Access(op.dst, (panels, rows * ROWS), (stride * ROWS, 1))
            if op.nz
            else Access(op.dst, (rows, cols), (stride, 1)),
            Access(op.src, (rows, panels, ROWS), (ROWS, scope[op.src_stride] * ROWS, 1)),
        )

    def executor(self) -> Callable[..., None]:
        decode, dtype, is_nz = decoder(dtype_of(self.op.src)), dtype_of(self.op.dst), self.op.nz is not None

        def write(dst: Array, src: Array) -> None:
            lines = src.swapaxes(0, 1).reshape(dst.shape) if is_nz else src.reshape(len(src), -1)[:, : dst.shape[1]]
            dst[...] = encode(decode(lines), dtype)

        return write

    def limits(self) -> Iterator[Limit]:
        op, scope = self.op, self.scope
        yield Limit("cols", scope[op.cols], MAX_MMAD_EXTENT, multiple=ROWS if op.nz else 1)
        yield Limit("rows", scope[op.rows], _MAX_FIELD if op.nz or self.chip.arch.loads_any_tile else 8192)
        yield Limit("src_stride", scope[op.src_stride], _MAX_FIELD, multiple=ROWS)
        yield Limit("dst_stride", scope[op.dst_stride], 2**32 - 1)


EFFECTS: dict[type[Operation], type[Effect[Any]]] = {
    cube.LoadOp: Load,
    cube.Load2dOp: Load2d,
    cube.LoadTransposeOp: LoadTranspose,
    cube.MmadOp: Mmad,
    cube.FixpipeOp: Fixpipe,
}
