"""`Program.export`: checks a program, simulates it, and writes it out as a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ...dialects.machine import Chip
from ...dialects.spec.storage import Bytes
from ...dialects.support.attributes import as_flag
from ...runtime.checks import CheckError, Finding
from ..driver.plan import Plan, Shapes
from ..driver.reference import tolerance
from ..driver.tables import Tables, random_arguments
from ..reports.report import Report
from .directory import write_files
from .sample import Sample

MAX_SIMULATED_INSTRUCTIONS = 2**22
"""Past this, checking and timing a compiled program would take more than seconds, and an export skips both."""
MAX_SAMPLE_BYTES = 32 * 2**20
"""Of all a program's buffers. Past this, an export makes no inputs of its own."""
_SIMULATOR_TOLERANCE = 2**-6
"""For a hand-written kernel, whose roundings are unknown: that of bf16."""


class Exportable(Protocol):
    """What an export needs of a `Program`."""

    @property
    def chip(self) -> Chip: ...
    @property
    def argument_names(self) -> list[str]: ...
    def plan(self, shapes: Shapes | None = None, **tables: ArrayLike | None) -> Plan: ...
    def plan_of(self, arrays: Sequence[ArrayLike]) -> Plan: ...
    def check(self, *, shapes: Shapes | None = None, **tables: ArrayLike | None) -> list[Finding]: ...
    def profile(
        self, cache: str = "cold", *, shapes: Shapes | None = None, full: bool = False, **tables: ArrayLike | None
    ) -> Report: ...
    def load(self, arrays: Sequence[ArrayLike], *, copy: bool = True) -> tuple[Plan, list[Bytes]]: ...
    def reference(self, *arrays: ArrayLike) -> Any: ...
    def run(self, *arrays: ArrayLike) -> Any: ...


@dataclass(frozen=True)
class Export:
    """What `Program.export` wrote."""

    directory: Path
    files: tuple[str, ...]
    bounds: tuple[str, ...]
    """Of each size that is a launch argument."""
    time_us: float | None
    """Simulated, with a cold L2."""
    warnings: tuple[str, ...]
    """What the export had to leave out. The project's README and source repeat them."""


def export(
    program: Exportable,
    directory: Path,
    arrays: Sequence[ArrayLike],
    tables: Tables,
    *,
    shapes: Shapes | None,
    generic: bool,
    check: bool,
    force: bool,
) -> Export:
    from .ascendc import Project, host_of, identifier  # Other commands start sooner without it.

    generic, check, force = as_flag("generic", generic), as_flag("check", check), as_flag("force", force)
    if arrays:
        given = program.plan_of(arrays)
        shapes, tables = [tensor.storage.shape for tensor in given.arguments], given.tables
    plan, warnings = program.plan(shapes, **tables), list[str]()
    is_sound: bool | None = None
    if not _is_quick_to_simulate(plan):
        warnings.append("NOT CHECKED for races and hangs, nor simulated: it is too large to do so quickly.")
    elif findings := program.check(shapes=shapes, **tables):
        if check:
            raise CheckError(findings)
        is_sound = False
        faults = ", ".join(dict.fromkeys(finding.fault for finding in findings))
        warnings.append(f"FAULTY: cubeline check finds faults in it ({faults}). It may hang a card or give garbage.")
    else:
        is_sound = True

    name = identifier(directory.resolve().name)
    host = host_of(plan, name, program.argument_names, generic=generic, is_sound=is_sound)
    if generic and not host.open.sizes:
        warnings.append("The program keeps one shape: only a single compiled matmul has open sizes, if above 1.")
    cold, warm = (
        program.profile(cache, shapes=shapes, full=False, **tables) if is_sound else None for cache in ("cold", "warm")
    )
    sample = _sample(program, plan, arrays, bool(is_sound))
    if sample is None and sum(plan.sizes) > MAX_SAMPLE_BYTES:
        warnings.append("It has no inputs and expected result, which would be large. Ask for them with --data.")

    files = Project(name, program.chip, host, cold, warm, sample, warnings).files()
    write_files(directory, files, force=force)
    return Export(directory, tuple(files), tuple(map(str, host.open.sizes)), cold and cold.time_us, tuple(warnings))


def _is_quick_to_simulate(plan: Plan) -> bool:
    """A hand-written kernel is worth any wait, since nothing else vouches for it."""
    if any(step.schedule is None for step in plan.steps):
        return True
    left = MAX_SIMULATED_INSTRUCTIONS
    for launch in dict.fromkeys(step.launch for step in plan.steps):
        if not launch.runs_at_most(left):
            return False
        left -= launch.trace.size
    return True


def _sample(program: Exportable, plan: Plan, arrays: Sequence[ArrayLike], is_sound: bool) -> Sample | None:
    if not arrays:
        if sum(plan.sizes) > MAX_SAMPLE_BYTES:
            return None
        arrays = random_arguments(plan, program.argument_names, np.random.default_rng(0))
    expected, source, limit = program.reference(*arrays), "NumPy", tolerance(plan)
    if expected is None:
        if not is_sound:
            return None
        is_float = any(result.storage.dtype.is_float for result in plan.results)
        expected, source, limit = program.run(*arrays), "the simulator", _SIMULATOR_TOLERANCE if is_float else 0.0
    results = [expected] if len(plan.results) == 1 else expected
    buffers = program.load(arrays, copy=False)[1]
    inputs = [buffers[tensor.buffer] for tensor in plan.arguments]
    return Sample(
        inputs, [x.storage.pack(y, copy=False) for x, y in zip(plan.results, results, strict=True)], source, limit
    )
