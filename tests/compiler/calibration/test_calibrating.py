"""The suite decides every unsure parameter, and the fit finds a made-up card from its profile."""

import json
import os
import subprocess
from dataclasses import replace
from functools import cache

import pytest
from cubeline.compiler import chip_named
from cubeline.compiler.calibration.probes import probes_for
from cubeline.compiler.calibration.suite import Suite
from cubeline.compiler.cli import main
from cubeline.runtime.checks import check

pytest.importorskip("scipy")

from cubeline.compiler.calibration.card import Verdict, calibrate, unsure_parameters
from cubeline.compiler.calibration.cases import fields_for
from cubeline.compiler.calibration.results import read_results

from ...ascendc.export_cases import needs_compiler, run_host
from .made_up_card import perturbed, save, summary

SOCS = ["910B2", "950PR"]
IS_THOROUGH = bool(os.environ.get("CUBELINE_EXPORT_CASES"))
"""CI has time to fit whole chips of both architectures, and to build the suite for the stand-in."""
LAUNCHES = "launch_one_core", "launch_cube_cores", "launch_both_kinds"


def quarter_of(soc):
    chip = chip_named(soc)
    return chip.replace(cube_cores=chip.cube_cores // 4, hbm_gb_per_s=chip.settings["hbm_gb_per_s"] / 4, l2_bytes=2**24)


@cache
def probes(soc):
    return probes_for(quarter_of(soc))


@cache
def suite_of(soc, *names):
    """The probes with these names, or else all that are fitted."""
    return Suite.of(quarter_of(soc), [x for x in probes(soc) if (x.name in names if names else x.parameters)])


def fitted(directory, suite, card, **options):
    save(directory, summary(suite, card, **options))
    return calibrate(suite, read_results(directory, suite))


@pytest.mark.parametrize("soc", SOCS)
def test_each_unsure_parameter_has_a_kernel_that_is_sensitive_to_it(soc):
    """A plausible change must move the kernel's time by 1%, which is the least that the fit trusts."""
    suite, unfelt = suite_of(soc), []
    chip = suite.chip.replace(mixed_launch_us=5)  # It hides any higher one_block_mixed_launch_us.
    usual = cache(lambda probe: replace(suite.launches[probe], chip=chip).profile().time_us)
    for name in unsure_parameters(chip):
        value, parameter = chip.settings[name], chip_named(soc).parameters[name]
        other = max(0.7 * value, *parameter.range, key=lambda end: abs(end - value))
        if parameter.unit == "cycles" and abs(other - value) < 1:
            other = value + 1
        changed = chip.replace(**fields_for(chip, {name: other}))
        launches = {probe: x for probe, x in suite.launches.items() if name in suite.parameters_of(probe)}
        ratios = (replace(x, chip=changed).profile().time_us / usual(probe) for probe, x in launches.items())
        if not any(abs(ratio - 1) > 0.01 for ratio in ratios):
            unfelt.append(name)
    assert unfelt == []
    assert {name for probe in suite.launches for name in suite.parameters_of(probe)} <= chip.parameters.keys()


@pytest.mark.parametrize("soc", SOCS)
def test_the_kernels_have_no_findings(soc):
    assert [str(finding) for launch in suite_of(soc).launches.values() for finding in check(launch)] == []


@pytest.mark.parametrize("soc", SOCS if IS_THOROUGH else SOCS[:1])
def test_the_fit_recovers_a_perturbed_chip(soc, tmp_path):
    chip = chip_named(soc)
    suite = Suite.of(chip, probes_for(chip)) if IS_THOROUGH else suite_of(soc)
    card = perturbed(suite.chip, seed=2).replace(mixed_launch_us=2.5)
    calibration = fitted(tmp_path, suite, card, noise=0.005)
    assert calibration.warnings == []
    assert max(abs(kernel.error) for kernel in calibration.kernels) < 0.02
    known = [x for x in calibration.estimates if x.error is not None]
    assert [x for x in known if abs(x.value - card.settings[x.name]) > 2 * x.error] == []
    assert sum(x.verdict is Verdict.DETERMINED for x in known) >= 28
    assert {x.name for x in calibration.estimates if x.error is None} <= {"load_gap_cycles"}


def test_a_cost_that_another_hides_is_only_bounded(tmp_path):
    suite = suite_of("950PR", *LAUNCHES, "mixed_one_block", "mixed_all_blocks")
    calibration = fitted(tmp_path, suite, suite.chip.replace(mixed_launch_us=1, one_block_mixed_launch_us=2))
    (hidden,) = (x for x in calibration.estimates if x.name == "one_block_mixed_launch_us")
    assert hidden.verdict is Verdict.AT_LEAST
    assert hidden.before < hidden.value < 1.2


def test_a_vague_estimate_does_not_replace_a_value_that_it_allows(tmp_path):
    suite = suite_of("950PR", "mmads")
    near, far = (fitted(tmp_path / str(x), suite, suite.chip.replace(mmad_gap_cycles=x)) for x in (2.5, 3.2))
    assert near.chip == suite.chip
    assert far.chip.timing.mmad_gap_cycles == pytest.approx(3.2, rel=0.02)


def test_a_kernel_that_no_values_match_is_named(tmp_path):
    suite = suite_of("910B2", "launch_one_core", "launch_cube_cores", "launch_vector_cores")
    save(tmp_path, summary(suite, suite.chip, repeats=1).replace(",1.331,", ",2.660,", 1))
    (warning,) = [x for x in calibrate(suite, read_results(tmp_path, suite)).warnings if "no values match" in x]
    assert "_cores (" in warning


def test_a_slow_launch_of_cube_cores_that_wait_for_each_other_would_show(tmp_path):
    suite = suite_of("910B2", "launch_one_core", "launch_cube_cores", "matmul_cube_sum")
    suite.write(tmp_path)
    assert "__mix__(1, 0)" in (tmp_path / "kernels.asc").read_text()
    modelled = suite.launches["matmul_cube_sum"].profile().time_us
    save(tmp_path, summary(suite, suite.chip, repeats=1).replace(f",{modelled:.3f},", f",{modelled + 12:.3f},"))
    *_, summed = calibrate(suite, read_results(tmp_path, suite)).kernels
    assert not summed.is_fitted
    assert summed.measured_us - summed.after_us == pytest.approx(12, abs=0.1)


@pytest.fixture
def folder(tmp_path):
    """A small suite, as `--write` leaves it."""
    suite_of("910B2", *LAUNCHES, "mmads").write(tmp_path / "suite")
    return tmp_path / "suite"


def profile_of(**settings):
    suite = suite_of("910B2", *LAUNCHES, "mmads")
    return summary(suite, suite.chip.replace(**settings), repeats=3)


def test_the_command_writes_a_target_that_keeps_what_it_did_not_decide(folder, capsys):
    save(folder, profile_of(launch_us=2, mmad_gap_cycles=9, clock_mhz=1650))
    assert main(["calibrate", str(folder), "-o", str(folder / "card.toml")]) == 0
    printed, card = capsys.readouterr(), chip_named(folder / "card.toml")
    assert (card.timing.launch_us, card.timing.mmad_gap_cycles) == pytest.approx((2, 9), rel=0.02)
    assert (card.clock_mhz, card.cube_cores, card.parameters["cross_core_latency"].status) == (1650, 6, "guessed")
    assert "ran at 1650 MHz" in printed.err
    assert "launch_both_kinds" in printed.out


def test_partial_results_say_what_is_missing_and_what_cannot_be_told_apart(folder, capsys):
    save(folder, "".join(row for row in profile_of().splitlines(keepends=True) if "launch_one_core" not in row))
    assert main(["calibrate", str(folder), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["warnings"] == ["1 of 4 kernels have no time: launch_one_core"]
    (per_core,) = (x for x in report["parameters"] if x["name"] == "core_launch_us")
    assert (per_core["verdict"], per_core["entangled_with"]) == ("undetermined", ["launch_us"])


def test_garbled_rows_are_named_and_the_rest_are_used(folder):
    text = profile_of().replace(",1.081,", ",N/A,", 1)
    path = save(folder, text[: text.rindex("\t,") + 3])
    save(folder, "\0\1\2", run="run_2")
    results = read_results(folder, Suite.read(folder))
    assert results.warnings[:2] == [
        f"{path}:6 is left out: the duration is 'N/A', which is not a time above zero",
        f"{path}:13 is left out: the row is cut short",
    ]
    assert "not UTF-8" in results.warnings[2]
    assert [len(times) for times in results.times.values()] == [2, 3, 3, 2]


def test_a_profile_that_a_spreadsheet_saved_gives_the_same_times(folder, tmp_path):
    save(folder, profile_of())
    save(tmp_path, "\ufeff" + profile_of().replace(",", ";").replace(".", ",").replace("\n", "\r\n"))
    suite = Suite.read(folder)
    assert read_results(tmp_path, suite) == read_results(folder, suite)


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("other.txt", "", "run profile.sh on the card"),
        ("PROF_1/host/data", "", "msprof did not finish"),
        ("OPPROF_1/OpBasicInfo.csv", "", "msopprof's"),
        ("op_summary.csv", "", "the file is empty"),
        ("op_summary.csv", "Op Name,Block Dim\nx,1\n", "has no column for task duration us"),
        ("op_summary.csv", "Op Name,Task Duration(us)\ncubeline_000000_mmads,3\n", "another suite's"),
        ("op_summary.csv", "Op Name,Task Duration(us)\nPREFIX_mmads,22000\n", "are they in microseconds"),
    ],
)
def test_unusable_results_are_refused_with_their_cause(folder, capsys, path, text, message):
    (file := folder / "results" / path).parent.mkdir(parents=True)
    file.write_text(text.replace("PREFIX", Suite.read(folder).prefix))
    assert main(["calibrate", str(folder), "-o", str(folder / "card.toml")]) == 1
    assert message in capsys.readouterr().err
    assert not (folder / "card.toml").exists()


def test_results_are_not_overwritten_nor_parted_from_their_suite(folder, capsys):
    path = save(folder, profile_of())
    assert main(["calibrate", str(folder), "-o", str(path)]) == 1
    assert "would be overwritten" in capsys.readouterr().err
    with pytest.raises(ValueError, match="the results of another suite"):
        suite_of("910B2", "launch_one_core").write(folder)


def test_the_script_builds_and_profiles_and_the_wrong_card_is_noticed(folder, tmp_path, capsys):
    """Two scripts stand for CMake and msprof."""
    (tools := tmp_path / "tools").mkdir()
    (tools / "op_summary_1.csv").write_text(profile_of())
    (tools / "cmake").write_text("#!/bin/sh\n")
    (tools / "msprof").write_text(
        '#!/bin/sh\ncp "${0%/*}/op_summary_1.csv" "${1#--output=}"\necho "Card:      Ascend910B3"\necho "$@"\n'
    )
    for name in "cmake", "msprof":
        (tools / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", folder / "profile.sh", "3"], env=environment, capture_output=True, check=True)
    assert b"build/run --device=3" in done.stdout
    assert main(["calibrate", str(folder)]) == 1
    assert "the card is a 910B3, and the suite is for a 910B2" in capsys.readouterr().err


@needs_compiler
@pytest.mark.skipif(not IS_THOROUGH, reason="it is slow; set CUBELINE_EXPORT_CASES")
@pytest.mark.parametrize("soc", SOCS)
def test_kernels_run_on_the_stand_in(soc, tmp_path):
    chip = chip_named(soc).replace(cube_cores=2, l2_bytes=2**18)
    Suite.of(chip, [x for x in probes_for(chip) if x.parameters]).write(tmp_path)
    done = run_host(tmp_path, "--repeats=1")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Card:      CPU stand-in" in done.stdout
