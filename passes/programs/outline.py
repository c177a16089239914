"""Gives each scheduled `tile.matmul` a kernel, and launches that in its place."""

from dataclasses import dataclass

from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from ...dialects.machine import Architecture, Chip, Memory
from ...dialects.spec.operator import KernelSignature, Operator
from ...dialects.spec.problem import Problem, Signature, exchange_factors
from ...dialects.spec.schedule import Schedule
from ...dialects.support.attributes import ParametersAttr, ScheduleAttr, buffer_type, target_of
from ...dialects.tile import host
from ..analysis.footprint import as_computed, patch_elements, with_image_as_a
from ..analysis.legality import check_schedule
from ..support.symbols import SymbolNames
from ..support.tidy import tidy
from ..support.walk import find
from .layer import LayerProgram
from .matmul import MatmulProgram
from .operands import Operands, schedule_parameters
from .operators import check_operator_schedule, emit_operator, kernel_and_parameters


@dataclass(frozen=True)
class OutlinePass(ModulePass):
    """Turns each scheduled op of static shape into a launch of a kernel that is generic in shape.

    The kernel is a tile-level program, into which the schedule's choices are written as ops and attributes. Sizes and
    tiles become the launch's parameters. Ops that differ only in those share a kernel.
    """

    name = "cubeline-outline"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        kernels: dict[tuple[KernelSignature, Schedule], func.FuncOp] = {}
        names = SymbolNames(op)
        for compute in find(op, host.KernelOp):
            if compute.schedule is None or not compute.is_static:
                continue
            schedule, binding = _checked_binding(compute, compute.schedule.data)
            compute.schedule = ScheduleAttr(schedule)
            key = binding.signature, schedule.structure
            if key not in kernels:
                kernels[key] = build_kernel(*key, target_of(compute).arch, name=names.new("kernel"))
                op.body.block.add_op(kernels[key])
            replace_with_launch(compute, kernels[key], binding)


def _checked_binding(op: host.KernelOp, schedule: Schedule) -> tuple[Schedule, "Binding"]:
    if isinstance(op, host.OperatorOp):
        check_operator_schedule(op.operator, schedule, target_of(op))
        return schedule, bind_operator(op.operator, schedule, target_of(op))
    assert isinstance(op, host.ComputeOp)
    schedule = with_image_as_a(op.problem, schedule)
    check_schedule(op.problem, schedule, target_of(op))
    return schedule, bind(op.problem, schedule)


@dataclass(frozen=True)
class Binding:
    """How a problem is handed to its kernel."""

    signature: KernelSignature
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
        parameters["patch"] = int(patch_elements(computed, schedule, schedule.l1))
    return Binding(computed.signature, parameters, tuple(order))


def bind_operator(operator: Operator, schedule: Schedule, chip: Chip) -> Binding:
    return Binding(*kernel_and_parameters(operator, schedule, chip), tuple(range(-len(operator.operands), 0)))


def replace_with_launch(compute: host.KernelOp, kernel: func.FuncOp, binding: Binding) -> None:
    launch = host.LaunchOp.of(
        compute.result.type,
        kernel=SymbolRefAttr(kernel.sym_name),
        buffers=[compute.operands[position] for position in binding.operands],
        parameters=ParametersAttr(tuple(binding.parameters.items())),
        schedule=compute.schedule,
        **compute.description,
    )
    launch.location = compute.location
    Rewriter.replace_op(compute, launch)


def build_kernel(
    signature: KernelSignature, structure: Schedule, arch: Architecture, name: str = "kernel"
) -> func.FuncOp:
    kernel = func.FuncOp(name, ([buffer_type(operand.dtype, Memory.GM) for operand in signature.operands], ()))
    with ImplicitBuilder(kernel.body) as pointers:
        if isinstance(signature, Signature) and signature.form:
            LayerProgram(
                Operands.of(signature, pointers), structure, schedule_parameters(), arch, signature.form
            ).emit()
        elif isinstance(signature, Signature):
            MatmulProgram(Operands.of(signature, pointers), structure, schedule_parameters(), arch).emit()
        else:
            emit_operator(signature, pointers, structure)
        func.ReturnOp()
    tidy(kernel)
    return kernel
