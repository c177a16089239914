"""Chooses the instructions for each `tile` op."""

from collections import Counter
from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.rewriter import Rewriter

from ...dialects import tile
from ...dialects.machine import Memory
from ...dialects.spec.schedule import Structure
from ...dialects.support.attributes import target_of
from ...dialects.support.instruction import section_of
from ..builder import Index, before, maximum, minimum, select
from ..kernel import KernelPass, find
from ..matrix import Matrix
from .conversion import convert_to_fractals
from .elementwise import lower_map
from .loads import load_table, load_to_l0
from .multiply import multiply, write_out
from .reads import read_to_l1


@dataclass(frozen=True)
class LowerPass(KernelPass):
    """Replaces matrices with pointers, and the ops on them with `dma`, `cube` and `vector` instructions."""

    name = "cubeline-lower"

    def rewrite(self, kernel: func.FuncOp, structure: Structure) -> None:
        copies = Counter(section_of(op) for op in find(kernel, tile.CopyOp))
        # Backwards, since an Mmad looks at the copies that feed it.
        for op in list(kernel.walk(reverse=True)):
            if not isinstance(op, tile.SwizzleOp | tile.CopyOp | tile.MmaOp | tile.StoreOp | tile.MapOp):
                continue
            results = []
            with before(op):
                match op:
                    case tile.SwizzleOp():
                        results = [index.ssa for index in _swizzle(*map(Index.of, op.operands))]
                    case tile.CopyOp():
                        _copy(op, structure, copies[section_of(op)])
                    case tile.MmaOp():
                        multiply(op)
                    case tile.StoreOp():
                        write_out(op)
                    case tile.MapOp():
                        lower_map(op)
            Rewriter.replace_op(op, (), results)


def _copy(op: tile.CopyOp, structure: Structure, in_section: int) -> None:
    src, dst = Matrix(op.src), Matrix(op.dst)
    if dst.memory is Memory.GM:
        convert_to_fractals(op, in_section)
    elif dst.memory is Memory.L1:
        read_to_l1(src, dst, structure.has_line_reads)
    elif dst.memory in (Memory.BT, Memory.FB):
        load_table(src, dst)
    else:
        load_to_l0(src, dst, target_of(op).arch)


def _swizzle(task: Index, rows: Index, cols: Index, offset: Index, direction: Index) -> tuple[Index, Index]:
    by_rows = direction.equals(0)
    stacked, along = select(by_rows, rows, cols), maximum(select(by_rows, cols, rows), 1)
    band, place = task // (offset * along), task % (offset * along)
    # Preload asks about tasks past the last, whose band would have no thickness.
    thickness = maximum(minimum(offset, stacked - band * offset), 1)
    across, forward = band * offset + place % thickness, place // thickness
    onward = select((band % 2).equals(0), forward, along - 1 - forward)
    return select(by_rows, across, onward), select(by_rows, onward, across)
