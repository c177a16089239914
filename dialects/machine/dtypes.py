"""The element types, and how each is spelled in MLIR and held in NumPy."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition

from ..errors import UnsupportedError
from .codes import E1M2, FIXPIPE_PARAMETER, HIFLOAT8, Array, Codec
from .layout import BLOCK_BYTES, FRACTAL_ROWS, Number


@irdl_attr_definition
class HiFloat8Type(ParametrizedAttribute, TypeAttribute):
    """Huawei's 8-bit float, whose mantissa is longest near 1: `!tile.hif8`."""

    name = "tile.hif8"


@irdl_attr_definition
class Float4E1M2Type(ParametrizedAttribute, TypeAttribute):
    """A 4-bit float that runs to ±1.75 in quarters: `!tile.f4e1m2`."""

    name = "tile.f4e1m2"


@irdl_attr_definition
class ScaleType(ParametrizedAttribute, TypeAttribute):
    """Fixpipe's 64-bit parameter, whose value is an f32 with 10 mantissa bits: `!tile.scale`."""

    name = "tile.scale"


@dataclass(frozen=True)
class DType:
    name: str
    bits: int = field(compare=False)
    mlir: Attribute = field(compare=False)
    numpy_name: str = field(compare=False)
    is_float: bool = field(default=True, compare=False)
    codec: Codec | None = field(default=None, compare=False)
    """For a type that NumPy lacks, and whose values it therefore holds as f32."""
    line_bytes: int = field(default=BLOCK_BYTES, compare=False)
    """Of a fractal. Scales and indices have narrower ones."""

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
        return self.elements(self.line_bytes)

    @property
    def square(self) -> int:
        """The side of the smallest square of whole fractals, which is the unit of a transposing load."""
        return max(FRACTAL_ROWS, self.c0)

    @property
    def accumulator(self) -> "DType":
        return F32 if self.is_float else I32

    @property
    def takes_bias(self) -> bool:
        """Whether Mmad can start a product of this type from the bias table."""
        return self.is_float or self.bits >= 8

    @cached_property
    def raw(self) -> np.dtype[np.unsignedinteger]:
        """The NumPy type of one element's bits."""
        return np.dtype(f"u{self.bytes(1)}")

    @cached_property
    def integers(self) -> range:
        """The values of an integer type."""
        lowest = 0 if self.numpy_name.startswith("u") else -(2 ** (self.bits - 1))
        return range(lowest, lowest + 2**self.bits)

    @cached_property
    def largest(self) -> float:
        """The largest finite value."""
        if self.bits > 16:  # Too many codes to try.
            return float((np.finfo if self.is_float else np.iinfo)(self.numpy).max)
        with np.errstate(invalid="ignore"):
            values = self.decode(np.arange(2**self.bits, dtype=self.raw)).astype(np.float32)
        return float(values[np.isfinite(values)].max())

    def encode(self, values: Array) -> Array:
        """The bits of each value, once rounded. An integer type saturates, and takes NaN as 0."""
        if self.codec:
            return np.asarray(self.codec.encode(values.astype(np.float32, copy=False)))
        codes = (values if self.is_float else self._saturated(values)).astype(self.numpy, copy=False).view(self.raw)
        return codes if self.bits >= 8 else np.asarray(codes & 2**self.bits - 1)

    def _saturated(self, values: Array) -> Array:
        lowest, highest = self.integers[0], self.integers[-1]
        if values.dtype.kind in "iu":
            held = np.iinfo(values.dtype)
            if lowest <= held.min and held.max <= highest:
                return values
            return np.asarray(values.clip(max(lowest, held.min), min(highest, held.max)))
        if values.dtype == self.numpy:
            return values
        return np.asarray(np.nan_to_num(np.rint(values.astype(np.float64))).clip(lowest, highest))

    def decode(self, codes: Array) -> Array:
        return np.asarray(self.codec.decode(codes)) if self.codec else codes.view(self.numpy)

    def convert(self, values: Array) -> Array:
        """The nearest values that this type has."""
        return self.decode(self.encode(values))

    def bytes(self, elements: Number) -> Number:
        return elements * (self.bits // 8) if self.bits >= 8 else (elements * self.bits + 7) // 8

    def elements(self, size: Number) -> Number:
        return size * 8 // self.bits


F16 = DType("f16", 16, builtin.f16, "float16")
BF16 = DType("bf16", 16, builtin.bf16, "bfloat16")
F32 = DType("f32", 32, builtin.f32, "float32")
I8 = DType("i8", 8, builtin.i8, "int8", is_float=False)
I32 = DType("i32", 32, builtin.i32, "int32", is_float=False)
U8 = DType("u8", 8, builtin.IntegerType(8, builtin.Signedness.UNSIGNED), "uint8", is_float=False)
I4 = DType("i4", 4, builtin.IntegerType(4), "int4", is_float=False)
F8E4M3 = DType("f8e4m3", 8, builtin.f8E4M3FN, "float8_e4m3fn")
F8E5M2 = DType("f8e5m2", 8, builtin.f8E5M2, "float8_e5m2")
HIF8 = DType("hif8", 8, HiFloat8Type(), "float32", codec=HIFLOAT8)
F4E2M1 = DType("f4e2m1", 4, builtin.f4E2M1FN, "float4_e2m1fn")
F4E1M2 = DType("f4e1m2", 4, Float4E1M2Type(), "float32", codec=E1M2())

E8M0 = DType("e8m0", 8, builtin.f8E8M0FNU, "float8_e8m0fnu", line_bytes=2)
U2 = DType("u2", 2, builtin.IntegerType(2, builtin.Signedness.UNSIGNED), "uint8", is_float=False, line_bytes=8)
I64 = DType("i64", 64, builtin.i64, "int64", is_float=False)
SCALE = DType("scale", 64, ScaleType(), "float32", codec=FIXPIPE_PARAMETER)

DTYPES = {dtype.name: dtype for dtype in (F16, BF16, F32, I8, I32, U8, I4, F8E4M3, F8E5M2, HIF8, F4E2M1, F4E1M2)}
"""The types of matrices. MX scales, sparse indices, tables and Fixpipe's scales have the others."""
_BY_NAME_OR_MLIR = {
    key: dtype for dtype in (*DTYPES.values(), E8M0, U2, I64, SCALE) for key in (dtype.name, dtype.mlir)
}


def dtype_named(name: str | Attribute) -> DType:
    """The type with this name, or this MLIR type."""
    found = _BY_NAME_OR_MLIR.get(name) if isinstance(name, str | Attribute) else None  # pyright: ignore[reportUnnecessaryIsInstance]
    if found is None:
        raise UnsupportedError(f"unknown element type {name}; the types are {', '.join(DTYPES)}")
    return found
