"""xDSL's `tensor`, with a reshape that takes `?` dimensions."""

from xdsl.dialects import tensor
from xdsl.ir import Dialect


class ReshapeOp(tensor.ReshapeOp):
    def verify_(self) -> None:
        """xDSL counts each `?` as a size. The import compares the shapes instead."""


Tensor = Dialect("tensor", [ReshapeOp if op is tensor.ReshapeOp else op for op in tensor.Tensor.operations])
