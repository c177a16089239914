"""Lets a host's `xdsl.interpreter` execute our ops, with their kernels on our runtime."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects import bufferization
from xdsl.dialects.builtin import DYNAMIC_INDEX, PackableType, TensorType
from xdsl.interpreter import Interpreter, InterpreterFunctions, PythonValues, impl, register_impls
from xdsl.interpreters.shaped_array import ShapedArray
from xdsl.interpreters.utils.ptr import RawPtr, TypedPtr
from xdsl.ir import Attribute, Operation

from ..dialects.errors import UnsupportedError
from ..dialects.machine import DTYPES, DType
from ..dialects.spec.storage import Storage
from ..dialects.support.attributes import convert, storage_of, target_of
from ..dialects.tile import host
from .driver.embedding import alone
from .driver.program import Program
from .driver.selection import DEFAULT_POLICY, Policy, Selector
from .reports.report import Report


def to_numpy(value: ShapedArray[Any], tensor: Attribute | None = None) -> NDArray[Any]:
    """An interpreter's tensor as an array. It is taken as row-major, unless its type says otherwise."""
    value = convert("value", value, ShapedArray)
    tensor = tensor or TensorType(cast(Attribute, value.element_type), value.shape)
    return storage_of(tensor, tuple(value.shape)).unpack(np.frombuffer(value.data_ptr.raw.memoryview, np.uint8))


def from_numpy(array: NDArray[Any], tensor: Attribute | None = None) -> ShapedArray[Any]:
    array = convert("array", array, np.ndarray)
    storage = storage_of(tensor, array.shape) if tensor else Storage(array.shape, _dtype_of(array))
    raw = RawPtr(bytearray(storage.pack(array).data))
    return ShapedArray(TypedPtr(raw, xtype=cast(PackableType[Any], storage.dtype.mlir)), list(array.shape))


def _dtype_of(array: NDArray[Any]) -> DType:
    found = next((dtype for dtype in DTYPES.values() if dtype.numpy_name == array.dtype.name), None)
    if found is None:
        raise UnsupportedError(f"no element type holds {array.dtype}; the types are {', '.join(DTYPES)}")
    return found


@register_impls
@dataclass
class CubelineFunctions(InterpreterFunctions):
    """For `Interpreter.register_implementations`. `policy` schedules the ops that have `?` dimensions."""

    policy: str | Policy = DEFAULT_POLICY
    reports: list[Report] = field(default_factory=list[Report])
    """The simulated cycles of each kernel that has run, in order."""
    _programs: dict[Operation, Program] = field(default_factory=dict[Operation, Program], repr=False)

    def _run(self, op: host.KernelOp | host.LaunchOp, args: PythonValues) -> PythonValues:
        if op not in self._programs:
            self._programs[op] = alone(op, target_of(op), Selector.of(self.policy, {}))
        arrays = [to_numpy(value, tensor) for value, tensor in zip(args, op.operand_types, strict=True)]
        results = self._programs[op].run(*arrays)
        self.reports.append(self._programs[op].profile(shapes=[array.shape for array in arrays]))
        return tuple(map(from_numpy, [results] if len(op.results) == 1 else results, op.result_types))

    @impl(host.LaunchOp)
    def run_launch(self, interpreter: Interpreter, op: host.LaunchOp, args: PythonValues) -> PythonValues:
        return self._run(op, args)

    @impl(host.MatmulOp)
    def run_matmul(self, interpreter: Interpreter, op: host.MatmulOp, args: PythonValues) -> PythonValues:
        return self._run(op, args)

    @impl(host.Conv2dOp)
    def run_conv2d(self, interpreter: Interpreter, op: host.Conv2dOp, args: PythonValues) -> PythonValues:
        return self._run(op, args)

    @impl(host.ElementwiseOp)
    def run_elementwise(self, interpreter: Interpreter, op: host.ElementwiseOp, args: PythonValues) -> PythonValues:
        return self._run(op, args)

    @impl(host.ReduceOp)
    def run_reduce(self, interpreter: Interpreter, op: host.ReduceOp, args: PythonValues) -> PythonValues:
        return self._run(op, args)

    @impl(host.AttentionOp)
    def run_attention(self, interpreter: Interpreter, op: host.AttentionOp, args: PythonValues) -> PythonValues:
        return self._run(op, args)

    @impl(host.ReinterpretOp)
    def run_reinterpret(self, interpreter: Interpreter, op: host.ReinterpretOp, args: PythonValues) -> PythonValues:
        source, sizes = args[0], iter(args[1:])
        shape = [next(sizes).value.data if size == DYNAMIC_INDEX else size for size in host.shape_of(op.result.type)]
        return (source.with_shape(shape),)

    @impl(host.ColumnsOp)
    def run_columns(self, interpreter: Interpreter, op: host.ColumnsOp, args: PythonValues) -> PythonValues:
        start, count = op.start.value.data, host.shape_of(op.result.type)[1]
        return (from_numpy(to_numpy(args[0])[:, start : start + count], op.result.type),)

    @impl(host.ConcatOp)
    def run_concat(self, interpreter: Interpreter, op: host.ConcatOp, args: PythonValues) -> PythonValues:
        parts = [to_numpy(value, tensor) for value, tensor in zip(args, op.operand_types, strict=True)]
        matrices = [array.reshape(-1, op.columns_of(part)) for array, part in zip(parts, op.parts, strict=True)]
        return (from_numpy(np.hstack(matrices), op.result.type),)

    # A contraction on memrefs is imported between these two, which xDSL's interpreter lacks.

    @impl(bufferization.ToTensorOp)
    def run_to_tensor(self, interpreter: Interpreter, op: Operation, args: PythonValues) -> PythonValues:
        return (args[0].copy(),)

    @impl(bufferization.MaterializeInDestinationOp)
    def run_materialize(self, interpreter: Interpreter, op: Operation, args: PythonValues) -> PythonValues:
        source, destination = args
        if op.results:
            return (source.copy(),)
        size = source.size * source.data_ptr.size
        destination.data_ptr.raw.memoryview[:size] = source.data_ptr.raw.memoryview[:size]
        return ()
