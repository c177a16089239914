"""The multiply, in each of its modes."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import SSAValue

from ....dialects import cube
from ....dialects.machine import E8M0, FRACTAL_ROWS, MX_BLOCK, U2, Mode, ceil_div, round_up
from ....dialects.machine.codes import round_mantissa
from ....dialects.support.instruction import dtype_of
from ...trace.lanes import Array, Lanes, where
from ..access import Access
from ..copying import gathered
from ..effect import Effect, Expansion
from ..numerics import decoder
from .loads import l0_strides

ROWS = FRACTAL_ROWS
_EXACT_F32_DEPTH = 1024
"""So many products of 8-bit integers sum exactly in f32, which BLAS multiplies 44 times as fast as NumPy does i32."""


class Mmad(Effect[cube.MmadOp]):
    def describe(self) -> tuple[Access, ...]:
        op, scope, c0 = self.op, self.scope, dtype_of(self.op.a).c0
        m, n, panels = round_up(scope[op.m], ROWS), round_up(scope[op.n], ROWS), ceil_div(scope[op.k], c0)
        depth = round_up(panels * c0, ROWS if op.k_align else c0)
        down, along = l0_strides(self.chip.arch.l0a_layout, m, depth, c0)
        is_gemv = False if op.no_gemv or op.b_index else scope[op.m] == 1  # A is then K elements in a row.

        def like_b(pointer: SSAValue) -> Access:
            return Access(pointer, (n, ceil_div(panels, 2) if op.b_index else panels, c0), (c0, n * c0, 1))

        def scales(pointer: SSAValue, lines: Lanes) -> Access:
            count = scope[op.k] // MX_BLOCK
            shape = lines // ROWS, ROWS, count // E8M0.c0, E8M0.c0
            return Access(pointer, shape, (ROWS * count, E8M0.c0, ROWS * E8M0.c0, 1))

        return (
            Access(op.c, (n // ROWS, m, ROWS), (m * ROWS, ROWS, 1)),
            Access(op.a, (m // ROWS, where(is_gemv, 1, ROWS), panels, c0), (down, c0, where(is_gemv, c0, along), 1)),
            like_b(op.b),
            *([scales(op.a_scales, m), scales(op.b_scales, n)] if op.a_scales and op.b_scales else []),
            *([like_b(op.b_index)] if op.b_index else []),
            *([Access(op.bias, (n // ROWS, 1, ROWS), (ROWS, 0, 1))] if op.bias else []),
        )

    @property
    def scalars(self) -> tuple[Lanes, ...]:
        return self.scope[self.op.k], self.scope[self.op.accumulate]

    def executor(self) -> Callable[..., None]:
        accumulator, has_bias = dtype_of(self.op.c), self.op.bias is not None
        decode_a, decode_b, interpret = decoder(dtype_of(self.op.a)), decoder(dtype_of(self.op.b)), self._interpreter()

        def multiply(c: Array, a: Array, b: Array, *rest: Array) -> None:
            *others, k, accumulate = rest
            left, right = decode_a(a).reshape(len(a) * a.shape[1], -1), decode_b(b).reshape(len(b), -1)
            sums = c[:, : len(left)].view(accumulator.numpy)
            start = others.pop().view(accumulator.numpy) if has_bias else None
            if interpret:
                left, right = interpret(left, right, *others)
            left, right = left[:, :k], right[:, :k]
            if not accumulator.is_float:
                exact = np.float32 if k <= _EXACT_F32_DEPTH else np.float64
                left, right = left.astype(exact), right.astype(exact)
            product = gathered((left @ right.T).reshape(len(left), -1, ROWS).swapaxes(0, 1))
            start = sums if accumulate else start
            if start is None:
                sums[...] = product
            elif accumulator.is_float:
                np.add(start, product, out=sums)
            else:
                sums[...] = (start + product).clip(-(2**31), 2**31 - 1)

        return multiply

    def _interpreter(self) -> Callable[..., tuple[Array, Array]] | None:
        """What turns A's rows and B's columns, as L0 holds them, into the numbers to multiply."""
        bits, ties_away = self.chip.arch.hf32_mantissa_bits, self.op.ties_away is not None

        def rounded(left: Array, right: Array) -> tuple[Array, Array]:
            return round_mantissa(left, bits, ties_away), round_mantissa(right, bits, ties_away)

        return {Mode.HF32: rounded, Mode.MX: _with_scales, Mode.SPARSE: _with_zeros}.get(self.op.mode)

    @property
    def k_per_cycle(self) -> int:
        return self.chip.arch.k_per_cycle(self.op.mode, dtype_of(self.op.a), dtype_of(self.op.b))

    @property
    def cycles(self) -> Lanes:
        op, scope = self.op, self.scope
        depth = round_up(scope[op.k], dtype_of(op.a).c0)
        return ceil_div(scope[op.m], ROWS) * ceil_div(scope[op.n], ROWS) * (depth // self.k_per_cycle)

    @property
    def latency(self) -> float:
        return self.chip.timing.mmad_latency

    @property
    def expansion(self) -> Expansion:
        """HF32 and its rounding are the core's state, and not fields."""
        return Expansion(register_writes=2 if self.op.hf32 else 0)


def _with_scales(left: Array, right: Array, left_scales: Array, right_scales: Array) -> tuple[Array, Array]:
    def scaled(lines: Array, scales: Array) -> Array:
        factors = decoder(E8M0)(scales).reshape(len(scales) * ROWS, -1, 1)[: len(lines)]
        blocks = lines[:, : factors.shape[1] * MX_BLOCK].reshape(len(lines), -1, MX_BLOCK)
        return (blocks * factors).reshape(len(lines), -1)

    return scaled(left, left_scales), scaled(right, right_scales)


def _with_zeros(left: Array, right: Array, index: Array) -> tuple[Array, Array]:
    """Of each four, the first kept value lies at its index, and the second at one more than its own."""
    places = decoder(U2)(index).reshape(right.shape)
    (first, second), (first_at, second_at) = ((x[:, ::2], x[:, 1::2]) for x in (right, places))
    dense = np.stack([first * (first_at == place) + second * (second_at == place - 1) for place in range(4)], axis=-1)
    return left, dense.reshape(len(right), -1)
