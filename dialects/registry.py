"""Adds cubeline's dialects to a Context."""

from xdsl.context import Context

from .cube import Cube
from .dma import Dma
from .support.attributes import convert
from .sync import Sync
from .tile import Tile
from .vector import Vector

DIALECTS = (Tile, Dma, Cube, Vector, Sync)


def register(context: Context) -> None:
    """Makes our ops known to `context`, whatever else it holds or will hold. A second call does nothing."""
    if Tile in convert("context", context, Context).loaded_dialects:
        return
    for dialect in DIALECTS:
        if dialect is not Vector:
            context.load_dialect(dialect)
    # A Context takes one dialect of each name, and `vector` is MLIR's. Single ops can still join it.
    for op in Vector.operations:
        context.load_op(op)
    for attribute in Vector.attributes:
        context.load_attr_or_type(attribute)
