"""What to try next. Each suggestion is a changed problem, which is scheduled and simulated to see what it gains."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...dialects.errors import CubelineError
from ...dialects.machine import FRACTAL_ROWS, Layout, round_up
from ...dialects.spec.operator import Operator
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Schedule
from ...dialects.spec.storage import Storage
from ...passes.programs.outline import bind
from ...runtime.launch import Launch
from ...runtime.timing.memory import Cache
from ...runtime.timing.profile import Profile
from ...runtime.timing.steady_state import within_budget
from ..driver.kernels import launch_of, launch_of_operator
from ..driver.selection import Selector
from ..policies import operators
from .cycles import Advice, KernelReport, Suggestion

_WORTHWHILE = 1.02
"""A smaller speed-up is well within the model's error."""
_ALIGNED_BYTES = 512
"""Lines that start on such a boundary are read fastest; see the transfer costs."""
_FEW_ROWS = 256
"""Up to here, reading the weights can take longer than multiplying by them."""
_MORE_ROWS = 4
_SEARCHED, _HOW_TO_SEARCH = "the search's schedule", "--policy search, with no pins"


class _Change(NamedTuple):
    name: str
    how: str
    problem: Problem


def advice_for(kernel: KernelReport) -> Advice:
    problem, schedule = kernel.problem, kernel.schedule
    if kernel.operator and schedule:
        return _advice_for_operator(kernel, kernel.operator)
    if not (problem and schedule and problem.m and problem.n and problem.k):
        return Advice((), ())
    searched = _Change(_SEARCHED, _HOW_TO_SEARCH, problem)
    changes = [searched] if problem.convolution else [searched, *_changes(problem)]
    found: list[Suggestion] = []
    tried: list[str] = []
    to_beat, is_extended = 1.0, False
    for change in changes:
        try:
            profile = _searched_profile(change.problem, kernel, _warm_operands(kernel, problem, schedule))
        except CubelineError:  # This chip, type or mode cannot have it.
            continue
        time_us, is_extended = profile.time_us, is_extended or profile.is_extended
        speedup = (kernel.time_us / problem.m) / (time_us / change.problem.m)
        if speedup >= _WORTHWHILE * to_beat:
            found.append(Suggestion(change.name, change.how, time_us, speedup, change.problem.m != problem.m))
        else:
            tried.append(change.name)
        if change is searched:  # The other changes are searched too, and must gain more than that alone.
            to_beat = max(speedup, 1.0)
    found.sort(key=lambda each: (each.is_per_row, -each.speedup))
    return Advice(tuple(found), tuple(tried), is_extended)


def _advice_for_operator(kernel: KernelReport, operator: Operator) -> Advice:
    """Its operands have no layouts or strides to choose, so only the schedule can change."""
    chip = kernel.launch.chip
    schedule = operators.decide(operator, chip, {}).schedule
    launch = replace(launch_of_operator(operator, schedule, chip), tables=kernel.launch.tables)
    time = partial(Launch.profile, cache=kernel.profile.memory.cache)
    profile = within_budget(launch, time) if operator.has_equal_tasks else time(launch)
    if (speedup := kernel.time_us / profile.time_us) < _WORTHWHILE:
        return Advice((), (_SEARCHED,), profile.is_extended)
    suggestion = Suggestion(_SEARCHED, _HOW_TO_SEARCH, profile.time_us, speedup, is_per_row=False)
    return Advice((suggestion,), (), profile.is_extended)


def _changes(problem: Problem) -> Iterator[_Change]:
    if not problem.b.layout.is_fractal:
        packed = replace(problem.b, layout=Layout.NZ, leading_stride=None)
        how = "--layout-b nz" + _strides_to_drop(problem, b=packed)
        yield from _changed("NZ weights", how, problem, b=packed)

    matrices = {"a": problem.a, "b": problem.b, "c": problem.c}
    if aligned := {name: _aligned(matrix) for name, matrix in matrices.items() if _aligned(matrix) != matrix}:
        how = " ".join(f"--stride-{name} {matrix.stride}" for name, matrix in aligned.items())
        yield from _changed("aligned rows", how, problem, **aligned)

    if problem.m <= _FEW_ROWS and not problem.tables:
        m = max(_MORE_ROWS * problem.m, FRACTAL_ROWS)
        inputs = tuple(_with_rows(each, m) if each.rows > 1 else each for each in problem.inputs)
        taller = {"a": _with_rows(problem.a, m), "c": _with_rows(problem.c, m)}
        how = f"M = {m}" + _strides_to_drop(problem, **taller)
        yield from _changed("a larger batch", how, problem, inputs=inputs, **taller)


def _strides_to_drop(problem: Problem, **changed: Storage) -> str:
    def has_gaps(matrix: Storage) -> bool:
        return matrix.stride != replace(matrix, leading_stride=None).stride

    dropped = (name for name, matrix in changed.items() if has_gaps(getattr(problem, name)) and not has_gaps(matrix))
    return "".join(f", with no --stride-{name}" for name in dropped)


def _changed(name: str, how: str, problem: Problem, **fields: object) -> Iterator[_Change]:
    """Nothing, if there is no such problem."""
    try:
        yield _Change(name, how, replace(problem, **fields))
    except CubelineError:
        return


def _aligned(matrix: Storage) -> Storage:
    """Short lines stay as they are, since filler would more than double them."""
    unit = matrix.dtype.elements(_ALIGNED_BYTES)
    if matrix.layout.is_fractal or matrix.outer == 1 or 2 * matrix.stride <= unit:
        return matrix
    return replace(matrix, leading_stride=round_up(matrix.stride, unit))


def _with_rows(matrix: Storage, rows: int) -> Storage:
    stride = matrix.leading_stride if matrix.layout.lines_are_rows else None
    return replace(matrix, shape=(*matrix.shape[:-2], rows, matrix.cols), leading_stride=stride)


def _warm_operands(kernel: KernelReport, problem: Problem, schedule: Schedule) -> set[int]:
    """Numbered as the problem has them, since another schedule's kernel may take them in another order."""
    warm = kernel.profile.memory.cache.warm
    return {operand for position, operand in enumerate(bind(problem, schedule).operands) if position in warm}


def _searched_profile(problem: Problem, kernel: KernelReport, warm: set[int]) -> Profile:
    chip, is_warm = kernel.launch.chip, len(warm) == len(problem.operands)
    schedule = Selector("search-warm" if is_warm else "search").decide(problem, chip).schedule
    positions = (position for position, operand in enumerate(bind(problem, schedule).operands) if operand in warm)
    launch = replace(launch_of(problem, schedule, chip), tables=kernel.launch.tables)
    cache = Cache(frozenset(positions))
    return within_budget(launch, lambda launch: launch.profile(cache))
