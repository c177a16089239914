"""The multi-core copy benchmarks, run as a kernel in our dialects."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from string import Template
from typing import cast

from cubeline.compiler.calibration.cases import Case
from cubeline.compiler.driver.parsing import parse
from cubeline.dialects.machine import F16, Chip, chip_named
from cubeline.dialects.spec.storage import Storage
from cubeline.runtime.launch import Launch
from xdsl.dialects import func

from .tables import Row, chip_of, read_table

_LINES = "length(%length) src_stride(%cols)"
_PATHS = {
    "GM->L1 ND2NZ": ("cube", "l1", f"dma.nd2nz %tile to %buffer lines(%tile_rows) {_LINES} dst_stride(%tile_rows)"),
    "GM->L1": ("cube", "l1", f"dma.copy %tile to %buffer bursts(%tile_rows) {_LINES} dst_stride(%tile_cols)"),
    "GM->UB": ("vector", "ub", f"dma.copy %tile to %buffer bursts(%tile_rows) {_LINES} dst_stride(%tile_cols)"),
}
_MAX_TRANSFERS = 5000
_VTRITON_COPY_ELEMENTS, _VTRITON_COPIES = 2**17, 1280


def copy_cases(data: Path) -> Iterator[Case]:
    for row in read_table(data / "instructions/devkit_multicore_copy_fp16.csv"):
        name = "{path} {tile_rows}x{tile_cols} of {tensor_rows}x{tensor_cols}, {pattern}".format(**row)
        yield Case("devkit_copy", name, chip_of(row["chip"]), {"time": float(row["duration_us"])}, partial(_run, row))
    for row in read_table(data / "instructions/vtriton_910b3_microbench.csv"):
        if row["benchmark"] in ("mte_gm_to_l1", "mte_hbm_allcore"):
            cores, width = int(row["block_dim"]), _VTRITON_COPY_ELEMENTS * _VTRITON_COPIES // 16
            sizes = {"cores": cores, "tensor_rows": 16 * cores, "tensor_cols": width}
            shape = {name: str(size) for name, size in sizes.items()} | {"tile_rows": "1", "pattern": "once"}
            model = partial(_run, shape | {"path": "GM->L1", "tile_cols": str(_VTRITON_COPY_ELEMENTS)})
            yield Case("vtriton", row["benchmark"], chip_named(row["chip"]), {"time": float(row["duration_us"])}, model)


def _run(row: Row, chip: Chip) -> dict[str, float]:
    """If there are many transfers, each core runs one band of tiles, with an L2 that is smaller in proportion."""
    names = "cores", "tensor_rows", "tensor_cols", "tile_rows", "tile_cols"
    (cores, rows, cols, tile_rows, tile_cols), pattern = (int(row[name]) for name in names), row["pattern"]
    is_shared = "every core" in pattern
    transfers = rows * cols // (tile_rows * tile_cols)
    scale = 1 if is_shared or transfers <= _MAX_TRANSFERS else rows // (cores * tile_rows)
    own_rows = rows // (cores * scale)
    parameters = {
        "cores": cores,
        "rows": rows if is_shared else own_rows,
        "cols": cols,
        "core_rows": 0 if is_shared else own_rows,
        "tile_rows": tile_rows,
        "tile_cols": tile_cols,
        "stripe_cols": cols // 4 if "quarter" in pattern else cols,
        "passes": 4 if "4 passes" in pattern else 1,
        "stagger": int("staggered" in pattern),
    }
    chip = chip.replace(l2_bytes=chip.l2_bytes // scale)
    profile = Launch(
        _kernel(row["path"], is_shared), parameters, chip, (Storage((rows // scale, cols), F16),), 0
    ).profile()
    return {"time": profile.launch_us + scale * profile.cycles / chip.clock_mhz}


@cache
def _kernel(path: str, bypasses_l2: bool) -> func.FuncOp:
    """The benchmark turns L2 off where every core reads the whole matrix."""
    kind, memory, read = _PATHS[path]
    text = Template(Path(__file__).with_name("copy.mlir").read_text(encoding="utf-8"))
    module = parse(text.substitute(kind=kind, memory=memory, read=read + " bypass_l2" * bypasses_l2))
    return cast(func.FuncOp, module.body.block.first_op)
