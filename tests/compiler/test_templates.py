"""Every CATLASS template gives exact values on ragged shapes, in every layout."""

from itertools import product

import numpy as np
import pytest
from cubeline.compiler import InputError, Matmul, Schedule, ScheduleError, chip_named, compile
from cubeline.compiler.driver.lowering import STAGES

LAYOUTS = list(product(("row", "col"), repeat=2))
TEMPLATES = {
    "Small": ((37, 75, 200), {"pad": ("none",) * 3}),
    "Common": ((301, 523, 1111), {"pad": ("none",) * 3, "template": "Common"}),
    "PaddingCommon": ((301, 523, 777), {"pad": ("nz", "nz", "nd")}),
    "MultiCoreSplitK": ((19, 35, 6001), {}),
    "StreamK": ((301, 523, 3101), {"cores": 4, "template": "StreamK"}),
    "LocalPaddingC": ((301, 1523, 77), {"cores": 2, "template": "LocalPaddingC"}),
    "AIV": ((301, 523, 1), {}),
}


def operands(m, n, k):
    random = np.random.default_rng([m, n, k])
    return random.integers(-4, 5, (m, k)).astype(np.float16), random.integers(-4, 5, (k, n)).astype(np.float16)


def assert_exact(program, m, n, k):
    a, b = operands(m, n, k)
    got = program.run(a, b)
    assert got.dtype == np.float16
    np.testing.assert_array_equal(got, (a.astype(np.float64) @ b.astype(np.float64)).astype(np.float16))


@pytest.mark.parametrize(("layout_a", "layout_b"), LAYOUTS)
@pytest.mark.parametrize("template", TEMPLATES)
def test_template_is_exact(template, layout_a, layout_b):
    shape, pins = TEMPLATES[template]
    program = compile(Matmul(*shape, layout_a=layout_a, layout_b=layout_b), policy="catlass", **pins)
    assert program.schedule.template == template
    assert_exact(program, *shape)


@pytest.mark.parametrize(("layout_a", "layout_b"), LAYOUTS)
@pytest.mark.parametrize("padding", ["nd", "block"])
def test_plain_paddings_are_exact(padding, layout_a, layout_b):
    problem = Matmul(301, 523, 777, layout_a=layout_a, layout_b=layout_b)
    assert_exact(compile(problem, policy="catlass", pad=(padding, padding, "none")), 301, 523, 777)


@pytest.mark.parametrize(
    "storage",
    [
        {"stride_a": 333, "stride_b": 70, "stride_c": 99},
        {"stride_a": 65536, "stride_b": 70001, "layout_b": "col"},
        {"layout_a": "nz", "layout_b": "nz"},
        {"layout_a": "zn", "layout_b": "zn"},
    ],
)
def test_strided_and_fractal_operands_are_exact(storage):
    assert_exact(compile(Matmul(45, 61, 300, **storage), policy="catlass"), 45, 61, 300)


def test_a_strided_output_never_gets_the_flat_reduction():
    problem = Matmul(16, 16, 10240, stride_c=20)
    assert compile(problem, policy="catlass").schedule.split_k == 1
    with pytest.raises(ScheduleError, match="flat"):
        compile(problem, policy="catlass", split_k=3)


@pytest.mark.parametrize("policy", ["catlass", "search"])
@pytest.mark.parametrize("shape", [(0, 5, 7), (5, 0, 7), (5, 7, 0), (0, 0, 0)])
def test_empty_dimensions_behave_as_in_numpy(shape, policy):
    assert_exact(compile(Matmul(*shape), policy=policy), *shape)


@pytest.mark.parametrize(
    ("k", "pins"), [(0, {}), (1, {}), (40, {"pad": ("nz", "nd", "nd")}), (600, {"split_k": 2}), (40, {"local_c": True})]
)
def test_an_empty_batch_touches_no_memory(k, pins):
    program = compile(Matmul(20, 30, k, batch=0), policy="catlass", **pins)
    assert program.run(np.ones((0, 20, k)), np.ones((0, k, 30))).shape == (0, 20, 30)


def test_a_users_policy_may_spell_fields_as_pins_do():
    schedule = Schedule(l1=[32, 32, 64], l0=[32, 32, 64], cores=2, pad=("nz", "none", "none"), resident="none")
    assert_exact(compile(Matmul(40, 50, 130), policy=lambda *_: schedule), 40, 50, 130)
    with pytest.raises(InputError, match="must return a Schedule"):
        compile(Matmul(40, 50, 130), policy=lambda *_: None)


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("stage", STAGES)
def test_printed_ir_goes_on_from_any_stage(stage, generic):
    chip = chip_named("910B2").replace(cube_cores=3)
    program = compile(Matmul(40, 50, 1300), chip, "catlass", split_k=3, pad=("nz", "none", "none"))
    resumed = compile(str(program.module_after(stage, generic=generic)))
    assert_exact(resumed, 40, 50, 1300)
    assert resumed.profile().cycles == program.profile().cycles


def test_printed_ir_can_be_stopped_again_at_a_later_stage():
    program = compile(Matmul(40, 50, 130), policy="catlass")
    resumed = str(compile(str(program.module_after("pad"))).module_after("tile"))
    assert "tile.mma" in resumed
    assert "cube.mmad" not in resumed
