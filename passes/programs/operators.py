"""The programs of the kernels that are not one product, and what they ask of a schedule."""

from xdsl.ir import SSAValue

from ...dialects.errors import ScheduleError
from ...dialects.machine import Chip
from ...dialects.spec.attention import AttentionProblem, AttentionSignature
from ...dialects.spec.operator import KernelSignature, Operator
from ...dialects.spec.reduction import ReductionSignature
from ...dialects.spec.schedule import Engine, Schedule
from ..analysis.attention import objections
from .attention import AttentionProgram, Sizes
from .operands import parameter, schedule_parameters
from .reduction import emit_reduction


def emit_operator(signature: KernelSignature, pointers: tuple[SSAValue, ...], structure: Schedule) -> None:
    if isinstance(signature, AttentionSignature):
        sizes = Sizes(*map(parameter, Sizes._fields))
        AttentionProgram(signature, pointers, structure, schedule_parameters(), sizes).emit()
    else:
        assert isinstance(signature, ReductionSignature)
        emit_reduction(signature, pointers, parameter("cores"), parameter("m1"))


def launch_parameters(operator: Operator, schedule: Schedule) -> dict[str, int]:
    parameters = operator.parameters | schedule.parameters
    if isinstance(operator, AttentionProblem):
        parameters["task_heads"], parameters["task_positions"] = operator.task_shape(schedule.l1[0])
    return parameters


def check_operator_schedule(operator: Operator, schedule: Schedule, chip: Chip) -> None:
    if isinstance(operator, AttentionProblem):
        for objection in objections(operator, schedule, chip):
            raise ScheduleError(objection)
    elif schedule.engine is not Engine.VECTOR or schedule.l1[0] < 1 or not 1 <= schedule.cores <= chip.vector_cores:
        raise ScheduleError(f"a reduction needs engine vector, 1 to {chip.vector_cores} cores, and a row or more in l1")
