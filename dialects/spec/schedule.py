"""How a problem is computed: one point in the space of kernels."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Generic, NamedTuple

from ..errors import InputError
from ..machine import Number


class Padding(StrEnum):
    """What the vector cores turn a matrix into, in the workspace."""

    NONE = "none"
    ND = "nd"
    """The same lines, each starting on a 512-byte boundary."""
    BLOCK = "block"
    """Each L1 tile on its own, with its lines together."""
    NZ = "nz"


class Engine(StrEnum):
    CUBE = "cube"
    VECTOR = "vector"
    """The vector cores alone, for K ≤ 1."""


class Resident(StrEnum):
    """The operand that is loaded once for a whole region of blocks."""

    NONE = "none"
    A = "a"
    B = "b"


class Bypass(StrEnum):
    """The operands of which L2 keeps no copy."""

    NONE = "none"
    A = "a"
    B = "b"
    BOTH = "both"

    def covers(self, operand: str) -> bool:
        return self in (operand, Bypass.BOTH)


NO_PADDING = (Padding.NONE, Padding.NONE, Padding.NONE)


@dataclass(frozen=True)
class Pipeline:
    """How one multiply's operands reach L0. The fields are those of a schedule."""

    slots: tuple[int, int] = (2, 2)
    """Buffers for each operand in L1, and in L0."""
    k_depth: tuple[int, int] = (1, 1)
    shuffle_k: bool = False
    preload: bool = False
    shared: tuple[bool, bool] = (False, False)
    """Whether its buffers in L1, and those in L0 and L0C, also serve the other multiplies that say so."""

    def __post_init__(self) -> None:
        if min(*self.slots, *self.k_depth) < 1 or min(self.k_depth) > 1:
            raise InputError("slots and k_depth are at least 1, and one of the two k_depth values is 1")


class ScheduleParameters(NamedTuple, Generic[Number]):
    """The numbers of a schedule, which a kernel takes at launch. Stored kernels know them by these names."""

    m1: Number
    n1: Number
    k1: Number
    m0: Number
    n0: Number
    k0: Number
    cores: Number
    split_k: Number
    swizzle_offset: Number
    swizzle_direction: Number
    region_rows: Number
    region_cols: Number
    line_reads: Number
    stream_lead: Number
    pad_phases: Number


@dataclass(frozen=True, kw_only=True)
class Schedule:
    template: str = "Common"
    """A name for this kind of schedule. Only the other fields decide what runs."""
    l1: tuple[int, int, int]
    """A core's block of the output, and the depth of K that it loads at a time."""
    l0: tuple[int, int, int]
    """What one Mmad multiplies."""
    cores: int
    """Cube cores launched, each with its two vector cores; or vector cores, if they are the engine."""
    split_k: int = 1
    """Slices of K, each computed as a task of its own."""
    cube_sum: bool = False
    """Whether the cube cores add up those slices themselves, so that the kernel needs no vector core for it."""
    stream_k: bool = False
    """Whether the blocks of the last, partial round are shared along K by all cores."""
    stream_lead: int = 1
    """The whole blocks that a core runs after its share of those, while the vector cores sum the parts."""
    pad: tuple[Padding, Padding, Padding] = NO_PADDING
    """For A, B and C."""
    pad_phases: int = 0
    """Stretches of K in which A and B become fractals while the multiply runs. With 0, one follows the other first."""
    cube_pad: bool = False
    """Whether the cube cores turn A and B into fractals themselves, through L1, before the multiply."""
    local_c: bool = False
    """Whether a padded C passes through a small ring for each core, and so overlaps the multiply."""
    swizzle: tuple[int, int] = (3, 1)
    """The thickness of a band of tasks, and whether bands run along rows (0) or down columns (1)."""
    region: tuple[int, int] = (1, 1)
    """The blocks, down and across, that one core takes as a single task."""
    k_depth: tuple[int, int] = (1, 1)
    """K tiles that one load of A, and of B, brings. One of the two is 1."""
    resident: Resident = Resident.NONE
    stages: tuple[int, int, int] = (2, 2, 1)
    """Buffers for each operand in L1 and in L0, and accumulators in L0C."""
    shuffle_k: bool = True
    preload: bool = True
    unit_flag: bool = True
    prefetch: bool = False
    """Whether the vector cores read the operands into L2, ahead of the cube cores."""
    bypass_l2: Bypass = Bypass.NONE
    line_reads: int = 16
    """A tile with at most this many lines is read by one plain copy for each line."""
    transposed: bool = False
    """Whether the kernel computes Cᵀ = Bᵀ·Aᵀ. The other fields then describe that product."""
    engine: Engine = Engine.CUBE
    tiling_key: int | None = field(default=None, compare=False)
    """CATLASS's key for this kernel, if it has such a kernel."""

    def __post_init__(self) -> None:
        for name in ("l1", "l0", "pad", "swizzle", "region", "k_depth", "stages"):
            if not isinstance(value := getattr(self, name), (tuple, list)):
                raise InputError(f"{name} takes a tuple of values, not {value!r:.80}")

    @property
    def mirrored(self) -> "Schedule":
        """The same blocks in the same order, for the transposed product: A and B trade places, and so do M and N."""
        other_resident = {Resident.A: Resident.B, Resident.B: Resident.A, Resident.NONE: Resident.NONE}
        return replace(
            self,
            transposed=not self.transposed,
            l1=(self.l1[1], self.l1[0], self.l1[2]),
            l0=(self.l0[1], self.l0[0], self.l0[2]),
            pad=(self.pad[1], self.pad[0], self.pad[2]),
            swizzle=(self.swizzle[0], 1 - self.swizzle[1]),
            region=(self.region[1], self.region[0]),
            k_depth=(self.k_depth[1], self.k_depth[0]),
            resident=other_resident[self.resident],
            bypass_l2={Bypass.A: Bypass.B, Bypass.B: Bypass.A}.get(self.bypass_l2, self.bypass_l2),
        )

    @property
    def splits_k(self) -> bool:
        return self.split_k > 1 or self.stream_k

    @property
    def has_regions(self) -> bool:
        return self.region != (1, 1) or self.local_c

    @property
    def has_l0_blocks(self) -> bool:
        return self.l0[:2] != self.l1[:2]

    @property
    def parameters(self) -> dict[str, int]:
        """The launch parameters that come from the schedule."""
        tiles = *self.l1, *self.l0, self.cores, self.split_k, *self.swizzle, *self.region
        return ScheduleParameters(*tiles, self.line_reads, self.stream_lead, self.pad_phases)._asdict()

    @property
    def structure(self) -> "Schedule":
        """The one schedule that stands for all with this kernel: of each launch parameter, only whether it is used."""
        if self.engine is Engine.VECTOR:
            return replace(PLAIN, engine=self.engine, pad=self.pad)
        return replace(
            self,
            **{
                name: getattr(PLAIN, name)
                for name in ("template", "l1", "cores", "stream_lead", "swizzle", "transposed")
            },
            l0=(16, 16, 32) if self.has_l0_blocks else PLAIN.l0,
            region=(2, 2) if self.has_regions else PLAIN.region,
            split_k=min(self.split_k, 2),
            pad_phases=min(self.pad_phases, 1),
            line_reads=min(self.line_reads, 1),
        )


PLAIN = Schedule(l1=(32, 32, 32), l0=(32, 32, 32), cores=1)
"""All defaults, for questions in which the sizes play no part."""
