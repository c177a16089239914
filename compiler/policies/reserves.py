"""Keeps a decision out of the top of L1, which a kernel with both kinds of core loses."""

from collections.abc import Callable
from contextlib import suppress

from ...dialects.errors import ScheduleError
from ...dialects.machine import Chip, Memory
from ...dialects.spec.layer import LayerProblem
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import NO_PADDING, Engine, Schedule
from ...passes.analysis.footprint import as_computed, footprint, fusion_in
from .decision import Decision


def takes_reserved_l1(problem: Problem, s: Schedule, chip: Chip) -> bool:
    if s.engine is Engine.VECTOR or isinstance(problem, LayerProblem):  # No legal schedule of a layer does.
        return False
    problem, structure = as_computed(problem, s), s.structure
    if sum(footprint(problem, structure, s.l1, s.l0, chip)[Memory.L1].values()) <= chip.usable(Memory.L1):
        return False
    is_converted = s.pad != NO_PADDING or problem.convolution is not None or problem.c.layout.is_fractal
    return is_converted or s.prefetch or fusion_in(problem, structure, chip).needs_vector_cores


def clear_of_reserves(decide: Callable[[Chip], Decision], problem: Problem, chip: Chip) -> Decision:
    """CATLASS's rules fill L1 before they know what else the kernel does, so they may have to be asked again.

    If pins leave no smaller tile, the first answer stands, and the checks tell whether it touches those bytes.
    """
    decision = decide(chip)
    if takes_reserved_l1(problem, decision.schedule, chip):
        with suppress(ScheduleError):
            return decide(chip.replace(l1_reserved_bytes=chip.settings["l1_bytes"] - chip.usable(Memory.L1)))
    return decision
