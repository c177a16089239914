"""Schedules for grouped, quantised and gated products: a rough estimate ranks the tiles, and the model times a few."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...dialects.errors import CubelineError, ScheduleError
from ...dialects.machine import F32, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, Chip, Layout, Memory, ceil_div, round_up
from ...dialects.machine.transfers import TransferCost, TransferKind, transfer_cost
from ...dialects.spec.form import SCALE_BLOCK, Scales
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Bypass, Padding, Schedule
from ...dialects.spec.storage import Storage
from ...passes.analysis.footprint import can_use_unit_flag, fits, k_granule, k_per_cycle
from ...passes.analysis.layer_legality import MAX_TOTAL_BYTES, can_drain, depth_granule, total_bytes, width_granule
from ...passes.analysis.legality import check_schedule
from ..driver.kernels import launch_of
from .decision import Decision, Pins
from .search.estimate import estimate_us
from .search.policy import Search
from .search.space import Space
from .search.trials import Trials

Sizes = NDArray[Any]
Policy = Callable[[Problem, Chip, Pins], Decision | Schedule]

_TEMPLATE = "Layer"
_HEIGHTS = (16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256)
_USUAL_HEIGHT = 128
_SPARE_COLUMNS = 512
"""Of all groups together, for each core: enough to keep it busy however tall the blocks are."""
_DEPTH_BYTES = (128, 256, 512, 1024)
_WIDEST = 1024
_FINALISTS = 4
_PAD_PHASES = 8
_BUDGET, _CREDIT = 900_000, 1_200_000
"""In simulated instructions: for the finalists, and beyond that for changes to the best of them."""
_CAST_CYCLES = {"f16": 2 / 128, "bf16": 7 / 128, "i8": 2 / 128}
"""About what a vector core takes to widen and scale one weight, by A's type."""
_CHUNK, _CHUNK_CYCLES = 15_000, 80
"""About how many weights it holds at a time, and what each such chunk adds in barriers."""
_STEP_CYCLES = 30
"""About what each tile of K costs beyond its work, in flags and barriers."""


@dataclass(frozen=True)
class LayerPolicy:
    searches: bool = True
    """If not, the estimate alone decides."""
    is_warm: bool = False

    def __call__(self, problem: Problem, chip: Chip, pins: Pins) -> Decision:
        problem = cast(LayerProblem, problem)
        schedules = _legal(problem, chip, pins)
        first = next(schedules)
        trials = Trials(problem, chip, self.is_warm, _BUDGET)
        if not (self.searches and problem.m and problem.n and _can_compare(problem, first, chip) and trials.run(first)):
            return Decision(first, reason="the best tile by the estimate")
        for schedule in islice(schedules, _FINALISTS - 1):
            if trials.can_afford(schedule, 0):
                trials.run(schedule)
        for change in _changes(problem, trials.best):
            changed = replace(trials.best, **change)
            if not change.keys() & pins.keys() and trials.can_afford(changed, _CREDIT):
                trials.run(changed)
        reason = f"the fastest of {len(trials.results)} schedules simulated"
        if problem.is_grouped:
            reason += ", with the rows shared evenly among the groups"
        best = trials.best
        return Decision(
            best,
            reason=reason,
            candidates=trials.ranking(best),
            is_warm=self.is_warm,
            is_extended=trials.is_extended,
            launch=None if problem.is_grouped else trials.launch_of(best),  # The real groups will need another trace.
        )


def _can_compare(problem: LayerProblem, schedule: Schedule, chip: Chip) -> bool:
    """A grouped kernel is only ever simulated whole, which is wasted if no second trial could follow."""
    return not problem.is_grouped or launch_of(problem, schedule, chip).runs_at_most(_BUDGET + _CREDIT)


def standing_in_for(policy: Policy, is_named: bool) -> Policy:
    """The other libraries have no such kernels, so their policies get the search's first guess. A user's own stays."""
    if isinstance(policy, Search):
        return LayerPolicy(is_warm=policy.is_warm)
    return LayerPolicy(searches=False) if is_named else policy


def _changes(problem: LayerProblem, s: Schedule) -> Iterator[dict[str, Any]]:
    """What the estimate cannot tell."""
    (slots, *others), (m1, n1, k1) = s.stages, s.l1
    if m1 > FRACTAL_ROWS and s.pad[0] is Padding.NONE:
        yield {"pad": (Padding.NZ, Padding.NONE, Padding.NONE), "cube_pad": True}
    depth, slots = (k1 // 2, 4) if slots == 2 else (k1 * 2, 2)  # The same room in L1, in other pieces.
    yield {"l1": (m1, n1, depth), "l0": (m1, n1, min(s.l0[2], depth)), "stages": (slots, *others)}
    yield {"swizzle": (s.swizzle[0], 1 - s.swizzle[1])}
    if not problem.is_grouped or m1 >= 2 * problem.m / problem.b.batch:  # Each block of a group would fetch B anew.
        yield {"bypass_l2": Bypass.B}
    if not (problem.is_grouped and s.shuffle_k):  # An uneven routing makes cores share weights, which ShuffleK is for.
        yield {"shuffle_k": not s.shuffle_k}


def _legal(problem: LayerProblem, chip: Chip, pins: Pins) -> Iterator[Schedule]:
    """In the estimate's order. If there is none, it raises why the best was refused."""
    refusal, found = None, False
    tiles = [pins["l1"]] if "l1" in pins else _ranked_tiles(problem, chip, pins)
    own = (_schedule_for(problem, chip, l1, pins) for l1 in tiles)
    for candidate in chain(() if pins else _as_if_plain(problem, chip), own):
        try:
            schedule = replace(candidate, **pins)
            check_schedule(problem, schedule, chip)
        except CubelineError as error:
            refusal = refusal or error
            continue
        found = True
        yield schedule
    if not found:
        raise refusal or ScheduleError(f"no schedule runs {problem}")


def _as_if_plain(problem: LayerProblem, chip: Chip) -> Iterator[Schedule]:
    """A gate alone changes nothing before the epilogue, so the plain search's finer estimate holds for it."""
    if not (problem.is_only_gated and problem.m and problem.n):
        return
    space = Space(problem.product, chip, {"split_k": 1, "stream_k": False})
    candidates = space.outlines()
    has_two_sides = candidates.n1 % (2 * width_granule(problem)) == 0
    candidates = space.completed(candidates[has_two_sides & (candidates.pad_b + candidates.pad_c == 0)])
    if not len(candidates):
        return
    candidates = candidates[np.argsort(estimate_us(space, candidates, is_warm=False), kind="stable")]
    for rank, row in enumerate(candidates.distinct("m1", "n1")[:_FINALISTS].tolist()):
        schedule = space.schedule(candidates, row)
        schedule = replace(schedule, template=_TEMPLATE, unit_flag=schedule.unit_flag and can_drain(problem))
        if schedule.cube_pad:  # The gate starts the vector cores anyway, and they can pad beside the multiply.
            yield replace(schedule, cube_pad=False, pad_phases=_PAD_PHASES, shuffle_k=False)
        if not (schedule.cube_pad and rank):
            yield schedule


def _schedule_for(problem: LayerProblem, chip: Chip, l1: tuple[int, int, int], pins: Pins) -> Schedule:
    if min(l1) < 1:
        raise ScheduleError(f"l1 is {l1}, and must be positive")
    form, product = problem.form, problem.product
    has_two_accumulators = 2 * F32.bytes(l1[0] * l1[1]) <= chip.capacity[Memory.L0C]
    blocks_down = ceil_div(problem.m, l1[0]) + (min(problem.b.batch, problem.m) - 1 if problem.is_grouped else 0)
    tasks = blocks_down * ceil_div(problem.n, l1[1])
    schedule = Schedule(
        template=_TEMPLATE,
        l1=l1,
        l0=l1,
        cores=max(min(chip.cube_cores, tasks), 1),
        swizzle=(max(round(math.sqrt(chip.cube_cores * l1[0] / l1[1])), 1), 1),  # The cores then cover a square.
        stages=pins.get("stages", (2, 2, 2 if has_two_accumulators else 1)),
        shuffle_k=not form.widens and not form.scales.follow_multiply,
        preload=not form.widens and pins.get("stages", (2,))[0] > 1,
        unit_flag=not has_two_accumulators and can_drain(problem) and can_use_unit_flag(product, l1, l1),
        line_reads=0,
    )
    granule, roomy = k_granule(product), _without_reserves(chip)
    for slots in () if "stages" in pins else (3, 4):
        if fits(
            product, deeper := replace(schedule, stages=(slots, *schedule.stages[1:])), l1, (*l1[:2], granule), roomy
        ):
            schedule = deeper
    depths = [depth for depth in range(l1[2], 0, -granule) if l1[2] % depth == 0]
    k0 = next((depth for depth in depths if fits(product, schedule, l1, (*l1[:2], depth), chip)), granule)
    return replace(schedule, l0=(*l1[:2], k0))


@cache
def _without_reserves(chip: Chip) -> Chip:
    return chip.replace(l1_reserved_bytes=chip.settings["l1_bytes"] - chip.usable(Memory.L1))


def _ranked_tiles(problem: LayerProblem, chip: Chip, pins: Pins) -> list[tuple[int, int, int]]:
    """Those that fit, best first, with the best depth for each block."""
    product, form, sides = problem.product, problem.form, 1 if problem.gate is None else 2
    step = width_granule(problem)
    widths = np.arange(step, min(round_up(max(problem.half, 1), step), _WIDEST // sides) + 1, step)
    if form.scales is Scales.BLOCKS:
        widths = np.array([width for width in (32, 64, SCALE_BLOCK) if width % step == 0])
    granule = math.lcm(k_granule(product), depth_granule(problem))
    deepest = round_up((form.scale_depth if form.scales.follow_multiply else 0) or problem.k, granule)
    depths = sorted({min(round_up(problem.a.dtype.elements(size), granule), deepest) for size in _DEPTH_BYTES})
    axes = ([pins["l0"][0]], [pins["l0"][1]]) if "l0" in pins else (_heights(problem, chip), widths * sides)
    m1, n1, k1 = (axis.ravel() for axis in np.meshgrid(*axes, depths, indexing="ij"))

    structure = Schedule(l1=(1, 1, 1), l0=(1, 1, 1), cores=1, stages=pins.get("stages", (2, 2, 1)))
    is_possible = np.minimum(m1, n1) > 0
    if form.scales.follow_multiply:
        is_possible &= total_bytes(problem, m1, n1) <= MAX_TOTAL_BYTES
    m1, n1, k1 = (axis[is_possible] for axis in (m1, n1, k1))
    fitting = fits(product, structure, (m1, n1, k1), (m1, n1, k_granule(product)), _without_reserves(chip))
    cycles = np.where(fitting, _estimate(problem, chip, m1, n1, k1), np.inf)
    best: dict[tuple[int, int], tuple[int, int, int]] = {}
    for row in np.argsort(cycles, kind="stable")[:64].tolist():
        best.setdefault((int(m1[row]), int(n1[row])), (int(m1[row]), int(n1[row]), int(k1[row])))
    return list(best.values())


def _heights(problem: LayerProblem, chip: Chip) -> list[int]:
    """A grouped kernel serves every routing, so it is ready for a group several times as large as the mean."""
    granule = problem.product.factors[0].side_granule
    tallest = round_up(max(problem.m, 1), granule)
    heights = [height for height in _HEIGHTS if height <= tallest and height % granule == 0]
    if not problem.is_grouped:
        return heights
    # Each block down a group waits for the same weights from HBM. Taller ones are narrower, which costs nz nothing.
    is_cube_only = not (problem.form.widens or problem.form.scales.follow_multiply)
    has_tasks_to_spare = problem.b.batch * problem.n >= _SPARE_COLUMNS * chip.cube_cores
    enough = _HEIGHTS[-1] if is_cube_only and has_tasks_to_spare and problem.b.layout is Layout.NZ else _USUAL_HEIGHT
    lowest = min(tallest, enough, round_up(4 * ceil_div(problem.m, problem.b.batch) + 8, FRACTAL_ROWS))
    return [height for height in heights if height >= lowest]


def _estimate(problem: LayerProblem, chip: Chip, m1: Sizes, n1: Sizes, k1: Sizes) -> Sizes:
    """Cycles: the busiest core's slowest pipe, or else L2 or HBM."""
    form, product, timing = problem.form, problem.product, chip.timing
    groups = max(min(problem.b.batch, problem.m), 1)
    rows = max(ceil_div(problem.m, groups), 1)
    down, across = ceil_div(rows, m1), ceil_div(max(problem.n, 1), n1)
    height = round_up(ceil_div(rows, down), FRACTAL_ROWS) if problem.is_grouped else m1
    tasks, steps, weights = groups * down * across, problem.k / k1, n1 * k1

    sides = 1 if problem.gate is None else 2
    a = _read(chip, problem.a, np.minimum(height, rows), k1, to_l1=True)
    b = _read(chip, problem.b, k1, n1 // sides, to_l1=not form.widens)
    b_cycles = sides * (b.cycles + (b.miss_cycles + b.load_cycles - b.cycles) / down)
    pipes = [
        height * weights / (FRACTAL_ROWS**2 * k_per_cycle(product, chip)),
        product.a.dtype.bytes(height * k1) / chip.arch.routes[Memory.L1, Memory.L0A].bytes_per_cycle
        + product.b.dtype.bytes(weights) / chip.arch.routes[Memory.L1, Memory.L0B].bytes_per_cycle,
    ]
    l2_bytes = a.l2_bytes + sides * b.l2_bytes
    if form.widens:
        widened = _read(chip, product.b, k1, n1, to_l1=True, is_dense=True)
        pipes += [a.cycles + widened.cycles, b_cycles / VECTOR_CORES_PER_CUBE]
        pipes.append(_widening_cycles(problem, n1 // sides, k1) * sides)
        l2_bytes = l2_bytes + widened.l2_bytes
    else:
        pipes.append(a.cycles + b_cycles)
    if form.scales.follow_multiply:
        share = k1 / (form.scale_depth or problem.k)
        pipes.append(share * F32.bytes(height * n1) / timing.l2_write_bytes_per_cycle)

    step = np.max(np.broadcast_arrays(*pipes), axis=0) + _STEP_CYCLES
    write = F32.bytes(height * n1) / timing.fixpipe_bytes_per_cycle
    busiest = ceil_div(tasks, chip.cube_cores) * (steps * step + write) + step
    hbm = groups * across * steps * sides * b.hbm_bytes / chip.hbm_bytes_per_cycle
    l2 = tasks * steps * l2_bytes / (timing.l2_read_bytes_per_cycle * chip.cube_cores)
    return np.maximum(busiest, np.maximum(hbm, l2)) + busiest / 10


def _widening_cycles(problem: LayerProblem, cols: Sizes, depth: Sizes) -> Sizes:
    """For each vector core. Its work comes in chunks of whole lines, which never span two scale groups."""
    group = problem.form.scale_group if problem.form.scales is Scales.WEIGHTS else 0
    groups = ceil_div(depth, group) if group else np.ones_like(depth)
    lines, length = problem.b.layout.outer_inner(ceil_div(depth, groups), cols)
    sharers = np.where(groups % VECTOR_CORES_PER_CUBE, VECTOR_CORES_PER_CUBE, 1)
    chunks = ceil_div(ceil_div(lines, sharers), np.maximum(_CHUNK // length, 1)) * groups * sharers
    work = groups * lines * round_up(length, problem.b.dtype.c0) * _CAST_CYCLES[problem.a.dtype.name]
    return (work + chunks * _CHUNK_CYCLES) / VECTOR_CORES_PER_CUBE


def _read(chip: Chip, matrix: Storage, rows: Sizes, cols: Sizes, to_l1: bool, is_dense: bool = False) -> TransferCost:
    """The cost of one tile, which is all of the matrix if it `is_dense`."""
    dtype, (lines, length) = matrix.dtype, matrix.layout.outer_inner(rows, cols)
    stride, kind = length if is_dense else matrix.stride, TransferKind.ND2NZ
    if matrix.layout.is_fractal:
        lines, length, stride = ceil_div(length, dtype.c0), lines * dtype.c0, matrix.stride * dtype.c0
        kind = TransferKind.L1_READ
    kind = kind if to_l1 else TransferKind.UB_READ
    return transfer_cost(chip.timing, kind, lines, dtype.bytes(length), dtype.bytes(stride))
