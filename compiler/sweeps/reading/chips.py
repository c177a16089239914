"""Which chip a profile came from. The file does not say, but its kernels show cores, clock and bandwidth."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from statistics import median

from ....dialects.errors import CubelineError
from ....dialects.machine import DEFAULT_TARGET, Chip, chip_named, dtype_named, known_chips
from .cells import dtype_spelled, duration, profiler_mark_of, whole_number
from .kernels import tensors

Cells = Mapping[str, str]

_FEWEST_CORES = 20
"""Of the common chips. A profile whose kernels use fewer more likely has small kernels than a small chip."""
_FILLS = {"ZerosLike", "OnesLike", "Fill"}
_STREAMS = {"Add", "Sub", "Mul", "Muls", "Cast", "TensorMove"} | _FILLS
"""Kernels that touch each byte once, and do little else."""
_PAST_L2_BYTES = 2**29
_CLOCK_STEP_MHZ = 50
_ENOUGH_KERNELS = 10_000


class Clues:
    def __init__(self) -> None:
        self._cube: list[Cells] = []
        self._streams: dict[tuple[str, str], Cells] = {}

    def add(self, cells: Cells) -> None:
        if cells["type"] in _STREAMS:
            self._streams[cells["type"], cells["input_shapes"]] = cells
        elif cells.get("accelerator_core") in ("AI_CORE", "MIX_AIC") and len(self._cube) < _ENOUGH_KERNELS:
            self._cube.append(cells)

    def chip(self, delimiter: str) -> tuple[Chip, str]:
        """The nearest known chip at the profile's clock, and a sentence that says so."""
        core_mark = profiler_mark_of({cells.get("aicore_time_us", "") for cells in self._cube}, delimiter)
        task_mark = profiler_mark_of({cells["duration_us"] for cells in self._streams.values()}, delimiter)

        def blocks(cells: Cells) -> int:
            return whole_number("blocks", cells.get("block_dim", ""))

        def clock_mhz(cells: Cells) -> float:
            cycles = whole_number("cycles", cells.get("aic_total_cycles", ""))
            return cycles / blocks(cells) / duration("time", cells.get("aicore_time_us", ""), core_mark)

        def gb_per_s(cells: Cells) -> float:
            size = _bytes_moved(cells)
            return size / duration("time", cells["duration_us"], task_mark) / 1000 if size >= _PAST_L2_BYTES else 0

        # A kernel with more blocks than any chip has cores runs in rounds, and says nothing of their number.
        most = max(chip.cube_cores for chip in known_chips())
        kernels = [cells for cells in self._cube if any(count <= most for count in _readable(blocks, [cells]))]
        if not kernels:
            return chip_named(DEFAULT_TARGET), f"The profile does not show its chip, so {DEFAULT_TARGET} is assumed."
        cores = max(map(blocks, kernels))
        clock = round(median(_readable(clock_mhz, kernels) or [0]) / _CLOCK_STEP_MHZ) * _CLOCK_STEP_MHZ
        bandwidth = median(_readable(gb_per_s, self._streams.values()) or [0])
        chip = _nearest(cores, clock, bandwidth)
        seen = f"up to {cores} cube cores" + f" at {clock} MHz" * bool(clock)
        seen += f", and stream {bandwidth:.0f} GB/s" * bool(bandwidth)
        return chip, f"The chip is inferred to be a {chip.name}: kernels use {seen}. Give a target to choose another."


def _nearest(cores: int, clock: float, bandwidth: float) -> Chip:
    def distance(chip: Chip) -> tuple[int, float]:
        pairs = (clock, chip.clock_mhz), (bandwidth, chip.settings["hbm_gb_per_s"])
        return chip.cube_cores, sum(abs(math.log(seen / nominal)) for seen, nominal in pairs if seen)

    chip = min((chip for chip in known_chips() if chip.cube_cores >= max(cores, _FEWEST_CORES)), key=distance)
    if clock in (0, chip.clock_mhz):
        return chip
    return replace(chip.replace(clock_mhz=clock), label=f"{chip.name} at {clock} MHz")


def _bytes_moved(cells: Cells) -> int:
    sides = ["output"] if cells["type"] in _FILLS else ["input", "output"]
    moved = [each for side in sides for each in tensors(cells[f"{side}_shapes"], cells[f"{side}_data_types"], "")]
    return sum(dtype_named(dtype_spelled(each.dtype)).bytes(math.prod(each.shape)) for each in moved if each.shape)


def _readable(figure: Callable[[Cells], float], kernels: Iterable[Cells]) -> list[float]:
    """The figure of each kernel that has it."""
    found: list[float] = []
    for cells in kernels:
        with suppress(CubelineError, ZeroDivisionError):
            found.append(figure(cells))
    return [value for value in found if value > 0]
