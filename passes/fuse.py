"""Moves what it can of an epilogue into the cube core."""

from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.rewriter import Rewriter

from ..dialects import tile
from ..dialects.machine import DType
from ..dialects.spec.fusion import Fusion, fusion_of
from ..dialects.spec.schedule import Split, Structure
from ..dialects.support.attributes import ScalarAttr, target_of
from .builder import before, emit
from .kernel import KernelPass, find
from .matrix import Output


@dataclass(frozen=True)
class FusePass(KernelPass):
    """Gives a bias to the bias table, and a scale and ReLU to Fixpipe, where that computes the same thing.

    - A bias is the first step, and has one value for each column.
    - Fixpipe takes the rest whole or not at all. Its scale is a constant that 10 mantissa bits hold, or an input
      of type `!tile.scale`.

    If K is split, all of the epilogue stays after the sum, on the vector cores.
    """

    name = "cubeline-fuse"

    def applies_to(self, structure: Structure) -> bool:
        return structure.split is Split.NONE

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        for store in find(kernel, tile.StoreOp):
            if isinstance(product := store.src.owner, tile.ProductOp):
                _fuse(product, store)


def fusion_for(op: tile.EpilogueOp, factor: DType) -> Fusion:
    inputs = tuple((kind.dtype, kind.layout) for kind in map(tile.kind_of, op.inputs))
    return fusion_of(op.steps, factor, inputs, tile.kind_of(op.dst).dtype, target_of(op).arch)


def _fuse(product: tile.ProductOp, store: tile.StoreOp) -> None:
    fusion, output = fusion_for(store, tile.kind_of(product.a).dtype), Output.of(store)
    if fusion.bias is not None:
        product.set_optional_operand("bias", store.inputs[fusion.bias])
    with before(store):
        if way := fusion.write_out:
            scales = None if way.scales is None else store.inputs[way.scales]
            scale = None if way.scale is None else ScalarAttr(way.scale)
            emit(tile.StoreOp, src=store.src, dst=store.dst, scales=scales, scale=scale, relu=way.relu)
        else:
            Output(output.dst, output.inputs, fusion.rest).store(store.src)
    Rewriter.erase_op(store)
