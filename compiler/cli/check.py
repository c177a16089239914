"""`cubeline check`."""

import argparse

from ..driver.tables import described
from ..reports.words import counted
from .options import add_json, add_shapes, add_source, print_json, program_of, tables_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    program = program_of(arguments)
    findings = program.check(shapes=arguments.shapes, **tables_of(arguments))
    plan = program.plan(arguments.shapes, **tables_of(arguments))
    instructions = sum(step.launch.instructions for step in plan.steps)
    if arguments.json:
        tables = {"tables": {name: values.tolist() for name, values in plan.tables.items()}} if plan.tables else {}
        print_json({"instructions": instructions, "findings": [finding.as_dict() for finding in findings], **tables})
    else:
        count = counted(len(findings), "fault") if findings else "No faults"
        covered = "".join(f", with {table}" for table in described(plan))
        print(*findings, f"{count} in {instructions:,} instructions on {program.chip.name}{covered}.", sep="\n")
    return 1 if findings else 0
