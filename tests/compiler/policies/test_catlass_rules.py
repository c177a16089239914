"""Decisions without pins. The f16 figures on 24 cores are those of CATLASS itself (commit 0dfcf9df)."""

import pytest
from cubeline.compiler.policies.catlass import Template, decide
from cubeline.compiler.policies.catlass.bandwidth import unpadded_read
from cubeline.compiler.problems.matmul import Matmul
from cubeline.dialects.errors import CapacityError, UnsupportedError
from cubeline.dialects.machine import F16, chip_named

CHIP = chip_named("910B2")
MIB = 2**20


def decision(m, n, k, chip=CHIP, **options):
    return decide(Matmul(m, n, k, **options).problem, chip, {})


def schedule(*args, **options):
    return decision(*args, **options).schedule


@pytest.mark.parametrize(
    ("shape", "layout_b", "expected"),
    [
        ((16, 16, 10240), "row", {"template": "MultiCoreSplitK", "l1": (128, 256, 256), "split_k": 16, "cores": 16}),
        ((256, 256, 256), "col", {"template": "Small", "l1": (64, 64, 1024), "cores": 16}),
        ((256, 256, 256), "row", {"template": "PaddingCommon", "pad": ("none", "nz", "none"), "cores": 8}),
        (
            (1000, 1000, 1000),
            "row",
            {"l1": (96, 256, 256), "pad": ("nz", "nz", "none"), "tiling_key": 2 << 56 | 0x330000},
        ),
        ((16384, 1829, 768), "row", {"template": "LocalPaddingC", "pad": ("none", "nz", "nd"), "swizzle": (3, 0)}),
        ((1, 768, 3072), "row", {"cores": 3}),
        ((128, 256, 1024), "row", {"cores": 4}),
        ((128, 256, 1280), "row", {"template": "MultiCoreSplitK", "cores": 4}),
        ((1, 3328, 8192), "row", {"cores": 13}),
        ((128, 6400, 3072), "row", {"stream_k": False}),
        ((128, 6400, 3073), "row", {"template": "StreamK", "stream_k": True, "cores": 24}),
        ((1, 16384, 16384), "row", {"pad": ("none", "nz", "none")}),
    ],
)
def test_decides_as_catlass(shape, layout_b, expected):
    chosen = schedule(*shape, layout_b=layout_b)
    assert {name: getattr(chosen, name) for name in expected} == expected


@pytest.mark.parametrize(("length", "gb_per_s"), [(16, 4.59), (256, 25.05), (512, 39.11)])
def test_read_bandwidth_follows_catlass_polynomial(length, gb_per_s):
    assert unpadded_read(F16, 64, length, 1001) == pytest.approx(gb_per_s, abs=0.005)


@pytest.mark.parametrize(("k", "slices"), [(2048, 4), (2049, 8), (4096, 8), (4097, 16), (12287, 16), (12288, 24)])
def test_split_is_capped_by_k(k, slices):
    assert schedule(16, 16, k).split_k == slices


def test_templates_run_as_in_catlass():
    small, common = schedule(256, 256, 256, layout_b="col"), schedule(4096, 4096, 4096, layout_b="col")
    assert (small.l0, small.stages) == ((64, 64, 512), (1, 1, 1))
    assert (small.preload, small.shuffle_k, small.unit_flag) == (False, False, False)
    assert (common.template, common.l0, common.stages) == ("Common", (128, 256, 64), (2, 2, 1))
    assert (common.preload, common.shuffle_k, common.unit_flag) == (True, True, True)


def test_strips_are_long_only_where_every_core_gets_many():
    few, many = schedule(16384, 1829, 768), schedule(65535, 1829, 64)
    assert (few.local_c, few.region, many.local_c, many.region) == (True, (1, 1), True, (1, 12))


@pytest.mark.parametrize(
    ("shape", "l1", "cores", "variant"),
    [((96, 1000, 1), (2, 1008, 0), 48, 1), ((2, 65536, 1), (1, 2736, 0), 48, 0), ((256, 16, 1), (128, 16, 0), 2, 2)],
)
def test_outer_products_go_to_the_vector_cores(shape, l1, cores, variant):
    chosen = schedule(*shape)
    assert (chosen.engine, chosen.l1, chosen.cores, chosen.tiling_key) == ("vector", l1, cores, 9 << 56 | variant << 8)


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((4096, 4096, 4096), 0),
        ((1000, 1000, 1000), 2 * 2 * 1008 * 1008),
        ((16, 16, 10240), 2 * MIB),
        ((128, 256, 12288), 4 * 128 * 256 * 24),
        ((128, 6400, 4096), 8 * 128 * 256 * 24),
        ((16384, 1829, 768), 2 * 768 * 1840 + 8 * 128 * 256 * 24),
    ],
)
def test_workspace(shape, size):
    assert decision(*shape).workspace_bytes == size


def test_every_earlier_rule_says_why_it_declined():
    chosen = decision(4096, 4096, 4096)
    assert [name for name, _ in chosen.declined] == list(Template)[:-1]
    assert dict(chosen.declined)["Small"] == "512 blocks of 128×256 for 24 cores"


def test_catlass_overflow_is_not_copied():
    tiles = {schedule(16384, 16384, k, layout_a="col", layout_b="col").l1 for k in (131071, 131072)}
    assert tiles == {(256, 128, 256)}


def test_one_core_does_not_split():
    chosen = schedule(256, 256, 2048, CHIP.replace(cube_cores=1))
    assert (chosen.cores, chosen.split_k) == (1, 1)


@pytest.mark.parametrize(("dtype", "k1", "k0"), [("bf16", 256, 64), ("i8", 512, 128), ("f32", 128, 32)])
def test_depths_are_the_same_in_bytes(dtype, k1, k0):
    chosen = schedule(4096, 4096, 4096, dtype=dtype)
    assert (chosen.l1, chosen.l0) == ((128, 256, k1), (128, 256, k0))


def test_strides_rule_out_templates():
    assert "stride" in dict(decision(16, 16, 10240, stride_c=32).declined)["MultiCoreSplitK"]
    assert schedule(64, 64, 1, stride_a=8).engine == "cube"


def test_fractal_operands_are_not_padded():
    assert schedule(1, 16384, 16384, layout_b="nz").pad == ("none",) * 3


def test_column_output_is_decided_on_the_transposed_product():
    chosen = schedule(300, 5000, 700, layout_c="col")
    mirrored = schedule(5000, 300, 700, layout_a="col", layout_b="col")
    assert vars(chosen) == vars(mirrored) | {"transposed": True}


def test_a_batch_fills_the_cores_in_place_of_a_split():
    chosen = schedule(16, 16, 10240, batch=24)
    assert (chosen.split_k, chosen.cores) == (1, 24)


@pytest.mark.parametrize("shape", [(0, 16384, 16384), (16384, 0, 16384)])
def test_an_empty_output_takes_one_core_and_no_workspace(shape):
    chosen = decision(*shape)
    assert (chosen.schedule.cores, chosen.workspace_bytes) == (1, 0)


def test_nothing_to_sum_runs_on_all_vector_cores():
    chosen = schedule(4096, 4096, 0)
    assert (chosen.engine, chosen.cores, chosen.tiling_key) == ("vector", 48, None)


def test_refuses_what_the_chip_cannot_do():
    with pytest.raises(UnsupportedError, match="cannot multiply"):
        decision(64, 64, 64, dtype="i32")
    with pytest.raises(CapacityError, match="l0c"):
        decision(64, 64, 64, CHIP.replace(l0c_bytes=512))
