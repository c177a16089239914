"""The global memory that CATLASS asks for, beyond the operands."""

from ....dialects.machine import FRACTAL_ROWS, round_up
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Padding, Schedule
from ....dialects.spec.storage import Storage

_LEAST_SCRATCH_BYTES = 2 * 2**20
_ND_ALIGNMENT_BYTES = 512
_STREAM_SLOTS = 2
_RING_SLOTS = 4


def workspace_bytes(problem: Problem, schedule: Schedule) -> int:
    """Padded A, padded B, and what the template keeps of C. `problem` is the product as computed."""
    inputs = sum(
        _padded_bytes(storage.effective, padding, factor.orient(side, schedule.l1[2]))
        for factor, storage, padding, side in zip(
            problem.factors, (problem.a, problem.b), schedule.pad, schedule.l1, strict=False
        )
    )
    return inputs + _output_bytes(problem, schedule)


def _output_bytes(problem: Problem, schedule: Schedule) -> int:
    m1, n1, _ = schedule.l1
    if schedule.split_k > 1:
        scratch = problem.accumulator.bytes(problem.batch * problem.m * problem.n * schedule.split_k)
    elif schedule.stream_k:
        scratch = problem.accumulator.bytes(_STREAM_SLOTS * m1 * n1 * schedule.cores)
    elif schedule.local_c:
        strip = m1 * schedule.region[0] * n1 * schedule.region[1]
        return max(_LEAST_SCRATCH_BYTES, problem.c.dtype.bytes(_RING_SLOTS * strip * schedule.cores))
    else:
        return _padded_bytes(problem.c, schedule.pad[2], (m1, n1))
    return max(_LEAST_SCRATCH_BYTES, scratch) + _padded_bytes(problem.c, schedule.pad[2], (m1, n1))


def _padded_bytes(storage: Storage, padding: Padding, tile: tuple[int, int]) -> int:
    if padding is Padding.NONE:
        return 0
    lines, length = {
        Padding.ND: (1, storage.dtype.elements(_ND_ALIGNMENT_BYTES)),
        Padding.BLOCK: storage.layout.outer_inner(*tile),
        Padding.NZ: (FRACTAL_ROWS, storage.dtype.c0),
    }[padding]
    return storage.dtype.bytes(storage.batch * round_up(storage.outer, lines) * round_up(storage.inner, length))
