"""Out of L0C: the layouts, and the arithmetic of the quantisation modes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ....dialects import cube
from ....dialects.machine import FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, ceil_div
from ....dialects.machine.codes import FIXPIPE_PARAMETER, HIFLOAT8
from ....dialects.machine.quantisation import STRIDED_COLUMNS_SLOWDOWN, always_saturates, fixpipe_elements_per_cycle
from ....dialects.support.instruction import dtype_of
from ...trace.lanes import Array, Lanes, where
from ..access import Access
from ..effect import Expansion, MoveEffect
from ..numerics import decoder

ROWS = FRACTAL_ROWS


class Fixpipe(MoveEffect[cube.FixpipeOp]):
    @property
    def written(self) -> int:
        return VECTOR_CORES_PER_CUBE if self.op.dual else 1

    @cached_property
    def _halves(self) -> cube.Halves | None:
        return self.op.dual.data if self.op.dual else None

    @cached_property
    def _fractal_width(self) -> int:
        return self.op.fractal_width

    @property
    def _row_step(self) -> Lanes:
        return self.scope[self.op.row_step] if self.op.row_step else 1

    def describe(self) -> tuple[Access, ...]:
        """A last, unmerged panel of an 8-bit type counts as a whole one here, though only its first half is written."""
        op, scope, width = self.op, self.scope, self._fractal_width
        rows, cols, stride = scope[op.rows], scope[op.cols], scope[op.dst_stride]
        source = rows, ceil_div(cols, ROWS), ROWS
        scales = [Access(op.scales, (cols,), (1,))] if op.scales else []
        if op.dual:
            rows, cols = (rows // 2, cols) if self._halves is cube.Halves.ROWS else (rows, cols // 2)
        if op.nz:
            shape = ceil_div(cols, width), rows * width
        elif op.dn:
            shape = cols, rows
        else:
            shape = rows, cols
        partners = range(self.written) if op.dual else [int(op.second is not None)]
        return (
            *(Access(op.dst, shape, (stride * width if op.nz else stride, 1), partner) for partner in partners),
            Access(op.src, source, (ROWS * self._row_step, scope[op.src_stride] * ROWS, 1)),
            *scales,
        )

    @property
    def scalars(self) -> tuple[Lanes, ...]:
        return (self.scope[self.op.scale],) if self.op.scale else ()

    @property
    def moved_bytes(self) -> Lanes:
        return dtype_of(self.op.dst).bytes(self.scope[self.op.rows] * self.scope[self.op.cols])

    @property
    def cycles(self) -> Lanes:
        elements = self.scope[self.op.rows] * self.scope[self.op.cols]
        slowdown = where(self._row_step > 1, STRIDED_COLUMNS_SLOWDOWN, 1)
        return ceil_div(elements * slowdown, fixpipe_elements_per_cycle(dtype_of(self.op.dst)) * self.written)

    def executor(self) -> Callable[..., None]:
        written, decode, convert = self.written, decoder(dtype_of(self.op.src)), _converter(self.op)

        def write(*arguments: Any) -> None:
            destinations, (src, *parameters) = arguments[:written], arguments[written:]
            self.place(convert(decode(self.tile_in(src, destinations[0])), *parameters), destinations)

        return write

    def tile_in(self, src: Array, dst: Array) -> Array:
        """The rows and columns of L0C that are written out."""
        if self.op.nz:
            cols = len(dst) * self._fractal_width
        elif self.op.dn:
            cols = dst.shape[0]
        else:
            cols = dst.shape[1]
        return src.reshape(len(src), -1)[:, : cols * self.written if self._halves is cube.Halves.COLS else cols]

    def place(self, tile: Array, destinations: Sequence[Array]) -> None:
        parts = np.split(tile, self.written, int(self._halves is cube.Halves.COLS)) if self._halves else [tile]
        for dst, part in zip(destinations, parts, strict=True):
            if not self.op.nz:
                dst[...] = part.T if self.op.dn else part
                continue
            for number, panel in enumerate(dst):
                piece = part[:, number * self._fractal_width :][:, : self._fractal_width]
                panel[: piece.size] = piece.reshape(-1)

    @property
    def expansion(self) -> Expansion:
        """Registers hold the scale and the parameters of a change of layout."""
        layout_writes = 0
        if not self.op.nz:
            layout_writes = 2 if self.op.dn else 1
        scale_writes = 1 if self.op.is_scaled else 0
        return Expansion(register_writes=layout_writes + scale_writes, barriers=1)


def _converter(op: cube.FixpipeOp) -> Callable[..., Array]:
    """From the accumulator's values, and the parameters of a scaled mode, to the output's bits."""
    source, dtype, has_relu = dtype_of(op.src), dtype_of(op.dst), op.relu is not None
    form, can_shift = FIXPIPE_PARAMETER, op.arch.fixpipe_shifts and not source.is_float

    def cast(sums: Array) -> Array:
        return dtype.encode(np.maximum(sums, 0) if has_relu else sums)

    def quantise(sums: Array, parameters: Array | int) -> Array:
        bits = np.asarray(parameters).astype(np.int64)
        if can_shift and (shifts := bits >> form.SHIFT_ENABLE_BIT & 1).any():
            distance = ((bits >> form.SHIFT_FIELD) & 15) + 1
            sums = np.where(shifts, (sums >> distance).clip(-(2**15), 2**15 - 1), sums)
        values = (np.maximum(sums, 0) if has_relu else sums).astype(np.float32) * form.decode(bits)
        if not dtype.is_float:
            field = (bits >> form.OFFSET_FIELD) & 511
            offset = np.where(field < 256, field, field - 512)  # Nine bits, in two's complement.
            lowest = np.where((bits >> form.SIGNED_BIT) & 1, -128, 0)
            whole = np.nan_to_num(np.rint(values).clip(-256, 255)).astype(np.int16) + offset.astype(np.int16)
            return whole.clip(lowest.astype(np.int16), (lowest + 255).astype(np.int16)).astype(np.uint8)
        if always_saturates(source, dtype):
            values = values.clip(-dtype.largest, dtype.largest)
        return HIFLOAT8.round(values, hybrid=True) if op.hybrid else dtype.encode(values)

    return quantise if op.is_scaled else cast
