"""The stand-in for Huawei's library follows its rules, honours pins, and comes near published times."""

import random
from dataclasses import fields

import numpy as np
import pytest
from cubeline.compiler import Matmul, compile, select
from cubeline.compiler.policies.vendor import Overheads
from cubeline.dialects.errors import ScheduleError
from cubeline.dialects.machine import chip_named


def linear(m, n, k):
    return Matmul(m, n, k, dtype="bf16", layout_b="col")


def w8a8(m, n, k):
    return Matmul(m, n, k, dtype="i8", out_dtype="bf16", layout_b="nz", scale="token_channel")


@pytest.mark.parametrize(
    ("layouts", "m", "n", "block"),
    [
        (("row", "row"), 8192, 2048, (128, 256)),
        (("col", "col"), 2048, 8192, (256, 128)),
        (("row", "col"), 8192, 2048, (256, 128)),
        (("row", "col"), 2048, 8192, (128, 256)),
        (("row", "nz"), 8192, 2048, (128, 256)),
    ],
)
def test_the_standard_block_is_that_of_set_base_block_tiling(layouts, m, n, block):
    problem = Matmul(m, n, 1024, layout_a=layouts[0], layout_b=layouts[1])
    assert select(problem, policy="vendor").l1 == (*block, 256)
    assert select(problem, "950PR", "vendor").l1 == (256, 256, 256)


@pytest.mark.parametrize(
    ("problem", "blocks"),
    [
        (linear(8, 128, 4096), 8),
        (linear(8, 1280, 4096), 20),
        (linear(8, 16160, 7168), 16),
        (w8a8(8, 512, 7168), 8),
        (w8a8(8, 4608, 7168), 18),
    ],
)
def test_decode_starts_the_cores_that_profiles_record(problem, blocks):
    # From the accuracy tests of Huawei's TileSim.
    assert select(problem, "910B4-1", "vendor").cores == blocks


@pytest.mark.parametrize("problem", [linear(8, 3200, 1536), linear(128, 538, 1152), w8a8(4096, 512, 512)])
def test_a_cores_pin_is_honoured_and_used(problem):
    schedule = select(problem, policy="vendor", cores=17)
    assert schedule.cores == 17
    assert -(-problem.m // schedule.l1[0]) * -(-problem.n // schedule.l1[1]) >= 17


def test_k_is_split_only_where_blocks_cannot_be_cut():
    assert select(Matmul(128, 128, 16384), policy="vendor").split_k == 24
    assert select(Matmul(128, 128, 16384, layout_b="col"), policy="vendor").split_k == 1


def test_a_split_into_more_pieces_than_cores_keeps_the_librarys_rules():
    whole, split = (select(Matmul(200, 1000, 3001), policy="vendor", split_k=slices) for slices in (1, 4))
    assert (split.split_k, split.cores, split.l1, split.template) == (4, 24, whole.l1, "Vendor")


def test_a_pin_that_no_kernel_can_keep_is_refused():
    with pytest.raises(ScheduleError, match="cores is 25"):
        select(linear(8, 256, 256), policy="vendor", cores=25)


def test_catlass_stands_in_beyond_the_matmul_rules():
    (step,) = compile(Matmul(64, 64, 1), policy="vendor").plan().steps
    assert step.decision.reason.startswith("CATLASS's choice stands in")


def test_the_overheads_are_few_and_stay_with_the_policy():
    assert len(fields(Overheads)) <= 5
    program = compile(linear(8, 256, 256), policy="vendor")
    with_them, without = program.profile(), compile(str(program.module)).profile()
    assert with_them.time_us >= without.time_us + Overheads().start_us
    assert with_them.chip == without.chip == chip_named("910B2")


@pytest.mark.parametrize(
    ("problem", "measured_us"),
    [(linear(1, 12288, 8192), 144.6), (linear(1, 8192, 7168), 101.7), (w8a8(3, 6144, 3072), 26.3)],
)
def test_published_times(problem, measured_us):
    # From hudingyi688/aiconfigurator-npu: its sweep of a 910B2, and its trace of GLM-5 on a chip of the same rates.
    assert compile(problem, policy="vendor").profile().time_us == pytest.approx(measured_us, rel=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_its_kernels_compute_the_product(seed):
    rng = random.Random(seed)
    m, n, k = (int(2 ** rng.uniform(1, 9)) for _ in "mnk")
    problem = Matmul(m, n, k, layout_a=rng.choice(["row", "col"]), layout_b=rng.choice(["row", "col"]), out_dtype="f32")
    a, b = (np.random.default_rng(seed).integers(-3, 4, shape).astype(np.float16) for shape in ((m, k), (k, n)))
    result = compile(problem, rng.choice(["910B2", "950PR"]), "vendor").run(a, b)
    np.testing.assert_array_equal(result, a.astype(np.float32) @ b.astype(np.float32))


@pytest.mark.parametrize(("k", "padding"), [(65280, "none"), (65536, "nz")])
def test_lines_too_long_for_one_instruction_become_fractals_first(k, padding):
    """The library's ND2NZ_ON_THE_FLY_LIMIT is 65,535."""
    assert select(Matmul(4096, 1024, k, dtype="bf16"), policy="vendor").pad == (padding, "none", "none")
