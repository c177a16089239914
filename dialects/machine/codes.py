"""The number formats that NumPy and ml_dtypes lack, and the packing of codes narrower than a byte."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def pack_bits(codes: Array, bits: int) -> Array:
    """Packs the last axis into bytes, from the low bits up."""
    per_byte = 8 // bits
    packed = codes[..., ::per_byte].copy()
    for place in range(1, per_byte):
        packed |= codes[..., place::per_byte] << place * bits
    return packed


def unpack_bits(packed: Array, bits: int) -> Array:
    codes = np.stack([packed >> shift & 2**bits - 1 for shift in range(0, 8, bits)], axis=-1)
    return codes.reshape(*packed.shape[:-1], packed.shape[-1] * 8 // bits)


def round_mantissa(values: Array, bits: int, ties_away: bool = False) -> Array:
    """f32 values, rounded to this many mantissa bits. It is what HF32 does to Mmad's inputs."""
    raw, dropped = values.view(np.uint32), 23 - bits
    bias = 2 ** (dropped - 1) if ties_away else (raw >> dropped & 1) + (2 ** (dropped - 1) - 1)
    return np.where(np.isnan(values), values, ((raw + bias) >> dropped << dropped).view(np.float32))


class Codec(ABC):
    """Between a format's codes and the f32 values that stand for it in NumPy."""

    @abstractmethod
    def encode(self, values: Array) -> Array: ...

    @abstractmethod
    def decode(self, codes: Array) -> Array: ...


class HiFloat8(Codec):
    """A sign, a prefix that gives the exponent's width, the exponent, and what is left as mantissa."""

    _NAN, _INFINITY = 0x80, 0x6F
    _PREFIXES = (("11", 4), ("10", 3), ("01", 2), ("001", 1), ("0001", 0))
    _COARSE_EXPONENT = 4
    _THRESHOLD_BITS = 14

    @classmethod
    def _magnitude(cls, code: int) -> float:
        """Infinity's code counts as the 49152 that it would be, which puts overflow at the midpoint, 40960."""
        digits = f"{code:07b}"
        for prefix, width in cls._PREFIXES:
            if digits.startswith(prefix):
                exponent, mantissa = digits[len(prefix) :][:width], digits[len(prefix) + width :]
                power = int("1" + exponent[1:], 2) * (-1 if exponent[0] == "1" else 1) if width else 0
                return int("1" + mantissa, 2) * 2.0 ** (power - len(mantissa))
        return 2.0 ** (code - 23) if code else 0.0

    @cached_property
    def _magnitudes(self) -> Array:
        return np.array([self._magnitude(code) for code in range(128)], np.float32)

    @cached_property
    def _by_high_half(self) -> Array:
        with np.errstate(invalid="ignore"):
            return self.round((np.arange(2**16, dtype=np.uint32) << 16).view(np.float32))

    def encode(self, values: Array) -> Array:
        """With ties away from zero, the low half of an f32 matters only to a NaN."""
        return np.where(np.isnan(values), np.uint8(self._NAN), self._by_high_half.take(values.view(np.uint32) >> 16))

    def round(self, values: Array, hybrid: bool = False) -> Array:
        """Rounds ties away from zero. `hybrid` rounds coarse values by a threshold from their own low bits."""
        ascending = np.argsort(self._magnitudes).astype(np.uint8)
        ladder, size = self._magnitudes[ascending], np.abs(values, dtype=np.float32)
        below = (np.searchsorted(ladder, size, "right") - 1).clip(max=len(ladder) - 2)
        threshold: Any = 0.5
        if hybrid:
            noise = ((size.view(np.uint32) & 2**self._THRESHOLD_BITS - 1) + 0.5) / 2**self._THRESHOLD_BITS
            threshold = np.where(np.abs(np.frexp(size)[1] - 1) >= self._COARSE_EXPONENT, noise, 0.5)
        rounds_up = size - ladder[below] >= threshold * np.diff(ladder)[below]
        codes = ascending[np.where(rounds_up, below + 1, below)]
        signed = np.where((values < 0) & (codes > 0), codes + 128, codes)
        return np.where(np.isnan(size), self._NAN, signed).astype(np.uint8)

    def decode(self, codes: Array) -> Array:
        table = np.concatenate((self._magnitudes, -self._magnitudes))
        table[[self._INFINITY, 128 + self._INFINITY, self._NAN]] = np.inf, -np.inf, np.nan
        return table.take(codes)


class E1M2(Codec):
    """A sign and a count of quarters. It saturates, and takes NaN as 0."""

    def encode(self, values: Array) -> Array:
        quarters = np.nan_to_num(np.rint(np.abs(values).clip(max=1.75) * 4))
        return (quarters + 8 * np.signbit(values)).astype(np.uint8)

    def decode(self, codes: Array) -> Array:
        return np.array([sign * quarters / 4 for sign in (1.0, -1.0) for quarters in range(8)], np.float32)[codes]


class FixpipeParameter(Codec):
    """Fixpipe's 64 bits for a scale: the top 19 bits of an f32, and fields that `encode` leaves neutral."""

    SCALE_MASK = 0xFFFFE000
    SHIFT_FIELD, SHIFT_ENABLE_BIT, OFFSET_FIELD, SIGNED_BIT = 32, 36, 37, 46

    def encode(self, values: Array, signed: bool = True) -> Array:
        scale = np.asarray(values, np.float32).view(np.uint32).astype(np.uint64) & self.SCALE_MASK
        return scale | signed << self.SIGNED_BIT

    def decode(self, codes: Array) -> Array:
        return np.asarray(codes & self.SCALE_MASK).astype(np.uint32).view(np.float32)

    @staticmethod
    def takes(values: Array | float) -> bool:
        """Whether these are all positive and normal in f32."""
        limits = np.finfo(np.float32)
        return bool(np.all((values >= float(limits.tiny)) & (values <= float(limits.max))))


HIFLOAT8, FIXPIPE_PARAMETER = HiFloat8(), FixpipeParameter()
