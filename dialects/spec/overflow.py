"""Integer sums wrap, on every schedule.

The vector cores' sums do, but Mmad's saturate (asc-devkit, `Mmad.md`), at a point that depends on the tiles.
So Mmad is never given a sum that could overflow.
"""

from collections.abc import Iterable

from ..machine import I32, SCALE, DType, ceil_div
from .problem import Problem
from .schedule import Schedule


def bias_may_start_sum(factor: DType, inputs: Iterable[DType]) -> bool:
    """An i32 bias could overflow Mmad. With Fixpipe's scales, the user has agreed to keep it within `bias_room`."""
    return factor.takes_bias and (factor.is_float or SCALE in inputs)


def bias_room(problem: Problem) -> int:
    """The largest bias that no product of integers can take past the end of i32."""
    return max(I32.integers[-1] - problem.k * _largest_term(problem.a.dtype, problem.b.dtype), 0)


def could_saturate(problem: Problem, schedule: Schedule) -> bool:
    """Whether one cube core sums enough of K to overflow."""
    if problem.accumulator.is_float or problem.k <= 1:  # The vector cores do those, with no tile of K.
        return False
    k_tile = schedule.l1[2]
    longest_slice = ceil_div(ceil_div(problem.k, k_tile), schedule.split_k) * k_tile
    return min(problem.k, longest_slice) > deepest_sum(problem.a.dtype, problem.b.dtype)


def safe_split_k(problem: Problem) -> int:
    """Slices of K that cannot overflow, even when each is rounded up to whole tiles."""
    return ceil_div(problem.k, deepest_sum(problem.a.dtype, problem.b.dtype) // 2)


def deepest_sum(a: DType, b: DType) -> int:
    """How many products of these integer types are sure to fit in i32."""
    return I32.integers[-1] // _largest_term(a, b)


def _largest_term(a: DType, b: DType) -> int:
    return a.integers[0] * b.integers[0]
