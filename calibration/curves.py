"""Single-core tables, which the model's formulas predict with no need to run a kernel."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cubeline.dialects.machine import F16, Chip, chip_named
from cubeline.dialects.machine.transfers import TransferKind, transfer_cost

from .cases import Case, Row, chip_of, read_table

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
    for row in read_table(data / "instructions/devkit_empty_kernel_950.csv"):
        if row["vf_calls"] == "1" and (blocks := int(row["blocks"])) <= chip_named("950PR").vector_cores:
            measured = {"time": float(row["duration_us"])}
            yield Case("devkit_empty", f"{blocks} blocks", chip_of(row["chip"]), measured, partial(_empty, blocks))
    for row in read_table(data / "instructions/devkit_multicore_copy_fp16.csv"):
        if "same order" in row["pattern"]:
            measured = {"time": float(row["mte2_us"])}
            yield Case("devkit_turns", row["path"], chip_of(row["chip"]), measured, partial(_in_step, row))


def _alone(kind: TransferKind, size: int, chip: Chip) -> dict[str, float]:
    timing = chip.timing
    latency = timing.write_latency if kind >= TransferKind.UB_WRITE else timing.read_latency
    cycles = float(transfer_cost(timing, kind, 1, size, size, 0).cycles)
    if kind is not TransferKind.FIXPIPE:  # Fixpipe's curves have no intercept, and on the 950 none has: they overlap.
        cycles = cycles + latency if chip.arch.name == "2201" else max(cycles, latency)
    return {"time": cycles / chip.clock_mhz}


def _in_step(row: Row, chip: Chip) -> dict[str, float]:
    """If the cores keep in step, the benchmark is one turn after another."""
    rows, cols, tile_rows, tile_cols = (
        int(row[f"{of}_{axis}"]) for of in ("tensor", "tile") for axis in ("rows", "cols")
    )
    turn = transfer_cost(chip.timing, TransferKind.UB_READ, tile_rows, F16.bytes(tile_cols), F16.bytes(cols), 0)
    turns = int(row["cores"]) * rows * cols // (tile_rows * tile_cols)
    return {"time": turns * float(turn.turn_cycles) / chip.clock_mhz}


def _empty(blocks: int, chip: Chip) -> dict[str, float]:
    return {"time": chip.timing.launch_time_us(0, blocks)}
