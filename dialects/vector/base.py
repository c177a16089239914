"""What all vector instructions share."""

from abc import ABC
from collections.abc import Iterator
from typing import Any, ClassVar

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import SSAValue
from xdsl.irdl import operand_def

from ..machine import BLOCK_BYTES, Memory, Pipe
from ..support.instruction import Instruction, dtype_of, require, require_memory
from ..support.limits import Limit

BLOCKS_PER_REPEAT = 8
REPEAT_BYTES = BLOCKS_PER_REPEAT * BLOCK_BYTES
MAX_REPEATS = 255
MAX_COUNT = 2**31 - 1


class VectorOp(Instruction, ABC):
    """Reads every pointer but `dst`, and writes `dst`."""

    dst = operand_def(MemRefType)
    TAKES_PACKED_SOURCE: ClassVar[bool] = False

    @property
    def pipe(self) -> Pipe:
        return Pipe.V

    @property
    def reads(self) -> tuple[SSAValue, ...]:
        *pointers, _ = (operand for operand in self.operands if isinstance(operand.type, MemRefType))
        return tuple(pointers)  # xDSL puts a base class's operands last, so the last pointer is `dst`.

    @property
    def writes(self) -> tuple[SSAValue, ...]:
        return (self.dst,)

    def verify_(self) -> None:
        for pointer in self.reads + self.writes:
            require_memory("a vector operand", pointer, Memory.UB)
            is_widened = self.TAKES_PACKED_SOURCE and pointer is not self.dst
            require(dtype_of(pointer).bits >= 8 or is_widened, "a vector operand has a type of 8 bits or more")
        super().verify_()

    @property
    def works_in_place(self) -> bool:
        """Whether `dst` may overlap a source. Even then, each repeat's must be the same bytes or apart."""
        return True

    def alignment_of(self, pointer: SSAValue) -> int:
        """In bytes."""
        return BLOCK_BYTES

    def size_limits(self, name: str, size: Any, highest: int) -> Iterator[Limit]:
        """For the count or the repeats."""
        yield Limit(name, size, highest)
        if not self.arch.has_vector_masks:
            yield Limit(name, size, lowest=1, because=f"architecture {self.arch} does not promise that 0 does nothing")

    def width_objections(self, widest: int) -> Iterator[str]:
        if (dtype := dtype_of(self.dst)).bits > widest:
            yield f"has no form for {dtype} on architecture {self.arch}"
