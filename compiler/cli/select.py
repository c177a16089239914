"""`cubeline select`."""

import argparse
from dataclasses import asdict
from typing import Any

from ...dialects.errors import InputError
from ...dialects.machine import F16
from ...dialects.spec.problem import Problem
from ..driver.plan import Step
from ..policies.catlass import TilingKey
from ..policies.decision import Decision
from ..policies.search.contrast import Contrast, contrasts
from ..reports.words import duration, simulated, speedup, spelled
from .options import add_json, add_shapes, add_source, print_json, program_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    parser.add_argument("--top", type=int, default=3, metavar="N", help="candidates of a search to show (default: 3)")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    described: list[Any] = []
    for step in program_of(arguments).plan(arguments.shapes).steps:
        if step.decision and step.computed:
            count = max(arguments.top, 0)
            if step.problem:
                ranking = contrasts(step.problem, step.launch.chip, step.decision, count)
            else:
                ranking = _plain_ranking(step.decision, count)
            described.append((_as_dict if arguments.json else _as_text)(step, step.decision, ranking))
    if not described:
        raise InputError("this IR has no kernel with a schedule")
    if arguments.json:
        print_json({"kernels": described})
    else:
        print("\n\n".join(described))


def _plain_ranking(decision: Decision, count: int) -> list[Contrast]:
    """Where CATLASS has no choice to compare with: each candidate, by the fields in which they differ."""
    schedules = [asdict(candidate.schedule) for candidate in decision.candidates]
    ranking: list[Contrast] = []
    for rank, (candidate, fields) in enumerate(zip(decision.candidates[:count], schedules, strict=False), 1):
        changes = {name: value for name, value in fields.items() if any(x[name] != value for x in schedules)}
        ranking.append(Contrast(rank, candidate.time_us, False, None, changes, "", None, ""))
    return ranking


def _as_dict(step: Step, decision: Decision, ranking: list[Contrast]) -> dict[str, Any]:
    key = decision.schedule.tiling_key
    return {
        "name": str(step.computed),
        "target": step.launch.chip.name,
        "schedule": asdict(decision.schedule),
        "tiling_key": None if key is None else f"{key:#018x}",  # As a number, jq and JavaScript drop its low bits.
        "reason": decision.reason,
        "declined": dict(decision.declined),
        "workspace_bytes": step.launch.workspace_bytes,
        "catlass_workspace_bytes": decision.workspace_bytes,
        "extended": decision.is_extended,
        "candidates": [asdict(contrast) for contrast in ranking],
    }


def _is_in_catlass(problem: Problem) -> bool:
    """Other problems have keys too, which no card can launch as they are."""
    is_plain = all(x.dtype == F16 and not x.layout.is_fractal for x in (problem.a, problem.b, problem.c))
    return is_plain and problem.batch == 1 and not problem.epilogue


def _as_text(step: Step, decision: Decision, ranking: list[Contrast]) -> str:
    schedule, workspace = decision.schedule, f"{step.launch.workspace_bytes:,} bytes"
    rows = {name: spelled(value) for name, value in asdict(schedule).items()}
    key = schedule.tiling_key
    rows["tiling_key"] = (
        "none: not one of CATLASS's kernels; `cubeline export` writes it as Ascend C"
        if key is None
        else str(TilingKey.unpack(key))
    )
    if decision.workspace_bytes is not None:
        workspace = f"{decision.workspace_bytes:,} bytes by CATLASS's formula; the kernel uses {workspace}"
    lines = [f"{step.computed} on {step.launch.chip.name}"]
    lines += [f"  {name:12}{value}" for name, value in (rows | {"workspace": workspace}).items()]
    if key is not None and step.problem and not _is_in_catlass(step.problem):
        lines += ["", "CATLASS builds this kernel only for one f16 product, in rows or columns and with no epilogue."]
    lines += ["", *(f"{template} declined: {why}" for template, why in decision.declined)]
    if decision.reason:
        lines.append(f"{schedule.template}: {decision.reason}")
    basis = simulated(decision.is_extended) + (", warm L2" if decision.is_warm else "")
    for contrast in ranking:
        name = "CATLASS's choice" if contrast.is_catlass else speedup(contrast.speedup) if contrast.speedup else ""
        changes = ", ".join(f"{field} {spelled(value)}" for field, value in contrast.changes.items())
        time = f"{duration(contrast.time_us)} ({basis})"
        lines += ["", f"{contrast.rank:>3}. {time}  {name}".rstrip(), f"     {changes}"]
        if contrast.range_us:
            fastest, slowest = map(duration, contrast.range_us)
            lines.append(f"     {fastest} to {slowest} across the ranges of the model's unsure parameters")
        if contrast.why:
            lines.append(f"     {contrast.why}")
        if contrast.passed_over:
            lines.append(f"     passed over, as {contrast.passed_over}")
    return "\n".join(lines)
