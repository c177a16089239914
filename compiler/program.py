"""A compiled program, and how it runs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xdsl.dialects.builtin import ModuleOp

from ..dialects import host
from ..dialects.attributes import target_of
from ..dialects.errors import InputError, LimitError
from ..dialects.machine import Chip
from ..dialects.schedule import Schedule
from ..dialects.storage import Bytes
from ..passes.specialize import SpecializePass
from ..runtime.timing.memory import Cache
from ..runtime.values import POISON
from .arrays import as_array, packed
from .lowering import lower
from .parsing import new_context
from .plan import Plan, entry_of, plan_for
from .reference import reference_results
from .report import KernelReport, Report
from .selection import Selector

Shapes = Sequence[Sequence[int]]
MAX_DATA_BYTES = 8 * 2**30
"""Of GM, in a run with values. A profile holds no data, and has no such limit."""


class Program:
    """A host function and its kernels. Shapes with `?` are scheduled when they are first seen."""

    def __init__(self, source: ModuleOp, selector: Selector) -> None:
        self._source, self._entry, self._selector = source, entry_of(source), selector
        self._latest: tuple[list[tuple[int, ...]], Plan] | None = None
        if host.is_static(self._entry.args):
            self.plan()

    @property
    def chip(self) -> Chip:
        return target_of(self._entry)

    @cached_property
    def module(self) -> ModuleOp:
        """The lowered IR. Printed, it is the whole program."""
        return self.module_after()

    def module_after(self, last_pass: str | None = None, *, generic: bool = False) -> ModuleOp:
        """The IR as a pass leaves it. Unless `generic`, launch parameters are folded into the kernels."""
        module, context = self._source.clone(), new_context()
        self._selector.apply(module)
        lower(context, module, last_pass)
        if not generic:
            SpecializePass().apply(context, module)
        return module

    @property
    def schedule(self) -> Schedule:
        """Of a program with one kernel."""
        schedules = [step.schedule for step in self.plan().steps]
        if len(schedules) != 1 or schedules[0] is None:
            raise InputError("only a program of one compiled kernel has a single schedule; see `profile().kernels`")
        return schedules[0]

    def plan(self, shapes: Shapes | None = None) -> Plan:
        """The launches for arguments of these shapes, which a program with no `?` does not need."""
        if shapes is None and not host.is_static(self._entry.args):
            raise InputError("this program has ? dimensions, so it needs its arguments or their shapes")
        given = [host.shape_of(x.type) for x in self._entry.args] if shapes is None else [tuple(x) for x in shapes]
        if len(given) != len(self._entry.args):
            wanted = ", ".join(str(argument.type) for argument in self._entry.args)
            raise InputError(f"the program takes {len(self._entry.args)} arrays ({wanted}), not {len(given)}")
        if self._latest is None or self._latest[0] != given:
            self._latest = given, plan_for(self._entry, given, self._selector)
        return self._latest[1]

    def run(self, *arrays: ArrayLike) -> Any:
        """The result as an array, or a tuple if there are several. Arrays have their logical shapes."""
        plan, buffers = self.load(arrays)
        for step in plan.steps:
            step.launch.run([buffers[number] for number in step.buffers])
        return _one_or_tuple([result.storage.unpack(buffers[result.buffer]) for result in plan.results])

    def reference(self, *arrays: ArrayLike) -> Any:
        """What `run` should give, by NumPy alone; or None if a hand-written kernel does not say what it computes."""
        results = reference_results(*self.load(arrays))
        return None if results is None else _one_or_tuple(results)

    def load(self, arrays: Sequence[ArrayLike]) -> tuple[Plan, list[Bytes]]:
        """The plan for these arguments, and GM as the first kernel finds it."""
        given = [as_array(number, array) for number, array in enumerate(arrays)]
        plan = self.plan([array.shape for array in given])
        self.check_size(plan)
        filled = dict(plan.constants)
        for number, (tensor, array) in enumerate(zip(plan.arguments, given, strict=True)):
            filled[tensor.buffer] = packed(number, array, tensor.storage)
        return plan, [
            filled[i] if i in filled else np.full(size, POISON, np.uint8) for i, size in enumerate(plan.sizes)
        ]

    @staticmethod
    def check_size(plan: Plan) -> None:
        workspace = max((step.launch.workspace_bytes for step in plan.steps), default=0)
        if (size := sum(plan.sizes) + workspace) > MAX_DATA_BYTES:
            raise LimitError(f"the run needs {size:,} bytes of GM, and the limit is {MAX_DATA_BYTES:,}; profile it")

    def profile(self, cache: str = "cold", *, shapes: Shapes | None = None) -> Report:
        """Simulated cycles. With a `warm` cache the arguments start in L2. Each kernel leaves its data there."""
        if cache not in ("cold", "warm"):
            raise InputError(f"cache is cold or warm, not {cache!r}")
        plan, kernels = self.plan(shapes), list[KernelReport]()
        recent = [*plan.constants, *(tensor.buffer for tensor in plan.arguments)] if cache == "warm" else []
        for step in plan.steps:
            held = _held_in_l2(recent, plan.sizes, self.chip)
            warm = frozenset(position for position, number in enumerate(step.buffers) if number in held)
            kernels.append(KernelReport(step.launch, step.launch.profile(Cache(warm)), step.problem, step.schedule))
            recent = [number for number in held if number not in step.buffers] + list(dict.fromkeys(step.buffers))
        return Report(self.chip, cache, tuple(kernels))


def _held_in_l2(recent: list[int], sizes: list[int], chip: Chip) -> list[int]:
    """The most recent buffers that fit whole, oldest first."""
    totals = np.cumsum([sizes[number] for number in reversed(recent)])
    return recent[len(recent) - int((totals <= chip.l2_bytes).sum()) :]


def _one_or_tuple(results: list[NDArray[Any]]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)
