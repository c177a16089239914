"""What pinned fields mean for the choice of template."""

from typing import cast

from ....dialects.errors import ScheduleError
from ....dialects.spec.problem import Problem
from ....dialects.spec.schedule import Engine
from ..decision import Pins
from .key import TilingKey
from .templates import DEFINING_FIELDS, Template


def with_implied(pins: Pins) -> Pins:
    """The pins, and the fields that a pinned key or template leaves no choice in."""
    if pins.get("tiling_key") is not None:
        key = TilingKey.unpack(pins["tiling_key"])
        pins = {"template": key.template, "pad": key.pad, **pins}
    if "template" in pins:
        if pins["template"] not in DEFINING_FIELDS:
            raise ScheduleError(f"the catlass policy's templates are {', '.join(Template)}, not {pins['template']!r}")
        if pad := DEFINING_FIELDS[pins["template"]].get("pad"):
            pins = {"pad": pad, **pins}
    return pins


def check_counts(pins: Pins) -> None:
    """Refuses the values that no rule could calculate with. `check_schedule` judges the rest."""
    for name in ("cores", "split_k"):
        if pins.get(name, 1) < 1:
            raise ScheduleError(f"{name} is {pins[name]}, and must be at least 1")
    for name in ("l1", "l0", "stages", "region", "k_depth"):
        # The vector cores' tiles have no depth.
        if name in pins and min(pins[name][:2] if name in ("l1", "l0") else pins[name]) < 1:
            raise ScheduleError(f"{name} is {pins[name]}, and its sizes must be at least 1")


def forced_template(problem: Problem, pins: Pins) -> tuple[Template, str] | None:
    """The only template left, and why."""
    if "template" in pins:
        return Template(pins["template"]), "the template is pinned"
    if problem.k == 0:
        return Template.AIV, "K is 0, so there is nothing to multiply"
    for template, name, is_forced in (
        (Template.AIV, "engine", pins.get("engine") == Engine.VECTOR),
        (Template.SPLIT_K, "split_k", pins.get("split_k", 1) > 1),
        (Template.STREAM_K, "stream_k", pins.get("stream_k")),
        (Template.LOCAL_PADDING_C, "local_c", pins.get("local_c")),
    ):
        if is_forced:
            return template, pinned(name, pins)
    return None


def contradiction(template: Template, problem: Problem, pins: Pins) -> str | None:
    """The pin that rules this template out."""
    if problem.k == 0:
        # A program's pins also reach its elementwise kernels, where those of the cube's pipeline change nothing.
        return None if template is Template.AIV else "K is 0, so there is nothing to multiply"
    for name, value in DEFINING_FIELDS[template].items():
        if pins.get(name, value) != value:
            return f"{pinned(name, pins)}, and it needs {_spelled(value)}"
    for name in ("l1", "l0"):
        if name in pins and template is Template.AIV and pins[name][2] != 0:
            return f"{pinned(name, pins)}, and its tiles have a depth of 0"
        if name in pins and template is not Template.AIV and pins[name][2] < 1:
            return f"{pinned(name, pins)}, and its tiles need a depth of at least 1"
    return None


def pinned(name: str, pins: Pins) -> str:
    return f"{name} is pinned to {_spelled(pins[name])}"


def _spelled(value: object) -> str:
    return f"({', '.join(map(str, cast(tuple[object, ...], value)))})" if isinstance(value, tuple) else str(value)
