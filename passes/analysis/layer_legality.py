"""What a grouped, quantised or gated product asks of a chip and a schedule, beyond what its plain product does."""

from collections.abc import Iterator

from ...dialects.machine import DTYPES, F32, FRACTAL_ROWS, Architecture, Chip, Layout, Memory, Number, round_up
from ...dialects.spec.form import SCALE_BLOCK, Scales
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.overflow import deepest_sum
from ...dialects.spec.schedule import NO_PADDING, PLAIN, Padding, Schedule
from ..support.matrix import PITCH_GRANULE
from .footprint import footprint

_FIXED = (
    *("split_k", "stream_k", "cube_sum", "local_c", "region"),
    *("resident", "prefetch", "transposed", "engine"),
)
"""The fields for which these programs have no use."""
MAX_TOTAL_BYTES = 64 * 1024
"""Of a block of scaled sums, half of which stays in each vector core's UB beside the next partial sums."""


def missing_for_layer(problem: LayerProblem, arch: Architecture) -> Iterator[str]:
    sources, results = zip(*arch.cast_elements_per_cycle, strict=True)
    if problem.form.widens and problem.b.dtype.name not in sources:
        yield f"widen {problem.b.dtype} weights"
    steps = (*problem.epilogue.steps, *(problem.gate.steps if problem.gate else ()))
    for dtype in (problem.c.dtype, *(DTYPES[step.op] for step in steps if step.op in DTYPES)):
        if dtype.name not in results:
            yield f"convert a result to {dtype}"


def width_granule(problem: LayerProblem) -> int:
    """What the columns of a task, on each side of a gate, are a multiple of."""
    b = problem.b
    return max(problem.product.factors[1].side_granule, b.dtype.c0 if b.layout is Layout.NZ else FRACTAL_ROWS)


def depth_granule(problem: LayerProblem) -> int:
    """Weights are converted in whole panels."""
    return problem.b.dtype.c0 if problem.form.widens else 1


def total_bytes(problem: LayerProblem, rows: Number, cols: Number) -> Number:
    """What a block of scaled sums takes of both vector cores' UB."""
    return F32.bytes(rows * round_up(cols, PITCH_GRANULE * (1 if problem.gate is None else 2)))


def can_drain(problem: LayerProblem) -> bool:
    """Whether Fixpipe reads every fractal that Mmad writes, as the unit flag needs."""
    return round_up(problem.half, FRACTAL_ROWS) % problem.product.factors[1].side_granule == 0


def layer_objections(problem: LayerProblem, s: Schedule, chip: Chip) -> Iterator[str]:
    form, sides = problem.form, 1 if problem.gate is None else 2
    for name in _FIXED:
        if getattr(s, name) != getattr(PLAIN, name):
            yield f"a grouped, quantised or gated product has no use for {name}"
    if s.pad[1:] != NO_PADDING[1:] or s.pad[0] is Padding.BLOCK:
        yield "a grouped, quantised or gated product pads only A, to nd or nz"
    if s.pad_phases and not problem.is_only_gated:
        yield "pad_phases follows one pass over K, so it excludes groups and quantised weights"
    if s.has_l0_blocks:
        yield f"a grouped, quantised or gated product multiplies a whole block at once, so l0 starts like l1 {s.l1}"
    if s.l1[1] % (sides * width_granule(problem)) or s.l1[2] % depth_granule(problem):
        granules = f"{sides * width_granule(problem)} and {depth_granule(problem)}"
        yield f"l1 is {s.l1}, and for these weights its N and K must be multiples of {granules}"
    if form.widens and (s.preload or s.shuffle_k or max(s.k_depth) > 1):
        yield "weights are widened one tile at a time, in order, which excludes preload, shuffle_k and k_depth"
    if form.scales is Scales.BLOCKS and s.l1[1] >= sides and SCALE_BLOCK % (s.l1[1] // sides):
        yield f"a task's columns share one block scale, so their number must divide {SCALE_BLOCK}"
    if form.scales.follow_multiply and total_bytes(problem, *s.l1[:2]) > MAX_TOTAL_BYTES:
        yield f"the scaled sums of a block of l1 {s.l1} take more than {MAX_TOTAL_BYTES:,} bytes of ub"
    if s.unit_flag and not can_drain(problem):
        yield "the unit flag would hang here: a transposed operand rounds a block past what Fixpipe drains"
    summed = (form.scale_depth if form.scales.follow_multiply else 0) or problem.k
    if not problem.a.dtype.is_float and summed > deepest_sum(problem.a.dtype, problem.b.dtype):
        yield f"an integer sum over K = {summed:,} could saturate, and this kind of product cannot split K"


def takes_reserves(problem: LayerProblem, s: Schedule, chip: Chip) -> bool:
    """These kernels mostly have both kinds of core, so they keep out of what such a kernel loses of L1."""
    return sum(footprint(problem.product, s, s.l1, s.l0, chip)[Memory.L1].values()) > chip.usable(Memory.L1)
