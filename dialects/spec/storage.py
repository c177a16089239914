"""How an array lies in global memory."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..machine import DType, Layout, ceil_div, round_up
from ..machine.codes import pack_bits, unpack_bits

Bytes = NDArray[np.uint8]

_STRIP_COLUMNS = 64


@dataclass(frozen=True)
class Storage:
    """An array's logical shape, type and place in a buffer. All axes but the last two are its batch."""

    shape: tuple[int, ...]
    dtype: DType
    layout: Layout = Layout.ROW
    leading_stride: int | None = None
    """Elements between lines, where that is more than a line holds."""

    def __post_init__(self) -> None:
        dense = self._dense_stride
        if self.leading_stride == dense:
            object.__setattr__(self, "leading_stride", None)
        elif self.leading_stride is not None and self.layout.is_fractal:
            raise InputError(f"a matrix in {self.layout} layout is dense, so it takes no stride")
        elif self.stride < dense:
            raise InputError(f"a stride of {self.stride} is shorter than the {dense} elements of a line")
        elif self.stride * self.dtype.bits % 8:
            raise InputError(f"a stride of {self.stride} {self.dtype} elements is not a whole number of bytes")

    def __str__(self) -> str:
        return f"{'×'.join(map(str, self.shape))} {self.dtype}".strip()

    @property
    def batch(self) -> int:
        return math.prod(self.shape[:-2])

    @property
    def rows(self) -> int:
        return self.shape[-2] if len(self.shape) > 1 else 1

    @property
    def cols(self) -> int:
        return self.shape[-1] if self.shape else 1

    @property
    def outer(self) -> int:
        """The number of lines."""
        return self.layout.outer_inner(self.rows, self.cols)[0]

    @property
    def inner(self) -> int:
        """The length of a line."""
        return self.layout.outer_inner(self.rows, self.cols)[1]

    @property
    def is_dense(self) -> bool:
        return self.leading_stride is None

    @property
    def _dense_stride(self) -> int:
        """Each line starts on a byte."""
        return round_up(self.layout.dense_stride(self.rows, self.cols), ceil_div(8, self.dtype.bits))

    @property
    def stride(self) -> int:
        return self._dense_stride if self.leading_stride is None else self.leading_stride

    @property
    def matrix_size(self) -> int:
        """Elements from one matrix of the batch to the next."""
        return self.layout.size(self.rows, self.cols, self.stride, self.dtype.c0)

    @property
    def nbytes(self) -> int:
        return self.dtype.bytes(self.batch * self.matrix_size)

    @property
    def transposed(self) -> "Storage":
        """The same bytes, seen with the last two axes swapped."""
        return replace(self, shape=(*self.shape[:-2], self.cols, self.rows), layout=self.layout.transposed)

    @property
    def effective(self) -> "Storage":
        """The same bytes as one long line, where they are many lines of one element."""
        if self.inner == 1 < self.outer and self.is_dense and not self.layout.is_fractal and self.dtype.bits >= 8:
            return replace(self, layout=self.layout.transposed)
        return self

    def pack(self, array: NDArray[Any], filler: int = 0xFF, *, copy: bool = True) -> Bytes:
        """The buffer that holds `array`. Its gaps get `filler`, which by default reads as NaN.

        Without `copy`, an array that already lies this way is its own buffer, which is then read-only.
        """
        lines = self._as_lines(self.dtype.encode(array).reshape(self.batch, self.rows, self.cols))
        if self.is_dense and not self.layout.is_fractal and self.dtype.bits >= 8:
            if copy or not lines.flags.c_contiguous:
                return _contiguous_copy(lines).reshape(-1).view(np.uint8)
            buffer = lines.reshape(-1).view(np.uint8)
            buffer.flags.writeable = False
            return buffer
        elements = self._codes_in(np.full(self.nbytes, filler, np.uint8))
        if self.layout.is_fractal:
            padded = self._lines_in(elements)
            padded[:, : self.outer, : self.inner] = lines
            self._panels_in(elements)[...] = padded.reshape(self._panels_in(elements).shape)
        else:
            self._lines_in(elements)[:, :, : self.inner] = lines
        return elements.view(np.uint8) if self.dtype.bits >= 8 else pack_bits(elements, self.dtype.bits)

    def unpack(self, buffer: Bytes, *, copy: bool = True) -> NDArray[Any]:
        """Without `copy`, it may be a view of the buffer."""
        lines = self._lines_in(self._codes_in(buffer[: self.nbytes]))[:, : self.outer, : self.inner]
        matrices = self._as_lines(lines)
        if copy or not matrices.flags.c_contiguous:
            matrices = _contiguous_copy(matrices)
        return self.dtype.decode(matrices).reshape(self.shape)

    def _codes_in(self, buffer: Bytes) -> NDArray[Any]:
        return buffer.view(self.dtype.raw) if self.dtype.bits >= 8 else unpack_bits(buffer, self.dtype.bits)

    def _as_lines(self, matrices: NDArray[Any]) -> NDArray[Any]:
        return matrices if self.layout.lines_are_rows else matrices.swapaxes(1, 2)

    def _panels_in(self, elements: NDArray[Any]) -> NDArray[Any]:
        c0 = self.dtype.c0
        return elements.reshape(self.batch, ceil_div(self.inner, c0), self.stride, c0).swapaxes(1, 2)

    def _lines_in(self, elements: NDArray[Any]) -> NDArray[Any]:
        """(batch, line, place), with filler. It is a view only in the plain layouts."""
        if not self.layout.is_fractal:
            return elements.reshape(self.batch, self.outer, self.stride)
        panels = self._panels_in(elements)
        return panels.reshape(self.batch, self.stride, panels.shape[2] * panels.shape[3])


def _contiguous_copy(matrices: NDArray[Any]) -> NDArray[Any]:
    """A large transpose goes strip by strip, which stays in the host's cache and is several times as fast."""
    if matrices.strides[-1] == matrices.itemsize or min(matrices.shape[-2:]) <= _STRIP_COLUMNS:
        return matrices.copy()
    result = np.empty(matrices.shape, matrices.dtype)
    for start in range(0, matrices.shape[-1], _STRIP_COLUMNS):
        result[..., start : start + _STRIP_COLUMNS] = matrices[..., start : start + _STRIP_COLUMNS]
    return result
