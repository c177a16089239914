"""Which schedules an attention kernel can have."""

from collections.abc import Iterator
from dataclasses import fields, replace

from ...dialects.machine import F32, FRACTAL_ROWS, VECTOR_CORES_PER_CUBE, Chip, Memory, ceil_div, round_up
from ...dialects.spec.attention import AttentionProblem
from ...dialects.spec.schedule import Bypass, Schedule
from ..support.matrix import PITCH_GRANULE

PLAIN_ATTENTION = Schedule(
    template="Attention", l1=(16, 16, 16), l0=(16, 16, 16), cores=1, shuffle_k=False, preload=False, line_reads=0
)
CHOICES = "l1", "l0", "cores", "split_k", "swizzle", "stages", "local_c", "unit_flag", "bypass_l2"
"""The fields that an attention kernel reads. The others are as in `PLAIN_ATTENTION`."""
_MAX_QUERIES, _MAX_KEYS, _MAX_PARTS = 256, 2048, 4096
_OUTPUT_SHARE_OF_UB = 1 / 3


def footprint(problem: AttentionProblem, schedule: Schedule) -> dict[Memory, int]:
    """Bytes in the cube core's memories. Each of the two products has buffers of its own."""
    (queries, keys, k1), (_, n0, k0), (l1_slots, l0_slots, accumulators) = schedule.l1, schedule.l0, schedule.stages
    resident = queries * (round_up(problem.head_dim, FRACTAL_ROWS) + keys)
    return {
        Memory.L1: problem.dtype.bytes(resident + 2 * l1_slots * n0 * k1),
        Memory.L0A: problem.dtype.bytes(2 * l0_slots * queries * k0),
        Memory.L0B: problem.dtype.bytes(2 * l0_slots * n0 * k0),
        Memory.L0C: F32.bytes(2 * accumulators * queries * n0),
    }


def output_fits_ub(problem: AttentionProblem, queries: int, chip: Chip) -> bool:
    elements = ceil_div(queries, VECTOR_CORES_PER_CUBE) * round_up(problem.value_dim, PITCH_GRANULE)
    return F32.bytes(elements) <= chip.usable(Memory.UB) * _OUTPUT_SHARE_OF_UB


def objections(problem: AttentionProblem, schedule: Schedule, chip: Chip) -> Iterator[str]:
    unread = replace(schedule, template=PLAIN_ATTENTION.template, **{x: getattr(PLAIN_ATTENTION, x) for x in CHOICES})
    for name in (field.name for field in fields(Schedule)):
        if getattr(unread, name) != getattr(PLAIN_ATTENTION, name):
            yield f"{name} means nothing to attention, whose schedule has {', '.join(CHOICES)}"
    (queries, keys, k1), (m0, n0, k0) = schedule.l1, schedule.l0
    if any(size < 1 or size % FRACTAL_ROWS for size in (*schedule.l1, *schedule.l0)):
        yield f"the sizes in l1 and l0 are positive multiples of {FRACTAL_ROWS}"
    if queries > _MAX_QUERIES or keys > _MAX_KEYS:
        yield f"a task has at most {_MAX_QUERIES} queries, and a step at most {_MAX_KEYS} keys"
    if m0 != queries or k0 > k1:
        yield f"l0 has all {queries} queries of l1, and is no deeper than its {k1}"
    if not 1 <= schedule.cores <= chip.cube_cores:
        yield f"cores is from 1 to {chip.cube_cores}"
    if not 1 <= schedule.split_k <= _MAX_PARTS:
        yield f"split_k is from 1 to {_MAX_PARTS}"
    if min(*schedule.stages, schedule.swizzle[0]) < 1 or schedule.swizzle[1] not in (0, 1):
        yield "the stages and the swizzle's thickness are at least 1, and its direction is 0 or 1"
    if schedule.bypass_l2 not in (Bypass.NONE, Bypass.B):
        yield "only the keys and values, which count as b, can bypass L2"
    if not schedule.local_c and not output_fits_ub(problem, queries, chip):
        yield f"the output of {queries} queries leaves too little of ub to work in; use fewer, or local_c"
    for memory, size in footprint(problem, schedule).items():
        if size > chip.usable(memory):
            yield f"these tiles and stages need {size:,} bytes of {memory}, which has {chip.usable(memory):,}"
