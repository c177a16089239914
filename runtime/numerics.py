"""Between the bits in a memory and the numbers that the units compute with: f32 or i32."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..dialects.machine import DType
from .lanes import Array


def raw_type(dtype: DType) -> np.dtype[np.unsignedinteger]:
    """Memories are viewed as unsigned integers, which NumPy copies fastest."""
    return np.dtype(f"u{dtype.bits // 8}")


@cache
def decoder(dtype: DType) -> Callable[[Array], Array]:
    wide = dtype.accumulator.numpy
    if dtype.bits == 32:
        return lambda raw: raw.view(wide)
    if not dtype.is_float:
        return lambda raw: raw.view(dtype.numpy).astype(wide)
    with np.errstate(invalid="ignore"):  # A table is three times as fast as NumPy's own f16 conversion.
        table = np.arange(2**dtype.bits, dtype=raw_type(dtype)).view(dtype.numpy).astype(wide)
    return lambda raw: table.take(raw, mode="wrap")


def encode(values: Array, dtype: DType) -> Array:
    """Rounds to nearest even. An integer type saturates, and takes NaN as 0."""
    if not dtype.is_float and values.dtype != dtype.numpy:
        limits = np.iinfo(dtype.numpy)
        if values.dtype.kind == "f":
            values = np.nan_to_num(np.rint(values.astype(np.float64)))
        values = values.clip(limits.min, limits.max)
    return values.astype(dtype.numpy, copy=False).view(raw_type(dtype))
