"""Makes the operands of the narrow types and of the MX and sparse modes from ordinary arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...dialects.errors import InputError
from ...dialects.machine import ARCHITECTURES, E8M0, I8, MX_BLOCK, SPARSE_GROUP, Mode, dtype_named
from ...dialects.support.attributes import as_flag, convert

Array = NDArray[Any]

_MX_TYPES = sorted({a for arch in ARCHITECTURES.values() for mode, a, _ in arch.mmad_k_per_cycle if mode is Mode.MX})
_LARGEST_SCALE_EXPONENT = 127


def quantize(values: ArrayLike, dtype: str) -> Array:
    """The nearest values that `dtype` has. Finite values beyond its range become its largest.

    The result has one value to an element, also for 4-bit types; a program packs them. NumPy has no type for hif8 and
    f4e1m2, so those come as f32.
    """
    kind, array = dtype_named(dtype), _numbers(values)
    if kind.is_float and kind.bits <= 16:
        array = np.where(np.isfinite(array), array.clip(-kind.largest, kind.largest), array)
    with np.errstate(all="ignore"):
        return kind.convert(array)


def quantize_mx(values: ArrayLike, dtype: str, *, axis: int) -> tuple[Array, Array]:
    """The elements and the scales of an MX operand whose K is `axis`: -1 for A, and -2 for B.

    Each 32 values share the least power of two that brings them into the type's range. K is padded with zeros to a
    multiple of 64.
    """
    kind, array, axis = dtype_named(dtype), _numbers(values), convert("axis", axis, int)
    if kind.name not in _MX_TYPES:
        raise InputError(f"an MX operand is one of {', '.join(_MX_TYPES)}, not {kind}")
    if array.ndim < 2 or axis not in (-1, -2, array.ndim - 1, array.ndim - 2):
        raise InputError(f"axis must be one of the last two of a matrix, not {axis} of shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError("an MX operand's values must be finite")
    blocks = _groups(np.moveaxis(array, axis, -1), MX_BLOCK, Mode.MX.k_multiple)
    with np.errstate(divide="ignore"):
        exponents = np.ceil(np.log2(np.abs(blocks).max(axis=-1) / kind.largest))
    scales = np.exp2(exponents.clip(-_LARGEST_SCALE_EXPONENT, _LARGEST_SCALE_EXPONENT))
    elements = _ungrouped(quantize(blocks / scales[..., None], dtype))
    return np.moveaxis(elements, -1, axis), np.moveaxis(scales, -1, axis).astype(E8M0.numpy)


def compress_sparse(b: ArrayLike, *, prune: bool = False) -> tuple[Array, Array]:
    """The K/2 × N values and indices of an i8 B that has at most two nonzeros in each four along K.

    With `prune`, the two largest of each four are kept, and else a third nonzero is an error.
    """
    array = _numbers(b)
    if array.ndim < 2 or array.shape[-2] % SPARSE_GROUP:
        raise InputError(f"a sparse B is K×N, with K a multiple of {SPARSE_GROUP}; this has shape {array.shape}")
    if not np.array_equal(I8.convert(array), array):
        raise InputError("a sparse B holds i8 values; see `quantize`")
    groups = _groups(array.swapaxes(-1, -2), SPARSE_GROUP, SPARSE_GROUP)
    if not as_flag("prune", prune) and (crowded := np.count_nonzero(np.count_nonzero(groups, axis=-1) > 2)):
        raise InputError(f"{crowded:,} groups of four along K have more than two nonzeros; prune=True drops the least")
    places = np.sort(np.argsort(-np.abs(groups), axis=-1, kind="stable")[..., :2], axis=-1)
    values, indices = np.take_along_axis(groups, places, axis=-1), places - (0, 1)
    return _ungrouped(values).swapaxes(-1, -2).astype(np.int8), _ungrouped(indices).swapaxes(-1, -2).astype(np.uint8)


def _numbers(values: ArrayLike) -> Array:
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"expected an array of real numbers: {error}") from None


def _groups(lines: Array, size: int, multiple: int) -> Array:
    padded = np.pad(lines, [(0, 0)] * (lines.ndim - 1) + [(0, -lines.shape[-1] % multiple)])
    return padded.reshape(*lines.shape[:-1], padded.shape[-1] // size, size)


def _ungrouped(groups: Array) -> Array:
    return groups.reshape(*groups.shape[:-2], groups.shape[-2] * groups.shape[-1])
