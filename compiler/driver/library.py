"""CATLASS's way of working, step by step: choose a tiling, ask for its workspace, and launch by key."""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.traits import SymbolTable

from ...dialects.errors import InputError, ScheduleError, TargetError
from ...dialects.machine import DEFAULT_TARGET, Chip, chip_named
from ...dialects.spec.operator import KernelSignature
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Schedule
from ...dialects.support.attributes import ScheduleAttr, TargetAttr, convert, target_of
from ...dialects.tile import host
from ...passes.analysis.legality import check_schedule
from ...passes.programs.outline import bind, replace_with_launch
from ...passes.support.walk import find
from ..api import Target, explain, host_module
from ..policies.catlass import TilingKey, library_problems
from ..problems.matmul import Matmul
from ..reports.files import as_path, replacing
from .kernels import kernel_for
from .parsing import parse, read_source, verify
from .program import Program
from .selection import Selector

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
        path = as_path(folder) / LAUNCH_MAP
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
        decision = explain(convert("problem", problem, Matmul), self.chip, "catlass", **pins)
        schedule, key = decision.schedule, decision.schedule.tiling_key
        if key is None or not self._runs(key, problem.problem, schedule):
            raise ScheduleError(f"CATLASS's library has no kernel for {problem.problem} as scheduled; use `compile`")
        return Tiling(problem, schedule, key, decision.workspace_bytes or 0)

    def kernel(self, key: int) -> func.FuncOp:
        """It is compiled, or read, on first use."""
        if convert("a key", key, int) not in self.keys:
            raise InputError(f"the library has no kernel with key {key:#018x}")
        if self._files is None:
            problem, schedule = self._examples[key]
            return kernel_for(*_kernel_id(problem, schedule), self.chip)
        if key not in self._read:
            self._read[key] = _read_kernel(self._files[key], key, self.chip)
        return self._read[key]

    def program(self, tiling: Tiling) -> Program:
        """One launch of the kernel that `tiling.key` names, to run, check or profile."""
        tiling = convert("tiling", tiling, Tiling)
        problem, schedule = tiling.problem.problem, tiling.schedule
        kernel = self.kernel(tiling.key).clone()
        if not self._runs(tiling.key, problem, schedule):
            raise ScheduleError(f"the kernel with key {TilingKey.unpack(tiling.key)} cannot run {problem} as scheduled")
        check_schedule(problem, schedule, self.chip)
        module = host_module(tiling.problem)
        module.attributes[TargetAttr.name] = TargetAttr(self.chip)
        module.body.block.add_op(kernel)
        [matmul] = find(module, host.MatmulOp)
        matmul.schedule = ScheduleAttr(schedule)
        replace_with_launch(matmul, kernel, bind(problem, schedule))
        verify(module)
        return Program(module, Selector())

    def launch(self, tiling: Tiling, a: ArrayLike, b: ArrayLike) -> Any:
        """Checks and runs the kernel that `tiling.key` names."""
        return self.program(tiling).run(a, b)

    def _runs(self, key: int, problem: Problem, schedule: Schedule) -> bool:
        return key in self._examples and _kernel_id(*self._examples[key]) == _kernel_id(problem, schedule)

    def write(self, folder: str | PathLike[str]) -> None:
        """One file of IR for each kernel, and the launch map. None is replaced until all have been written."""
        folder, texts, entries = as_path(folder), dict[str, str](), list[dict[str, str]]()
        for key in self.keys:
            kernel, name = self.kernel(key).clone(), _kernel_name(key)
            kernel.sym_name = StringAttr(name)
            texts[f"{name}.mlir"] = str(ModuleOp([kernel], {TargetAttr.name: TargetAttr(self.chip)}))
            entries.append({"key": f"{key:#018x}", "name": name, "file": f"{name}.mlir"})
        target = {"soc": self.chip.soc, "overrides": dict(self.chip.overrides)}
        launch_map = json.dumps({"version": FORMAT_VERSION, "target": target, "kernels": entries}, indent=2)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {folder}: {error.strerror}") from None
        with ExitStack() as unfinished:  # It ends them in reverse, so the map, which makes a library, comes last.
            for name, text in ({LAUNCH_MAP: launch_map} | texts).items():
                file = unfinished.enter_context(replacing(folder / name))
                file.write(f"{text}\n".encode())
                file.close()


def _kernel_id(problem: Problem, schedule: Schedule) -> tuple[KernelSignature, Schedule]:
    return bind(problem, schedule).signature, schedule.structure


def _kernel_name(key: int) -> str:
    return f"{TilingKey.unpack(key).template}_{key:016x}"


def _read_kernel(path: Path, key: int, chip: Chip) -> func.FuncOp:
    """By its name, so that a launch map with the wrong file is noticed."""
    module, name = parse(read_source(path), str(path)), _kernel_name(key)
    kernel = SymbolTable.lookup_symbol(module, name)
    if not isinstance(kernel, func.FuncOp) or target_of(module).arch is not chip.arch:
        raise InputError(f"{path} does not hold the kernel @{name} for architecture {chip.arch}")
    return kernel
