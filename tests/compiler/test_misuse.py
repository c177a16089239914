"""What a user gets for asking the API the wrong thing."""

from types import SimpleNamespace

import numpy as np
import pytest
from cubeline.compiler import (
    Chip,
    Conv2d,
    CubelineError,
    Decision,
    KernelLibrary,
    LimitError,
    Matmul,
    Problem,
    Schedule,
    TargetError,
    chip_named,
    compile,
    cost,
    quantize,
    register,
    select,
    sweep,
)
from cubeline.compiler.cli import main, run

SMALL = Matmul(16, 16, 16)
ONES = np.ones((16, 16), np.float16)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda program: cost("text"), "cost takes an xDSL op, not str"),
        (lambda program: register(None), "context takes an instance of Context"),
        (lambda program: Chip("910b2"), "unknown SoC"),
        (lambda program: Chip(ONES), "unknown SoC"),
        (lambda program: Chip("910B2", "cube_cores"), "overrides are pairs"),
        (lambda program: Chip("910B2", (("cube_core", 2),)), "did you mean cube_cores"),
        (lambda program: Chip("910B2", (("cube_cores", "2"),)), "cube_cores must be a number"),
        (lambda program: program.run(ONES, ONES, check=ONES), "check takes true or false"),
        (lambda program: program.export("unused", force="no"), "force takes true or false"),
        (lambda program: program.load(None), "an array for each argument, not NoneType"),
        (lambda program: Schedule(l1=64, l0=(64, 64, 64), cores=1), "l1 takes a tuple"),
        (lambda program: program.export(None), "expected a path"),
        (lambda program: program.profile(ONES), "cache takes text"),
        (lambda program: sweep("a\0b"), "expected a path"),
        (lambda program: sweep([SMALL], [["910B2"]]), "a flat list"),
        (lambda program: sweep([SMALL], executor=2), "not int"),
        (lambda program: Matmul(np.ones(2, int), 1, 1), "m takes a whole number"),
        (lambda program: quantize(ONES, ["i8"]), "unknown element type"),
        (lambda program: select(SMALL, policy=lambda problem: None), "the problem, the chip and the pins"),
        (lambda program: select(SMALL, policy=lambda *_: Decision("fast")), "instance of Schedule"),
        (lambda program: program.profile(shapes=(16, 16)), "a shape is a sequence of sizes"),
        (lambda program: program.module_after(3), "last_pass takes text"),
        (lambda program: program.dump(ONES, ONES, buffer="a_l1", line=1, slot="0"), "slot takes a whole number"),
        (lambda program: program.profile().save_trace(None), "expected a path"),
        (lambda program: KernelLibrary.open(3), "expected a path"),
        (lambda program: KernelLibrary().program(SMALL), "instance of Tiling"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, message):
    with pytest.raises(CubelineError, match=message):
        call(compile(SMALL, policy="catlass"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"cube_cores = {10**400}", "cube_cores is too large"),
        (f"l2_bytes = 0x{'f' * 5000}", "l2_bytes is too large"),
        ("read_latency = 1e300", "read_latency is too large"),
        ("clock_mhz = inf", "clock_mhz is too large"),
        ("hbm_gb_per_s = 1e-320", "hbm_gb_per_s is too small"),
        ("launch_us = nan", "launch_us must be a number"),
    ],
    ids=lambda text: text[:20],
)
def test_a_number_out_of_range_in_a_target_file_is_named(tmp_path, line, message):
    (path := tmp_path / "chip.toml").write_text(line)
    with pytest.raises(TargetError, match=message):
        chip_named(path)


def test_a_run_too_large_for_memory_is_refused_before_its_inputs_are_made(monkeypatch, capsys):
    """GM takes 32 MiB, so it is NumPy's comparison that does not fit."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**28))
    monkeypatch.setattr(run, "random_arguments", lambda *_: pytest.fail("the work has begun"))
    assert main(["run", "4096x4096x16", "--policy", "catlass"]) == 1
    assert "GiB of memory" in capsys.readouterr().err

    program, a = compile(Matmul(4096, 4096, 16), policy="catlass"), np.ones((4096, 16), np.float16)
    program.check_size(program.plan())
    with pytest.raises(LimitError, match="GiB of memory"):
        program.reference(a, a.T)


@pytest.mark.parametrize("source", [Matmul(40, 50, 60, layout_c="col"), Conv2d(1, 8, 8, 8, 8, 3)])
def test_a_custom_policy_can_fall_back_on_select(source):
    def policy(problem, chip, pins):
        assert isinstance(problem, Problem)
        return select(problem, chip, "catlass", **pins)

    pins = {"l1": (32, 32, 32), "pad": ["none", "none", "none"]}
    assert select(source, "950PR", policy, **pins) == select(source, "950PR", "catlass", **pins)
