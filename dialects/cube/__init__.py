"""The cube core's instructions: loads from L1, the multiply, and Fixpipe."""

from xdsl.ir import Dialect
from xdsl.irdl import irdl_op_definition

from ..machine import CoreKind
from ..support.instruction import CoresOp
from .fill import FillOp
from .fixpipe import FixpipeOp, Halves, HalvesAttr
from .im2col import LoadIm2colOp
from .loads import Load2dOp, LoadMxOp, LoadOp, LoadSparseOp, LoadTableOp, LoadTransposeOp
from .mmad import MAX_MMAD_EXTENT, SMALL_MMAD_FRACTALS, UNIT_FLAG_FLIP, UNIT_FLAG_KEEP, MmadOp

__all__ = [
    "MAX_MMAD_EXTENT",
    "SMALL_MMAD_FRACTALS",
    "UNIT_FLAG_FLIP",
    "UNIT_FLAG_KEEP",
    "Cube",
    "CubeCoresOp",
    "FillOp",
    "FixpipeOp",
    "Halves",
    "HalvesAttr",
    "Load2dOp",
    "LoadIm2colOp",
    "LoadMxOp",
    "LoadOp",
    "LoadSparseOp",
    "LoadTableOp",
    "LoadTransposeOp",
    "MmadOp",
]


@irdl_op_definition
class CubeCoresOp(CoresOp):
    """The part of a kernel that the cube cores run.

    cube.cores %core of %count { ... }
    """

    name = "cube.cores"

    @property
    def kind(self) -> CoreKind:
        return CoreKind.CUBE


Cube = Dialect(
    "cube",
    [
        CubeCoresOp,
        *(LoadOp, Load2dOp, LoadTransposeOp, LoadMxOp, LoadSparseOp, LoadIm2colOp, LoadTableOp),
        *(FillOp, MmadOp, FixpipeOp),
    ],
    [HalvesAttr],
)
