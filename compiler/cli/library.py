"""`cubeline library`."""

import argparse
from pathlib import Path

from ...dialects.machine import DEFAULT_TARGET
from ..driver.library import LAUNCH_MAP, KernelLibrary
from .options import add_json, add_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)
    add_target(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    library = KernelLibrary(arguments.target or DEFAULT_TARGET)
    library.write(arguments.folder)
    launch_map: Path = arguments.folder / LAUNCH_MAP
    if arguments.json:
        print(launch_map.read_text(encoding="utf-8"), end="")
    else:
        print(f"Wrote {len(library.keys)} kernels for architecture {library.chip.arch}, and {launch_map}.")
