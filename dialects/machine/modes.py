"""The ways in which Mmad can read its operands."""

from xdsl.utils.str_enum import StrEnum

from .dtypes import DType

MX_BLOCK = 32
"""Elements along K that share a scale."""
SPARSE_GROUP = 4
"""Elements along K of which a sparse B keeps two."""


class Mode(StrEnum):
    PLAIN = "plain"
    HF32 = "hf32"
    """f32 operands are rounded to 10 or 11 mantissa bits."""
    MX = "mx"
    """Both operands come with a power of two for each 32 elements along K."""
    SPARSE = "sparse"
    """B is two of every four elements along K, and comes with their indices."""

    @property
    def k_multiple(self) -> int:
        return {Mode.MX: 2 * MX_BLOCK, Mode.SPARSE: SPARSE_GROUP}.get(self, 1)

    def describe(self, a: DType, b: DType) -> str:
        return f"{a} by {b}" if self is Mode.PLAIN else f"{a} by {b} in {self} mode"
