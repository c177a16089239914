"""The order of the passes."""

from collections.abc import Sequence

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from .allocate import AllocatePass
from .distribute import DistributePass
from .fuse import FusePass
from .handoff import HandoffPass
from .im2col import Im2colPass
from .kernel import KernelPass, functions_in
from .lowering import LowerPass
from .overlap import OverlapPass
from .pad import PadPass
from .prefetch import PrefetchPass
from .preload import PreloadPass
from .progress import remaining_stages
from .shuffle_k import ShuffleKPass
from .split_k import SplitKPass
from .synchronising import SyncPass
from .tile import TilePass

KERNEL_PASSES: tuple[ModulePass, ...] = (
    Im2colPass(),
    PadPass(),
    DistributePass(),
    SplitKPass(),
    FusePass(),
    HandoffPass(),
    TilePass(),
    ShuffleKPass(),
    PrefetchPass(),
    PreloadPass(),
    OverlapPass(),
    LowerPass(),
    AllocatePass(),
    SyncPass(),
)
"""From an outlined kernel to one that the runtime takes."""


def resume(context: Context, module: ModuleOp, passes: Sequence[ModulePass] = KERNEL_PASSES) -> None:
    """Takes each kernel on from the stage that it has reached."""
    for step in passes:
        if not isinstance(step, KernelPass):
            step.apply(context, module)
            continue
        for kernel in functions_in(module):
            if step.stage in remaining_stages(kernel):
                step.apply_to(kernel)
