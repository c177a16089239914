"""`cubeline profile`."""

import argparse
import sys

from ..report import Report
from ..views import lines, terminal
from .options import add_json, add_shapes, add_source, print_json, program_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    parser.add_argument("--cache", choices=("cold", "warm"), default="cold", help="warm: operands start in L2")
    group = parser.add_argument_group("the report")
    add_json(parser)
    group.add_argument("--per-core", action="store_true", help="show each core's pipes, not their mean")
    group.add_argument("--ir", action="store_true", help="list the kernel's IR, with each op's cycles")
    group.add_argument("--instructions", action="store_true", help="list every instruction, with its start and end")


def run(arguments: argparse.Namespace) -> None:
    show(program_of(arguments).profile(arguments.cache, shapes=arguments.shapes), arguments)


def show(report: Report, arguments: argparse.Namespace, **more: object) -> None:
    if arguments.json:
        print_json(report.as_dict(instructions=arguments.instructions) | more)
        return
    terminal.show(report, sys.stdout, per_core=arguments.per_core)
    for wanted, listed in ((arguments.ir, lines.annotated_lines), (arguments.instructions, lines.instruction_lines)):
        for number, kernel in enumerate(report.kernels if wanted else (), 1):
            print(f"\nKernel {number}" if len(report.kernels) > 1 else "")
            sys.stdout.writelines(f"{line}\n" for line in listed(kernel))
