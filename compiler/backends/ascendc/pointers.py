"""The IR's pointers, as Ascend C's tensors."""

from dataclasses import dataclass, replace

from ....dialects.machine import DType, Memory
from .expressions import Expr, call, expr

C_TYPES = {
    "f16": "half",
    "bf16": "bfloat16_t",
    "f32": "float",
    "i8": "int8_t",
    "u8": "uint8_t",
    "i32": "int32_t",
    "i64": "int64_t",
    "i4": "int4b_t",
    "f8e4m3": "fp8_e4m3fn_t",
    "f8e5m2": "fp8_e5m2_t",
    "hif8": "hifloat8_t",
    "f4e2m1": "fp4x2_e2m1_t",
    "f4e1m2": "fp4x2_e1m2_t",
    "e8m0": "fp8_e8m0_t",
    "u2": "uint8_t",
    "scale": "uint64_t",
}
POSITIONS = {
    Memory.L1: "A1",
    Memory.L0A: "A2",
    Memory.L0B: "B2",
    Memory.L0C: "CO1",
    Memory.BT: "C2",
    Memory.FB: "C2PIPE2GM",
    Memory.UB: "VECCALC",
}
"""Scales and indices in L0 have no tensor: the chip derives their address from their operand's."""


@dataclass(frozen=True)
class Pointer:
    """Offsets add up here and not in C++, where a tensor's offset has no sign."""

    dtype: DType
    base: Expr
    """A tensor that starts where the buffer or slot does."""
    tensor: Expr
    offset: Expr
    """From `base` to `tensor`, in the IR's elements."""
    address: Expr | None = None
    """In GM, the `GM_ADDR` of `base`."""

    @staticmethod
    def to(dtype: DType, tensor: Expr, address: Expr | None = None) -> "Pointer":
        return Pointer(dtype, tensor, tensor, expr(0), address)

    @staticmethod
    def in_gm(dtype: DType, address: Expr) -> "Pointer":
        return Pointer.to(dtype, call(f"global<{C_TYPES[dtype.name]}>", address), address)

    def moved(self, elements: Expr) -> "Pointer":
        offset = self.offset + elements
        is_held_in_bytes = self.dtype.bits < 4
        tensor = _indexed(self.base, self.dtype.bytes(offset) if is_held_in_bytes else offset)
        return replace(self, tensor=tensor, offset=offset)

    def viewed_as(self, c_type: str) -> Expr:
        if c_type == C_TYPES[self.dtype.name]:
            return self.tensor
        if self.address is None:
            return Expr(f"{{}}.ReinterpretCast<{c_type}>()", (self.tensor,))
        return call(f"global<{c_type}>", self.address + self.dtype.bytes(self.offset))


def _indexed(tensor: Expr, offset: Expr) -> Expr:
    return tensor if offset.constant == 0 else Expr("{}[{}]", (tensor, offset))
