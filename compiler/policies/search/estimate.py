"""A closed-form guess at many schedules' times. It shares the simulator's costs, and skips its events.

It only has to put the good schedules near the top. No result of it is ever reported.
"""

import numpy as np

from ....dialects.cube import SMALL_MMAD_FRACTALS
from ....dialects.machine import FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, Layout, Memory, ceil_div, round_up
from ....dialects.machine.transfers import TransferCost, TransferKind
from ....passes.analysis.footprint import k_per_cycle
from .space import Candidates, Column, Space
from .traffic import Stretch, conversions_of, reads_of
from .work import Work

_ISSUED_PER_SLICE = 3, 4, 14
"""Instructions that do work, flags, and operations of index arithmetic, for one Mmad."""
_PASSES = {"erf": 36, "tanh": 20}
"""About how many vector instructions these steps become."""
_TIE_BREAK = 0.001
_SOFTNESS = 24
"""Bounds that are close get in each other's way. In a norm of this order, each adds a little to the largest."""


def estimate_us(space: Space, candidates: Candidates, is_warm: bool) -> Column:
    """A near tie goes to the schedule with fewer steps and buffers, which is quicker to compile and simulate."""
    c, timing = candidates, space.chip.timing
    work = Work(space.problem, space.chip, candidates, is_warm)
    is_handed_off, is_mixed = space.is_handed_off(c), space.is_mixed(c)
    launch_us = timing.launch_time_us(c.cores, VECTOR_CORES_PER_CUBE * c.cores * is_mixed)
    time_us = launch_us + _cycles(work, is_handed_off) / space.chip.clock_mhz
    return time_us * (1 + _TIE_BREAK * (np.log2(work.steps) + c.stages.sum(axis=1)))


def _cycles(work: Work, is_handed_off: Column) -> Column:
    timing, c, a, b = work.chip.timing, work.c, reads_of(work, 0), reads_of(work, 1)
    loads, mmad, compute = _compute(work)
    store = _store(work, is_handed_off)
    latency = timing.read_latency + np.where(a.hbm + b.hbm > 0, timing.miss_latency, 0)
    stores = work.tasks + (c.is_streamed & (work.blocks > c.cores))
    steps = work.steps / stores

    def task(reads: Stretch) -> tuple[Column, Column]:
        """The cycles of a step, and of a whole task."""
        load = reads.cycles
        step = np.maximum(np.maximum(compute, load), (load + latency + compute) / c.stages[:, 0])
        # One accumulator stands still while Fixpipe drains it, unless the loads were the slower anyway.
        pause = np.where(c.stages[:, 2] > 1, 0, np.maximum(store.cycles - mmad, 0))
        pause = np.maximum(pause - np.minimum(steps, c.stages[:, 0] - 1) * (step - compute), 0)
        return step, np.maximum(step * steps + pause, store.cycles) * work.fill

    (step, first_task), (_, later_task) = task(a.step + b.step), task(a.later_step + b.later_step)
    start = (a.first_step + b.first_step).cycles
    by_core = start + step * np.maximum(steps - 1, 0) + later_task * (stores - 1)
    by_core = np.maximum(by_core, start + _vector_work(work, is_handed_off) * (stores - 1))
    written = store.l2_bytes * work.blocks * c.split_k / timing.l2_write_bytes_per_cycle / work.chip.cube_cores
    by_chip = np.maximum(np.maximum(a.hbm + b.hbm, a.l2 + b.l2), start + written - store.cycles)
    by_chip = np.maximum(by_chip, (a.prefetch + b.prefetch).cycles)
    body = np.linalg.norm([by_core, by_chip], _SOFTNESS, axis=0)

    # Conversion overlaps the first task, but for the first phase of the one or the last of the other.
    converting, delay = conversions_of(work)
    phases = np.maximum(c.phases, 1)
    hidden = np.minimum(converting, first_task) * (1 - 1 / phases)
    body = np.maximum(converting - hidden + body, converting + a.hbm + b.hbm)
    body = np.maximum(body, (phases - 1) * (timing.cross_core_latency + timing.read_latency) + converting / phases)
    tail = loads + timing.load_latency + compute + timing.mmad_latency + np.maximum(store.cycles - mmad, 0)
    return delay + latency + body + tail + timing.write_latency + _vector_tail(work, is_handed_off)


def _compute(work: Work) -> tuple[Column, Column, Column]:
    """The cycles of a mean slice's loads into L0, of its Mmad, and of a whole K tile with the pipes kept full."""
    timing, factors, routes = work.chip.timing, work.problem.factors, work.chip.arch.routes
    slices = ceil_div(work.depth, work.c.k0)
    depth = round_up(work.depth, factors[0].dtype.c0) / slices
    sides = [round_up(side, factor.side_granule) for side, factor in zip(work.sides, factors, strict=True)]
    loads = np.zeros(len(depth))
    for factor, side in zip(factors, sides, strict=True):
        size = side * depth * factor.dtype.bits / 8 / factor.k_per_element
        loads += size / routes[Memory.L1, factor.memory].bytes_per_cycle + size / timing.l1_fill_bytes_per_cycle
        loads += timing.load_gap_cycles
    fractals = sides[0] * sides[1] // FRACTAL_ROWS**2
    barrier = timing.mmad_latency * (fractals < SMALL_MMAD_FRACTALS)
    mmad = fractals * depth / k_per_cycle(work.problem, work.chip) + timing.mmad_gap_cycles + barrier
    round_trip = (loads + timing.load_latency + mmad + timing.mmad_latency) / work.c.stages[:, 1]
    issue = np.dot(_ISSUED_PER_SLICE, (timing.issue_cycles, timing.flag_issue_cycles, timing.index_cycles))
    return loads, mmad, np.maximum(np.maximum(loads, mmad), np.maximum(round_trip, issue)) * slices


def _store(work: Work, is_handed_off: Column) -> TransferCost:
    """Of one block: to C, to a plane of partial sums, or to a slot of the workspace."""
    c, output, (rows, cols) = work.c, work.problem.c, work.sides
    is_in_slot = (c.is_streamed & (work.blocks < c.cores)) | (is_handed_off & (c.slices <= 1))
    is_wide = (c.slices > 1) | (is_in_slot & ((c.pad_c == 0) | bool(work.problem.epilogue)))
    bits = np.where(is_wide, work.problem.accumulator.bits, output.dtype.bits)
    stride = np.where(is_in_slot, c.n1, output.stride if output.layout is Layout.ROW else output.cols)
    return work.cost(TransferKind.FIXPIPE, rows, cols * bits // 8, stride * bits // 8)


def _vector_work(work: Work, is_handed_off: Column) -> Column:
    """The cycles for which a block keeps its two vector cores busy."""
    timing, problem, (rows, cols) = work.chip.timing, work.problem, work.sides
    passes = sum(_PASSES.get(step.op, 1) for step in problem.epilogue.steps) + len(problem.inputs) + 1
    computing = passes / work.chip.arch.vector_elements_per_cycle["add", "f32"]
    reading = (problem.accumulator if problem.epilogue else problem.c.dtype).bits / 8 / timing.ub_read_bytes_per_cycle
    output = problem.c
    stride = output.stride if output.layout is Layout.ROW else output.cols
    writing = work.cost(TransferKind.UB_WRITE, rows, output.dtype.bytes(cols), output.dtype.bytes(stride)).cycles
    return is_handed_off * np.maximum(rows * cols * max(computing, reading), writing) / VECTOR_CORES_PER_CUBE


def _vector_tail(work: Work, is_handed_off: Column) -> Column:
    """The cycles after the last store, for a reduction or for the last block's hand-off."""
    timing, c, (rows, cols) = work.chip.timing, work.c, work.sides
    trip = timing.cross_core_latency + timing.read_latency + timing.write_latency + 2 * timing.vector_latency
    rate = min(VECTOR_CORES_PER_CUBE * timing.ub_read_bytes_per_cycle, timing.l2_read_bytes_per_cycle)
    summing = rows * cols * work.problem.accumulator.bits / 8 / rate
    finishing = _vector_work(work, np.ones(len(c), bool)) * np.minimum(work.blocks / c.cores, 1)
    parts = np.where(c.is_streamed, 1 + c.cores / work.blocks, c.split_k)
    reduction = timing.cross_core_latency + trip + parts * (timing.vector_latency + 2 * timing.issue_cycles)
    reduction = reduction + summing * work.blocks * parts / c.cores + finishing / 2
    is_reduced_last = (c.slices > 1) | (c.is_streamed & (work.blocks < c.cores))
    return np.where(is_reduced_last, reduction, is_handed_off * trip + _vector_work(work, is_handed_off))
