"""The sum, max or min of each row of a map's results."""

from xdsl.ir import SSAValue

from ...dialects import dma, vector
from ...dialects.machine import F32, Memory, Pipe
from ...dialects.spec.reduction import Combiner
from ...dialects.support.attributes import CombinerAttr, ScalarAttr
from ..support.builder import Index, IndexLike, emit, if_, offset, pieces, select
from ..support.matrix import Matrix
from .arithmetic import Extent
from .unified_buffer import MapBuffers

_LANES = F32.elements(vector.REPEAT_BYTES)
_GROUP = _LANES * F32.c0
"""The elements of a row whose blocks reduce to one repeat."""
PARTIALS_PER_ROW = 2 * _LANES
_COMBINE = {Combiner.SUM: vector.AddOp, Combiner.MAX: vector.MaxOp, Combiner.MIN: vector.MinOp}


class RowReduction:
    """Each row is first brought down to one repeat of partial results, by the reduction that runs at full rate.

    One scratch buffer holds those of all the rows, and after them the same for the group of columns in hand.
    """

    def __init__(self, combiner: Combiner, buffers: MapBuffers) -> None:
        self.combiner, self.buffers, self.partials = combiner, buffers, buffers.scratch.take(F32)

    def add(self, values: SSAValue, extent: Extent, first_col: Index, cols: Index) -> None:
        count = extent.lines * _LANES
        with pieces("group", cols, _GROUP) as (group, width):
            is_later = first_col + group > 0
            own = offset(self.partials, select(is_later, count, 0))
            with if_(width < _GROUP):
                emit(vector.DupOp, dst=own, count=count, scalar=ScalarAttr(self.combiner.identity))
            with pieces("strip", width, _LANES) as (strip, elements):
                src, dst = offset(values, group + strip), offset(own, strip // F32.c0)
                strides = 1, extent.pitch // F32.c0, vector.BLOCKS_PER_REPEAT
                self._reduce(vector.ReduceBlocksOp, src, dst, extent.lines, elements, strides)
            with if_(is_later):
                emit(_COMBINE[self.combiner], lhs=self.partials, rhs=own, dst=self.partials, count=count)

    def store(self, dst: Matrix) -> None:
        rows, contiguous = dst.rows, (1, vector.BLOCKS_PER_REPEAT, 1)
        if dst.memory is Memory.UB:  # With a block stride of 0, a row's result fills its block.
            blocks = offset(self.partials, rows * _LANES)
            self._reduce(vector.ReduceBlocksOp, self.partials, blocks, rows, _LANES, contiguous)
            self._reduce(vector.ReduceBlocksOp, blocks, dst.pointer, rows, _LANES, (0, 1, 1))
        else:
            out = self.buffers.slot("reduced_ub", F32, Pipe.MTE3, chunks=0, elements=vector.MAX_REPEATS + 1)
            self._reduce(vector.ReduceRepeatsOp, self.partials, out, rows, _LANES, contiguous)
            emit(dma.CopyOp, src=out, dst=dst.pointer, bursts=1, length=rows, src_stride=rows, dst_stride=rows)

    def _reduce(
        self,
        kind: type[vector.ReductionOp],
        src: SSAValue,
        dst: SSAValue,
        rows: Index,
        count: IndexLike,
        strides: tuple[IndexLike, IndexLike, IndexLike],
    ) -> None:
        named = dict(zip(("src_block_stride", "src_repeat_stride", "dst_repeat_stride"), strides, strict=True))
        emit(kind, combiner=CombinerAttr(self.combiner), src=src, dst=dst, repeats=rows, count=count, **named)
