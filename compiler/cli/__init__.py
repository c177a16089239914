"""The `cubeline` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from .process import exit_status, guarding_files, spare_the_collector

COMMANDS = {
    "run": "compile, run on given or seeded inputs, compare with NumPy, and report",
    "profile": "simulate cycles, without data",
    "compile": "print the IR, after any pass",
    "export": "write an Ascend C project, to build with CANN and time on a card",
    "check": "find races, hangs and overflows, without data",
    "dump": "print a buffer as a matrix, at a chosen instruction",
    "select": "show the schedule, and why it was chosen",
    "sweep": "rank the matmuls of a table of shapes, a real profile or a model's config.json",
    "library": "write every kernel of the catlass policy, and the launch map",
    "calibrate": "write kernels that measure a card, or fit a target file to their profile",
    "targets": "list the chips",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        spare_the_collector()
    return exit_status("cubeline", lambda: _run(sys.argv[1:] if argv is None else list(argv)))


def _run(words: list[str]) -> int | None:
    parser = argparse.ArgumentParser(
        prog="cubeline", description="Compiles matmuls for Ascend NPUs, and runs them on a model of the chip."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:  # The others' imports would only slow the start.
            module = import_module(f".{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    with guarding_files(arguments):
        return arguments.run(arguments)
