"""Asks the rules in order, and completes the winner's choice to a schedule."""

from dataclasses import replace
from typing import Any

from ....dialects.errors import ScheduleError
from ....dialects.machine import Chip
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Schedule
from ....passes.analysis.footprint import can_use_unit_flag
from ....passes.analysis.legality import check_schedule, check_supported, check_transposition
from ..decision import Decision, Pins
from .case import Case
from .fitting import l0_tile
from .key import key_of
from .pins import check_counts, contradiction, forced_template, with_implied
from .rules import RULES, Choice, Selection
from .templates import DEFINING_FIELDS, Template
from .workspace import workspace_bytes

_SWIZZLE_OFFSET = 3


def decide(problem: Problem, chip: Chip, pins: Pins) -> Decision:
    """CATLASS's schedule for the problem, with the pinned fields as they are given."""
    check_supported(problem, chip)
    check_counts(pins)
    pins = {"transposed": problem.must_be_transposed, **with_implied(pins)}
    check_transposition(problem, pins["transposed"])
    computed = problem.transposed if pins["transposed"] else problem
    forced, why_forced = forced_template(computed, pins) or (None, "")
    case = Selection(computed, chip, pins, is_forced=forced is not None)

    declined: list[tuple[str, str]] = []
    for template, rule in RULES.items():
        obstacle = contradiction(template, computed, pins) if forced in (None, template) else why_forced
        answer = obstacle or rule(case)
        if isinstance(answer, Choice):
            schedule = _completed(case, template, answer)
            check_schedule(problem, schedule, chip)
            schedule = _with_key(case, schedule, answer.variant)
            return Decision(schedule, tuple(declined), why_forced or answer.reason, workspace_bytes(computed, schedule))
        declined.append((template.value, answer))
        if template is forced:
            break
    name, why = declined[-1]
    raise ScheduleError(f"{name} cannot run {problem}: {why}")


def _completed(case: Case, template: Template, choice: Choice) -> Schedule:
    fields: dict[str, Any] = {
        "l1": choice.l1,
        "cores": choice.cores,
        "split_k": choice.split_k,
        "pad": choice.pad,
        "region": choice.region,
        "swizzle": (_SWIZZLE_OFFSET, 0 if case.problem.m > case.problem.n else 1),
        **DEFINING_FIELDS[template],
        **case.pins,
        "template": template.value,
    }
    if template is Template.AIV:
        fields.setdefault("l0", choice.l1)
        return Schedule(**fields)
    stages = fields.setdefault("stages", case.buffering.stages)
    l0 = fields.setdefault("l0", l0_tile(case, choice.l1, stages[1]))
    fields.setdefault("preload", stages[0] > 1)
    fields.setdefault("unit_flag", can_use_unit_flag(case.problem, l0, choice.l1))
    return Schedule(**fields)


def _with_key(case: Case, schedule: Schedule, variant: int) -> Schedule:
    key = key_of(case.problem, schedule, variant)
    if schedule.tiling_key not in (None, key):
        actual = "no key" if key is None else f"the key {key:#018x}"
        raise ScheduleError(f"tiling_key is pinned to {schedule.tiling_key:#018x}, but this kernel has {actual}")
    return replace(schedule, tiling_key=key)
