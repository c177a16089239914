"""The programs of the kernels that are not one product, and what they ask of a schedule."""

from xdsl.ir import SSAValue

from ...dialects.errors import ScheduleError
from ...dialects.machine import Chip
from ...dialects.spec.attention import AttentionProblem
from ...dialects.spec.operator import KernelSignature, Operator
from ...dialects.spec.reduction import ReductionSignature
from ...dialects.spec.schedule import Engine, Schedule
from ..analysis.attention import AttentionKernel, AttentionPlan, Tiles
from .attention import AttentionProgram, Sizes
from .operands import parameter, schedule_parameters
from .reduction import emit_reduction


def emit_operator(signature: KernelSignature, pointers: tuple[SSAValue, ...], structure: Schedule) -> None:
    if isinstance(signature, AttentionKernel):
        sizes, tiles = Sizes(*map(parameter, Sizes._fields)), Tiles(*map(parameter, Tiles._fields))
        AttentionProgram(signature, pointers, structure, schedule_parameters(), sizes, tiles).emit()
    else:
        assert isinstance(signature, ReductionSignature)
        emit_reduction(signature, pointers, parameter("cores"), parameter("m1"))


def kernel_and_parameters(operator: Operator, schedule: Schedule, chip: Chip) -> tuple[KernelSignature, dict[str, int]]:
    parameters = operator.parameters | schedule.parameters
    if isinstance(operator, AttentionProblem):
        plan = AttentionPlan(operator, schedule, chip)
        return plan.kernel, parameters | plan.tiles._asdict()
    return operator.signature, parameters


def check_operator_schedule(operator: Operator, schedule: Schedule, chip: Chip) -> None:
    if isinstance(operator, AttentionProblem):
        for objection in AttentionPlan(operator, schedule, chip).objections():
            raise ScheduleError(objection)
    elif schedule.engine is not Engine.VECTOR or schedule.l1[0] < 1 or not 1 <= schedule.cores <= chip.vector_cores:
        raise ScheduleError(f"a reduction needs engine vector, 1 to {chip.vector_cores} cores, and a row or more in l1")
