"""The order of the passes."""

from xdsl.passes import ModulePass

from .allocate import AllocatePass
from .distribute import DistributePass
from .fuse import FusePass
from .handoff import HandoffPass
from .im2col import Im2colPass
from .lowering import LowerPass
from .overlap import OverlapPass
from .pad import PadPass
from .prefetch import PrefetchPass
from .preload import PreloadPass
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
