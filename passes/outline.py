"""Gives each scheduled `tile.matmul` a kernel, and launches that in its place."""

from dataclasses import dataclass
from itertools import count

from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter
from xdsl.traits import SymbolTable

from ..dialects import host, tile
from ..dialects.attributes import EpilogueAttr, ParametersAttr, StructureAttr, buffer_type, target_of
from ..dialects.geometry import as_computed
from ..dialects.legality import check_schedule
from ..dialects.machine import Memory
from ..dialects.problem import Problem, Signature
from ..dialects.schedule import Schedule, Structure
from .builder import emit, param
from .kernel import find
from .matrix import Matrix, Output
from .tidy import tidy


@dataclass(frozen=True)
class OutlinePass(ModulePass):
    """Turns each scheduled op into a launch of a kernel that is generic in shape.

    The kernel holds one `tile.gemm`, and the schedule's structure as an attribute. Sizes and tiles become the
    launch's parameters. Ops that differ only in those share a kernel.
    """

    name = "cubeline-outline"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        kernels: dict[tuple[Signature, Structure], func.FuncOp] = {}
        for compute in find(op, host.ComputeOp):
            if compute.schedule is None:
                continue
            schedule = compute.schedule.data
            check_schedule(compute.problem, schedule, target_of(compute))
            binding = bind(compute.problem, schedule)
            key = binding.signature, schedule.structure
            if key not in kernels:
                kernels[key] = build_kernel(*key, name=unused_name(op, "kernel"))
                op.body.block.add_op(kernels[key])
            launch = host.LaunchOp.of(
                compute.result.type,
                kernel=SymbolRefAttr(kernels[key].sym_name),
                buffers=[compute.operands[position] for position in binding.operands],
                parameters=ParametersAttr(tuple(binding.parameters.items())),
                schedule=compute.schedule,
                computes=EpilogueAttr(compute.steps),
            )
            launch.location = compute.location
            Rewriter.replace_op(compute, launch)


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
    if schedule.transposed and problem.k:
        order[:2] = order[1], order[0]
    return Binding(computed.signature, computed.parameters | schedule.parameters, tuple(order))


def unused_name(module: Operation, stem: str) -> str:
    names = (f"{stem}{number or ''}" for number in count())
    return next(name for name in names if SymbolTable.lookup_symbol(module, name) is None)


def build_kernel(signature: Signature, structure: Structure, name: str = "kernel") -> func.FuncOp:
    argument_types = [buffer_type(operand.dtype, Memory.GM) for operand in signature.operands]
    kernel = func.FuncOp(name, (argument_types, ()))
    kernel.attributes[StructureAttr.name] = StructureAttr(structure)
    with ImplicitBuilder(kernel.body) as pointers:
        matrices: dict[str, Matrix] = {}
        for operand, pointer in zip(signature.operands, pointers, strict=True):
            pointer.name_hint = f"{operand.name}_gm"
            rows, cols = {"a": "mk", "b": "kn"}.get(operand.name, "mn")
            matrices[operand.name] = Matrix.view(
                pointer,
                operand.layout,
                param(rows),
                param(cols),
                param(f"{operand.name}_stride"),
                batch_stride=param(f"{operand.name}_batch_stride") if signature.is_batched else None,
            ).named(operand.name)
        a, b, c = matrices.pop("a", None), matrices.pop("b", None), matrices.pop("c")
        output = Output(c, tuple(matrices.values()), signature.epilogue)
        if a and b:
            emit(tile.GemmOp, a=a.value, b=b.value, **output.fields)
        else:
            output.map()
        func.ReturnOp()
    tidy(kernel)
    return kernel
