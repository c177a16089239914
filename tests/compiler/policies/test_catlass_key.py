import pytest
from cubeline.compiler.policies.catlass import TilingKey, library_problems
from cubeline.dialects.errors import InputError
from cubeline.dialects.machine import Layout, chip_named
from cubeline.dialects.spec.schedule import Padding


@pytest.mark.parametrize(
    ("packed", "key"),
    [
        (0x0A00000000331010, TilingKey("LocalPaddingC", Layout.ROW, Layout.COL, Layout.ROW, "nz", "nz", "nd")),
        (0x0300000000030100, TilingKey("MultiCoreSplitK", layout_a=Layout.COL, pad_b=Padding.NZ)),
        (0x0900000000000200, TilingKey("AIV", variant=2)),
        (0x0010000000000020, TilingKey("Common", layout_b=Layout.NZ, element_bits=8)),
    ],
)
def test_packs_and_unpacks(packed, key):
    assert (key.pack(), TilingKey.unpack(packed)) == (packed, key)


def test_prints_its_fields():
    assert str(TilingKey.unpack(0x0200000000300010)) == (
        "0x0200000000300010 (template=PaddingCommon, element_bits=16, layout_c=row, layout_a=row, layout_b=col, "
        "pad_a=nz, pad_b=none, pad_c=none)"
    )


@pytest.mark.parametrize(
    ("packed", "reason"),
    [(-1, "64 unsigned bits"), (11 << 56, "no template"), (0x4000, "no pad_c"), (1 << 30, "belong to no field")],
)
def test_refuses_numbers_that_are_no_key(packed, reason):
    with pytest.raises(InputError, match=reason):
        TilingKey.unpack(packed)


@pytest.mark.parametrize("target", ["910B2", "910B4", "950PR_950z"])
def test_the_library_has_each_key_once(target):
    keys = [schedule.tiling_key for _, schedule in library_problems(chip_named(target))]
    paddings_by_template = 1 + 1 + 7 + 4 + 4 + 4
    assert len(keys) == len(set(keys)) == 4 * paddings_by_template + 3
