"""The parameters of the cycle model. Each target file gives their values, units and sources."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    queue_depth: float
    """Entries in each pipe's issue queue."""
    issue_cycles: float
    """Scalar cycles to prepare and issue an instruction that does work."""
    flag_issue_cycles: float
    mmad_latency: float
    load_latency: float
    """From the end of an on-chip copy until its data can be used."""
    vector_latency: float
    cross_core_latency: float
    launch_us: float
    mixed_launch_us: float
    """Added to the launch of a kernel that uses both kinds of core."""
    gm_latency: float
    transfer_cycles: float
    """The shortest time for which a GM transfer holds its pipe."""
    core_read_bytes_per_cycle: float
    core_write_bytes_per_cycle: float
    l2_read_bytes_per_cycle: float
    """L2's bandwidth, for each cube core that the chip has."""
    hbm_efficiency: float
    """The share of the nominal HBM bandwidth that transfers reach."""
