"""Each optimisation changes the timeline as it should."""

from itertools import pairwise

import numpy as np
from cubeline.compiler import Matmul, compile

PLAIN = {"policy": "catlass", "template": "Common", "pad": ("none",) * 3}


def instructions(program, pipe, core="cube 0"):
    timed = program.profile("warm").instructions()
    return [x for x in timed if str(x.core) == core and x.pipe == pipe and not x.op.name.startswith("sync.")]


def test_two_buffers_beat_one():
    problem, tiles = Matmul(128, 256, 1024), {"l1": (128, 256, 64), "l0": (128, 256, 64), "preload": False}
    one, two = (compile(problem, stages=(stages, stages, 1), **tiles, **PLAIN) for stages in (1, 2))

    def overlaps(program):
        loads, mmads = instructions(program, "MTE2"), instructions(program, "M")
        return sum(any(load.start < mmad.end and mmad.start < load.end for load in loads) for mmad in mmads)

    assert two.profile().cycles < 0.8 * one.profile().cycles
    assert overlaps(two) >= 14
    assert "sync.barrier\n" not in str(two.module)


def test_preload_closes_the_gap_that_a_full_queue_causes():
    # One K tile is 32 L0 steps, four times what MTE1's queue holds.
    problem, tiles = Matmul(64, 64, 8192, layout_b="col"), {"l1": (64, 64, 1024), "l0": (64, 64, 32), "cores": 1}
    without, preloaded = (compile(problem, preload=preload, **tiles, **PLAIN) for preload in (False, True))

    def counts(program):
        return {name: use.count for name, use in program.profile().kernels[0].kinds.items()}

    def idle(program):
        return sum(max(later.start - earlier.end, 0) for earlier, later in pairwise(instructions(program, "MTE2")))

    assert counts(preloaded) == counts(without)
    assert sum(str(load.cause) == "queue" for load in instructions(without, "MTE2")) >= 6
    assert idle(preloaded) < idle(without)
    assert preloaded.profile().cycles < 0.9 * without.profile().cycles


def test_preload_runs_on_across_blocks():
    program = compile(Matmul(128, 512, 256), l1=(128, 256, 256), cores=1, **PLAIN)
    order = [x.op.name for x in program.profile().instructions() if x.op.name in ("dma.nd2nz", "cube.mmad")]
    assert order == ["dma.nd2nz"] * 4 + ["cube.mmad"] * 8


def test_the_unit_flag_overlaps_the_store_with_the_last_mmad():
    def head_start(unit_flag):
        program = compile(Matmul(128, 256, 512), l1=(128, 256, 256), unit_flag=unit_flag, **PLAIN)
        return instructions(program, "M")[-1].end - instructions(program, "FIX")[0].start

    assert head_start(True) > 0 >= head_start(False)


def test_split_k_speeds_up_a_deep_product():
    problem = Matmul(16, 16, 102400)  # Deep enough to repay a mixed launch.
    whole, split = (compile(problem, policy="catlass", split_k=slices).profile() for slices in (1, 16))
    assert split.cycles < 0.6 * whole.cycles
    assert split.time_us < whole.time_us


def test_three_cores_take_14_13_and_13_tiles_and_four_vector_cores_reduce():
    program = compile(Matmul(16, 16, 10240), policy="catlass", l1=(16, 16, 256), l0=(16, 16, 256), cores=3, split_k=3)
    assert [len(instructions(program, "M", f"cube {core}")) for core in range(3)] == [14, 13, 13]
    stored = [sum(x.bytes for x in instructions(program, "MTE3", f"vector {core}")) for core in range(6)]
    assert stored == [128] * 4 + [0] * 2
    assert (program.run(np.ones((16, 10240)), np.ones((10240, 16))) == 10240).all()


def test_stream_k_reduces_while_the_last_blocks_multiply():
    program = compile(Matmul(640, 512, 4096), policy="catlass", template="StreamK", cores=4)
    assert instructions(program, "MTE3", "vector 0")[-1].end < instructions(program, "M")[-1].end


def test_prefetch_turns_the_cube_cores_misses_into_hits():
    problem, pins = Matmul(512, 3072, 2048, layout_b="col"), {"l1": (128, 256, 256), "shuffle_k": False, **PLAIN}
    without, prefetched = (compile(problem, prefetch=prefetch, **pins).profile() for prefetch in (False, True))
    assert prefetched.cycles < 0.95 * without.cycles
    assert prefetched.kernels[0].hbm_bytes == without.kernels[0].hbm_bytes


def test_padding_in_phases_overlaps_the_multiply():
    problem = Matmul(61, 171, 20001, layout_a="col")
    pins = {"policy": "catlass", "l1": (64, 176, 128), "split_k": 12, "pad": ("nz", "nz", "none"), "shuffle_k": False}
    serial, phased = (compile(problem, pad_phases=phases, **pins) for phases in (0, 4))

    def overlap(program):
        stores = [
            x for x in instructions(program, "MTE3", "vector 0") if x.start < instructions(program, "FIX")[0].start
        ]
        return stores[-1].end - instructions(program, "M")[0].start

    assert overlap(phased) > 0 > overlap(serial)
    assert phased.profile().time_us < serial.profile().time_us
