"""Fits the cycle model's parameters to measurements, and writes them as a target file.

python -m calibration.fit DATA --base 910B2 -o my_card.toml
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
from cubeline.compiler.calibration.cases import Case, Settings, fields_for
from cubeline.compiler.calibration.solver import Fit
from cubeline.compiler.policies.vendor import Overheads
from cubeline.dialects.machine import Chip, chip_named, round_up

from .copies import copy_cases
from .curves import curve_cases
from .library import in_model_cases, sweep_cases
from .matmuls import Kernel, decode_case, scheduled_cases, smallest_case, split_k_cases, tiling_cases
from .tables import reporting_errors

_QUICK_PRODUCTS, _SHORTENED = 2**36, 8
_FEW_TOKENS = 32
_SLOW_SOC = "910B4-1"
"""It has half of the others' HBM, and an efficiency of its own."""


@dataclass(frozen=True)
class Stage:
    """Parameters, and the quantities of the cases that decide them."""

    parameters: str
    cases: str
    """A pattern for `source name`."""
    quantities: tuple[str, ...] = ("time",)
    architectures: tuple[str, ...] = ("2201", "3510")

    def cases_among(self, cases: Iterable[Case]) -> list[Case]:
        here = (case for case in cases if case.chip.arch.name in self.architectures)
        return [case for case in here if re.search(self.cases, f"{case.source} {case.name}")]

    def fit_to(self, cases: Sequence[Case], start: Settings) -> Fit:
        """A parameter that is zero stays so, as the fit only scales."""
        return Fit([name for name in self.parameters.split() if start[name]], cases, start, self.quantities)


WHOLE_KERNELS = Stage(
    "request_cycles nd2nz_miss_cycles nd2nz_busy_hbm_cycles partial_read_cycles "
    f"partial_write_cycles mixed_launch_us {_SLOW_SOC}.hbm_efficiency "
    "start_us mixed_launch_share api_issue_cycles dequantise_bytes_per_cycle",
    "^(devkit_copy .*ND2NZ 64|catlass_|pto_isa|vendor_sweep |tile_sweep|tilesim|glm5)|case[018] |k_stagger|aiv_nd2nz",
    architectures=("2201",),
)
"""Most sources depend on most of these, so they are fitted together. The last four are the vendor policy's."""

STAGES = (
    Stage("launch_us core_launch_us", "^devkit_empty", architectures=("3510",)),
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
    WHOLE_KERNELS,
    Stage(
        "request_cycles nd2nz_miss_cycles nd2nz_busy_hbm_cycles",
        "^(devkit_copy .*ND2NZ 64|catlass_950 basic|deepgemm_decode)|case[018] ",
        architectures=("3510",),
    ),
    Stage("bypass_line_bytes", "^devkit_copy .*every core", architectures=("2201",)),
    Stage("fixpipe_cycles fixpipe_bytes_per_cycle", "^mskpp L0C"),
    Stage("ragged_write_cycles", "^catlass_950 .*2048x2038", architectures=("3510",)),
    Stage("launch_us", "^cann_bench ", architectures=("2201",)),
)


def fitted_cases(data: Path) -> list[Case]:
    """All that a stage may pick from. Long kernels are shortened, and most of a large table is left to test on."""
    cases = [*curve_cases(data), *copy_cases(data), *split_k_cases(data), smallest_case(), decode_case()]
    for case in scheduled_cases(data):
        if isinstance(case, Case) and isinstance(kernel := case.model, Kernel):
            if kernel.products <= _QUICK_PRODUCTS:
                cases.append(case)
            elif kernel.has_pipes:
                cases.append(replace(case, model=kernel.shortened(_SHORTENED)))
    sweep = (case for case in sweep_cases(data) if case.source == "vendor_sweep")
    return cases + _quick(sweep)[::3] + _unlike(_quick(in_model_cases(data)))[::2] + list(tiling_cases(data))[::13]


def _quick(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if isinstance(case.model, Kernel) and case.model.products <= _QUICK_PRODUCTS / 2]


def _unlike(cases: Iterable[Case]) -> list[Case]:
    """Without rows that repeat another but for a few tokens, which would give one kernel many votes."""
    kernels: dict[object, Case] = {}
    for case in cases:
        problem = cast(Kernel, case.model).problem
        kernels.setdefault((case.source, replace(problem, m=round_up(problem.m, _FEW_TOKENS))), case)
    return list(kernels.values())


def settings_of(chip: Chip) -> dict[str, float]:
    """Every parameter that a stage can fit."""
    own = chip if chip.soc == _SLOW_SOC else chip_named(_SLOW_SOC)
    return asdict(chip.timing) | asdict(Overheads()) | {f"{_SLOW_SOC}.hbm_efficiency": own.timing.hbm_efficiency}


def fit(data: Path, base: Chip) -> dict[str, float]:
    cases = [case for case in fitted_cases(data) if case.chip.arch is base.arch]
    fitted: dict[str, float] = {}
    for stage in STAGES:
        if chosen := stage.cases_among(cases):
            problem = stage.fit_to(chosen, settings_of(base) | fitted)
            fitted |= (found := problem.solve())
            print(
                f"{len(chosen):3} rows, median error {np.median(abs(problem.errors(found))):5.1%}: {found}", flush=True
            )
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of measurements that docs/accuracy.md describes")
    parser.add_argument("--base", default="910B2", help="the target to start from; rows of its architecture are used")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the target file to write")
    arguments = parser.parse_args()
    with reporting_errors(parser):
        base = chip_named(arguments.base)
        fitted = dict(base.overrides) | fields_for(base, fit(arguments.data, base))
        lines = [f'base = "{base.soc}"', *(f"{name} = {value}" for name, value in fitted.items())]
        arguments.output.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
