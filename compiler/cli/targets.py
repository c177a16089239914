"""`cubeline targets`."""

import argparse

from ...dialects.machine import chip_named, known_chips
from .options import add_json, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", help="show every field of this SoC or TOML file, as a target file")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    chips = [chip_named(arguments.target)] if arguments.target else known_chips()
    if arguments.json:
        print_json([{"name": chip.name, "arch": chip.arch.name, **chip.settings} for chip in chips])
    elif arguments.target:
        print(f'base = "{chips[0].soc}"', *(f"{name} = {value}" for name, value in chips[0].settings.items()), sep="\n")
    else:
        print(f"{'SoC':14}{'arch':6}{'cube':>5}{'vector':>8}{'MHz':>6}{'L2 MiB':>8}{'HBM GB/s':>10}")
        for chip in chips:
            sizes = f"{chip.clock_mhz:6.0f}{chip.l2_bytes >> 20:8}{chip.settings['hbm_gb_per_s']:10.0f}"
            print(f"{chip.name:14}{chip.arch.name:6}{chip.cube_cores:5}{chip.vector_cores:8}{sizes}")
