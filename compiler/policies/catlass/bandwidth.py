"""CATLASS's estimates of one core's bandwidth, in GB/s."""

from collections.abc import Sequence

from ....dialects.machine import BLOCK_BYTES, FRACTAL_ROWS, DType
from .case import STRIDE_LIMIT

_PEAK = 80
_BEYOND_STRIDE_LIMIT = 1
_CONTIGUOUS = 60
_CONTIGUOUS_MAX_LINE_BYTES = 256
_CONVERSION_WITHIN_L2 = 30
_CONVERSION_BEYOND_L2 = 10

_BY_LINE_LENGTH = (
    0.1,
    0.3128499108144545,
    -0.002146456956750821,
    7.301215580838748e-06,
    -6.738536427145036e-09,
    -1.2456944162142e-11,
    2.014612102e-14,
)
"""A polynomial in a line's length in 16-bit elements, lowest power first."""

_GAIN_BY_STRIDE_ALIGNMENT = {512: 100 / 30, 256: 80 / 30, 128: 50 / 30, 32: 40 / 30, 1: 1.0}

_SHORT_TILES_BY_LINE_ALIGNMENT = {
    512: (16, (0.016102868630357252, 0.11357892017811627, -0.0033323813096988826)),
    64: (32, (0.03513017814516122, 0.04530951947912715, -0.0002980861209461795)),
    1: (64, (0.00394264175990439, 0.03896325959607369, -0.0004696767271796881, 1.8091805733503459e-06)),
}
"""The lines that a tile needs for the full rate, and the share that fewer get, as a polynomial in their number."""


def unpadded_read(dtype: DType, lines: int, length: int, stride: int) -> float:
    """Reading `lines` of `length` elements, `stride` apart, and turning them into fractals on the way."""
    line_bytes, stride_bytes = dtype.bytes(length), dtype.bytes(stride)
    if stride >= STRIDE_LIMIT:
        base = _BEYOND_STRIDE_LIMIT
    elif length == stride and line_bytes <= _CONTIGUOUS_MAX_LINE_BYTES and line_bytes % BLOCK_BYTES == 0:
        base = _CONTIGUOUS
    else:
        base = _polynomial(_BY_LINE_LENGTH, line_bytes / 2)
    gain = next(gain for size, gain in _GAIN_BY_STRIDE_ALIGNMENT.items() if stride_bytes % size == 0)
    enough, share = next(rule for size, rule in _SHORT_TILES_BY_LINE_ALIGNMENT.items() if line_bytes % size == 0)
    return min(_PEAK, base * gain) * (_polynomial(share, lines) if lines < enough else 1)


def padded_read(lines: int) -> float:
    return _PEAK * min(1, lines / FRACTAL_ROWS)


def conversion(fits_l2: bool) -> float:
    return _CONVERSION_WITHIN_L2 if fits_l2 else _CONVERSION_BEYOND_L2


def _polynomial(coefficients: Sequence[float], x: float) -> float:
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))
