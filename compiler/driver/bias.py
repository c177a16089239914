"""An i32 bias that starts Mmad's sum must leave room for the product, since that sum saturates where others wrap."""

from collections.abc import Sequence

from ...dialects import cube
from ...dialects.errors import InputError
from ...dialects.machine import I32, SCALE
from ...dialects.spec.overflow import bias_room
from ...dialects.spec.storage import Bytes
from .plan import Step, Tensor


def bias_limits(step: Step) -> dict[Tensor, int]:
    """The largest magnitude that each such operand may hold.

    Fixpipe's scales bring a limit on every schedule. Without them only a stored or hand-written kernel has one.
    """
    problem = step.problem
    if problem is None or problem.accumulator != I32:
        return {}
    has_scales = any(storage.dtype == SCALE for storage in problem.inputs)
    if not has_scales and not any(isinstance(op, cube.MmadOp) and op.bias for op in step.launch.kernel.walk()):
        return {}
    return {tensor: bias_room(problem) for tensor in step.operands[2:] if tensor.storage.dtype == I32}


def require_room_for_bias(step: Step, buffers: Sequence[Bytes]) -> None:
    for tensor, limit in bias_limits(step).items():
        bias = tensor.array_in(buffers)
        if bias.max(initial=0) > limit or bias.min(initial=0) < -limit:
            raise InputError(
                f"a bias must lie within ±{limit:,}, or it could saturate the sum that it starts; "
                "a kernel compiled anew without Fixpipe's scales takes any"
            )
