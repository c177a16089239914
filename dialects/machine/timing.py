"""The parameters of the cycle model. Each target file gives their values, units and sources."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .units import VECTOR_CORES_PER_CUBE


class Status(StrEnum):
    """How a parameter's value is known."""

    DOCUMENTED = "documented"
    FITTED = "fitted"
    GUESSED = "guessed"
    GIVEN = "given"
    """By the user, in a target file or with `Chip.replace`."""


@dataclass(frozen=True)
class Parameter:
    """One field of `Timing`, and how far to trust it."""

    value: float
    unit: str
    status: Status
    source: str
    range: tuple[float, float]
    """Where the true value plausibly lies. Both ends are `value` unless it is guessed, or its sources disagree."""


@dataclass(frozen=True)
class Timing:
    """Times are in the cube's cycles, unless their name ends in `_us`. docs/timing.md explains each mechanism."""

    launch_us: float
    core_launch_us: float
    """Added for each cube core launched, or each two vector cores."""
    mixed_launch_us: float
    """Added for a kernel that uses both kinds of core."""
    one_block_mixed_launch_us: float
    """The most that this comes to on one cube core and its vector cores, as no others fetch the same instructions."""

    queue_depth: float
    """Entries in each pipe's issue queue."""
    issue_cycles: float
    """Scalar time to prepare and issue an instruction that does work."""
    flag_issue_cycles: float
    index_cycles: float
    """Scalar time for one operation of index arithmetic, or one iteration of a loop."""
    division_cycles: float
    """Likewise for a division or remainder, unless by a constant power of two."""
    mmad_gap_cycles: float
    """What each Mmad holds its pipe for, beyond the published formula."""
    load_gap_cycles: float
    """Likewise for each load from L1."""
    l1_fill_bytes_per_cycle: float
    """So many bytes written into L1 keep the loads out of it for one cycle."""
    mmad_latency: float
    load_latency: float
    """From the end of an on-chip copy until its data can be used."""
    vector_latency: float
    cross_core_latency: float

    copy_cycles: float
    """The shortest time for which a plain copy to or from GM holds its pipe; and then ND2NZ, and Fixpipe."""
    nd2nz_cycles: float
    fixpipe_cycles: float
    l1_read_bytes_per_cycle: float
    """One core's rate from L2 to L1. The next three are the same for the other ways to and from L2."""
    ub_read_bytes_per_cycle: float
    ub_write_bytes_per_cycle: float
    fixpipe_bytes_per_cycle: float
    alignment_bytes: float
    """The boundary on which a line of a transfer must start to run at full speed."""
    request_cycles: float
    """What ND2NZ and Fixpipe spend on each request to L2, beyond moving its bytes."""
    partial_read_cycles: float
    """What ND2NZ spends on each sector of a line that starts or ends inside a sector."""
    partial_write_cycles: float
    """Added for each sector that a plain copy writes only in part, which L2 must merge with what it held."""
    ragged_read_cycles: float
    """What ND2NZ spends on each sector of a line that starts inside a 32-byte block."""
    ragged_write_cycles: float
    """Likewise for Fixpipe."""
    read_latency: float
    """From the end of a read that hits L2 until its data can be used."""
    write_latency: float
    miss_latency: float
    """Added for a read that misses L2."""
    miss_cycles: float
    """Added for each sector that a plain copy reads from HBM, as a core has only so many requests in flight."""
    nd2nz_miss_cycles: float
    busy_hbm_cycles: float
    """HBM answers later the busier it is. This is added for each sector at full load, and less in proportion."""
    nd2nz_busy_hbm_cycles: float

    l2_read_bytes_per_cycle: float
    """L2's bandwidth, for each cube core that the chip has."""
    l2_write_bytes_per_cycle: float
    same_address_cycles: float
    """L2 serves the readers of one tile one after another. Each takes this long for each 512 bytes of each line."""
    bypass_line_bytes: float
    """A line that bypasses L2 takes HBM's bandwidth for at least this much, as L2 keeps nothing for its neighbours."""
    hbm_efficiency: float
    """The share of the nominal HBM bandwidth that transfers can reach."""
    overfetch_share: float
    """Of the unused bytes in the aligned blocks that a line straddles, the share that costs bandwidth."""

    def launch_time_us(self, cube_cores: ArrayLike, vector_cores: ArrayLike) -> NDArray[np.float64]:
        """For one launch, or for arrays of them."""
        blocks = np.maximum(cube_cores, np.divide(vector_cores, VECTOR_CORES_PER_CUBE))
        alone_us = min(self.mixed_launch_us, self.one_block_mixed_launch_us)
        is_mixed = np.minimum(cube_cores, vector_cores) > 0
        mixed_us = np.where(is_mixed, np.where(blocks > 1, self.mixed_launch_us, alone_us), 0)
        return self.launch_us + self.core_launch_us * blocks + mixed_us
