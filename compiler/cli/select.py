"""`cubeline select`."""

import argparse
from dataclasses import asdict
from typing import Any, cast

from ...dialects.errors import InputError
from ..plan import Step
from ..policies.catlass import TilingKey
from ..policies.decision import Decision
from .options import add_json, add_shapes, add_source, print_json, program_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    steps = program_of(arguments).plan(arguments.shapes).steps
    decided = [(step, step.decision) for step in steps if step.decision]
    if not decided:
        raise InputError("this IR has no kernel with a schedule")
    if arguments.json:
        print_json({"kernels": [_as_dict(*each) for each in decided]})
    else:
        print("\n\n".join(_as_text(*each) for each in decided))


def _as_dict(step: Step, decision: Decision) -> dict[str, Any]:
    return {"name": str(step.problem), **asdict(decision), "allocated_workspace_bytes": step.launch.workspace_bytes}


def _plain(value: object) -> object:
    return ", ".join(map(str, cast(tuple[object, ...], value))) if isinstance(value, tuple) else value


def _as_text(step: Step, decision: Decision) -> str:
    schedule = decision.schedule
    rows = {name: _plain(value) for name, value in asdict(schedule).items()}
    rows["tiling_key"] = (
        "none: CATLASS has no such kernel" if schedule.tiling_key is None else TilingKey.unpack(schedule.tiling_key)
    )
    rows["workspace"] = f"{step.launch.workspace_bytes:,} bytes"
    if decision.workspace_bytes is not None:
        rows["workspace"] = (
            f"{decision.workspace_bytes:,} bytes by CATLASS's formula; the kernel uses {rows['workspace']}"
        )
    lines = [f"{step.problem} on {step.launch.chip.name}", *(f"  {name:12}{value}" for name, value in rows.items())]
    lines += [f"{template} declined: {why}" for template, why in decision.declined]
    return "\n".join([*lines, f"{schedule.template}: {decision.reason}"] if decision.reason else lines)
