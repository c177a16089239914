"""Constants in L1."""

from collections.abc import Iterator

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def, prop_def

from ..machine import BLOCK_BYTES, I8, DType, Memory, Pipe
from ..support.attributes import ScalarAttr
from ..support.instruction import Instruction, dtype_of, require, require_memory
from ..support.limits import MAX_SIGNED_FIELD, Limit, Values
from ..support.syntax import INDEX, operation


def require_fillable(dtype: DType, scalar: float) -> None:
    """Fill has no form for bytes, but their zeros are those of a wider type."""
    require(dtype.bits in (16, 32) or (dtype, scalar) == (I8, 0), "it fills elements of 16 or 32 bits, or i8 with 0")


@operation("$dst", "type($dst)")
class FillOp(Instruction):
    """Fill: sets `count` elements of L1 to a scalar, in whole 32-byte blocks.

    cube.fill %ones count(%c512) scalar(1.0) : memref<?xf32, "l1">
    """

    name = "cube.fill"
    dst = operand_def(MemRefType)
    count = operand_def(INDEX)
    scalar = prop_def(ScalarAttr)

    @property
    def pipe(self) -> Pipe:
        return Pipe.MTE2

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)

    def verify_operands(self) -> None:
        require_memory("the destination", self.dst, Memory.L1)
        require_fillable(dtype_of(self.dst), self.scalar.data)

    def limits(self, value: Values) -> Iterator[Limit]:
        size = dtype_of(self.dst).bytes(value(self.count))
        yield Limit("count in bytes", size, MAX_SIGNED_FIELD * BLOCK_BYTES, multiple=BLOCK_BYTES)
