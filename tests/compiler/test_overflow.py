"""Integer sums wrap, whichever unit adds them."""

import re
from pathlib import Path

import numpy as np
import pytest
from cubeline.compiler import Fault, InputError, Matmul, ScheduleError, compile

LARGEST = 2**31 - 1


@pytest.mark.parametrize("chip", ["910B2", "950PR"])
@pytest.mark.parametrize(("layout", "pins"), [("row", {"split_k": 1}), ("row", {"split_k": 2}), ("col", {})])
def test_a_bias_wraps(chip, layout, pins):
    a, b = np.full((4, 2048), 100, np.int8), np.tile(np.int8([100, -100, 1]), (2048, 1))
    bias = np.int32([LARGEST - 5, -LARGEST, 7])
    program = compile(Matmul(4, 3, 2048, dtype="i8", bias=True, layout_c=layout), chip, "catlass", **pins)
    expected = (a.astype(np.int64) @ b + bias).astype(np.int32)
    assert program.run(a, b, bias).tolist() == program.reference(a, b, bias).tolist() == expected.tolist()


@pytest.mark.parametrize("policy", ["search", "catlass"])
def test_a_deep_sum_wraps(policy):
    k = 2**17 + 64
    a, b = np.full((2, k), -128, np.int8), np.full((k, 2), -128, np.int8)
    program = compile(Matmul(2, 2, k, dtype="i8", layout_b="col"), policy=policy, cores=1)
    assert program.run(a, b).tolist() == program.reference(a, b).tolist() == [[k * 2**14 - 2**32] * 2] * 2


def test_a_deep_sum_cannot_be_pinned_to_one_core():
    with pytest.raises(ScheduleError, match="could saturate in one core, so it needs split_k=3"):
        compile(Matmul(2, 2, 2**17, dtype="i8"), policy="catlass", split_k=1)


def test_a_kernel_with_its_bias_in_the_table_must_leave_room():
    """As release 0.1.0 compiled it."""
    a, b = np.ones((3, 32), np.int8), np.ones((32, 5), np.int8)
    program = compile((Path(__file__).parents[1] / "stored/i8_bias_in_table.mlir").read_text())
    assert (program.run(a, b, [7] * 5) == 39).all()
    with pytest.raises(InputError, match="a bias must lie within"):
        program.run(a, b, [LARGEST] * 5)


def test_a_bias_before_fixpipes_scales_must_leave_room():
    program = compile(Matmul(1, 1, 32, dtype="i8", bias=True, scale="channel", fixpipe_scale=True), policy="catlass")
    arrays = np.full((1, 32), -128), np.full((32, 1), -128), [2.0**-20]
    assert program.run(*arrays, [LARGEST - 2**19]) == 2048
    with pytest.raises(InputError, match="a bias must lie within"):
        program.run(*arrays, [LARGEST - 2**19 + 1])


@pytest.mark.parametrize(("k", "faults"), [(2**17 - 1, []), (2**17, [Fault.RULE])])
def test_a_stored_schedule_that_could_saturate_gets_a_finding(k, faults):
    """Each of its two blocks sums all of K on the one core, so the count must start again."""
    shallow = compile(Matmul(32, 16, 4096, dtype="i8"), policy="catlass", l1=(16, 16, 2048), split_k=1, cores=1)
    program = compile(re.sub(r"4096(?=x)", str(k), str(shallow.module_after("select"))))
    assert [finding.fault for finding in program.check()] == faults
    assert all("131,072 integer products" in finding.message for finding in program.check())
