"""`cubeline profile`."""

import argparse

from ..report import Report
from .options import add_json, add_shapes, add_source, print_json, program_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_shapes(parser)
    parser.add_argument("--cache", choices=("cold", "warm"), default="cold", help="warm: operands start in L2")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    show(program_of(arguments).profile(arguments.cache, shapes=arguments.shapes), arguments)


def show(report: Report, arguments: argparse.Namespace, **more: object) -> None:
    if arguments.json:
        print_json(report.as_dict() | more)
    else:
        print(f"{report.cycles:,} cycles, {report.time_us:.2f} µs on {report.chip.name} (simulated)")
