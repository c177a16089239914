"""Users' arrays, on their way into GM."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..dialects.errors import InputError
from ..dialects.storage import Bytes, Storage


def packed(number: int, given: ArrayLike, storage: Storage) -> Bytes:
    """The buffer for the argument with this number."""
    array = as_array(number, given)
    if array.shape != storage.shape:
        raise InputError(f"argument {number} has shape {array.shape}, and must have {storage.shape}")
    return storage.pack(_in_type(number, array, storage))


def as_array(number: int, array: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(array)
    except (TypeError, ValueError) as error:
        raise InputError(f"argument {number} is not an array: {error}") from None


def _in_type(number: int, array: NDArray[Any], storage: Storage) -> NDArray[Any]:
    """Another type is taken only where no value changes."""
    wanted = storage.dtype.numpy
    if array.dtype == wanted:
        return array
    if np.can_cast(array.dtype, np.float64):
        with np.errstate(all="ignore"):
            values = array.astype(np.float64)
            converted = values.astype(wanted)
            if np.array_equal(converted.astype(np.float64), values, equal_nan=True):
                return converted
    raise InputError(
        f"argument {number} holds {array.dtype} values that {storage.dtype} cannot; convert it to {wanted}"
    )
