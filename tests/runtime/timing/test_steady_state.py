"""A kernel that is timed from a stretch of its steady state, against a simulation of all of it."""

import numpy as np
import pytest
from cubeline.compiler import Matmul, compile
from cubeline.runtime.timing.steady_state import within_budget

SCALE = 8
"""The chip has this many times fewer cores and less L2, so that a problem larger than L2 is quick to simulate."""


def seeded_problems(count):
    random = np.random.default_rng(19)
    for _ in range(count):
        m, n, k = (int(random.integers(low, high)) for low, high in ((6000, 9000), (6000, 9000), (600, 1200)))
        yield Matmul(m, n // 256 * 256, k)  # With a ragged N, CATLASS loops over a few large regions instead.


@pytest.mark.parametrize("problem", list(seeded_problems(3)))
def test_an_extended_time_is_within_two_percent_of_the_whole(problem):
    chip = compile(Matmul(16, 16, 16), policy="catlass").chip
    small = chip.replace(cube_cores=chip.cube_cores // SCALE, l2_bytes=chip.l2_bytes // SCALE)
    (step,) = compile(problem, small, "catlass").plan().steps
    assert sum(buffer.nbytes for buffer in step.launch.buffers) > 2 * small.l2_bytes
    extended = within_budget(step.launch, lambda launch: launch.profile(), whole_up_to=0, budget=0)
    assert extended.is_extended
    assert extended.simulated_instructions < extended.whole.simulated_instructions
    assert extended.cycles == pytest.approx(extended.whole.cycles, rel=0.02)
    assert extended.mmad_cycles == pytest.approx(extended.whole.mmad_cycles, rel=0.02)


def test_a_kernel_past_the_simulators_limit_has_a_time_that_says_what_it_is():
    report = compile(Matmul(131072, 131072, 2048), policy="catlass").profile()
    peak_cycles = 131072 * 131072 * 2048 / 16**3 / report.chip.cube_cores
    assert peak_cycles < report.cycles < 1.5 * peak_cycles
    assert report.as_dict()["extended"]
    assert "extended" in str(report)


def test_a_short_kernel_is_simulated_whole():
    assert not compile(Matmul(512, 512, 512), policy="catlass").profile().is_extended


def test_equal_kernels_are_timed_once():
    tensor = "tensor<64x64xf16>"
    products = "".join(f"%c{i} = tile.matmul %a, %b : {tensor}, {tensor} -> {tensor}\n" for i in range(3))
    source = (
        f"func.func @main(%a: {tensor}, %b: {tensor}) -> ({tensor}, {tensor}, {tensor}) {{\n"
        f"{products}func.return %c0, %c1, %c2 : {tensor}, {tensor}, {tensor}\n}}"
    )
    cold, second, third = compile(source, policy="catlass").profile().kernels
    assert second.profile is third.profile
    assert second.cycles < cold.cycles
