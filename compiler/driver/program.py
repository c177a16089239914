"""A compiled program, and how it runs."""

import functools
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xdsl.dialects.builtin import ModuleOp

from ...dialects.errors import InputError
from ...dialects.machine import Chip
from ...dialects.spec.schedule import Schedule
from ...dialects.spec.storage import Bytes, Storage
from ...dialects.support.attributes import as_flag, convert, convert_fields, target_of
from ...dialects.support.instruction import Instruction
from ...dialects.support.location import line_of
from ...dialects.tile import host
from ...passes.lowering.specialize import SpecializePass
from ...runtime import checks
from ...runtime.checks import CheckError, Finding
from ...runtime.launch import Launch
from ...runtime.timing.memory import Cache
from ...runtime.timing.profile import Profile
from ...runtime.timing.steady_state import within_budget
from ...runtime.values import POISON
from ...runtime.values.dump import Probe
from ..backends.export import Export, export
from ..reports.cycles import KernelReport
from ..reports.files import as_path
from ..reports.report import Report
from .arrays import as_arrays, like, packed
from .bias import require_room_for_bias
from .kernels import L2Contents
from .lowering import lower
from .memory import check_memory
from .parsing import new_context, parse
from .plan import Plan, Shapes, entry_of, plan_for
from .printing import text_of
from .pytorch import is_tensor, to_array
from .reference import reference_results
from .selection import Selector
from .tables import among_arrays, described, table_arguments, with_tables


class Program:
    """A host function and its kernels. Shapes with `?` are scheduled when they are first seen."""

    def __init__(self, source: ModuleOp, selector: Selector, as_given: ModuleOp | None = None) -> None:
        """`as_given` is `source` as it was before its kernels were finished."""
        self._as_given = as_given or source
        self._source, self._entry, self._selector = source, entry_of(source), selector
        self._latest: tuple[list[tuple[int, ...]], Plan] | None = None
        self._steered: tuple[Plan, Plan] | None = None
        self._checked: tuple[Plan, list[Finding]] | None = None
        if host.is_static(self._entry.args):
            self.plan()

    @property
    def chip(self) -> Chip:
        return target_of(self._entry)

    @functools.cached_property
    def module(self) -> ModuleOp:
        """The lowered IR. Printed, it is the whole program."""
        return self.module_after()

    def module_after(self, last_pass: str | None = None, *, generic: bool = False) -> ModuleOp:
        """The IR as a pass leaves it. Unless `generic`, launch parameters are folded into the kernels."""
        module, context = self._as_given.clone(), new_context()
        self._selector.apply(module)
        lower(context, module, convert("last_pass", last_pass, str | None))
        if not as_flag("generic", generic):
            SpecializePass().apply(context, module)
        return module

    @property
    def argument_names(self) -> list[str]:
        """As the IR has them."""
        return [argument.name_hint or f"arg{number}" for number, argument in enumerate(self._entry.args)]

    @property
    def schedule(self) -> Schedule:
        """Of a program with one kernel."""
        schedules = [step.schedule for step in self.plan().steps]
        if len(schedules) != 1 or schedules[0] is None:
            raise InputError("only a program of one compiled kernel has a single schedule; see `profile().kernels`")
        return schedules[0]

    def plan(self, shapes: Shapes | None = None, **tables: ArrayLike | None) -> Plan:
        """The launches for arguments of these shapes, which a program with no `?` does not need.

        A table, such as `group_sizes`, is an argument whose values steer a kernel. Here and in `check` and `profile` it
        is given by name, or else has the values that its problem assumes. `run` also takes it in its place.
        """
        shaped = self._plan_for(shapes)
        plan = with_tables(shaped, self.argument_names, tables)
        if self._steered is None or self._steered[0] is not shaped or not self._steered[1].is_steered_like(plan):
            self._steered = shaped, plan
        return self._steered[1]

    def plan_of(self, arrays: Sequence[ArrayLike]) -> Plan:
        """The launches for these arguments: for their shapes, and the values of those that are tables."""
        given, names = as_arrays(arrays), self.argument_names
        shapes = [array.shape for array in given]
        return self.plan(shapes, **{names[number]: given[number] for number in table_arguments(self._plan_for(shapes))})

    def _plan_for(self, shapes: Shapes | None) -> Plan:
        if shapes is None and not host.is_static(self._entry.args):
            raise InputError("this program has ? dimensions, so it needs its arguments or their shapes")
        given = [host.shape_of(x.type) for x in self._entry.args] if shapes is None else _as_shapes(shapes)
        if len(given) != len(self._entry.args):
            wanted = ", ".join(str(argument.type) for argument in self._entry.args)
            raise InputError(f"the program takes {len(self._entry.args)} arrays ({wanted}), not {len(given)}")
        if self._latest is None or self._latest[0] != given:
            plan = plan_for(self._entry, given, self._selector)
            for step in plan.steps:
                step.launch.check_capacity()
            self._latest = given, plan
        return self._latest[1]

    def check(self, *, shapes: Shapes | None = None, **tables: ArrayLike | None) -> list[Finding]:
        """Every race, hang and overflow in the kernels, for any data and any timing. No finding is a proof of none.

        The verdict covers one value of each table: those in `plan(shapes, **tables).tables`.
        """
        plan = self.plan(shapes, **tables)
        if self._checked is None or self._checked[0] is not plan:
            launches = dict.fromkeys(step.launch for step in plan.steps)
            findings = [finding for launch in launches for finding in checks.check(launch)]
            if findings and self._with_lines is not self:
                findings = self._with_lines.check(shapes=shapes, **tables)
            self._checked = plan, findings
        return list(self._checked[1])

    @functools.cached_property
    def _with_lines(self) -> "Program":
        """This program, with instructions that know their lines: in its own text if it had any, else in `module`."""
        work = (op for op in self._source.walk() if isinstance(op, Instruction | host.KernelOp))
        if all(isinstance(op, Instruction) and line_of(op) for op in work) or not host.is_static(self._entry.args):
            return self
        return Program(parse(text_of(self.module), "<module>"), Selector())

    def run(
        self,
        *arrays: ArrayLike,
        check: bool = True,
        out: NDArray[Any] | Sequence[NDArray[Any]] | None = None,
        **tables: ArrayLike,
    ) -> Any:
        """The result as an array, or a tuple if there are several. Arrays have their logical shapes.

        PyTorch's tensors are taken too, and then the results are tensors.
        A kernel that fails `check` raises a `CheckError`. The results go to `out`, which may be a strided view.
        """
        plan, buffers = self.load(among_arrays(arrays, self.argument_names, tables), copy=False)
        outs = None if out is None else _destinations(out, [result.storage for result in plan.results])
        if as_flag("check", check) and (
            findings := self.check(shapes=[tensor.storage.shape for tensor in plan.arguments], **plan.tables)
        ):
            raise CheckError(findings)
        for step in plan.steps:
            checks.require_fields(step.launch)
            require_room_for_bias(step, buffers)
            step.launch.run([tensor.bytes_in(buffers) for tensor in step.arguments])
        results = plan.results_in(buffers)
        for destination, result in zip(outs or (), results, strict=False):
            destination[...] = result
        return _one_or_tuple(like(arrays, results) if out is None else _listed(out))

    def dump(
        self,
        *arrays: ArrayLike,
        buffer: str,
        line: int,
        core: int = 0,
        occurrence: int = 0,
        slot: int = 0,
        shape: Sequence[int] | None = None,
        layout: str | None = None,
    ) -> NDArray[Any]:
        """A slot of a buffer as a matrix, just after `core` has run the instruction at `line`.

        `occurrence` counts that core's runs of it from 0, or back from -1, through all launches of its kernel.
        The layout is by default the one that the buffer's memory usually has. With no `shape`, a kernel's argument has
        its own, and any other buffer is one row of its elements as they lie.
        """
        plan, buffers = self._with_lines.load(arrays, copy=False)
        place = {"buffer": buffer, "line": line, "core": core, "occurrence": occurrence, "slot": slot, "layout": layout}
        probe = Probe(**convert_fields(Probe, place), shape=None if shape is None else _as_shapes([shape])[0])
        number, row = probe.locate([step.launch for step in plan.steps])
        *earlier, last = steps = plan.steps[: number + 1]
        for step in steps:
            checks.require_fields(step.launch)
        for step in earlier:
            step.launch.run([tensor.bytes_in(buffers) for tensor in step.arguments])
        return probe.read(last.launch, row, [tensor.bytes_in(buffers) for tensor in last.arguments])

    def reference(self, *arrays: ArrayLike, **tables: ArrayLike) -> Any:
        """What `run` should give, by NumPy alone; or None if a hand-written kernel does not say what it computes.

        For linalg or StableHLO it evaluates the `tile` ops that the import made, so it does not check the import.
        """
        given = among_arrays(arrays, self.argument_names, tables)
        results = reference_results(*self.load(given, with_reference=True, copy=False))
        return None if results is None else _one_or_tuple(like(arrays, results))

    def load(
        self, arrays: Sequence[ArrayLike], *, with_reference: bool = False, copy: bool = True
    ) -> tuple[Plan, list[Bytes]]:
        """The plan for these arguments, and GM as the first kernel finds it.

        Without `copy`, an argument that no kernel writes may be a read-only view of the caller's array.
        """
        given = as_arrays(arrays)
        plan = self.plan_of(given)
        self.check_size(plan, with_reference=with_reference)
        filled, written = dict(plan.constants), plan.written_buffers()
        for number, (tensor, array) in enumerate(zip(plan.arguments, given, strict=True)):
            filled[tensor.buffer] = packed(number, array, tensor.storage, copy=copy or tensor.buffer in written)
        return plan, [
            filled[i] if i in filled else np.full(size, POISON, np.uint8) for i, size in enumerate(plan.sizes)
        ]

    @staticmethod
    def check_size(plan: Plan, *, with_reference: bool = False) -> None:
        """Refuses a run that this machine has too little memory for. `run` and `reference` ask before they start."""
        check_memory(plan, with_reference)

    def profile(
        self, cache: str = "cold", *, shapes: Shapes | None = None, full: bool = False, **tables: ArrayLike | None
    ) -> Report:
        """Simulated cycles. With a `warm` cache the arguments start in L2. Each kernel leaves its data there.

        Unless `full`, a kernel of millions of instructions is extended from a stretch of its steady state.
        """
        if convert("cache", cache, str) not in ("cold", "warm"):
            raise InputError(f"cache is cold or warm, not {cache!r}")
        plan, kernels = self.plan(shapes, **tables), list[KernelReport]()
        inputs = [*plan.constants, *(tensor.buffer for tensor in plan.arguments)]
        l2 = L2Contents(plan.sizes, self.chip, inputs if cache == "warm" else ())
        text = functools.cache(lambda: text_of(self.module_after(generic=True), with_weights=False))
        timed, full = functools.cache(_timed), as_flag("full", full)
        for step in plan.steps:
            profile = timed(step.launch, l2.cache_for(step.buffers), may_extend=step.has_equal_tasks and not full)
            kernels.append(KernelReport(step.launch, profile, step.problem, step.schedule, text, step.operator))
            l2.use(step.buffers)
        return Report(self.chip, cache, tuple(kernels), tuple(described(plan)))

    def export(
        self,
        directory: str | PathLike[str],
        *arrays: ArrayLike,
        shapes: Shapes | None = None,
        generic: bool = False,
        check: bool = True,
        force: bool = False,
        **tables: ArrayLike | None,
    ) -> Export:
        """Writes an Ascend C project, with `arrays` or else seeded inputs, and the result that they should give.

        With `generic`, sizes are launch arguments. A kernel that fails `check` raises a `CheckError`.
        Without `force`, it refuses to replace a file that is not an earlier export's, or that was edited since.
        """
        given = among_arrays(arrays, self.argument_names, tables) if arrays else []
        return export(self, as_path(directory), given, tables, shapes=shapes, generic=generic, check=check, force=force)


def _timed(launch: Launch, cache: Cache, *, may_extend: bool) -> Profile:
    def time(launch: Launch) -> Profile:
        checks.require_fields(launch)
        return launch.profile(cache)

    return within_budget(launch, time) if may_extend else time(launch)


def _as_shapes(shapes: Shapes) -> list[tuple[int, ...]]:
    try:
        return [tuple(convert("each size of a shape", size, int) for size in shape) for shape in shapes]
    except TypeError:
        raise InputError(f"a shape is a sequence of sizes, as in shapes=[(64, 128), (128, 32)]; not {shapes}") from None


def _listed(out: NDArray[Any] | Sequence[NDArray[Any]]) -> list[Any]:
    return list(out) if isinstance(out, list | tuple) else [out]


def _destinations(out: NDArray[Any] | Sequence[NDArray[Any]], storages: list[Storage]) -> list[NDArray[Any]]:
    given = [to_array(x) if is_tensor(x) and x.is_cpu else x for x in _listed(out)]
    forms = [(x.shape, x.dtype) if issubclass(type(x), np.ndarray) and x.flags.writeable else None for x in given]
    if forms != [(storage.shape, storage.dtype.numpy) for storage in storages]:
        raise InputError(f"out takes a writable array for each result: {', '.join(map(str, storages))}")
    return given


def _one_or_tuple(results: list[NDArray[Any]]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)
