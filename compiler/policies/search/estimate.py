"""A closed-form guess at many schedules' times. It shares the simulator's costs, and skips its events.

It only has to put the good schedules near the top. No result of it is ever reported.
"""

from dataclasses import dataclass

import numpy as np

from ....dialects.cube import SMALL_MMAD_FRACTALS
from ....dialects.dma import STRIDE_LIMIT
from ....dialects.machine import F32, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, Layout, Memory, Mode, ceil_div, round_up
from ....dialects.machine.transfers import TransferCost, TransferKind
from ....passes.analysis.footprint import k_per_cycle
from ....passes.mapping.cube_sum import FEW_PARTS, LONGEST_PIECE, LONGEST_PIECE_WITH_INPUTS, PIECE_GRANULE
from .space import Candidates, Column, Space
from .traffic import conversions_of, cube_conversions_of, reads_of
from .work import Work

_ISSUED_PER_SLICE = 3, 4, 14
"""Instructions that do work, flags, and operations of index arithmetic, for one Mmad."""
_PASSES = {"erf": 36, "tanh": 20}
"""About how many vector instructions these steps become."""
_TIE_BREAK = 0.001
_SOFTNESS = 24
"""Bounds that are close get in each other's way. In a norm of this order, each adds a little to the largest."""


@dataclass(frozen=True, eq=False)
class Terms:
    """What each candidate's time is made of, in cycles."""

    launch: Column
    latency: Column
    """Of a read from GM."""
    first_load: Column
    """Of the first K tile into L1, before which nothing can be multiplied."""
    load: Column
    """Of a mean K tile of the first task."""
    later_load: Column
    l0_loads: Column
    """For one slice of a K tile. The next two are its like."""
    mmad: Column
    issue: Column
    store: Column
    """Of one block."""
    hbm: Column
    """For which all cores' transfers keep it busy. The next two are its like."""
    l2_reads: Column
    l2_writes: Column
    prefetch: Column
    conversion: Column
    """Of A and B, by the vector cores."""
    conversion_delay: Column
    """Until the cube cores see a phase of that."""
    cube_conversion: Column
    vector_work: Column
    """For which a block keeps its two vector cores busy."""
    vector_tail: Column
    """After the last store. So is the next."""
    cube_sum: Column


def estimate_us(space: Space, candidates: Candidates, is_warm: bool) -> Column:
    """A near tie goes to the schedule with fewer steps and buffers, which is quicker to compile and simulate."""
    work = Work(space.problem, space.chip, candidates, is_warm)
    time_us = cycles_of(work, terms_of(space, work)) / space.chip.clock_mhz
    return time_us * (1 + _TIE_BREAK * (np.log2(work.steps) + candidates.stages.sum(axis=1)))


def terms_of(space: Space, work: Work) -> Terms:
    chip, timing, c, is_handed_off = work.chip, work.chip.timing, work.c, space.is_handed_off(work.c)
    a, b, store = reads_of(work, 0), reads_of(work, 1), _store(work, is_handed_off)
    (l0_loads, mmad), (conversion, conversion_delay) = _slice(work), conversions_of(work)
    vector_work = _vector_work(work)
    issue = np.dot(_ISSUED_PER_SLICE, (timing.issue_cycles, timing.flag_issue_cycles, timing.index_cycles))
    return Terms(
        launch=timing.launch_time_us(*space.launched(c)) * chip.clock_mhz,
        latency=timing.read_latency + np.where(a.hbm + b.hbm > 0, timing.miss_latency, 0),
        first_load=(a.first_step + b.first_step).cycles,
        load=(a.step + b.step).cycles,
        later_load=(a.later_step + b.later_step).cycles,
        l0_loads=l0_loads,
        mmad=mmad,
        issue=np.full(len(c), issue),
        store=store.cycles,
        hbm=a.hbm + b.hbm,
        l2_reads=a.l2 + b.l2,
        l2_writes=store.l2_bytes * work.blocks * c.split_k / timing.l2_write_bytes_per_cycle / chip.cube_cores,
        prefetch=(a.prefetch + b.prefetch).cycles,
        conversion=conversion,
        conversion_delay=conversion_delay,
        cube_conversion=cube_conversions_of(work),
        vector_work=is_handed_off * vector_work,
        vector_tail=np.where(c.cube_sum, 0, _vector_tail(work, is_handed_off, vector_work)),
        cube_sum=np.where(c.cube_sum, _cube_sum(work) if c.cube_sum.any() else 0, 0),
    )


def cycles_of(work: Work, t: Terms) -> Column:
    """Adds the terms that follow each other, and takes the longest of those that overlap."""
    timing, c = work.chip.timing, work.c
    round_trip = (t.l0_loads + timing.load_latency + t.mmad + timing.mmad_latency) / c.stages[:, 1]
    compute = np.max([t.l0_loads, t.mmad, round_trip, t.issue], axis=0) * ceil_div(work.depth, c.k0)
    drain = np.maximum(t.store - t.mmad, 0)
    stores = work.tasks + (c.is_streamed & (work.blocks > c.cores))
    steps = work.steps / stores

    def task(load: Column) -> tuple[Column, Column]:
        """The cycles of a step, and of a whole task."""
        step = np.max([compute, load, (load + t.latency + compute) / c.stages[:, 0]], axis=0)
        # One accumulator stands still while Fixpipe drains it, unless the loads were the slower anyway.
        pause = np.where(c.stages[:, 2] > 1, 0, drain)
        pause = np.maximum(pause - np.minimum(steps, c.stages[:, 0] - 1) * (step - compute), 0)
        return step, np.maximum(step * steps + pause, t.store) * work.fill

    (step, first_task), (_, later_task) = task(t.load), task(t.later_load)
    by_core = step * np.maximum(steps - 1, 0) + later_task * (stores - 1)
    by_core = t.first_load + np.maximum(by_core, t.vector_work * (stores - 1))
    by_chip = np.max([t.hbm, t.l2_reads, t.first_load + t.l2_writes - t.store, t.prefetch], axis=0)
    body = np.linalg.norm([by_core, by_chip], _SOFTNESS, axis=0)

    # Conversion overlaps the first task, but for the first phase of the one or the last of the other.
    phases = np.maximum(c.phases, 1)
    hidden = np.minimum(t.conversion, first_task) * (1 - 1 / phases)
    body = np.maximum(t.conversion - hidden + body, t.conversion + t.hbm)
    body = np.maximum(body, (phases - 1) * (timing.cross_core_latency + timing.read_latency) + t.conversion / phases)
    head = t.launch + t.cube_conversion + t.conversion_delay + t.latency
    tail = t.l0_loads + timing.load_latency + compute + timing.mmad_latency + drain + timing.write_latency
    return head + body + tail + t.vector_tail + t.cube_sum


def _slice(work: Work) -> tuple[Column, Column]:
    """The cycles of a mean slice's loads into L0, and of its Mmad."""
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
    return loads, mmad


def _store(work: Work, is_handed_off: Column) -> TransferCost:
    """Of one block: to C, to a plane of partial sums, or to a slot of the workspace."""
    c, output, (rows, cols) = work.c, work.problem.c, work.sides
    is_in_slot = (c.is_streamed & (work.blocks < c.cores)) | (is_handed_off & (c.slices <= 1))
    is_wide = (c.slices > 1) | (is_in_slot & ((c.pad_c == 0) | bool(work.problem.epilogue)))
    bits = np.where(is_wide, work.problem.accumulator.bits, output.dtype.bits)
    stride = np.where(is_in_slot, c.n1, output.stride if output.layout is Layout.ROW else output.cols)
    return work.cost(TransferKind.FIXPIPE, rows, cols * bits // 8, stride * bits // 8)


def _cube_sum(work: Work) -> Column:
    """The cycles after the last store, in which the cube cores multiply the parts by a row of ones."""
    chip, c, problem, timing = work.chip, work.c, work.problem, work.chip.timing
    total = problem.batch * problem.m * problem.n
    line, longest = (problem.n, LONGEST_PIECE_WITH_INPUTS) if problem.inputs else (problem.m * problem.n, LONGEST_PIECE)
    width = np.minimum(round_up(ceil_div(total, c.cores), PIECE_GRANULE), min(line, longest))
    pieces = ceil_div(total // line * ceil_div(line, width), c.cores)
    is_few, stride = c.split_k <= FEW_PARTS, round_up(total, PIECE_GRANULE * 4)
    at_once = np.where(is_few | (stride >= STRIDE_LIMIT), 1, c.split_k)
    kind = np.where(is_few, TransferKind.L1_READ, TransferKind.ND2NZ)
    read = work.cost(kind, at_once, F32.bytes(width), F32.bytes(stride)).cycles * c.split_k / at_once
    depth = round_up(c.split_k, F32.c0)
    load = F32.bytes(depth * width) / chip.arch.routes[Memory.L1, Memory.L0B].bytes_per_cycle
    mmad = width / FRACTAL_ROWS * depth / chip.arch.k_per_cycle(Mode.PLAIN, F32, F32)
    latencies = timing.read_latency + timing.load_latency + timing.mmad_latency + timing.write_latency
    first = read + load + mmad + timing.fixpipe_cycles + latencies
    return timing.cross_core_latency + first + (pieces - 1) * np.maximum(np.maximum(read, load), mmad)


def _vector_work(work: Work) -> Column:
    """The cycles for which a block keeps its two vector cores busy, if they finish it."""
    timing, problem, (rows, cols) = work.chip.timing, work.problem, work.sides
    passes = sum(_PASSES.get(step.op, 1) for step in problem.epilogue.steps) + len(problem.inputs) + 1
    computing = passes / work.chip.arch.vector_elements_per_cycle["add", "f32"]
    reading = (problem.accumulator if problem.epilogue else problem.c.dtype).bits / 8 / timing.ub_read_bytes_per_cycle
    output = problem.c
    stride = output.stride if output.layout is Layout.ROW else output.cols
    writing = work.cost(TransferKind.UB_WRITE, rows, output.dtype.bytes(cols), output.dtype.bytes(stride)).cycles
    return np.maximum(rows * cols * max(computing, reading), writing) / VECTOR_CORES_PER_CUBE


def _vector_tail(work: Work, is_handed_off: Column, vector_work: Column) -> Column:
    """The cycles after the last store, for a reduction or for the last block's hand-off."""
    timing, c, (rows, cols) = work.chip.timing, work.c, work.sides
    trip = timing.cross_core_latency + timing.read_latency + timing.write_latency + 2 * timing.vector_latency
    rate = min(VECTOR_CORES_PER_CUBE * timing.ub_read_bytes_per_cycle, timing.l2_read_bytes_per_cycle)
    summing = rows * cols * work.problem.accumulator.bits / 8 / rate
    finishing = vector_work * np.minimum(work.blocks / c.cores, 1)
    parts = np.where(c.is_streamed, 1 + c.cores / work.blocks, c.split_k)
    reduction = timing.cross_core_latency + trip + parts * (timing.vector_latency + 2 * timing.issue_cycles)
    reduction = reduction + summing * work.blocks * parts / c.cores + finishing / 2
    is_reduced_last = (c.slices > 1) | (c.is_streamed & (work.blocks < c.cores))
    return np.where(is_reduced_last, reduction, is_handed_off * (trip + vector_work))
