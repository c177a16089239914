"""The fit finds the parameters of a made-up chip from that chip's own times."""

import csv
import re
import sys
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from cubeline.dialects.errors import InputError
from cubeline.dialects.machine import chip_named

pytest.importorskip("scipy")
sys.path.insert(0, str(Path(__file__).parents[2]))

from cubeline.compiler.calibration.cases import Case
from cubeline.compiler.calibration.solver import Fit

from calibration.copies import copy_cases
from calibration.fit import STAGES

COPIES = "chip,path,cores,tensor_rows,tensor_cols,tile_rows,tile_cols,pattern,duration_us"


def write_copies(folder, times):
    (folder / "instructions").mkdir(exist_ok=True)
    (folder / "instructions/vtriton_910b3_microbench.csv").write_text("chip,benchmark\n")
    with (folder / "instructions/devkit_multicore_copy_fp16.csv").open("w", newline="") as file:
        rows = (("910B2", "GM->UB", 48, 3072, cols, 64, 1024, "once", time) for cols, time in times.items())
        csv.writer(file).writerows([COPIES.split(","), *rows])
    return list(copy_cases(folder))


def test_a_stage_recovers_hidden_parameters(tmp_path):
    hidden, widths = {"hbm_efficiency": 0.55, "overfetch_share": 0.5}, (8192, 8191)
    times = [case.predicted(hidden)["time"] for case in write_copies(tmp_path, dict.fromkeys(widths, 1))]
    cases = write_copies(tmp_path, dict(zip(widths, times, strict=True)))
    start = {name: chip_named("910B2").settings[name] for name in hidden}
    assert Fit(list(hidden), cases, start).solve() == pytest.approx(hidden, rel=0.1)


def test_a_source_left_out_has_no_say():
    def case(source, time, *names):
        return Case(
            source, "", chip_named("910B2"), {"time": time}, lambda chip: {"time": sum(map(chip.settings.get, names))}
        )

    cases = [case("a", 2, "launch_us"), case("b", 3, "launch_us"), case("c", 7, "launch_us", "mixed_launch_us")]
    found = Fit(
        ["launch_us", "mixed_launch_us"], cases, {"launch_us": 2.5, "mixed_launch_us": 4.5}
    ).without_each_source()
    assert (found["a"]["launch_us"], found["b"]["launch_us"]) == pytest.approx((3, 2), rel=0.05)
    assert found["c"]["mixed_launch_us"] == 0


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(InputError, match=re.escape("devkit_multicore_copy_fp16.csv")):
        list(copy_cases(tmp_path))


@pytest.mark.parametrize("arch", ["2201", "3510"])
def test_the_parameters_marked_fitted_are_those_that_the_script_fits(arch):
    entries = tomllib.loads((files("cubeline.dialects.machine") / f"targets/{arch}.toml").read_text(encoding="utf-8"))
    marked = {name for name, entry in entries.items() if isinstance(entry, dict) and entry["status"] == "fitted"}
    staged = {name for stage in STAGES if arch in stage.architectures for name in stage.parameters.split()}
    assert marked == staged & entries.keys()
