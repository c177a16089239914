"""The order of the passes."""

from collections.abc import Sequence

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..dialects import dma, tile
from ..dialects.tile import host
from .lowering.allocate import AllocatePass
from .lowering.lower import LowerPass
from .mapping.distribute import DistributePass
from .mapping.fuse import FusePass
from .mapping.im2col import Im2colPass
from .mapping.pad import PadPass
from .mapping.shuffle_k import ShuffleKPass
from .mapping.split_k import SplitKPass
from .mapping.tile import TilePass
from .pipelining.handoff import HandoffPass
from .pipelining.overlap import OverlapPass
from .pipelining.partition import PartitionPass
from .pipelining.prefetch import PrefetchPass
from .pipelining.preload import PreloadPass
from .pipelining.skew import SkewPass
from .support.rewriting import KernelPass
from .support.walk import functions_in, ops_in
from .synchronising import SyncPass
from .synchronising.marker import UNSYNCHRONISED
from .validate import ValidatePass

KERNEL_PASSES: tuple[KernelPass, ...] = (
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
    SkewPass(),
    PartitionPass(),
)
"""From a tile-level program to a kernel that the runtime takes."""

_TILE_LEVEL = {op for op in tile.Tile.operations if op.__module__ != host.__name__} - {tile.ParamOp}


def is_unfinished(kernel: func.FuncOp) -> bool:
    """One that has only instructions and addresses is taken as it stands, even if it lacks flags."""
    return UNSYNCHRONISED in kernel.attributes or any(
        type(op) in _TILE_LEVEL or (type(op) is dma.AllocOp and op.address is None) for op in ops_in(kernel)
    )


def resume(context: Context, module: ModuleOp, passes: Sequence[ModulePass] = (ValidatePass(), *KERNEL_PASSES)) -> None:
    """Takes each kernel on from the stage that it has reached."""
    for step in passes:
        if not isinstance(step, KernelPass):
            step.apply(context, module)
    for kernel in filter(is_unfinished, functions_in(module)):
        for step in passes:
            if isinstance(step, KernelPass):
                step.apply_to(kernel)
