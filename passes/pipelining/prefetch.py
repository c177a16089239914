"""Has the vector cores bring the operands into L2, ahead of the cube cores."""

from dataclasses import dataclass
from functools import reduce
from typing import cast

from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import Rewriter

from ...dialects import cube, dma, tile
from ...dialects.machine import DType, Memory, ceil_div, round_up
from ..support.buffers import allocate, hoist, invariant
from ..support.builder import Index, emit, if_, maximum
from ..support.matrix import Matrix, is_written
from ..support.rewriting import KernelPass, Pattern
from ..support.walk import find
from .partition import Values, follow


class PrefetchOnVectorCores(Pattern[cube.CubeCoresOp]):
    def matches(self, op: cube.CubeCoresOp) -> bool:
        return bool(find(op, tile.PrefetchOp))

    def rewrite(self, op: cube.CubeCoresOp, rewriter: PatternRewriter) -> None:
        hints, kernel = find(op, tile.PrefetchOp), op.parent_op() or op
        # What the kernel writes itself is in L2 already.
        wanted = [
            x for x in hints if isinstance(Matrix(x.src).root, tile.ViewOp) and not is_written(Matrix(x.src), kernel)
        ]
        rooms: dict[DType, list[Index]] = {}
        for hint in wanted:
            rooms.setdefault(Matrix(hint.src).dtype, []).append(invariant(hint.room, hint, "the room"))
        dropped: dict[DType, SSAValue] = {}

        def fetch(hint: Operation, half: Index, values: Values) -> None:
            if not isinstance(hint, tile.PrefetchOp) or hint not in wanted:
                return
            src = Matrix(values.get(hint.src, hint.src))
            if src.dtype not in dropped:  # Tiles of one type share a buffer, since nobody reads them.
                dropped[src.dtype] = allocate("dropped", src.dtype, Memory.UB, reduce(maximum, rooms[src.dtype]))
                hoist(cast(dma.AllocOp, dropped[src.dtype].owner))
            with if_(half.equals(values.get(hint.half, hint.half))):
                _read(src, dropped[src.dtype])

        if wanted:
            follow(op, fetch)
        for hint in hints:
            Rewriter.erase_op(hint)


def _read(src: Matrix, dst: SSAValue) -> None:
    c0, (lines, length), stride = src.dtype.c0, src.lines_and_length, src.stride
    if src.layout.is_fractal:
        lines, length, stride = ceil_div(length, c0), lines * c0, stride * c0
    strides = {"src_stride": stride, "dst_stride": round_up(length, c0)}
    emit(dma.CopyOp, src=src.pointer, dst=dst, bursts=lines, length=length, **strides)


@dataclass(frozen=True)
class PrefetchPass(KernelPass):
    """Gives each `tile.prefetch` to a vector core, which reads the tile into UB only to drop it.

    One core reads twice as fast from L2 as from HBM. The vector cores follow their cube core's loops in a section of
    their own, and nothing waits for them, so they cannot change a result.
    """

    name = "cubeline-prefetch"
    patterns = (PrefetchOnVectorCores(),)
