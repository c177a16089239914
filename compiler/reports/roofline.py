"""A kernel's rate of arithmetic, against the limits that the cube and each level of memory set."""

from dataclasses import dataclass
from typing import Any

from ...dialects.machine import FRACTAL_ROWS, Memory, Pipe
from ...runtime.trace.lanes import total
from .cycles import KernelReport

_MEGA_TO_TERA = 1e-6


@dataclass(frozen=True)
class Roofline:
    """Rates are in TOP/s and TB/s. A multiply and its add are two operations."""

    achieved: float
    peak: float
    bandwidths: dict[str, float]
    intensities: dict[str, float]
    """Operations for each byte that crossed HBM, and for each that was read from L2, if any was."""


def roofline_of(kernel: KernelReport) -> Roofline | None:
    """None if there is no Mmad."""
    profile, chip, problem = kernel.profile, kernel.launch.chip, kernel.problem
    mmads: list[Any] = [site.effect for site in profile.trace.sites if site.pipe is Pipe.M and site.effect]
    if not profile.mmad_cycles:
        return None
    issued = sum(2 * total(x.scope[x.op.m] * x.scope[x.op.n] * x.scope[x.op.k], x.scope.size) for x in mmads)
    operations = 2 * problem.batch * problem.m * problem.n * problem.k if problem and problem.k else issued
    per_cycle = chip.clock_mhz * _MEGA_TO_TERA
    moved = {"HBM": kernel.hbm_bytes, "L2": sum(size for path, size in profile.paths.items() if path[0] is Memory.GM)}
    return Roofline(
        achieved=operations / kernel.time_us * _MEGA_TO_TERA,
        peak=2 * FRACTAL_ROWS**2 * max(mmad.k_per_cycle for mmad in mmads) * chip.cube_cores * per_cycle,
        bandwidths={"HBM": chip.hbm_bytes_per_cycle * per_cycle, "L2": profile.memory.l2_rate * per_cycle},
        intensities={level: operations / size for level, size in moved.items() if size},
    )
