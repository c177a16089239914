"""Users' arrays, on their way into GM."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...dialects.errors import InputError
from ...dialects.machine import E8M0, SCALE, U2
from ...dialects.machine.codes import FIXPIPE_PARAMETER
from ...dialects.spec.storage import Bytes, Storage
from .pytorch import is_tensor, to_array, to_tensor

_LARGEST_INDEX = 2


def packed(number: int, given: ArrayLike, storage: Storage, *, copy: bool = True) -> Bytes:
    """The buffer for the argument with this number. `copy` is as for `Storage.pack`."""
    array = as_array(number, given)
    if array.shape != storage.shape:
        raise InputError(f"argument {number} has shape {array.shape}, and must have {storage.shape}")
    return storage.pack(_in_type(number, array, storage), copy=copy)


def as_array(number: int, array: ArrayLike) -> NDArray[Any]:
    try:
        return to_array(array) if is_tensor(array) else np.asarray(array)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"argument {number} is not an array: {error}") from None


def as_arrays(arrays: Sequence[ArrayLike]) -> list[NDArray[Any]]:
    if not isinstance(cast(object, arrays), Iterable):
        raise InputError(f"expected a sequence with an array for each argument, not {type(arrays).__name__}")
    return [as_array(number, array) for number, array in enumerate(arrays)]


def like(given: Sequence[object], results: Sequence[NDArray[Any]]) -> list[Any]:
    """The results as PyTorch's tensors, if any argument was one."""
    return list(map(to_tensor, results)) if any(map(is_tensor, given)) else list(results)


def random_array(storage: Storage, random: np.random.Generator) -> NDArray[Any]:
    """Values of a size that suits the type's use."""
    dtype, shape = storage.dtype, storage.shape
    if dtype in (E8M0, SCALE):
        values = np.exp2(random.integers(-3, 1, shape))
    elif dtype.is_float:
        values = random.standard_normal(shape, np.float32)
    else:
        values = (
            random.integers(0, _LARGEST_INDEX + 1, shape) if dtype == U2 else random.integers(-8, 8, shape, np.int8)
        )
    return dtype.convert(np.asarray(values))


def _in_type(number: int, array: NDArray[Any], storage: Storage) -> NDArray[Any]:
    """Another type is taken only where no value changes, but for Fixpipe's scales, which are there to be cut."""
    dtype = storage.dtype
    if array.dtype == dtype.numpy and not dtype.codec and dtype != U2:
        return array
    if np.can_cast(array.dtype, np.float64):
        with np.errstate(all="ignore"):
            values = array.astype(np.float64)
            converted = dtype.convert(values)
        if dtype == SCALE and not FIXPIPE_PARAMETER.takes(values):
            raise InputError(f"argument {number} holds Fixpipe's scales, which must be positive and normal in f32")
        if dtype == U2 and values.max(initial=0) > _LARGEST_INDEX:
            raise InputError(f"argument {number} holds sparse indices, which are 0, 1 or 2; see `compress_sparse`")
        if dtype == SCALE or np.array_equal(converted.astype(np.float64), values, equal_nan=True):
            return converted
    advice = f"convert it to {dtype.numpy}" if dtype.bits >= 16 else f"round it with `quantize(array, '{dtype}')`"
    raise InputError(f"argument {number} holds {array.dtype} values that {dtype} cannot; {advice}")
