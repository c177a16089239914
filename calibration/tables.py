"""Reads the tables of published measurements."""

import argparse
import csv
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cubeline.dialects.errors import CubelineError, InputError
from cubeline.dialects.machine import Chip, chip_named

Row = dict[str, str]

_SOCS = {
    "": "910B2",
    "A2/A3": "910B1",
    "A2-24c-1850MHz": "910B1",
    "A2/A3-1850MHz": "910B1",
    "A2/A3-1800MHz": "910B2",
    "A2/A3-24c": "910B2",
    "A3-24c": "910B1",
    "A2-20c": "910B3",
    "A2/A3-20c": "910B3",
    "950": "950PR",
    "91095": "950PR",
}
"""What we take a source's chip to be, where it names no SoC."""


@dataclass(frozen=True)
class LeftOut:
    source: str
    reason: str


def read_table(path: Path) -> list[Row]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file, restval="") if any(row.values())]
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def reporting_errors(parser: argparse.ArgumentParser) -> Generator[None]:
    """Ends a script with a message if its files are not as they should be."""
    try:
        yield
    except KeyError as error:
        parser.exit(1, f"error: a table lacks {error}\n")
    except (CubelineError, OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


def chip_of(label: str) -> Chip:
    if label == "A2/A3-1650MHz":
        # No platform file has this clock. Its 20 cores and the 0.8 TB/s of its vector kernels are a 910B4's.
        return chip_named("910B4").replace(clock_mhz=1650)
    return chip_named(_SOCS.get(label, label))
