"""Measured matmuls whose schedule is known, and the pins that give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from cubeline.compiler import Matmul, compile
from cubeline.compiler.calibration.cases import Case
from cubeline.compiler.driver.selection import Policy
from cubeline.dialects.machine import Chip, CoreKind, Pipe, ceil_div

from .tables import LeftOut, Row, chip_of, read_table

_NO_PADDING = ("none",) * 3
DTYPES = {"fp16": "f16", "bf16": "bf16", "fp32": "f32", "int8": "i8"}
_PIPE_COLUMNS = {"mac_us": Pipe.M, "mte1_us": Pipe.MTE1, "mte2_us": Pipe.MTE2}
LIBRARY_SOURCES = "msinsight_llm msinsight_fp32 msprof_analyze cann_bench_quant deepgemm_950dt pto_plots_950pr".split()  # noqa: SIM905

_INEXPRESSIBLE = {
    "chosen by the tiling API|large L1 transfers|l2_split|split_k/": "its L1 tiles are not stated",
    "x683": "a core's region is not a whole number of blocks",
    "MIX": "the Matmul API drives the cube by messages from the vector cores",
    "epilogue=gelu|Fixpipe to UB": "its vector stage is not described",
    "^cann_samples": "its durations may predate the source that gives its tiles",
    "mdl/before": "the Norm template's transfers with these depths are not stated",
}


@dataclass(frozen=True)
class Kernel:
    """Calling it gives microseconds: the time, and the mean busy time of the cube cores' pipes."""

    problem: Matmul
    pins: dict[str, Any] = field(default_factory=dict[str, Any])
    cache: str = "cold"
    repeats: float = 1
    """How many times over the measured kernel does the work of `problem`."""
    has_launch: bool = True
    has_pipes: bool = False
    policy: str | Policy = "catlass"

    def __call__(self, chip: Chip) -> dict[str, float]:
        (kernel,) = compile(self.problem, chip, self.policy, **self.pins).profile(self.cache).kernels
        profile, us_per_cycle = kernel.profile, self.repeats / chip.clock_mhz
        times = {"time": profile.launch_us * self.has_launch + profile.cycles * us_per_cycle}
        for pipe in _PIPE_COLUMNS.values() if self.has_pipes else ():
            busy = (use.busy for use in profile.pipes if use.pipe is pipe and use.core.kind is CoreKind.CUBE)
            times[pipe.value] = fmean(busy) * us_per_cycle
        if self.has_pipes:
            times[Pipe.S.value] = fmean(run.issue_cycles for run in profile.runs) * us_per_cycle
        return times

    @property
    def products(self) -> int:
        return products_of(self.problem)

    def shortened(self, times: int) -> "Kernel":
        """With a share of K, and the same strides. It keeps the pipes' balance, and is quick enough to fit to."""
        problem = self.problem.problem
        short = replace(self.problem, k=self.problem.k // times, stride_a=problem.a.stride, stride_b=problem.b.stride)
        return replace(self, problem=short, repeats=self.repeats * times)


def scheduled_cases(data: Path) -> Iterator[Case | LeftOut]:
    """The rows of kernels.csv whose source states the schedule."""
    for row in read_table(data / "kernels.csv"):
        if row["source"] in LIBRARY_SOURCES:
            continue
        if reason := _why_left_out(row):
            yield LeftOut(row["source"], reason)
            continue
        columns = _PIPE_COLUMNS | {"scalar_us": Pipe.S} if row["source"] == "devkit_samples" else {}
        pipes = {pipe.value: float(row[column]) for column, pipe in columns.items()}
        kernel = Kernel(problem_of(row), _pins(row), has_launch=bool(row["duration_us"]), has_pipes=bool(pipes))
        if row["block_dim"] == "1":
            kernel = _one_block_row(kernel)
        chip = chip_of("910B3" if row["block_dim"] == "20" else row["chip"])
        measured = {"time": float(row["duration_us"] or row["aicore_us"])} | pipes
        yield Case(row["source"], _name(row), chip, measured, kernel)


def smallest_case() -> Case:
    """cann-bench's shortest matmul, which is mostly launch."""
    return Case("cann_bench", "64x64x64", chip_of("910B2"), {"time": 1.91}, Kernel(Matmul(64, 64, 64)))


def decode_case() -> Case:
    """DeepGEMM-Ascend's only decode figure for the 950DT. Its tiles are not stated, so N is shared evenly."""
    pins = {"l1": (16, 80, 512), "split_k": 1, "stream_k": False, "pad": _NO_PADDING}
    kernel = Kernel(Matmul(1, 2112, 7168, dtype="bf16", layout_b="col"), pins)
    return Case("deepgemm_decode", "1x2112x7168", chip_of("950DT"), {"time": 11.1}, kernel)


def split_k_cases(data: Path) -> Iterator[Case]:
    """CATLASS's int8 kernel with K whole and split. Its examples launch every core, whatever the blocks."""
    for row in read_table(data / "mechanisms.csv"):
        if row["source"] == "catlass_52":
            problem = Matmul(
                *(int(row[x]) for x in "mnk"), dtype="i8", out_dtype="bf16", layout_b="col", scale=row["scale"]
            )
            stated, chip = _stated(row), chip_of(row["chip"])
            pins = {level: _sizes(stated[level]) for level in ("l1", "l0")}
            pins |= {"split_k": int(stated["split_k"]), "stream_k": False, "pad": _NO_PADDING, "cores": chip.cube_cores}
            name = "{pair} split_k/{variant}".format(**row)
            yield Case(row["source"], name, chip, {"time": float(row["duration_us"])}, Kernel(problem, pins))


def tiling_cases(data: Path) -> Iterator[Case]:
    """One int8 problem under many tilings."""
    problem = Matmul(256, 512, 1024, dtype="i8", layout_a="col", layout_b="col", out_dtype="f16", scale="token_channel")
    fixed = {
        "swizzle": (3, 1),
        "split_k": 1,
        "pad": _NO_PADDING,
        "preload": True,
        "shuffle_k": True,
        "unit_flag": False,
    }
    for row in read_table(data / "tile_sweep.csv"):
        kernel = Kernel(problem, fixed | {level: _sizes(row[level]) for level in ("l1", "l0")})
        yield Case("tile_sweep", "{l1} {l0}".format(**row), chip_of(""), {"time": float(row["duration_us"])}, kernel)


def _name(row: Row) -> str:
    return "{kernel} {m}x{n}x{k} {layout_a},{layout_b} {schedule}".format(**row)


def _why_left_out(row: Row) -> str | None:
    if row["dtype_a"] not in DTYPES:
        return "its MX scales' staging is not stated"
    if "ASWT" in row["schedule"] and _blocks(row, 256, 256) % chip_of(row["chip"]).cube_cores:
        return "ASWT splits the tiles of a partial last round, which our schedules do not"
    text = f"{row['source']} {_name(row)}"
    return next((reason for pattern, reason in _INEXPRESSIBLE.items() if re.search(pattern, text)), None)


def _sizes(text: str) -> tuple[int, ...]:
    return tuple(int(size) for size in text.split()[0].split("x"))


def _blocks(row: Row, height: int, width: int) -> int:
    return ceil_div(int(row["m"]), height) * ceil_div(int(row["n"]), width)


def products_of(problem: Matmul) -> int:
    return (problem.batch or 1) * problem.m * problem.n * problem.k


def problem_of(row: Row) -> Matmul:
    """An unstated layout is taken as row-major, and an unstated result as f32, as in asc-devkit's other samples."""
    is_quantised = row["dtype_a"] == "int8"
    return Matmul(
        *(int(row[name]) for name in "mnk"),
        dtype=DTYPES[row["dtype_a"]],
        out_dtype=DTYPES.get(row["dtype_c"], "f32" if row["source"] == "devkit_guide" else "f16"),
        layout_a=row["layout_a"] or "row",
        layout_b=row["layout_b"] or "row",
        batch=int(row["batch"]) if row["batch"] != "1" else None,
        scale=None if not is_quantised else "token_channel" if "per-token" in row["schedule"] else "channel",
    )


def _stated(row: Row) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=([^;]+)", row["schedule"]))


def _pins(row: Row) -> dict[str, Any]:
    text, stated = row["schedule"], _stated(row)
    pins: dict[str, Any] = {
        "split_k": 1,
        "stream_k": False,
        "pad": ("none", "nz" if "to NZ" in text else "none", "none"),
    }
    if "l1" in stated:  # CATLASS. Of these examples only the optimised ones preload and shuffle K.
        is_optimised = bool(re.search("optimized|preload|12_quant", row["kernel"]))
        (m1, n1, k1), l0 = _sizes(stated["l1"]), _sizes(stated["l0"])
        pins |= {"l1": (m1, n1, k1), "l0": l0, "preload": is_optimised, "shuffle_k": is_optimised}
        if "A resident" in text:
            pins |= {"resident": "a", "region": (1, ceil_div(_blocks(row, m1, n1), chip_of(row["chip"]).cube_cores))}
        return pins | {"swizzle": _sizes(stated.get("swizzle", "3x1" if int(row["m"]) <= int(row["n"]) else "3x0"))}

    m0, n0, k0 = _sizes(stated["base"])
    steps = [min(_sizes(stated.get(name, "4"))[0], ceil_div(int(row["k"]), k0)) for name in ("stepKa", "stepKb")]
    is_hand_written = "basic_api" in row["kernel"] or "gelu" in row["kernel"] or row["source"] == "pto_isa"
    pins |= {"l0": (m0, n0, k0), "l1": (m0, n0, k0 * min(steps)), "k_depth": tuple(x // min(steps) for x in steps)}
    pins |= {name: stated.get(name) == "1" for name in ("shuffle_k", "preload")}
    pins |= {"unit_flag": is_hand_written or stated.get("unit_flag") == "1"}
    if stated.get("depthA1") == "1":
        pins["stages"] = (1, 2, 1)
    elif int(stated.get("depthA1", 0)) * k0 >= int(row["k"]) > k0:
        pins["resident"] = "a"
    if "single_core" in stated:
        rows, cols = _sizes(stated["single_core"])
        pins["region"] = ceil_div(rows, m0), ceil_div(cols, n0)
        pins["swizzle"] = ceil_div(int(row["m"]), rows) // int(stated.get("m_passes", 1)), 0
    return pins | ({"cores": int(row["block_dim"])} if row["block_dim"] else {})


def _one_block_row(kernel: Kernel) -> Kernel:
    """One core alone takes millions of steps. Nearly all hit L2, and a few blocks stand for them."""
    m, n, _ = kernel.pins["l0"]
    problem = replace(kernel.problem, m=m, n=2 * n)
    repeats = products_of(kernel.problem) / products_of(problem)
    return replace(kernel, problem=problem, pins=kernel.pins | {"region": (1, 2)}, cache="warm", repeats=repeats)
