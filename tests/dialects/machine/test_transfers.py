from dataclasses import replace

import numpy as np
import pytest
from cubeline.dialects.machine import chip_named
from cubeline.dialects.machine.transfers import TransferKind, transfer_cost

A2, PR = (chip_named(soc).timing for soc in ("910B2", "950PR"))


def requests_per_line(soc, length, stride, address):
    """Read off a chip on which only requests take time."""
    free = {"l1_read_bytes_per_cycle": 1e12, "nd2nz_cycles": 0, "ragged_read_cycles": 0, "partial_read_cycles": 0}
    timing = chip_named(soc).replace(request_cycles=1, **free).timing
    return float(transfer_cost(timing, TransferKind.ND2NZ, 64, length, stride, address).cycles) / 64


def cut_into_requests(start, end):
    count = 0
    while start < end:
        whole = [size for size in (512, 256) if start % size == 0 and start + size <= end]
        start, count = start + whole[0] if whole else start // 128 * 128 + 128, count + 1
    return count


@pytest.mark.parametrize("stride", [4096, 4352, 4224, 4160, 4128])
@pytest.mark.parametrize("address", [0, 160, 384])
def test_a_line_is_cut_into_aligned_requests(stride, address):
    for length in range(32, 1600, 96):
        starts = range(address, address + 64 * stride, stride)
        expected = np.mean([cut_into_requests(start, start + length) for start in starts])
        assert requests_per_line("910B2", length, stride, address) == pytest.approx(expected)


def test_3510_needs_only_128_byte_alignment():
    assert requests_per_line("950PR", 512, 4224, 128) == pytest.approx(1)
    assert requests_per_line("910B2", 512, 4224, 128) == pytest.approx(2.25)


@pytest.mark.parametrize("kind", [TransferKind.ND2NZ, TransferKind.FIXPIPE])
def test_worse_alignment_and_shorter_lines_cost_more(kind):
    by_stride = transfer_cost(A2, kind, 256, 512, [8192, 8448, 8320, 8224, 8194], 0)
    assert (np.diff(by_stride.cycles) > 0).all()
    assert (np.diff(by_stride.hbm_bytes) >= 0).all()
    lengths = np.array([512, 256, 128, 64, 32])
    assert (np.diff(transfer_cost(A2, kind, 2**16 // lengths, lengths, 8192, 0).cycles) > 0).all()


@pytest.mark.parametrize(
    ("length", "stride", "address", "sectors_read", "sectors_written"),
    [(256, 4096, 128, 0, 0), (192, 4096, 0, 2, 1), (320, 4096, 96, 4, 2), (32, 4096, 32, 1, 1), (96, 96, 0, 0, 0)],
)
def test_a_line_pays_for_partial_sectors(length, stride, address, sectors_read, sectors_written):
    def extra(kind, name):
        timings = (replace(A2, nd2nz_cycles=0, **{name: cycles}) for cycles in (0, 1))
        free, costly = (transfer_cost(timing, kind, 64, length, stride, address).cycles for timing in timings)
        return (costly - free) / 64

    assert extra(TransferKind.ND2NZ, "partial_read_cycles") == pytest.approx(sectors_read)
    assert extra(TransferKind.UB_WRITE, "partial_write_cycles") == pytest.approx(sectors_written)
    assert extra(TransferKind.FIXPIPE, "partial_write_cycles") == 0


def test_bursts_that_follow_each_other_are_one_run():
    runs = transfer_cost(A2, TransferKind.L1_READ, [1, 2048, 2048], [65536, 32, 32], [65536, 32, 4096], 0).cycles
    assert runs[0] == runs[1] == runs[2] / 4


@pytest.mark.parametrize("timing", [A2, PR])
@pytest.mark.parametrize("kind", TransferKind)
def test_no_transfer_is_free_or_moves_less_than_its_bytes(timing, kind):
    lines, length, gap = np.random.default_rng(0).integers(0, 700, (3, 500))
    cost = transfer_cost(timing, kind, lines, length, length + gap)
    assert (cost.miss_cycles >= cost.cycles).all()
    assert (cost.cycles >= timing.copy_cycles).all()
    assert (cost.hbm_bytes >= cost.l2_bytes).all()
    assert (cost.l2_bytes >= lines * length).all()


def test_with_no_address_tiles_lie_side_by_side():
    each = transfer_cost(A2, TransferKind.ND2NZ, 128, 320, 4096, np.arange(8) * 320)
    assert transfer_cost(A2, TransferKind.ND2NZ, 128, 320, 4096).cycles == pytest.approx(each.cycles.mean())
