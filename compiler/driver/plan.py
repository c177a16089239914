"""Reads a host function, for given shapes, as a list of launches on numbered buffers."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects import arith, func
from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseIntOrFPElementsAttr, IntegerAttr, ModuleOp, StringAttr, TensorType
from xdsl.ir import Operation, SSAValue

from ...dialects.errors import InputError, UnsupportedError
from ...dialects.spec.operator import Operator
from ...dialects.spec.problem import Problem, exchange_factors
from ...dialects.spec.schedule import Schedule
from ...dialects.spec.storage import Bytes, Storage
from ...dialects.support.attributes import convert, storage_of, target_of
from ...dialects.support.location import located
from ...dialects.tile import host
from ...passes.programs.outline import bind
from ...runtime.launch import Launch, written_arguments
from ..policies.decision import Decision
from .kernels import launch_of, launch_of_operator
from .selection import Selector

Shapes = Sequence[Sequence[int]]

_INDEX_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": lambda x, y: x // y,
    "arith.floordivsi": lambda x, y: x // y,
}


@dataclass(frozen=True)
class Tensor:
    """A host function's value: which of the plan's buffers in GM holds it, and how it lies there."""

    buffer: int
    storage: Storage
    offset: int = 0
    """In bytes."""

    def bytes_in(self, buffers: Sequence[Bytes]) -> Bytes:
        """A slice lacks the end of the gap after its last line, and is only read, so it is copied."""
        data = buffers[self.buffer][self.offset :]
        return data if len(data) >= self.storage.nbytes else np.pad(data, (0, self.offset))

    def array_in(self, buffers: Sequence[Bytes], *, copy: bool = False) -> NDArray[Any]:
        return self.storage.unpack(self.bytes_in(buffers), copy=copy)

    def store(self, array: NDArray[Any], buffers: Sequence[Bytes]) -> None:
        """Leaves the gaps between its lines as they are, since they may be another tensor's."""
        storage = self.storage
        data, place = storage.pack(array.reshape(storage.shape), copy=False), self.bytes_in(buffers)[: storage.nbytes]
        if storage.is_dense:
            place[:] = data
        else:
            pitch, line = storage.dtype.bytes(storage.stride), storage.dtype.bytes(storage.inner)
            place.reshape(-1, pitch)[:, :line] = data.reshape(-1, pitch)[:, :line]


@dataclass(frozen=True)
class Step:
    """One launch, with the tensors that it works on."""

    launch: Launch
    arguments: tuple[Tensor, ...]
    """In the order in which the kernel takes them."""
    operands: tuple[Tensor, ...]
    """In the order of `problem.operands`."""
    problem: Problem | None
    decision: Decision | None
    operator: Operator | None = None
    """What the kernel computes, if that is known and is no `problem`."""

    @property
    def buffers(self) -> tuple[int, ...]:
        return tuple(tensor.buffer for tensor in self.arguments)

    @property
    def computed(self) -> Problem | Operator | None:
        return self.problem or self.operator

    @property
    def has_equal_tasks(self) -> bool:
        """Nothing is known of the tasks of a kernel that does not say what it computes."""
        return self.operator.has_equal_tasks if self.operator else self.problem is not None

    @property
    def schedule(self) -> Schedule | None:
        return self.decision and self.decision.schedule


@dataclass
class Plan:
    """A host function for arguments of known shapes: its buffers in GM, and its launches in order."""

    arguments: list[Tensor] = field(default_factory=list[Tensor])
    constants: dict[int, Bytes] = field(default_factory=dict[int, Bytes])
    steps: list[Step] = field(default_factory=list[Step])
    results: list[Tensor] = field(default_factory=list[Tensor])
    sizes: list[int] = field(default_factory=list[int])
    """Of each buffer, in bytes."""
    tables: dict[str, NDArray[Any]] = field(default_factory=dict[str, NDArray[Any]])
    """The arguments whose values steer the kernels, by name."""
    assumed: list[str] = field(default_factory=list[str])
    """Those of them that the user did not give."""

    def is_steered_like(self, other: "Plan") -> bool:
        if (self.assumed, list(self.tables)) != (other.assumed, list(other.tables)):
            return False
        return all(np.array_equal(values, other.tables[name]) for name, values in self.tables.items())

    def written_buffers(self) -> set[int]:
        """Those that some kernel writes. A faulty one may write to its input."""
        positions = {kernel: written_arguments(kernel) for kernel in {step.launch.kernel for step in self.steps}}
        return {step.buffers[position] for step in self.steps for position in positions[step.launch.kernel]}

    def results_in(self, buffers: Sequence[Bytes]) -> list[NDArray[Any]]:
        """No two share memory, and none with an argument or a constant."""
        taken = {*self.constants, *(tensor.buffer for tensor in self.arguments)}
        arrays: list[NDArray[Any]] = []
        for result in self.results:
            arrays.append(result.array_in(buffers, copy=result.buffer in taken))
            taken.add(result.buffer)
        return arrays

    def new_tensor(self, storage: Storage) -> Tensor:
        self.sizes.append(storage.nbytes)
        return Tensor(len(self.sizes) - 1, storage)


def entry_of(module: ModuleOp) -> func.FuncOp:
    """The host function: `main`, or else the only public one that is not a kernel."""
    functions = [op for op in module.body.block.ops if isinstance(op, func.FuncOp) and not op.is_declaration]
    kernels = {op.kernel.root_reference for op in module.walk() if isinstance(op, host.LaunchOp)}
    hosts = [op for op in functions if op.sym_name not in kernels and op.sym_visibility != StringAttr("private")]
    hosts = [op for op in hosts if all(isinstance(kind, TensorType) for kind in op.function_type.inputs)]
    entries = [op for op in hosts if op.sym_name.data == "main"] or hosts
    if len(entries) != 1:
        found = ", ".join(f"@{op.sym_name.data}" for op in entries) or "none"
        raise InputError(f"a program needs one function on tensors to start from, or one named main; it has {found}")
    return entries[0]


def plan_for(entry: func.FuncOp, shapes: Sequence[tuple[int, ...]], selector: Selector) -> Plan:
    planner = _Planner(selector, entry)
    for number, (argument, given) in enumerate(zip(entry.args, shapes, strict=True)):
        declared = host.shape_of(argument.type)
        shape = tuple(convert(f"each size of argument {number}", size, int) for size in given)
        if min(shape, default=0) < 0:
            raise InputError(f"argument {number} has shape {shape}, and no size can be negative")
        if len(shape) != len(declared) or any(
            d not in (DYNAMIC_INDEX, s) for d, s in zip(declared, shape, strict=True)
        ):
            wanted = ", ".join("?" if size == DYNAMIC_INDEX else str(size) for size in declared)
            raise InputError(f"argument {number} has shape {shape}, and must have ({wanted})")
        planner.values[argument] = planner.plan.new_tensor(storage_of(argument.type, shape))
        planner.plan.arguments.append(planner.values[argument])
    for op in entry.body.block.ops:
        results = planner.visit(op, [planner.values[operand] for operand in op.operands])
        planner.values.update(zip(op.results, results, strict=True))
    return planner.plan


class _Planner:
    def __init__(self, selector: Selector, entry: func.FuncOp) -> None:
        self.selector, self.operator_selector, self.plan = selector, selector.for_operators_in(entry), Plan()
        self.values: dict[SSAValue, Any] = {}
        """A Tensor, or an int."""
        self._wholes: dict[host.ConcatOp, Tensor] = {}
        self._launches: dict[object, Launch] = {}

    def _shared(self, launch: Launch) -> Launch:
        """Steps that do the same share a launch, which is then traced, checked and timed once."""
        key = launch.kernel, tuple(launch.parameters.items()), launch.chip, launch.buffers, launch.outputs
        return self._launches.setdefault(key, launch)

    def visit(self, op: Operation, operands: list[Any]) -> Sequence[Tensor | int]:
        match op:
            case host.ComputeOp():
                return [self._compute(op, operands)]
            case host.OperatorOp():
                return [self._operator(op, operands)]
            case host.LaunchOp():
                return self._launch(op, operands)
            case host.ReinterpretOp():
                return [self._reinterpret(op, operands[0], operands[1:])]
            case host.ColumnsOp():
                storage = storage_of(op.result.type, (operands[0].storage.rows, host.shape_of(op.result.type)[1]))
                offset = operands[0].offset + storage.dtype.bytes(op.start.value.data)
                return [Tensor(operands[0].buffer, storage, offset)]
            case host.ConcatOp():
                return [self._wholes[op]]
            case arith.ConstantOp(value=IntegerAttr()):
                return [cast(IntegerAttr, op.value).value.data]
            case arith.ConstantOp(value=DenseIntOrFPElementsAttr()):
                tensor = self.plan.new_tensor(storage_of(op.result.type))
                data = cast(DenseIntOrFPElementsAttr, op.value).data.data
                array = np.frombuffer(data, tensor.storage.dtype.numpy).reshape(tensor.storage.shape)
                self.plan.constants[tensor.buffer] = tensor.storage.pack(array)
                return [tensor]
            case func.ReturnOp() if all(isinstance(operand, Tensor) for operand in operands):
                self.plan.results = operands
                return []
            case _:
                return self._size_arithmetic(op, operands)

    def _result(self, value: SSAValue, storage: Storage) -> Tensor:
        """Where a kernel writes: a new buffer, or its columns of a concatenation."""
        if not isinstance(concat := value.get_user_of_unique_use(), host.ConcatOp):
            return self.plan.new_tensor(storage)
        rows, cols = host.shape_of(concat.result.type)
        whole = storage_of(concat.result.type, (storage.batch * storage.rows if rows == DYNAMIC_INDEX else rows, cols))
        if concat not in self._wholes:
            self._wholes[concat] = self.plan.new_tensor(whole)
            if not storage.is_dense:  # A part's last line has a gap too.
                self.plan.sizes[-1] += whole.dtype.bytes(whole.cols)
        if self._wholes[concat].storage != whole:
            raise InputError(located(concat, "the parts of a concatenation must have the same number of rows"))
        return Tensor(self._wholes[concat].buffer, storage, storage.dtype.bytes(concat.columns_before(value)))

    def _size_arithmetic(self, op: Operation, operands: list[Any]) -> list[int]:
        if op.name == "tensor.dim" and 0 <= operands[1] < len(operands[0].storage.shape):
            return [operands[0].storage.shape[operands[1]]]
        if all(isinstance(operand, int) for operand in operands):
            if op.name in _INDEX_ARITHMETIC and (operands[1] or "div" not in op.name):
                return [_INDEX_ARITHMETIC[op.name](*operands)]
            if isinstance(op, arith.CmpiOp) and op.predicate.value.data == 0:
                return [operands[0] == operands[1]]
            if op.name == "cf.assert":
                if not operands[0]:
                    message = cast(StringAttr, op.get_attr_or_prop("msg")).data
                    raise InputError(located(op, f"the arguments' shapes do not match: {message}"))
                return []
        raise UnsupportedError(located(op, f"a host function cannot run {op.name}"))

    def _compute(self, op: host.ComputeOp, operands: list[Tensor]) -> Tensor:
        problem, chip = op.problem_for([operand.storage for operand in operands]), target_of(op)
        decision = self.selector.decide_for(op, problem)
        schedule = decision.schedule
        result = self._result(op.result, problem.result)
        tensors = (*(operands[position] for position in bind(problem, schedule).operands), result)
        if decision.launch:
            self._shared(decision.launch)
        launch = self._shared(launch_of(problem, schedule, decision.timed_on or chip))
        self.plan.steps.append(Step(launch, tensors, tuple(operands), problem, replace(decision, launch=None)))
        return result

    def _operator(self, op: host.OperatorOp, operands: list[Tensor]) -> Tensor:
        computed = op.operator_for([operand.storage for operand in operands])
        decision, result = self.operator_selector.decide_operator(op, computed), self.plan.new_tensor(computed.result)
        launch = self._shared(launch_of_operator(computed, decision.schedule, target_of(op)))
        self.plan.steps.append(Step(launch, (*operands, result), tuple(operands), None, decision, computed))
        return result

    def _launch(self, op: host.LaunchOp, operands: list[Tensor]) -> list[Tensor]:
        results = [self._result(output, storage_of(output.type)) for output in op.outputs]
        storages = tuple(tensor.storage for tensor in operands + results)
        launch = self._shared(Launch(op.callee, op.arguments, target_of(op), storages, len(results)))
        self.selector.check_pins(op)
        tensors, schedule = (*operands, *results), op.schedule and op.schedule.data
        problem = op.problem_for(storages)
        if problem and problem.k and schedule and schedule.transposed and not problem.convolution:
            operands = exchange_factors(operands, problem.mode)
        decision = schedule and Decision(schedule)
        self.plan.steps.append(Step(launch, tensors, tuple(operands), problem, decision, op.operator_for(storages)))
        return results

    def _reinterpret(self, op: host.ReinterpretOp, source: Tensor, sizes: list[int]) -> Tensor:
        given = iter(sizes)
        shape = tuple(next(given) if size == DYNAMIC_INDEX else size for size in host.shape_of(op.result.type))
        storage = storage_of(op.result.type, shape)
        if min(shape, default=0) < 0 or storage.nbytes > source.storage.nbytes:
            raise InputError(located(op, f"{source.storage} cannot be seen as {storage}"))
        return Tensor(source.buffer, storage, source.offset)
