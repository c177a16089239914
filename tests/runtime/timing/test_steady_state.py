"""A kernel that is timed from a stretch of its steady state, against a simulation of all of it."""

import numpy as np
import pytest
from cubeline.compiler import Attention, Matmul, compile
from cubeline.runtime.timing.stretches import sampled_mmad_cycles, stretches_of


def seeded_problems():
    """Shallow and deep, ragged and not, and all larger than L2."""
    random = np.random.default_rng(19)
    kinds = (2000, 256, "910B2"), (3000, 1, "910B4"), (9000, 1, "950PR_9589"), (12000, 1, "910B4")
    for depth, granule, target in kinds:
        m, k = int(random.integers(4000, 30_000)), int(depth * random.uniform(0.8, 1.2))
        sizes = (size // granule * granule for size in (m, 22 * 10**11 // (m * (k + 1000)), k))
        yield Matmul(*sizes, layout_b=str(random.choice(["row", "col"]))), target


@pytest.mark.parametrize(("problem", "target"), list(seeded_problems()))
def test_an_extended_time_is_within_two_percent_of_the_whole(problem, target):
    (kernel,) = compile(problem, target, "catlass").profile().kernels
    extended, whole = kernel.profile, kernel.profile.whole
    assert sum(buffer.nbytes for buffer in kernel.launch.buffers) > 2 * extended.chip.l2_bytes
    assert extended.is_extended
    assert extended.simulated_instructions < whole.simulated_instructions
    assert extended.cycles == pytest.approx(whole.cycles, rel=0.02)
    assert extended.mmad_cycles == pytest.approx(whole.mmad_cycles, rel=0.02)


@pytest.mark.parametrize(
    ("problem", "pins"),
    [
        (Matmul(12000, 16000, 8192), {"split_k": 4, "swizzle": (3, 1)}),
        (Matmul(24000, 16000, 4096, dtype="i8", out_dtype="bf16", scale="token_channel", layout_c="nz"), {}),
    ],
)
def test_a_later_loop_does_not_find_in_l2_what_the_left_out_tasks_would_have_written(problem, pins):
    (kernel,) = compile(problem, policy="catlass", **pins).profile().kernels
    assert kernel.is_extended
    assert kernel.cycles == pytest.approx(kernel.profile.whole.cycles, rel=0.02)


def test_a_kernel_whose_last_tasks_are_much_smaller_is_simulated_whole():
    """After a band of three rows of blocks comes one of only 8 lines, a quarter of the tasks."""
    m, n, k = 3 * 128 + 8, 640_000, 4096
    (kernel,) = compile(Matmul(m, n, k), policy="catlass", l1=(128, 256, 256), swizzle=(3, 0)).profile().kernels
    assert stretches_of(kernel.launch)
    assert not kernel.is_extended
    assert sampled_mmad_cycles(stretches_of(kernel.launch).long) == pytest.approx(kernel.profile.mmad_cycles, rel=0.01)


def test_attention_is_extended_only_where_its_tasks_are_equal():
    (decode,) = compile(Attention(2400, 8, 2, 1, 3001, 128, 128)).profile().kernels
    assert decode.is_extended
    assert decode.cycles == pytest.approx(decode.profile.whole.cycles, rel=0.02)
    (causal,) = compile(Attention(1500, 1, 1, 600, 600, 16, 16, causal=True)).profile().kernels
    assert causal.profile.simulated_instructions > 5_000_000
    assert not causal.is_extended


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


def test_a_backlog_that_outlasts_only_the_shorter_run_is_not_taken_for_its_tasks():
    (kernel,) = compile(Matmul(640, 508138, 3162, layout_b="col"), "950PR_9589", "catlass").profile().kernels
    whole = kernel.profile.whole
    assert kernel.is_extended
    assert kernel.cycles == pytest.approx(whole.cycles, rel=0.02)
    assert kernel.profile.critical_path["HBM bandwidth"] == pytest.approx(whole.critical_path["HBM bandwidth"], rel=0.1)
