"""`cubeline calibrate`."""

import argparse
import sys
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...dialects.errors import InputError, UnsupportedError
from ...dialects.machine import DEFAULT_TARGET, chip_named
from ..calibration.probes import probes_for
from ..calibration.results import read_results
from ..calibration.suite import SCRIPT, SUITE_FILE, Suite
from ..reports.files import check_can_write, protecting, write_text
from ..reports.words import printable
from .options import add_json, print_json

if TYPE_CHECKING:
    from ..calibration.card import Calibration


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="the suite's folder")
    parser.add_argument("--write", action="store_true", help="write the suite, with a script that runs it on a card")
    parser.add_argument("--target", help="with --write: the card's SoC, as `npu-smi info` shows it, or a TOML file")
    parser.add_argument("--force", action="store_true", help="with --write: replace files that are not cubeline's")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the fitted target to this TOML file")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.write and arguments.output:
        raise InputError(f"--write only makes the suite; give -o in a second call, after {SCRIPT} has run on the card")
    if not arguments.write and (arguments.target or arguments.force):
        raise InputError("--target and --force go with --write; a fit starts from the target that the suite names")
    if arguments.write:
        _write(arguments)
    else:
        _fit(arguments)


def _write(arguments: argparse.Namespace) -> None:
    chip, directory = chip_named(arguments.target or DEFAULT_TARGET), arguments.directory
    suite = Suite.of(chip, probes_for(chip))
    suite.write(directory, force=arguments.force)
    if arguments.json:
        return print_json({"directory": str(directory), "target": chip.name, "kernels": list(suite.launches)})
    print(printable(f"Wrote {len(suite.launches)} kernels for a {chip.name} to {directory}."))
    print(f"Copy the folder to the card's machine, run `bash {SCRIPT}` there, and copy it back.")


def _fit(arguments: argparse.Namespace) -> None:
    if find_spec("scipy") is None:
        raise UnsupportedError("the fit needs SciPy; install cubeline with its `calibration` extra")
    from ..calibration.card import calibrate

    directory: Path = arguments.directory
    suite = Suite.read(directory)
    if arguments.output:
        with protecting([directory / SUITE_FILE, *directory.rglob("*.csv")]):
            check_can_write(arguments.output)
    calibration = calibrate(suite, read_results(directory, suite))
    if arguments.output:
        write_text(arguments.output, calibration.target_file())
    if arguments.json:
        parameters, kernels = (list(map(asdict, rows)) for rows in (calibration.estimates, calibration.kernels))
        target = {"base": calibration.chip.soc, **dict(calibration.chip.overrides)}
        print_json({"target": target, "parameters": parameters, "kernels": kernels, "warnings": calibration.warnings})
    else:
        _print(calibration)
        print()
        print(printable(f"Wrote {arguments.output}.") if arguments.output else "Give -o to write a target file.")
    for warning in calibration.warnings:
        print(printable(f"cubeline: warning: {warning}"), file=sys.stderr)


def _print(calibration: "Calibration") -> None:
    print(f"{'Parameter':27}{'Before':>8}{'Fitted':>8}{'Error':>10}  Verdict")
    for x in calibration.estimates:
        value, error = ("", "") if x.error is None else (f"{x.value:g}", f"± {float(f'{x.error:.2g}'):g}")
        others = f"; hard to tell from {', '.join(x.entangled_with)}" if x.entangled_with else ""
        kept = ", so the old value stays" if x.keeps_old_value else ""
        print(f"{x.name:27}{x.before:8g}{value:>8}{error:>10}  {x.verdict}{kept}{others}")
    if fitted := [kernel for kernel in calibration.kernels if kernel.is_fitted]:
        worst = max(fitted, key=lambda kernel: abs(kernel.error))
        print(f"\nThe fit used {len(fitted)} kernels. It matches {worst.name} worst, at {worst.error:+.1%}.")
    if tests := [kernel for kernel in calibration.kernels if not kernel.is_fitted]:
        print(f"\n{'Kernel left out of the fit':27}{'Measured':>12}{'Error before':>14}{'after':>8}")
        for x in tests:
            print(f"{x.name:27}{x.measured_us:9.2f} µs{x.before_us / x.measured_us - 1:+14.1%}{x.error:+8.1%}")
