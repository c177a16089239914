"""The search's estimate against the simulator, on cases that between them need every one of its terms."""

from dataclasses import fields, replace

import pytest
from cubeline.compiler import Matmul, chip_named
from cubeline.compiler.policies.search.estimate import Terms, cycles_of, terms_of
from cubeline.compiler.policies.search.space import Space
from cubeline.compiler.policies.search.trials import set_up
from cubeline.compiler.policies.search.work import Work
from cubeline.dialects.spec.schedule import NO_PADDING, Padding

TOLERANCE = 0.12
PLAIN = {"split_k": 1, "stream_k": False, "pad": NO_PADDING, "stages": (2, 2, 1), "cube_sum": False, "cube_pad": False}
NO_LAUNCH = {"launch_us": 0, "core_launch_us": 0, "mixed_launch_us": 0}
A_PADDED = {"pad": (Padding.NZ, Padding.NONE, Padding.NONE)}
PADDED = {"pad": (Padding.NZ, Padding.NZ, Padding.NONE)}

# The term that matters most, the problem, its tile and cores, other pins, and changes to the chip.
CASES = {
    "launch": (Matmul(32, 32, 32), (32, 32, 32), 1, {}, {"launch_us": 5}),
    "latency": (Matmul(32, 32, 32), (32, 32, 32), 1, {}, {"miss_latency": 2000}),
    "first_load": (Matmul(16, 16, 1024, layout_a="col"), (16, 16, 1024), 1, {}, {"miss_cycles": 20}),
    "load": (Matmul(16, 64, 4096), (16, 64, 256), 1, {}, {}),
    "later_load": (Matmul(16, 512, 1024), (16, 64, 256), 1, {}, {}),
    "l0_loads": (Matmul(16, 256, 1024), (16, 256, 256), 1, {}, {"load_gap_cycles": 2000}),
    "mmad": (Matmul(128, 256, 1024), (128, 256, 256), 1, {}, {"mmad_gap_cycles": 2000}),
    "issue": (Matmul(32, 32, 1024), (32, 32, 1024), 1, {"l0": (32, 32, 16)}, {"issue_cycles": 200}),
    "store": (Matmul(128, 255, 16), (128, 256, 16), 1, {}, {}),
    "hbm": (Matmul(256, 256, 4096), (64, 64, 256), 16, A_PADDED | {"pad_phases": 8}, {"hbm_gb_per_s": 100}),
    "l2_reads": (Matmul(512, 768, 2048), (128, 128, 256), 24, {}, {"l2_read_bytes_per_cycle": 10}),
    "l2_writes": (Matmul(1024, 3072, 16), (128, 256, 16), 24, {}, {"l2_write_bytes_per_cycle": 10}),
    "prefetch": (Matmul(16, 512, 4096), (16, 256, 256), 2, {"prefetch": True}, {"miss_cycles": 20}),
    "conversion": (Matmul(64, 63, 4001), (64, 64, 256), 2, PADDED | {"pad_phases": 1}, {"miss_cycles": 20}),
    "conversion_delay": (Matmul(64, 63, 63), (64, 64, 64), 2, PADDED | {"pad_phases": 1}, {"cross_core_latency": 5000}),
    "cube_conversion": (Matmul(256, 255, 1001), (128, 128, 256), 4, PADDED | {"cube_pad": True}, {}),
    "vector_work": (Matmul(1024, 128, 16, scale="token_channel"), (64, 128, 16), 2, {}, {"ub_read_bytes_per_cycle": 8}),
    "vector_tail": (Matmul(32, 32, 256), (32, 32, 64), 4, {"split_k": 4}, {"cross_core_latency": 2000}),
    "cube_sum": (Matmul(64, 64, 256), (64, 64, 64), 4, {"split_k": 4, "cube_sum": True}, {}),
}


def simulated(name):
    problem, l1, cores, pins, settings = CASES[name]
    chip = chip_named("910B2").replace(**NO_LAUNCH | settings)
    space = Space(problem.problem, chip, PLAIN | {"l1": l1, "cores": cores} | pins)
    candidates = space.completed(space.outlines())
    assert len(candidates) == 1
    time_us = set_up(problem.problem, space.schedule(candidates, 0), chip, is_warm=False).profile().time_us
    work = Work(problem.problem, chip, candidates, is_warm=False)
    return work, terms_of(space, work), time_us * chip.clock_mhz


@pytest.mark.parametrize("name", [field.name for field in fields(Terms)])
def test_the_estimate_is_close_to_the_simulator_and_is_not_without_this_term(name):
    work, terms, cycles = simulated(name)
    assert cycles_of(work, terms)[0] == pytest.approx(cycles, rel=TOLERANCE)
    without = replace(terms, **{name: 0 * getattr(terms, name)})
    assert cycles_of(work, without)[0] != pytest.approx(cycles, rel=TOLERANCE)
