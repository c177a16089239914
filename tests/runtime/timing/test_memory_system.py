"""Each mechanism of the memory system changes the time as it should."""

import random
import re

import pytest
from cubeline.compiler import Matmul, compile
from cubeline.dialects.machine import chip_named

CHIP = chip_named("910B2")
TILES = {"l1": (128, 256, 256), "l0": (128, 256, 64), "split_k": 1, "stream_k": False}
MIB = 2**20


def profile(problem, chip=CHIP, cache="cold", **pins):
    (kernel,) = compile(problem, chip, "catlass", **{"pad": ("none",) * 3} | pins).profile(cache).kernels
    return kernel.profile


def test_a_cold_input_crosses_hbm_once_and_a_warm_one_never():
    problem = Matmul(256, 6144, 1024)
    cold, warm = (profile(problem, cache=cache, **TILES) for cache in ("cold", "warm"))
    assert cold.hbm_bytes == cold.compulsory_bytes == 2 * (256 + 6144) * 1024
    assert cold.l2_hit_rate == pytest.approx(1 - (256 + 6144) / (48 * (128 + 256)))
    assert (warm.hbm_bytes, warm.compulsory_bytes, warm.l2_hit_rate) == (0, 0, 1)
    assert warm.cycles < 0.8 * cold.cycles


def test_all_cores_together_reach_the_measured_share_of_hbm():
    # With ND2NZ of 512-byte lines, asc-devkit measures 1.31 to 1.34 TB/s and the vendor's matmul reaches 1.39.
    decode = profile(Matmul(32, 6144, 8192, layout_b="col"), **TILES)
    assert decode.hbm_bytes / decode.time_us == pytest.approx(1.37e6, rel=0.05)
    assert re.match(r"HBM is the bottleneck.*\(HBM bandwidth", decode.bottleneck)


def test_a_few_cores_cannot_pull_the_whole_bandwidth():
    few = profile(Matmul(32, 1024, 8192, layout_b="col"), cores=4, **TILES)
    assert few.hbm_bytes / few.time_us < 0.45e6
    assert re.match(r"HBM is the bottleneck.*\(reads from HBM", few.bottleneck)


def test_l2_bandwidth_is_shared():
    problem, slow = Matmul(32, 6144, 4096), CHIP.replace(l2_read_bytes_per_cycle=10)
    starved = profile(problem, slow, "warm", **TILES)
    assert starved.cycles == pytest.approx(2 * (32 + 256) * 4096 / 10, rel=0.05)
    assert re.match(r"L2 is the bottleneck.*\(L2 bandwidth", starved.bottleneck)


def test_what_l2_cannot_hold_is_fetched_again():
    problem = Matmul(2048, 4096, 2048)
    roomy, cramped = (profile(problem, CHIP.replace(l2_bytes=size * MIB), **TILES) for size in (192, 4))
    assert roomy.hbm_bytes == 24 * MIB
    assert cramped.hbm_bytes > 3 * roomy.hbm_bytes
    assert cramped.cycles > 1.1 * roomy.cycles


def test_output_beyond_l2_is_written_back():
    problem = Matmul(4096, 4096, 16)
    kept, spilled = (profile(problem, CHIP.replace(l2_bytes=size * MIB), "warm", **TILES) for size in (192, 8))
    assert kept.memory.written_back_bytes == 0
    assert spilled.memory.written_back_bytes == pytest.approx(24 * MIB, rel=0.02)
    assert spilled.cycles > 1.5 * kept.cycles


def test_the_swizzle_keeps_a_band_in_l2():
    problem, chip = Matmul(1024, 12288, 1024), CHIP.replace(l2_bytes=16 * MIB)
    by_rows, in_bands = (profile(problem, chip, swizzle=swizzle, **TILES) for swizzle in ((1, 0), (3, 1)))
    assert in_bands.hbm_bytes < 0.5 * by_rows.hbm_bytes
    assert in_bands.cycles < 0.8 * by_rows.cycles


def test_shuffle_k_spreads_the_misses_over_the_cores():
    in_step, shuffled = (profile(Matmul(768, 2048, 6144), shuffle_k=on, **TILES) for on in (False, True))
    assert shuffled.hbm_bytes == in_step.hbm_bytes
    assert shuffled.cycles < 0.95 * in_step.cycles


def test_readers_of_one_tile_take_turns():
    problem, tiles = Matmul(3072, 256, 256), TILES | {"shuffle_k": False}
    free, contended = (profile(problem, CHIP.replace(same_address_cycles=x), "warm", **tiles) for x in (0, 1))
    assert "same-address reads" not in free.critical_path
    assert contended.critical_path["same-address reads"] == pytest.approx(24 * 256, rel=0.1)


def test_padding_pays_for_an_odd_stride_and_not_for_an_aligned_one():
    def gain(k):
        problem = Matmul(2048, 2048, k, layout_b="col")
        return profile(problem, **TILES).cycles / profile(problem, pad=("nz", "nz", "none"), **TILES).cycles

    assert gain(2047) > 1.5
    assert gain(2048) < 1


def test_a_workspace_is_read_from_l2():
    padded = profile(Matmul(512, 512, 1001, layout_b="col"), pad=("nz", "nz", "none"), **TILES)
    assert padded.hbm_bytes == 2 * 2 * 512 * 1001


@pytest.mark.parametrize(("soc", "lowest", "highest"), [("910B1", 1.7, 2.3), ("950PR", 1.0, 1.25)])
def test_an_odd_stride_halves_nd2nz_on_2201_only(soc, lowest, highest):
    chip = chip_named(soc)
    aligned, odd = (
        profile(Matmul(16, 256 * chip.cube_cores, 4096, layout_b="col", stride_b=stride), chip, line_reads=0, **TILES)
        for stride in (4096, 4097)
    )
    assert lowest < odd.cycles / aligned.cycles < highest


def test_a_launch_costs_more_with_more_cores_and_with_both_kinds():
    one, many = (profile(Matmul(128, 6144, 64), cores=cores, **TILES) for cores in (1, 24))
    mixed = profile(Matmul(128, 6144, 64), cores=24, pad=("nz", "none", "none"), **TILES)
    assert one.launch_us < many.launch_us < mixed.launch_us


def test_only_a_mixed_kernel_on_many_cores_pays_a_long_launch():
    # vTriton's mixed kernel on one block takes 3.6 µs in all, and CATLASS's shortest on 20 blocks takes 18.
    problem = Matmul(128, 256, 128, dtype="i8", out_dtype="bf16", scale="token_channel")
    one, many = (profile(problem, cores=cores) for cores in (1, 20))
    assert one.launch_us < 3.6
    assert 8 < many.launch_us < 18


def test_the_950dt_decodes_near_its_measured_time():
    # DeepGEMM-Ascend measures 11.1 µs.
    decode = Matmul(1, 2112, 7168, dtype="bf16", layout_b="col")
    found = profile(decode, chip_named("950DT"), l1=(16, 80, 512), split_k=1, stream_k=False)
    assert found.time_us == pytest.approx(11.1, rel=0.1)


def test_the_smallest_matmul_takes_about_two_microseconds():
    # cann-bench measures 1.91 µs on a 910B2.
    small = profile(Matmul(64, 64, 64))
    assert small.time_us == pytest.approx(1.91, rel=0.1)
    assert small.bottleneck.startswith("The launch")


def test_the_bound_of_a_large_product_is_the_cube():
    large = profile(Matmul(1536, 2048, 4096, layout_a="nz", layout_b="nz"), cache="warm", **TILES)
    assert large.bound_cycles == 1536 * 2048 * 4096 / 4096 / 24
    assert large.bottleneck.startswith("The cube")


@pytest.mark.parametrize("seed", range(30))
def test_the_critical_path_adds_up_and_no_time_is_below_the_bound(seed):
    rng = random.Random(seed)
    m, n, k = (int(2 ** rng.uniform(0, 11)) for _ in "mnk")
    chip = chip_named(rng.choice(["910B2", "910B4", "950PR"])).replace(l2_bytes=rng.choice([1, MIB, 128 * MIB]))
    problem = Matmul(m, n, k * rng.choice([1, 8]), layout_b=rng.choice(["row", "col"]), relu=rng.random() < 0.3)
    (kernel,) = compile(problem, chip, "catlass").profile().kernels
    found = kernel.profile
    assert sum(found.critical_path.values()) == pytest.approx(found.time_us * chip.clock_mhz)
    assert found.critical_path.get("scalar issue", 0) < 0.2 * found.time_us * chip.clock_mhz
    assert found.hbm_bytes >= found.compulsory_bytes >= 2 * (m + n) * problem.k
    assert found.cycles >= found.hbm_bytes / chip.hbm_bytes_per_cycle
