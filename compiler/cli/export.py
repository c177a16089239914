"""`cubeline export`."""

import argparse
import sys
from dataclasses import asdict

from ..reports.words import duration, printable
from .options import add_json, add_shapes, add_source, print_json, program_of, tables_of
from .run import add_inputs, inputs_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument("directory", metavar="DIR", help="where to write the project")
    parser.add_argument("--generic", action="store_true", help="keep sizes as launch arguments, up to those given")
    add_shapes(parser)
    add_inputs(parser)
    parser.add_argument("--data", action="store_true", help="write inputs and the expected result, however large")
    parser.add_argument("--no-check", dest="check", action="store_false", help="export even a kernel that has faults")
    parser.add_argument("--force", action="store_true", help="replace files of the same name that are not cubeline's")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    program = program_of(arguments)
    arrays = inputs_of(program, arguments) if arguments.inputs or arguments.data or arguments.seed else []
    options = {name: getattr(arguments, name) for name in ("shapes", "generic", "check", "force")}
    export = program.export(arguments.directory, *arrays, **options, **({} if arrays else tables_of(arguments)))
    if arguments.json:
        return print_json(asdict(export) | {"directory": str(export.directory)})
    time = "" if export.time_us is None else f", simulated at {duration(export.time_us)}"
    print(printable(f"Wrote Ascend C for a {program.chip.name} to {export.directory}{time}."))
    if export.bounds:
        print(f"At launch, {'; '.join(export.bounds)}.")
    print("Its README.md says how to build and time it. No kernel from cubeline has run on a card yet.")
    for warning in export.warnings:
        print(f"cubeline: warning: {warning}", file=sys.stderr)
