"""Schedules for the kernels that are not one product. CATLASS's rules and custom policies know only products."""

from ...dialects.machine import Chip, ceil_div
from ...dialects.spec.attention import AttentionProblem
from ...dialects.spec.operator import Operator
from ...dialects.spec.reduction import Reduction
from ...dialects.spec.schedule import Engine, Schedule
from . import attention
from .decision import Decision, Pins


def decide(operator: Operator, chip: Chip, pins: Pins) -> Decision:
    if isinstance(operator, AttentionProblem):
        return attention.decide(operator, chip, pins)
    assert isinstance(operator, Reduction)
    return Decision(_share_rows(operator, chip), reason="the vector cores share the rows evenly")


def _share_rows(reduction: Reduction, chip: Chip) -> Schedule:
    terms = reduction.terms
    rows = max(ceil_div(terms.m, max(chip.vector_cores // max(terms.batch, 1), 1)), 1)
    cores = min(max(terms.batch * ceil_div(terms.m, rows), 1), chip.vector_cores)
    tile = rows, terms.n, 0
    return Schedule(template="Reduction", l1=tile, l0=tile, cores=cores, engine=Engine.VECTOR)
