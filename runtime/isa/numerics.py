"""Between the bits in a memory and the numbers that the units compute with: f32 or i32."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...dialects.machine import DType
from ...dialects.machine.codes import unpack_bits
from ..trace.lanes import Array


@cache
def decoder(dtype: DType) -> Callable[[Array], Array]:
    """Memories are viewed as unsigned integers, which NumPy copies fastest. Narrow types come a byte at a time."""
    wide = dtype.accumulator.numpy
    if dtype.bits == 32:
        return lambda raw: raw.view(wide)
    if dtype.bits == 64 or (dtype.bits == 8 and not dtype.is_float):
        return lambda raw: dtype.decode(raw).astype(wide)
    codes = np.arange(2 ** max(dtype.bits, 8), dtype=dtype.raw)
    with np.errstate(invalid="ignore"):  # A table is three times as fast as NumPy's own f16 conversion.
        table = dtype.decode(codes if dtype.bits >= 8 else unpack_bits(codes[:, None], dtype.bits)).astype(wide)
    if dtype.bits >= 8:
        return lambda raw: table.take(raw, mode="wrap")
    words = table.view(f"V{table[0].nbytes}").reshape(-1)
    return lambda raw: words.take(raw, mode="wrap").view(wide)
