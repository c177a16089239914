"""The suite as a program: written to a folder as an Ascend C project, and read back from there."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from xdsl.dialects.builtin import StringAttr

from ...dialects.errors import InputError
from ...dialects.machine import Chip
from ...dialects.support.attributes import TargetAttr, tensor_type
from ...runtime.checks import CheckError, check
from ...runtime.launch import Launch
from ..api import compile
from ..backends.ascendc import Project, host_of
from ..backends.directory import write_files
from ..driver.parsing import parse, read_source
from ..driver.program import Program
from .probes import Probe, emptying_l2

SUITE_FILE, RESULTS_FOLDER, SCRIPT = "suite.mlir", "results", "profile.sh"
_EMPTY_L2 = "empty_l2"
_PARAMETERS = "calibration.parameters"
_ASSETS = Path(__file__).with_name("assets")


@dataclass(frozen=True)
class Suite:
    """Its IR is stored beside the source, so a later release fits to the very kernels that the card ran."""

    text: str
    path: str = SUITE_FILE

    @staticmethod
    def of(chip: Chip, probes: Sequence[Probe]) -> "Suite":
        """`main` empties L2 before each probe, so that each starts as the simulator does."""
        flush = Probe(_EMPTY_L2, "", emptying_l2(chip))
        arguments = ", ".join(x for probe in (flush, *probes) for x in _declared_inputs(probe))
        launches = "".join(f"  {_launch(flush)}\n  {_launch(probe)}\n" for probe in probes)
        functions = [f"func.func @main({arguments}) {{\n{launches}  func.return\n}}", *map(_function, (flush, *probes))]
        body = "\n\n".join(functions)
        return Suite(f"builtin.module attributes {{{TargetAttr.name} = {TargetAttr(chip)}}} {{\n{body}\n}}\n")

    @staticmethod
    def read(directory: Path) -> "Suite":
        if not (path := directory / SUITE_FILE).is_file():
            raise InputError(f"{directory} has no {SUITE_FILE}; give the folder that `calibrate --write` made")
        return Suite(read_source(path), str(path))

    @cached_property
    def program(self) -> Program:
        return compile(parse(self.text, self.path))

    @property
    def chip(self) -> Chip:
        return self.program.chip

    @cached_property
    def prefix(self) -> str:
        """Of each kernel's name on the card. It tells this suite's results from another's."""
        return f"cubeline_{hashlib.sha256(' '.join(self.text.split()).encode()).hexdigest()[:6]}"

    @cached_property
    def launches(self) -> dict[str, Launch]:
        """Of the probes, by name."""
        launches = {step.launch.kernel.sym_name.data: step.launch for step in self.program.plan().steps}
        return {name: launch for name, launch in launches.items() if name != _EMPTY_L2}

    def parameters_of(self, probe: str) -> list[str]:
        names = self.launches[probe].kernel.attributes.get(_PARAMETERS)
        return names.data.split() if isinstance(names, StringAttr) else []

    def write(self, directory: Path, *, force: bool = False) -> None:
        plan = self.program.plan()
        distinct = {step.launch.kernel: step.launch for step in plan.steps}
        if findings := [finding for launch in distinct.values() for finding in check(launch)]:
            raise CheckError(findings)
        is_measured = (directory / RESULTS_FOLDER).exists() and (directory / SUITE_FILE).exists()
        if is_measured and not force and Suite.read(directory).prefix != self.prefix:
            raise InputError(
                f"{directory} holds the results of another suite, which need its {SUITE_FILE}; use a new folder"
            )
        host = host_of(plan, self.prefix, self.program.argument_names, generic=False, is_sound=True)
        files = Project(self.prefix, self.chip, host, cold=None, warm=None, sample=None, warnings=()).files()
        files |= {name: (_ASSETS / name).read_bytes() for name in ("README.md", SCRIPT)}
        write_files(directory, files | {SUITE_FILE: self.text.encode()}, force=force)


def _function(probe: Probe) -> str:
    """The kernel, under the probe's name and with its parameters in place of any attributes."""
    head, _, body = probe.kernel.text.partition("\n")
    arguments = re.findall(r"\(.*?\)", head)[0]
    return f'func.func @{probe.name}{arguments} attributes {{{_PARAMETERS} = "{probe.parameters}"}} {{\n{body}'


def _declared_inputs(probe: Probe) -> list[str]:
    return [f"{name}: {tensor_type(x)}" for name, x in zip(_input_names(probe), probe.kernel.inputs, strict=True)]


def _input_names(probe: Probe) -> list[str]:
    return [f"%{probe.name}_in{number}" for number in range(len(probe.kernel.inputs))]


def _launch(probe: Probe) -> str:
    kernel = probe.kernel
    inputs, outputs = (", ".join(str(tensor_type(x)) for x in side) for side in (kernel.inputs, kernel.outputs))
    values = ", ".join(f"{name} = {value}" for name, value in kernel.parameters.items())
    result, parameters = f"%{probe.name} = " if outputs else "", f" parameters(<{values}>)" if values else ""
    return (
        f"{result}tile.launch @{probe.name}({', '.join(_input_names(probe))}){parameters} : ({inputs}) -> ({outputs})"
    )
