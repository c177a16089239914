"""The element types, and how each is spelled in MLIR and held in NumPy."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute

from ..errors import UnsupportedError
from .layout import BLOCK_BYTES, FRACTAL_ROWS, Number


@dataclass(frozen=True)
class DType:
    name: str
    bits: int = field(compare=False)
    mlir: Attribute = field(compare=False)
    numpy_name: str = field(compare=False)
    is_float: bool = field(default=True, compare=False)

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        # Importing ml_dtypes takes longer than a whole f16 profile, so it waits until one of its types is needed.
        module = np if hasattr(np, self.numpy_name) else import_module("ml_dtypes")
        return np.dtype(getattr(module, self.numpy_name))

    @property
    def c0(self) -> int:
        """Elements in one line of a fractal."""
        return BLOCK_BYTES * 8 // self.bits

    @property
    def square(self) -> int:
        """The side of the smallest square of whole fractals, which is what a transposing load turns."""
        return max(FRACTAL_ROWS, self.c0)

    @property
    def accumulator(self) -> "DType":
        return F32 if self.is_float else I32

    def bytes(self, elements: Number) -> Number:
        return elements * (self.bits // 8) if self.bits >= 8 else (elements * self.bits + 7) // 8

    def elements(self, size: Number) -> Number:
        return size * 8 // self.bits


F16 = DType("f16", 16, builtin.f16, "float16")
BF16 = DType("bf16", 16, builtin.bf16, "bfloat16")
F32 = DType("f32", 32, builtin.f32, "float32")
I8 = DType("i8", 8, builtin.i8, "int8", is_float=False)
I32 = DType("i32", 32, builtin.i32, "int32", is_float=False)

DTYPES = {dtype.name: dtype for dtype in (F16, BF16, F32, I8, I32)}
_BY_MLIR = {dtype.mlir: dtype for dtype in DTYPES.values()}


def dtype_named(name: str | Attribute) -> DType:
    """The type with this name, or this MLIR type."""
    found = DTYPES.get(name) if isinstance(name, str) else _BY_MLIR.get(name)
    if found is None:
        raise UnsupportedError(f"unknown element type {name}; the types are {', '.join(DTYPES)}")
    return found
