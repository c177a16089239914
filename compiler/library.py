"""CATLASS's way of working, step by step: choose a tiling, ask for its workspace, and launch by key."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, StringAttr

from ..dialects.attributes import TargetAttr, target_of
from ..dialects.errors import InputError, ScheduleError, TargetError
from ..dialects.machine import DEFAULT_TARGET, Chip, chip_named
from ..dialects.problem import Problem, Signature
from ..dialects.schedule import Schedule, Structure
from ..passes.outline import bind
from ..runtime.values import POISON
from .api import Target, explain
from .arrays import packed
from .files import write_text
from .kernels import kernel_for, launch_of
from .matmul import Matmul
from .parsing import parse, read_source
from .policies.catlass import TilingKey, library_problems

LAUNCH_MAP = "launch_map.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Tiling:
    """CATLASS's decision for one problem."""

    problem: Matmul
    schedule: Schedule
    key: int
    workspace_bytes: int

    def __str__(self) -> str:
        s = self.schedule
        rows = {
            "problem": self.problem.problem,
            "l1": "×".join(map(str, s.l1)),
            "split_k": s.split_k,
            "cores": s.cores,
            "swizzle": f"offset {s.swizzle[0]}, direction {s.swizzle[1]}",
            "key": TilingKey.unpack(self.key),
            "workspace": f"{self.workspace_bytes:,} bytes",
        }
        return "\n".join(f"{name:10}{value}" for name, value in rows.items())


class KernelLibrary:
    """The f16 kernels of the `catlass` policy for one architecture, by TilingKey."""

    def __init__(self, target: Target = DEFAULT_TARGET) -> None:
        self.chip = chip_named(target)
        self._examples = {s.tiling_key or 0: (problem, s) for problem, s in library_problems(self.chip)}
        self._files: dict[int, Path] | None = None
        self._read: dict[int, func.FuncOp] = {}

    @classmethod
    def open(cls, folder: str | PathLike[str], target: Target | None = None) -> "KernelLibrary":
        """A library that `write` saved. By default it is for the chip that it was written for."""
        path = Path(folder) / LAUNCH_MAP
        try:
            saved = json.loads(read_source(path))
            if saved["version"] != FORMAT_VERSION:
                raise InputError(f"{path} has format {saved['version']}, and this cubeline reads {FORMAT_VERSION}")
            built_for = chip_named(saved["target"]["soc"]).replace(**saved["target"]["overrides"])
            files = {int(entry["key"], 16): path.with_name(entry["file"]) for entry in saved["kernels"]}
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(f"{path} is not a launch map: {error!r}") from None
        library = cls(built_for if target is None else target)
        if library.chip.arch is not built_for.arch:
            raise TargetError(f"{folder} holds kernels for architecture {built_for.arch}, not {library.chip.arch}")
        library._files = files
        return library

    @property
    def keys(self) -> list[int]:
        return list(self._examples if self._files is None else self._files)

    def tiling(self, problem: Matmul, **pins: object) -> Tiling:
        decision = explain(problem, self.chip, "catlass", **pins)
        schedule, key = decision.schedule, decision.schedule.tiling_key
        if (
            key is None
            or key not in self._examples
            or _kernel_id(*self._examples[key]) != _kernel_id(problem.problem, schedule)
        ):
            raise ScheduleError(f"CATLASS's library has no kernel for {problem.problem} as scheduled; use `compile`")
        return Tiling(problem, schedule, key, decision.workspace_bytes or 0)

    def kernel(self, key: int) -> func.FuncOp:
        """It is compiled, or read, on first use."""
        if key not in self.keys:
            raise InputError(f"the library has no kernel with key {key:#018x}")
        if self._files is None:
            problem, schedule = self._examples[key]
            return kernel_for(*_kernel_id(problem, schedule), self.chip)
        if key not in self._read:
            self._read[key] = _read_kernel(self._files[key], self.chip)
        return self._read[key]

    def launch(self, tiling: Tiling, a: ArrayLike, b: ArrayLike) -> Any:
        """Runs the kernel that `tiling.key` names."""
        problem = tiling.problem.problem
        launch = launch_of(problem, tiling.schedule, self.chip, self.kernel(tiling.key))
        a, b = (
            packed(number, array, storage) for number, (array, storage) in enumerate(((a, problem.a), (b, problem.b)))
        )
        c = np.full(problem.c.nbytes, POISON, np.uint8)
        launch.run([a, b, c])
        return problem.c.unpack(c)

    def write(self, folder: str | PathLike[str]) -> None:
        """One file of IR for each kernel, and last the launch map, which makes the folder a library."""
        folder, entries = Path(folder), list[dict[str, str]]()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {folder}: {error.strerror}") from None
        for key in self.keys:
            kernel, name = self.kernel(key).clone(), f"{TilingKey.unpack(key).template}_{key:016x}"
            kernel.sym_name = StringAttr(name)
            write_text(folder / f"{name}.mlir", f"{ModuleOp([kernel], {TargetAttr.name: TargetAttr(self.chip)})!s}\n")
            entries.append({"key": f"{key:#018x}", "name": name, "file": f"{name}.mlir"})
        target = {"soc": self.chip.soc, "overrides": dict(self.chip.overrides)}
        launch_map = {"version": FORMAT_VERSION, "target": target, "kernels": entries}
        write_text(folder / LAUNCH_MAP, json.dumps(launch_map, indent=2) + "\n")


def _kernel_id(problem: Problem, schedule: Schedule) -> tuple[Signature, Structure]:
    return bind(problem, schedule).signature, schedule.structure


def _read_kernel(path: Path, chip: Chip) -> func.FuncOp:
    module = parse(read_source(path), str(path))
    kernel = module.body.block.first_op
    if not isinstance(kernel, func.FuncOp) or target_of(module).arch is not chip.arch:
        raise InputError(f"{path} does not hold a kernel for architecture {chip.arch}")
    return kernel
