"""Derives every flag and barrier from what the instructions read and write."""

from dataclasses import dataclass

from xdsl.dialects import func

from ...dialects.spec.schedule import Structure
from ...dialects.support.attributes import StructureAttr
from ..kernel import KernelPass
from ..progress import DONE
from .barriers import insert_pipe_barriers
from .flags import Flags
from .rings import synchronise_rings
from .sections import synchronise_sections


@dataclass(frozen=True)
class SyncPass(KernelPass):
    """Orders the instructions that depend on each other, and no others.

    - A ring's slot passes from pipe to pipe, or from core to core, with a flag for each slot and each hand-over.
      With `unit_flag`, Mmad and Fixpipe interlock on L0C instead.
    - A pipe gets a barrier where its own instructions could overtake each other.
    - A section that reads what an earlier one wrote to GM waits for all of that one's cores.

    The kernel is then complete, and loses its `tile.structure`.
    """

    name = "cubeline-sync"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        flags = Flags()
        insert_pipe_barriers(kernel)
        synchronise_rings(kernel, flags, structure.unit_flag)
        synchronise_sections(kernel, flags)
        del kernel.attributes[StructureAttr.name], kernel.attributes[DONE]
