"""Derives every flag and barrier from what the instructions read and write."""

from dataclasses import dataclass
from typing import ClassVar

from xdsl.dialects import func
from xdsl.ir import Operation

from ...dialects import dma, tile
from ...dialects.errors import InputError
from ...dialects.support.instruction import CoresOp
from ...dialects.support.location import located
from ..analysis.dependences import sharing_in
from ..support.builder import DISJOINT
from ..support.rewriting import KernelPass
from ..support.walk import find, ops_in
from .barriers import insert_barriers
from .flags import CrossCoreFlags
from .handovers import insert_handovers
from .marker import UNSYNCHRONISED, first_flag_in
from .sections import synchronise_sections


@dataclass(frozen=True)
class SyncPass(KernelPass):
    """Orders every two accesses to a buffer of which one writes, in any memory.

    - Between two pipes, or a cube core and its vector cores, a buffer is handed over with a flag for each slot.
      Where a pair of pipes has no flag left, the core drains all its pipes instead.
    - A pipe gets a barrier where its own instructions could overtake each other.
    - A section that depends on an earlier one waits for all of that one's cores.

    Within a section, the cores must not depend on each other. A kernel that already has a flag or a barrier is
    finished, by this pass or by its author.
    """

    name = "cubeline-sync"
    needs: ClassVar[dict[type[Operation], str]] = dict.fromkeys(
        (tile.TasksOp, tile.MmaOp, tile.MapOp, tile.CopyOp, tile.StoreOp, tile.BufferOp), "lower"
    )

    def rewrite(self, kernel: func.FuncOp) -> bool:
        is_asked = kernel.attributes.pop(UNSYNCHRONISED, None) is not None
        if flag := first_flag_in(kernel):
            if is_asked:
                raise InputError(located(flag, "this kernel's flags are derived, so it cannot have any of its own"))
            return False
        if not (sections := find(kernel, CoresOp)):
            return False
        for alloc in find(kernel, dma.AllocOp):
            if alloc.address is None:
                raise InputError(located(alloc, f"cubeline-allocate must place this buffer before {self.name} runs"))
        cross_core = CrossCoreFlags()
        for section in sections:
            sharing = sharing_in(section)
            insert_barriers(section, sharing)
            insert_handovers(section, sharing, cross_core)
        synchronise_sections(sections, cross_core)
        for op in ops_in(kernel):
            op.attributes.pop(DISJOINT, None)
        return True
