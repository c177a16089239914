"""Fits the cycle model's parameters to measurements, and writes them as a target file.

python -m calibration.fit DATA --base 910B2 -o my_card.toml
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from cubeline.dialects.machine import Chip, chip_named
from numpy.typing import NDArray
from scipy.optimize import least_squares

from .cases import Case, Settings, reporting_errors
from .copies import copy_cases
from .curves import curve_cases
from .matmuls import Kernel, scheduled_cases, smallest_case, vendor_cases

_OUTLIER = 0.05
"""A relative error beyond this counts linearly, so that a quirk of one source cannot bend a parameter."""
_STEP, _ROUNDS, _ANCHOR = 0.04, 12, 0.02
"""Simulated times are jagged, so slopes take a wide step. The anchor holds a parameter that no row depends on."""
_QUICK_PRODUCTS, _VENDOR_EVERY, _SHORTENED = 2**36, 3, 8


@dataclass(frozen=True)
class Stage:
    """Parameters, and the quantities of the cases that decide them."""

    parameters: str
    cases: str
    """A pattern for `source name`."""
    quantities: tuple[str, ...] = ("time",)
    architectures: tuple[str, ...] = ("2201", "3510")


STAGES = (
    Stage("launch_us core_launch_us", "^devkit_empty", architectures=("3510",)),
    Stage("same_address_cycles", "^devkit_turns"),
    Stage("read_latency l1_read_bytes_per_cycle", "^mskpp GM_TO_L1"),
    Stage("write_latency ub_write_bytes_per_cycle", "^mskpp UB"),
    Stage("load_gap_cycles", "^mskpp L1_TO_L0A"),
    Stage("load_latency", "^devkit_steps"),
    Stage("issue_cycles", "^devkit_samples .*basic_api", ("S",)),
    Stage("mmad_gap_cycles mmad_latency", "^devkit_samples .*(case[01] |basic_api/scenario1)", ("M",)),
    Stage("l1_fill_bytes_per_cycle", "^devkit_samples .*basic_api/scenario1", ("MTE1",)),
    Stage("miss_cycles busy_hbm_cycles", "^vtriton", architectures=("2201",)),
    Stage("hbm_efficiency ub_read_bytes_per_cycle", "^devkit_copy GM->UB 64x1024 of 12288x12288|^vtriton mte_hbm"),
    Stage("overfetch_share", "^devkit_copy .*x12287"),
    Stage("copy_cycles", "^devkit_copy GM->UB 1x"),
    Stage("nd2nz_cycles", "^devkit_copy .*ND2NZ 64x64|case0", architectures=("3510",)),
    Stage(
        "request_cycles nd2nz_miss_cycles nd2nz_busy_hbm_cycles",
        "^(devkit_copy .*ND2NZ 64|catlass_guide|catlass_950 basic|pto_isa|vendor_sweep)|case[018] |k_stagger",
    ),
    Stage("fixpipe_cycles fixpipe_bytes_per_cycle", "^mskpp L0C"),
    Stage("ragged_write_cycles", "^catlass_950 .*2048x2038", architectures=("3510",)),
    Stage("launch_us", "^cann_bench ", architectures=("2201",)),
)


def fitted_cases(data: Path) -> list[Case]:
    """All that a stage may pick from. Long kernels are shortened, or left for validation."""
    cases = [*curve_cases(data), *copy_cases(data), smallest_case()]
    for case in scheduled_cases(data):
        if isinstance(case, Case) and isinstance(kernel := case.model, Kernel):
            if kernel.products <= _QUICK_PRODUCTS:
                cases.append(case)
            elif kernel.has_pipes:
                cases.append(replace(case, model=kernel.shortened(_SHORTENED)))
    sweep = (case for case in vendor_cases(data) if case.source == "vendor_sweep")
    return cases + list(sweep)[::_VENDOR_EVERY]


def chosen_by(stage: Stage, cases: Sequence[Case]) -> list[Case]:
    here = (case for case in cases if case.chip.arch.name in stage.architectures)
    return [case for case in here if re.search(stage.cases, f"{case.source} {case.name}")]


def fit(data: Path, base: Chip) -> dict[str, float]:
    cases = [case for case in fitted_cases(data) if case.chip.arch is base.arch]
    settings = {name: base.settings[name] for name in vars(base.timing)}
    fitted: dict[str, float] = {}
    for stage in STAGES:
        if chosen := chosen_by(stage, cases):
            fitted |= fit_stage(stage, chosen, settings | fitted)
    return fitted


def fit_stage(stage: Stage, cases: Sequence[Case], settings: Settings) -> dict[str, float]:
    names = stage.parameters.split()

    def values(logs: NDArray[np.float64]) -> dict[str, float]:
        return {name: settings[name] * float(np.exp(log)) for name, log in zip(names, logs, strict=True)}

    def errors(logs: NDArray[np.float64]) -> NDArray[np.float64]:
        predictions = ((case.measured, case.predicted({**settings, **values(logs)})) for case in cases)
        ratios = [predicted[name] / measured[name] for measured, predicted in predictions for name in stage.quantities]
        return np.concatenate((np.log(ratios), _ANCHOR * logs))

    def slopes(logs: NDArray[np.float64]) -> NDArray[np.float64]:
        here = errors(logs)
        return np.column_stack([(here - errors(logs - step)) / _STEP for step in _STEP * np.eye(len(logs))])

    bounds = -np.inf, [max(-np.log(settings[x]), 0) if x.endswith(("_efficiency", "_share")) else np.inf for x in names]
    start = np.zeros(len(names))
    result = least_squares(
        errors, start, slopes, bounds, "dogbox", loss="soft_l1", f_scale=_OUTLIER, max_nfev=_ROUNDS, ftol=1e-3
    )
    found = {name: float(f"{value:.3g}") for name, value in values(result.x).items()}
    print(f"{len(cases):3} rows, median error {np.median(np.abs(result.fun[: -len(names)])):5.1%}: {found}", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of measurements that docs/accuracy.md describes")
    parser.add_argument("--base", default="910B2", help="the target to start from; rows of its architecture are used")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the target file to write")
    arguments = parser.parse_args()
    with reporting_errors(parser):
        base = chip_named(arguments.base)
        fitted = dict(base.overrides) | fit(arguments.data, base)
        lines = [f'base = "{base.soc}"', *(f"{name} = {value}" for name, value in fitted.items())]
        arguments.output.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
