"""What bringing the operands in costs each candidate."""

from dataclasses import dataclass, fields

import numpy as np

from ....dialects.dma import STRIDE_LIMIT
from ....dialects.machine import BLOCK_BYTES, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, ceil_div, round_up
from ....dialects.machine.transfers import TransferCost, TransferKind
from ....passes.mapping.cube_pad import FEWEST_PIECES, LONGEST_LINE_BYTES, PIECE_BYTES
from .space import Column
from .work import Work

_PIECE_LINES, _PIECE_BYTES = 64, 3072
"""A typical piece of a conversion."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """Reads that a core does one after another, while the other cores do their like. In cycles."""

    own: Column
    """From an idle HBM."""
    loaded: Column
    """What a saturated HBM would add."""
    hbm: Column
    """Of all cores together."""

    def __add__(self, other: "Stretch") -> "Stretch":
        return Stretch(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))

    @property
    def cycles(self) -> Column:
        """The time T at which T = own + loaded × hbm / T."""
        return np.maximum(self.hbm, (self.own + np.sqrt(self.own**2 + 4 * self.loaded * self.hbm)) / 2)


@dataclass(frozen=True, eq=False)
class Reads:
    """Of one operand, by the cube cores."""

    step: Stretch
    """A mean K tile of the first task."""
    later_step: Stretch
    first_step: Stretch
    prefetch: Stretch
    """All that the vector cores fetch."""
    l2: Column
    """Cycles of L2's bandwidth, over the whole kernel."""
    hbm: Column


def reads_of(work: Work, axis: int) -> Reads:
    c, chip, storage = work.c, work.chip, work.operand(axis)
    is_padded = (c.pad_a, c.pad_b)[axis] > 0
    is_prefetched = (c.prefetch > 0) & ~is_padded
    cost, fetch = _tile_costs(work, axis, is_padded)
    tiles = storage.batch * storage.rows * storage.cols / (work.sides[axis] * work.depth)
    readers = work.grid[1 - axis] * work.problem.batch // storage.batch

    # The cores that run at once cover a patch of the output, and those in a line of it read the same tiles.
    at_once = np.maximum(work.busy_cores / c.split_k, 1)
    square = np.sqrt(at_once * work.sides[axis] / work.sides[1 - axis])
    together = np.minimum(np.maximum(square, at_once / work.grid[axis]), np.minimum(readers, at_once)).clip(min=1)
    if work.operand(0).nbytes + work.operand(1).nbytes > chip.l2_bytes:
        is_swept = storage.nbytes <= work.operand(1 - axis).nbytes and storage.nbytes > chip.l2_bytes // 2
        fetches = np.full(len(c), 1 + is_swept * work.operand(1 - axis).nbytes * 3 // chip.l2_bytes)
    else:
        fetches = np.where(is_padded | work.is_warm, 0, 1)
    # With ShuffleK each of them fetches other tiles for the rest. In step, they all wait for one fetch.
    in_step = np.where(c.prefetch | c.phases, together, np.maximum(together / work.task_steps, 1))
    hit = np.maximum(cost.cycles, cost.turn_cycles * in_step)
    tile_hbm = cost.hbm_bytes / chip.hbm_bytes_per_cycle * (fetches > 0)
    hbm = tiles * fetches * tile_hbm
    first_round = np.minimum(work.busy_cores / together * work.task_steps, tiles)

    def stretch(fetched_tiles: Column, steps: Column) -> Stretch:
        waits = np.minimum(fetched_tiles * in_step / (steps * work.busy_cores), 1) * ~is_prefetched * (fetches > 0)
        miss = np.maximum(cost.miss_cycles - hit, 0)
        return Stretch(hit + waits * miss, waits * cost.load_cycles, fetched_tiles * tile_hbm / steps)

    share = tiles * is_prefetched / (c.cores * VECTOR_CORES_PER_CUBE)
    round_trip = chip.timing.read_latency + chip.timing.miss_latency
    later_steps = np.maximum(work.steps - work.task_steps, 1)
    return Reads(
        step=stretch(first_round, work.task_steps),
        later_step=stretch(np.maximum(tiles * fetches - first_round, 0), later_steps),
        first_step=Stretch(
            np.where(fetches > 0, cost.miss_cycles, hit),
            cost.load_cycles * (fetches > 0),
            np.minimum(work.busy_cores / in_step * (1 + is_prefetched), first_round) * tile_hbm,
        ),
        prefetch=Stretch(share * (fetch.miss_cycles + round_trip), share * fetch.load_cycles, hbm * is_prefetched),
        l2=tiles * (readers + is_prefetched) * cost.l2_bytes / chip.timing.l2_read_bytes_per_cycle / chip.cube_cores,
        hbm=hbm,
    )


def _tile_costs(work: Work, axis: int, is_padded: Column) -> tuple[TransferCost, TransferCost]:
    """Of one tile: into L1, and into UB. The second counts only if some candidate prefetches."""
    factor, storage = work.problem.factors[axis], work.operand(axis)
    dtype, in_fractals = factor.dtype, is_padded | storage.layout.is_fractal
    lines, length = factor.layout.outer_inner(*factor.orient(work.sides[axis], work.depth // factor.k_per_element))
    shape = (
        np.where(in_fractals, ceil_div(length, dtype.c0), lines),
        dtype.bytes(np.where(in_fractals, lines * dtype.c0, length)),
        dtype.bytes(np.where(in_fractals, round_up(storage.outer, FRACTAL_ROWS) * dtype.c0, storage.stride)),
    )
    kind = np.where(in_fractals | (storage.stride == dtype.c0), TransferKind.L1_READ, TransferKind.ND2NZ)
    # A stride that no instruction can hold takes one for each line.
    is_far = np.where(in_fractals, storage.outer, storage.stride) >= STRIDE_LIMIT
    calls = np.where(is_far & (not work.problem.convolution), shape[0], 1)
    each = work.cost(kind, shape[0] // np.maximum(calls, 1), *shape[1:])
    into_l1 = TransferCost(*(calls * column for column in vars(each).values()))
    return into_l1, work.cost(TransferKind.UB_READ, *shape) if work.c.prefetch.any() else into_l1


def conversions_of(work: Work) -> tuple[Column, Column]:
    """The cycles for which the vector cores convert A and B, and the delay until the cube cores see a phase."""
    timing, c = work.chip.timing, work.c
    reading, writing = Stretch(*np.zeros((3, len(c)))), np.zeros(len(c))
    stretches = np.where(c.phases > 0, c.phases * c.split_k, 1)
    for axis, is_padded in enumerate((c.pad_a > c.cube_pad, c.pad_b > c.cube_pad)):
        if not is_padded.any():
            continue
        storage = work.operand(axis)
        dtype, is_along_k = storage.dtype, not work.problem.factors[axis].is_transposed
        length = np.minimum(dtype.bytes(ceil_div(storage.inner, stretches if is_along_k else 1)), _PIECE_BYTES)
        read = work.cost(TransferKind.UB_READ, _PIECE_LINES, length, dtype.bytes(storage.stride))
        pieces = is_padded * dtype.bytes(storage.batch * storage.rows * storage.cols) / (_PIECE_LINES * length)
        share, is_cold = pieces / (c.cores * VECTOR_CORES_PER_CUBE), not work.is_warm
        own = share * (read.miss_cycles if is_cold else read.cycles)
        reading += Stretch(
            own, share * read.load_cycles, pieces * read.hbm_bytes / work.chip.hbm_bytes_per_cycle * is_cold
        )
        writing += share * _PIECE_LINES * round_up(length, BLOCK_BYTES) / timing.ub_write_bytes_per_cycle
    phases = np.maximum(c.phases, 1)
    trip = timing.read_latency + timing.miss_latency + timing.write_latency + 2 * timing.cross_core_latency
    last_write = np.minimum(writing / phases, timing.cross_core_latency)
    return np.maximum(reading.cycles, writing), (trip + last_write) * (writing > 0)


def cube_conversions_of(work: Work) -> Column:
    """The cycles in which the cube cores convert A and then B, before they multiply."""
    timing, c, is_cold = work.chip.timing, work.c, not work.is_warm
    cycles = np.zeros(len(c))
    for axis, is_padded in enumerate((c.pad_a & c.cube_pad, c.pad_b & c.cube_pad)):
        if not is_padded.any():
            continue
        storage = work.operand(axis)
        line, size = (
            storage.dtype.bytes(storage.inner),
            storage.dtype.bytes(storage.batch * storage.rows * storage.cols),
        )
        rounds = np.maximum(ceil_div(size, c.cores * PIECE_BYTES), FEWEST_PIECES)
        length = ceil_div(line, ceil_div(line, LONGEST_LINE_BYTES))
        lines = ceil_div(size, rounds * c.cores * length)
        read = work.cost(TransferKind.ND2NZ, lines, length, storage.dtype.bytes(storage.stride))
        hbm = c.cores * read.hbm_bytes / work.chip.hbm_bytes_per_cycle
        reading = Stretch(read.miss_cycles, read.load_cycles, hbm).cycles if is_cold else read.cycles
        writing = lines * round_up(length, BLOCK_BYTES) / timing.ub_write_bytes_per_cycle
        trip = timing.read_latency + timing.miss_latency * is_cold + timing.write_latency
        cycles += is_padded * (rounds * np.maximum(reading, writing) + np.minimum(reading, writing) + trip)
    return cycles + c.cube_pad * timing.cross_core_latency
