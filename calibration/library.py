"""Measured kernels of the vendor's library. Their tilings are unknown, so the vendor policy stands in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from statistics import median
from typing import Any, cast

from cubeline.compiler import Matmul
from cubeline.compiler.calibration.cases import Case, Settings
from cubeline.compiler.policies.vendor import Overheads, Vendor
from cubeline.dialects.machine import chip_named

from .matmuls import DTYPES, LIBRARY_SOURCES, Kernel, problem_of, products_of
from .tables import chip_of, read_table

EVENT_TIMED_MIN_US, _HOST_TIMED_MIN_US = 40, 600
_MAX_PRODUCTS = 2**39


@dataclass(frozen=True, eq=False)
class LibraryCase(Case):
    """Its settings may also name the fields of `Overheads`."""

    def predicted(self, settings: Settings) -> Mapping[str, float]:
        own = {field.name: settings[field.name] for field in fields(Overheads) if field.name in settings}
        kernel = replace(cast(Kernel, self.model), policy=Vendor(Overheads(**own)))
        return kernel(self.chip_with(settings))


def sweep_cases(data: Path) -> Iterator[Case]:
    """One bf16 kernel, timed alone by events."""
    for row in read_table(data / "vendor_sweep.csv"):
        sizes = (int(row[name]) for name in "mnk")
        problem = Matmul(*sizes, dtype=row["dtype"], layout_a=row["layout_a"], layout_b=row["layout_b"])
        if products_of(problem) <= _MAX_PRODUCTS // 2:
            time = float(row["duration_us"])
            source = "vendor_sweep" if time >= EVENT_TIMED_MIN_US else "vendor_sweep_short"
            kernel = Kernel(problem, cache=row["cache"])
            yield LibraryCase(
                source, f"{_name(problem)} {row['cache']}", chip_of(row["target"]), {"time": time}, kernel
            )


def in_model_cases(data: Path) -> Iterator[Case]:
    """Kernels inside running models."""
    for row in read_table(data / "in_models.csv"):
        given: dict[str, Any] = {x: row[x] or None for x in ("dtype", "out_dtype", "layout_a", "layout_b", "scale")}
        given |= {name: int(row[name]) for name in ("batch", "m", "n", "k") if row[name]}
        problem = Matmul(**given, bias=row["bias"] == "1")
        chip = chip_named(row["target"]).replace(clock_mhz=int(row["clock_mhz"]))
        kernel = Kernel(problem, {"cores": int(row["cores"])} if row["cores"] else {}, row["cache"])
        yield LibraryCase(row["source"], _name(problem), chip, {"time": float(row["duration_us"])}, kernel)


def other_cases(data: Path) -> Iterator[Case]:
    """The rows of kernels.csv that state no schedule. Repeated rows give their median."""
    times: dict[tuple[str, str, Matmul], list[float]] = {}
    for row in read_table(data / "kernels.csv"):
        is_host_timed = "HOST" in row["schedule"] and float(row["duration_us"]) < _HOST_TIMED_MIN_US
        if row["source"] in LIBRARY_SOURCES and row["dtype_a"] in DTYPES and not is_host_timed:
            times.setdefault((row["source"], row["chip"], problem_of(row)), []).append(float(row["duration_us"]))
    for (source, label, problem), measured in times.items():
        if products_of(problem) <= _MAX_PRODUCTS:
            yield LibraryCase(source, _name(problem), chip_of(label), {"time": median(measured)}, Kernel(problem))


def _name(problem: Matmul) -> str:
    types = f"{problem.dtype}>{problem.out_dtype} {problem.layout_a},{problem.layout_b}"
    return f"{problem.m}x{problem.n}x{problem.k} {types} {problem.scale or ''}".rstrip()
