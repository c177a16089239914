"""The programs of the kernels that are not one product, and what they ask of a schedule."""

from xdsl.ir import SSAValue

from ...dialects.errors import ScheduleError
from ...dialects.machine import Chip
from ...dialects.spec.operator import KernelSignature, Operator
from ...dialects.spec.reduction import ReductionSignature
from ...dialects.spec.schedule import Engine, Schedule
from .operands import parameter
from .reduction import emit_reduction


def emit_operator(signature: KernelSignature, pointers: tuple[SSAValue, ...], structure: Schedule) -> None:
    assert isinstance(signature, ReductionSignature)
    emit_reduction(signature, pointers, parameter("cores"), parameter("m1"))


def launch_parameters(operator: Operator, schedule: Schedule) -> dict[str, int]:
    return operator.parameters | schedule.parameters


def check_operator_schedule(operator: Operator, schedule: Schedule, chip: Chip) -> None:
    if schedule.engine is not Engine.VECTOR or schedule.l1[0] < 1 or not 1 <= schedule.cores <= chip.vector_cores:
        raise ScheduleError(f"a reduction needs engine vector, 1 to {chip.vector_cores} cores, and a row or more in l1")
