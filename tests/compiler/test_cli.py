import io
import json

import numpy as np
import pytest
from cubeline.compiler import chip_named
from cubeline.compiler.cli import main, opt

CATLASS = ["--policy", "catlass"]


def output(capsys, *words):
    assert main(list(words)) == 0
    return capsys.readouterr().out


def test_run_compares_with_numpy_and_reports(capsys):
    text = output(capsys, "run", "37x75x200", "--layout-b", "col", *CATLASS)
    assert "matches NumPy" in text
    assert "cycles" in text


def test_run_takes_and_saves_arrays(capsys, tmp_path):
    a, b = np.arange(12, dtype=np.float16).reshape(3, 4), np.arange(8, dtype=np.float16).reshape(4, 2)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    np.savez(tmp_path / "both.npz", arg1=b, arg0=a)
    for inputs in (["a.npy", "b.npy"], ["both.npz"]):
        paths = [str(tmp_path / name) for name in inputs]
        output(capsys, "run", "3x2x4", "--inputs", *paths, "-o", str(tmp_path / "c.npy"), *CATLASS)
        np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), a @ b)


def test_run_fails_where_the_kernel_computes_something_else(capsys, tmp_path):
    text = output(capsys, "compile", "32x32x32", *CATLASS)
    (tmp_path / "wrong.mlir").write_text(text.replace("computes(<>)", "computes(<neg(acc)>)"))
    assert main(["run", str(tmp_path / "wrong.mlir")]) == 1
    assert "DIFFERS" in capsys.readouterr().err


def test_compiled_ir_has_the_cycles_of_its_shape(capsys, tmp_path):
    path, options = str(tmp_path / "kernel.mlir"), ["--target", "910b3", "--no-shuffle-k", *CATLASS]
    output(capsys, "compile", "300x200x700", "--after", "tile", "-o", path, *options)
    direct, resumed = (
        output(capsys, "profile", "300x200x700", "--json", *options),
        output(capsys, "profile", path, "--json"),
    )
    assert json.loads(direct)["cycles"] == json.loads(resumed)["cycles"]


def test_select_says_why_each_rule_declined(capsys):
    text = output(capsys, "select", "1000 × 1000 × 1000", *CATLASS)
    assert "0x0200000000330000" in text
    assert all(f"{template} declined" in text for template in ("AIV", "Small", "MultiCoreSplitK", "StreamK"))
    pinned = json.loads(
        output(capsys, "select", "64x64x999", "--l1", "32x32x128", "--pad", "nz,none,none", "--json", *CATLASS)
    )
    assert pinned["kernels"][0]["schedule"]["l1"] == [32, 32, 128]


@pytest.mark.parametrize("option", ["", "--dtype bf16", "--layout-b nz", "--batch 2", "--relu"])
def test_select_says_when_a_key_is_not_in_the_library_of_catlass(capsys, option):
    assert ("only for one f16" in output(capsys, "select", "64x64x64", *option.split(), *CATLASS)) == bool(option)


def test_select_takes_a_problem_too_large_to_simulate(capsys):
    chosen = json.loads(output(capsys, "select", "65537x65537x65537", "--json", *CATLASS))
    assert chosen["kernels"][0]["workspace_bytes"] == 2 * 2 * 65552**2


def test_a_key_can_be_pinned_as_select_prints_it(capsys):
    chosen = json.loads(output(capsys, "select", "64,64,64", "--tiling-key", "0x0200000000300000", "--json", *CATLASS))
    assert chosen["kernels"][0]["schedule"]["pad"] == ["nz", "none", "none"]
    assert chosen["kernels"][0]["tiling_key"] == "0x0200000000300000"


@pytest.mark.parametrize("policy", ["search", "search-catlass"])
def test_a_search_judges_by_the_cache_that_is_asked_for(capsys, policy):
    words = "16x2048x2048", "--cache", "warm", "--policy", policy, "--json"
    best = json.loads(output(capsys, "select", *words))["kernels"][0]["candidates"][0]
    report = json.loads(output(capsys, "profile", *words, "--compare", "catlass"))
    assert best["time_us"] == report["time_us"] <= report["compared"]["catlass"]["time_us"]


def test_opt_reports_a_stock_target_that_cannot_take_the_ir(monkeypatch, tmp_path, capsys):
    (tmp_path / "f.mlir").write_text("func.func @f() { return }")
    monkeypatch.setattr("sys.argv", ["cubeline-opt", str(tmp_path / "f.mlir"), "-t", "riscv-asm"])
    with pytest.raises(SystemExit, match="1"):
        opt.main()
    assert capsys.readouterr().err.startswith(f"cubeline-opt: {tmp_path / 'f.mlir'}: ")


def test_targets_lists_the_chips_and_prints_a_file_that_reads_back(capsys, tmp_path):
    assert len(json.loads(output(capsys, "targets", "--json"))) == 48
    (tmp_path / "mine.toml").write_text(output(capsys, "targets", "Ascend950PR_9589"))
    assert chip_named(tmp_path / "mine.toml").settings == chip_named("950pr_9589").settings


def test_a_target_file_overrides_the_core_count(capsys, tmp_path):
    (tmp_path / "half.toml").write_bytes(b'\xef\xbb\xbfbase = "910b2"\r\ncube_cores = 12\r\n')
    chosen = json.loads(
        output(capsys, "select", "4096x4096x512", "--target", str(tmp_path / "half.toml"), "--json", *CATLASS)
    )
    assert chosen["kernels"][0]["schedule"]["cores"] == 12


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["profile", "16x16"], "three whole numbers"),
        (["profile", "1,024x64"], "three whole numbers"),
        (["profile", "16x16x9999999999"], "the limit"),
        (["profile", "missing.mlir"], "cannot read missing.mlir"),
        (["profile", "16x16x16", "--dtype", "f64"], "unknown element type f64"),
        (["profile", "16x16x16", "--target", "910B9"], "did you mean"),
        (["profile", "16x16x16", "--target", "missing.toml"], "missing.toml: No such file"),
        (["profile", "16x16x16", "--cores", "99"], "cores is 99"),
        (["profile", "16x16x16", "--l1", "16x16"], "l1 takes 3 values"),
        (["profile", "512x512x512", "--l1", "512x512x512"], "l0c needs"),
        (["profile", "16x16x16", "--stride-a", "8"], "shorter than"),
        (["compile", "16x16x16", "--after", "nothing"], "no pass 'nothing'"),
        (["compile", "16x16x16", "-o", "no/such/folder.mlir"], "cannot write"),
    ],
)
@pytest.mark.parametrize("policy", ["catlass", "search"])
def test_bad_input_gets_one_message(capsys, monkeypatch, tmp_path, words, message, policy):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert main([*words, "--policy", policy]) == 1
    captured = capsys.readouterr()
    assert message in captured.err
    assert not captured.out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cube_cores = ", "Invalid value"),
        ("cube_core = 3", "did you mean cube_cores"),
        ('cube_cores = "many"', "must be a number"),
        ("cube_cores = 2.5", "whole number"),
        ("clock_mhz = 0", "above zero"),
        ('base = "A100"', "unknown target"),
    ],
)
def test_a_broken_target_file_is_named_with_the_cause(capsys, tmp_path, text, message):
    (tmp_path / "chip.toml").write_text(text)
    assert main(["profile", "16x16x16", "--target", str(tmp_path / "chip.toml")]) == 1
    error = capsys.readouterr().err
    assert "chip.toml" in error
    assert message in error
