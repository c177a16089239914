"""Our simulated grouped and weight-only kernels, beside the vendor's measured ones.

    python -m calibration.layers FOLDER

FOLDER has grouped.csv and weight_only.csv. The two sides are different kernels, so this is no measure of the model's
accuracy.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from cubeline.compiler import Matmul, compile

_TARGETS = {"910B2": "910B2", "950PR": "950PR", "910C die (A3)": "910B1"}


class Case(NamedTuple):
    kind: str
    row: dict[str, str]
    problem: Matmul
    tables: dict[str, list[int]]


def cases(folder: Path) -> Iterator[Case]:
    for row in _rows(folder / "grouped.csv"):
        if row["op"] in ("grouped_matmul", "grouped_w8a8"):
            problem = Matmul(
                *(int(row[axis]) for axis in "mnk"),
                dtype=row["dtype_a"],
                out_dtype=row["dtype_c"],
                layout_b=row["layout_b"] or "nz",
                groups=int(row["groups"]),
                scale=row["scale"] or None,
                bias=row["bias"] == "1",
            )
            sizes = [int(size) for size in row["group_sizes"].split()]
            kind = "grouped W8A8" if row["scale"] else "grouped floats"
            yield Case(kind, row, problem, {"group_sizes": sizes} if sizes else {})
    for row in _rows(folder / "weight_only.csv"):
        problem = Matmul(
            *(int(row[axis]) for axis in "mnk"),
            dtype=row["dtype_a"],
            dtype_b=row["dtype_b"],
            layout_b=row["layout_b"],
            mode="weight_only",
            offsets=row["offset"] == "1",
            bias=row["bias"] == "1",
        )
        yield Case("W8A16", row, problem, {})


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["chip"] in _TARGETS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    times: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for kind, row, problem, tables in cases(parser.parse_args().folder):
        simulated = compile(problem, _TARGETS[row["chip"]]).profile("cold", shapes=None, **tables).time_us
        times[kind, row["chip"]].append((float(row["duration_us"]), simulated))
    print(
        "| Kernel | Chip | Cases | The vendor's, measured | Ours, simulated | Ratio | Its range |\n" + "|---" * 7 + "|"
    )
    for (kind, chip), pairs in times.items():
        theirs, ours = map(geometric_mean, zip(*pairs, strict=True))
        ratios = [simulated / measured for measured, simulated in pairs]
        spread = f"{ours / theirs:.2f} | {min(ratios):.2f} to {max(ratios):.2f}"
        print(f"| {kind} | {chip} | {len(pairs)} | {theirs:.1f} µs | {ours:.1f} µs | {spread} |")


if __name__ == "__main__":
    main()
