"""The cube core's instructions."""

from typing import Any

from xdsl.ir import Operation

from ....dialects import cube
from ..effect import Effect
from .fill import Fill
from .fixpipe import Fixpipe
from .im2col import LoadIm2col
from .loads import Load, Load2d, LoadMx, LoadSparse, LoadTable, LoadTranspose
from .mmad import Mmad

__all__ = [
    "EFFECTS",
    "Fill",
    "Fixpipe",
    "Load",
    "Load2d",
    "LoadIm2col",
    "LoadMx",
    "LoadSparse",
    "LoadTable",
    "LoadTranspose",
    "Mmad",
]

EFFECTS: dict[type[Operation], type[Effect[Any]]] = {
    cube.LoadOp: Load,
    cube.Load2dOp: Load2d,
    cube.LoadTransposeOp: LoadTranspose,
    cube.LoadMxOp: LoadMx,
    cube.LoadSparseOp: LoadSparse,
    cube.LoadIm2colOp: LoadIm2col,
    cube.LoadTableOp: LoadTable,
    cube.FillOp: Fill,
    cube.MmadOp: Mmad,
    cube.FixpipeOp: Fixpipe,
}
