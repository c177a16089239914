"""The rules that a schedule must keep, each with the reason that a user is given."""

import re
from collections.abc import Iterator
from typing import Any

from ...dialects.cube import MAX_MMAD_EXTENT
from ...dialects.errors import CapacityError, ScheduleError, UnsupportedError
from ...dialects.machine import (
    DTYPES,
    EVENT_IDS,
    F32,
    FRACTAL_ROWS,
    Architecture,
    Chip,
    Memory,
    Mode,
    ceil_div,
    known_chips,
    round_up,
)
from ...dialects.spec.factors import TABLE_SLOTS
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import NO_PADDING, Bypass, Engine, Padding, Resident, Schedule
from ...dialects.sync import CROSS_CORE_COUNTER_LIMIT
from .footprint import (
    as_computed,
    can_prefetch,
    can_use_unit_flag,
    fits,
    footprint,
    k_granule,
    l1_depth_and_stages,
    tables_of,
)
from .layer_legality import layer_objections, missing_for_layer, takes_reserves


def check_supported(problem: Problem, chip: Chip) -> None:
    """Refuses a problem that no schedule can run on this chip, and names the chips that can."""
    if reason := next(_missing_hardware(problem, chip.arch), None):
        able = (other for other in known_chips() if not any(_missing_hardware(problem, other.arch)))
        families = list(dict.fromkeys(re.sub(r"(?<=B)\d.*|(?<=[A-Z])_.*|(?<=_93).*", "", other.soc) for other in able))
        others = f"{', '.join(families)} chips can" if families else "no chip can"
        raise UnsupportedError(f"{chip.name} cannot {reason}; {others}")


def _missing_hardware(problem: Problem, arch: Architecture) -> Iterator[str]:
    if isinstance(problem, LayerProblem):
        yield from missing_for_layer(problem, arch)
        problem = problem.product
    a, b, c = problem.a.dtype, problem.b.dtype, problem.c.dtype
    if problem.k and not arch.k_per_cycle(problem.mode, a, b):
        modes = [mode for mode in Mode if arch.k_per_cycle(mode, a, b)]
        yield f"multiply {problem.mode.describe(a, b)}" + (f", only in {' or '.join(modes)} mode" if modes else "")
    if not problem.can_be_transposed and not problem.c.layout.lines_are_rows:
        yield f"write a sparse product in {problem.c.layout} layout"
    is_turned = (
        problem.factors[0].is_transposed if problem.c.layout.lines_are_rows else problem.factors[1].is_transposed
    )
    if problem.k and a.bits < 8 and is_turned and not arch.loads_any_tile:
        yield f"transpose {a} on its way to L0A (A must be row or nz; for a col C, B must be col or zn)"
    sources, results = zip(*arch.cast_elements_per_cycle, strict=True)
    for dtype in (c, *(DTYPES[step.op] for step in problem.epilogue.steps if step.op in DTYPES)):
        if dtype.name not in results:
            yield f"convert a result to {dtype}"
    for operand in problem.inputs:
        if operand.dtype.name not in sources or operand.dtype.bits < 8:
            yield f"read {operand.dtype} in an epilogue"


def vector_engine_objection(problem: Problem, chip: Chip) -> str | None:
    """Why the vector cores cannot do the product alone."""
    if problem.k > 1:
        return f"the vector cores alone take only K ≤ 1, and K is {problem.k}"
    for operand in (problem.a, problem.b) if problem.k else ():
        if not operand.is_dense or operand.layout.is_fractal:
            return "the vector cores alone take only dense row or col operands"
        if operand.dtype.bits < 8 or all(
            source != operand.dtype.name for source, _ in chip.arch.cast_elements_per_cycle
        ):
            return f"the vector cores cannot widen {operand.dtype}"
    return f"the vector cores alone have no {problem.mode} mode" if problem.k and problem.mode != Mode.PLAIN else None


def check_transposition(problem: Problem, is_transposed: bool) -> None:
    if is_transposed and not problem.can_be_transposed:
        raise ScheduleError("a sparse product cannot be transposed")
    if problem.convolution and not is_transposed:
        raise ScheduleError("a convolution is always transposed: only L0A takes an im2col matrix, so the image is A")


def check_schedule(problem: Problem, schedule: Schedule, chip: Chip) -> None:
    """Refuses a schedule that cannot run this problem on this chip, and says why."""
    check_supported(problem, chip)
    if isinstance(problem, LayerProblem):
        return _check_layer(problem, schedule, chip)
    check_transposition(problem, schedule.transposed)
    problem = as_computed(problem, schedule)
    rules = _vector_objections if schedule.engine is Engine.VECTOR else _cube_objections
    for objections in (_general_objections, rules):
        if reason := next(objections(problem, schedule, chip), None):
            raise ScheduleError(reason)
    if schedule.engine is Engine.CUBE and not fits(problem, schedule, schedule.l1, schedule.l0, chip):
        raise CapacityError(_overflow_message(problem, schedule, chip))


def _check_layer(problem: LayerProblem, schedule: Schedule, chip: Chip) -> None:
    if reason := next(layer_objections(problem, schedule, chip), None):
        raise ScheduleError(reason)
    check_schedule(problem.product, schedule, chip)
    if takes_reserves(problem, schedule, chip):
        raise CapacityError(f"l1 {schedule.l1} leaves no room for what Ascend C reserves in L1")


def _general_objections(problem: Problem, s: Schedule, chip: Chip) -> Iterator[str]:
    available = chip.vector_cores if s.engine is Engine.VECTOR else chip.cube_cores
    if not 1 <= s.cores <= available:
        yield f"cores is {s.cores}, and {chip.name} has {available} {s.engine} cores"
    if min(*s.l1[:2], s.split_k, s.swizzle[0], *s.region, *s.k_depth, *s.stages) < 1:
        yield "l1, split_k, the swizzle's offset, region, k_depth and stages must be at least 1"
    if max(*s.l1, *s.l0, s.split_k, s.swizzle[0], *s.region, *s.k_depth, s.line_reads, s.stream_lead) >= 2**31:
        yield "a schedule's sizes must be below 2147483648"
    if s.swizzle[1] not in (0, 1):
        yield f"the swizzle's direction is 0 or 1, not {s.swizzle[1]}"
    if problem.must_be_transposed:
        yield f"the output's lines must be rows, so this layout needs transposed={not s.transposed}"


def _vector_objections(problem: Problem, s: Schedule, chip: Chip) -> Iterator[str]:
    if reason := vector_engine_objection(problem, chip):
        yield reason
    if s.split_k > 1 or s.stream_k or s.pad != NO_PADDING:
        yield "the vector cores alone neither split K nor pad"


def _cube_objections(problem: Problem, s: Schedule, chip: Chip) -> Iterator[str]:
    if problem.k == 0:
        yield "with K = 0 there is nothing to multiply, so the engine must be vector"
    yield from _tile_objections(problem, s)
    if problem.convolution:
        depth = l1_depth_and_stages(problem.factors[0], s, s.l1[2], problem.k)[0]
        yield from problem.convolution.objections(s.l1[0], depth, problem.a.dtype.c0, chip.arch)
    if s.split_k > (k_tiles := ceil_div(problem.k, s.l1[2])):
        yield f"split_k is {s.split_k}, but K has only {k_tiles} tiles of {s.l1[2]}"
    if s.split_k > 1 and s.stream_k:
        yield "split_k and stream_k exclude each other"
    if s.split_k > 1 and (not problem.c.is_dense or s.pad[2] is not Padding.NONE):
        yield "split_k reduces over a flat output, and this C has gaps between its rows (a stride or padding)"
    if s.cube_sum and s.split_k == 1:
        yield "cube_sum adds up the slices of split_k, which is 1"
    if s.cube_sum and problem.accumulator != F32:
        yield f"cube_sum multiplies the slices' sums by ones, and Mmad takes no {problem.accumulator}"
    if s.stream_k and (s.region != (1, 1) or s.local_c):
        yield "stream_k shares single blocks, so it excludes a region and local_c"
    if s.pad[2] not in (Padding.NONE, Padding.ND) or (s.local_c and s.pad[2] is not Padding.ND):
        yield "C is padded to nd or not at all, and local_c needs it padded"
    for factor, padding in zip(problem.factors, s.pad, strict=False):
        if not factor.takes_padding and padding is not Padding.NONE:
            why = "is already in fractals" if factor.layout.is_fractal else "has 4 bits, scales or indices"
            yield f"{factor.name.upper()} {why}, so it takes no padding"
        if factor.name == "a" and factor.dtype.bits < 8 and factor.is_transposed and not chip.arch.loads_any_tile:
            yield f"{chip.name} cannot transpose {factor.dtype} on its way to L0A"
        if padding is Padding.BLOCK and s.resident == factor.name:
            yield "a resident operand is loaded whole, so it cannot be padded in blocks"
        if padding is Padding.BLOCK and max(s.k_depth) > 1:
            yield "padding in blocks needs both operands at one k_depth"
    if s.cube_pad and (Memory.L1, Memory.GM) not in chip.arch.routes:
        yield f"cube_pad copies from L1 to GM, which {chip.name} cannot"
    if s.cube_pad and ({*s.pad[:2]} - {Padding.NONE} != {Padding.NZ} or s.pad_phases or problem.convolution):
        yield "cube_pad is for a matmul's A or B padded to nz, neither padded otherwise, and no pad_phases"
    if min(s.k_depth) > 1:
        yield "one of the two k_depth values must be 1; raise l1's K instead"
    if s.resident is not Resident.NONE:
        if s.region[s.resident is Resident.B] != 1:
            yield f"a resident {s.resident.upper()} serves one line of blocks, and the region is {s.region}"
        if s.split_k > 1 or s.stream_k or max(s.k_depth) > 1:
            yield "a resident operand holds all of K, so it excludes split_k, stream_k and k_depth"
    l1_events = s.stages[0] * (2 if max(s.k_depth) > 1 else 1) + (s.resident is not Resident.NONE)
    has_bias = "bias" in tables_of(problem, s, chip)
    l0_events = s.stages[1] * (1 + s.has_l0_blocks)
    if max(l1_events + TABLE_SLOTS * has_bias, l0_events + has_bias, s.stages[2]) > EVENT_IDS:
        yield f"stages {s.stages} need more than the {EVENT_IDS} event ids of a pair of pipes"
    if s.preload and s.stages[0] < 2:
        yield "preload needs at least two stages in L1"
    if s.unit_flag and not can_use_unit_flag(problem, s.l0, s.l1):
        yield "the unit flag would hang here: a transposed operand rounds a block past what Fixpipe drains"
    if min(s.line_reads, s.stream_lead) < 0:
        yield "line_reads and stream_lead must be at least 0"
    if s.bypass_l2 is not Bypass.NONE and (s.prefetch or problem.convolution):
        yield "bypass_l2 excludes prefetch and a convolution, which both pass their operands through L2"
    yield from _run_ahead_objections(problem, s, chip)


def _run_ahead_objections(problem: Problem, s: Schedule, chip: Chip) -> Iterator[str]:
    """Of the two ways in which the vector cores work ahead of the cube cores."""
    if (s.prefetch or s.pad_phases) and (problem.convolution or max(s.k_depth) > 1 or s.resident is not Resident.NONE):
        yield "prefetch and pad_phases follow plain K tiles, so they exclude a convolution, k_depth and resident"
    if s.prefetch and not can_prefetch(problem, s.l1, chip):
        yield f"prefetch reads A's and B's tiles into UB, and l1 {s.l1} is too large for that"
    if not 0 <= s.pad_phases <= CROSS_CORE_COUNTER_LIMIT:
        yield f"pad_phases is 0 to {CROSS_CORE_COUNTER_LIMIT}, the most that a cross-core flag counts"
    if s.pad_phases and {*s.pad[:2]} - {Padding.NONE} != {Padding.NZ}:
        yield "pad_phases is for A or B padded to nz, and neither padded otherwise"
    if s.pad_phases > 1 and (s.shuffle_k or s.stream_k):
        yield "more than one of pad_phases needs every core to start at the start of K, without shuffle_k or stream_k"


def _tile_objections(problem: Problem, s: Schedule) -> Iterator[str]:
    granules = FRACTAL_ROWS, FRACTAL_ROWS, k_granule(problem)
    for level, tile in (("l1", s.l1), ("l0", s.l0)):
        if any(size < 1 or size % granule for size, granule in zip(tile, granules, strict=True)):
            yield f"{level} is {tile}, and must be positive multiples of {granules}"
    if any(small > large for small, large in zip(s.l0, s.l1, strict=True)):
        yield f"l0 {s.l0} is larger than l1 {s.l1}"
    if max(round_up(size, problem.a.dtype.square) for size in s.l0) > MAX_MMAD_EXTENT:
        yield f"l0 is {s.l0}, and an Mmad takes at most {MAX_MMAD_EXTENT} each way"
    for factor, padding, side1, side0 in zip(problem.factors, s.pad, s.l1, s.l0, strict=False):
        cuts_fractals = factor.layout.is_fractal or padding in (Padding.NZ, Padding.BLOCK)
        if (side0 < side1 and side0 % factor.side_granule) or (cuts_fractals and side1 % factor.side_granule):
            yield f"tiles would cut {factor.name.upper()}'s fractals; use multiples of {factor.side_granule}"


def _overflow_message(problem: Problem, s: Schedule, chip: Chip) -> str:
    lines = [f"l1 {s.l1} and l0 {s.l0} with stages {s.stages} do not fit {chip.name}:"]
    for memory, buffers in footprint(problem, s, s.l1, s.l0, chip).items():
        if (total := sum(buffers.values())) > chip.capacity[memory]:
            parts = ", ".join(f"{name.upper()} {size:,}" for name, size in buffers.items())
            lines.append(f"  {memory} needs {total:,} bytes ({parts}) and has {chip.capacity[memory]:,}")
    if smaller := _tiles_that_fit(problem, s, chip):
        lines.append(f"  l1 {smaller[0]} with l0 {smaller[1]} fits")
    return "\n".join(lines)


def _tiles_that_fit(problem: Problem, s: Schedule, chip: Chip) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Halves, again and again, the size that most relieves the memories that overflow."""
    granule = k_granule(problem)

    def excess(l1: tuple[Any, ...], l0: tuple[Any, ...]) -> float:
        usage = footprint(problem, s, l1, l0, chip)
        return sum(max(sum(buffers.values()) / chip.capacity[memory] - 1, 0) for memory, buffers in usage.items())

    def halved(tile: tuple[int, ...], axis: int) -> tuple[int, ...]:
        return tuple(min(size, round_up(size // 2, granule)) if i == axis else size for i, size in enumerate(tile))

    l1, l0 = s.l1, s.l0
    while excess(l1, l0):
        options = [(l1, halved(l0, 2))]
        options += [(t, tuple(map(min, t, l0))) for t in (halved(l1, axis) for axis in (2, 1, 0))]
        best = min(options, key=lambda option: excess(*option))
        if excess(*best) >= excess(l1, l0):
            return None
        l1, l0 = best
    return l1, l0
