"""What holds for every problem and every legal schedule. CUBELINE_CASES says how many to try."""

import os

import numpy as np
import pytest
from cubeline.compiler import Matmul, Schedule, compile
from cubeline.compiler.driver.lowering import STAGES
from cubeline.compiler.driver.parsing import parse
from cubeline.runtime.timing.memory import Cache
from cubeline.runtime.trace.wiring import Role
from hypothesis import HealthCheck, Phase, given, note, settings

from .cases import SHAPES_PER_KERNEL, Case, families
from .plain_scheduler import PlainScheduler

CASES = int(os.environ.get("CUBELINE_CASES", "100"))
# The cases are small already, and shrinking one compiles hundreds of kernels.
SEEDED = settings(
    derandomize=True, phases=[Phase.generate], database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


@settings(SEEDED, max_examples=CASES // SHAPES_PER_KERNEL)
@given(families())
def test_a_kernel_is_exact_and_sound_and_takes_the_time_that_the_plain_scheduler_gives(family):
    for case in family:
        note(case)
        assert_all_properties(case)


def assert_all_properties(case):
    program, arrays = case.compile(), case.arrays()
    assert program.check() == []
    got, expected = program.run(*arrays), program.reference(*arrays)
    assert got.dtype == expected.dtype
    np.testing.assert_array_equal(got.astype(np.float64), expected.astype(np.float64))

    (launch,) = (step.launch for step in program.plan().steps)
    profile, plain = launch.profile(), PlainScheduler(launch.trace, Cache())
    assert profile.cycles >= profile.bound_cycles
    assert profile.cycles == pytest.approx(plain.cycles, rel=1e-9)
    for run in profile.runs:
        is_work = run.stream.wiring.role == Role.WORK
        rows = run.stream.rows[is_work].tolist()
        np.testing.assert_allclose(run.times.start[is_work], [plain.starts[row] for row in rows], rtol=1e-9)


@settings(SEEDED, max_examples=max(CASES // 200, 2))
@given(families())
def test_the_ir_reads_back_after_every_pass(family):
    case = family[-1]
    program, arrays = case.compile(), case.arrays()
    for stage in STAGES:
        text = str(program.module_after(stage, generic=True))
        assert str(parse(text)) == text
    read_back = compile(str(program.module))
    assert read_back.run(*arrays).tobytes() == program.run(*arrays).tobytes()
    assert read_back.profile().cycles == program.profile().cycles


def test_the_bias_table_has_room_for_a_transposed_4_bit_b():
    """Its n is rounded up to 64, past the tile's 32."""
    schedule = Schedule(l1=(32, 32, 64), l0=(32, 32, 64), cores=1, unit_flag=False)
    assert_all_properties(Case(Matmul(1, 1, 64, dtype="f4e2m1", mode="mx", bias=True), "950PR_9589", schedule))


def test_times_that_fall_together_do_not_depend_on_rounding():
    """Here a transfer starts within one ulp of the start of another, and of the end of a read from HBM."""
    source = Matmul(
        136,
        68,
        32,
        dtype="bf16",
        out_dtype="u8",
        layout_a="zn",
        layout_b="col",
        layout_c="zn",
        stride_b=33,
        scale="channel",
        fixpipe_scale=True,
        bias=True,
        relu=True,
    )
    schedule = Schedule(
        l1=(16, 32, 16),
        l0=(16, 16, 16),
        cores=1,
        stream_k=True,
        stream_lead=3,
        swizzle=(3, 0),
        stages=(2, 2, 2),
        shuffle_k=False,
        preload=True,
        unit_flag=True,
        prefetch=True,
        line_reads=16,
        transposed=True,
    )
    assert_all_properties(Case(source, "910B2", schedule))
