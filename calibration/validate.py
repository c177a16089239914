"""Compares the cycle model with measurements, and prints the tables of docs/accuracy.md.

python -m calibration.validate DATA --cross-validate --plot docs/accuracy.png
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from cubeline.compiler.calibration.cases import Case, Settings
from cubeline.dialects.machine import Chip, chip_named
from scipy.stats import spearmanr

from .copies import copy_cases
from .fit import STAGES, WHOLE_KERNELS, fitted_cases, settings_of
from .library import in_model_cases, other_cases, sweep_cases
from .matmuls import decode_case, scheduled_cases, split_k_cases, tiling_cases
from .plot import plot
from .tables import LeftOut, reporting_errors

_PAIRS = (
    ("K stagger", "k_stagger/before", "k_stagger/after"),
    ("Staggered ND2NZ", "ND2NZ.*same order", "ND2NZ.*staggered"),
    ("Staggered copies to UB", "UB.*same order", "UB.*staggered"),
    ("B converted to NZ", "aiv_nd2nz/before", "aiv_nd2nz/after"),
    ("B stored as NZ", "16384 row,row l1=128", "16384 row,nz l1=128"),
    ("Unit flag, K = 64", "unit_flag/before", "unit_flag/after"),
    ("Unit flag, 8192³", "case7", "case8"),
    ("Preload", "mte2_preload/before", "mte2_preload/after"),
    ("Swizzle", "2048 row,nz l1=128x256x256;l0=128x256x64;swizzle=3x1", "swizzle=4x1"),
    ("Aligned output rows", "fixpipe 2048x2038", "fixpipe 2048x2048"),
    ("Larger tile, one core", "case0", "case1"),
    ("Deeper L1 tiles", "case3", "case5"),
    ("Tile for 1024×576", "6144 row,col l1=128", "6144 row,col l1=256"),
    ("Tile for M = 20, NZ", "16384 row,nz l1=128", "16384 row,nz l1=32"),
    ("Tile for M = 20, row-major", "16384 row,row l1=128", "16384 row,row l1=32"),
    ("Tile for M = 1", "5120 row,col l1=128", "5120 row,col l1=16"),
    ("Split K, K = 1024", "x256x1024 split_k/before", "x256x1024 split_k/after"),
    ("Split K, K = 4096", "x4096 split_k/before", "x4096 split_k/after"),
    ("Split K, K = 16384", "x256x16384 split_k/before", "x256x16384 split_k/after"),
    ("L2 blocking, Matmul API", "case5", "case6"),
    ("L2 blocking, hand-written", "basic_api/scenario1", "basic_api/scenario2"),
)
"""A change, and patterns for the name of the row before it and after it."""
_NO_CHANGE = 0.002
_SHORT_US = 40
_COLUMNS = "Rows|Not fitted to|Median error|p90|Median bias"


@dataclass(frozen=True)
class Result:
    case: Case
    predicted: Mapping[str, float]
    was_fitted: bool

    def error(self, quantity: str = "time") -> float:
        return self.predicted[quantity] / self.case.measured[quantity] - 1


def _print_table(header: str, rows: Iterable[Sequence[object]]) -> None:
    names = header.split("|")
    for cells in (names, ["---"] * len(names), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print()


def _errors(results: Sequence[Result]) -> tuple[str, str, str]:
    """The median and 90th percentile of the error's size, and its median with its sign."""
    if not results:
        return "", "", ""
    errors = np.array([result.error() for result in results])
    median, p90 = np.quantile(np.abs(errors), [0.5, 0.9])
    return f"{median:.1%}", f"{p90:.0%}", f"{np.median(errors):+.0%}"


def _summary(results: Sequence[Result]) -> tuple[object, ...]:
    unfitted = [result for result in results if not result.was_fitted]
    return len(results), len(unfitted), *_errors(unfitted)


def _print_errors(groups: Mapping[str, Sequence[Result]]) -> None:
    """Of the rows that were not fitted to."""
    by_group, by_source = dict[str, list[Result]](), dict[tuple[str, str], list[Result]]()
    for group, results in groups.items():
        for result in results:
            length = "under" if result.case.measured["time"] < _SHORT_US else "from"
            by_group.setdefault(f"{group}, {length} {_SHORT_US} µs", []).append(result)
            by_source.setdefault((result.case.source, result.case.chip.name), []).append(result)
    _print_table(f"Measurements|{_COLUMNS}", ((group, *_summary(results)) for group, results in groups.items()))
    _print_table(f"By length|{_COLUMNS}", ((group, *_summary(results)) for group, results in by_group.items()))
    rows = ((*key, *_summary(results), _errors(results)[0]) for key, results in by_source.items())
    _print_table(f"Source|Modelled as|{_COLUMNS}|Median, all rows", rows)


def _print_cross_validation(candidates: Sequence[Case], results: Sequence[Result], settings: Settings) -> None:
    """Refits the parameters that whole kernels decide without each source in turn, and predicts all of its rows."""
    fit = WHOLE_KERNELS.fit_to(WHOLE_KERNELS.cases_among(candidates), settings)
    rows: list[tuple[object, ...]] = []
    for source, found in fit.without_each_source().items():
        own = [x for x in results if x.case.source == source and x.case.chip.arch.name in WHOLE_KERNELS.architectures]
        held_out = [Result(x.case, x.case.predicted({**settings, **found}), was_fitted=False) for x in own]
        rows.append((source, len(own), *_errors(own)[:2], *_errors(held_out)))
    _print_table("Source|Rows|Median error|p90|Median, fitted without it|p90|Median bias", rows)


def _print_pairs(results: Sequence[Result]) -> None:
    rows: list[tuple[str, ...]] = []
    for change, *parts in _PAIRS:
        for before, after in zip(
            *([x for x in results if re.search(part, x.case.name)] for part in parts), strict=True
        ):
            measured = after.case.measured["time"] / before.case.measured["time"] - 1
            predicted = after.predicted["time"] / before.predicted["time"] - 1
            ways = {np.sign(x) * (abs(x) > _NO_CHANGE) for x in (measured, predicted)}
            verdict = "**no**" if len(ways) > 1 else "yes" if any(ways) else "no change"
            rows.append((change, before.case.chip.arch.name, f"{measured:+.1%}", f"{predicted:+.1%}", verdict))
    _print_table("Change|Architecture|Measured|Simulated|Same way", rows)


def _print_pipes(results: Sequence[Result]) -> None:
    rows = (
        (x.case.name.split()[0], x.case.chip.arch.name, *(f"{x.error(name):+.1%}" for name in x.case.measured))
        for x in results
        if "basic_api" in x.case.name
    )
    _print_table("Hand-written 8192³|Architecture|Time|Mmad|MTE1|MTE2|Scalar", rows)


def _print_ranking(results: Sequence[Result]) -> None:
    measured, predicted = np.array([(x.case.measured["time"], x.predicted["time"]) for x in results]).T
    regret = measured[predicted == predicted.min()].mean() / measured.min() - 1
    row = len(results), f"{spearmanr(measured, predicted)[0]:.2f}", f"{regret:.1%}"
    _print_table("Tilings|Rank correlation|Our pick, over the chip's best", [row])


def validate(data: Path, targets: Sequence[Chip], cross_validate: bool = False) -> dict[str, list[Result]]:
    """Prints the tables. Each of `targets` lends its changed fields to all chips of its architecture."""
    settings = {target.arch: dict(target.overrides) for target in targets}
    candidates = fitted_cases(data)
    fitted = {(x.source, x.name, x.chip) for stage in STAGES for x in stage.cases_among(candidates)}

    def run(cases: Iterable[Case | LeftOut]) -> list[Result]:
        kept = (case for case in cases if isinstance(case, Case))
        return [
            Result(x, x.predicted(settings.get(x.chip.arch, {})), (x.source, x.name, x.chip) in fitted) for x in kept
        ]

    scheduled = [*scheduled_cases(data), *split_k_cases(data), decode_case()]
    groups = {
        "Copy benchmarks": run(copy_cases(data)),
        "Known schedules": run(scheduled),
        "Vendor's sweep": run(sweep_cases(data)),
        "In running models": run(in_model_cases(data)),
        "Other vendor kernels": run(other_cases(data)),
    }
    tilings = run(tiling_cases(data))
    _print_errors(groups | {"Tilings of one problem": tilings})
    if cross_validate:
        chip = next((target for target in targets if target.arch.name == "2201"), chip_named("910B2"))
        _print_cross_validation(candidates, [*chain(*groups.values()), *tilings], settings_of(chip))
    _print_pipes(groups["Known schedules"])
    if tilings:
        _print_ranking(tilings)
    _print_pairs(groups["Known schedules"] + groups["Copy benchmarks"])
    left_out = Counter(case for case in scheduled if isinstance(case, LeftOut))
    _print_table("Left out of|Rows|Because", ((x.source, count, x.reason) for x, count in left_out.items()))
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of measurements that docs/accuracy.md describes")
    parser.add_argument("--target", action="append", default=[], help="a fitted target file; one per architecture")
    parser.add_argument("--cross-validate", action="store_true", help="also refit without each source in turn")
    parser.add_argument("--plot", type=Path, help="the picture to write")
    arguments = parser.parse_args()
    with reporting_errors(parser):
        groups = validate(arguments.data, [chip_named(target) for target in arguments.target], arguments.cross_validate)
        if arguments.plot:
            points = {
                group: [(x.case.chip.arch.name, x.case.measured["time"], x.predicted["time"]) for x in results]
                for group, results in groups.items()
                if results
            }
            plot(points, arguments.plot)


if __name__ == "__main__":
    main()
