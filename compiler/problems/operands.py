"""Makes the operands of the narrow types, and of the modes that have scales or indices, from ordinary arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...dialects.errors import InputError
from ...dialects.machine import ARCHITECTURES, E8M0, F16, F32, I8, MX_BLOCK, SPARSE_GROUP, DType, Mode, dtype_named
from ...dialects.spec.form import SCALE_BLOCK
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


def quantize_weights(
    b: ArrayLike, dtype_b: str, *, dtype: str = "f16", scale_group: int | None = None, offsets: bool = False
) -> tuple[Array, ...]:
    """The weights, the scales and any offsets of a `weight_only` product, from a B of K×N or E×K×N.

    The keywords are those of `Matmul`. Each group's largest magnitude becomes the largest value of `dtype_b`. With
    `offsets`, its range is spread over all the integers instead.
    """
    kind, activations, array = dtype_named(dtype_b), dtype_named(dtype), _matrices("B", b)
    size = convert("scale_group", scale_group, int | None) or max(array.shape[-2], 1)
    if kind.bits > 8 or size < 0 or (offsets and (kind.is_float or not activations.is_float)):
        raise InputError("weights have 8 bits or 4, scale_group is positive, and offsets are for integers under floats")
    groups, scale_type = _groups(array.swapaxes(-1, -2), size, size), activations if activations.is_float else F32
    if offsets:
        low, high = groups.min(axis=-1).clip(max=0), groups.max(axis=-1).clip(min=0)
        scales = _scales((high - low) / (len(kind.integers) - 1), scale_type)
        shifts = np.rint(low / scales) - kind.integers[0]
    else:
        scales = _scales(np.abs(groups).max(axis=-1) / kind.largest, scale_type)
        shifts = np.zeros_like(scales)
    weights = _ungrouped(quantize(groups / scales[..., None] - shifts[..., None], dtype_b))[..., : array.shape[-2]]
    rows = (scales, shifts) if offsets else (scales,)
    return tuple(x.swapaxes(-1, -2) for x in (weights, *map(scale_type.convert, rows)))


def quantize_blocks(a: ArrayLike, b: ArrayLike, dtype: str) -> tuple[Array, Array, Array, Array]:
    """The `a, b, a_scales, b_scales` of a `block` product. B may have a leading axis of groups."""
    kind, a, b = dtype_named(dtype), _matrices("A", a), _matrices("B", b)
    if kind.bits != 8:
        raise InputError(f"block scales are for i8 or fp8 operands, not {kind}")

    def largest_in_blocks(magnitudes: Array) -> Array:
        return _groups(magnitudes, SCALE_BLOCK, SCALE_BLOCK).max(axis=-1)

    a_scales = _scales(largest_in_blocks(np.abs(a)) / kind.largest, F32)
    squares = largest_in_blocks(largest_in_blocks(np.abs(b)).swapaxes(-1, -2)).swapaxes(-1, -2)
    b_scales = _scales(squares / kind.largest, F32)
    for_a = a_scales.repeat(SCALE_BLOCK, axis=-1)[..., : a.shape[-1]]
    for_b = b_scales.repeat(SCALE_BLOCK, axis=-1).repeat(SCALE_BLOCK, axis=-2)[..., : b.shape[-2], : b.shape[-1]]
    a, b = quantize(a / for_a, dtype), quantize(b / for_b, dtype)
    return a, b, F32.convert(a_scales), F32.convert(b_scales)


def deinterleave_gate(columns: ArrayLike) -> Array:
    """For a checkpoint whose gate and up columns alternate: the same weights, scales or bias in two halves."""
    array = np.asarray(columns)
    if array.ndim < 1 or array.shape[-1] % 2:
        raise InputError(f"gate and up columns come in pairs, and this has shape {array.shape}")
    return np.concatenate([array[..., 0::2], array[..., 1::2]], axis=-1)


def _matrices(name: str, values: ArrayLike) -> Array:
    array = _numbers(values)
    if array.ndim < 2 or not np.isfinite(array).all():
        raise InputError(f"{name} must be a matrix of finite values; it has shape {array.shape}")
    return array


def _scales(exact: Array, dtype: DType) -> Array:
    """As `dtype` holds them, so that the weights make up for their rounding. A group of zeros gets 1."""
    rounded = quantize(exact, dtype.name).astype(np.float64)
    if dtype == F16:  # Its subnormals are coarse, so rounding one down would clip the group, or lose all of it.
        limits = np.finfo(np.float16)
        step = float(limits.smallest_subnormal)
        rounded = np.where(exact < limits.smallest_normal, np.ceil(exact / step) * step, rounded)
    return np.where(rounded > 0, rounded, 1)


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
