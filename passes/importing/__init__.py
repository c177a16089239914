"""Imports linalg and StableHLO programs to `tile` ops.

The reader turns ops into a small graph that is the same for every frontend, and the fuser cuts that into kernels.
"""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects.machine import chip_named
from ...dialects.support.attributes import target_of


@dataclass(frozen=True)
class ImportPass(ModulePass):
    """Rewrites linalg and StableHLO to `tile.matmul`, `tile.conv2d`, `tile.elementwise` and views between them.

    Whole functions are imported, and an op that cannot be is refused by name and line. With `embedded`, only
    contractions and what fuses with them are, and the rest of a host compiler's module stays as it is. So does
    work on a type that `target` lacks, which is by default the chip that the module names.
    """

    name = "cubeline-import"

    embedded: bool = False
    target: str | None = None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        # Only a run of this pass pays for loading it.
        from .embedded import import_contractions
        from .functions import import_functions

        if self.embedded:
            import_contractions(op, (chip_named(self.target) if self.target else target_of(op)).arch)
        else:
            import_functions(op)
