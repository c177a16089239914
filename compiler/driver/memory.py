"""Whether this machine can hold a run's data, asked before any of it is made."""

import math
from pathlib import Path

import numpy as np

from ...dialects.errors import LimitError
from ...runtime.trace.limits import MAX_DATA_BYTES
from .plan import Plan

_COPIES_OF_GM = 2
"""The arrays that a run takes and gives are held beside GM."""
_REFERENCE_BYTES_PER_OPERAND, _REFERENCE_BYTES_PER_RESULT = 8, 32
"""For each element of one kernel's. NumPy works in wider types; these are from the peak memory of `cubeline run`."""
_SURELY_FITS = 2**27
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def check_memory(plan: Plan, with_reference: bool) -> None:
    workspace = max((step.launch.workspace_bytes for step in plan.steps), default=0)
    if (size := sum(plan.sizes) + workspace) > MAX_DATA_BYTES:
        raise LimitError(f"the run needs {size:,} bytes of GM, and the limit is {MAX_DATA_BYTES:,}; profile it")
    needed = sum(plan.sizes) * _COPIES_OF_GM + workspace + (_reference_bytes(plan) if with_reference else 0)
    if needed > _SURELY_FITS and not _has_room(needed):
        raise LimitError(f"the run needs about {needed / 2**30:.1f} GiB of memory, and less is free; profile it")


def _reference_bytes(plan: Plan) -> int:
    most = 0
    for step in plan.steps:
        if step.computed:
            operands = sum(math.prod(tensor.storage.shape) for tensor in step.operands)
            results = math.prod(step.computed.result.shape)
            most = max(most, operands * _REFERENCE_BYTES_PER_OPERAND + results * _REFERENCE_BYTES_PER_RESULT)
    return most


def _has_room(size: int) -> bool:
    import psutil  # Small runs need not wait for it.

    try:
        np.empty(size, np.uint8)  # It touches no page, and fails at once past a limit such as `ulimit -v`.
    except MemoryError:
        return False
    limits = [path.read_text().strip() for path in _CONTAINER_LIMITS if path.exists()]
    return size <= min([psutil.virtual_memory().available, *(int(limit) for limit in limits if limit.isdecimal())])
