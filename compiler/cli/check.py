"""`cubeline check`."""

import argparse

from .options import add_json, add_shapes, add_source, print_json, program_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    program = program_of(arguments)
    findings = program.check(shapes=arguments.shapes)
    instructions = sum(step.launch.trace.size for step in program.plan(arguments.shapes).steps)
    if arguments.json:
        print_json({"instructions": instructions, "findings": [finding.as_dict() for finding in findings]})
    else:
        count = f"{len(findings) or 'No'} fault{'s' * (len(findings) != 1)}"
        print(*findings, f"{count} in {instructions:,} instructions on {program.chip.name}.", sep="\n")
    return 1 if findings else 0
