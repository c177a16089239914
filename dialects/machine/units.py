"""The cores, memories and pipes that both architectures share."""

from xdsl.utils.str_enum import StrEnum

VECTOR_CORES_PER_CUBE = 2
EVENT_IDS = 6
"""Event ids per ordered pair of pipes. The hardware has eight, and reserves the last two."""


class CoreKind(StrEnum):
    CUBE = "cube"
    VECTOR = "vector"


class Memory(StrEnum):
    GM = "gm"
    L1 = "l1"
    L0A = "l0a"
    L0B = "l0b"
    L0C = "l0c"
    BT = "bt"
    FB = "fb"
    UB = "ub"
    L0A_MX = "l0a_mx"
    L0B_MX = "l0b_mx"
    L0B_INDEX = "l0b_index"

    @property
    def address_ratio(self) -> int:
        """An operand's scales or indices lie at its own address in L0, divided by this."""
        return {Memory.L0A_MX: 16, Memory.L0B_MX: 16, Memory.L0B_INDEX: 4}.get(self, 1)

    @property
    def alignment(self) -> int:
        """Bytes to which an instruction's address in this memory is aligned."""
        return _ALIGNMENT[self]


_ALIGNMENT = {
    Memory.GM: 1,
    Memory.L1: 32,
    Memory.L0A: 512,
    Memory.L0B: 512,
    Memory.L0C: 1024,
    Memory.BT: 64,
    Memory.FB: 128,
    Memory.UB: 32,
    Memory.L0A_MX: 32,
    Memory.L0B_MX: 32,
    Memory.L0B_INDEX: 128,
}


class Pipe(StrEnum):
    """An in-order unit of a core. The scalar pipe `S` issues instructions to the others."""

    S = "S"
    MTE1 = "MTE1"
    MTE2 = "MTE2"
    MTE3 = "MTE3"
    M = "M"
    V = "V"
    FIX = "FIX"
