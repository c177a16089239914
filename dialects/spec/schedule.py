"""How a problem is computed: one point in the space of kernels."""

from dataclasses import dataclass, field, replace
from enum import StrEnum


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


class Split(StrEnum):
    NONE = "none"
    SLICES = "slices"
    STREAM = "stream"


NO_PADDING = (Padding.NONE, Padding.NONE, Padding.NONE)


@dataclass(frozen=True)
class Structure:
    """The part of a schedule that changes a kernel's code. The rest is launch parameters."""

    engine: Engine = Engine.CUBE
    pad: tuple[Padding, Padding, Padding] = NO_PADDING
    has_pad_phases: bool = False
    local_c: bool = False
    has_line_reads: bool = True
    split: Split = Split.NONE
    has_regions: bool = False
    has_l0_blocks: bool = False
    k_depth: tuple[int, int] = (1, 1)
    resident: Resident = Resident.NONE
    stages: tuple[int, int, int] = (2, 2, 1)
    shuffle_k: bool = False
    prefetch: bool = False
    preload: bool = False
    unit_flag: bool = False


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
    stream_k: bool = False
    """Whether the blocks of the last, partial round are shared along K by all cores."""
    stream_lead: int = 1
    """The whole blocks that a core runs after its share of those, while the vector cores sum the parts."""
    pad: tuple[Padding, Padding, Padding] = NO_PADDING
    """For A, B and C."""
    pad_phases: int = 0
    """Stretches of K in which A and B become fractals while the multiply runs. With 0, one follows the other first."""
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
    line_reads: int = 16
    """A tile with at most this many lines is read by one plain copy for each line."""
    transposed: bool = False
    """Whether the kernel computes Cᵀ = Bᵀ·Aᵀ. The other fields then describe that product."""
    engine: Engine = Engine.CUBE
    tiling_key: int | None = field(default=None, compare=False)
    """CATLASS's key for this kernel, if it has such a kernel."""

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
        )

    @property
    def structure(self) -> Structure:
        if self.engine is Engine.VECTOR:
            return Structure(self.engine, self.pad)
        return Structure(
            pad=self.pad,
            has_pad_phases=self.pad_phases > 0,
            local_c=self.local_c,
            has_line_reads=self.line_reads > 0,
            split=Split.STREAM if self.stream_k else Split.SLICES if self.split_k > 1 else Split.NONE,
            has_regions=self.region != (1, 1) or self.local_c,
            has_l0_blocks=self.l0[:2] != self.l1[:2],
            k_depth=self.k_depth,
            resident=self.resident,
            stages=self.stages,
            shuffle_k=self.shuffle_k,
            prefetch=self.prefetch,
            preload=self.preload,
            unit_flag=self.unit_flag,
        )

    @property
    def parameters(self) -> dict[str, int]:
        """The launch parameters that come from the schedule."""
        names = "m1 n1 k1 m0 n0 k0 cores split_k swizzle_offset swizzle_direction region_rows region_cols line_reads"
        values = (*self.l1, *self.l0, self.cores, self.split_k, *self.swizzle, *self.region, self.line_reads)
        parameters: dict[str, int] = dict(zip(names.split(), values, strict=True))
        if self.stream_k:
            parameters["stream_lead"] = self.stream_lead
        if self.pad_phases:
            parameters["pad_phases"] = self.pad_phases
        return parameters
