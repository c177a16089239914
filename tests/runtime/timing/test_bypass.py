"""A transfer with `bypass_l2` goes to HBM, and leaves nothing in L2."""

import pytest

TILE_BYTES = 4 * 16384


@pytest.mark.parametrize(("hint", "cache", "fetches"), [("", "cold", 1), ("", "warm", 0), (" bypass_l2", "warm", 3)])
def test_every_bypassing_read_crosses_hbm(profile_of, hint, cache, fetches):
    assert profile_of(f"read(%x, %c16384){hint}\n" * 3, cache=cache).hbm_bytes == fetches * TILE_BYTES


@pytest.mark.parametrize(("hint", "fetches"), [("", 10), (" bypass_l2", 9)])
def test_a_bypassing_stream_evicts_nothing(profile_of, hint, fetches):
    body = f"""read(%x, %c16384)
      scf.for %start = %c16384 to %c147456 step %c16384 {{
        %tile = dma.at %x[%start] : GM
        read(%tile, %c16384){hint}
      }}
      read(%x, %c16384)"""
    assert profile_of(body, l2_bytes=4 * TILE_BYTES).hbm_bytes == fetches * TILE_BYTES


@pytest.mark.parametrize(
    ("write_hint", "read_hint", "crossings"), [("", "", 0), ("", " bypass_l2", 0), (" bypass_l2", "", 2)]
)
def test_a_read_finds_a_write_where_it_went(profile_of, write_hint, read_hint, crossings):
    body = f"write(%y, %c16384){write_hint}\nsync.barrier\nread(%y, %c16384){read_hint}"
    assert profile_of(body).hbm_bytes == crossings * TILE_BYTES


def test_cores_that_all_read_one_matrix_share_hbm_if_they_bypass_l2(profile_of):
    cached, bypassing = (profile_of(f"read(%x, %c16384){hint}\n" * 8, cores=48) for hint in ("", " bypass_l2"))
    assert bypassing.cycles >= 48 * 8 * TILE_BYTES / bypassing.chip.hbm_bytes_per_cycle > cached.cycles
