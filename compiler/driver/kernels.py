"""Lowered kernels, each compiled on first use and then reused for every shape."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence

import numpy as np
from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

from ...dialects.machine import Architecture, Chip, Memory
from ...dialects.spec.operator import KernelSignature, Operator
from ...dialects.spec.problem import Problem
from ...dialects.spec.schedule import Schedule
from ...dialects.support.attributes import TargetAttr
from ...passes.analysis.footprint import as_computed
from ...passes.pipeline import KERNEL_PASSES
from ...passes.programs.outline import bind, bind_operator, build_kernel
from ...runtime.launch import Launch
from ...runtime.timing.memory import Cache
from ...runtime.trace.lanes import Array

_MAX_KERNELS = 256
_KERNELS: dict[tuple[KernelSignature, Schedule, Architecture, int], func.FuncOp] = {}


def kernel_for(signature: KernelSignature, structure: Schedule, chip: Chip) -> func.FuncOp:
    """The key is all that the passes look at. Of the chip that is its architecture, and UB's size for vector work."""
    key = signature, structure, chip.arch, chip.usable(Memory.UB)
    kernel = _KERNELS.pop(key, None)
    if kernel is None:
        kernel = build_kernel(signature, structure, chip.arch)
        module, context = ModuleOp([kernel], {TargetAttr.name: TargetAttr(chip)}), Context()
        for lowering in KERNEL_PASSES:
            lowering.apply(context, module)
    _KERNELS[key] = kernel
    if len(_KERNELS) > _MAX_KERNELS:
        del _KERNELS[next(iter(_KERNELS))]
    return kernel


def launch_of(problem: Problem, schedule: Schedule, chip: Chip, kernel: func.FuncOp | None = None) -> Launch:
    """Binds a kernel to a problem, with the tables that it assumes. The schedule must have passed `check_schedule`."""
    binding = bind(problem, schedule)
    buffers = tuple(as_computed(problem, schedule).buffers.values())
    kernel = kernel or kernel_for(binding.signature, schedule.structure, chip)
    return Launch(kernel, binding.parameters, chip, buffers, tables=_assumed_tables(problem))


def launch_of_operator(operator: Operator, schedule: Schedule, chip: Chip) -> Launch:
    binding, buffers = bind_operator(operator, schedule, chip), (*operator.operands, operator.result)
    kernel = kernel_for(binding.signature, schedule.structure, chip)
    return Launch(kernel, binding.parameters, chip, buffers, tables=_assumed_tables(operator))


def _assumed_tables(computed: Problem | Operator) -> dict[int, Array]:
    return {position: np.array(table.assumed) for position, table in computed.tables.items()}


class L2Contents:
    """Of the buffers that were used, the most recent that fit whole."""

    def __init__(self, sizes: Sequence[int], chip: Chip, used: Iterable[int] = ()) -> None:
        self._sizes, self._free = sizes, chip.l2_bytes
        self._held = OrderedDict[int, int]()
        """The size of each by its number, the oldest first."""
        self.use(used)

    def use(self, buffers: Iterable[int]) -> None:
        for number in dict.fromkeys(buffers):
            self._free += self._held.pop(number, 0) - self._sizes[number]
            self._held[number] = self._sizes[number]
        while self._free < 0:
            self._free += self._held.popitem(last=False)[1]

    def cache_for(self, buffers: Iterable[int]) -> Cache:
        """What a kernel finds that takes these as its arguments."""
        return Cache(frozenset(position for position, number in enumerate(buffers) if number in self._held))
