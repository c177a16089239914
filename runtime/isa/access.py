"""The memory that an instruction touches, as a strided array."""

import math
from dataclasses import dataclass
from functools import cached_property

from xdsl.ir import SSAValue

from ...dialects import dma
from ...dialects.machine import U8, DType, Memory
from ...dialects.support.instruction import dtype_of, memory_of
from ..trace.lanes import Lanes, where


@dataclass(frozen=True, eq=False)
class Access:
    """An array at `pointer`, for each lane. Strides count elements, or bytes once made if elements are narrower.

    The same description gives the values their views, the cycles their sizes and the checks their bytes.
    """

    pointer: SSAValue
    shape: tuple[Lanes, ...]
    strides: tuple[Lanes, ...]
    partner: int = 0
    """Where a cube core reaches into UB: which of its two vector cores that belongs to."""

    def __post_init__(self) -> None:
        if (narrow := dtype_of(self.pointer)).bits < 8:  # The last axis is then contiguous.
            object.__setattr__(self, "shape", (*self.shape[:-1], narrow.bytes(self.shape[-1])))
            object.__setattr__(self, "strides", (*map(narrow.bytes, self.strides[:-1]), 1))

    @cached_property
    def buffer(self) -> SSAValue:
        """The allocation or kernel argument."""
        return dma.buffer_of(self.pointer)

    @cached_property
    def memory(self) -> Memory:
        return memory_of(self.pointer)

    @cached_property
    def dtype(self) -> DType:
        dtype = dtype_of(self.pointer)
        return dtype if dtype.bits >= 8 else U8

    @cached_property
    def nbytes(self) -> Lanes:
        return self.dtype.bytes(math.prod(self.shape))

    @cached_property
    def extent(self) -> Lanes:
        """Bytes from the start of the first element to the end of the last."""
        last = sum((count - 1) * stride for count, stride in zip(self.shape, self.strides, strict=True))
        return where(self.nbytes > 0, self.dtype.bytes(last + 1), 0)
