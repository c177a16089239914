"""What a product of a language model adds to a plain matmul."""

from dataclasses import dataclass
from enum import StrEnum

from ..errors import InputError

SCALE_BLOCK = 128
"""The side of the square of B, and the stretch of a row of A, that share a block scale."""
SCALE_GROUP_MULTIPLE = 32


class GroupList(StrEnum):
    """How a table in GM says which rows of A meet which matrix of B."""

    NONE = "none"
    COUNTS = "counts"
    """The rows of each group."""
    ENDS = "ends"
    """The row at which each group ends."""

    @property
    def argument(self) -> str:
        return "group_ends" if self is GroupList.ENDS else "group_sizes"


class Scales(StrEnum):
    """What the scales that change along K multiply."""

    NONE = "none"
    WEIGHTS = "weights"
    """Each weight, which is then rounded to A's type. They have that type too."""
    SUMS = "sums"
    """The partial product of each scale group, column by column, in f32."""
    BLOCKS = "blocks"
    """The partial product of each 128 of K: A has an f32 scale for each row, and B one for each 128 columns."""

    @property
    def follow_multiply(self) -> bool:
        return self in (Scales.SUMS, Scales.BLOCKS)


@dataclass(frozen=True)
class Form:
    groups: GroupList = GroupList.NONE
    widens: bool = False
    """Whether the vector cores convert B to A's type."""
    scales: Scales = Scales.NONE
    scale_group: int = 0
    """The depth of K that shares a scale. With 0, all of it does."""
    offsets: bool = False
    """Whether a value is added to each weight before its scale."""
    paired: bool = False
    """Whether the second half of a gated product has weights of its own, instead of B's later columns."""

    def __post_init__(self) -> None:
        if self.scale_group < 0 or self.scale_group % SCALE_GROUP_MULTIPLE:
            raise InputError(f"scale_group is {self.scale_group}, and must be a multiple of {SCALE_GROUP_MULTIPLE}")
        if self.scale_group and self.scales not in (Scales.WEIGHTS, Scales.SUMS):
            raise InputError("scale_group is for the scales of a weight_only product")
        if self.offsets and self.scales is not Scales.WEIGHTS:
            raise InputError("offsets are for a weight_only product whose A is f16 or bf16")
        if self.scales is Scales.WEIGHTS and not self.widens:
            raise InputError("weights are scaled as they are widened, so these scales need widens = true")
        if self.paired and self.scales.follow_multiply:
            raise InputError(f"a pair of weights cannot have scales on {self.scales}; join them in one B")

    @property
    def scale_depth(self) -> int:
        """Like `scale_group`, for any kind of scales."""
        return SCALE_BLOCK if self.scales is Scales.BLOCKS else self.scale_group
