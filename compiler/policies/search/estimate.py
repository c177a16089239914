"""A closed-form guess at many schedules' times. It shares the simulator's costs, and skips its events.

It only has to put the good schedules near the top. No result of it is ever reported.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....dialects.cube import SMALL_MMAD_FRACTALS
from ....dialects.factors import Factor
from ....dialects.geometry import factors_of, fusion_in, k_per_cycle
from ....dialects.machine import BLOCK_BYTES, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, Chip, Layout, Memory, round_up
from ....dialects.machine.transfers import TransferCost, TransferKind, transfer_cost
from ....dialects.problem import Problem
from ....dialects.schedule import Structure
from ....dialects.storage import Storage
from .space import Candidates, Column, Space

_LONGEST_PIECE_BYTES = 3072
_ISSUED_PER_SLICE = 3, 4
"""Instructions that do work, and flags, for one Mmad."""


def estimate_us(space: Space, candidates: Candidates, is_warm: bool) -> Column:
    """A near tie goes to the schedule with fewer steps and buffers, which is quicker to compile and simulate."""
    estimate = _Estimate(space.problem, space.chip, candidates, is_warm)
    return estimate.time_us * (1 + 0.001 * (np.log2(estimate.steps) + candidates.stages.sum(axis=1)))


@dataclass(frozen=True, eq=False)
class _Reads:
    """What one operand's loads cost."""

    step: Column
    """A core's cycles for one K tile, on average."""
    first: Column
    l2: Column
    """Of the whole chip, over the whole kernel. So are the next."""
    hbm: Column
    first_round_hbm: Column
    first_step_hbm: Column


@dataclass(frozen=True, eq=False)
class _Estimate:
    problem: Problem
    chip: Chip
    c: Candidates
    is_warm: bool

    @cached_property
    def grid(self) -> tuple[Column, Column]:
        return -(-self.problem.m // self.c.m1), -(-self.problem.n // self.c.n1)

    @cached_property
    def blocks(self) -> Column:
        return self.grid[0] * self.grid[1] * self.problem.batch

    @cached_property
    def tasks(self) -> Column:
        """Of the busiest core."""
        return -(-self.blocks * self.c.split_k // self.c.cores)

    @cached_property
    def busy_cores(self) -> Column:
        return np.where(self.c.is_streamed, self.c.cores, np.minimum(self.blocks * self.c.split_k, self.c.cores))

    @cached_property
    def depth(self) -> Column:
        return np.minimum(self.c.k1, self.problem.k)

    @cached_property
    def k_tiles(self) -> Column:
        return -(-self.problem.k // self.c.k1)

    @cached_property
    def task_steps(self) -> Column:
        return np.minimum(-(-self.k_tiles // self.c.split_k), self.problem.k / self.depth)

    @cached_property
    def steps(self) -> Column:
        """The busiest core's K tiles. A ragged last one counts for its share."""
        rounds, shared = np.divmod(self.blocks, self.c.cores)
        streamed = rounds * self.task_steps + -(-shared * self.k_tiles // self.c.cores)
        return np.where(self.c.is_streamed, streamed, self.tasks * self.task_steps)

    @cached_property
    def sides(self) -> tuple[Column, Column]:
        return np.minimum(self.c.m1, self.problem.m), np.minimum(self.c.n1, self.problem.n)

    @cached_property
    def fill(self) -> Column:
        """The busiest core's mean block, as a share of a whole one. With many blocks it gets some of the edges."""
        rows, cols = (round_up(side, FRACTAL_ROWS) * count for side, count in zip(self.sides, self.grid, strict=True))
        mean = round_up(self.problem.m, FRACTAL_ROWS) / rows * round_up(self.problem.n, FRACTAL_ROWS) / cols
        return mean + (1 - mean) / np.sqrt(self.tasks)

    def cost(self, kind: Column | int, lines: Column | int, length: Column | int, stride: Column | int) -> TransferCost:
        """`transfer_cost`, worked out once for each distinct transfer."""
        columns = np.broadcast_arrays(kind, lines, length, stride, self.c.m1)[:4]
        key = ((columns[3] * 1_000_003 + columns[2]) * 1_000_003 + columns[1]) * 8 + columns[0]
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        costs = transfer_cost(self.chip.timing, *(column[first] for column in columns))
        return TransferCost(*(column[inverse] for column in vars(costs).values()))

    def reads(self, axis: int) -> _Reads:
        factor, storage, chip = factors_of(self.problem)[axis], self.operand(axis), self.chip
        is_padded, dtype = (self.c.pad_a, self.c.pad_b)[axis] > 0, factor.dtype
        lines, length = factor.layout.outer_inner(*factor.orient(self.sides[axis], self.depth))
        in_fractals = is_padded | storage.layout.is_fractal
        panel_stride = dtype.bytes(round_up(storage.outer, FRACTAL_ROWS) * dtype.c0)
        is_plain = in_fractals | (storage.stride == dtype.c0)
        cost = self.cost(
            np.where(is_plain, TransferKind.L1_READ, TransferKind.ND2NZ),
            np.where(in_fractals, -(-length // dtype.c0), lines),
            dtype.bytes(np.where(in_fractals, lines * dtype.c0, length)),
            np.where(in_fractals, panel_stride, dtype.bytes(storage.stride)),
        )
        tiles = storage.batch * storage.rows * storage.cols / (self.sides[axis] * self.depth)
        readers = self.grid[1 - axis] * self.problem.batch // storage.batch

        # Cores that run at once cover a patch of the output, and ShuffleK has each fetch other tiles for the rest.
        at_once = np.maximum(self.busy_cores / self.c.split_k, 1)
        balanced = np.sqrt(at_once * self.sides[axis] / self.sides[1 - axis])
        together = np.minimum(np.maximum(balanced, at_once / self.grid[axis]), np.minimum(readers, at_once)).clip(min=1)
        spills = self.operand(0).nbytes + self.operand(1).nbytes > chip.l2_bytes
        fetches = np.where(
            (is_padded | self.is_warm) & (not spills), 0, np.maximum(readers / together / 2, 1) if spills else 1
        )
        waits = np.minimum(fetches / readers * np.maximum(together / self.task_steps, 1), 1)
        is_prefetched = (self.c.prefetch > 0) & ~is_padded
        waits = np.where(is_prefetched, np.maximum(fetches - 1, 0) / readers, waits)
        hit = np.maximum(cost.cycles, cost.turn_cycles * np.where(is_prefetched, together, together / self.task_steps))
        gain = np.where(is_prefetched & ~is_plain, chip.timing.nd2nz_hbm_efficiency / chip.timing.hbm_efficiency, 1)
        tile_hbm = cost.hbm_bytes * gain / chip.hbm_bytes_per_cycle * (fetches > 0)
        first_round = np.minimum(at_once / together * self.k_tiles, tiles)
        return _Reads(
            step=hit + waits * np.maximum(cost.miss_cycles - hit, 0),
            first=np.where(fetches > 0, cost.miss_cycles, hit),
            l2=tiles
            * (readers + is_prefetched)
            * cost.l2_bytes
            / (chip.timing.l2_read_bytes_per_cycle * chip.cube_cores),
            hbm=tiles * fetches * tile_hbm,
            first_round_hbm=first_round * tile_hbm,
            first_step_hbm=np.minimum(self.busy_cores, first_round) * tile_hbm,
        )

    def operand(self, axis: int) -> Storage:
        storage = (self.problem.a, self.problem.b)[axis]
        return storage if self.problem.convolution else self.problem.buffers["ab"[axis]]

    @cached_property
    def slice_costs(self) -> tuple[Column, Column]:
        """Of the two loads into L0, and of the Mmad, for a mean slice of K."""
        timing, factors = self.chip.timing, factors_of(self.problem)
        depth = round_up(self.depth, factors[0].dtype.c0) / self.slices_per_step
        padded = [round_up(side, factor.side_granule) for side, factor in zip(self.sides, factors, strict=True)]
        loads = sum(map(self._load_cycles, factors, padded, (depth, depth)), np.zeros(len(depth)))
        fractals = padded[0] * padded[1] // FRACTAL_ROWS**2
        rate = k_per_cycle(self.problem, self.chip)
        barrier = timing.mmad_latency * (fractals < SMALL_MMAD_FRACTALS)
        return loads, fractals * depth / rate + timing.mmad_gap_cycles + barrier

    def _load_cycles(self, factor: Factor, side: Column, depth: Column) -> Column:
        timing = self.chip.timing
        route = self.chip.arch.routes[Memory.L1, factor.memory]
        size = side * depth * factor.dtype.bits / 8
        return size / route.bytes_per_cycle + size / timing.l1_fill_bytes_per_cycle + timing.load_gap_cycles

    @cached_property
    def slices_per_step(self) -> Column:
        return -(-self.depth // self.c.k0)

    @cached_property
    def compute(self) -> Column:
        """A K tile's cycles from L1 on, when the L0 slots keep the pipes as full as they can."""
        timing, (loads, mmad) = self.chip.timing, self.slice_costs
        round_trip = (loads + timing.load_latency + mmad + timing.mmad_latency) / self.c.stages[:, 1]
        issue = np.dot(_ISSUED_PER_SLICE, (timing.issue_cycles, timing.flag_issue_cycles))
        return np.maximum(np.maximum(loads, mmad), np.maximum(round_trip, issue)) * self.slices_per_step

    @cached_property
    def is_reduced(self) -> Column:
        return (self.c.slices > 1) | self.c.is_streamed

    @cached_property
    def store(self) -> TransferCost:
        """Of one block."""
        c, (rows, cols) = self.problem.c, self.sides
        is_partial = (self.c.slices > 1) | (self.c.is_streamed & (self.blocks < self.c.cores))
        bits = np.where(is_partial | self.needs_vector, self.problem.accumulator.bits, c.dtype.bits)
        is_staged = self.c.is_streamed & is_partial | (self.c.pad_c > 0) | (self.needs_vector & ~is_partial)
        stride = np.where(is_staged, self.c.n1, c.cols if c.layout is not Layout.ROW else c.stride)
        return self.cost(TransferKind.FIXPIPE, rows, cols * bits // 8, stride * bits // 8)

    @cached_property
    def needs_vector(self) -> np.bool_:
        return np.bool_(fusion_in(self.problem, Structure(), self.chip).needs_vector_cores)

    @cached_property
    def conversions(self) -> tuple[Column, Column]:
        """The cycles for which the vector cores convert A and B, and the delay until the cube cores see a phase."""
        timing, c = self.chip.timing, self.c
        own, hbm, piece = np.zeros((3, len(c)))
        stretches = np.where(c.phases > 0, c.phases * c.split_k, 1)
        for axis, is_padded in enumerate((c.pad_a, c.pad_b)):
            if not is_padded.any():
                continue
            storage, factor = self.operand(axis), factors_of(self.problem)[axis]
            inner = np.full(len(c), storage.inner) if factor.is_transposed else -(-storage.inner // stretches)
            length = storage.dtype.bytes(np.minimum(inner, storage.dtype.elements(_LONGEST_PIECE_BYTES)))
            read = self.cost(TransferKind.UB_READ, 64, length, storage.dtype.bytes(storage.stride))
            reads = is_padded * storage.dtype.bytes(storage.batch * storage.rows * storage.cols) / (64 * length)
            write = 64 * round_up(length, BLOCK_BYTES) / timing.ub_write_bytes_per_cycle
            own += reads * np.maximum(read.cycles if self.is_warm else read.miss_cycles, write)
            hbm += reads * read.hbm_bytes / self.chip.hbm_bytes_per_cycle * (not self.is_warm)
            piece += reads * write
        vector_cores, phases = c.cores * VECTOR_CORES_PER_CUBE, np.maximum(c.phases, 1)
        trip = timing.read_latency + timing.miss_latency + timing.write_latency + 2 * timing.cross_core_latency
        delay = trip + np.minimum(piece / vector_cores / phases, 500) + timing.cross_core_latency / 4 * (phases - 1)
        return np.maximum(own / vector_cores, hbm), delay * (own > 0)

    @cached_property
    def vector_tail(self) -> Column:
        """Cycles after the last store, for a reduction or for the last block's hand-off."""
        timing, c, (rows, cols) = self.chip.timing, self.c, self.sides
        trip = timing.cross_core_latency + timing.read_latency + timing.write_latency + 2 * timing.vector_latency
        rate = min(VECTOR_CORES_PER_CUBE * timing.ub_read_bytes_per_cycle, timing.l2_read_bytes_per_cycle)
        per_element = self.problem.accumulator.bits / 8 / rate
        block = rows * cols * (per_element + self.problem.c.dtype.bits / 8 / timing.ub_write_bytes_per_cycle / 4)
        sliced = timing.cross_core_latency + trip + block * self.blocks * c.split_k / c.cores
        sliced += c.split_k * (timing.vector_latency + timing.issue_cycles)
        streamed = np.where(self.blocks < c.cores, timing.cross_core_latency + trip + block * 1.5, 0)
        handed = np.where((c.pad_c > 0) | self.needs_vector, trip + block, 0)
        return np.where(c.slices > 1, sliced, np.maximum(np.where(c.is_streamed, streamed, 0), handed))

    @property
    def time_us(self) -> Column:
        timing, c, a, b = self.chip.timing, self.c, self.reads(0), self.reads(1)
        loads, mmad = self.slice_costs
        latency = timing.read_latency + timing.miss_latency
        load, store = a.step + b.step, self.store.cycles
        step = np.maximum(np.maximum(self.compute, load), (load + latency + self.compute) / c.stages[:, 0])

        # One accumulator stands still while Fixpipe drains it, but for the Mmads that the unit flag overlaps.
        stores = self.tasks + c.is_streamed
        pause = np.where(c.stages[:, 2] > 1, 0, np.maximum(store - mmad, 0))
        pause = np.maximum(pause - np.minimum(self.task_steps, c.stages[:, 0] - 1) * (step - self.compute), 0)
        per_task = np.maximum(step * self.steps / stores + pause, store) * self.fill
        tail = loads + timing.load_latency + timing.mmad_latency + self.compute + np.maximum(store - mmad, 0)
        start = np.maximum(a.first + b.first, a.first_step_hbm + b.first_step_hbm)
        rest = per_task * (stores - 1)
        by_core = start + rest + np.maximum(step * (self.steps / stores - 1), 0)
        by_first_round = a.first_round_hbm + b.first_round_hbm + rest
        written = (
            self.store.l2_bytes * self.blocks * c.split_k / (timing.l2_write_bytes_per_cycle * self.chip.cube_cores)
        )
        by_chip = np.maximum(np.maximum(a.hbm + b.hbm, a.l2 + b.l2), start + written - store)
        # Bounds that are close get in each other's way, so each adds a little to the largest.
        bounds = np.stack([by_core, by_first_round, by_chip])
        body = np.linalg.norm(bounds, 24, axis=0)

        # Conversion overlaps the first task, but for the first phase of the one or the last of the other.
        converting, delay = self.conversions
        hidden = np.minimum(converting, per_task) * (1 - 1 / np.maximum(c.phases, 1))
        body = np.maximum(converting - hidden + body, converting + a.hbm + b.hbm)
        cycles = (
            delay
            + np.where(c.pad_a & c.pad_b, timing.read_latency, latency)
            + body
            + tail
            + timing.write_latency
            + self.vector_tail
        )
        is_mixed = self.is_reduced | (c.pad_a + c.pad_b + c.pad_c + c.prefetch > 0) | self.needs_vector
        launch_us = timing.launch_us + timing.core_launch_us * c.cores + timing.mixed_launch_us * is_mixed
        return launch_us + cycles / self.chip.clock_mhz
