"""Single-core tables, which the model's formulas predict with no need to run a kernel."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cubeline.compiler.calibration.cases import Case
from cubeline.dialects.machine import Chip, Memory
from cubeline.dialects.machine.transfers import TransferKind, transfer_cost

from .tables import chip_of, read_table

_CURVES = {
    ("910b1", "GM_TO_L1"): TransferKind.L1_READ,
    ("910b1", "UB_TO_GM"): TransferKind.UB_WRITE,
    ("910b1", "L0C_TO_GM"): TransferKind.FIXPIPE,
    ("91095", "GM_TO_L1"): TransferKind.L1_READ,
    ("91095", "UB_TO_GM"): TransferKind.UB_WRITE,
    ("91095", "L0C_TO_GM"): TransferKind.FIXPIPE,
}
"""GM_TO_UB is left out, as its curves for two chips of one architecture differ 2.4 times."""


def curve_cases(data: Path) -> Iterator[Case]:
    """msKPP's curves look like one L2-hot transfer at a time. We take the sizes that are powers of two."""
    for row in read_table(data / "instructions/mskpp_transfer_vs_size.csv"):
        kind, size = _CURVES.get((row["chip"], row["path"])), int(row["transfer_bytes"])
        if kind is not None and size.bit_count() == 1:
            measured = {"time": float(row["derived_ns_per_transfer"]) / 1000}
            yield Case("mskpp", f"{row['path']} {size} B", chip_of(row["chip"]), measured, partial(_alone, kind, size))
        if row["path"] == "L1_TO_L0A" and row["chip"] in ("910b1", "91095") and size in (2**12, 2**13, 2**14):
            measured = {"time": size / float(row["bandwidth_GiB_per_s"]) / 2**30 * 1e6}
            yield Case("mskpp", f"{row['path']} {size} B", chip_of(row["chip"]), measured, partial(_load, size))
    for row in read_table(data / "instructions/derived_single_core_step_cycles.csv"):
        measured = {"time": float(row["mte1_cycles_A_plus_B"]) / float(row["MHz"])}
        model = partial(_load_pair, int(row["mte1_ideal_cycles"]))
        yield Case("devkit_steps", row["source"], chip_of(row["chip"]), measured, model)
    yield from _empty_kernels(data)


def _empty_kernels(data: Path) -> Iterator[Case]:
    """Each makes one or two empty calls. The difference is the cost of a call, which is no part of the launch."""
    rows = read_table(data / "instructions/devkit_empty_kernel_950.csv")
    times = {(int(row["blocks"]), int(row["vf_calls"])): float(row["duration_us"]) for row in rows}
    call = min((time - times[blocks, 1] for (blocks, calls), time in times.items() if calls == 2), default=0)
    for (blocks, calls), time in times.items():
        if calls == 1 and blocks <= chip_of("950").vector_cores:
            yield Case(
                "devkit_empty", f"{blocks} blocks", chip_of("950"), {"time": time - call}, partial(_empty, blocks)
            )


def _load(size: int, chip: Chip) -> dict[str, float]:
    rate = chip.arch.routes[Memory.L1, Memory.L0A].bytes_per_cycle
    return {"time": (size / rate + chip.timing.load_gap_cycles) / chip.clock_mhz}


def _load_pair(ideal_cycles: int, chip: Chip) -> dict[str, float]:
    return {"time": (ideal_cycles + 2 * chip.timing.load_gap_cycles + chip.timing.load_latency) / chip.clock_mhz}


def _alone(kind: TransferKind, size: int, chip: Chip) -> dict[str, float]:
    timing = chip.timing
    latency = timing.write_latency if kind >= TransferKind.UB_WRITE else timing.read_latency
    cycles = float(transfer_cost(timing, kind, 1, size, size, 0).cycles)
    if kind is not TransferKind.FIXPIPE:  # Fixpipe's curves have no intercept, and on the 950 none has: they overlap.
        cycles = cycles + latency if chip.arch.name == "2201" else max(cycles, latency)
    return {"time": cycles / chip.clock_mhz}


def _empty(blocks: int, chip: Chip) -> dict[str, float]:
    return {"time": float(chip.timing.launch_time_us(0, blocks))}
