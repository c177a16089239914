"""What each instruction touches, costs and computes. There is one file for each dialect."""

from typing import Any

from xdsl.ir import Operation

from . import cube, dma, vector
from .effect import Effect

EFFECTS: dict[type[Operation], type[Effect[Any]]] = dma.EFFECTS | cube.EFFECTS | vector.EFFECTS

__all__ = ["EFFECTS", "Effect"]
