"""What one transfer to or from GM costs. The runtime and a search's estimate share these formulas."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layout import BLOCK_BYTES, ceil_div, round_up
from .timing import Timing

SECTOR_BYTES = 128
"""The smallest request to L2. A request is one, two or four sectors."""
CACHE_LINE_BYTES = 4 * SECTOR_BYTES

Floats = NDArray[np.float64]
_Integers = NDArray[Any]


class TransferKind(IntEnum):
    L1_READ = 0
    """A plain copy to L1 or L0."""
    ND2NZ = 1
    UB_READ = 2
    UB_WRITE = 3
    """A plain copy from UB or L1."""
    FIXPIPE = 4


@dataclass(frozen=True, eq=False)
class TransferCost:
    cycles: Floats
    """For which it holds its pipe, if it stays in L2 and nothing else uses the memory system."""
    miss_cycles: Floats
    """The same for a read from an idle HBM."""
    load_cycles: Floats
    """Added to that in proportion to the share of HBM's bandwidth that is in use."""
    l2_bytes: Floats
    """What it takes of L2's bandwidth."""
    hbm_bytes: Floats
    """What it takes of HBM's nominal bandwidth, if it goes there."""
    turn_cycles: Floats
    """For which it keeps out other readers of the same addresses."""


def transfer_cost(
    timing: Timing,
    kind: ArrayLike,
    lines: ArrayLike,
    line_bytes: ArrayLike,
    stride_bytes: ArrayLike,
    address: ArrayLike | None = None,
    bypasses_l2: ArrayLike = False,
) -> TransferCost:
    """The cost of moving `lines` runs of GM, `stride_bytes` apart. Arguments are integers or arrays that broadcast.

    With no `address`, it is the mean over tiles that lie side by side in a matrix.
    """
    kind, lines, length, stride = np.broadcast_arrays(*map(np.asarray, (kind, lines, line_bytes, stride_bytes)))
    size, is_dense = lines * length, (stride == length) | (lines == 1)
    converts = (kind == TransferKind.ND2NZ) | (kind == TransferKind.FIXPIPE)
    is_one_run = is_dense & ~converts
    lines, length = np.where(is_one_run, size > 0, lines), np.where(is_one_run, size, length)

    step = np.gcd(np.where(lines > 1, stride, 0), CACHE_LINE_BYTES)
    start = _line_starts(np.gcd(step, length), 0) if address is None else _line_starts(step, address)
    end, alignment = start + length[..., None], max(int(timing.alignment_bytes), SECTOR_BYTES)
    sectors = _blocks_touched(start, end, SECTOR_BYTES)
    requests = (sectors - _sectors_merged(start, end, alignment)).mean(-1)
    ragged_sectors = np.where(start % BLOCK_BYTES > 0, sectors, 0).mean(-1)
    partial_ends = np.minimum((start % SECTOR_BYTES > 0).astype(int) + (end % SECTOR_BYTES > 0), sectors)
    partial_ends = partial_ends * ~(is_dense & (lines > 1))[..., None]  # Lines that adjoin fill each other's sectors.
    touched = _blocks_touched(start, end, alignment)
    unused = np.where(touched > 1, np.minimum(touched * alignment - (end - start), end - start), 0).mean(-1)

    read, write, copy = timing.l1_read_bytes_per_cycle, timing.fixpipe_bytes_per_cycle, timing.copy_cycles
    rate = np.array([read, read, timing.ub_read_bytes_per_cycle, timing.ub_write_bytes_per_cycle, write])[kind]
    ragged_cycles = np.where(kind == TransferKind.FIXPIPE, timing.ragged_write_cycles, timing.ragged_read_cycles)
    conversion = np.where(converts, requests * timing.request_cycles + ragged_sectors * ragged_cycles, 0)
    is_nd2nz = kind == TransferKind.ND2NZ
    partial_sectors = np.where(partial_ends > 0, sectors, 0).mean(-1)
    partial_reads = np.where(is_nd2nz, partial_sectors * timing.partial_read_cycles, 0)
    partial_writes = np.where(kind == TransferKind.UB_WRITE, partial_ends.mean(-1) * timing.partial_write_cycles, 0)
    all_sectors = lines * sectors.mean(-1)
    streaming = all_sectors * SECTOR_BYTES / rate + lines * (conversion + partial_reads + partial_writes)
    shortest = np.array([copy, timing.nd2nz_cycles, copy, copy, timing.fixpipe_cycles])[kind]

    traffic = size + np.where(is_dense, 0, lines * unused * timing.overfetch_share)
    stall = all_sectors * np.where(is_nd2nz, timing.nd2nz_miss_cycles, timing.miss_cycles)
    hbm_traffic = np.maximum(traffic, lines * np.asarray(bypasses_l2) * timing.bypass_line_bytes)
    return TransferCost(
        cycles=np.maximum(shortest, streaming),
        miss_cycles=np.maximum(shortest, streaming + stall),
        load_cycles=all_sectors * np.where(is_nd2nz, timing.nd2nz_busy_hbm_cycles, timing.busy_hbm_cycles),
        l2_bytes=traffic,
        hbm_bytes=hbm_traffic / min(timing.hbm_efficiency, 1),
        turn_cycles=lines * ceil_div(length, CACHE_LINE_BYTES) * timing.same_address_cycles,
    )


def _line_starts(step: _Integers, address: ArrayLike) -> _Integers:
    """Along a new last axis, an even sample of the places in a cache line where lines start."""
    first = np.where(step < BLOCK_BYTES, BLOCK_BYTES // 2, np.asarray(address) % step)
    places = np.maximum(step, BLOCK_BYTES)[..., None] * np.arange(CACHE_LINE_BYTES // BLOCK_BYTES)
    return (first[..., None] + places) % CACHE_LINE_BYTES


def _blocks_touched(start: _Integers, end: _Integers, size: int) -> _Integers:
    return np.where(end > start, ceil_div(end, size) - start // size, 0)


def _sectors_merged(start: _Integers, end: _Integers, alignment: int) -> _Integers:
    """The requests saved: each whole, aligned pair of sectors is one request, and so is each pair of pairs."""
    origin = round_up(start, alignment)
    pairs, quads = (
        np.maximum((end - origin) // size + (origin - start) // size, 0)
        for size in (2 * SECTOR_BYTES, 4 * SECTOR_BYTES)
    )
    return pairs + quads
