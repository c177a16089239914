"""Gives each scheduled `tile.matmul` a kernel, and launches that in its place."""

from dataclasses import dataclass
from itertools import count

from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter
from xdsl.traits import SymbolTable

from ..dialects import tile
from ..dialects.machine import Memory, Mode
from ..dialects.spec.convolution import Window
from ..dialects.spec.factors import Factor
from ..dialects.spec.geometry import as_computed, patch_elements, with_image_as_a
from ..dialects.spec.legality import check_schedule
from ..dialects.spec.problem import Operand, Problem, Signature, exchange_factors
from ..dialects.spec.schedule import Schedule, Structure
from ..dialects.support.attributes import (
    EpilogueAttr,
    ParametersAttr,
    ScheduleAttr,
    StructureAttr,
    buffer_type,
    mode_attr,
    target_of,
)
from ..dialects.tile import host
from .builder import emit, param
from .kernel import find
from .matrix import Matrix, Output
from .tidy import tidy


@dataclass(frozen=True)
class OutlinePass(ModulePass):
    """Turns each scheduled op of static shape into a launch of a kernel that is generic in shape.

    The kernel holds one `tile.gemm` or `tile.convolve`, and the schedule's structure as an attribute. Sizes and tiles
    become the launch's parameters. Ops that differ only in those share a kernel.
    """

    name = "cubeline-outline"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        kernels: dict[tuple[Signature, Structure], func.FuncOp] = {}
        for compute in find(op, host.ComputeOp):
            if compute.schedule is None or not compute.is_static:
                continue
            schedule = with_image_as_a(compute.problem, compute.schedule.data)
            compute.schedule = ScheduleAttr(schedule)
            check_schedule(compute.problem, schedule, target_of(compute))
            binding = bind(compute.problem, schedule)
            key = binding.signature, schedule.structure
            if key not in kernels:
                kernels[key] = build_kernel(*key, name=unused_name(op, "kernel"))
                op.body.block.add_op(kernels[key])
            replace_with_launch(compute, kernels[key], binding)


@dataclass(frozen=True)
class Binding:
    """How a problem is handed to its kernel."""

    signature: Signature
    parameters: dict[str, int]
    operands: tuple[int, ...]
    """For each of the kernel's buffers but C, its place among the op's operands, counted from the end."""


def bind(problem: Problem, schedule: Schedule) -> Binding:
    computed = as_computed(problem, schedule)
    order = list(range(1 - len(computed.buffers), 0))
    if schedule.transposed and problem.k and not problem.convolution:  # The image already comes first.
        order = exchange_factors(order, problem.mode)
    parameters = computed.parameters | schedule.parameters
    if problem.convolution:
        parameters["patch"] = int(patch_elements(computed, schedule.structure, schedule.l1))
    return Binding(computed.signature, parameters, tuple(order))


def replace_with_launch(compute: host.ComputeOp, kernel: func.FuncOp, binding: Binding) -> None:
    launch = host.LaunchOp.of(
        compute.result.type,
        kernel=SymbolRefAttr(kernel.sym_name),
        buffers=[compute.operands[position] for position in binding.operands],
        parameters=ParametersAttr(tuple(binding.parameters.items())),
        schedule=compute.schedule,
        computes=EpilogueAttr(compute.steps),
        mode=compute.mode,
        sliding=compute.sliding if isinstance(compute, host.Conv2dOp) else None,
    )
    launch.location = compute.location
    Rewriter.replace_op(compute, launch)


def unused_name(module: Operation, stem: str) -> str:
    names = (f"{stem}{number or ''}" for number in count())
    return next(name for name in names if SymbolTable.lookup_symbol(module, name) is None)


def build_kernel(signature: Signature, structure: Structure, name: str = "kernel") -> func.FuncOp:
    argument_types = [buffer_type(operand.dtype, Memory.GM) for operand in signature.operands]
    kernel = func.FuncOp(name, (argument_types, ()))
    kernel.attributes[StructureAttr.name] = StructureAttr(structure)
    with ImplicitBuilder(kernel.body) as pointers:
        matrices = {
            operand.name: _view(operand, pointer, signature)
            for operand, pointer in zip(signature.operands, pointers, strict=True)
        }
        inputs = tuple(matrix for name, matrix in matrices.items() if name.startswith("in"))
        output, mode = Output(matrices["c"], inputs, signature.epilogue), mode_attr(signature.mode)
        if signature.is_convolution:
            image, weights, window = matrices["a"].value, matrices["b"].value, list(map(param, Window._fields))
            emit(tile.ConvolveOp, image=image, weights=weights, window=window, mode=mode, **output.fields)
        elif "a" in matrices:
            a, b = (_factor(name, matrices, signature.mode).value for name in "ab")
            emit(tile.GemmOp, a=a, b=b, mode=mode, **output.fields)
        else:
            output.map()
        func.ReturnOp()
    tidy(kernel)
    return kernel


def _view(operand: Operand, pointer: SSAValue, signature: Signature) -> Matrix:
    name = operand.name
    pointer.name_hint = f"{name}_gm"
    batch = {"batch_stride": param(f"{name}_batch_stride")} if signature.is_batched else {}
    if name[0] not in "ab":
        rows, cols = param("m"), param("n")
    elif signature.is_convolution:
        rows, cols = param(f"{name}_stride"), param("channels")
        batch = {"batch_stride": rows * cols, "matrices": param("n")} if name == "b" else batch
    else:
        factor = Factor(name[0], operand.dtype, operand.layout, signature.mode)
        stored = factor if name == factor.name else factor.companion or factor
        rows, cols = factor.orient(param("m" if factor.name == "a" else "n"), param("k") // stored.k_per_element)
    return Matrix.view(pointer, operand.layout, rows, cols, param(f"{name}_stride"), **batch).named(name)


def _factor(name: str, matrices: dict[str, Matrix], mode: Mode) -> Matrix:
    stored = matrices[name]
    factor = Factor(name, stored.dtype, stored.layout, mode)
    if factor.companion is None:
        return stored
    shape = factor.orient(param("m" if name == "a" else "n"), param("k"))
    return stored.decoded(*shape, companion=matrices[factor.companion.name].value).named(f"{name}_decoded")
