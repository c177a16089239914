import pytest
from cubeline.compiler.policies.catlass import Template, decide
from cubeline.compiler.problems.matmul import Matmul
from cubeline.dialects.errors import CapacityError, ScheduleError
from cubeline.dialects.machine import chip_named
from cubeline.dialects.spec.schedule import Schedule
from cubeline.dialects.support.attributes import convert_fields

UNPADDED = ("none",) * 3
DEEP, SQUARE, LARGE = Matmul(16, 16, 10240), Matmul(256, 256, 256), Matmul(4096, 4096, 4096)


def schedule(matmul, **pins):
    return decide(matmul.problem, chip_named("910B2"), convert_fields(Schedule, pins)).schedule


@pytest.mark.parametrize(
    ("matmul", "pins", "expected"),
    [
        (DEEP, {"l1": (16, 16, 256)}, {"l0": (16, 16, 256), "split_k": 16, "cores": 16}),
        (DEEP, {"cores": 3}, {"template": "MultiCoreSplitK", "split_k": 3}),
        (DEEP, {"split_k": 3}, {"template": "MultiCoreSplitK", "cores": 3}),
        (DEEP, {"split_k": 1}, {"template": "Common", "cores": 1}),
        (SQUARE, {"split_k": 4, "pad": UNPADDED}, {"l1": (128, 256, 80), "cores": 8}),
        (SQUARE, {"pad": UNPADDED}, {"template": "Small", "cores": 8}),
        (SQUARE, {"pad": UNPADDED, "preload": True}, {"template": "Common", "stages": (2, 2, 1)}),
        (SQUARE, {"template": "Common"}, {"pad": UNPADDED}),
        (SQUARE, {"local_c": True}, {"template": "LocalPaddingC", "pad": ("none", "nz", "nd")}),
        (SQUARE, {"tiling_key": 2 << 56 | 0x300000}, {"template": "PaddingCommon", "pad": ("nz", "none", "none")}),
        (Matmul(1, 256, 8191), {"pad": UNPADDED, "split_k": 1}, {"cores": 1}),
        (LARGE, {"template": "PaddingCommon"}, {"pad": ("nz", "nz", "none")}),
        (LARGE, {"stream_k": True}, {"template": "StreamK"}),
        (LARGE, {"stages": (1, 1, 1)}, {"template": "Common", "preload": False, "tiling_key": None}),
        (LARGE, {"stages": (2, 2, 2)}, {"l1": (128, 128, 512)}),
        (LARGE, {"shuffle_k": False}, {"template": "Common", "tiling_key": None}),
        (LARGE, {"l0": (256, 128, 64)}, {"l1": (256, 128, 256)}),
        (Matmul(80, 32, 900), {"l0": (80, 32, 400), "pad": UNPADDED}, {"template": "Small", "l1": (80, 32, 1024)}),
        (LARGE, {"l1": (2048, 16, 32)}, {"l0": (1024, 16, 16)}),
        (Matmul(4096, 4096, 512), {"resident": "a"}, {"l1": (128, 256, 256), "region": (1, 16)}),
        (Matmul(512, 512, 512), {"l1": (128, 128, 128), "region": (2, 2), "pad": UNPADDED}, {"cores": 4}),
        (Matmul(64, 64, 1), {"l1": (32, 32, 16)}, {"engine": "cube", "cores": 4}),
        (Matmul(64, 64, 1), {"l1": (8, 64, 0)}, {"engine": "vector", "cores": 8}),
        (Matmul(64, 64, 0), {"l1": (32, 32, 16), "preload": True}, {"engine": "vector", "cores": 4}),
    ],
)
def test_the_rest_is_chosen_around_the_pins(matmul, pins, expected):
    chosen, expected = schedule(matmul, **pins), pins | expected
    assert {name: getattr(chosen, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("matmul", "pins", "reason"),
    [
        (LARGE, {"template": "Fast"}, "templates are AIV, Small"),
        (LARGE, {"template": "Small"}, "Small cannot run .* 512 blocks"),
        (LARGE, {"template": Template.AIV}, "K is 4096, not 1"),
        (LARGE, {"template": "Common", "split_k": 2}, "split_k is pinned to 2, and it needs 1"),
        (LARGE, {"template": "PaddingCommon", "pad": UNPADDED}, r"pad is pinned to \(none, none, none\)"),
        (LARGE, {"cores": 0}, "at least 1"),
        (LARGE, {"cores": 25}, "has 24 cube cores"),
        (LARGE, {"l1": (128, 256, 0)}, "depth of at least 1"),
        (LARGE, {"l0": (20, 16, 16)}, r"l0 is \(20, 16, 16\)"),
        (LARGE, {"stages": (1, 1, 1), "preload": True}, "two stages"),
        (LARGE, {"transposed": True}, "needs transposed=False"),
        (LARGE, {"tiling_key": 0x10}, "has the key 0x0000000000000000"),
        (SQUARE, {"split_k": 17}, "only 16 tiles"),
        (Matmul(16, 16, 10240, stride_c=32), {"split_k": 2}, "gaps between its rows"),
        (Matmul(16, 16, 0), {"template": "Common"}, "nothing to multiply"),
    ],
)
def test_refusals_give_the_reason(matmul, pins, reason):
    with pytest.raises(ScheduleError, match=reason):
        schedule(matmul, **pins)


@pytest.mark.parametrize("pins", [{"l1": (256, 256, 256)}, {"l0": (128, 256, 128)}])
def test_tiles_that_cannot_fit_are_not_altered(pins):
    with pytest.raises(CapacityError):
        schedule(LARGE, **pins)
